"""Signatures of ALU opcodes and intrinsics, one table for each Mesa release.

Every command imports this module, so it loads a table only when a name is first looked up in it,
and builds only the signatures that are asked for.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterable, KeysView, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from nirls_ir.opinfo import traits
from nirls_ir.opinfo.versions import Version, VersionRange, only

RELEASES = ("19.1", "21.0", "22.3", "25.0", "26.1", "26.2")
"""The releases whose tables ship with nirls, oldest first."""

# `%N` replaced `ssa_N` in 23.2, so 22.3 is the nearest table for the first releases that print it.
_OLD_DIALECT_RELEASES = ("22.3", "21.0", "19.1")
_NEW_DIALECT_RELEASES = ("26.2", "26.1", "25.0", "22.3")

_Signature = TypeVar("_Signature")


class AluType(NamedTuple):
    base: str
    """`float`, `int`, `uint` or `bool`."""
    bit_size: int
    """0 for an unsized type: all unsized operands of an instruction share one size."""

    @staticmethod
    @cache
    def parse(spelling: str) -> AluType:
        base = spelling.rstrip("0123456789")
        if base not in ("float", "int", "uint", "bool"):
            raise ValueError(f"unknown type {spelling!r}")
        return AluType(base, int(spelling[len(base) :] or 0))

    def __str__(self) -> str:
        return f"{self.base}{self.bit_size or ''}"


class Opcode(NamedTuple):
    name: str
    output_size: int
    """Number of channels; 0 if the opcode works on each channel separately."""
    output_type: AluType
    input_sizes: tuple[int, ...]
    input_types: tuple[AluType, ...]
    properties: tuple[str, ...]
    is_conversion: bool
    float_controls: frozenset[str] | None
    """Which of `exact`, `sz`, `inf` and `nan` it may carry; None where the release does not say."""

    @property
    def is_per_channel(self) -> bool:
        return not self.output_size

    @property
    def is_comparison(self) -> bool:
        """Whether it tests numbers and gives a boolean, as `flt`, `ball_iequal4` and `fisfinite` do."""
        return self.output_type.base == "bool" and not self.is_conversion

    @property
    def is_move(self) -> bool:
        return self.name in traits.MOVES

    @property
    def is_vec(self) -> bool:
        return self.name in traits.VECTORS

    @property
    def is_select(self) -> bool:
        """Whether a boolean picks one of its other two sources, as in `bcsel`."""
        return self.name in traits.SELECTS

    @property
    def is_derivative(self) -> bool:
        """Since Mesa 25 these are intrinsics."""
        return self.name.startswith(("fddx", "fddy"))

    @property
    def is_commutative(self) -> bool:
        """Whether the first two sources may be swapped."""
        return "2src_commutative" in self.properties or "commutative" in self.properties

    @property
    def vendor(self) -> str | None:
        """Whose drivers alone use it: `amd`, `intel`, `nvidia`, `arm`, `qualcomm`, `apple`…"""
        return traits.vendor_of(self.name)


class Intrinsic(NamedTuple):
    name: str
    src_components: tuple[int, ...]
    """For each source: its number of components, 0 for the instruction's own, or -1 if it is unchecked."""
    dest_components: int | None
    """0 for the instruction's own number; None if there is no result."""
    indices: tuple[str, ...]
    flags: tuple[str, ...]
    bit_sizes: tuple[int, ...]
    """Sizes that the result may have; empty if any will do."""
    bit_size_src: int | None
    """The source whose size the result must have."""

    @property
    def can_eliminate(self) -> bool:
        """Whether it has no side effect, unless its access is volatile."""
        return "can_eliminate" in self.flags

    @property
    def can_reorder(self) -> bool:
        return "can_reorder" in self.flags

    @property
    def is_common(self) -> bool:
        """Whether so many drivers use it that a release without a table will hardly differ in it."""
        return traits.is_common(self.name)

    @property
    def writes_memory(self) -> bool:
        """Stores, copies and atomics, to outputs and registers too. Barriers and discards do not."""
        return not self.can_eliminate and traits.is_named_as_a_write(self.name)

    @property
    def vendor(self) -> str | None:
        return traits.vendor_of(self.name)


def _opcode(name: str, row: dict[str, Any]) -> Opcode:
    controls = row.get("float_controls")
    opcode = Opcode(
        name,
        int(row["output_size"]),
        AluType.parse(row["output_type"]),
        tuple(map(int, row["input_sizes"])),
        tuple(map(AluType.parse, row["input_types"])),
        tuple(map(str, row["properties"])),
        bool(row["conversion"]),
        None if controls is None else frozenset(controls),
    )
    if len(opcode.input_sizes) != len(opcode.input_types):
        raise ValueError("`input_sizes` and `input_types` differ in length")
    return opcode


def _intrinsic(name: str, row: dict[str, Any]) -> Intrinsic:
    num_components, size_source = row["dest_components"], row["bit_size_src"]
    intrinsic = Intrinsic(
        name,
        tuple(map(int, row["src_components"])),
        None if num_components is None else int(num_components),
        tuple("write_mask" if index == "wrmask" else str(index) for index in row["indices"]),
        tuple(map(str, row["flags"])),
        tuple(map(int, row["bit_sizes"])),
        None if size_source is None else int(size_source),
    )
    if intrinsic.bit_size_src not in (None, *range(len(intrinsic.src_components))):
        raise ValueError("`bit_size_src` names no source")
    return intrinsic


