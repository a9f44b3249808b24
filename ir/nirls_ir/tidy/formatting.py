"""Aligns a dump as Mesa would. Only white space changes, and only inside whole functions."""

from collections import Counter
from collections.abc import Iterator

from nirls_ir.diagnostics import Edit
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_SIZE_WIDTH = len("32x16 ")
_DIVERGENCE_WIDTH = len("div ")


def format_shader(shader: ParsedShader) -> list[Edit]:
    edits = []
    for function in shader.functions:
        if function.name and function.outline.closed and _has_matching_braces(function):
            layout = _OldLayout(function) if shader.is_old_dialect else _Layout(function)
            edits += [
                Edit(row, (code,)) for row, code in layout.lines() if code != shader.lines[row].text.rstrip()
            ]
    return edits


def _has_matching_braces(function: ParsedFunction) -> bool:
    depths = [depth for _, depth in _depths(function)]
    return not function.has_broken_control_flow and all(depth > 0 for depth in depths) and depths[-1:] == [1]


def _depths(function: ParsedFunction) -> Iterator[tuple[int, int]]:
    """Each row between the function's own braces, and how many pairs it stands in."""
    depth = 1
    for row in function.rows[1:-1]:
        node = function.lines[row].template.node
        brace = node.kind if isinstance(node, n.Brace) else None
        depth -= brace in ("close", "else", "continue")
        yield row, depth
        depth += isinstance(node, n.If) or brace in ("loop", "else", "continue")


class _OldLayout:
    """Before Mesa 23.2 there was nothing to align but the indentation."""

    indent = "\t"

    def __init__(self, function: ParsedFunction) -> None:
        self.function = function

    def lines(self) -> Iterator[tuple[int, str]]:
        lines, rows = self.function.lines, self.function.rows
        head = lines[rows.start].text
        margin = head[: len(head) - len(head.lstrip())]
        for row, depth in _depths(self.function):
            line = lines[row]
            is_declaration = isinstance(line.template.node, (n.Variable, n.RegisterDecl))
            if (line.template.in_body or is_declaration) and not isinstance(line.template.node, n.Broken):
                yield row, margin + self.indent * depth + self.aligned(row, line)
        yield rows[-1], margin + lines[rows[-1]].text.strip()

    def aligned(self, row: int, line: Line) -> str:
        return line.text.strip()


class _Layout(_OldLayout):
    """In a block that defines a value, opcodes and the comments on edges all start in one column."""

    indent = "    "

    def __init__(self, function: ParsedFunction) -> None:
        super().__init__(function)
        self._dests = {row: dest for row in function.rows if (dest := _dest(function.lines[row]))}
        self._blocks_with_dests = set(map(function.block_number, self._dests))
        self._digits = self._printed_digits()
        is_marked = any(dest.divergence for dest in self._dests.values())
        self._column = _DIVERGENCE_WIDTH * is_marked + _SIZE_WIDTH + len("%") + self._digits + len(" = ")

    def aligned(self, row: int, line: Line) -> str:
        node, text = line.template.node, line.text.strip()
        if isinstance(node, n.Deref) and "// &" in text:
            text = "  // &".join(part.rstrip() for part in text.split("// &", 1))
        if dest := self._dests.get(row):
            return self._with_aligned_dest(dest, text)
        column = self._column if self.function.block_number(row) in self._blocks_with_dests else 0
        if isinstance(node, n.Label) and node.edges and "//" in text:
            label, comment = text.split("//", 1)
            label = " ".join(label.split())
            # Mesa leaves a label's divergence mark out of its count.
            gap = 2 if node.edges.succs is not None else column - len(f"block {node.name}:")
            return f"{label}{' ' * gap}//{comment}"
        return " " * column + text if line.template.is_instruction or isinstance(node, n.Edges) else text

    def _with_aligned_dest(self, dest: n.Def, text: str) -> str:
        before, _, after = text.partition(dest.name)
        size = before.split()[-1]
        if "/*" in before:
            return text
        padding = _SIZE_WIDTH - len(size) + self._digits - len(dest.name[1:])
        # Some releases take 8 for two digits.
        if dest.bit_size == 8 and before.endswith(size + " " * (padding - 1)):
            padding -= 1
        debug_name, _, instruction = after.partition("=")
        head = f"{dest.divergence} {size}{' ' * max(1, padding)}{dest.name}{debug_name.rstrip()}"
        return f"{head.lstrip()} = {instruction.lstrip()}"

    def _printed_digits(self) -> int:
        """Mesa leaves room for the highest number that it ever gave out, which only the padding tells."""
        needed = max((len(dest.name[1:]) for dest in self._dests.values()), default=1)
        implied = Counter(
            self.function.lines[row].text.lstrip().index(dest.name)
            + len(dest.name[1:])
            - _SIZE_WIDTH
            - _DIVERGENCE_WIDTH * bool(dest.divergence)
            for row, dest in self._dests.items()
        )
        return max(needed, implied.most_common(1)[0][0]) if implied else needed


def _dest(line: Line) -> n.Def | None:
    dest = getattr(line.template.node, "dest", None)
    return dest._replace(name=line.defines) if isinstance(dest, n.Def) and line.defines else None
