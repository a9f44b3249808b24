"""Matches a search expression at an instruction, as Mesa's `nir_search` does."""

from __future__ import annotations

import math
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.constants import as_float
from nirls_ir.model.defs import Src, Swizzle
from nirls_ir.model.instrs import Alu
from nirls_ir.opinfo.indices import PARTS_OF_EXACT
from nirls_ir.opinfo.lookup import OpInfo
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import (
    Constant,
    Expression,
    RuleError,
    Value,
    Variable,
    expressions,
    variables,
)
from nirls_passes.algebraic.source_conditions import SOURCE_CONDITIONS, Operand, has_type
from nirls_passes.algebraic.use_conditions import FLAG_CONDITIONS, USE_CONDITIONS

_MOST_SWAPS = 8  # Mesa tries both orders of this many commutative expressions, and one of the rest
_NEEDS_FREEDOM_FROM = {"nsz": "sz", "nnan": "nan", "ninf": "inf", "contract": "no-contract"}
_WRAP_FLAGS = frozenset(("nsw", "nuw"))


class Match(NamedTuple):
    instrs: dict[Expression, Alu]  # the root comes first
    variables: dict[str, Src]
    bit_sizes: dict[Value, int]  # of the replacement's values too

    @property
    def root(self) -> Alu:
        return next(iter(self.instrs.values()))


class Pattern:
    """A search expression, ready to be matched. Raises RuleError as `BitSizes` does."""

    def __init__(self, search: Expression, replace: Value | None, opinfo: OpInfo) -> None:
        self.search = search
        self._sizes = BitSizes(search, replace, opinfo)
        self.mismatch = self._sizes.mismatch
        below = list(expressions(search))
        commutative = [
            node
            for node in below
            if node.signature(opinfo).is_commutative and not _are_alike(*node.sources[:2])
        ]
        self.swap_bits = {node: 1 << at for at, node in enumerate(commutative[:_MOST_SWAPS])}
        self.is_inexact = any(node.inexact for node in below)
        self.needed_freedoms = _needed_freedoms(search, frozenset())
        on_instrs = {node.condition for node in below if node.condition}
        on_sources = {node.condition for node in variables(search) if node.condition}
        self.conditions = on_instrs | on_sources
        unknown = on_instrs.difference(USE_CONDITIONS, FLAG_CONDITIONS) | on_sources.difference(
            SOURCE_CONDITIONS
        )
        self.unknown_conditions = sorted(unknown)

    def require_known_conditions(self) -> None:
        for name in self.unknown_conditions:
            known = SOURCE_CONDITIONS.keys() | USE_CONDITIONS.keys() | FLAG_CONDITIONS.keys()
            if name in known:
                raise RuleError(
                    f"`{name}` belongs on {'a variable' if name in SOURCE_CONDITIONS else 'an opcode'}"
                )
            advice = "".join(f"; did you mean `{each}`?" for each in get_close_matches(name, known, 1))
            raise RuleError(f"nirls does not know the condition `{name}`{advice}")

    def match(self, context: Context, alu: Alu) -> Match | None:
        """It never matches if it has a condition that is unknown."""
        return None if self.unknown_conditions else self.match_known(context, alu)

    def match_known(self, context: Context, alu: Alu) -> Match | None:
        """By all but its unknown conditions, which the caller must have evidence for."""
        channels, reached = tuple(range(alu.dest.num_components)), 0
        for swaps in range(1 << len(self.swap_bits)):
            if swaps & ~reached:  # it would fail before it came to the expression that it swaps
                continue
            attempt = _Attempt(self, context, swaps)
            if attempt.expression(self.search, alu, channels) and attempt.meets_conditions():
                sizes = self._sizes.given(attempt.bit_sizes)
                if sizes is not None:
                    return Match(attempt.instrs, attempt.variables, sizes)
            reached |= attempt.reached
        return None


pattern_for = lru_cache(maxsize=20_000)(Pattern)


