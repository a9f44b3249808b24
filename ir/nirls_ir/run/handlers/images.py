"""Images: memory that is addressed by texel. Texels are kept as they were written, whatever the format."""

import re

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.handlers.buffers import joined
from nirls_ir.run.handlers.pointers import Pointer, bound_resource
from nirls_ir.run.memory import Region, Role
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Vector, hint, key_part

SORTS = ("image", "image_deref", "bindless_image")
"""How the intrinsics on an image begin, by how they name it."""
_COORDINATES = {"1d": 1, "buf": 1, "2d": 2, "rect": 2, "subpass": 2, "3d": 3, "cube": 3}


def _image(run: Execution, instr: Intrinsic) -> tuple[Region, Key]:
    handle = run.read(instr.srcs[0])
    if isinstance(handle[0], Pointer):
        port, key, _ = bound_resource(run, handle[0], "image")
    elif not instr.memory_use.is_bindless:
        unit = run.terms.offset(run.index(instr.srcs[0]), instr.indices.number("range_base") or 0)
        port, key = Port("image", "unit"), ("image#", key_part(unit))
    else:
        port, key = Port("image", "handle"), ("image_handle", *map(key_part, handle))
    region = run.region(("image#",) if port.name == "unit" else ("image", key[0]), Role.MEMORY, port)
    return region, key[1:]


def texel(run: Execution, instr: Intrinsic) -> tuple[Region, Key]:
    region, image = _image(run, instr)
    pointer = run.scalar(instr.srcs[0])
    # Old releases leave the shape to the variable's type.
    shape = (
        pointer.type_name if isinstance(pointer, Pointer) else instr.indices.text("image_dim") or ""
    ).lower()
    count = next((count for name, count in _COORDINATES.items() if name in shape), None)
    if count is None:
        raise Unmodelled
    is_array = "array" in shape or bool(instr.indices.number("image_array"))
    coordinates = run.read(instr.srcs[1])[: min(count + is_array, 3)]
    if "ms" in shape:
        coordinates += run.read(instr.srcs[2])
    return region, (
        *image,
        *(key_part(run.terms.resized(hint(term, "index"), 32, "i")) for term in coordinates),
    )


def _level(run: Execution, instr: Intrinsic, position: int) -> Key:
    level = key_part(run.index(instr.srcs[position])) if len(instr.srcs) > position else 0
    return () if level == 0 else ("level#", level)


def load_image(run: Execution, instr: Intrinsic) -> Vector:
    assert instr.dest
    (region, key), declared = texel(run, instr), instr.indices.alu_type("dest_type")
    key, bit_size = key + _level(run, instr, 3), instr.dest.bit_size
    kind = declared.base.removeprefix("u") if declared else "float"
    words = (
        run.memory.load(region, (*key, CHANNEL, at), max(bit_size, 32))
        for at in range(instr.dest.num_components)
    )
    return tuple(
        word if bit_size >= 32 else joined(run, [hint(word, kind)], bit_size, kind == "float")
        for word in words
    )


def store_image(run: Execution, instr: Intrinsic) -> Vector:
    (region, key), declared = texel(run, instr), instr.indices.alu_type("src_type")
    key, base = key + _level(run, instr, 4), declared.base if declared else "float"
    in_format = len(re.findall(r"[rgba]\d", (instr.indices.text("format") or "").lower()))
    for at, term in enumerate(run.read(instr.srcs[3])[: in_format or 4]):
        word = run.terms.alu(f"{base[0]}2{base[0]}32", term) if term.bit_size == 16 else term
        run.store(region, (*key, CHANNEL, at), word, base)
    return ()


def query_image(query: str, run: Execution, instr: Intrinsic) -> Vector:
    """A size or a number of samples, which is at least 1."""
    assert instr.dest
    (region, image), terms = _image(run, instr), run.terms
    key = (*region.name, *image, query, *_level(run, instr, 1), CHANNEL)
    sizes = (run.input(region.port, (*key, at), 32, "index") for at in range(instr.dest.num_components))
    return tuple(terms.resized(terms.offset(size, 1), instr.dest.bit_size) for size in sizes)
