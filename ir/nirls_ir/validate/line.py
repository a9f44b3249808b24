"""Everything that can be wrong with one line, given the def infos of the names that it uses."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line
from nirls_ir.validate.alu import check_alu
from nirls_ir.validate.calls import check_call, check_condition, check_phi_sizes, check_preamble
from nirls_ir.validate.context import CheckContext
from nirls_ir.validate.derefs import check_deref
from nirls_ir.validate.intrinsics import check_intrinsic
from nirls_ir.validate.operands import check_constant, check_inline_constants, check_operands, check_size
from nirls_ir.validate.textures import check_texture


def _nothing_more(node: n.Node, context: CheckContext) -> Iterator[Diagnostic]:
    return iter(())


_CHECK_OF_KIND: dict[type, Callable[[Any, CheckContext], Iterator[Diagnostic]]] = {
    n.Alu: check_alu,
    n.Constant: check_constant,
    n.Intrinsic: check_intrinsic,
    n.Texture: check_texture,
    n.Deref: check_deref,
    n.Phi: check_phi_sizes,
    n.Call: check_call,
    n.If: check_condition,
    n.Jump: check_condition,
    n.Undefined: _nothing_more,
    n.ParallelCopy: _nothing_more,
}


def check_line(context: CheckContext) -> Diagnostic | None:
    """The first diagnostic only: later ones tend to follow from it, and later checks rely on the earlier."""
    node: Any = context.line.node
    if check := _CHECK_OF_KIND.get(type(node)):
        return next(
            chain(check_operands(node, context), check(node, context), check_inline_constants(node, context)),
            None,
        )
    if isinstance(node, n.Broken):
        return syntax_error(context.line)
    if isinstance(node, n.RegisterDecl):
        return next(check_size(node.name, node.bit_size, node.num_components), None)
    if isinstance(node, n.Aside) and node.kind == "preamble":
        return next(check_preamble(context), None)
    if isinstance(node, n.Field) or (isinstance(node, n.Aside) and node.kind in ("struct", "member")):
        return error("syntax", "expected an instruction, a block or a brace")
    return None


def syntax_error(line: Line) -> Diagnostic:
    start, end = line.span("error")
    found = line.text[start:end]
    if line.span("error") == line.span():
        return error("syntax", f"expected {line.expected}", "error")
    found = f"`{found[:30]}`" if found else "the end of the line"
    return error("syntax", f"expected {line.expected}, found {found}", "error")
