"""Chooses inputs that send a comparison the way that it has not gone yet.

If an operand of a comparison has the very bits of an input, setting that input to the other operand,
or just beside it, is likely to turn the result.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from nirls_ir.run.channels import FLOATS, signed
from nirls_ir.run.interpreter import Executed
from nirls_ir.run.numbers import Number, spell_number, to_bits
from nirls_ir.run.program import Program
from nirls_ir.run.world import spell_location
from nirls_ir.syntax import nodes as n
from nirls_ir.verify.judge import Input, Trial

_COMPARISON = re.compile(r"[fius](lt|ge|eq|ne)[uo]?\d*|b\d*(all|any)_[fi]n?equal\d+")
_ATTEMPTS = 2
"""For each comparison."""


class Steering:
    def __init__(self, before: Program, after: Program) -> None:
        self._comparisons = [_comparisons(before), _comparisons(after)]
        self._results: defaultdict[tuple[int, int], set[object]] = defaultdict(set)
        self._attempts: Counter[tuple[int, int]] = Counter()

    def observe(self, trial: Trial) -> None:
        for side, executed in self._executed_comparisons(trial):
            self._results[side, executed.row].update(map(bool, executed.result))

    def proposals(self, trial: Trial) -> Iterator[Input]:
        """Variants of a traced trial's input. Each is made only if it is still needed by then."""
        for side, executed in self._executed_comparisons(trial):
            key = side, executed.row
            for nudge in (0, 1, -1) if self._attempts[key] < _ATTEMPTS else ():
                if len(self._results[key]) > 1:
                    break
                changes = self._changes(trial, side, executed, nudge)
                self._attempts[key] += bool(changes) and nudge == 0
                if changes:
                    yield Input(trial.input.seed, trial.input.settings | changes)

    def boundaries(self, trial: Trial) -> Iterator[Input]:
        """Variants in which a comparison ties or meets NaN: that is where `<` and `<=` differ."""
        proposed = []
        for side, executed in self._executed_comparisons(trial):
            for nudge in (0, math.nan):
                changes = self._changes(trial, side, executed, nudge)
                if changes and changes not in proposed:
                    proposed.append(changes)
                    yield Input(trial.input.seed, trial.input.settings | changes)

    def _executed_comparisons(self, trial: Trial) -> Iterator[tuple[int, Executed]]:
        for side, outcome in enumerate((trial.before, trial.after)[: 1 + trial.before.is_complete]):
            first_runs = {executed.row: executed for executed in reversed(outcome.trace)}
            for row in self._comparisons[side]:
                if row in first_runs:
                    yield side, first_runs[row]

    def _changes(self, trial: Trial, side: int, executed: Executed, nudge: float) -> dict[str, str]:
        node, bits = self._comparisons[side][executed.row]
        left, right = (
            [whole[at] for at in source.swizzle or range(len(whole)) if at < len(whole)]
            for source, whole in zip(node.sources, executed.operands, strict=False)
        )
        is_float = node.op[0] in "fs" or "_f" in node.op
        for own, other in ((left, right), (right, left)):
            wanted = {a: b for a, b in zip(own, other, strict=False) if type(a) is int and type(b) is int}
            changes = {
                spell_location(location): spell_number(_beside(wanted[word], bits, is_float, nudge))
                for location, number in trial.world.answers.items()
                # Not a boolean, which is an int to Python: it may be only true or false.
                if type(number) is (float if is_float else int) and (word := to_bits(number, bits)) in wanted
            }
            if changes:
                return changes
        return {}


def _beside(word: int, bits: int, is_float: bool, nudge: float) -> Number:
    if is_float and bits in FLOATS:
        number = FLOATS[bits].decode(word)
        return number + nudge * max(abs(number), 1) / 4 if nudge else number
    return signed(word, bits) + (int(nudge) if math.isfinite(nudge) else 0)


def _comparisons(program: Program) -> dict[int, tuple[n.Alu, int]]:
    """Each with the size of its operands."""
    return {
        row: (node, routine.scope.shapes[node.sources[0].name].bits)
        for routine in program.routines.values()
        for row, node in routine.scope.nodes.items()
        if isinstance(node, n.Alu) and row not in routine.unmodelled and _COMPARISON.fullmatch(node.op)
    }
