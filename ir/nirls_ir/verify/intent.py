"""Which of Mesa's passes are meant to change what a shader does."""

import re

# They build fixed-function state into the shader, adapt it to a driver's conventions, or use what
# the linker knows of another stage. The generic drivers of a callback could be any of these.
_BY_DESIGN = re.compile(
    r"viewport|wpos|pntc|clip|clamp|blend|point_s|point_smooth|alpha|two_sided|flatshade|fragcolor|drawpixels|bitmap"
    r"|texcoord_replace|edgeflags|stipple|_tex$|_tex_|texture|lower_io$|_to_float$|varying|link|inline_uniforms"
    r"|mediump_io|noperspective|robust|ycbcr|multiview|framebuffer|etna_lower_alu|^nir_shader_\w+_pass$"
)


def changes_behaviour_by_design(pass_name: str | None) -> bool:
    """Whether a difference across this pass is no sign of a bug. An unnamed pass may be anything."""
    return pass_name is None or bool(_BY_DESIGN.search(pass_name))
