"""Constant folding: an ALU instruction whose sources are all constant becomes a `load_const`."""

from nirls_ir.model.builder import Builder
from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader


def constant_folding(shader: Shader) -> bool:
    progress = False
    for function in shader.functions:
        b = Builder(function)
        for alu in function.instrs_of(Alu):
            if alu.can_reorder and all(src.constant for src in alu.srcs) and (values := folded(shader, alu)):
                b.before(alu).replace(alu, b.imm(values, alu.dest.bit_size))
                progress = True
    return progress


def folded(shader: Shader, alu: Alu) -> tuple[int, ...] | None:
    """The channels of an instruction whose sources are constant. None if they are undefined or unknown."""
    from nirls_ir.run.float_controls import float_controls
    from nirls_ir.semantics.evaluate import fold  # NumPy is slow to import

    fit = shader.opinfo.opcode_at_sizes(alu.op, [*(src.bit_size for src in alu.srcs), alu.dest.bit_size])
    if fit is None or alu.flags - {"nsw", "nuw"}:
        return None
    sources = [src.constant or () for src in alu.srcs]
    values = fold(*fit, sources, float_controls(shader).mode, shader.semantics_version)
    return values and values * (alu.dest.num_components // len(values))
