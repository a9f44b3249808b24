"""Finds a name's signature among the tables of the releases that may have printed a dump."""

# ruff: noqa: B019 (`_shared` keeps every instance anyway)

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

from nirls_ir.opinfo.signatures import Intrinsic, Opcode
from nirls_ir.opinfo.table import RELEASES, Table, shipped

# `%N` replaced `ssa_N` in 23.2, so 22.3 is the nearest table for the first releases that print it.
_OLD_DIALECT_RELEASES = ("22.3", "21.0", "19.1")
_NEW_DIALECT_RELEASES = ("26.2", "26.1", "25.0", "22.3")

_Signature = TypeVar("_Signature")


class OpInfo:
    """The tables that a dump may have come from, newest first.

    A dump does not name its release, so a name may have several signatures. `fallbacks` are
    consulted only for a name that none of `tables` has.
    """

    def __init__(
        self, tables: Iterable[Table], fallbacks: Iterable[Table] = (), pinned: bool = False
    ) -> None:
        self.tables = tuple(tables)
        self.fallbacks = tuple(fallbacks)
        self.pinned = pinned

    @cache
    def opcodes(self, name: str) -> tuple[Opcode, ...]:
        """Each distinct signature of the opcode, newest first."""
        return self._distinct(Table.opcode, name)

    @cache
    def intrinsics(self, name: str) -> tuple[Intrinsic, ...]:
        """Each distinct signature of the intrinsic, newest first."""
        return self._distinct(Table.intrinsic, name)

    @cache
    def opcode(self, name: str) -> Opcode | None:
        """The newest signature. Unlike `opcodes`, it loads no table older than the one that has it."""
        return self._first(Table.opcode, name)

    @cache
    def intrinsic(self, name: str) -> Intrinsic | None:
        return self._first(Table.intrinsic, name)

    @cache
    def opcode_for(self, name: str, num_sources: int) -> Opcode | None:
        """The signature of an ALU instruction: the newest that takes as many sources."""
        newest = self.opcode(name)
        if newest is None or len(newest.input_sizes) == num_sources:
            return newest
        return next((each for each in self.opcodes(name) if len(each.input_sizes) == num_sources), None)

    def opcode_at_sizes(self, name: str, bit_sizes: Sequence[int]) -> tuple[Opcode, int] | None:
        """The newest signature that fits the sizes of the sources and then the result, and the size that its
        unsized operands have."""
        return self._fitting_sizes(name, *bit_sizes)

    @cache
    def _fitting_sizes(self, name: str, *bit_sizes: int) -> tuple[Opcode, int] | None:
        def fit(opcode: Opcode | None) -> tuple[Opcode, int] | None:
            fixed = [kind.bit_size for kind in (*opcode.input_types, opcode.output_type)] if opcode else []
            size = next(
                (size for size, each in zip(bit_sizes, fixed, strict=False) if not each), bit_sizes[0]
            )
            return (opcode, size) if opcode and list(bit_sizes) == [each or size for each in fixed] else None

        return fit(self.opcode(name)) or next(filter(None, map(fit, self.opcodes(name))), None)

    def intrinsic_for(
        self, name: str, num_sources: int, printed: Collection[str] = (), num_positional: int = 0
    ) -> Intrinsic | None:
        """Of the signatures that take as many sources, the one whose indices are nearest to those printed.

        In `printed`, the empty name stands for indices that are printed without theirs.
        """

        def distance(signature: Intrinsic) -> tuple[int, int]:
            surplus = abs(len(signature.indices) - num_positional) if num_positional else 0
            names = {
                "" if index.endswith(("fp_math_ctrl", "cmat_desc")) else index for index in signature.indices
            }
            return surplus, len(names.symmetric_difference(printed))

        newest = self.intrinsic(name)
        if newest and len(newest.src_components) == num_sources and distance(newest) == (0, 0):
            return newest
        fitting = (each for each in self.intrinsics(name) if len(each.src_components) == num_sources)
        return min(fitting, key=distance, default=None)

    @cached_property
    def opcode_names(self) -> frozenset[str]:
        return frozenset(name for table in self.tables + self.fallbacks for name in table.opcode_names)

    @cached_property
    def intrinsic_names(self) -> frozenset[str]:
        return frozenset(name for table in self.tables + self.fallbacks for name in table.intrinsic_names)

    def _distinct(
        self, look_up: Callable[[Table, str], _Signature | None], name: str
    ) -> tuple[_Signature, ...]:
        for tables in (self.tables, self.fallbacks):
            if found := [signature for table in tables if (signature := look_up(table, name))]:
                return tuple(dict.fromkeys(found))
        return ()

    def _first(self, look_up: Callable[[Table, str], _Signature | None], name: str) -> _Signature | None:
        return next(filter(None, (look_up(table, name) for table in self.tables + self.fallbacks)), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.tables, self.fallbacks, self.pinned)


@cache
def _shared(tables: tuple[Table, ...], fallbacks: tuple[Table, ...], pinned: bool) -> OpInfo:
    """One instance for each set of tables, so that caches keyed on it survive a trip to a worker."""
    return OpInfo(tables, fallbacks, pinned)


@cache
def for_dialect(old: bool) -> OpInfo:
    """The tables of the releases that print values as `ssa_N` (old) or as `%N`."""
    likely = _OLD_DIALECT_RELEASES if old else _NEW_DIALECT_RELEASES
    # The nearest release to the dialect comes first.
    others = [release for release in (RELEASES if old else reversed(RELEASES)) if release not in likely]
    return _shared(tuple(map(shipped, likely)), tuple(map(shipped, others)), False)


def pinned(table: Table) -> OpInfo:
    """That table alone."""
    return _shared((table,), (), True)