class Table:
    """The opcodes and intrinsics of one release or checkout of Mesa."""

    def __init__(self, release: str, text: str | None = None) -> None:
        """Use `shipped` or `from_json`. Without `text`, the shipped table is read when first needed."""
        self.release = release
        self._text = text

    @classmethod
    def from_json(cls, release: str, text: str) -> Table:
        """Read a table that `nirls import-mesa` wrote. Raises ValueError if it is malformed."""
        table = cls(release, text)
        try:
            rows = table._rows
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{release} is not an op-info table: it is not JSON ({error})") from None
        for section, build in (("alu", _opcode), ("intrinsics", _intrinsic)):
            if not isinstance(rows, dict) or not isinstance(rows.get(section), dict):
                raise ValueError(f"{release} is not an op-info table: it has no `{section}` object")
            for name, row in rows[section].items():
                try:
                    build(name, row)
                except KeyError as error:
                    raise ValueError(f"{release}: `{name}` lacks the field {error}") from None
                except (AttributeError, OverflowError, TypeError, ValueError) as error:
                    raise ValueError(f"{release}: `{name}` is malformed: {error}") from None
        try:
            Version.parse(str(rows.get("version", RELEASES[0])))
        except ValueError as error:
            raise ValueError(f"{release}: {error}") from None
        return table

    @cached_property
    def version(self) -> Version:
        """The one stored in it; failing that, the newest release nearly all of whose additions it has."""
        if self._text is None:
            return Version.parse(self.release)
        if "version" in self._rows:
            return Version.parse(str(self._rows["version"]))
        for newer, older in pairwise(map(shipped, reversed(RELEASES))):
            added = newer.intrinsic_names - older.intrinsic_names
            if len(added & self.intrinsic_names) >= 0.9 * len(added):
                return newer.version
        return Version.parse(RELEASES[0])

    @cached_property
    def _rows(self) -> dict[str, dict[str, Any]]:
        text = self._text
        if text is None:
            path = os.path.join(os.path.dirname(__file__), "tables", f"{self.release}.json")
            with open(path, encoding="utf-8") as file:
                text = file.read()
        rows: dict[str, dict[str, Any]] = json.loads(text)
        return rows

    def section(self, name: str) -> dict[str, Any]:
        """What an import stored beside the signatures, unchecked. Empty if the table has no such section."""
        rows = self._rows.get(name)
        return rows if isinstance(rows, dict) else {}

    def opcode(self, name: str) -> Opcode | None:
        row = self._rows["alu"].get(name)
        return None if row is None else _opcode(name, row)

    def intrinsic(self, name: str) -> Intrinsic | None:
        row = self._rows["intrinsics"].get(name)
        return None if row is None else _intrinsic(name, row)

    @property
    def opcode_names(self) -> KeysView[str]:
        return self._rows["alu"].keys()

    @property
    def intrinsic_names(self) -> KeysView[str]:
        return self._rows["intrinsics"].keys()

    def __reduce__(self) -> tuple[Any, ...]:
        return (shipped, (self.release,)) if self._text is None else (Table, (self.release, self._text))

    def __repr__(self) -> str:
        return f"Table({self.release!r})"


@cache
def shipped(release: str) -> Table:
    if release not in RELEASES:
        raise ValueError(f"no op-info table for Mesa {release}; there are {', '.join(RELEASES)}")
    return Table(release)


@lru_cache(maxsize=2048)
def releases_with(section: str, name: str) -> VersionRange:
    """The releases that may have a name of `alu` or `intrinsics`: those between the tables that lack it."""
    tables = list(map(shipped, RELEASES))
    having = [at for at, table in enumerate(tables) if name in table._rows[section]]
    releases = VersionRange()
    if having and having[0] > 0:
        releases = releases._replace(since=only(tables[having[0] - 1].version).before)
    if having and having[-1] < len(tables) - 1:
        releases = releases._replace(before=tables[having[-1] + 1].version)
    return releases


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
        self._opcodes: dict[str, tuple[Opcode, ...]] = {}
        self._intrinsics: dict[str, tuple[Intrinsic, ...]] = {}
        self._newest_opcode: dict[str, Opcode | None] = {}
        self._newest_intrinsic: dict[str, Intrinsic | None] = {}

    def opcodes(self, name: str) -> tuple[Opcode, ...]:
        """Each distinct signature of the opcode, newest first."""
        if name not in self._opcodes:
            self._opcodes[name] = self._distinct(Table.opcode, name)
        return self._opcodes[name]

    def intrinsics(self, name: str) -> tuple[Intrinsic, ...]:
        """Each distinct signature of the intrinsic, newest first."""
        if name not in self._intrinsics:
            self._intrinsics[name] = self._distinct(Table.intrinsic, name)
        return self._intrinsics[name]

    def opcode(self, name: str) -> Opcode | None:
        """The newest signature. Unlike `opcodes`, it loads no table older than the one that has it."""
        if name not in self._newest_opcode:
            self._newest_opcode[name] = self._first(Table.opcode, name)
        return self._newest_opcode[name]

    def intrinsic(self, name: str) -> Intrinsic | None:
        if name not in self._newest_intrinsic:
            self._newest_intrinsic[name] = self._first(Table.intrinsic, name)
        return self._newest_intrinsic[name]

    def opcode_for(self, name: str, num_sources: int) -> Opcode | None:
        """The signature of an ALU instruction: the newest that takes as many sources."""
        newest = self.opcode(name)
        if newest is None or len(newest.input_sizes) == num_sources:
            return newest
        return next((each for each in self.opcodes(name) if len(each.input_sizes) == num_sources), None)

    def opcode_at_sizes(self, name: str, bit_sizes: Sequence[int]) -> tuple[Opcode, int] | None:
        """The newest signature that fits the sizes of the sources and then the result, and the size that its
        unsized operands have."""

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
