"""Loads, stores and copies through derefs."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product

from nirls_ir.glsl_types import Array, GlslType, Numeric, describe_type
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.model.variables import Variable
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.handlers import slots
from nirls_ir.run.handlers.buffers import UNIFORM_BUFFERS, buffer_region, joined, words_of, write_mask
from nirls_ir.run.handlers.pointers import (
    WILDCARD,
    Pointer,
    channels,
    declaration,
    leaves,
    struct_members,
    subscripts,
)
from nirls_ir.run.handlers.system_values import barycentrics, system_value
from nirls_ir.run.handlers.textures import Field
from nirls_ir.run.memory import Role
from nirls_ir.run.places import CHANNEL
from nirls_ir.run.terms import Key, Term, Vector, hint, key_part

_COMPACT = re.compile(r"CLIP_DIST|CULL_DIST|TESS_LEVEL")
_PER_VERTEX = {
    "shader_in": ("TESS_CTRL", "TESS_EVAL", "GEOMETRY"),
    "shader_out": ("TESS_CTRL", "MESH"),
}


def pointer_in(run: Execution, instr: Intrinsic, position: int = 0) -> Pointer:
    pointer = run.scalar(instr.srcs[position])
    if not isinstance(pointer, Pointer):
        raise Unmodelled
    return pointer


@lru_cache(maxsize=1024)
def _kind_and_channels(type_name: str, num_components: int) -> tuple[str | None, tuple[Key, ...]]:
    """`num_components` is for a type that is no number or vector."""
    if isinstance(type_ := describe_type(type_name), Numeric):
        return type_.base.removeprefix("u"), channels(type_.num_components)
    return None, channels(num_components)


def load_deref(run: Execution, instr: Intrinsic, where: str = "") -> Vector:
    """`where` is for `barycentrics`, if it interpolates."""
    assert instr.dest
    pointer, bit_size = pointer_in(run, instr), instr.dest.bit_size
    kind, paths = _kind_and_channels(pointer.type_name, instr.dest.num_components)
    weights: Vector | None = None
    if where:
        operands = run.read(instr.srcs[1]) if instr.srcs[1:] else ()
        mode = " ".join(pointer.variable.qualifiers if pointer.variable else ())
        weights = barycentrics(run, where, mode, operands)
    wanted = paths[: instr.dest.num_components]
    return tuple([load(run, pointer, pointer.path + path, bit_size, kind, weights) for path in wanted])


def store_deref(run: Execution, instr: Intrinsic) -> Vector:
    pointer, vector = pointer_in(run, instr), run.read(instr.srcs[1])
    kind, paths = _kind_and_channels(pointer.type_name, len(vector))
    for at in write_mask(instr, min(len(vector), len(paths))):
        store(run, pointer, pointer.path + paths[at], vector[at], kind)
    return ()


def copy_deref(run: Execution, instr: Intrinsic) -> Vector:
    def structs() -> Mapping[str, Mapping[str, str]]:
        run.copies_structs = True
        return run.layout.structs or struct_members(run.shader)

    target, source = pointer_in(run, instr), pointer_in(run, instr, 1)
    moves = [
        (to + leaf, load(run, source, origin + leaf, type_.bit_size if type_ else 32, kind), kind)
        for to, origin in zip(_expanded(target.path), _expanded(source.path), strict=True)
        for leaf, type_ in leaves(target.type_name, structs)
        for kind in [type_.base.removeprefix("u") if type_ else None]
    ]
    for move in moves:
        store(run, target, *move)
    return ()


def _expanded(path: Key) -> Iterator[Key]:
    """One path for each element that the wildcards stand for."""
    choices: list[range | Key] = []
    for part in path:
        is_wildcard = isinstance(part, str) and part.startswith(WILDCARD)
        choices.append(range(subscripts(str(part)[1:])[0] or 0) if is_wildcard else (part,))
    if not all(0 < len(each) <= 4096 for each in choices):
        raise Unmodelled
    return product(*choices)


def load(
    run: Execution,
    pointer: Pointer,
    path: Key,
    bit_size: int,
    kind: str | None,
    weights: Vector | None = None,
) -> Term:
    region, variable = pointer.region, pointer.variable
    if region.role is Role.PRIVATE:
        return run.memory.load(region, path, bit_size)
    name = region.name + path
    if (
        variable
        and variable.mode == "system"
        and (location := variable.location or "").startswith("SYSTEM_VALUE_")
    ):
        channel = path[-1] if path else 0
        if isinstance(channel, int) and not any(each.startswith(variable.name) for each in run.set_names):
            return system_value(run, location.removeprefix("SYSTEM_VALUE_").lower(), channel, bit_size)
    if variable and (keys := _lowered(run, variable, path, bit_size)):
        earlier_reads = len(run.reads)
        term = joined(
            run, [_load_word(run, variable, key, weights) for key in keys], bit_size, kind == "float"
        )
        run.rename_reads(earlier_reads, name if region.role is Role.INPUT else (), term)
    elif weights:
        coordinates = [(f"weight{at}", weight, "float") for at, weight in enumerate(weights)]
        term = joined(
            run, [Field(run, region.port, coordinates, "float").read(("interpolated", *name))], bit_size, True
        )
    else:
        term = slots.read_output(run, region, path, bit_size)
    return hint(term, kind) if kind else term


def _load_word(run: Execution, variable: Variable, key: Key, weights: Vector | None) -> Term:
    if variable.mode == "shader_in":
        qualifiers = variable.qualifiers
        if weights is None and run.stage == "FRAGMENT" and "INTERP_MODE_FLAT" not in qualifiers:
            where = (
                "sample" if "sample" in qualifiers else "centroid" if "centroid" in qualifiers else "pixel"
            )
            weights = barycentrics(run, where, " ".join(qualifiers))
        return slots.read_input(run, key, weights or ())
    if variable.mode == "uniform":
        return run.input(UNIFORM_BUFFERS, ("ubo#", 0, *key), 32)
    region = slots.outputs(run) if variable.mode == "shader_out" else buffer_region(run, "shared")
    return slots.read_output(run, region, key, 32)


def store(run: Execution, pointer: Pointer, path: Key, value: Term, kind: str | None) -> None:
    variable = pointer.variable
    if kind and value.kind is None:
        hint(value, kind)
    if (
        pointer.region.role is not Role.PRIVATE
        and variable
        and (keys := _lowered(run, variable, path, value.bit_size))
    ):
        region = slots.outputs(run) if variable.mode == "shader_out" else buffer_region(run, "shared")
        for key, word in zip(keys, words_of(run, value), strict=True):
            run.store(region, key, word, kind if len(keys) == 1 else "int")
    else:
        run.store(pointer.region, path, value, kind)


# ---- Where a variable lies once it is lowered


def _lowered(run: Execution, variable: Variable, path: Key, bit_size: int) -> list[Key] | None:
    """The key of each word of one number. None if the layout leaves the variable alone, or cannot tell."""
    layout, terms, mode = run.layout, run.terms, variable.mode
    words = range(2 if bit_size == 64 else 1)
    if layout.io and mode in _PER_VERTEX:
        return _in_slots(run, declaration(run, variable), path, words)
    stride = layout.uniform_stride if mode == "uniform" else int(layout.binds_resources and mode == "shared")
    variable = declaration(run, variable)
    if not stride or variable.driver_location is None or bit_size in (8, 16):
        return None
    padding = "vec3" if mode == "shared" else "vec4" if stride == 16 else ""
    if (offset := _offset(run, variable.type, path, padding)) is None:
        return None
    start = terms.offset(terms.scaled(offset, 4), stride * variable.driver_location)
    return [(key_part(terms.offset(start, 4 * word)),) for word in words]


def _in_slots(run: Execution, variable: Variable, path: Key, words: range) -> list[Key] | None:
    terms, type_ = run.terms, variable.type
    location = str(variable.driver_location) if run.layout.io == "base" else variable.location
    if location in (None, "UNKNOWN", "~0"):
        return None
    vertex: Key = ()
    if (
        run.stage in _PER_VERTEX[variable.mode]
        and "patch" not in variable.qualifiers
        and isinstance(type_, Array)
    ):
        vertex, path, type_ = path[:1], path[1:], type_.element_type
    is_input, first = variable.mode == "shader_in", min(variable.components, default=0)
    channel: str | int | Term = 0
    if path[-2:-1] == (CHANNEL,):
        channel, path = path[-1], path[:-2]
    # Until it is linked, such an array is not marked.
    is_compact = "compact" in variable.qualifiers or (
        _COMPACT.search(variable.location or "") and "float[" in variable.type_name
    )
    padding = "" if is_compact else "vec4"
    if (
        is_input and run.stage == "VERTEX" and path and len(words) > 1
    ):  # drivers count their slots differently
        return None
    if (offset := _offset(run, type_, path, padding)) is None or not isinstance(channel, int):
        return None
    word: int | Term = first + channel * len(words)
    if not padding:
        offset = terms.offset(offset, first)
        word = key_part(terms.alu("iand", offset, terms.const(3)))
    slot = terms.alu("ushr", offset, terms.const(2))
    each_word = [word + at for at in words] if isinstance(word, int) else [word]
    return [vertex + slots.slot_key(run, str(location), slot, each, is_input) for each in each_word]


def _offset(run: Execution, type_: GlslType, path: Key, padding: str) -> Term | None:
    """In words. None inside a struct, whose members a dump does not list."""
    terms, offset = run.terms, run.terms.const(0)
    for part in path:
        if part == CHANNEL:
            continue
        if isinstance(type_, Array):
            type_ = type_.element_type
            stride = size_in_words(type_, padding)
        elif isinstance(type_, Numeric) and type_.columns > 1:
            type_ = type_._replace(columns=1)
            stride = size_in_words(type_, padding)
        else:
            stride = size_in_words(type_._replace(num_components=1), "") if isinstance(type_, Numeric) else 0
        if not stride or isinstance(part, str):
            return None
        offset = terms.alu(
            "iadd", offset, terms.scaled(part if isinstance(part, Term) else terms.const(part), stride)
        )
    return offset if isinstance(type_, Numeric) else None


def size_in_words(type_: GlslType, padding: str) -> int:
    """In words. A vector is padded to a multiple of a `vec4`, or only if it is a `vec3`."""
    if isinstance(type_, Array):
        return (type_.length or 0) * size_in_words(type_.element_type, padding)
    if not isinstance(type_, Numeric):
        return 0
    words = (4 if padding == "vec3" and type_.num_components == 3 else type_.num_components) * (
        type_.bit_size // 64 + 1
    )
    return type_.columns * (-(-words // 4) * 4 if padding == "vec4" else words)
