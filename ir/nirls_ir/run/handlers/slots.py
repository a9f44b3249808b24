"""Inputs, outputs and uniforms that go by slot. A slot holds four 32-bit words."""

import re
from collections.abc import Callable
from functools import cache

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Execution
from nirls_ir.run.handlers.buffers import UNIFORM_BUFFERS, joined, load_bytes, words_of, write_mask
from nirls_ir.run.handlers.pointers import output_role
from nirls_ir.run.handlers.textures import Field
from nirls_ir.run.memory import Region, Role
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Term, Vector, key_part

INPUTS, OUTPUTS, UNIFORMS = Port("slot", "input", True), Port("slot", "output"), Port("slot", "uniform")
INTERPOLATED = Port("slot", "interpolated input", True)

_LOCATION = re.compile(r"(?:VARYING_SLOT_|VERT_ATTRIB_|FRAG_RESULT_)?(\w*?)(\d{0,9})")
_SECOND_HALVES = ("dualsrc", "high_16bits")


@cache
def stem_and_number(location: str) -> tuple[str, int]:
    found = _LOCATION.fullmatch(location)
    stem, number = found.groups() if found else (location, "")
    return (f"{stem}#", int(number)) if number else (f"{stem}+", 0)


def slot_key(run: Execution, location: str, offset: Term, word: int | Term, is_input: bool) -> Key:
    """Of a word, counted from the start of a slot. A vertex attribute has room for four doubles."""
    stem, number = stem_and_number(location)
    if isinstance(word, int) and not (is_input and run.stage == "VERTEX"):
        number, word = number + word // 4, word % 4
    if run.layout.io and stem == "COLOR+":  # it stands for every render target
        stem = "DATA#"
    return stem, key_part(run.terms.offset(offset, number)), CHANNEL, word


def outputs(run: Execution) -> Region:
    return run.region(("out",), output_role(run), OUTPUTS)


def read_input(run: Execution, key: Key, weights: Vector) -> Term:
    """At the pixel's centre and with perspective, unless the barycentric `weights` are others."""
    run.slots_read.add((key, bool(weights)))
    if not weights or (weights[0].op == "input" and weights[0].detail.port.name == "barycentric_pixel"):
        return run.input(INPUTS, ("in", *key), 32)
    coordinates = [(f"weight{at}", weight, "float") for at, weight in enumerate(weights)]
    return Field(run, INTERPOLATED, coordinates, "float").read(("in", "interpolated", *key))


def _keys(
    run: Execution, instr: Intrinsic, first_source: int, is_input: bool = False
) -> Callable[[int], Key]:
    """From the number of a word to its key. The last source is the offset, after any vertex."""
    *vertex, offset = [run.index(src) for src in instr.srcs[first_source:]]
    semantics, component = instr.indices.io_semantics, instr.indices.number("component") or 0
    by_base = semantics is None or run.layout.io == "base"
    location = str(instr.indices.number("base") or 0) if by_base or not semantics else semantics.location
    if semantics and offset.value is None:
        run.forbid(run.terms.alu("uge", offset, run.terms.const(semantics.num_slots)))
    flags = semantics.flags if semantics else ()
    prefix = (*map(key_part, vertex), *(flag for flag in _SECOND_HALVES if flag in flags))
    component += 4 * ("high_dvec2" in flags)
    return lambda word: prefix + slot_key(run, location, offset, component + word, is_input)


def _loaded(run: Execution, instr: Intrinsic, read_word: Callable[[int], Term]) -> Vector:
    assert instr.dest
    declared, bit_size = (
        instr.indices.alu_type("dest_type") or instr.indices.alu_type("type"),
        instr.dest.bit_size,
    )
    is_float, count = declared is None or declared.base == "float", 2 if bit_size == 64 else 1
    return tuple(
        joined(run, [read_word(count * at + word) for word in range(count)], bit_size, is_float)
        for at in range(instr.dest.num_components)
    )


def load_input(run: Execution, instr: Intrinsic) -> Vector:
    weights = run.read(instr.srcs[0]) if instr.op == "load_interpolated_input" else ()
    run.interpolated_loads += bool(weights)
    key_of = _keys(run, instr, int(bool(weights)), is_input=True)
    return _loaded(run, instr, lambda word: read_input(run, key_of(word), weights))


def load_output(run: Execution, instr: Intrinsic) -> Vector:
    key_of = _keys(run, instr, 0)
    return _loaded(run, instr, lambda word: read_output(run, outputs(run), key_of(word), 32))


def read_output(run: Execution, region: Region, key: Key, bit_size: int) -> Term:
    """A fragment shader that reads an output before writing it sees the framebuffer."""
    term = run.memory.load(region, key, bit_size)
    if term.op == "undef" and run.stage == "FRAGMENT" and region.role is Role.OUTPUT:
        return run.unknown("the framebuffer", bit_size, *key)
    return term


def store_output(run: Execution, instr: Intrinsic) -> Vector:
    vector, key_of = run.read(instr.srcs[0]), _keys(run, instr, 1)
    declared = instr.indices.alu_type("src_type") or instr.indices.alu_type("type")
    for channel in write_mask(instr, len(vector)):
        words = words_of(run, vector[channel])
        kind = "int" if len(words) > 1 else declared.base if declared else "float"
        for at, word in enumerate(words):
            run.store(outputs(run), key_of(len(words) * channel + at), word, kind)
    return ()


def load_uniform(run: Execution, instr: Intrinsic) -> Vector:
    assert instr.dest
    terms, stride = run.terms, run.layout.uniform_stride
    slot = terms.offset(run.index(instr.srcs[0]), instr.indices.number("base") or 0)

    def name(word: int) -> Key:
        return "uniform", key_part(slot), CHANNEL, word

    def read_word(word: int) -> Term:
        if not stride:
            return run.input(UNIFORMS, name(word), 32)
        address = terms.offset(terms.scaled(slot, stride), 4 * word)
        return run.input(UNIFORM_BUFFERS, ("ubo#", 0, key_part(address)), 32, None, name(word))

    if stride and instr.dest.bit_size in (8, 16):
        region = run.region(("ubo#",), Role.INPUT, UNIFORM_BUFFERS)
        return load_bytes(run, region, (0,), terms.scaled(slot, stride), instr.dest)
    return _loaded(run, instr, read_word)


IO_HANDLERS = {
    **{f"load_{sort}input": load_input for sort in ("", "interpolated_", "per_vertex_", "per_primitive_")},
    **{f"load_{sort}output": load_output for sort in ("", "per_vertex_", "per_primitive_")},
    **{f"store_{sort}output": store_output for sort in ("", "per_vertex_", "per_primitive_", "per_view_")},
}
