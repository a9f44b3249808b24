"""The freedom that NIR gives a pass, as kernels that use it at random.

A pass may round differently wherever an instruction is not exact. Where it rewrites an instruction,
it may also assume that no NaN, infinity or denormal occurs, and lose the sign of a zero. A
difference that these kernels can bring about is no evidence against the pass.
"""

from __future__ import annotations

import math
import re
from collections.abc import Container
from random import Random
from typing import NamedTuple

from nirls_ir.constants import as_signed
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.run.channels import FLOATS, UNKNOWN, Channel, FloatFormat, mask, missing_among
from nirls_ir.run.invocation import Vector
from nirls_ir.run.meaning.kernels import Kernel
from nirls_ir.run.world import World
from nirls_ir.syntax import nodes as n

_ROUNDS = re.compile(
    r"f(add|sub|mul|fma|div|rcp|rsq|sqrt|exp2|log2|pow|sin|cos|mod|rem|lrp|dot|dph|sum|fract|quantize|16dot)"
    r"|[fiu]2f(16|32|mp)|(un)?pack_([su]norm)|pack_half|cube_"
)
# Even an exact instruction may be lowered to others, unless it is one of these.
_BASIC = re.compile(r"f(add|sub|mul|min|max|sat|abs|floor|ceil|trunc)$|f(lt|ge|eq|ne)|[fiu]2f(16|32|64)")
_UNDERFLOWS = re.compile(r"f(mul|div|rcp|exp2|pow|2f|quantize)|ldexp")
_COMPARES = re.compile(r"[fs](lt|ge|eq|ne)|.*_f?n?equal")
_PICKS_A_ZERO = re.compile(r"f(min|max|sat|clamp|sign|abs)")
_DIVIDES = ("idiv", "udiv", "imod", "umod", "irem")
_WRAPPING = {"iadd": int.__add__, "isub": int.__sub__, "imul": int.__mul__, "amul": int.__mul__}

_NOISE = {16: 2, 32: 16, 64: 64}
"""How far a number is moved, in units of the last place."""
_TIE = 8
"""Operands of a comparison within this many times the noise could be equal."""
_ABSOLUTE_ERROR = {"fsin": 2.0**-11, "fcos": 2.0**-11, "flog": 2.0**-21}
"""What the graphics APIs allow these, however small the result."""


class _Freedom(NamedTuple):
    rounds: bool
    ignores_special_values: bool
    ignores_sign_of_zero: bool
    is_rewritten: bool
    is_original: bool


class Chance(Random):
    """What the loose runs of two shaders share."""

    original_is_finite = True
    """Whether the first shader has met neither NaN nor infinity. If so, a pass may not bring in a NaN."""


class Leeway:
    """An adapter for `Program`."""

    def __init__(self, kept: Container[int], is_original: bool, random: Chance) -> None:
        """`kept` holds the rows of the instructions that the other shader has too."""
        self._kept = kept
        self._is_original = is_original
        self._random = random

    def __call__(self, row: int, node: n.Alu, opcode: Opcode, bit_size: int, kernel: Kernel) -> Kernel:
        is_rewritten = row not in self._kept
        types = (*opcode.input_types, opcode.output_type)
        if node.op in ("fneg", "fmov"):
            return kernel
        if not any(type_.base == "float" for type_ in types):
            return _integer_leeway(node, bit_size, kernel) if is_rewritten or node.op == "i2imp" else kernel
        layouts = [FLOATS[type_.bit_size or bit_size] if type_.base == "float" else None for type_ in types]
        size = min(type_.bit_size or bit_size for type_ in types if type_.base == "float")
        size = 16 if "half" in node.op or "quantize" in node.op else size
        loose = _LooseKernel(node.op, kernel, layouts, size, self._freedom(node, is_rewritten), self._random)
        if any(opcode.input_sizes):
            return loose
        return lambda *sources: tuple(
            [loose(*[(word,) for word in words])[0] for words in zip(*sources, strict=True)]
        )

    def _freedom(self, node: n.Alu, is_rewritten: bool) -> _Freedom:
        keeps: tuple[str, ...] = ()
        if _BASIC.match(node.op):
            keeps = ("exact", "sz", "inf", "nan") if node.exact else node.controls
        # New code has no say in the sign of a zero, or `0 - x` could stand for a negation.
        may_lose_sign = self._is_original or bool(_PICKS_A_ZERO.match(node.op))
        return _Freedom(
            rounds=bool(_ROUNDS.match(node.op)) and "exact" not in keeps,
            ignores_special_values=is_rewritten and not ("inf" in keeps and "nan" in keeps),
            ignores_sign_of_zero=is_rewritten and may_lose_sign and "sz" not in keeps,
            is_rewritten=is_rewritten,
            is_original=self._is_original,
        )


