"""What particular intrinsics demand beyond their signature: loads, stores, registers and parameters."""

import re
from collections.abc import Callable, Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import size_text
from nirls_ir.syntax.releases import FLOAT_CONTROLS
from nirls_ir.validate.context import CheckContext, index_place, wrong_result
from nirls_ir.validate.derefs import check_alignment, check_copy, check_load, check_store
from nirls_ir.validate.operands import check_size
from nirls_ir.validate.vendors import BITS_OF_NVIDIA_BASE, check_formatted_buffer, check_nvidia_base

Check = Callable[[n.Intrinsic, CheckContext], Iterator[Diagnostic]]

_INPUT_LOADS = "load_input load_per_vertex_input load_per_primitive_input load_interpolated_input"
_OUTPUT_LOADS = "load_output load_per_vertex_output load_per_primitive_output load_per_view_output"
_OUTPUT_STORES = "store_output store_per_vertex_output store_per_view_output"
_BUFFER_LOADS = "load_ubo load_ssbo load_shared load_global load_global_constant load_scratch load_constant"
_BUFFER_STORES = "store_ssbo store_shared store_global store_scratch"
_FLOAT_ATOMICS_OF_FORMAT = {
    "r16_float": ("fmin", "fmax"),
    "r32_float": ("fmin", "fmax", "fadd", "fcmpxchg", "xchg"),
    "r64_float": ("fmin", "fmax"),
}
_IO_FLAG_STAGES = {"dualsrc": "FRAGMENT", "fbfetch": "FRAGMENT", "high_dvec2": "VERTEX"}


