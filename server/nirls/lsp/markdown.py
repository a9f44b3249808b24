"""Markdown in which text from a dump stays text, whatever it looks like."""

import re
from collections.abc import Iterable, Sequence

from lsprotocol import types as lsp

from nirls.printable import printable
from nirls_ir.semantics.explain import Explanation, Item
from nirls_ir.text.parsed_shader import ParsedShader

_MAX_LINE_LENGTH = 200
_MARKED = re.compile(
    r"^(`{3,})[\w-]*\n(?P<block>.*?)\n\1$|(?P<code>(`+)[^\n]+?\4)|\\(?P<escaped>.)|\*\*",
    re.DOTALL | re.MULTILINE,
)


def markup(paragraphs: Iterable[str], formats: Sequence[lsp.MarkupKind] | None) -> lsp.MarkupContent | str:
    """In the best of the client's formats. One that names none takes only a bare string."""
    text = "\n\n".join(filter(None, paragraphs))
    if formats and lsp.MarkupKind.Markdown in formats:
        return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)
    plain = _MARKED.sub(lambda found: found["block"] or found["code"] or found["escaped"] or "", text)
    return lsp.MarkupContent(lsp.MarkupKind.PlainText, plain) if formats else plain


def quoted(shader: ParsedShader, row: int) -> str:
    """A row's code without its padding."""
    return " ".join(shader.lines.texts[row][:1000].split())


def code(text: str) -> str:
    text = _one_line(text)
    ticks = _ticks_around(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def code_block(lines: list[str], language: str = "mesa-nir") -> str:
    text = "\n".join(map(_one_line, lines))
    fence = _ticks_around(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def prose(text: str) -> str:
    """Plain sentences with names in backticks."""
    parts = re.split(r"`([^`]+)`", printable(text).replace("\n", " "))
    parts[::2] = [re.sub(r"[\\`*_\[\]<>&~|#$]", r"\\\g<0>", words) for words in parts[::2]]
    parts[1::2] = map(code, parts[1::2])
    return "".join(parts)


def explained(explanation: Explanation) -> list[str]:
    """Its paragraphs."""
    return [
        code_block([explanation.signature or f"{explanation.name}: {explanation.kind}"], "text"),
        prose(explanation.description),
        explanation.formula and code(explanation.formula),
        _listed("", explanation.operands),
        _listed("Flags" if explanation.kind == "intrinsic" else "Properties", explanation.properties),
        _listed("Indices", explanation.indices),
    ]


def _listed(heading: str, items: tuple[Item, ...]) -> str:
    rows = "\n".join(f"- {code(name)}{': ' if text else ''}{prose(text)}" for name, text in items)
    return f"**{heading}**\n{rows}" if heading and rows else rows


def _one_line(text: str) -> str:
    text = printable(text[: _MAX_LINE_LENGTH + 1]).replace("\n", " ")
    return text if len(text) <= _MAX_LINE_LENGTH else f"{text[:-1]}…"


def _ticks_around(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])
