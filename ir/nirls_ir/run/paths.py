"""Where paths through a shader part and meet."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from nirls_ir.model.control_flow import Block, Loop
from nirls_ir.model.defs import Def
from nirls_ir.run.execution import CannotRun, Execution
from nirls_ir.run.memory import Snapshot
from nirls_ir.run.terms import Term, Vector


class Guide(Protocol):
    """Knows the inputs, and so which paths are worth following."""

    def settled(self, condition: Term) -> Term:
        """A constant, if the terms need to hold only for inputs on which it always comes out the same."""

    def is_reached(self, guard: Term) -> bool: ...

    def goes_on(self, guard: Term, entered: Term, rounds: int, loop: Loop | None = None) -> bool:
        """Whether to follow a loop that was entered under one guard, and now runs under another.

        `loop` is None for one that is made of gotos.
        """


class Edge(NamedTuple):
    guard: Term
    memory: Snapshot
    values: dict[Def, Vector]
    """For the phis at its end."""


def leave(
    run: Execution, block: Block | None, live_out: Collection[Def] = (), successor: int = 0
) -> list[Edge]:
    """The edge from a block, unless it is never reached."""
    if run.guard is run.terms.false:
        return []
    values = {ssa: run.values[ssa] for ssa in live_out if ssa in run.values}
    for phi in block.successors[successor].phis if block and block.successors else ():
        if block in phi.preds:
            values[phi.dest] = run.read(phi.srcs[phi.preds.index(block)], phi.dest.bit_size)
    return [Edge(run.guard, run.memory.snapshot(), values)]


def join(run: Execution, edges: list[Edge], guard: Term | None = None, condition: Term | None = None) -> None:
    """`guard` is that of all the edges together, and `condition` picks the first, if they are known."""
    if not edges:
        run.guard = run.terms.false
        return
    *others, (reached, memory, values) = edges
    run.memory.restore(memory)
    values = values.copy()
    for edge in reversed(others):
        taken = condition or edge.guard
        run.memory.merge(taken, edge.memory)
        for ssa, vector in edge.values.items():
            values[ssa] = _merged(run, taken, vector, values.get(ssa, vector))
        reached = guard or run.terms.either(reached, edge.guard)
    run.guard = guard or reached
    run.values.update(values)


def _merged(run: Execution, condition: Term, first: Vector, second: Vector) -> Vector:
    if first is second:
        return first
    try:
        return tuple([run.terms.select(condition, *pair) for pair in zip(first, second, strict=True)])
    except ValueError:
        raise CannotRun("a phi joins pointers, or values of different sizes") from None
