"""Deref chains, and the loads, stores and copies that go through them."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error, size_text
from nirls_ir.glsl_types import Array, Numeric, describe_type, same_type
from nirls_ir.opinfo.indices import Indices, decode_indices
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.validate.context import CheckContext, IntrinsicCheck, wrong_components
from nirls_ir.validate.memory import check_alignment

_READ_ONLY_MODES = {"shader_in", "uniform", "system", "constant", "ubo"}
_GENERIC_MODES = {"shader_temp", "function_temp", "shared", "global", "generic"}
_MODES_IN_HEAP = {"resource_heap": ("image", "uniform", "ubo", "ssbo"), "sampler_heap": ("uniform",)}
_MODES_OF_WHOLE_VECTORS = {
    "shader_in", "uniform", "constant", "image", "shader_call_data", "ray_hit_attrib",
    "node_payload", "node_payload_in", "pixel_local", "pixel_local_in", "pixel_local_out",
}  # fmt: skip
_TEMPORARY_MODES = {"shader_temp", "function_temp", "local", "global"}  # the last two until 2019


def check_deref(node: n.Deref, context: CheckContext) -> Iterator[Diagnostic]:
    if node.kind == "var":
        yield from _check_variable(node, context)
        return
    parent = context.def_info(node.sources[0].name)
    if node.kind == "cast":
        yield from _check_cast(node, parent)
    elif parent and (result := context.dest_info(node.dest)):
        yield from _check_link(node, parent, result, context)


def _modes(modes: tuple[str, ...]) -> str:
    return "|".join(modes)


def _check_variable(node: n.Deref, context: CheckContext) -> Iterator[Diagnostic]:
    name = f"&{node.name}"
    variable = context.def_info(name)
    if variable is None:  # real logs deref variables that the dump no longer declares
        return
    declared = variable.modes[0]
    if node.modes != (declared,) and (declared or not _TEMPORARY_MODES.issuperset(node.modes)):
        message = f"`{node.name}` is declared as {declared or 'a temporary'}, not as {_modes(node.modes)}"
        yield error("deref", message, "modes", 0, (name, node.dest.name))
    if not same_type(node.type, variable.type):
        message = f"`{node.name}` is declared as {variable.type}, not as {node.type}"
        yield error("deref", message, "type", 0, (name, node.dest.name))


def _check_cast(node: n.Deref, parent: DefInfo | None) -> Iterator[Diagnostic]:
    suspects, indices = (node.sources[0].name, node.dest.name), decode_indices(node.indices)
    if len(node.modes) > 1 and not _GENERIC_MODES.issuperset(node.modes):
        yield error("deref", "only a generic pointer may have several modes", "modes", 0, suspects[1:])
    # Before Mesa 21 casts had no alignment, and could change the mode.
    if parent and parent.is_deref and "align_mul" in indices:
        allowed = {*parent.modes, *_MODES_IN_HEAP.get(parent.modes[0], ())}
        if allowed.isdisjoint(node.modes):
            message = f"a cast cannot turn {_modes(parent.modes)} memory into {_modes(node.modes)}"
            yield error("deref", message, "modes", 0, suspects)
    multiple, offset = indices.number("align_mul") or 0, indices.number("align_offset") or 0
    if multiple or offset:
        yield from check_alignment(multiple, offset, "", 0)


def _check_link(
    node: n.Deref, parent: DefInfo, result: DefInfo, context: CheckContext
) -> Iterator[Diagnostic]:
    name, own = node.sources[0].name, node.dest.name
    if not parent.is_deref:
        if parent.kind != "register":
            yield error(
                "deref", f"{name} is not a deref; a chain starts with `deref_var` or `deref_cast`", "source"
            )
        return
    if (result.bit_size, result.num_components) != (parent.bit_size, parent.num_components):
        message = (
            f"a deref has the size of its parent, but {own} is {result.size} and {name} is {parent.size}"
        )
        yield error(
            "bit-size" if result.bit_size != parent.bit_size else "component-count",
            message,
            "dest",
            0,
            (own, name),
        )
    if node.modes != parent.modes:
        message = f"a deref keeps the mode of its parent, which is {_modes(parent.modes)} for {name}"
        yield error("deref", message, "modes", 0, (own, name))
    if problem := _type_problem(node, parent):
        yield error("deref", f"{name} points to {parent.type}, {problem}", "type", 0, (own, name))
    if len(node.sources) > 1 and (index := context.def_info(node.sources[1].name)):
        source = node.sources[1]
        if index.num_components != 1:
            yield wrong_components("an array index", source, 1, index, "1 component")
        if index.bit_size != result.bit_size:
            message = (
                f"an array index has the {result.bit_size} bits of its deref, "
                f"but {source.name} is {index.size}"
            )
            yield error("bit-size", message, "source", 1, (source.name, own))


def _type_problem(node: n.Deref, parent: DefInfo) -> str | None:
    whole = describe_type(parent.type)
    if node.kind == "ptr_as_array":
        is_pointer = parent.kind in ("deref_array", "deref_ptr_as_array", "deref_cast")
        return None if is_pointer else "but only a cast or an array element can be indexed as a pointer"
    if node.kind == "struct":
        # A struct from SPIR-V may be called `vec3`, `mat4` or `sampler`.
        is_scalar = isinstance(whole, Numeric) and whole.num_components == 1
        return "which has no members" if is_scalar or isinstance(whole, Array) else None
    if isinstance(whole, Array):
        return None if same_type(whole.element, node.type) else f"whose elements are {whole.element}"
    if isinstance(whole, Numeric) and (whole.columns > 1 or whole.num_components > 1):
        if whole.columns == 1 and _MODES_OF_WHOLE_VECTORS.issuperset(node.modes):
            return f"and the channels of a {node.modes[0]} vector cannot be indexed; load it whole"
        element = whole._replace(columns=1) if whole.columns > 1 else whole._replace(num_components=1)
        return None if describe_type(node.type) == element else f"whose elements are not {node.type}"
    is_single = whole is not None or not _may_be_built_in(parent.type)
    return "which has no elements" if is_single else None


def _may_be_built_in(unknown_type: str) -> bool:
    """Rather than a struct. A newer Mesa may have more scalars, vectors, matrices and handles."""
    return (
        not unknown_type
        or unknown_type.endswith("_t")
        or any(
            part in unknown_type.lower()
            for part in ("vec", "mat", "sampler", "texture", "image", "subpass", "buffer")
        )
    )


def _pointer(
    node: n.Intrinsic, nth: int, context: CheckContext, written: bool = False
) -> Iterator[Diagnostic]:
    name = node.sources[nth].name
    def_info = context.def_info(name)
    if def_info and not def_info.is_deref and def_info.kind != "register":
        yield error("deref", f"`{node.op}` needs a deref here, which {name} is not", "source", nth)
    elif def_info and written and not _READ_ONLY_MODES.isdisjoint(def_info.modes):
        yield error(
            "deref",
            f"{name} points to {_modes(def_info.modes)} memory, which is read-only",
            "source",
            nth,
            (name,),
        )


def _matches_pointee(
    node: n.Intrinsic, name: str, value: DefInfo | None, context: CheckContext
) -> Iterator[Diagnostic]:
    pointer = node.sources[0].name
    def_info = context.def_info(pointer)
    if def_info is None or value is None or not def_info.is_deref:
        return
    pointee = describe_type(def_info.type)
    role, nth = ("dest", 0) if node.dest else ("source", 1)
    # A uniform of an unknown type may be a subroutine, which can be loaded.
    is_struct = pointee is None and def_info.modes != ("uniform",) and not _may_be_built_in(def_info.type)
    if is_struct or isinstance(pointee, Array) or (isinstance(pointee, Numeric) and pointee.columns > 1):
        message = f"`{node.op}` moves a scalar or a vector, but {pointer} points to {def_info.type}"
        yield error("deref", f"{message}; deref a part of it first", "source", 0, (pointer,))
    elif isinstance(pointee, Numeric):
        fits = value.bit_size == pointee.bit_size or (pointee.base == "bool" and value.bit_size == 32)
        if not fits or value.num_components != pointee.num_components:
            size = size_text(pointee.bit_size, pointee.num_components)
            message = f"{pointer} points to {def_info.type}, which is {size}, "
            code = "component-count" if fits else "bit-size"
            yield error(code, f"{message}but {name} is {value.size}", role, nth, (name, pointer))


def _load(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    yield from _pointer(node, 0, context)
    if node.dest:
        yield from _matches_pointee(node, node.dest.name, context.dest_info(node.dest), context)


def _store(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    yield from _pointer(node, 0, context, written=True)
    yield from _matches_pointee(node, node.sources[1].name, context.def_info(node.sources[1].name), context)


def _copy(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    yield from _pointer(node, 0, context, written=True)
    yield from _pointer(node, 1, context)
    names = node.sources[0].name, node.sources[1].name
    target, origin = map(context.def_info, names)
    if target and origin and target.is_deref and origin.is_deref and not same_type(target.type, origin.type):
        message = (
            f"a copy needs one type, but {names[0]} points to {target.type} and {names[1]} to {origin.type}"
        )
        yield error("deref", message, "source", 1, names)


CHECKS: dict[IntrinsicCheck, str] = {_load: "load_deref", _store: "store_deref", _copy: "copy_deref"}