class _Attempt:
    """With one order for the sources of each commutative expression."""

    def __init__(self, pattern: Pattern, context: Context, swaps: int) -> None:
        self._pattern, self._context, self._swaps = pattern, context, swaps
        self._operands: list[tuple[str, Operand]] = []
        self.reached = 0
        self.instrs: dict[Expression, Alu] = {}
        self.variables: dict[str, Src] = {}
        self.bit_sizes: dict[Value, int] = {}

    def expression(self, node: Expression, alu: Alu, channels: Swizzle) -> bool:
        info = alu.info
        if alu.op not in node.opcodes or len(node.sources) != len(alu.srcs):
            return False
        if node.bit_size not in (None, alu.dest.bit_size) or not _is_plain(alu):
            return False
        if node.channel is not None:
            if channels != (node.channel,):
                return False
        elif info.output_size and channels != tuple(range(len(channels))):
            return False
        self.instrs[node], self.bit_sizes[node] = alu, alu.dest.bit_size
        bit = self._pattern.swap_bits.get(node, 0)
        self.reached |= bit
        for at, source in enumerate(node.sources):
            index = at ^ 1 if at < 2 and self._swaps & bit else at
            own = alu.srcs[index].channels
            read = own if info.input_sizes[index] else tuple([own[channel] for channel in channels])
            if not self._source(source, alu, index, read):
                return False
        return True

    def _source(self, node: Value, user: Alu, index: int, channels: Swizzle) -> bool:
        ssa = user.srcs[index].ssa
        if isinstance(node, Expression):
            alu = ssa.parent
            return (
                isinstance(alu, Alu)
                and max(channels) < ssa.num_components
                and self.expression(node, alu, channels)
            )
        src = Src(ssa, channels)
        if isinstance(node, Constant):
            return _is_constant(src, node.value)
        if (node.is_constant and not src.constant) or (
            node.required_type and not has_type(node.required_type, src)
        ):
            return False
        # A fragment may not show the def, but its user tells its size.
        kind = user.info.input_types[index]
        size = ssa.bit_size or kind.bit_size or (0 if user.info.output_type.bit_size else user.dest.bit_size)
        if node.bit_size not in (None, size):
            return False
        if size:
            self.bit_sizes[node] = size
        if node.condition:
            self._operands.append((node.condition, Operand(self._context, user, kind.base, src)))
        bound = self.variables.setdefault(node.name, src)
        return bound.ssa is ssa and bound.channels[: len(channels)] == channels

    def meets_conditions(self) -> bool:
        """They cost more than the shape, and so come after it."""
        context = self._context
        for node, alu in self.instrs.items():
            if node.condition in FLAG_CONDITIONS and not FLAG_CONDITIONS[node.condition](context, alu):
                return False
            if node.condition in USE_CONDITIONS:
                sees_all_uses = alu.block and alu.block.function.is_complete
                if not (sees_all_uses and USE_CONDITIONS[node.condition](context, alu)):
                    return False
        known = ((SOURCE_CONDITIONS.get(name), operand) for name, operand in self._operands)
        return self._has_float_freedom() and all(test(operand) for test, operand in known if test)

    def _has_float_freedom(self) -> bool:
        context, pattern = self._context, self._pattern
        for node, needed in pattern.needed_freedoms.items():
            if needed & context.must_keep(self.instrs[node]):
                return False
        if not pattern.is_inexact or not context.controls.is_before_26:
            return True
        # Before Mesa 26, one `~` speaks for the whole rule, and the header can forbid it too.
        if any(alu.exact and not node.ignores_exact for node, alu in self.instrs.items()):
            return False
        root = self.instrs[pattern.search]
        flushes = root.dest.bit_size in context.controls.mode.flush
        keeps = {(name, root.dest.bit_size) for name in ("sz", "inf", "nan")} & context.controls.preserved
        return not (pattern.search.inexact and (flushes or keeps))


def _needed_freedoms(node: Expression, inherited: frozenset[str]) -> dict[Expression, frozenset[str]]:
    """For each expression, the float controls that its instruction must not have."""
    if node.inexact:
        inherited = PARTS_OF_EXACT
    elif "contract" in node.flags:
        inherited |= {"no-contract"}
    own = {_NEEDS_FREEDOM_FROM[flag] for flag in node.flags if flag in _NEEDS_FREEDOM_FROM}
    needed = {node: frozenset(own) if node.ignores_exact else inherited | own}
    for source in node.sources:
        if isinstance(source, Expression):
            needed |= _needed_freedoms(source, inherited)
    return {node: controls for node, controls in needed.items() if controls}


def _is_plain(alu: Alu) -> bool:
    """Mesa runs rules before there are registers, source modifiers or saturation."""
    return (
        alu.flags <= _WRAP_FLAGS
        and not alu.touches_registers
        and not any(src.has_modifiers for src in alu.srcs)
    )


def _is_constant(src: Src, value: bool | int | float) -> bool:
    channels, size = src.constant, src.bit_size
    if not channels:
        return False
    if isinstance(value, float):
        numbers = [as_float(bits, size) for bits in channels]
        return all(each == value and math.copysign(1, each) == math.copysign(1, value) for each in numbers)
    return set(channels) == {(-value if isinstance(value, bool) else value) % (1 << size)}


def _are_alike(first: Value, second: Value) -> bool:
    """Then it changes nothing to swap them."""
    if isinstance(first, Expression) and isinstance(second, Expression):
        return first.opcode == second.opcode and all(map(_are_alike, first.sources, second.sources))
    if isinstance(first, Variable) and isinstance(second, Variable):
        return first.name == second.name
    return isinstance(first, Constant) and isinstance(second, Constant) and first.value == second.value
