"""Walks a program's blocks for one invocation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from nirls_ir.run.invocation import Cell, Ending, Invocation, Stop, Values, Vector
from nirls_ir.run.program import Program, Routine, Segment
from nirls_ir.run.scope import Unmodelled
from nirls_ir.run.world import Location, World
from nirls_ir.syntax import nodes as n

DEFAULT_STEP_LIMIT = 1_000_000
_MAX_CALL_DEPTH = 64


class Executed(NamedTuple):
    """One execution of an instruction that has a result."""

    row: int
    result: Vector
    operands: tuple[Vector, ...]
    """The whole of each value that it names, before any swizzle."""


class Outcome(NamedTuple):
    ending: Ending
    reason: str
    """Why the run ended early, if it did."""
    last_row: int
    effects: dict[Location, Cell]
    has_untracked_writes: bool
    """Whether a struct was copied whole to an output or to memory, so that `effects` is incomplete."""
    blocks: set[int]
    """The first row of each block that was reached."""
    steps: int
    trace: list[Executed]

    @property
    def is_complete(self) -> bool:
        return self.ending in (Ending.FINISHED, Ending.DISCARDED)


def execute(
    program: Program,
    world: World,
    step_limit: int = DEFAULT_STEP_LIMIT,
    traced: bool = False,
    pinned: Mapping[int, Vector] | None = None,
) -> Outcome:
    """`pinned` gives the results of the instructions at some rows, and needs `traced`."""
    walker = _Walker(program, world, step_limit, traced, pinned or {})
    ending, reason = Ending.FINISHED, ""
    try:
        walker.call(program.entry, [], 0)
    except Stop as stop:
        ending, reason = stop.ending, stop.reason
    run = walker.run
    # Only the vertices that it emits leave a geometry shader.
    effects = run.effects(keeps_outputs=program.shader.stage != "MESA_SHADER_GEOMETRY")
    return Outcome(
        ending,
        reason,
        walker.row,
        effects,
        run.has_untracked_writes,
        walker.blocks,
        walker.steps,
        walker.trace,
    )


class _Walker:
    def __init__(
        self, program: Program, world: World, step_limit: int, traced: bool, pinned: Mapping[int, Vector]
    ) -> None:
        self.run = Invocation(world)
        self.blocks: set[int] = set()
        self.trace: list[Executed] = []
        self.steps = 0
        self.row = 0
        self._program = program
        self._step_limit = step_limit
        self._traced = traced
        self._pinned = pinned

    def call(self, routine: Routine, arguments: list[Vector], depth: int) -> None:
        run, values = self.run, routine.scope.initial_values.copy()
        outer_arguments, run.arguments = run.arguments, arguments
        for region in routine.locals if depth else ():
            run.forget(region)
        segment, previous = routine.segments[0], -1
        while True:
            block = segment.block
            self.blocks.add(block.rows.start)
            self.steps += len(segment.operations) + len(segment.phi_names) + 1
            if self.steps > self._step_limit:
                raise Stop(Ending.STEP_LIMIT, f"it is still running after {self._step_limit:,} steps")
            if previous in segment.phis:
                segment.phis[previous](run, values)
            self._run_block(routine, segment, values, depth)
            if segment.halts:
                raise Stop(Ending.FINISHED)
            if not block.succs:
                break
            segment, previous = routine.segments[self._successor(segment, values)], block.number
        run.arguments = outer_arguments

    def _successor(self, segment: Segment, values: Values) -> int:
        block = segment.block
        if segment.condition is None:
            return block.succs[0]
        truth = segment.condition(values)[0]
        if type(truth) is not int:
            self.row = block.jump or block.branch or self.row
            raise Stop.lacking(truth, "the condition")
        return block.succs[0 if truth else 1]

    def _run_block(self, routine: Routine, segment: Segment, values: Values, depth: int) -> None:
        run, traced = self.run, self._traced
        for row, name in segment.phi_names.items() if traced else ():
            values[name] = self._noted(row, values[name], ())
        for self.row, target, step, uses in segment.operations:
            if isinstance(step, n.Call):
                self._call(routine, step, values, depth)
            elif traced:
                operands = tuple([values.get(name, ()) for name in uses])
                values[target] = self._noted(self.row, step(run, values), operands)
            else:
                values[target] = step(run, values)

    def _noted(self, row: int, result: Vector, operands: tuple[Vector, ...]) -> Vector:
        if result:
            result = self._pinned.get(row, result)
            self.trace.append(Executed(row, result, operands))
        return result

    def _call(self, caller: Routine, call: n.Call, values: Values, depth: int) -> None:
        callee = self._program.routines.get(call.callee)
        if callee is None or call.indirect or call.op != "call":
            raise Stop(Ending.UNKNOWN, f"what the call of `{call.callee}` does is unknown")
        if depth == _MAX_CALL_DEPTH:
            raise Stop(Ending.STEP_LIMIT, f"its calls nest over {_MAX_CALL_DEPTH} deep")
        try:
            arguments = [caller.scope.reader(source)(values) for source in call.sources]
        except Unmodelled as error:
            raise Stop(Ending.UNKNOWN, f"the call {error}") from None
        self.call(callee, arguments, depth + 1)
