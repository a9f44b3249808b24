"""One parsed dump. It is immutable, and does not know where in a file it stands."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from nirls_ir.diagnostics import Edit, Place
from nirls_ir.memo import Memo, lazy
from nirls_ir.opinfo.versions import VersionRange
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.lines import Line, Lines, Span
from nirls_ir.syntax.releases import evident_releases
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text import rows as raw
from nirls_ir.text import tearing, write_back
from nirls_ir.text.outline import FunctionOutline, is_header, outline_functions
from nirls_ir.text.parsed_function import ParsedFunction, is_body_line, is_plain_line
from nirls_ir.text.refusal import Refusal
from nirls_ir.text.splice import Splice, splice_between


class ParsedShader:
    def __init__(
        self,
        lines: Lines,
        outlines: list[FunctionOutline],
        source: raw.Source,
        start: int = 0,
        is_piece: bool = False,
    ) -> None:
        """It stands at row `start` of `source`. With `is_piece`, the text around it shows that it is torn."""
        self.lines = lines
        self._source = source
        self._start = start
        self.is_piece = is_piece
        self._spliced_from: tuple[weakref.ref[ParsedShader], Splice] | None = None
        self.functions = [ParsedFunction(lines, outline) for outline in outlines]
        for function in self.functions:
            _read_past_debug_names(lines, function.debug_names, function.rows)

    @lazy
    def rows(self) -> list[str]:
        """Each line as the file has it: with its prefix, colour codes and line end."""
        return self._source.rows[self._start : self._start + len(self.lines)]

    @property
    def code(self) -> str:
        """The dump free of prefixes, colour codes and common indentation."""
        indent = self.lines[0].span().start
        texts = self.lines.texts
        return "".join(f"{text if text[:indent].strip() else text[indent:]}\n" for text in texts)

    # ---- Damage

    @property
    def is_cut_off(self) -> bool:
        """Whether it has its start and has lost its end, as after a crash."""
        if any(function.is_cut_off for function in self.functions):
            return True
        last = self.lines.templates[-1].node
        awaits_impl = isinstance(last, n.FunctionDecl) and "entrypoint" in last.attributes
        is_ended = bool(self.functions) and self.functions[-1].outline.closed and not awaits_impl
        return not is_ended and is_header(self.lines[0])

    @property
    def is_torn(self) -> bool:
        """Whether another thread's output is mixed into it."""
        return self.torn_row is not None

    @lazy
    def torn_row(self) -> int | None:
        """Where that shows."""
        if self.is_piece:
            return 0
        if not is_header(self.lines[0]):
            return None
        if any(each.cfg.errors for each in self.functions) and tearing.has_surplus_end(self.lines):
            return 0
        return tearing.intruding_row(
            self.lines, self.functions[0].rows.start if self.functions else len(self.lines)
        )

    # ---- Declarations

    @lazy
    def outer_rows(self) -> list[int]:
        """The rows outside every function."""
        return list(chain.from_iterable(self._outer_ranges))

    @lazy
    def _outer_ranges(self) -> list[range]:
        ranges, start = [], 0
        for function in self.functions:
            ranges.append(range(start, function.rows.start))
            start = function.rows.stop
        return [*ranges, range(start, len(self.lines))]

    @property
    def notable_outer_rows(self) -> list[int]:
        notable, outer = self.lines.notable, []
        for rows in self._outer_ranges:
            outer += notable[bisect_left(notable, rows.start) : bisect_left(notable, rows.stop)]
        return outer

    @lazy
    def _outer(self) -> "_Declarations":
        templates: list[LineTemplate] = []
        for rows in self._outer_ranges:
            templates += self.lines.templates[rows.start : rows.stop]
        return _declarations[tuple(templates)]

    @lazy
    def header(self) -> dict[str, str]:
        return self._outer.header.copy()

    @property
    def global_def_infos(self) -> Mapping[str | None, DefInfo | None]:
        return self._outer.def_infos

    @property
    def stage(self) -> str | None:
        """`MESA_SHADER_FRAGMENT`, say."""
        return self.header.get("shader")

    @lazy
    def globals(self) -> dict[str, int]:
        """The row that declares each `&variable` outside the functions."""
        return {name: row for row in self.outer_rows if (name := self.lines.defines[row])}

    @lazy
    def declarations(self) -> dict[str, int]:
        """The row of each `decl_function`."""
        return dict(self._declared)

    @lazy
    def overloaded(self) -> set[str]:
        return {name for name, row in self._declared if row != self.declarations[name]}

    @property
    def _declared(self) -> Iterable[tuple[str, int]]:
        nodes = ((self.lines.templates[row].node, row) for row in self.notable_outer_rows)
        return ((node.name, row) for node, row in nodes if isinstance(node, n.FunctionDecl))

    def declaration(self, function: str) -> n.FunctionDecl | None:
        node = self.lines[self.declarations[function]].node if function in self.declarations else None
        return node if isinstance(node, n.FunctionDecl) else None

    @lazy
    def note_rows(self) -> list[int]:
        """The rows with one of Mesa's `error:` notes."""
        return [row for row in self.lines.notable if self.lines.templates[row].note]

    @lazy
    def releases(self) -> VersionRange:
        """The releases of Mesa that can have printed it."""
        return evident_releases(self.lines.templates, self.is_old_dialect)

    @lazy
    def is_old_dialect(self) -> bool:
        """Whether it is written as before Mesa 23.2: `vec4 32 ssa_1`, `block_0`."""
        for row in chain.from_iterable(function.rows for function in self.functions):
            template = self.lines.templates[row]
            if not template.in_body:
                continue
            if isinstance(template.node, n.Label):
                return template.node.name.startswith("block_")
            if name := self.lines.defines[row] or next(iter(self.lines.uses(row)), None):
                return not name.startswith("%")
        return False

    # ---- Look-ups

    def function_at(self, row: int) -> ParsedFunction | None:
        at = bisect_right(self.functions, row, key=lambda function: function.rows.start)
        return self.functions[at - 1] if at and row in self.functions[at - 1].rows else None

    def function_named(self, name: str) -> ParsedFunction | None:
        return next((function for function in self.functions if function.name == name), None)

    def definition(self, function: ParsedFunction, name: str) -> int | None:
        """The row that defines a value, a register or a `&variable`, as `function` sees it."""
        return function.definitions.get(name, self.globals.get(name))

    def def_info(self, function: ParsedFunction, name: str) -> DefInfo | None:
        if name in self.globals and name not in function.definitions:
            return self.lines.templates[self.globals[name]].def_info
        return function.def_info(name)

    # ---- Between code and the file's text

    def column(self, row: int, column: int) -> int:
        """The file's column for a column of the code."""
        return raw.file_column(self.rows[row], self.lines[row].text, column)

    def code_column(self, row: int, column: int) -> int:
        """The code's column for a column of the file. Negative inside the prefix."""
        return raw.code_column(self.rows[row], self.lines[row].text, column)

    def file_span(self, row: int, span: Span) -> Span:
        start = self.column(row, span.start)
        return Span(start, self.column(row, span.end - 1) + 1 if span.end > span.start else start)

    def span(self, place: Place) -> Span:
        """In the file's columns."""
        return self.file_span(place.row, self.lines[place.row].span(place.role, place.nth))

    @lazy
    def why_read_only(self) -> str | None:
        """Why `render` refuses every edit, if it does."""
        if write_back.is_in_patch(self._source.rows, range(self._start, self._start + len(self.lines))):
            return "this looks like part of a patch, which an edit would corrupt; edit the patched file"
        return "this dump is torn: some of its lines are another thread's" if self.is_torn else None

    def render(self, edit: Edit) -> list[str]:
        """The rows that take the place of the edit's, in its prefix, colour and line end. Raises Refusal."""
        if self.why_read_only:
            raise Refusal(self.why_read_only, edit.row)
        return write_back.render(self.rows, self.lines.texts, edit)

    # ---- New versions

    def apply(self, edits: Iterable[Edit]) -> "ParsedShader":
        """The dump after edits to distinct rows. Raises Refusal."""
        texts: list[str] = []
        rows: list[str] = []
        old, done = self.lines.texts, 0
        for edit in sorted(edits):
            texts += old[done : edit.row] + raw.padded_like(old[edit.row], edit.lines)
            rows += self.rows[done : edit.row] + self.render(edit)
            done = edit.row + 1
        rows += self.rows[done:]
        lines = Lines("\n".join(texts + old[done:]))
        return ParsedShader(lines, outline_functions(lines), raw.Source(rows=rows))

    def spliced(
        self, old: range, new: list[Line], source: raw.Source, stays_whole: Callable[[], bool]
    ) -> "ParsedShader | None":
        """The dump with other lines in place of some rows of a function. Only they have been parsed.

        A brace can move the end of a dump, so then `stays_whole` must tell from the text that it does not.
        """
        function = self.function_at(old.start)
        if function is None or not function.encloses(old) or not all(map(is_body_line, new)):
            return None
        new = [line.past_debug_names(function.debug_names) for line in new]
        lines = self.lines.spliced(old, new)
        splice = Splice(old.start, old.stop, old.start + len(new))
        shader = ParsedShader(lines, [], source, self._start, self.is_piece)
        if function.is_plain(old) and all(map(is_plain_line, new)):
            shader.functions = [each.spliced(lines, splice) for each in self.functions]
        elif stays_whole():
            shader.functions = [ParsedFunction(lines, outline) for outline in outline_functions(lines)]
        if not shader.has_functions_of(self, splice):
            return None
        shader.functions[self.functions.index(function)].inherit_definitions(function, splice)
        shader._spliced_from = weakref.ref(self), splice
        shader.note_rows = splice.all_moved(self.note_rows)
        if "releases" in vars(self) and not (self.is_old_dialect or shader.is_old_dialect):
            gone, come = self.lines.templates[old.start : old.stop], [line.template for line in new]
            if evident_releases(gone, False) == evident_releases(come, False):
                shader.releases = self.releases
        return shader

    def splice_since(self, earlier: "ParsedShader") -> Splice | None:
        """Where they differ. None if other text around the dump has changed how more rows are read."""
        if self._spliced_from and self._spliced_from[0]() is earlier:
            return self._spliced_from[1]
        splice, codes = splice_between(earlier.rows, self.rows), earlier.lines.texts.copy()
        codes[splice.start : splice.old_stop] = self.lines.texts[splice.start : splice.new_stop]
        return splice if codes == self.lines.texts else None

    def has_functions_of(self, earlier: "ParsedShader", splice: Splice) -> bool:
        """Whether each starts and ends on the same line as before a splice inside one of them."""
        return [(each.rows.start, each.rows.stop, each.is_complete) for each in self.functions] == [
            (splice.moved(each.rows.start), splice.moved(each.rows.stop), each.is_complete)
            for each in earlier.functions
        ]


class _Declarations:
    """What the lines outside the functions say. Most passes leave them alone, so dumps share it."""

    def __init__(self, templates: tuple[LineTemplate, ...]) -> None:
        nodes = [template.node for template in reversed(templates)]
        self.header = {node.key: node.value for node in nodes if isinstance(node, n.Field)}
        self.def_infos = {template.defines: template.def_info for template in templates}


_declarations = Memo(_Declarations, 64)


def _read_past_debug_names(lines: Lines, names: dict[str, str], rows: range) -> None:
    for row in rows if names else ():
        if not names.keys().isdisjoint(lines.uses(row)):
            lines.put(row, lines[row].past_debug_names(names))
