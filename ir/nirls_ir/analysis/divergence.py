"""Why a value is marked `div`. The marks are Mesa's; this only follows them back."""

from collections.abc import Iterator

from nirls_ir.model.control_flow import Block, If, Loop, enclosing
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Instr, Phi


def divergence_chain(value: Def) -> list[Instr | If]:
    """The shortest way from its instruction to one that has no divergent cause but its own nature.

    A branch stands in it where invocations that took different paths meet. Empty if there is no such way.
    """
    if not value.divergent or value.parent is None:
        return []
    effect_of: dict[Instr | If, Instr | If | None] = {value.parent: None}
    queue: list[Instr | If] = [value.parent]
    for node in queue:
        causes = list(_causes(node))
        if not causes:
            chain = [node]
            while effect := effect_of[chain[-1]]:
                chain.append(effect)
            return chain[::-1]
        for cause in causes:
            if cause not in effect_of:
                effect_of[cause] = node
                queue.append(cause)
    return []


def _causes(node: Instr | If) -> Iterator[Instr | If]:
    around = set(enclosing(node.block)) if node.block else set()
    for src in node.srcs:
        if (maker := src.producer) and src.ssa.divergent:
            yield maker
        elif maker and maker.block and not maker.values:
            # Invocations leave a divergent loop in different rounds, each with the value of its own.
            for loop in enclosing(maker.block):
                if isinstance(loop, Loop) and loop not in around:
                    yield from (
                        branch
                        for block in _breaks_from(loop, maker.block)
                        for branch in _branches(block, around)
                    )
    for pred in node.preds if isinstance(node, Phi) else ():
        yield from _branches(pred, around)


def _branches(block: Block, around: set[If | Loop]) -> Iterator[If]:
    """The divergent ones that lead to a block from the constructs `around`."""
    for each in enclosing(block):
        if isinstance(each, If) and each not in around and each.condition.ssa.divergent:
            yield each


def _breaks_from(loop: Loop, inside: Block) -> list[Block]:
    """The blocks that leave a loop are the predecessors of the one after it."""
    blocks = inside.function.blocks[inside.index :]
    after = next((block for block in blocks if loop not in enclosing(block)), None)
    return after.predecessors if after else []
