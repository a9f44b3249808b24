"""For which inputs an earlier rule of the pass matches first, so that a rule never sees them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import BOOL, Expr, Type, const, eq
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.expressions import (
    Constant,
    Expression,
    RuleError,
    Value,
    Variable,
    constant_bits,
    nodes,
)
from nirls_passes.algebraic.proving.assumptions import STRUCTURAL_CONDITIONS, assumption
from nirls_passes.algebraic.proving.freedom import required_atoms
from nirls_passes.algebraic.proving.instance import Instance, can_match
from nirls_passes.algebraic.table import ListedRule

# A part of the earlier pattern, the part of this rule's that it must match, and the type it is read as.
_Pair = tuple[Value, Value, str]


def shields(instance: Instance, earlier: Sequence[ListedRule]) -> Iterator[tuple[int, Expr]]:
    """The position of each of `earlier` that takes some of the rule's inputs, and which inputs those are."""
    own = instance.rule
    options = required_atoms(own.condition)
    for position, listed in enumerate(earlier):
        try:
            rule = listed.rule
            is_enabled = rule.condition == own.condition or rule.condition.holds(options.get)
            # Mesa's loops repeat some rules, and a copy makes the same mistake.
            if not is_enabled or (str(rule.search), str(rule.replace)) == (str(own.search), str(own.replace)):
                continue
            matcher = _Matcher(instance, BitSizes(rule.search, rule.replace, instance.opinfo))
            ways = list(matcher.matches([(rule.search, own.search, "uint")], {}, const(True, BOOL)))
        except RuleError:
            continue
        if ways:
            yield position, f.any_of(ways)


class _Matcher(NamedTuple):
    instance: Instance
    pattern_sizes: BitSizes

    def matches(self, pairs: Sequence[_Pair], bound: dict[str, str], given: Expr) -> Iterator[Expr]:
        """For each order of commutative sources that fits, what it asks of the constants."""
        if not pairs:
            yield given
            return
        instance = self.instance
        (pattern, value, base), *rest = pairs
        if instance.sizes[value] not in self.pattern_sizes.allowed(pattern):
            return
        if isinstance(pattern, Expression):
            if isinstance(value, Expression) and _covers(instance, pattern, value):
                opcode = value.signature(instance.opinfo, instance.sizes[value])
                bases = [type_.base for type_ in opcode.input_types]
                swapped = (*value.sources[1::-1], *value.sources[2:])
                for order in (value.sources, swapped) if opcode.is_commutative else (value.sources,):
                    below = zip(pattern.sources, order, bases, strict=True)
                    yield from self.matches([*below, *rest], bound, given)
            return
        if isinstance(pattern, Variable):
            identity = value.name if isinstance(value, Variable) else str(value)
            if bound.get(pattern.name, identity) != identity:
                return
            bound = bound | {pattern.name: identity}
        if (holds := _leaf_matches(instance, pattern, value, base)) is not None:
            yield from self.matches(rest, bound, given & holds)


def _covers(instance: Instance, pattern: Expression, value: Expression) -> bool:
    size = instance.sizes[value]
    return (
        pattern.signature(instance.opinfo, size).name == value.signature(instance.opinfo, size).name
        and pattern.channel == value.channel
        and pattern.condition in (None, value.condition)
        and pattern.flags <= value.flags
        and pattern.inexact <= value.inexact
    )


def _leaf_matches(instance: Instance, pattern: Constant | Variable, value: Value, base: str) -> Expr | None:
    channels, size = _constant_channels(instance, value), instance.sizes[value]
    if isinstance(pattern, Constant):
        if channels is None or not can_match(pattern, {pattern: size}):
            return None
        return f.all_of(eq(channel, constant_bits(pattern.value, size)) for channel in channels)
    if pattern.required_type or (pattern.is_constant and channels is None):
        return None
    if pattern.condition is None or (isinstance(value, Variable) and value.condition == pattern.condition):
        return const(True, BOOL)
    if channels is None or pattern.condition in (*STRUCTURAL_CONDITIONS, "is_not_const_zero"):
        return None
    return assumption(pattern, channels, base, instance.version)


def _constant_channels(instance: Instance, value: Value) -> list[Expr] | None:
    """None unless the value is sure to be a constant."""
    if isinstance(value, Constant):
        return [const(constant_bits(value.value, instance.sizes[value]), Type("uint", instance.sizes[value]))]
    uses = (node for node in nodes(instance.rule.search) if isinstance(node, Variable))
    if isinstance(value, Variable) and any(use.name == value.name and use.is_constant for use in uses):
        return instance.variables[value.name]
    return None
