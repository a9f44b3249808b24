"""What particular intrinsics demand beyond their signature: loads, stores, registers and parameters."""

import re
from collections.abc import Callable, Iterator

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import size_text
from nirls_ir.validate.derefs import check_alignment, check_copy, check_load, check_store
from nirls_ir.validate.operands import check_size
from nirls_ir.validate.site import Fault, Site, count, index_place, wrong_result

Check = Callable[[n.Intrinsic, Site], Iterator[Fault]]

_INPUT_LOADS = "load_input load_per_vertex_input load_per_primitive_input load_interpolated_input"
_OUTPUT_LOADS = "load_output load_per_vertex_output load_per_primitive_output load_per_view_output"
_OUTPUT_STORES = "store_output store_per_vertex_output store_per_view_output"
_BUFFER_LOADS = "load_ubo load_ssbo load_shared load_global load_global_constant load_scratch load_constant"
_BUFFER_STORES = "store_ssbo store_shared store_global store_scratch"
_IO_FLAG_STAGES = {"dualsrc": "FRAGMENT", "fbfetch": "FRAGMENT", "high_dvec2": "VERTEX"}


def check_memory_access(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    for check in _CHECKS_OF_INTRINSIC.get(node.op, ()):
        yield from check(node, site)


def _predates_mesa_21(node: n.Intrinsic) -> bool:
    """Whether the indices may be those of a release that did not yet check loads and stores."""
    telling = ("io_semantics", "dest_type", "src_type", "range_base")
    return (bool(node.positional) or not node.indices) and not any(
        name in telling for name, _ in node.indices
    )


def _type_bits(node: n.Intrinsic, index: str) -> int:
    found = re.fullmatch(r"[a-z]+(\d\d?)", node.named(index) or "")
    return int(found[1]) if found else 0


def _whole_bytes(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    operand = node.dest or node.sources[0]
    fact = site.dest_fact(node.dest) if node.dest else site.fact(operand.name)
    if fact and fact.bits < 8 and not _predates_mesa_21(node):
        message = f"`{node.op}` moves whole bytes, but {operand.name} is {fact.size}; use a 32-bit boolean"
        yield Fault("bit-size", message, "dest" if node.dest else "source", 0, (operand.name,))


def _aligned(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    multiple, offset = node.number("align_mul"), node.number("align_offset")
    if multiple is not None and offset is not None and not _predates_mesa_21(node):
        yield from check_alignment(multiple % (1 << 32), offset, *index_place(node, "align_mul"))


def _has_range(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    if node.number("range") == 0:
        message = "`load_ubo` cannot read from a range of 0 bytes; -1 means unknown"
        yield Fault("intrinsic-index", message, *index_place(node, "range"))


def _within_vec4(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    result, first = site.dest_fact(node.dest), node.number("component") or 0
    if node.dest and result and (first + result.width) * result.bits > 128:
        reason = f"`{node.op}` reads within 16 bytes, here from component {first}"
        yield wrong_result("component-count", node.dest, result, reason)


def _source_has_its_type(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    name, bits = node.sources[0].name, _type_bits(node, "src_type")
    if (fact := site.fact(name)) and bits and fact.bits != bits and not node.positional:
        message = f"src_type is {node.named('src_type')}, but {name} is {fact.size}"
        yield Fault("bit-size", message, "source", 0, (name,))


def _result_has_its_type(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    result, bits = site.dest_fact(node.dest), _type_bits(node, "dest_type")
    if node.dest and result and bits and result.bits != bits:
        yield wrong_result("bit-size", node.dest, result, f"dest_type is {node.named('dest_type')}")


def _interpolates(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    if (mode := node.named("interp_mode")) in ("INTERP_MODE_FLAT", "INTERP_MODE_EXPLICIT"):
        message = f"an input with {mode} has no barycentric coordinates; load it with `load_input`"
        yield Fault("intrinsic-index", message, *index_place(node, "interp_mode"))


def _one_mode(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    if "|" in (node.named("memory_modes") or ""):
        yield Fault(
            "intrinsic-index", f"`{node.op}` tests for exactly one mode", *index_place(node, "memory_modes")
        )


def _io_flags_suit_stage(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    for flag in (node.named("io_semantics") or "").split():
        if flag in _IO_FLAG_STAGES and site.shader.stage not in (
            None,
            f"MESA_SHADER_{_IO_FLAG_STAGES[flag]}",
        ):
            message = f"`{flag}` belongs in a {_IO_FLAG_STAGES[flag].lower()} shader"
            yield Fault("intrinsic-index", message, *index_place(node, "io_semantics"))


def _single_slot_is_direct(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    semantics = (node.named("io_semantics") or "").split()
    offset, nth = node.sources[-1].name, len(node.sources) - 1
    if "slots=1" not in semantics or "no_validate" in semantics:
        return
    if (fact := site.fact(offset)) and fact.kind not in ("constant", "phi") and _is_mesa_26(site):
        message = f"with slots=1 the offset must be a constant, but {offset} is not one"
        yield Fault("intrinsic-index", message, "source", nth)


def _is_mesa_26(site: Site) -> bool:
    """Pinned to it, or with float controls in a comment, as no earlier release prints them."""
    if site.opinfo.pinned:
        return site.opinfo.tables[0].release == "26.1"
    return site.shader.prints_float_controls


def _matches_register(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    nth = 0 if node.dest else 1
    value, name = node.dest or node.sources[0], node.sources[nth].name
    handle, fact = site.fact(name), site.dest_fact(node.dest) if node.dest else site.fact(value.name)
    if handle and handle.kind != "handle":
        yield Fault(
            "register", f"`{node.op}` needs the result of `decl_reg`, which {name} is not", "source", nth
        )
    elif handle and fact and all(handle.values[:2]) and (fact.bits, fact.width) != handle.values[:2]:
        message = f"the register {name} is {size_text(*handle.values[:2])}, but {value.name} is {fact.size}"
        yield Fault("register", message, "dest" if node.dest else "source", 0, (name, value.name))


def _declares_a_size(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    bits, width = node.number("bit_size"), node.number("num_components")
    if node.dest and bits is not None and width is not None:
        yield from check_size(f"the register {node.dest.name}", bits, width)


def _matches_parameter(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    declaration, index = site.shader.declaration(site.function.name), node.number("param_idx")
    if declaration is None or declaration.arity is None or index is None:
        return
    if not 0 <= index < declaration.arity:
        message = (
            f"`{declaration.name}` has {count(declaration.arity, 'parameter')}, so none has index {index}"
        )
        yield Fault("call", message, *index_place(node, "param_idx"))
    elif declaration.parameters and node.dest and (result := site.dest_fact(node.dest)):
        bits, width, _ = declaration.parameters[index]
        if (bits, width) != (result.bits, result.width):
            yield wrong_result("call", node.dest, result, f"parameter {index} is {size_text(bits, width)}")


_INTRINSICS_OF_CHECK: dict[Check, str] = {
    _whole_bytes: f"{_INPUT_LOADS} {_OUTPUT_LOADS} {_OUTPUT_STORES} {_BUFFER_LOADS} {_BUFFER_STORES} "
    "load_uniform load_push_constant load_ubo_vec4",
    _aligned: f"{_BUFFER_LOADS} {_BUFFER_STORES}",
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
    _matches_register: "load_reg load_reg_indirect store_reg store_reg_indirect",
    _declares_a_size: "decl_reg",
    _matches_parameter: "load_param",
    check_load: "load_deref",
    check_store: "store_deref",
    check_copy: "copy_deref",
}
_CHECKS_OF_INTRINSIC: dict[str, list[Check]] = {}
for _check, _names in _INTRINSICS_OF_CHECK.items():
    for _name in _names.split():
        _CHECKS_OF_INTRINSIC.setdefault(_name, []).append(_check)
