"""The optimisation loop."""

from nirls_ir.model.shader import Shader
from nirls_passes.cleanups.constant_folding import constant_folding
from nirls_passes.cleanups.copy_prop import copy_prop
from nirls_passes.cleanups.cse import cse
from nirls_passes.cleanups.dce import dce


def optimize(shader: Shader) -> bool:
    progress = False
    while copy_prop(shader) | constant_folding(shader) | cse(shader) | dce(shader):
        progress = True
    return progress
