"""Changes that can alter what a shader does on a GPU, but that no run of it shows."""

from nirls_ir.model.shader import workgroup_size
from nirls_ir.model.variables import Variable
from nirls_ir.run.execution import Execution
from nirls_ir.verify.request import Context

# What the source asked for. The other fields are gathered from the instructions, or describe the compiler.
_EXECUTION_MODES = """
    float_controls_execution_mode derivative_group xfb_stride window_space_position
    primitive_mode tcs_vertices_out spacing ccw point_mode
    input_primitive output_primitive vertices_in vertices_out invocations
    early_fragment_tests post_depth_coverage inner_coverage depth_layout require_full_quads
    origin_upper_left pixel_center_integer advanced_blend_modes
    pixel_interlock_ordered pixel_interlock_unordered sample_interlock_ordered sample_interlock_unordered
    max_vertices_out max_primitives_out primitive_type
"""
_INFERRED = frozenset(("readonly", "writeonly", "reorderable"))
"""A pass works these out from the accesses."""
_TEMPORARY = ("shader_temp", "function_temp")


def unmodelled_change(before: Execution, after: Execution, context: Context) -> str:
    """Why equal effects would not be enough. The runs must share their terms."""
    if before.clock_reads != after.clock_reads:
        return "the shaders do not read the clock equally often, and nirls does not model time"
    if before.volatile != after.volatile:
        return "the `volatile` accesses have changed, and nirls does not model what else uses their memory"
    return _changed_header(before, after, context) or _changed_variable(before, after, context)


def _changed_header(before: Execution, after: Execution, context: Context) -> str:
    if not (before.stage and after.stage):  # a fragment has no header
        return ""
    old, new = (
        {name: header.get(name, "unset") for name in _EXECUTION_MODES.split()}
        | {"workgroup_size": "x".join(map(str, workgroup_size(header))) or "0"}
        for header in (before.shader.header, after.shader.header)
    )
    for name in old:
        is_filled_in = context.in_log and old[name] == "0"  # by the linker
        if old[name] != new[name] and not is_filled_in:
            return f"the header's `{name}` changes from {old[name]} to {new[name]}, which nirls cannot judge"
    return ""


def _changed_variable(before: Execution, after: Execution, context: Context) -> str:
    counterparts = {each.name: each for each in after.variables if _is_declared_interface(each)}
    for old in filter(_is_declared_interface, before.variables):
        new = counterparts.get(old.name, old)
        changes = {
            "qualifiers": {*old.qualifiers} - _INFERRED != {*new.qualifiers} - _INFERRED,
            "location": (old.location, old.components) != (new.location, new.components),
            "binding": old.binding != new.binding,
        }
        what = next((name for name in changes if changes[name]), None)
        if what and (what == "qualifiers" or not _may_be_placed(old, context)):
            return f"nirls cannot judge the change to the {what} of `{old.name}`"
    return ""


def _may_be_placed(variable: Variable, context: Context) -> bool:
    """In the course of a log, the linker and the driver give each variable its place."""
    is_io = variable.mode in ("shader_in", "shader_out")
    return context.in_log and (not is_io or context.follows_pause())


def _is_declared_interface(variable: Variable) -> bool:
    return variable.row is not None and variable.mode not in _TEMPORARY
