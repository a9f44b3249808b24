"""Finds the instructions that nothing needs."""

from nirls_ir.model.instrs import Instr
from nirls_ir.model.shader import Function


def dead_instrs(function: Function) -> list[Instr]:
    """Those from which no effect follows, loops of phis included. None where users may be out of sight."""
    if not function.is_complete:
        return []
    instrs = function.instrs
    dead = dict.fromkeys(instr for instr in instrs if instr.can_eliminate)
    needed = [src for instr in instrs if instr not in dead for src in instr.all_srcs]
    needed += [block.following_if.condition for block in function.blocks if block.following_if]
    for src in needed:
        if (producer := src.ssa.parent) in dead:
            del dead[producer]
            needed += producer.all_srcs
    return list(dead)
