"""Aligns a dump as Mesa would. Only white space changes, and only inside whole functions."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from nirls_ir.diagnostics import Edit
from nirls_ir.memo import Memo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_SIZE_WIDTH = len("32x16 ")
_DIVERGENCE_WIDTH = len("div ")
_DEFS_SAMPLED = 40


def format_shader(shader: ParsedShader) -> list[Edit]:
    edits: list[Edit] = []
    for function in shader.functions:
        if function.name and function.outline.closed and (spans := _spans(function)):
            layout = _OldLayout(function) if shader.is_old_dialect else _Layout(function)
            edits += layout.edits(spans)
    return edits


class _Span(NamedTuple):
    rows: range
    depth: int  # how many pairs of braces they stand in


def _spans(function: ParsedFunction) -> list[_Span]:
    """The function's inner rows, cut at each label and brace. Empty if those do not match."""
    templates, depth = function.lines.templates, 1
    starts = [(function.rows.start + 1, depth)]
    for row in function.control_flow_rows[1:-1]:
        node, nesting = templates[row].node, templates[row].nesting
        if isinstance(node, n.Label):
            starts.append((row, depth))
        elif isinstance(node, (n.If, n.Brace)):
            starts += [(row, depth - (nesting <= 0)), (row + 1, depth := depth + nesting)]
    if function.has_broken_control_flow or depth != 1 or min(depth for _, depth in starts) < 1:
        return []
    return [_Span(range(a, b), depth) for (a, depth), (b, _) in pairwise([*starts, (function.rows[-1], 0)])]


class _OldLayout:
    """Before Mesa 23.2 there was nothing to align but the indentation."""

    step = "\t"

    def __init__(self, function: ParsedFunction) -> None:
        self.function = function
        self.lines = function.lines

    def edits(self, spans: list[_Span]) -> Iterator[Edit]:
        texts, rows = self.lines.texts, self.function.rows
        outer = texts[rows.start].removesuffix(texts[rows.start].lstrip())
        for span in spans:
            yield from self.misaligned(span.rows, outer + self.step * span.depth)
        if (code := outer + texts[rows[-1]].strip()) != texts[rows[-1]].rstrip():
            yield Edit(rows[-1], (code,))

    def misaligned(self, rows: range, indentation: str) -> Iterator[Edit]:
        texts, templates = self.lines.texts, self.lines.templates
        for row in rows:
            if _is_code[templates[row]] and (code := indentation + texts[row].strip()) != texts[row].rstrip():
                yield Edit(row, (code,))


class _Layout(_OldLayout):
    """In a block that defines a value, opcodes and the comments on edges all start in one column."""

    step = "    "

    def __init__(self, function: ParsedFunction) -> None:
        super().__init__(function)
        self._digits, is_marked = self._printed_digits()
        self._column = _DIVERGENCE_WIDTH * is_marked + _SIZE_WIDTH + len("%") + self._digits + len(" = ")

    def misaligned(self, rows: range, indentation: str) -> Iterator[Edit]:
        texts, templates, defines = self.lines.texts, self.lines.templates, self.lines.defines
        sizes = list(map(_size_column.__getitem__, templates[rows.start : rows.stop]))
        column, width = self._column if any(sizes) else 0, self._digits + len("%")
        for row, size in zip(rows, sizes, strict=True):
            text = texts[row]
            if size:
                name = (defines[row] or "").rjust(width)
                head, _, instruction = text.partition(" = ")
                if (
                    head == indentation + size + name
                    and instruction[:1].strip()
                    and "// &" not in instruction
                ):
                    continue  # as nearly every line of a log
                code = indentation + _aligned_def(text, size, name)
            elif _is_code[templates[row]]:
                code = indentation + _aligned_other(text.strip(), templates[row], column)
            else:
                continue
            if code != text.rstrip():
                yield Edit(row, (code,))

    def _printed_digits(self) -> tuple[int, bool]:
        """And whether divergence is marked. Mesa leaves room for the highest number that it ever gave out,
        which only the padding tells."""
        lines, rows = self.lines, self.function.rows
        names = [name for name in lines.defines[rows.start : rows.stop] if name and name[0] == "%"]
        needed = max(map(len, names), default=len("%0")) - len("%")
        sized = ((row, size) for row in rows if (size := _size_column[lines.templates[row]]))
        sample = list(islice(sized, _DEFS_SAMPLED))
        implied = Counter(
            lines.texts[row].lstrip().index(name := lines.defines[row] or "") + len(name[1:]) - len(size)
            for row, size in sample
        )
        is_marked = any(len(size) > _SIZE_WIDTH for _, size in sample)
        return max(needed, implied.most_common(1)[0][0]) if implied else needed, is_marked


def _aligned_def(text: str, size: str, padded_name: str) -> str:
    head, _, instruction = text.partition("=")
    if "// &" in instruction:
        instruction = "  // &".join(part.rstrip() for part in instruction.split("// &", 1))
    wanted, head = size + padded_name, head.strip()
    if head != wanted:
        before, _, debug_name = head.partition(padded_name.lstrip())
        if "/*" in before:
            return text.strip()
        # Some releases take 8 for two digits.
        is_short = size.split()[-1].partition("x")[0] == "8" and before.count(" ") == wanted.count(" ") - 1
        wanted = head if is_short else wanted + debug_name
    return f"{wanted} = {instruction.strip()}"


def _aligned_other(text: str, template: LineTemplate, column: int) -> str:
    node = template.node
    if isinstance(node, n.Label) and node.edges and "//" in text:
        label, comment = text.split("//", 1)
        # Mesa leaves a label's divergence mark out of its count.
        gap = 2 if node.edges.succs is not None else column - len(f"block {node.name}:")
        return f"{' '.join(label.split())}{' ' * gap}//{comment}"
    return " " * column + text if template.is_instruction or isinstance(node, n.Edges) else text


def _size_column_of(template: LineTemplate) -> str:
    """What stands before a defined name, or nothing if the line defines no value."""
    dest = getattr(template.node, "dest", None)
    if not isinstance(dest, n.Def) or isinstance(template.node, n.Broken):
        return ""
    size = f"{dest.bit_size}x{dest.num_components}".removesuffix("x1").ljust(_SIZE_WIDTH)
    return f"{dest.divergence} {size}".lstrip()


def _is_code_of(template: LineTemplate) -> bool:
    is_declaration = isinstance(template.node, (n.Variable, n.RegisterDecl))
    return (template.in_body or is_declaration) and not isinstance(template.node, n.Broken)


_size_column = Memo(_size_column_of, 40_000)
_is_code = Memo(_is_code_of, 40_000)
