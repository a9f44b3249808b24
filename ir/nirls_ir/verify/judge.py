"""Decides, for one input, whether two shaders really differ."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.run.channels import FLOATS, Channel, Missing
from nirls_ir.run.interpreter import Outcome, execute
from nirls_ir.run.invocation import Cell, Ending, Vector
from nirls_ir.run.meaning.kernels import Kernel
from nirls_ir.run.program import Program
from nirls_ir.run.world import Location, World
from nirls_ir.syntax import nodes as n
from nirls_ir.verify.effects import compare_effects, effect_at, float_gap, is_same
from nirls_ir.verify.interface import compare_interfaces
from nirls_ir.verify.leeway import BlurredWorld, Chance, Leeway

_LOOSE_RUNS = 16
_MARGIN = 4
"""A difference counts only if it is this many times wider than the results scatter."""
_ORDINARY_SEEDS = (0, 1, 2)
_ENOUGH_ROUNDED = 3
_LAST_PLACES = 2.0**-18
_FAR = 2.0**-3


class Input(NamedTuple):
    seed: int
    settings: dict[str, str]

    def changed(self, settings: dict[str, str]) -> Input:
        return Input(self.seed, self.settings | settings)


class Trial(NamedTuple):
    input: Input
    world: World
    before: Outcome
    after: Outcome
    difference: Location | None = None
    """An effect that differs by more than NIR allows."""
    is_rounded: bool = False
    """Whether some effect differs within what NIR allows."""
    is_unstable: bool = False
    """Whether such a difference is large: the shader amplifies rounding, or meets NaN."""
    doubt: str = ""

    @property
    def is_complete(self) -> bool:
        return self.before.is_complete and self.after.is_complete

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """Of the shaders that ran: the second does not unless the first ends."""
        return (self.before, self.after) if self.before.is_complete else (self.before,)


class Judge:
    def __init__(self, before: Program, after: Program, in_log: bool) -> None:
        self.before = before
        self.after = after
        self.interfaces = compare_interfaces(before, after, in_log)
        self.steps = 0
        """Spent so far, on all runs."""
        self._size = before.size + after.size
        self._step_limit = 20_000 + 30 * self._size
        self._longest = 0
        self._rounded = 0
        self._random = Chance(0)

    def try_input(self, given: Input, traced: bool = False) -> Trial:
        """Run both shaders in one world, and compare their effects."""
        world = World(*given, self.interfaces.ports)
        before = self._execute(self.before, world, traced)
        if not before.is_complete:
            # An input on which the first shader is undefined or endless says nothing, so it is passed over.
            doubt = describe_stop(before, "first") if before.ending is Ending.UNKNOWN else ""
            return Trial(given, world, before, before, doubt=doubt)
        after = self._execute(self.after, world, traced)
        if not after.is_complete:
            return Trial(given, world, before, after, doubt=describe_stop(after, "second"))
        mismatches, doubt = compare_effects(before, after, world)
        trial = Trial(given, world, before, after, doubt=doubt)
        if not mismatches:
            return trial
        gap = max(
            float_gap(effect_at(before, location, cell, world), effect_at(after, location, cell, world), cell)
            for location, cell in mismatches.items()
        )
        # Showing that a difference is mere rounding is costly, and a few such proofs are enough.
        if self._rounded >= _ENOUGH_ROUNDED and gap <= _LAST_PLACES:
            return trial._replace(is_rounded=True)
        if difference := self._beyond_leeway(trial, mismatches):
            return trial._replace(difference=difference)
        self._rounded += 1
        return trial._replace(is_rounded=True, is_unstable=gap > _FAR)

    def run_both(self, given: Input, traced: bool = False) -> Trial:
        """Run each shader in a whole world of its own, as `nirls run` does, and compare nothing."""
        world = World(*given)
        before = execute(self.before, world, self._step_limit, traced)
        return Trial(given, world, before, execute(self.after, World(*given), self._step_limit, traced))

    def _execute(self, program: Program, world: World, traced: bool = False) -> Outcome:
        # Once some run has ended, one that takes far longer is not worth waiting for.
        limit = self._step_limit
        if self._longest and program is self.before:
            limit = min(limit, 8 * self._longest + 10 * self._size)
        outcome = execute(program, world, limit, traced)
        self.steps += outcome.steps
        if outcome.is_complete:
            self._longest = max(self._longest, outcome.steps)
        return outcome

    def _beyond_leeway(self, trial: Trial, mismatches: dict[Location, Cell]) -> Location | None:
        """Run both again and again with the freedom that NIR gives, and see which mismatch lasts."""
        seen = {
            location: [
                {effect_at(outcome, location, cell, trial.world)} for outcome in (trial.before, trial.after)
            ]
            for location, cell in mismatches.items()
        }
        self._random.original_is_finite = all(
            math.isfinite(number) for number in trial.world.answers.values() if isinstance(number, float)
        )
        for _ in range(_LOOSE_RUNS):
            for side, program in enumerate(self._loose_programs):
                outcome = self._execute(program, BlurredWorld(trial.world, self._random))
                self.steps += 3 * outcome.steps  # a loose step is that much slower
                if not outcome.is_complete:
                    return None
                for location, results in list(seen.items()):
                    results[side].add(effect_at(outcome, location, mismatches[location], trial.world))
                    if _may_agree(results[0], results[1], mismatches[location].bit_size):
                        del seen[location]
                if not seen:
                    return None
        return next(location for location in (*trial.before.effects, *seen) if location in seen)

    @cached_property
    def _loose_programs(self) -> list[Program]:
        before, after = self._work_done()
        return [
            Program(
                program.shader, program.unit.opinfo, Leeway(_kept(own, other), own is before, self._random)
            )
            for program, own, other in ((self.before, before, after), (self.after, after, before))
        ]

    def _work_done(self) -> list[_Work]:
        worlds = [World(seed, hidden=self.interfaces.ports) for seed in _ORDINARY_SEEDS]
        recorders = [_Work(self.before.live_rows), _Work(self.after.live_rows)]
        for program, work in zip((self.before, self.after), recorders, strict=True):
            recorded = Program(program.shader, program.unit.opinfo, work.record)
            for world in worlds:
                self._execute(recorded, world)
        return recorders


class _Work:
    """What each live ALU instruction computes on ordinary inputs, one channel at a time."""

    def __init__(self, live_rows: set[int]) -> None:
        self._live_rows = live_rows
        self.by_row: defaultdict[int, set[tuple[object, ...]]] = defaultdict(set)

    def record(self, row: int, node: n.Alu, opcode: Opcode, _bits: int, kernel: Kernel) -> Kernel:
        name = node.op.rstrip("0123456789") if opcode.output_type.base == "bool" else node.op
        commutes = len(node.sources) == 2 and any("commutative" in each for each in opcode.properties)

        def recorded(*sources: Vector) -> Vector:
            for operands in [sources] if any(opcode.input_sizes) else zip(*sources, strict=True):
                self.by_row[row].add((name, frozenset(operands) if commutes else operands))
            return kernel(*sources)

        return recorded if row in self._live_rows else kernel


def _kept(own: _Work, other: _Work) -> set[int]:
    """The rows whose work the other shader does too: the pass has left them alone."""
    everything = set().union(*other.by_row.values())
    return {row for row, work in own.by_row.items() if work <= everything}


def _may_agree(before: set[Channel | None], after: set[Channel | None], bit_size: int) -> bool:
    results = [*before, *after]
    if any(isinstance(result, Missing) for result in results):
        return True
    if len(results) == 2:
        return is_same(results[0], results[1], bit_size)
    if (
        before & after
        or bit_size not in FLOATS
        or not all(isinstance(word, int) and word >= 0 for word in results)
    ):
        return True
    old, new = (
        [FLOATS[bit_size].decode(word) for word in side if isinstance(word, int)] for side in (before, after)
    )
    if not all(map(math.isfinite, old + new)):
        is_always_nan = all(is_same(word, FLOATS[bit_size].nan, bit_size) for word in after)
        return not (is_always_nan and all(map(math.isfinite, old)))
    scatter = max(old) - min(old) + max(new) - min(new)
    return max(min(new) - max(old), min(old) - max(new)) <= _MARGIN * scatter


def describe_stop(outcome: Outcome, side: str) -> str:
    return f"the {side} shader stops at line {outcome.last_row + 1} of its dump: {outcome.reason}"
