"""Traces of the linker, which rewrites what passes between stages and prints no dump."""

from collections.abc import Iterable

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Effect, Execution
from nirls_ir.run.handlers.pointers import bare_name
from nirls_ir.run.places import Place, Port
from nirls_ir.run.terms import place_of, split_key

_IO_MODES = ("shader_in", "shader_out")
_SCALARS = ("float", "int", "uint", "float16_t", "double")
_FIXED = ("VERT_ATTRIB", "FRAG_RESULT", "VARYING_SLOT_TESS", "VARYING_SLOT_CL", "VARYING_SLOT_CULL")
# The rasteriser or the tessellator takes these, so they stay where they are.
_RASTERISED = {"POS+", "CLIP_DIST#", "gl_Position", "gl_ClipDistance", "gl_ClipDistanceMESA"}
_TESSELLATED = {"TESS_LEVEL_OUTER+", "TESS_LEVEL_INNER+", "gl_TessLevelOuter", "gl_TessLevelInner"}


def is_varying_input(run: Execution, port: Port) -> bool:
    """Reads of an output count too."""
    is_io = port.space in _IO_MODES or (port.space == "slot" and "put" in port.name)
    return is_io and run.stage != "VERTEX"


def is_varying_output(run: Execution, effect: Effect) -> bool:
    if effect.region.port.space not in ("slot", "shader_out") or run.stage == "FRAGMENT":
        return False
    is_last = run.stage != "TESS_CTRL" and run.shader.header.get("next_stage", "FRAGMENT").endswith(
        "FRAGMENT"
    )
    return (_RASTERISED if is_last else _TESSELLATED).isdisjoint(effect.region.name + effect.key)


def may_be_linked(
    before: Execution, after: Execution, live: Iterable[set[Place]], follows_pause: bool
) -> bool:
    """`live` holds the places that the effects of each depend on."""
    old, new = _varyings(before), _varyings(after)
    undeclared = {each.name for each in before.variables if each.row is None and each.mode in _IO_MODES}
    if undeclared - {each.name for each in after.variables if each.mode in _IO_MODES}:  # it has removed those
        return True
    if old and _declarations(before, old | new) != _declarations(after, old | new):
        return True
    old_live, new_live = (
        {place for place in places if is_varying_input(before, place.port)} for places in live
    )
    if old and not before.layout.io:  # it replaces reads of a scalar that is constant, or equal to another
        scalars = {before.variables[each] for each in before.variables if each.type_name in _SCALARS}
        return follows_pause and not {place.port for place in old_live - new_live}.isdisjoint(
            region.port for region in scalars
        )
    has_moved = _varyings_in_order(before) != _varyings_in_order(after)
    if _has_scalar_io(before):  # `nir_opt_varyings` can move code across stages, and leave each slot in use
        return has_moved or follows_pause
    return (has_moved or old_live != new_live) and follows_pause and not new


def _varyings(run: Execution) -> set[str]:
    """The names of those variables that it uses."""
    used = (each for each in run.variables if each.mode in _IO_MODES)
    return {bare_name(each.name) for each in used if not (each.location or "").startswith(_FIXED)}


def _declarations(run: Execution, names: set[str]) -> set[tuple[object, ...]]:
    return {
        (bare_name(each.name), each.mode, each.type_name, each.location, each.components)
        for each in run.shader.variables.values()
        if each.mode in _IO_MODES and bare_name(each.name) in names
    }


def _varyings_in_order(run: Execution) -> list[Place]:
    read = (
        place for each in run.reads if (place := place_of(each.term)) and is_varying_input(run, place.port)
    )
    written = (
        split_key(each.region.port, each.region.name + each.key)[0]
        for each in run.effects()
        if is_varying_output(run, each)
    )
    return [*dict.fromkeys(read), *written]


def _has_scalar_io(run: Execution) -> bool:
    widths = {
        instr.dest.num_components if instr.dest else instr.srcs[0].num_components
        for instr in run.shader.instrs
        if isinstance(instr, Intrinsic) and instr.indices.io_semantics and instr.srcs
        if run.stage != ("VERTEX" if instr.dest else "FRAGMENT")
    }
    return widths == {1}
