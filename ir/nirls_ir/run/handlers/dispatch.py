"""Finds the handler for an instruction, and has those that steer the invocation."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nirls_ir.model import instrs as ir
from nirls_ir.model.instrs import Instr, Intrinsic
from nirls_ir.opinfo.traits import DISCARDS, REGISTER_LOADS, REGISTER_STORES
from nirls_ir.run.execution import DISCARD, TERMINATED, Execution, Unmodelled
from nirls_ir.run.handlers import (
    atomics,
    buffers,
    images,
    registers,
    slots,
    subgroups,
    system_values,
    variables,
)
from nirls_ir.run.handlers.alu import alu
from nirls_ir.run.handlers.ordering import note_access
from nirls_ir.run.handlers.pointers import deref
from nirls_ir.run.handlers.textures import tex
from nirls_ir.run.handlers.unmodelled import unmodelled
from nirls_ir.run.memory import Role, Write
from nirls_ir.run.places import Port
from nirls_ir.run.terms import Vector, key_part

_Handler = Callable[[Execution, Intrinsic], Vector]

_BIT_SIZES = (1, 8, 16, 32, 64)


def result_of(run: Execution, instr: Instr) -> Vector:
    """Carry out an instruction that is neither a jump nor a call."""
    dest = instr.dest
    if dest and dest.bit_size not in _BIT_SIZES and (dest.bit_size or not instr.reg_write):
        run.doubt = f"{dest.name} has no valid size"
        return ()
    try:
        result = _BY_KIND.get(type(instr), unmodelled)(run, instr)
    except (Unmodelled, IndexError, ValueError):  # the last two come of sizes or sources that do not fit
        return unmodelled(run, instr)
    if dest and result and result[0].bit_size != dest.bit_size and not instr.reg_write:
        return tuple([run.terms.resized(term, dest.bit_size) for term in result])
    return result


def _load_const(run: Execution, instr: ir.LoadConst) -> Vector:
    key = instr.values, instr.dest.bit_size
    result: Vector | None = run.shared_cache.get(key)
    if result is None:
        result = run.shared_cache[key] = tuple([run.terms.const(value, key[1]) for value in instr.values])
    return result


def _undef(run: Execution, instr: ir.Undef) -> Vector:
    return (run.terms.undef(instr.dest.bit_size),) * instr.dest.num_components


def _phi(run: Execution, instr: ir.Phi) -> Vector:
    """The edge that led here has given it its value, unless that edge is out of sight."""
    dest = instr.dest
    return run.values.get(dest) or run.named_value(dest, dest.bit_size, dest.num_components)


def _intrinsic(run: Execution, instr: Intrinsic) -> Vector:
    handler = _HANDLERS.get(instr.op, system_values.load_system_value)
    if not (instr.info and (instr.dest is None) == (instr.info.dest_components is None)):
        raise Unmodelled
    result = handler(run, instr)
    if instr.srcs and handler not in (registers.load_reg, registers.store_reg):
        note_access(run, instr)
    return result


_BY_KIND: dict[type[Instr], Callable[[Execution, Any], Vector]] = {
    ir.Alu: alu,
    ir.LoadConst: _load_const,
    ir.Undef: _undef,
    ir.Deref: deref,
    ir.Intrinsic: _intrinsic,
    ir.Tex: tex,
    ir.Phi: _phi,
    ir.ParallelCopy: registers.parallel_copy,
    ir.DeclReg: lambda _run, _instr: (),
}


def _discard(run: Execution, instr: Intrinsic) -> Vector:
    terms = run.terms
    condition = run.condition(run.read(instr.srcs[0], 1)[0]) if instr.srcs else terms.true
    run.store(run.events, DISCARD, terms.either(run.flag(DISCARD), condition))
    if instr.op not in ("demote", "demote_if"):
        run.may_terminate = True
        run.store(run.bookkeeping, TERMINATED, terms.either(run.flag(TERMINATED), condition))
    return ()


def _end_primitive(run: Execution, instr: Intrinsic) -> Vector:
    stream = instr.indices.number("stream_id") or 0
    count = key_part(run.memory.load(run.events, ("stream#", stream, "vertices"), 32))
    run.store(run.events, ("stream#", stream, "end_primitive_after", count), run.terms.true)
    return ()


def _emit_vertex(run: Execution, instr: Intrinsic) -> Vector:
    stream = instr.indices.number("stream_id") or 0
    vertex = key_part(run.count(run.events, ("stream#", stream, "vertices")))
    emitted = run.region(("stream#",), Role.OUTPUT, Port("slot", "emitted"))
    for region in [each for each in run.regions.values() if each.role is Role.OUTPUT and each is not emitted]:
        values = {key: run.memory.load(region, key, size) for key, size in run.memory.written(region).items()}
        kinds = {store.key: store.kind for store in run.stores.get(region, ())}
        for key, value in values.items():
            if value.op != "undef":
                run.store(emitted, (stream, vertex, *region.name, *key), value, kinds[key])
                run.memory.store(
                    region, Write(run.guard, key, run.terms.undef(value.bit_size)), run.terms.true
                )
    return ()


def _load_param(run: Execution, instr: Intrinsic) -> Vector:
    return run.arguments[instr.indices.number("param_idx") or 0]


def _each(names: str, handler: _Handler) -> dict[str, _Handler]:
    return dict.fromkeys(names.split(), handler)


_HANDLERS: dict[str, _Handler] = {
    **subgroups.HANDLERS,
    **atomics.HANDLERS,
    "load_deref": variables.load_deref,
    "interp_deref_at_centroid": partial(variables.load_deref, where="centroid"),
    "interp_deref_at_sample": partial(variables.load_deref, where="at_sample"),
    "interp_deref_at_offset": partial(variables.load_deref, where="at_offset"),
    "store_deref": variables.store_deref,
    "copy_deref": variables.copy_deref,
    **_each("deref_texture_src as_uniform", lambda run, instr: run.read(instr.srcs[0])),
    "load_param": _load_param,
    **_each("decl_reg nop", lambda _run, _instr: ()),
    **dict.fromkeys(REGISTER_LOADS, registers.load_reg),
    **dict.fromkeys(REGISTER_STORES, registers.store_reg),
    **slots.IO_HANDLERS,
    **_each("vulkan_resource_index vulkan_resource_reindex load_vulkan_descriptor", buffers.resource_index),
    "load_uniform": slots.load_uniform,
    **{
        f"load_barycentric_{where}": partial(system_values.load_barycentric, where)
        for where in ("pixel", "centroid", "sample", "at_sample", "at_offset")
    },
    "is_helper_invocation": system_values.is_helper_invocation,
    **{f"load_{space}": partial(buffers.load_buffer, space) for space in buffers.SPACES},
    **{f"store_{space}": partial(buffers.store_buffer, space) for space in buffers.SPACES},
    **{f"{image}_load": images.load_image for image in images.SORTS},
    **{f"{image}_store": images.store_image for image in images.SORTS},
    **{
        f"{image}_{query}": partial(images.query_image, query)
        for image in images.SORTS
        for query in ("size", "samples")
    },
    **dict.fromkeys(DISCARDS, _discard),
    **_each("emit_vertex emit_vertex_with_counter", _emit_vertex),
    **_each("end_primitive end_primitive_with_counter", _end_primitive),
}
