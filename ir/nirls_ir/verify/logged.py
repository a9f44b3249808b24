"""Verifies one pass of a log, from the dump before it and the dump after it.

More happens between two dumps than the pass that is named: the linker and some driver passes print
nothing. So this gives no verdict wherever it sees a trace of them.
"""

import re

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.verify.search import verify
from nirls_ir.verify.verdict import Outcome, Verdict

_INPUTS = 12
"""Few, as a log has hundreds of passes."""

# These build fixed-function state into the shader, adapt it to a driver's conventions, or use what
# the linker knows of another stage. The generic drivers of a callback could be any of them.
_CHANGES_BEHAVIOUR = re.compile(
    r"viewport|wpos|pntc|clip|clamp|blend|point_s|alpha|two_sided|flatshade|fragcolor|drawpixels|bitmap"
    r"|texcoord_replace|edgeflags|stipple|_tex$|_tex_|texture|(?<!^nir)_lower_io$|_to_float$|varying|link"
    r"|inline_uniforms|mediump_io|noperspective|robust|ycbcr|multiview|framebuffer|shadow|sample_pos"
    r"|cube|_image|res_indices|descriptor|pipeline_layout|bindless|_abi$|xfb|sample_mask|single_sampled"
    r"|logic_?op|dither|flip|zero_init|variable_initializers"
    r"|^etna_.*(lower_alu|source_mods)|^nir_shader_\w+$"
)


def verify_logged_pass(
    before: ParsedShader,
    after: ParsedShader,
    pass_name: str | None,
    is_adjacent: bool,
    opinfo: OpInfo | None = None,
) -> Verdict:
    """`is_adjacent` says that no dump of another shader stands between the two."""
    if pass_name is None or _CHANGES_BEHAVIOUR.search(pass_name):
        return Verdict(Outcome.NO_VERDICT, "the pass may be meant to change what the shader does")
    if not is_adjacent:
        return Verdict(Outcome.NO_VERDICT, "the linker may have changed the shader since its last dump")
    return verify(before, after, opinfo, _INPUTS, in_log=True)
