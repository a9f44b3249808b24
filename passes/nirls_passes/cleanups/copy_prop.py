"""Copy propagation: the users of a `mov` or a `vecN` read what it copies."""

from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader


def copy_prop(shader: Shader) -> bool:
    progress = False
    for function in shader.functions:
        for copy in filter(_is_plain_copy, function.instrs_of(Alu)):
            rewritten = [use for use in copy.dest.uses if _read_past(copy, use)]
            if rewritten and function.is_complete and not copy.dest.uses:
                copy.remove()
            progress |= bool(rewritten)
    return progress


def _is_plain_copy(alu: Alu) -> bool:
    has_modifiers = alu.flags or any(src.has_modifiers for src in alu.srcs)
    return alu.is_copy and alu.can_reorder and not has_modifiers


def _read_past(copy: Alu, use: Src) -> bool:
    picked = [copy.copied(channel) for channel in use.channels]
    origin, channels = picked[0].ssa, tuple(each.channels[0] for each in picked)
    if any(each.ssa is not origin for each in picked):
        return False
    # Only an ALU source has a swizzle. Any other reads a whole value.
    if use.swizzle is None and channels != tuple(range(origin.num_components)):
        return False
    use.rewrite(origin.swizzled(channels))
    return True
