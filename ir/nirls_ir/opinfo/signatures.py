"""The signatures of ALU opcodes and intrinsics, and the traits that follow from them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from nirls_ir.opinfo import traits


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
    def is_float_to_integer(self) -> bool:
        """The types do not tell, since the tables give bfloat and 8-bit floats as `uint` too."""
        return self.is_conversion and self.name.startswith(("f2i", "f2u"))

    @property
    def family(self) -> str:
        return traits.family(self.name)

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
    def is_ordering(self) -> bool:
        """Whether it tests which of two numbers is less."""
        return traits.without_size(self.name.removesuffix("_pan")) in traits.ORDERINGS

    @property
    def is_packing(self) -> bool:
        """Whether it packs several numbers into one word, or unpacks them."""
        return traits.is_packing(self.name)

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
    def system_value(self) -> str | None:
        """The one that it loads, such as `frag_coord`."""
        is_load = self.can_eliminate and not self.src_components and self.name.startswith("load_")
        return self.name.removeprefix("load_") if is_load else None

    @property
    def writes_memory(self) -> bool:
        """Stores, copies and atomics, to outputs and registers too. Barriers and discards do not."""
        return not self.can_eliminate and traits.is_named_as_a_write(self.name)

    @property
    def vendor(self) -> str | None:
        return traits.vendor_of(self.name)
