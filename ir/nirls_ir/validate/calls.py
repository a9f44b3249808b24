"""Calls, conditions and copies: instructions whose operands must match something declared elsewhere."""

from collections.abc import Iterator
from itertools import islice

from nirls_ir.diagnostics import Diagnostic, counted, error, line_fix, size_text
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.releases import FLOAT_CONTROLS
from nirls_ir.validate.context import CheckContext, nearest, wrong_components

_MAX_CANDIDATES = 200
_ARITY_OF_REDUCTION = {"cmat_call_reduce": 2, "cmat_call_reduce_finish": 3, "cmat_call_reduce_2x2": 5}


def check_call(node: n.Call, context: CheckContext) -> Iterator[Diagnostic]:
    shader = context.shader
    name = node.callee_among(shader.declarations)
    callee = shader.declaration(name)
    if callee is None:
        # A header shows that the dump has all its declarations, unless it is cut off.
        if shader.stage and shader.declarations and shader.functions[-1].is_complete:
            yield _unknown_callee(node, context)
        return
    arguments = node.sources[node.indirect :]
    if node.indirect and shader.function_named(name) and name not in shader.overloaded:
        yield error("call", f"`{name}` has an `impl`, so it cannot be called indirectly", "function")
    # OpenCL C overloads share a name, and Mesa does not tell them apart when it prints.
    if callee.arity is None or name in shader.overloaded:
        return
    if len(arguments) != (arity := _ARITY_OF_REDUCTION.get(node.op, callee.arity)):
        what = node.op if node.op in _ARITY_OF_REDUCTION else name
        yield error("call", f"`{what}` takes {counted(arity, 'argument')}, not {len(arguments)}", "function")
    if len(arguments) != arity or node.op != "call":
        return
    for nth, (argument, (bit_size, num_components, _)) in enumerate(
        zip(arguments, callee.parameters or (), strict=False)
    ):
        if (def_info := context.def_info(argument.name)) and (def_info.bit_size, def_info.num_components) != (
            bit_size,
            num_components,
        ):
            message = f"parameter {nth} of `{callee.name}` is {size_text(bit_size, num_components)}, "
            message += f"but {argument.name} is {def_info.size}"
            yield error("call", message, "source", nth + node.indirect, (argument.name,))


def _unknown_callee(node: n.Call, context: CheckContext) -> Diagnostic:
    message = f"no `decl_function` declares `{node.callee}`"
    candidates = islice(context.shader.declarations, _MAX_CANDIDATES)
    if (guess := nearest(node.callee, candidates)) is None:
        return error("call", message, "function")
    fix = line_fix(
        f"Change to `{guess}`", context.line.replaced(context.line.span("function"), guess), safe=False
    )
    return error("call", f"{message}; did you mean `{guess}`?", "function", fix=fix)


def check_preamble(context: CheckContext) -> Iterator[Diagnostic]:
    owner = context.shader.declaration(context.function.name)
    if owner and "entrypoint" not in owner.attributes and context.is_since(FLOAT_CONTROLS):
        yield error("call", f"only the entry point has a preamble, and `{owner.name}` is not it")


def check_condition(node: n.If | n.Jump, context: CheckContext) -> Iterator[Diagnostic]:
    for source in node.sources:
        if (def_info := context.def_info(source.name)) and def_info.num_components != 1:
            yield wrong_components("a condition", source, 0, def_info, "1 component")
        elif def_info and def_info.is_deref and isinstance(node, n.If):
            yield error("deref", f"{source.name} is a deref, not a condition; load from it first", "source")


def check_phi_sizes(node: n.Phi, context: CheckContext) -> Iterator[Diagnostic]:
    result = context.dest_info(node.dest)
    for nth, source in enumerate(node.sources):
        def_info = context.def_info(source.name)
        if (
            result
            and def_info
            and (def_info.bit_size, def_info.num_components) != (result.bit_size, result.num_components)
        ):
            message = f"a phi and its sources have one size, but {node.dest.name} is {result.size} "
            code = "bit-size" if def_info.bit_size != result.bit_size else "component-count"
            yield error(
                code,
                f"{message}and {source.name} is {def_info.size}",
                "source",
                nth,
                (source.name, node.dest.name),
            )
        elif (
            def_info
            and def_info.is_deref
            and not {"shader_in", "shader_out", "uniform"}.isdisjoint(def_info.modes)
        ):
            yield error(
                "deref", f"a deref of {def_info.modes[0]} memory cannot go through a phi", "source", nth
            )
