"""Judges one pass of a log, from the dump before it and the dump after it.

More happens between two dumps than the pass that is named: the linker and some driver passes print
nothing, and a driver starts each variant of a shader from an earlier state.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.traits import crosses_lanes
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.skimming import count_unlike_lines, opcodes
from nirls_ir.verify.request import Context
from nirls_ir.verify.search import Verifier
from nirls_ir.verify.verdict import Outcome, Verdict, no_verdict, proved

# These build fixed-function state into the shader, adapt it to a driver's conventions, or use what
# is known of another stage or of the draw. The generic drivers of a callback could be any of them.
_CHANGES_BEHAVIOUR = re.compile(
    r"viewport|wpos|pntc|clip(?!_cull_distance)|clamp|blend|point_s|alpha|two_sided|flatshade|drawpixels|bitmap"
    r"|texcoord_replace|edgeflags|stipple|smooth|_fog|_tex$|_tex_|texture|_to_float$|lower_floats|varying|link"
    r"|inline_(uniforms|sysval)|mediump_io|noperspective|robust|ycbcr|multiview|view_index|framebuffer|fb_read"
    r"|shadow|sample_|single_sampled|cube|(?<!^gl_nir_lower)_image|input_attachments|frag_?coord|fragdepth|xfb"
    r"|logic_?op|dither|flip|zero_init|clear_shared|position_invariant|gs_intrinsics|task_shader|shader_calls"
    r"|uniform_(atomics|subgroup)|non_uniform|workgroup_size|helper|patch_vertices|barycentric|tess_coord|atifs"
    r"|remove_.*(io_vars|output)|normalize_sin|scale_fdiv|printf|^nir_shader_\w+$"
)
_COMMON_PASS = re.compile(r"(gl_|st_)?nir_(?!to_)")
# What a driver's own pass is for cannot be known, unless its name says that it only optimises.
_DRIVER_LOWERING = re.compile(r"lower|apply|fix|work_?around|remove|emulate|insert|add_|adjust|force|layout")
_OPTIMISATION = re.compile(r"algebraic|(^|_)opt_")
_NARROWS = re.compile(r"mediump|16bit|fp16|precision")
_MOST_RESTARTS = 6


class Step(NamedTuple):
    """A dump, and the pass that is named above it."""

    pass_name: str | None
    dump: Dump


class LoggedPass(NamedTuple):
    name: str | None
    before: ParsedShader
    after: ParsedShader
    follows_pause: Callable[[], bool]
    """Whether the linker has had a chance to run between the two dumps."""
    earlier: Callable[[], list[Step]] = list
    """The shader's dumps up to `before`."""


def verify_logged_pass(
    before: ParsedShader,
    after: ParsedShader,
    pass_name: str | None,
    is_adjacent: bool,
    opinfo: OpInfo | None = None,
) -> Verdict:
    """`is_adjacent` says that no dump of another shader stands between the two."""
    return judge(
        Verifier(opinfo, lambda: None), LoggedPass(pass_name, before, after, lambda: not is_adjacent)
    )


def judge(verifier: Verifier, logged: LoggedPass) -> Verdict:
    pass_name, before, after, follows_pause, _ = logged
    if before.lines.texts == after.lines.texts:  # some passes print even if idle
        return proved("the pass changed nothing")
    if after.function_named("main") and not before.function_named("main"):
        return no_verdict("the linker has joined it with another part of its stage")
    name = pass_name or ""
    may_differ = not name or _may_change_behaviour(name) or _is_meant_here(name, before, after)
    context = Context(
        True, follows_pause, not _COMMON_PASS.match(name), bool(_NARROWS.search(name)), may_differ
    )
    verdict = verifier.verify(before, after, context)
    if verdict.outcome is not Outcome.DIFFERENT:
        return verdict
    if pass_name is None:
        return no_verdict(f"{verdict.summary}, but the log does not say which passes ran", is_suspect=True)
    if may_differ:
        return no_verdict(f"{verdict.summary}, but the pass may be meant to change it", is_suspect=True)
    return _as_next_variant(verifier, logged, context) or verdict


def _may_change_behaviour(pass_name: str) -> bool:
    is_drivers = not _COMMON_PASS.match(pass_name) and not _OPTIMISATION.search(pass_name)
    return bool(_CHANGES_BEHAVIOUR.search(pass_name) or (is_drivers and _DRIVER_LOWERING.search(pass_name)))


def _is_meant_here(pass_name: str, before: ParsedShader, after: ParsedShader) -> bool:
    """Some passes change what only certain shaders do."""
    if "clip_cull" in pass_name:  # cull distances move in among the clip distances
        return "&gl_CullDistance" in before.globals or "cull_distance_array_size" in before.header
    if "subgroups" in pass_name:  # a driver's subgroup may be one invocation
        return not any(crosses_lanes(op) or op == "load_subgroup_invocation" for op in opcodes(after))
    return "system_values" in pass_name and "derivative_group" in before.header  # it regroups invocations


def _as_next_variant(verifier: Verifier, logged: LoggedPass, context: Context) -> Verdict | None:
    """The verdict, if the second dump goes on from before a pass that built some state into the shader."""
    before, after, steps = logged.before, logged.after, logged.earlier()
    if not any(_may_change_behaviour(step.pass_name or "lower") for step in steps[1:]):
        return None
    starts = [
        step.dump.shader
        for step, (pass_name, _) in pairwise(steps)
        if pass_name == logged.name or _may_change_behaviour(pass_name or "lower")
    ]
    for start in sorted(starts, key=lambda each: count_unlike_lines(each, after))[:_MOST_RESTARTS]:
        if count_unlike_lines(start, after) >= count_unlike_lines(before, after):
            break
        verdict = verifier.verify(start, after, context)
        if verdict.outcome is Outcome.NO_DIFFERENCE:
            return verdict._replace(
                summary=f"it starts another variant from an earlier dump; {verdict.summary}"
            )
        if verdict.outcome is Outcome.NO_VERDICT:
            return no_verdict("it seems to start another variant from an earlier dump")
    return None
