"""What a line says once its names, padding and comments are gone."""

import re

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import VALUE_NAME, Line, Lines, LineTemplate

# The printer tells variables of one name apart by a count, which shifts when one of them goes.
_ORDINAL = re.compile(r"[#@]\d+$")
_MAX_KNOWN = 40_000
_known: dict[LineTemplate, str] = {}


def variable_stem(name: str) -> str:
    return _ORDINAL.sub("", name)


def essences(lines: Lines) -> list[str]:
    """Empty for a line that says nothing. All lines of a form have the same."""
    samples = {template: row for row, template in enumerate(lines.templates)}
    if len(_known) > _MAX_KNOWN:
        _known.clear()
    found = {template: _known.get(template) or _essence(lines[row]) for template, row in samples.items()}
    _known.update(found)
    return [found[template] for template in lines.templates]


def _essence(line: Line) -> str:
    node = line.template.node
    match node:
        case n.Blank() | n.Edges():
            return ""
        case n.Label():
            return "block"
        case n.Broken():
            return "".join(VALUE_NAME.sub("%", line.text).split())
        case n.Variable():
            # Not all of a declaration is in its node.
            code = line.text[: line.span("comment").start or None] if line.statement.comment else line.text
            return " ".join(code.replace(node.name, variable_stem(node.name)).split())
        case n.If() | n.Brace():
            unmodelled = _words(line, "hint")
        case _:
            unmodelled = ""
    return " ".join(f"{_nameless(node)}{unmodelled}".split())


def kind(node: n.Node) -> str:
    """An instruction's opcode as a person would name it, or the sort of any other line."""
    match node:
        case n.Alu() | n.Intrinsic() | n.Texture() | n.Call() | n.Jump():
            return node.op
        case n.Constant():
            return "load_const"
        case n.Deref():
            return "deref_array" if node.kind == "wildcard" else f"deref_{node.kind}"
        case n.Brace():
            return "}" if node.kind == "close" else node.kind
        case n.Field():
            return f"{node.key}:"
    return _KINDS.get(type(node)) or type(node).__name__.lower()


_KINDS: dict[type, str] = {
    n.ParallelCopy: "parallel_copy",
    n.Label: "block",
    n.Broken: "(unreadable lines)",
    n.Aside: "(other lines)",
    n.Variable: "decl_var",
    n.RegisterDecl: "decl_reg",
    n.FunctionDecl: "decl_function",
}


def _words(line: Line, role: str) -> str:
    return "".join(line.text[token.start : token.end] for token in line.tokens if token.role == role)


def _nameless(part: object) -> object:
    """A node, or a part of one, as plain lists without the names that `Listing` resolves."""
    match part:
        case n.Def():
            return f"{part.bit_size}x{part.num_components}"
        case n.Source():
            return [part.swizzle, part.negate, part.absolute, _nameless(part.element)]
        case n.Register():
            return ["register", part.mask, _nameless(part.element)]
        case n.Element():
            return [part.offset, part.indirect is not None]
        case n.Constant():
            part = part._replace(readings=())
        case n.Phi():
            part = part._replace(blocks=())
        case n.Jump():
            part = part._replace(targets=())
        case n.RegisterDecl():
            part = part._replace(name="")
        case n.Deref(kind="var"):
            part = part._replace(name=variable_stem(part.name))
    return [type(part).__name__, *map(_nameless, part)] if isinstance(part, tuple) else part
