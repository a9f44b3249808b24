"""Walks unstructured control flow: blocks in order, and back to a loop's header after its last latch."""

from collections import Counter
from collections.abc import Callable
from functools import reduce

from nirls_ir.model.control_flow import Block
from nirls_ir.model.shader import Function
from nirls_ir.run.execution import Execution
from nirls_ir.run.paths import Edge, Guide, join, leave
from nirls_ir.run.terms import Term

_UNGUIDED_ROUNDS = 2


def follow_gotos(
    run: Execution, function: Function, guide: Guide | None, run_block: Callable[[Block], None]
) -> None:
    terms, blocks = run.terms, function.blocks
    arriving: list[list[Edge]] = [[] for _ in blocks]
    arriving[0] = leave(run, None)
    last_latches = [max((each.index for each in block.predecessors), default=-1) for block in blocks]
    rounds: Counter[int] = Counter()
    at = 0
    while at < len(blocks) - 1:
        edges, arriving[at] = arriving[at], []
        join(run, edges)
        if guide and not guide.is_reached(run.guard):
            run.guard = terms.false
        run_block(blocks[at])
        # A later round overwrites the values, so within a loop an edge takes them all along.
        live_out = run.values if max(last_latches[: at + 1]) >= at else {}
        for position, (guard, successor) in enumerate(
            zip(_guards(run, blocks[at]), blocks[at].successors, strict=False)
        ):
            run.guard = guard
            arriving[successor.index] += leave(run, blocks[at], live_out, position)
        header = next(
            (each for each in range(at, -1, -1) if arriving[each] and last_latches[each] <= at), None
        )
        if header is not None:
            rounds[header] += 1
            looping = reduce(terms.either, (edge.guard for edge in arriving[header]))
            if (
                guide.goes_on(looping, terms.true, rounds[header])
                if guide
                else rounds[header] < _UNGUIDED_ROUNDS
            ):
                at = header
                continue
            # Folding has hidden how long the loop runs, so this must not match another shader's.
            run.overrun = terms.make("opaque", 1, (terms.either(run.overrun, looping),), function)
            run.overrun_row, arriving[header] = blocks[header].rows.start, []
        at += 1
    join(run, arriving[-1])


def _guards(run: Execution, block: Block) -> list[Term]:
    """Under which each successor comes next."""
    terms, jump = run.terms, block.jump
    if run.guard is terms.false or jump is None or not jump.srcs:
        return [run.guard]
    condition = run.condition(run.scalar(jump.srcs[0]))
    return [terms.both(run.guard, side) for side in (condition, terms.negation(condition))]
