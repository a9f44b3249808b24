"""The search and replace expressions of a rule.

A node equals only itself, since two constants or variables that are spelt alike may have other
sizes and conditions.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from nirls_ir.constants import float_bits
from nirls_ir.opinfo.indices import CHANNELS
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.traits import without_size

UNSIZED_CONVERSIONS = frozenset(("i2f", "u2f", "f2f", "f2u", "f2i", "u2u", "i2i", "b2f", "b2i", "i2b", "f2b"))
"""Each stands for the conversions to every size."""

BARE_VARIABLES = frozenset("abcde")
"""Mesa's rule files define these names, so that they need no quotes."""

# These are written among an opcode's conditions, but name no function.
_FLAGS = frozenset(
    (
        "nsz",
        "nnan",
        "ninf",
        "contract",
        "preserve_sz",
        "preserve_nan_inf",
        "preserve_nan_inf_sz",
        "many-comm-expr",
    )
)
_VARIABLE = re.compile(r"(#)?([A-Za-z]+)(?:@(int|uint|bool|float)?(\d\d?)?)?(?:\((\w+)\))?(?:\.([a-pw-z]+))?")
_OPCODE = re.compile(r"([~!])?(\w+)(?:@(\d\d?))?(?:\(([\w, -]+)\))?(?:\.([a-pw-z]))?")


class RuleError(Exception):
    """Text that is no rule or pattern. The message says why."""


@dataclass(frozen=True, eq=False, slots=True)
class Constant:
    value: bool | int | float

    def __str__(self) -> str:
        if isinstance(self.value, float) and not math.isfinite(self.value):
            return repr(self.value).replace("nan", "NAN").replace("inf", "math.inf")
        return hex(self.value) if isinstance(self.value, int) and self.value >= 255 else repr(self.value)


@dataclass(frozen=True, eq=False, slots=True)
class Variable:
    spelling: str
    name: str
    is_constant: bool
    """`#`: it matches constants only."""
    required_type: str | None
    """Up to Mesa 25, `a@bool` matches only what is computed as that type."""
    bit_size: int | None
    condition: str | None
    swizzle: tuple[int, ...] | None
    """In a replacement only."""

    @classmethod
    def parse(cls, spelling: str) -> Variable:
        found = _VARIABLE.fullmatch(spelling)
        if not found or found[2] in ("True", "False"):
            raise RuleError(f"{spelling!r} is no variable: write [#]name[@bits][(condition)][.swizzle]")
        mark, name, type_, bits, condition, swizzle = found.groups()
        channels = tuple(CHANNELS[letter] for letter in swizzle) if swizzle else None
        return cls(spelling, name, bool(mark), type_, int(bits) if bits else None, condition, channels)

    def __str__(self) -> str:
        return self.spelling if self.spelling in BARE_VARIABLES else repr(self.spelling)


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    spelling: str
    opcode: str
    sources: tuple[Value, ...]
    inexact: bool
    """`~`: it matches no exact instruction. That holds for the expressions below it too."""
    exact: bool
    """`!`: the instruction that it builds is exact."""
    bit_size: int | None
    condition: str | None
    flags: frozenset[str]
    """In a search `nsz`, `nnan`, `ninf` and `contract`; in a replacement `preserve_…`."""
    channel: int | None
    """The one channel of the result that is meant, as in `unpack_64_2x32.y`."""
    ignores_exact: bool = False
    """Up to Mesa 25: its instruction may be exact although the rule is not."""

    @classmethod
    def parse(cls, spelling: str, sources: tuple[Value, ...], ignores_exact: bool = False) -> Expression:
        found = _OPCODE.fullmatch(spelling)
        if not found:
            raise RuleError(f"{spelling!r} is no opcode: write [~ or !]name[@bits][(conditions)][.channel]")
        mark, opcode, bits, listed, letter = found.groups()
        words = frozenset(word.strip() for word in listed.split(",")) if listed else frozenset()
        if len(words - _FLAGS) > 1:
            raise RuleError(f"{spelling!r} has more than one condition")
        return cls(
            spelling,
            opcode,
            sources,
            inexact=mark == "~",
            exact=mark == "!",
            bit_size=int(bits) if bits else None,
            condition=min(words - _FLAGS, default=None),
            flags=words & _FLAGS,
            channel=CHANNELS[letter] if letter else None,
            ignores_exact=ignores_exact,
        )

    @property
    def is_unsized_conversion(self) -> bool:
        return self.opcode in UNSIZED_CONVERSIONS

    @property
    def opcodes(self) -> frozenset[str]:
        """Those that it matches."""
        return _sized_opcodes(self.opcode)

    def signature(self, opinfo: OpInfo, bit_size: int = 32) -> Opcode:
        """`bit_size` is that of the result, and matters only to an unsized conversion."""
        name = f"{self.opcode}{bit_size}" if self.is_unsized_conversion else self.opcode
        opcode = opinfo.opcode(name)
        if opcode is None:
            raise RuleError(f"there is no opcode `{name}`")
        if len(opcode.input_types) != len(self.sources):
            raise RuleError(
                f"`{self.opcode}` takes {len(opcode.input_types)} sources, not {len(self.sources)}"
            )
        return opcode

    def __str__(self) -> str:
        items = ", ".join((repr(self.spelling), *map(str, self.sources)))
        return f"ignore_exact({items})" if self.ignores_exact else f"({items})"


Value = Constant | Variable | Expression


def constant_bits(value: float, bit_size: int) -> int:
    """An integer wraps, and a float rounds."""
    if not isinstance(value, float):
        return value % (1 << bit_size)
    try:
        return float_bits(value, bit_size)
    except OverflowError:
        return float_bits(math.copysign(math.inf, value), bit_size)


@cache
def search_opcode(op: str) -> str:
    """The unsized conversion that stands for an opcode, or else the opcode itself."""
    unsized = without_size(op)
    return unsized if unsized in UNSIZED_CONVERSIONS else op


@cache
def _sized_opcodes(op: str) -> frozenset[str]:
    sizes = (1, 8, 16, 32, 64) if op in UNSIZED_CONVERSIONS else ("",)
    return frozenset(f"{op}{size}" for size in sizes)


def nodes(value: Value) -> Iterator[Value]:
    """The value and all below it, each before its sources."""
    yield value
    if isinstance(value, Expression):
        for source in value.sources:
            yield from nodes(source)


def expressions(value: Value) -> Iterator[Expression]:
    return (node for node in nodes(value) if isinstance(node, Expression))


def variables(value: Value) -> Iterator[Variable]:
    return (node for node in nodes(value) if isinstance(node, Variable))
