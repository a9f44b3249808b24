"""Calls, conditions and copies: instructions whose operands must match something declared elsewhere."""

from collections.abc import Iterator
from itertools import islice

from nirls_ir.findings import counted
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import size_text
from nirls_ir.validate.site import Fault, Repair, Site, nearest, wrong_width

_MAX_CANDIDATES = 200


def check_call(node: n.Call, site: Site) -> Iterator[Fault]:
    shader = site.shader
    callee = shader.declaration(node.callee)
    if callee is None:
        # A header shows that the dump has all its declarations, unless it is cut off.
        if shader.stage and shader.declarations and shader.functions[-1].is_complete:
            yield _unknown_callee(node, site)
        return
    arguments = node.sources[node.indirect :]
    if node.indirect and shader.function_named(node.callee) and not shader.is_overloaded(node.callee):
        yield Fault("call", f"`{node.callee}` has an `impl`, so it cannot be called indirectly", "function")
    # OpenCL C overloads share a name, and Mesa does not tell them apart when it prints.
    if node.op != "call" or callee.arity is None or shader.is_overloaded(node.callee):
        return
    if len(arguments) != callee.arity:
        yield Fault(
            "call",
            f"`{callee.name}` takes {counted(callee.arity, 'argument')}, not {len(arguments)}",
            "function",
        )
        return
    for nth, (argument, (bits, width, _)) in enumerate(zip(arguments, callee.parameters or (), strict=False)):
        if (fact := site.fact(argument.name)) and (fact.bits, fact.width) != (bits, width):
            message = f"parameter {nth} of `{callee.name}` is {size_text(bits, width)}, "
            message += f"but {argument.name} is {fact.size}"
            yield Fault("call", message, "source", nth + node.indirect, (argument.name,))


def _unknown_callee(node: n.Call, site: Site) -> Fault:
    message = f"no `decl_function` declares `{node.callee}`"
    candidates = islice(site.shader.declarations, _MAX_CANDIDATES)
    if (guess := nearest(node.callee, candidates)) is None:
        return Fault("call", message, "function")
    repair = Repair(f"Change to `{guess}`", site.line.replaced(site.line.span("function"), guess), safe=False)
    return Fault("call", f"{message}; did you mean `{guess}`?", "function", repair=repair)


def check_condition(node: n.If | n.Jump, site: Site) -> Iterator[Fault]:
    for source in node.sources:
        if (fact := site.fact(source.name)) and fact.width != 1:
            yield wrong_width("a condition", source, 0, fact, "1 component")
        elif fact and fact.is_deref and isinstance(node, n.If):
            yield Fault("deref", f"{source.name} is a deref, not a condition; load from it first", "source")


def check_phi_sizes(node: n.Phi, site: Site) -> Iterator[Fault]:
    result = site.dest_fact(node.dest)
    for nth, source in enumerate(node.sources):
        fact = site.fact(source.name)
        if result and fact and (fact.bits, fact.width) != (result.bits, result.width):
            message = f"a phi and its sources have one size, but {node.dest.name} is {result.size} "
            code = "bit-size" if fact.bits != result.bits else "component-count"
            yield Fault(
                code,
                f"{message}and {source.name} is {fact.size}",
                "source",
                nth,
                (source.name, node.dest.name),
            )
        elif fact and fact.is_deref and not {"shader_in", "shader_out", "uniform"}.isdisjoint(fact.modes):
            yield Fault("deref", f"a deref of {fact.modes[0]} memory cannot go through a phi", "source", nth)
