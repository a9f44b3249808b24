"""Finds the instruction at which two traced runs part."""

import math
from collections import defaultdict
from collections.abc import Iterable

from nirls_ir.run.channels import FLOATS, mask
from nirls_ir.run.interpreter import Executed, Outcome
from nirls_ir.run.program import Program
from nirls_ir.run.report import Reading, reading_of
from nirls_ir.verify.effects import is_same
from nirls_ir.verify.verdict import Parting

_ROUNDING = {16: 1e-2, 32: 1e-4, 64: 1e-9}
"""Floats this close are passed over, unless nothing else differs."""


def find_parting(
    before: Program, after: Program, old: Outcome, new: Outcome, wrong: object
) -> Parting | None:
    """`wrong` is the first shader's channel of the effect that differs."""
    if _names_line_up(before, after):
        return _by_name(
            [reading_of(before, each) for each in old.trace], (reading_of(after, each) for each in new.trace)
        )
    executed = _by_value(old.trace, new.trace, wrong)
    return Parting(reading_of(before, executed), None) if executed else None


def _names_line_up(before: Program, after: Program) -> bool:
    """They do after an edit of the text, but not once Mesa has numbered the values afresh."""
    old, new = before.entry.scope, after.entry.scope
    common = old.shapes.keys() & new.shapes.keys()
    same_op = sum(_stem(old.producers[name]) == _stem(new.producers[name]) for name in common)
    same_width = all(old.shapes[name].num_components == new.shapes[name].num_components for name in common)
    return same_width and same_op >= 0.5 * len(common) and len(common) >= 0.7 * len(old.shapes)


def _stem(node: object) -> str:
    return "".join(filter(str.isalpha, getattr(node, "op", type(node).__name__)))


def _by_name(before: list[Reading], after: Iterable[Reading]) -> Parting | None:
    later: defaultdict[str, list[Reading]] = defaultdict(list)
    for reading in after:
        later[reading.name].append(reading)
    turns = {name: iter(readings) for name, readings in later.items()}
    pairs = [
        Parting(old, new) for old in before if old.name in turns and (new := next(turns[old.name], None))
    ]
    for tolerant in (True, False):
        for old, new in pairs:
            if new and _differ(old, new, tolerant):
                return Parting(old, new)
    return None


def _differ(old: Reading, new: Reading, tolerant: bool) -> bool:
    for a, b, kind in zip(old.channels, new.channels, old.kinds, strict=False):
        if type(a) is not int or type(b) is not int:
            continue
        if old.bit_size != new.bit_size:
            if 1 in (old.bit_size, new.bit_size) and b != (a and mask(new.bit_size)):
                return True
        elif not is_same(a, b, old.bit_size):
            is_float = tolerant and kind == "float" and old.bit_size in FLOATS
            x, y = map(FLOATS[old.bit_size].decode, (a, b)) if is_float else (0, 0)
            if x == y or not math.isclose(x, y, rel_tol=_ROUNDING[old.bit_size]):
                return True
    return False


def _by_value(before: list[Executed], after: list[Executed], wrong: object) -> Executed | None:
    """Walk back from the effect through the values that the second shader never computes."""
    computed = {word for executed in after for word in executed.result if type(word) is int}
    makers = {word: at for at, executed in reversed(list(enumerate(before))) for word in executed.result}
    at = makers.get(wrong)
    while at is not None:
        lost = [
            word
            for operand in before[at].operands
            for word in operand
            if type(word) is int and word not in computed
        ]
        earlier = [
            makers[word]
            for word in lost
            if word > 1 and makers.get(word, at) < at and before[makers[word]].operands
        ]
        if not earlier:
            return before[at]
        at = min(earlier)
    return None