class _LooseKernel:
    def __init__(
        self,
        op: str,
        kernel: Kernel,
        layouts: list[FloatFormat | None],
        size: int,
        freedom: _Freedom,
        random: Chance,
    ) -> None:
        self._op = op
        self._kernel = kernel
        *self._source_layouts, self._result_layout = layouts
        self._size = size
        self._noise = _NOISE[size] * FLOATS[size].epsilon
        self._freedom = freedom
        self._random = random

    def __call__(self, *sources: Vector) -> Vector:
        result: Vector = self._kernel(*sources)
        if missing_among(result) or missing_among([word for source in sources for word in source]):
            return result
        operands = [
            _decoded(source, layout) for source, layout in zip(sources, self._source_layouts, strict=True)
        ]
        numbers, results = [x for operand in operands for x in operand], _decoded(result, self._result_layout)
        if self._freedom.is_original and not all(map(math.isfinite, numbers + results)):
            self._random.original_is_finite = False
        if self._freedom.ignores_special_values and (
            self._is_special(numbers, results) or self._is_tie(operands)
        ):
            return (UNKNOWN,) * len(result)
        absolute_error = self._absolute_error(numbers, results)
        if self._freedom.rounds and (absolute_error or not self._is_exact(numbers, results)):
            moved = [
                self._moved(source, layout)
                for source, layout in zip(sources, self._source_layouts, strict=True)
            ]
            result = self._moved(self._kernel(*moved), self._result_layout, absolute_error)
        if (layout := self._result_layout) and self._freedom.is_rewritten and self._random.getrandbits(1):
            signless = (0, layout.nan) if self._freedom.ignores_sign_of_zero else (layout.nan,)
            result = tuple(
                [word ^ layout.sign if word & ~layout.sign in signless else word for word in result]
            )
        return result

    def _is_special(self, numbers: list[float], results: list[float]) -> bool:
        """An infinity that a division by zero or an input brings in is not: it is the same in any order."""
        if any(map(math.isnan, numbers + results)):
            return not self._random.original_is_finite
        if self._op == "fpow" and (numbers[0] < 0 or numbers[0] == 0 >= numbers[1]):
            return True
        if any(0 < abs(x) < FLOATS[self._size].smallest_normal for x in numbers) and not self._freedom.rounds:
            return True
        if any(map(math.isinf, numbers)):
            return not results or bool(_COMPARES.match(self._op))
        return any(map(math.isinf, results)) and (all(numbers) or len(numbers) > 2)

    def _absolute_error(self, numbers: list[float], results: list[float]) -> float:
        if not self._freedom.is_rewritten:
            return 0
        smallest = FLOATS[self._size].smallest_normal
        underflows = (
            self._freedom.ignores_special_values and all(numbers) and any(abs(x) < smallest for x in results)
        )
        return _ABSOLUTE_ERROR.get(
            self._op[:4], smallest if underflows and _UNDERFLOWS.match(self._op) else 0
        )

    def _is_tie(self, operands: list[list[float]]) -> bool:
        pairs = zip(*operands, strict=False) if _COMPARES.match(self._op) else ()
        return any(a != b and math.isclose(a, b, rel_tol=_TIE * self._noise) for a, b in pairs)

    def _is_exact(self, numbers: list[float], results: list[float]) -> bool:
        if not self._freedom.is_rewritten and results == [0]:
            return True  # both shaders get this very zero, so its sign can tell them apart
        # Arithmetic on small, round numbers gives the same in any order. Loops count with it.
        unit, limit = (4, 64) if self._size == 16 else (64, 4096)
        return all(abs(x) <= limit and (x * unit).is_integer() for x in numbers + results)

    def _moved(self, words: Vector, layout: FloatFormat | None, absolute_error: float = 0) -> Vector:
        if layout is None:
            return words
        moved = []
        for word in words:
            number, amount = layout.decode(word), self._random.uniform(-1, 1)
            change = amount * (abs(number) * self._noise + absolute_error)
            moved.append(layout.encode(number + change) if change and math.isfinite(change) else word)
        return tuple(moved)


def _decoded(words: Vector, layout: FloatFormat | None) -> list[float]:
    return list(map(layout.decode, words)) if layout else []


def _integer_leeway(node: n.Alu, bit_size: int, kernel: Kernel) -> Kernel:
    """Mesa's evaluator gives these cases a result, but its passes do not keep to it."""

    def is_open(*words: int) -> bool:
        a, b = as_signed(words[0], bit_size), as_signed(words[-1], bit_size)
        if node.op in _DIVIDES:
            return b == 0 or (node.op[0] == "i" and (a, b) == (-1 << bit_size - 1, -1))
        if node.op == "i2imp":
            return not 0 <= words[0] < 1 << 15
        exact = _WRAPPING[node.op](a, b)
        if node.op == "amul":
            return max(abs(a), abs(b), abs(exact)) >= 1 << 23
        wraps_unsigned = not 0 <= _WRAPPING[node.op](words[0], words[1]) <= mask(bit_size)
        return ("nsw" in node.flags and exact != as_signed(exact, bit_size)) or (
            "nuw" in node.flags and wraps_unsigned
        )

    def loose(*sources: Vector) -> Vector:
        def checked(result: Channel, *words: int) -> Channel:
            return UNKNOWN if isinstance(result, int) and is_open(*words) else result

        return tuple(map(checked, kernel(*sources), *sources))

    applies = node.op in (*_DIVIDES, "i2imp", "amul") or (node.op in _WRAPPING and node.flags)
    return loose if applies else kernel


class BlurredWorld(World):
    """The same world, in which an initializer may be any float that prints as it does."""

    def __init__(self, world: World, random: Random) -> None:
        super().__init__(world.seed, world.settings, world.hidden)
        self.answers = world.answers.copy()
        self._random = random

    def printed_float(self, number: float) -> float:
        return number + self._random.uniform(-5e-7, 5e-7)
