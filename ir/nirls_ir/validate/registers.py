"""The intrinsics that declare, read and write registers, and the one that reads a parameter."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error, size_text
from nirls_ir.opinfo.indices import Indices
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.context import CheckContext, IntrinsicCheck, index_place, wrong_result
from nirls_ir.validate.operands import check_size


def _matches_register(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    nth = 0 if node.dest else 1
    register = node.sources[nth].name
    handle, (role, name, value) = context.def_info(register), context.moved_value(node)
    if handle is None:
        return
    size = handle.values[:2]
    if handle.kind != "handle":
        message = f"`{node.op}` needs the result of `decl_reg`, which {register} is not"
        yield error("register", message, "source", nth)
    elif value and all(size) and (value.bit_size, value.num_components) != size:
        message = f"the register {register} is {size_text(*size)}, but {name} is {value.size}"
        yield error("register", message, role, 0, (register, name))


def _declares_a_size(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    bit_size, num_components = indices.number("bit_size"), indices.number("num_components")
    if node.dest and bit_size is not None and num_components is not None:
        yield from check_size(f"the register {node.dest.name}", bit_size, num_components)


def _matches_parameter(node: n.Intrinsic, indices: Indices, context: CheckContext) -> Iterator[Diagnostic]:
    function, index = context.shader.declaration(context.function.name), indices.number("param_idx")
    if function is None or function.arity is None or index is None:
        return
    if index >= function.arity:
        message = f"`{function.name}` has {counted(function.arity, 'parameter')}, so none has index {index}"
        yield error("call", message, *index_place(node, "param_idx"))
    elif function.parameters and node.dest and (result := context.dest_info(node.dest)):
        size = function.parameters[index][:2]
        if size != (result.bit_size, result.num_components):
            yield wrong_result("call", node.dest, result, f"parameter {index} is {size_text(*size)}")


CHECKS: dict[IntrinsicCheck, str] = {
    _matches_register: "load_reg load_reg_indirect store_reg store_reg_indirect",
    _declares_a_size: "decl_reg",
    _matches_parameter: "load_param",
}
