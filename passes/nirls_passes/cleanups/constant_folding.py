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
    from nirls_ir.semantics.evaluate import fold  # NumPy is slow to import

    types = (alu.info.output_type, *alu.info.input_types)
    has_float_mode = "float_controls_execution_mode" in shader.header
    if alu.flags - {"nsw", "nuw"} or (has_float_mode and any(kind.base == "float" for kind in types)):
        return None
    sizes = [alu.dest.bit_size, *(src.bit_size for src in alu.srcs)]
    unsized = (size for size, kind in zip(sizes, types, strict=True) if not kind.bit_size)
    values = fold(alu.info, next(unsized, 32), [src.constant or () for src in alu.srcs])
    return values and values * (alu.dest.num_components // len(values))