def check_memory_access(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    for check in _CHECKS_OF_INTRINSIC.get(node.op, ()):
        yield from check(node, context)


def _predates_mesa_21(node: n.Intrinsic) -> bool:
    """Whether the indices may be those of a release that did not yet check loads and stores."""
    telling = ("io_semantics", "dest_type", "src_type", "range_base")
    return (bool(node.positional) or not node.indices) and not any(
        name in telling for name, _ in node.indices
    )


def _type_bits(node: n.Intrinsic, index: str) -> int:
    found = re.fullmatch(r"[a-z]+(\d\d?)", node.named(index) or "")
    return int(found[1]) if found else 0


def _whole_bytes(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    operand = node.dest or node.sources[0]
    def_info = context.dest_info(node.dest) if node.dest else context.def_info(operand.name)
    if def_info and def_info.bit_size < 8 and not _predates_mesa_21(node):
        message = (
            f"`{node.op}` moves whole bytes, but {operand.name} is {def_info.size}; use a 32-bit boolean"
        )
        yield error("bit-size", message, "dest" if node.dest else "source", 0, (operand.name,))


def _aligned(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    multiple, offset = node.number("align_mul"), node.number("align_offset")
    if multiple is not None and offset is not None and not _predates_mesa_21(node):
        yield from check_alignment(multiple % (1 << 32), offset, *index_place(node, "align_mul"))


def _shift_fits(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    shift, multiple, offset = map(node.number, ("offset_shift", "align_mul", "align_offset"))
    alignment = offset & -offset if offset else multiple
    if shift and alignment and alignment > 0 and shift >= alignment.bit_length():
        message = f"an offset shifted by {shift} cannot be aligned to only {alignment}; raise the alignment"
        yield error("intrinsic-index", message, *index_place(node, "offset_shift"))
    if node.number("offset_shift_nv") not in (None, 0, 2, 3, 4):
        yield error(
            "intrinsic-index", "offset_shift_nv is 0, 2, 3 or 4", *index_place(node, "offset_shift_nv")
        )


def _has_range(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    if node.number("range") == 0:
        message = "`load_ubo` cannot read from a range of 0 bytes; -1 means unknown"
        yield error("intrinsic-index", message, *index_place(node, "range"))


def _within_vec4(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    result, first = context.dest_info(node.dest), node.number("component") or 0
    if node.dest and result and (first + result.num_components) * result.bit_size > 128:
        reason = f"`{node.op}` reads within 16 bytes, here from component {first}"
        yield wrong_result("component-count", node.dest, result, reason)


def _source_has_its_type(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    name, bit_size = node.sources[0].name, _type_bits(node, "src_type")
    if (
        (def_info := context.def_info(name))
        and bit_size
        and def_info.bit_size != bit_size
        and not node.positional
    ):
        message = f"src_type is {node.named('src_type')}, but {name} is {def_info.size}"
        yield error("bit-size", message, "source", 0, (name,))


def _result_has_its_type(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    result, bit_size = context.dest_info(node.dest), _type_bits(node, "dest_type")
    if node.dest and result and bit_size and result.bit_size != bit_size:
        yield wrong_result("bit-size", node.dest, result, f"dest_type is {node.named('dest_type')}")


def _interpolates(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    if (mode := node.named("interp_mode")) in ("INTERP_MODE_FLAT", "INTERP_MODE_EXPLICIT"):
        message = f"an input with {mode} has no barycentric coordinates; load it with `load_input`"
        yield error("intrinsic-index", message, *index_place(node, "interp_mode"))


def _one_mode(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    if "|" in (node.named("memory_modes") or ""):
        yield error(
            "intrinsic-index", f"`{node.op}` tests for exactly one mode", *index_place(node, "memory_modes")
        )


def _io_flags_suit_stage(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    flags = (node.named("io_semantics") or "").split()
    for flag in () if "no_validate" in flags else flags:
        if flag in _IO_FLAG_STAGES and context.shader.stage not in (
            None,
            f"MESA_SHADER_{_IO_FLAG_STAGES[flag]}",
        ):
            message = f"`{flag}` belongs in a {_IO_FLAG_STAGES[flag].lower()} shader"
            yield error("intrinsic-index", message, *index_place(node, "io_semantics"))


def _single_slot_is_direct(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    semantics = (node.named("io_semantics") or "").split()
    offset, nth = node.sources[-1].name, len(node.sources) - 1
    if "slots=1" not in semantics or "no_validate" in semantics:
        return
    if (
        (def_info := context.def_info(offset))
        and def_info.kind not in ("constant", "phi")
        and context.is_since(FLOAT_CONTROLS)
    ):
        message = f"with slots=1 the offset must be a constant, but {offset} is not one"
        yield error("intrinsic-index", message, "source", nth)


def _within_slot(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    operand, first = node.dest or node.sources[0], node.number("component") or 0
    def_info = context.dest_info(node.dest) if node.dest else context.def_info(operand.name)
    is_exempt = not {"high_16bits", "no_validate"}.isdisjoint((node.named("io_semantics") or "").split())
    if (
        def_info
        and first + def_info.num_components > 4
        and not is_exempt
        and context.is_since(FLOAT_CONTROLS)
    ):
        message = (
            f"a slot has 4 components, but {operand.name} is {def_info.size} and starts at component {first}"
        )
        yield error("component-count", message, "dest" if node.dest else "source", 0, (operand.name,))


def _input_has_no_output_flag(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    flags = (node.named("io_semantics") or "").split()
    for flag in ("no_varying", "no_sysval_output"):
        if flag in flags and "no_validate" not in flags and context.is_since(FLOAT_CONTROLS):
            yield error(
                "intrinsic-index", f"`{flag}` belongs on an output", *index_place(node, "io_semantics")
            )


def _feeds_each_component_once(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    captures = " ".join(value for name, value in node.indices if name.startswith("io_xfb"))
    ranges = re.findall(r"components?=(\d)(?:\.\.(\d))?", captures) if captures.strip() else []
    components = [each for first, last in ranges for each in range(int(first), int(last or first) + 1)]
    if len(set(components)) < len(components):
        message = "transform feedback captures one component twice; make the `xfb` ranges disjoint"
        yield error("intrinsic-index", message, *index_place(node, "io_xfb"))


def _atomic_suits_format(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    op, layout = node.named("atomic_op"), node.named("format") or "none"
    if op is None or layout == "none":
        return
    allowed = _FLOAT_ATOMICS_OF_FORMAT.get(layout, ())
    is_integer = layout in ("r32_uint", "r32_sint", "r64_uint", "r64_sint")
    if op.startswith("f") if is_integer else op not in allowed:
        message = f"an image of format {layout} has no atomic `{op}`"
        yield error("intrinsic-index", message, *index_place(node, "atomic_op"))
    elif node.dest and (result := context.dest_info(node.dest)) and result.bit_size != int(layout[1:3]):
        yield wrong_result("bit-size", node.dest, result, f"the image's format is {layout}")


def _matches_register(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    nth = 0 if node.dest else 1
    value, name = node.dest or node.sources[0], node.sources[nth].name
    handle, def_info = (
        context.def_info(name),
        context.dest_info(node.dest) if node.dest else context.def_info(value.name),
    )
    if handle and handle.kind != "handle":
        yield error(
            "register", f"`{node.op}` needs the result of `decl_reg`, which {name} is not", "source", nth
        )
    elif (
        handle
        and def_info
        and all(handle.values[:2])
        and (def_info.bit_size, def_info.num_components) != handle.values[:2]
    ):
        message = (
            f"the register {name} is {size_text(*handle.values[:2])}, but {value.name} is {def_info.size}"
        )
        yield error("register", message, "dest" if node.dest else "source", 0, (name, value.name))


def _declares_a_size(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    bit_size, num_components = node.number("bit_size"), node.number("num_components")
    if node.dest and bit_size is not None and num_components is not None:
        yield from check_size(f"the register {node.dest.name}", bit_size, num_components)


def _matches_parameter(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    declaration, index = context.shader.declaration(context.function.name), node.number("param_idx")
    if declaration is None or declaration.arity is None or index is None:
        return
    if not 0 <= index < declaration.arity:
        message = (
            f"`{declaration.name}` has {counted(declaration.arity, 'parameter')}, so none has index {index}"
        )
        yield error("call", message, *index_place(node, "param_idx"))
    elif declaration.parameters and node.dest and (result := context.dest_info(node.dest)):
        bit_size, num_components, _ = declaration.parameters[index]
        if (bit_size, num_components) != (result.bit_size, result.num_components):
            yield wrong_result(
                "call", node.dest, result, f"parameter {index} is {size_text(bit_size, num_components)}"
            )


_INTRINSICS_OF_CHECK: dict[Check, str] = {
    _whole_bytes: f"{_INPUT_LOADS} {_OUTPUT_LOADS} {_OUTPUT_STORES} {_BUFFER_LOADS} {_BUFFER_STORES} "
    "load_uniform load_push_constant load_ubo_vec4",
    _aligned: f"{_BUFFER_LOADS} {_BUFFER_STORES}",
    _shift_fits: "load_ssbo store_ssbo load_ssbo_ir3 store_ssbo_ir3 "
    "load_shared_nv store_shared_nv shared_atomic_nv shared_atomic_swap_nv",
    _has_range: "load_ubo",
    _within_vec4: "load_ubo_vec4",
    _source_has_its_type: f"{_OUTPUT_STORES} convert_alu_types",
    _result_has_its_type: "convert_alu_types",
    _interpolates: " ".join(
        f"load_barycentric_{at}" for at in ("pixel", "centroid", "sample", "at_offset", "at_sample")
    ),
    _one_mode: "deref_mode_is addr_mode_is",
    _io_flags_suit_stage: f"{_INPUT_LOADS} {_OUTPUT_LOADS} {_OUTPUT_STORES}",
    _single_slot_is_direct: f"{_INPUT_LOADS} {_OUTPUT_LOADS} {_OUTPUT_STORES}",
    _within_slot: f"{_INPUT_LOADS} {_OUTPUT_LOADS} {_OUTPUT_STORES}",
    _input_has_no_output_flag: _INPUT_LOADS,
    _feeds_each_component_once: _OUTPUT_STORES,
    _atomic_suits_format: " ".join(
        f"{image}_atomic {image}_atomic_swap"
        for image in ("image", "image_deref", "bindless_image", "image_heap")
    ),
    _matches_register: "load_reg load_reg_indirect store_reg store_reg_indirect",
    _declares_a_size: "decl_reg",
    _matches_parameter: "load_param",
    check_nvidia_base: " ".join(BITS_OF_NVIDIA_BASE),
    check_formatted_buffer: "load_buffer_amd store_buffer_amd",
    check_load: "load_deref",
    check_store: "store_deref",
    check_copy: "copy_deref",
}
_CHECKS_OF_INTRINSIC: dict[str, list[Check]] = {}
for _check, _names in _INTRINSICS_OF_CHECK.items():
    for _name in _names.split():
        _CHECKS_OF_INTRINSIC.setdefault(_name, []).append(_check)
