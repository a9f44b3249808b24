"""What matching needs to know of a shader beyond its instructions."""

import re

from nirls_ir.analysis.ranges import Ranges
from nirls_ir.memo import lazy
from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader
from nirls_ir.run.float_controls import FloatControls, float_controls

_STAGE = re.compile(r"info->stage (==|!=) (\w+)")
_FLOAT_MODE = re.compile(r"nir_is_(\w+)\(info->float_controls_execution_mode, ?(\d\d)\)")


class Context:
    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self.ranges = Ranges()

    @lazy
    def controls(self) -> FloatControls:
        return float_controls(self.shader)

    def must_keep(self, alu: Alu) -> frozenset[str]:
        """By its flags and by the header: `sz`, `inf`, `nan`, `no-contract` and so on."""
        bit_size = alu.srcs[0].bit_size if alu.info.is_comparison else alu.dest.bit_size
        return self.controls.of(alu.info, bit_size, alu.fp_math_ctrl)

    def answer(self, atom: str) -> bool | None:
        """Of a part of a rule's condition that asks about the shader. None if only the driver knows."""
        if (found := _STAGE.fullmatch(atom)) and self.shader.stage:
            return (self.shader.stage == found[2]) == (found[1] == "==")
        if found := _FLOAT_MODE.fullmatch(atom):
            flushed, toward_zero = self.controls.mode
            bit_size = int(found[2])
            return {
                "denorm_flush_to_zero": bit_size in flushed,
                "denorm_preserve": ("denorm", bit_size) in self.controls.preserved,
                "rounding_mode_rtz": bit_size in toward_zero,
            }.get(found[1])
        return None
