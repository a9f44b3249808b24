"""Text without what tells nothing about a shader: numbers of values and blocks, padding and comments."""

import re
from itertools import count
from typing import NamedTuple

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import VALUE_NAME, Line
from nirls_ir.text.document import Dump

NAMING_FIELDS = frozenset({"name:", "label:", "source_blake3:", "source_sha1:"})
_NAMING_LINE = re.compile(f"\n(?:{'|'.join(NAMING_FIELDS)}).*")
_NEW_VALUE_NAME = re.compile(r"(%[0-9]+)")  # with a fixed first character, a search is far quicker

# The printer tells variables of one name apart by a count, which shifts when one of them goes.
_ORDINAL = re.compile(r"[#@]\d+$")
_DIVERGENT = {"div": True, "con": False}
_KINDS: dict[type, str] = {
    n.Variable: "decl_var",
    n.FunctionDecl: "decl_function",
    n.Impl: "impl",
    n.If: "if",
}


class NormalLine(NamedTuple):
    kind: str  # as a summary names it
    words: str
    divergent: bool | None = None


def variable_stem(name: str) -> str:
    return _ORDINAL.sub("", name)


def normal_line(line: Line) -> NormalLine | None:
    """For a line that the IR does not hold in full. None if it says nothing."""
    match node := line.template.node:
        case n.Blank() | n.Edges():
            return None
        case n.Label():
            return NormalLine("block", "", _DIVERGENT.get(node.divergence))
        case n.Field():
            return NormalLine(f"{node.key}:", " ".join(node.value.split()))
        case n.If() | n.Brace():
            hint = "".join(line.text[start:end] for role, start, end in line.tokens if role == "hint")
            kind = "if" if isinstance(node, n.If) else node.kind.replace("close", "}")
            return NormalLine(kind, " ".join(hint.split()))
        case n.Broken():
            return NormalLine("(unreadable lines)", "".join(VALUE_NAME.sub("%", line.text).split()))
    code = line.text[: line.span("comment").start or None] if line.statement.comment else line.text
    if isinstance(node, n.Variable):
        code = code.replace(node.name, variable_stem(node.name))
    words = VALUE_NAME.sub("%", code).split()
    kind = node.op if isinstance(node, n.Alu) else _KINDS.get(type(node), "(other lines)")
    return NormalLine(kind, " ".join(word for word in words if word not in _DIVERGENT))


def anonymous_code(dump: Dump) -> str:
    """Without the fields that name its shader. A dump as Mesa prints it is not parsed for this."""
    section = dump.section
    if dump.is_headed:
        rows_after = section.line_ends - len(dump.rows) + 1
        code = dump.without_prefixes(section.text).rsplit("\n", rows_after)[0]
    else:
        code = dump.shader.code
    header, mark, rest = code.partition("\ndecl_")
    return _NAMING_LINE.sub("", header) + mark + rest


def normal_code(code: str) -> tuple[str, tuple[int, ...]]:
    """Takes no parsing. Dumps that agree in it differ only by renumbering; the reverse need not hold."""
    pieces = (VALUE_NAME if "ssa_" in code else _NEW_VALUE_NAME).split(code)
    names = pieces[1::2]
    numbers = dict(zip(dict.fromkeys(names), count()))
    return "%".join(pieces[::2]).replace(" ", "").rstrip(), tuple(map(numbers.__getitem__, names))
