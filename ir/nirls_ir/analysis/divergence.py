"""Why a value is marked `div`. The marks are Mesa's; this only follows them back."""

from collections.abc import Iterator

from nirls_ir.model.control_flow import Block, If, Loop, enclosing
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Call, Deref, Instr, Intrinsic, Phi, Tex
from nirls_ir.opinfo.traits import REGISTER_LOADS, REGISTER_STORES, keeps_uniformity


def divergence_chain(value: Def) -> list[Instr | If]:
    """The shortest way from its instruction to a source of divergence.

    A branch stands in it where invocations that took different paths meet. Mesa marks a new value `div`
    until it analyses the shader again, so there may be no source. Then the way leads to such a value.
    """
    if not value.divergent or value.parent is None:
        return []
    effect_of: dict[Instr | If, Instr | If | None] = {value.parent: None}
    queue: list[Instr | If] = [value.parent]
    end = None
    for node in queue:
        causes = list(_causes(node))
        if not causes and may_be_source(node):
            end = node
            break
        end = end or (None if causes else node)
        for cause in causes:
            if cause not in effect_of:
                effect_of[cause] = node
                queue.append(cause)
    chain = []
    while end:
        chain.append(end)
        end = effect_of[end]
    return chain[::-1]


def may_be_source(node: Instr | If) -> bool:
    """Whether its result can differ between invocations that give it the same operands."""
    return isinstance(node, (Intrinsic, Tex, Deref, Call)) and not keeps_uniformity(node.op)


def _causes(node: Instr | If) -> Iterator[Instr | If]:
    around = set(enclosing(node.block)) if node.block else set()
    if node.op in REGISTER_LOADS and node.srcs:
        users = (use.parent for use in node.srcs[0].ssa.uses)
        for store in (each for each in users if each and each.op in REGISTER_STORES):
            yield from (src.producer for src in store.srcs[:1] if src.producer and src.ssa.divergent)
            yield from _branches(store.block, around) if store.block else ()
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
