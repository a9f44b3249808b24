"""Finds the instructions that nothing needs."""

from collections.abc import Callable, Iterable

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction

_PURE = (n.Alu, n.Constant, n.Undefined, n.Deref, n.Phi, n.Texture)


def unneeded_rows(function: ParsedFunction, may_go: Callable[[LineTemplate], bool]) -> set[int]:
    """Of the definitions that may go, those that no line which stays depends on."""
    lines, definitions = function.lines, function.definitions
    removable = set(filter(may_go, {lines[row].template for row in function.rows}))
    # A name that is defined twice is a mistake to be mended, not to be swept away.
    dead = {row for row in definitions.values() if lines[row].template in removable}
    live = [row for row in function.rows if row not in dead]
    for row in live:
        for name in lines[row].uses:
            if (definition := definitions.get(name, -1)) in dead:
                dead.remove(definition)
                live.append(definition)
    return dead


def unused_values(function: ParsedFunction) -> set[str]:
    """The values that no line reads."""
    if not function.is_complete:
        return set()
    lines = function.lines[function.rows.start : function.rows.stop]
    subscripts = constant_subscripts(lines)
    unread = function.definitions.keys() - {name for line in lines for name in line.uses}
    return {
        name
        for name in unread
        if not may_be_subscript(function.lines[function.definitions[name]], subscripts)
    }


def constant_subscripts(lines: Iterable[Line]) -> set[int]:
    nodes = (template.node for template in {line.template for line in lines})
    return {node.subscript for node in nodes if isinstance(node, n.Deref) and node.subscript is not None}


def may_be_subscript(line: Line, subscripts: set[int]) -> bool:
    """Mesa prints a deref's constant index without the name of its value, which then only looks unused."""
    node = line.template.node
    return (
        isinstance(node, n.Constant)
        and not subscripts.isdisjoint((line.template.integer, *node.values[:1]))
        and len(node.values) == 1
    )


def is_removable(template: LineTemplate, opinfo: OpInfo) -> bool:
    node = template.node
    if template.note or not isinstance(getattr(node, "dest", None), n.Def):
        return False
    if not isinstance(node, n.Intrinsic):
        return isinstance(node, _PURE)
    signatures = opinfo.intrinsics(node.op)
    return (
        bool(signatures)
        and all("can_eliminate" in each.flags for each in signatures)
        and not _is_volatile(node)
    )


def _is_volatile(node: n.Intrinsic) -> bool:
    """Older releases print the access flags as a number, whose bits they each assign differently."""
    access = node.named("access") or ""
    return "volatile" in access or (access.isdecimal() and int(access[-4:]) & 0b110 != 0)
