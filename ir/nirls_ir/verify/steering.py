"""Chooses inputs that send a comparison the way that it has not gone yet, or that hit an edge."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from nirls_ir.run.program import Program
from nirls_ir.syntax import nodes as n
from nirls_ir.verify.judge import Input, Trial
from nirls_ir.verify.solving import Operand, Solver

_COMPARISON = re.compile(r"[fius](lt|ge|eq|ne)[uo]?\d*|b\d*(all|any)_[fi]n?equal\d+")
_NEGATION = re.compile("fneg")
_ATTEMPTS = 2
"""For each comparison."""

_Channels = list[tuple[Operand, ...]]


class Steering:
    def __init__(self, before: Program, after: Program) -> None:
        self._programs = before, after
        self._comparisons = [_instructions(before, _COMPARISON), _instructions(after, _COMPARISON)]
        self._results: defaultdict[tuple[int, int], set[bool]] = defaultdict(set)
        self._attempts: Counter[tuple[int, int]] = Counter()

    def observe(self, trial: Trial) -> None:
        for side, outcome in enumerate(trial.outcomes):
            for executed in outcome.trace if self._comparisons[side] else ():
                if executed.row in self._comparisons[side]:
                    self._results[side, executed.row].update(map(bool, executed.result))

    def proposals(self, trial: Trial) -> Iterator[Input]:
        """Variants of a traced trial's input. Each is made only if it is still needed by then."""
        for side, outcome in enumerate(trial.outcomes):
            one_sided = {
                row: op
                for row, op in self._comparisons[side].items()
                if len(self._results[side, row]) == 1 and self._attempts[side, row] < _ATTEMPTS
            }
            if not one_sided:
                continue
            solver = Solver(self._programs[side], outcome, trial.world)
            for row, channels in _operands(solver, one_sided):
                self._attempts[side, row] += 1
                for nudge in (0, 1, -1):
                    if len(self._results[side, row]) == 1 and (changes := _meeting(solver, channels, nudge)):
                        yield trial.input.changed(changes)

    def edges(self, trial: Trial) -> Iterator[Input]:
        """Variants where `-x` and `0 - x` differ, or `<` and `<=`: at a zero, a tie or a NaN."""
        proposed = set()
        for changes in self._edge_changes(trial):
            if changes and (key := frozenset(changes.items())) not in proposed:
                proposed.add(key)
                yield trial.input.changed(changes)

    def _edge_changes(self, trial: Trial) -> Iterator[dict[str, str]]:
        negations = [_instructions(program, _NEGATION) for program in self._programs]
        # Only a negation that the second shader may have lost is worth an input.
        lost = negations[0] if len(negations[0]) > len(negations[1]) else {}
        for side, outcome in enumerate(trial.outcomes):
            solver = Solver(self._programs[side], outcome, trial.world)
            for _, channels in _operands(solver, {} if side else lost):
                yield from (solver.settings(operand, 0.0) for (operand,) in channels[:1])
            for _, channels in _operands(solver, self._comparisons[side]):
                yield _meeting(solver, channels, 0)
                yield _meeting(solver, channels, math.nan)


def _operands(solver: Solver, instructions: dict[int, str]) -> Iterator[tuple[int, _Channels]]:
    """Of those instructions that ran, as they were the first time."""
    for row, op in instructions.items():
        if executed := solver.first_runs.get(row):
            yield row, list(filter(None, solver.operands(executed, is_float=op[0] in "fs" or "_f" in op)))


def _meeting(solver: Solver, channels: _Channels, nudge: float) -> dict[str, str]:
    """Settings that bring one side of a comparison to the other, or just beside it."""
    changes: dict[str, str] = {}
    for a, b in channels:
        changes |= solver.settings(a, _beside(b, nudge)) or solver.settings(b, _beside(a, nudge))
    return changes


def _beside(operand: Operand, nudge: float) -> float:
    number: float = operand.number
    if operand.is_float:
        return number + nudge * max(abs(number), 1) / 4 if nudge else number
    return number + (int(nudge) if math.isfinite(nudge) else 0)


def _instructions(program: Program, opcodes: re.Pattern[str]) -> dict[int, str]:
    """The opcode at each row that matters and has one of these."""
    return {
        row: node.op
        for routine in program.routines.values()
        for row, node in routine.scope.nodes.items()
        if isinstance(node, n.Alu) and row in program.live_rows and opcodes.fullmatch(node.op)
    }
