"""Lowered inputs and outputs, against their I/O semantics and the shader's stage."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.opinfo.indices import Indices, IoSemantics
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.releases import FLOAT_CONTROLS
from nirls_ir.validate.context import CheckContext, IntrinsicCheck, wrong_index

_INPUTS = (
    "load_input", "load_per_vertex_input", "load_per_primitive_input", "load_interpolated_input",
    "load_input_vertex",
)  # fmt: skip
_OUTPUTS = tuple(
    f"{access}_{kind}output"
    for access in ("load", "store")
    for kind in ("", "per_vertex_", "per_primitive_", "per_view_")
)
# For each flag: the stage that it needs, the intrinsics that may carry it, and what those are called.
_PLACE_OF_FLAG = {
    **dict.fromkeys(("dualsrc", "fbfetch", "coherent"), ("FRAGMENT", _OUTPUTS, "an output")),
    **dict.fromkeys(("no_varying", "no_sysval_output"), (None, _OUTPUTS, "an output")),
    "high_dvec2": ("VERTEX", _INPUTS, "an input"),
    "explicit_strict": ("FRAGMENT", ("load_input_vertex",), "`load_input_vertex`"),
}
_ONLY_VARYINGS = ("VAR", "PATCH", "COL", "BFC", "FOGC", "TEX", "PNTC", "PRIMITIVE_ID")
_ONLY_SYSVALS = ("PSIZ", "EDGE", "VIEWPORT_MASK", "PRIMITIVE_SHADING_RATE", "BOUNDING_BOX", "TASK_COUNT")


def _check_semantics(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    semantics = indices.io_semantics
    if semantics is None or "no_validate" in semantics.flags:
        return
    for flag in sorted(semantics.flags & {"dualsrc", "fbfetch", "high_dvec2"}):
        yield from _check_stage(node, flag, _PLACE_OF_FLAG[flag][0], context)
    for diagnostic in _recent_rules(node, indices, semantics, context):
        if context.is_since(FLOAT_CONTROLS):
            yield diagnostic


def _check_stage(
    node: n.Intrinsic, flag: str, stage: str | None, context: CheckContext
) -> Iterator[Diagnostic]:
    if stage and context.shader.stage not in (None, f"MESA_SHADER_{stage}"):
        yield wrong_index(node, "io_semantics", f"`{flag}` belongs in a {stage.lower()} shader")


def _recent_rules(
    node: n.Intrinsic, indices: Indices, semantics: IoSemantics, context: CheckContext
) -> Iterator[Diagnostic]:
    offset, nth = node.sources[-1].name, len(node.sources) - 1
    if (
        semantics.num_slots == 1
        and (info := context.def_info(offset))
        and info.kind not in ("constant", "phi")
    ):
        message = f"with slots=1 the offset must be a constant, but {offset} is not one"
        yield error("intrinsic-index", message, "source", nth)
    (role, name, value), first = context.moved_value(node), indices.number("component") or 0
    # RADV counts the high halves of a slot as four more components.
    if value and first + value.num_components > (8 if "high_16bits" in semantics.flags else 4):
        message = f"a slot has 4 components, but {name} is {value.size} and starts at component {first}"
        yield error("component-count", message, role, 0, (name,))
    for flag in sorted(semantics.flags & _PLACE_OF_FLAG.keys()):
        stage, intrinsics, words = _PLACE_OF_FLAG[flag]
        if node.op not in intrinsics:
            yield wrong_index(node, "io_semantics", f"`{flag}` belongs on {words}")
        yield from _check_stage(node, flag, stage, context)
    if any(semantics.gs_streams):
        if node.op in _INPUTS:
            yield wrong_index(node, "io_semantics", "`gs_streams` belongs on an output")
        yield from _check_stage(node, "gs_streams", "GEOMETRY", context)
    # A tessellation control shader may write an output only to read it back.
    if (
        node.op in _OUTPUTS
        and not _has_effect(indices, semantics)
        and context.shader.stage not in (None, "MESA_SHADER_TESS_CTRL")
    ):
        message = "neither the next stage, the hardware nor transform feedback reads this output; remove it"
        yield wrong_index(node, "io_semantics", message)


def _has_effect(indices: Indices, semantics: IoSemantics) -> bool:
    slot = semantics.location.removeprefix("VARYING_SLOT_")
    written = (indices.number("write_mask") or 0) << min(indices.number("component") or 0, 16)
    return (
        ("no_sysval_output" not in semantics.flags and not slot.startswith(_ONLY_VARYINGS))
        or ("no_varying" not in semantics.flags and not slot.startswith(_ONLY_SYSVALS))
        or any(written >> output.components.start & 1 for output in indices.xfb)
    )


def _captures_once(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    components = [each for output in indices.xfb for each in output.components]
    if len(set(components)) < len(components):
        message = "transform feedback captures one component twice; make the `xfb` ranges disjoint"
        yield wrong_index(node, "io_xfb", message)


def _interpolates(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    if (mode := indices.text("interp_mode")) in ("INTERP_MODE_FLAT", "INTERP_MODE_EXPLICIT"):
        message = f"an input with {mode} has no barycentric coordinates; load it with `load_input`"
        yield wrong_index(node, "interp_mode", message)


CHECKS: dict[IntrinsicCheck, str] = {
    _check_semantics: " ".join(_INPUTS + _OUTPUTS),
    _captures_once: "=io_xfb",
    _interpolates: " ".join(
        f"load_barycentric_{at}" for at in ("pixel", "centroid", "sample", "at_offset", "at_sample")
    ),
}
