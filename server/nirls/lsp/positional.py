"""The names of an intrinsic's indices where Mesa 21 and older print only their values."""

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span


def named_positions(line: Line, opinfo: OpInfo) -> list[tuple[Span, str]]:
    """Nothing unless some release has as many indices. Of several, the one that the comments fit best."""
    node = line.template.node
    if not isinstance(node, n.Intrinsic) or not (count := len(node.positional)):
        return []
    fitting = [each.indices for each in opinfo.intrinsics(node.op) if len(each.indices) == count]
    commented = {name for name, _ in node.indices}
    names = max(fitting, key=lambda names: len(commented.intersection(names)), default=())
    spans = [Span(start, end) for role, start, end in line.tokens if role == "index"]
    return list(zip(spans[-count:], names, strict=False))
