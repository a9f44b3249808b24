"""Chooses how to name places so that two shaders mean the same by them, if one is a lowering of the other."""

from itertools import pairwise
from typing import Literal

from nirls_ir.glsl_types import Array, Numeric
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.model.variables import Variable
from nirls_ir.run.execution import Execution
from nirls_ir.run.handlers.buffers import UNIFORM_BUFFERS
from nirls_ir.run.handlers.pointers import struct_members
from nirls_ir.run.handlers.slots import IO_HANDLERS, UNIFORMS, stem_and_number
from nirls_ir.run.handlers.system_values import workgroup_size
from nirls_ir.run.handlers.variables import size_in_words
from nirls_ir.run.layout import Layout
from nirls_ir.run.places import Port
from nirls_ir.verify.interface import places_read, ports_of, retyped_variables

_IO_MODES = ("shader_in", "shader_out")
_STRIDES = (4, 16, 1)
_NUMBERED = {Port("texture", "unit"), Port("image", "unit"), Port("bytes", "shared")}


def candidate_layouts(before: Execution, after: Execution, in_log: bool) -> list[Layout]:
    """There are several where a dump does not say how a driver counts uniforms and their buffers."""
    old, new = ports_of(before), ports_of(after)
    added, dropped = new - old, old - new
    layout = Layout(binds_resources=bool(dropped and added & _NUMBERED))
    if _has_io(added | retyped_variables(before, after)) or (
        _has_io(dropped) and _gains_slots(before, after)
    ):
        layout = layout._replace(io=_slot_naming(before, after))
    if before.copies_structs or after.copies_structs:
        ours, theirs = struct_members(before.shader), struct_members(after.shader)
        layout = layout._replace(
            structs={name: ours.get(name, {}) | theirs.get(name, {}) for name in ours | theirs}
        )
    if in_log or (workgroup_size(after) and not workgroup_size(before)):  # the linker fills in the header
        layout = layout._replace(header=after.shader.header)
    shifts = _ubo_shifts(before, after)
    is_lowered = UNIFORMS in new and any(port.space == "uniform" for port in dropped)
    strides: tuple[int, ...] = (0,)
    if is_lowered or (UNIFORMS in dropped and UNIFORM_BUFFERS in new and True in shifts):
        strides = tuple(each for each in _STRIDES if _keeps_uniforms_apart(before, after, each)) or _STRIDES
    elif (
        in_log
        and UNIFORMS in old
        and UNIFORMS in {each.port for each in places_read(after) - places_read(before)}
    ):
        strides = (0, 4, 1)
    if layout.io or layout.binds_resources or any(strides):
        declared = after.shader.variables | _shared_variables(before) | _packed_attributes(before, after)
        layout = layout._replace(declared=declared)
    return [
        layout._replace(uniform_stride=stride, shifts_ubos=shift) for shift in shifts for stride in strides
    ]


def _has_io(ports: set[Port]) -> bool:
    return any(port.space in _IO_MODES for port in ports)


def _keeps_uniforms_apart(before: Execution, after: Execution, stride: int) -> bool:
    declared = (after.shader.variables.get(each.name) for each in before.variables if each.mode == "uniform")
    spans = sorted(
        (stride * each.driver_location, 4 * words)
        for each in declared
        if each
        and each.driver_location is not None
        and (words := size_in_words(each.type, "vec4" * (stride == 16)))
    )
    return all(start + size <= following for (start, size), (following, _) in pairwise(spans))


def _shared_variables(run: Execution) -> dict[str, Variable]:
    """No offsets are printed. They lie in the order of their declarations, if the total bears that out."""
    placed, end = {}, 0
    for variable in run.shader.variables.values():
        if variable.mode == "shared":
            element = variable.type
            while isinstance(element, Array):
                element = element.element_type
            if not isinstance(element, Numeric) or element.bit_size in (8, 16):
                return {}
            end += -end % (4 * size_in_words(element._replace(columns=1), "vec3"))
            placed[variable.name] = variable._replace(driver_location=end)
            end += 4 * size_in_words(
                variable.type, "" if element == variable.type and element.columns == 1 else "vec3"
            )
    return placed if run.shader.header.get("shared_size") == str(end) else {}


def _packed_attributes(before: Execution, after: Execution) -> dict[str, Variable]:
    """When lowered inputs become variables again, each dual-slot attribute moves the later ones up by one."""
    if after.stage != "VERTEX" or any(each.mode == "shader_in" for each in before.variables):
        return {}
    packed, dual_slots = {}, 0
    for variable in after.shader.variables.values():  # they are printed in the order of their locations
        stem, number = stem_and_number(variable.location or "")
        if variable.mode == "shader_in" and stem == "GENERIC#":
            packed[variable.name] = variable._replace(location=f"VERT_ATTRIB_GENERIC{number - dual_slots}")
            type_ = variable.type
            dual_slots += isinstance(type_, Numeric) and type_.bit_size == 64 and type_.num_components > 2
    return packed


def _gains_slots(before: Execution, after: Execution) -> bool:
    def slots(run: Execution) -> set[object]:
        written = {each.key for each in run.effects() if each.region.port.space == "slot"}
        return {*written, *(place for place in places_read(run) if place.port.space == "slot")}

    return not slots(after) <= slots(before)


def _slot_naming(*runs: Execution) -> Literal["", "location", "base"]:
    """None will do if two variables share a location, as before linking or for dual-source blending."""
    for run in runs:
        variables = (each for each in run.variables if each.mode in _IO_MODES)
        taken = [(each.mode, each.location, component) for each in variables for component in each.components]
        if len(set(taken)) < len(taken):
            return ""
    intrinsics = (instr for run in runs for instr in run.shader.instrs if isinstance(instr, Intrinsic))
    lowered = [each.indices.io_semantics for each in intrinsics if each.op in IO_HANDLERS]
    return "location" if all(each and not each.location.isdecimal() for each in lowered) else "base"


def _ubo_shifts(before: Execution, after: Execution) -> tuple[bool, ...]:
    """A new uniform buffer comes first if it is for loose uniforms, but a driver's own may come last."""
    if "&uniform_0" in after.shader.parsed.globals.keys() - before.shader.parsed.globals.keys():
        return (True,)
    old, new = (run.shader.header.get("num_ubos", "0") for run in (before, after))
    return (False,) if old == new else (False, True)
