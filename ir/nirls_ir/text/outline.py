"""Where each dump, and each function in it, starts and ends among parsed lines."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Lines

_FENCES = ("```", "~~~")


class FunctionOutline(NamedTuple):
    start: int
    end: int
    notable: list[int]  # the rows between its braces that matter to its outline
    closed: bool

    def shifted(self, by: int) -> "FunctionOutline":
        return FunctionOutline(
            self.start + by, self.end + by, [row + by for row in self.notable], self.closed
        )


class DumpOutline(NamedTuple):
    start: int
    end: int
    functions: list[FunctionOutline]  # in rows of the dump


def is_header(line: Line) -> bool:
    node = line.template.node
    return isinstance(node, n.Field) and node.key == "shader" and node.value.startswith("MESA_SHADER_")


def is_unmistakable(line: Line) -> bool:
    """Whether no prose and no other IR would have such a line."""
    node = line.template.node
    if isinstance(node, n.Intrinsic):
        return bool(node.dest or node.sources or any(name for name, _ in node.indices))
    if isinstance(node, n.Broken):
        return node.dest is not None and line.span("error").start > line.text.index("=") + 2
    kinds = (n.Impl, n.Label, n.If, n.Variable, n.RegisterDecl, n.FunctionDecl)
    return isinstance(node, kinds) or isinstance(getattr(node, "dest", None), n.Def) or is_header(line)


def is_foreign(line: Line) -> bool:
    """Whether the line is other text rather than NIR with a mistake."""
    node = line.template.node
    if isinstance(node, n.Broken):
        is_condition_or_overlong = line.text.lstrip().startswith("if ") or len(line.text) > MAX_LINE_LENGTH
        return not node.is_instruction and not (line.uses and is_condition_or_overlong)
    return isinstance(node, n.Field) or (isinstance(node, n.Aside) and node.kind == "member")


def outline_functions(lines: Lines) -> list[FunctionOutline]:
    """Of lines that are known to be exactly one dump."""
    return _Finder(lines, lambda row: "", whole=True).dump(0).functions


def find_dumps(lines: Lines, prefix_of: Callable[[int], str]) -> list[DumpOutline]:
    return _Finder(lines, prefix_of, whole=False).dumps()


class _Finder:
    def __init__(self, lines: Lines, prefix_of: Callable[[int], str], whole: bool) -> None:
        self._lines = lines
        self._templates = lines.templates
        self._prefix_of = prefix_of
        self._whole = whole
        self._notable = lines.notable

    def dumps(self) -> list[DumpOutline]:
        dumps: list[DumpOutline] = []
        row = 0
        while row < len(self._lines):
            if is_unmistakable(self._lines[row]):
                dumps.append(self.dump(self._widened(row, dumps[-1].end if dumps else 0)))
                row = max(row, dumps[-1].end - 1)
            row += 1
        return dumps

    def _widened(self, row: int, limit: int) -> int:
        """A fragment may open with lines that alone prove nothing, such as `loop {`."""
        if not self._templates[row].in_body:
            return row
        while row > limit and (self._templates[row - 1].in_body or _is_elision(self._lines[row - 1])):
            row -= 1
        return row

    def dump(self, start: int) -> DumpOutline:
        templates = self._templates
        functions: list[FunctionOutline] = []
        names: set[str] = set()
        row = end = start
        in_struct = False
        while row < len(templates):
            template = templates[row]
            if self._whole and not (template.notable or template.in_body):
                row += 1
                continue
            node = template.node
            if row > start and not self._whole and self._is_past_dump(row, functions, names):
                break
            if in_struct and isinstance(node, n.Brace):
                in_struct = False
            elif isinstance(node, n.Impl) or template.in_body:
                functions.append(self._function(row))
                names.add(node.name if isinstance(node, n.Impl) else "")
                row = end = functions[-1].end
                continue
            elif isinstance(node, n.Aside) and node.kind == "struct":
                in_struct = True
            row += 1
            if not isinstance(node, (n.Blank, n.Broken)) or template.note:
                end = row
        return DumpOutline(start, end, [each.shifted(-start) for each in functions] if start else functions)

    def _is_past_dump(self, row: int, functions: list[FunctionOutline], names: set[str]) -> bool:
        line = self._lines[row]
        node = line.template.node
        if isinstance(node, n.Impl):
            return node.name in names or "" in names
        if isinstance(node, n.FunctionDecl):
            return node.name in names
        if isinstance(node, n.Blank) or (isinstance(node, n.Aside) and node.kind == "remark"):
            return False
        if functions or is_header(line):
            return True
        # A mistake among the declarations is part of the dump if more of them follow.
        return (
            isinstance(node, n.Broken)
            and is_foreign(line)
            and (_is_fence(line) or all(_is_filler(other) for other in self._lines[row + 1 : row + 4]))
        )

    def _function(self, start: int) -> FunctionOutline:
        first = bisect_left(self._notable, start)
        if isinstance(self._templates[start].node, n.Impl):
            first += 1
            if (last := self._closing_brace(first)) is not None:
                return FunctionOutline(start, self._notable[last] + 1, self._notable[first:last], True)
        end = self._end_of_fragment(start)
        return FunctionOutline(start, end, self._notable[first : bisect_left(self._notable, end)], False)

    def _closing_brace(self, first: int) -> int | None:
        """Where a function ends. A brace too many or too few inside it does not move that place."""
        templates, notable = self._templates, self._notable
        depth = 0
        for at in range(first, len(notable)):
            template = templates[row := notable[at]]
            if template.nesting < 0 and not self._goes_on(at):
                if self._is_end_block(at - 1, first) or (depth <= 0 and not self._is_among_code(row)):
                    return None if self._follows_other_text(row) else at
            elif not template.in_body and (
                isinstance(template.node, (n.Impl, n.FunctionDecl, n.Field)) or _is_fence(self._lines[row])
            ):
                break
            depth += template.nesting
        return None

    def _follows_other_text(self, row: int) -> bool:
        """Whether a brace belongs to what was printed after a dump that lost its end, such as GLSL."""
        if self._whole:
            return False
        foreign = 0
        while not is_unmistakable(line := self._lines[row - 1]):
            row, foreign = row - 1, foreign + is_foreign(line)
        is_end_block = isinstance(line.node, n.Label) and isinstance(self._templates[row - 2].node, n.Edges)
        return foreign > 1 and not is_end_block

    def _is_among_code(self, row: int) -> bool:
        """Whether the function plainly goes on below a brace, which then is one too many."""
        above, *below = self._templates[row - 1], *self._templates[row + 1 : row + 2]
        if isinstance(above.node, n.Label) and not above.node.edges:
            return False
        return any(each.is_instruction or isinstance(each.node, (n.Edges, n.If)) for each in below)

    def _is_end_block(self, at: int, first: int) -> bool:
        """Only the end block has no `preds`, and no brace between it and the block before."""
        if at <= first:
            return False
        label, before = (self._templates[self._notable[each]].node for each in (at, at - 1))
        return (
            isinstance(label, n.Label) and not label.edges and isinstance(before, (n.Edges, n.Label, n.Jump))
        )

    def _goes_on(self, at: int) -> bool:
        """Whether a block, or one more brace and a block, directly follows this closing brace."""
        templates, notable = self._templates, self._notable
        if at + 1 == len(notable) or notable[at + 1] != notable[at] + 1:
            return False
        kind = type(templates[notable[at + 1]].node)
        if kind is n.Brace and at + 2 < len(notable):
            kind = type(templates[notable[at + 2]].node)
        return kind is n.Label

    def _end_of_fragment(self, start: int) -> int:
        """A fragment runs until other text, or until another fragment defines one of its values again."""
        lines = self._lines
        bare = not isinstance(lines[start].template.node, n.Impl) and not self._whole
        defined = {lines.defines[start]: start}
        end = start + 1
        paragraph_above = start  # where the lines before the latest gap or comment end
        for row in range(start + 1, len(lines)):
            line = lines[row]
            node = line.template.node
            if isinstance(node, (n.Impl, n.FunctionDecl)) or (is_foreign(line) and not self._whole):
                break
            if bare and line.defines and (first := defined.setdefault(line.defines, row)) != row:
                if first < paragraph_above:
                    return paragraph_above
                if self._are_separate_messages(first, row):
                    break
            if (isinstance(node, n.Blank) and not line.template.note) or _is_elision(line):
                paragraph_above = end
            if line.text.strip():
                end = row + 1
        return end

    def _are_separate_messages(self, first: int, second: int) -> bool:
        """As the two lines of `Unknown intrinsic: …`, or of a diff."""
        above, below = (re.sub(r"[\d\s]", "", self._prefix_of(row)) for row in (first, second))
        lines = self._lines
        is_in_use = any(lines.defines[first] in lines.uses(row) for row in range(first + 1, second + 1))
        is_repeated = lines.texts[first] == lines.texts[second]
        return above != below or (any(map(str.isalpha, below)) and (is_repeated or not is_in_use))


def is_abridged(line: Line) -> bool:
    """Whether someone put `...` for a part of the line."""
    code = line.text.partition("//")[0]
    return "..." in code or "…" in code


def _is_elision(line: Line) -> bool:
    return isinstance(line.template.node, n.Aside) and line.template.node.kind == "elision"


def _is_fence(line: Line) -> bool:
    return line.text.lstrip().startswith(_FENCES)


def _is_filler(line: Line) -> bool:
    return isinstance(line.template.node, (n.Blank, n.Broken)) or line.template.in_body
