"""What the text of a loop tells, before it is run."""

from collections.abc import Iterator
from typing import NamedTuple

from nirls_ir.model.control_flow import Block, CfNode, If, Loop, enclosing
from nirls_ir.model.defs import Def, Register
from nirls_ir.model.instrs import Call, Phi
from nirls_ir.opinfo.traits import DISCARDS


class LoopFacts(NamedTuple):
    live_out: list[Def]
    """What it defines and later code uses. Each invocation leaves with those of its last round."""
    has_fixed_path: bool
    """Whether every round takes the same branches, so that it ends in the first or never."""


def loop_facts(loop: Loop) -> LoopFacts:
    blocks = list(blocks_in([loop]))
    inside, instrs = set(blocks), [instr for block in blocks for instr in block.instrs]
    defs = (ssa for instr in instrs for ssa in instr.defs)
    live_out = [ssa for ssa in defs if any(use.parent and use.parent.block not in inside for use in ssa.uses)]
    pending = [block.following_if.condition for block in blocks if block.following_if]
    pending += [src for instr in instrs if instr.op in DISCARDS for src in instr.srcs]
    seen = set()
    for src in pending:
        maker = src.producer
        if isinstance(src.ssa, Register):
            return LoopFacts(live_out, False)
        if maker and maker.block in inside and maker not in seen:
            if isinstance(maker, Phi) or not maker.can_reorder:
                return LoopFacts(live_out, False)
            seen.add(maker)
            pending += maker.srcs
    return LoopFacts(live_out, not any(isinstance(instr, Call) for instr in instrs))


def may_leave(block: Block, loop: Loop) -> bool:
    """Whether an invocation may leave the loop from this block of it."""
    if any(isinstance(instr, Call) or instr.op in DISCARDS for instr in block.instrs):
        return True
    if block.jump is None or block.jump.op == "continue":
        return False
    innermost = next(each for each in enclosing(block) if isinstance(each, Loop))
    return block.jump.op != "break" or innermost is loop


def fewest_steps(loop: Loop) -> int:
    """That a round takes if it does not leave the loop. Entering a block is a step too."""
    steps = 0
    for node in loop.body:
        if isinstance(node, Block):
            steps += 1 + len(node.instrs)
        if any(block.jump and block.jump.op == "continue" for block in blocks_in([node])):
            break
    return max(steps, 1)


def blocks_in(nodes: list[CfNode]) -> Iterator[Block]:
    for node in nodes:
        if isinstance(node, Block):
            yield node
        else:
            yield from blocks_in(
                node.then_list + node.else_list if isinstance(node, If) else node.body + node.continue_list
            )
