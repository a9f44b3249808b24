"""Dead code elimination: what no effect depends on goes."""

from nirls_ir.analysis.dead_code import dead_instrs
from nirls_ir.model.shader import Shader


def dce(shader: Shader) -> bool:
    dead = [instr for function in shader.functions for instr in dead_instrs(function)]
    for instr in dead:
        instr.remove()
    return bool(dead)
