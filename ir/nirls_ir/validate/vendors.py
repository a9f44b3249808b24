"""What Mesa's validator asks of AMD's and NVIDIA's own intrinsics."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.context import CheckContext, index_place, wrong_result

BITS_OF_NVIDIA_BASE = {
    **{
        f"{access}_{space}_nv": 24
        for access in ("load", "store")
        for space in ("global", "scratch", "shared")
    },
    **{f"{space}_{kind}_nv": 24 for space in ("global", "shared") for kind in ("atomic", "atomic_swap")},
    "store_shared_unlock_nv": 24,
    "ldc_nv": 16,
    "ldcx_nv": 16,
    "vild_nv": 8,
}


def check_nvidia_base(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    """The field is unsigned if the offset beside it is a constant zero, and signed otherwise."""
    base, bit_size = node.number("base"), BITS_OF_NVIDIA_BASE[node.op]
    offset = context.def_info(node.sources[node.op.startswith(("store", "ldc"))].name)
    if base is None or offset is None:
        return
    is_zero = offset.kind == "constant" and not any(offset.values)
    allowed = range((1 << bit_size) - 1) if is_zero else range(-(1 << bit_size - 1), (1 << bit_size - 1) - 1)
    if base not in allowed:
        message = f"base must be {allowed[0]} to {allowed[-1]} here; add the rest to the offset"
        yield error("intrinsic-index", message, *index_place(node, "base"))


def check_formatted_buffer(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    if "uses-format-amd" not in (node.named("access") or ""):
        return
    if node.dest is None:
        value, mask = context.def_info(node.sources[0].name), node.named("write_mask")
        if value and mask is not None and len(mask) != value.num_components:
            message = "a formatted store writes every component; name them all in the mask"
            yield error("write-mask", message, *index_place(node, "write_mask"))
        return
    kind, result = node.named("dest_type"), context.dest_info(node.dest)
    if kind and result and not kind.endswith(str(result.bit_size)):
        yield wrong_result("bit-size", node.dest, result, f"a formatted load gives its dest_type, {kind}")
