"""What loads, stores, atomics and conversions demand beyond their signatures."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.opinfo.indices import Indices
from nirls_ir.opinfo.traits import memory_use
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.releases import FLOAT_CONTROLS
from nirls_ir.validate.context import CheckContext, IntrinsicCheck, index_place, wrong_index, wrong_result

_BUFFER_ACCESSES = (
    "load_ubo load_ssbo load_shared load_global load_global_constant load_scratch load_constant "
    "store_ssbo store_shared store_global store_scratch"
)
_TYPED_STORES = "store_output store_per_vertex_output store_per_view_output"
_INTEGER_FORMATS = ("r32_uint", "r32_sint", "r64_uint", "r64_sint")
_ATOMICS_OF_FLOAT_FORMAT = {
    "r16_float": ("fmin", "fmax"),
    "r32_float": ("fmin", "fmax", "fadd", "fcmpxchg", "xchg"),
    "r64_float": ("fmin", "fmax"),
}


def check_alignment(multiple: int, offset: int, role: str, nth: int) -> Iterator[Diagnostic]:
    if multiple.bit_count() != 1:
        yield error("intrinsic-index", f"align_mul is {multiple}; make it a power of two", role, nth)
    elif offset >= multiple:
        yield error("intrinsic-index", f"align_offset is {offset}; make it less than align_mul", role, nth)


def check_atomic_format(
    node: n.Intrinsic, indices: Indices, image_format: str, result: DefInfo | None
) -> Iterator[Diagnostic]:
    op = indices.text("atomic_op")
    if op is None or (result and result.num_components > 1):  # Mesa 26.2 adds atomics on vectors
        return
    if image_format == "none":
        yield wrong_index(node, "format", "an atomic needs to know its image's format, such as r32_uint")
    elif (
        op[:1] == "f"
        if image_format in _INTEGER_FORMATS
        else op not in _ATOMICS_OF_FLOAT_FORMAT.get(image_format, ())
    ):
        yield wrong_index(node, "atomic_op", f"an image of format {image_format} has no atomic `{op}`")
    elif node.dest and result and result.bit_size != int(image_format[1:3]):
        yield wrong_result("bit-size", node.dest, result, f"the image's format is {image_format}")


def _predates_mesa_21(node: n.Intrinsic, indices: Indices) -> bool:
    """Whether the indices may be those of a release that did not yet check loads and stores."""
    telling = ("io_semantics", "dest_type", "src_type", "range_base")
    return (bool(node.positional) or not node.indices) and indices.keys().isdisjoint(telling)


def _whole_bytes(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    role, name, value = context.moved_value(node)
    if value and value.bit_size < 8 and not _predates_mesa_21(node, indices):
        message = f"`{node.op}` moves whole bytes, but {name} is {value.size}; use a 32-bit boolean"
        yield error("bit-size", message, role, 0, (name,))


def _aligned(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    multiple, offset = indices.number("align_mul"), indices.number("align_offset")
    if multiple is not None and offset is not None and not _predates_mesa_21(node, indices):
        yield from check_alignment(multiple, offset, *index_place(node, "align_mul"))


def _shift_fits(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    shift, multiple, offset = map(indices.number, ("offset_shift", "align_mul", "align_offset"))
    alignment = offset & -offset if offset else multiple
    if shift and alignment and shift >= alignment.bit_length():
        message = f"an offset shifted by {shift} cannot be aligned to only {alignment}; raise the alignment"
        yield wrong_index(node, "offset_shift", message)


def _has_range(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    if indices.number("range") == 0:
        yield wrong_index(node, "range", "`load_ubo` cannot read from a range of 0 bytes; -1 means unknown")


def _within_vec4(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    result, first = context.dest_info(node.dest), indices.number("component") or 0
    if node.dest and result and (first + result.num_components) * result.bit_size > 128:
        reason = f"`{node.op}` reads within 16 bytes, here from component {first}"
        yield wrong_result("component-count", node.dest, result, reason)


def _has_its_types(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    for index, role, operand in (("src_type", "source", node.sources[0]), ("dest_type", "dest", node.dest)):
        if operand is None or index not in indices or node.positional:
            continue
        alu_type, name = indices.alu_type(index), operand.name
        value = context.def_info(name) if role == "source" else context.dest_info(node.dest)
        if indices[index] == "invalid" or (alu_type and not alu_type.bit_size):
            if node.op == "convert_alu_types" or context.is_since(FLOAT_CONTROLS):
                yield wrong_index(node, index, f"{index} must be a type with a size, such as float32")
        elif alu_type and value and value.bit_size != alu_type.bit_size:
            yield error("bit-size", f"{index} is {alu_type}, but {name} is {value.size}", role, 0, (name,))


def _one_mode(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    if "memory_modes" in indices and len(indices.flags("memory_modes")) != 1:
        yield wrong_index(node, "memory_modes", f"`{node.op}` tests for exactly one mode")


def _suits_format(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    image_format, use = indices.text("format"), memory_use(node.op)
    # An image that is given by a deref or by a handle may have its format elsewhere.
    if image_format and (image_format != "none" or not (use.is_by_deref or use.is_bindless)):
        yield from check_atomic_format(node, indices, image_format, context.dest_info(node.dest))


CHECKS: dict[IntrinsicCheck, str] = {
    _whole_bytes: f"{_BUFFER_ACCESSES} {_TYPED_STORES} load_uniform load_push_constant load_ubo_vec4 "
    "load_input load_per_vertex_input load_per_primitive_input load_interpolated_input load_attribute_pan "
    "load_output load_per_vertex_output load_per_primitive_output load_per_view_output",
    _aligned: _BUFFER_ACCESSES,
    _shift_fits: "=offset_shift",
    _has_range: "load_ubo",
    _within_vec4: "load_ubo_vec4",
    _has_its_types: f"{_TYPED_STORES} convert_alu_types",
    _one_mode: "deref_mode_is addr_mode_is",
    _suits_format: " ".join(
        f"{image}_atomic {image}_atomic_swap"
        for image in ("image", "image_deref", "bindless_image", "image_heap")
    ),
}
