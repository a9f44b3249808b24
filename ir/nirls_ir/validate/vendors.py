"""What Mesa's validator asks of AMD's and NVIDIA's own intrinsics."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.opinfo.indices import Indices
from nirls_ir.opinfo.table import shipped
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.context import CheckContext, IntrinsicCheck, index_place, wrong_index, wrong_result

# The bits that the hardware has for `base`, and the source that holds the offset beside it.
_NVIDIA_BASES = {
    **{f"load_{space}_nv": (24, 0) for space in ("global", "scratch", "shared")},
    **{f"store_{space}_nv": (24, 1) for space in ("global", "scratch", "shared", "shared_unlock")},
    **{f"{space}_{kind}_nv": (24, 0) for space in ("global", "shared") for kind in ("atomic", "atomic_swap")},
    "ldc_nv": (16, 1),
    "ldcx_nv": (16, 1),
    "vild_nv": (8, 0),
}


def _is_as_in_mesa_26_1(node: n.Intrinsic) -> bool:
    """Later releases add sources, and may allow other values with them."""
    signature = shipped("26.1").intrinsic(node.op)
    return signature is not None and len(signature.src_components) == len(node.sources)


def _nvidia_base(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    """The field is unsigned if the offset beside it is a constant zero, and signed otherwise."""
    base, (bit_size, nth) = indices.number("base"), _NVIDIA_BASES[node.op]
    if base is None or not _is_as_in_mesa_26_1(node):
        return
    if (offset := context.def_info(node.sources[nth].name)) is None:
        return
    is_zero = offset.kind == "constant" and not any(offset.values)
    allowed = range((1 << bit_size) - 1) if is_zero else range(-(1 << bit_size - 1), (1 << bit_size - 1) - 1)
    if base not in allowed:
        message = f"base must be {allowed[0]} to {allowed[-1]} here; add the rest to the offset"
        yield wrong_index(node, "base", message)


def _nvidia_predicate(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    if context.opinfo.pinned and _is_as_in_mesa_26_1(node):
        name = node.sources[1].name
        if (predicate := context.def_info(name)) and predicate.bit_size != 1:
            message = f"the predicate of `{node.op}` is a 1-bit boolean, but {name} is {predicate.size}"
            yield error("bit-size", message, "source", 1, (name,))


def _nvidia_shift(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    if indices.number("offset_shift_nv") not in (None, 0, 2, 3, 4):
        yield wrong_index(node, "offset_shift_nv", "offset_shift_nv is 0, 2, 3 or 4")


def _formatted_buffer(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    value = context.moved_value(node)[2]
    if value is None or "uses-format-amd" not in indices.flags("access"):
        return
    if node.dest is None:
        if indices.number("write_mask") not in (None, (1 << min(value.num_components, 16)) - 1):
            message = "a formatted store writes every component; name them all in the mask"
            yield error("write-mask", message, *index_place(node, "write_mask"))
    elif "dest_type" in indices:
        dest_type = indices.alu_type("dest_type")
        if dest_type is None or dest_type.bit_size != value.bit_size:
            reason = f"a formatted load gives its dest_type, {indices['dest_type']}"
            yield wrong_result("bit-size", node.dest, value, reason)


CHECKS: dict[IntrinsicCheck, str] = {
    _nvidia_base: " ".join(_NVIDIA_BASES),
    _nvidia_predicate: "load_global_nv",
    _nvidia_shift: "=offset_shift_nv",
    _formatted_buffer: "load_buffer_amd store_buffer_amd",
}
