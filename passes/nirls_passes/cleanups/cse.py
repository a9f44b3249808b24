"""Common subexpression elimination: an instruction gives way to an equal one that dominates it."""

from collections import defaultdict
from collections.abc import Hashable

from nirls_ir.model.instrs import Instr, Undef
from nirls_ir.model.shader import Shader


def cse(shader: Shader) -> bool:
    progress = False
    for function in shader.functions:
        if not function.is_complete:  # users out of sight would lose their value
            continue
        seen: dict[Hashable, list[Instr]] = defaultdict(list)
        for instr in function.instrs:
            if not (instr.dest and instr.can_reorder) or isinstance(instr, Undef):
                continue
            # What is convergent inside a loop may be divergent after it.
            srcs = [(src.ssa, src.modifiers) for src in instr.srcs]
            equals = seen[instr.attributes, instr.dest.divergent, *srcs]
            earlier = next((each for each in reversed(equals) if each.dominates(instr)), None)
            if earlier and earlier.dest:
                instr.dest.rewrite_uses(earlier.dest)
                instr.remove()
                progress = True
            else:
                equals.append(instr)
    return progress
