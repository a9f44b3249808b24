"""The text from one `shader:` header up to the next. What it means depends on no other text."""

import re
import weakref
from bisect import bisect_right
from collections import deque
from typing import NamedTuple

from nirls_ir.memo import lazy
from nirls_ir.syntax.lines import Lines, read_line
from nirls_ir.text.outline import outline_functions
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.prefixes import Prefix, cut_prefixes, prefix_like, without_prefix
from nirls_ir.text.rows import Source, count_line_ends, visible
from nirls_ir.text.searching import may_hold_nir, search, without_label_lines

HEADER = "shader: MESA_SHADER_"
_SECTIONS_KEPT_PARSED = 32
# A brace at the start of a line, and no more of the dump after it.
_END_OF_DUMP = re.compile(r"(?<=\n)\}[^\S\n]*(?=\n|\Z)(?!\s*(?:(?:con |div )?block |\}|impl |decl_))")


class Found(NamedTuple):
    row: int  # in the section
    shader: ParsedShader


class _Parsed:
    """What is many times the size of a section's text, and so is kept only for the last few."""

    def __init__(self, text: str | list[str]) -> None:
        self.source = Source(text) if isinstance(text, str) else Source(rows=text)
        self.found: list[Found] | None = None


class SectionEdit(NamedTuple):
    earlier: "weakref.ref[Section]"
    row: int
    text: str  # of the rows that went and of those that came


class Section:
    def __init__(self, text: str | list[str], headed: bool) -> None:
        """Rows are joined only if someone asks for the text: checking an edit does not."""
        self._given = text
        if isinstance(text, str):
            self.text = text
        self.headed = headed
        self.edit: SectionEdit | None = None  # if only its edited lines had to be parsed
        self._kept: _Parsed | None = None

    @lazy
    def text(self) -> str:
        return "".join(self._given)

    @property
    def is_spliced(self) -> bool:
        return self.edit is not None

    @lazy
    def is_ascii(self) -> bool:
        return self.text.isascii()

    @lazy
    def line_ends(self) -> int:
        return count_line_ends(self.text)

    @lazy
    def mentions_nirls(self) -> bool:
        """Whether it may hold a directive."""
        return self.text.rfind("nirls:") >= 0  # twice as fast as `in`

    @lazy
    def prefix(self) -> Prefix | None:
        """What stands before the header, if it is a prefix and not other output glued to it."""
        if not self.headed or self.text.startswith(HEADER):
            return None
        first, second, *_ = [*visible(self.text[:3000]).split("\n", 2), ""]
        prefix = prefix_like(first[: first.rfind(HEADER)])
        return prefix if prefix and prefix.match(second) else None

    @property
    def rows(self) -> list[str]:
        """Each line with its end."""
        return self._parsed.source.rows

    @property
    def found(self) -> list[Found]:
        parsed = self._parsed
        if parsed.found is None:
            parsed.found = self._parse(parsed.source)
        return parsed.found

    @lazy
    def extents(self) -> list[range]:
        """The rows of each dump. A section as Mesa prints it is not parsed for this."""
        is_parsed = self._kept and self._kept.found is not None
        if not is_parsed and self._after_sole_dump is not None:
            return [range(self.line_ends + 1 - self._after_sole_dump.count("\n"))]
        return [range(row, row + len(shader.lines)) for row, shader in self.found]

    def release(self) -> None:
        """For a caller that is done with it: the next section then reuses memory that is still in cache."""
        self._kept = None

    def spliced(self, old: range, new: list[str]) -> "Section":
        """With other rows in place of some. Inside a function, only they are parsed."""
        before, rows = self._parsed, self.rows.copy()
        rows[old.start : old.stop] = new
        gone, come = "".join(self.rows[old.start : old.stop]), "".join(new)
        section = Section(rows, self.headed)
        section.line_ends = self.line_ends + count_line_ends(come) - count_line_ends(gone)
        section.mentions_nirls = self.mentions_nirls or "nirls:" in come
        section.is_ascii = self.is_ascii and come.isascii()
        after = section._parsed
        at = bisect_right(before.found or [], old.start, key=lambda found: found.row) - 1
        if before.found is None or at < 0:
            return section
        start, shader = before.found[at]
        # A row's neighbours help to tell its prefix, so they must be read as before.
        was = self._plain_codes(self.rows, old)
        now = self._plain_codes(rows, range(old.start, old.start + len(new)))
        if was is None or now is None:
            return section
        keeps_end = not (_may_end_dump(was) or _may_end_dump(now))

        def stays_whole() -> bool:
            end = self._after_sole_dump
            return end is not None and (keeps_end or end == section._after_sole_dump)

        lines = list(map(read_line, now[1:-1]))
        if edited := shader.spliced(
            range(old.start - start, old.stop - start), lines, after.source, stays_whole
        ):
            below = [Found(row + len(new) - len(old), each) for row, each in before.found[at + 1 :]]
            after.found = [*before.found[:at], Found(start, edited), *below]
            section.edit = SectionEdit(weakref.ref(self), old.start, gone + come)
            section.prefix = self.prefix
            if keeps_end and "_after_sole_dump" in vars(self):
                section._after_sole_dump = self._after_sole_dump
        return section

    @property
    def _parsed(self) -> _Parsed:
        parsed = self._kept
        if parsed is None:
            parsed = self._kept = _Parsed(self._given)
            _recently_parsed.append(weakref.ref(self))
            if len(_recently_parsed) > _SECTIONS_KEPT_PARSED and (oldest := _recently_parsed.popleft()()):
                oldest._kept = None
        return parsed

    def _plain_codes(self, rows: list[str], edited: range) -> list[str] | None:
        """Of the edited rows and one on either side, if the rows around have only the section's prefix."""
        if not 0 < edited.start <= edited.stop < len(rows):
            return None
        first = max(0, edited.start - 2)
        texts = [visible(row).rstrip("\n") for row in rows[first : edited.stop + 2]]
        codes = [without_prefix(self.prefix, text) for text in texts]
        if any(
            "`" in text or "~~~" in text or (self.prefix and not self.prefix.match(text)) for text in texts
        ):
            return None
        return (
            codes[edited.start - first - 1 : edited.stop - first + 1]
            if cut_prefixes(codes) == codes
            else None
        )

    def _code_if_uniform(self) -> str | None:
        """The code of the section, if each line has the header's prefix or none has one."""
        code = visible(self.text)
        if self.prefix:
            code, lines_with_prefix = self.prefix.subn("", code)
            if lines_with_prefix < self.line_ends:
                return None
        return code if code.startswith(HEADER) and "`" not in code else None

    @lazy
    def _after_sole_dump(self) -> str | None:
        """The code that follows the dump, if a look at the text shows that it is whole and the only one."""
        code = self._code_if_uniform() if self.headed else None
        if code is None:
            return None
        brace = code.find("}")  # many times faster than a search for the pattern
        while brace >= 0 and not (end := _END_OF_DUMP.match(code, brace)):
            brace = code.find("}", brace + 1)
        if brace < 0 or end is None:
            return None
        last_block, after = code[code.rfind("\n", 0, brace - 1) : brace].strip(), code[end.end() :]
        is_whole = last_block.startswith("block ") and last_block.endswith(":")
        return after if is_whole and not may_hold_nir(after) and " errors:\nerror:" not in after else None

    def _parse(self, source: Source) -> list[Found]:
        if (after := self._after_sole_dump) is not None:
            lines = Lines(without_label_lines((self._code_if_uniform() or "").removesuffix(after)))
            return [Found(0, ParsedShader(lines, outline_functions(lines), source))]
        return [
            Found(outline.start, ParsedShader(lines, outline.functions, source, outline.start, is_torn))
            for lines, outline, is_torn in search(visible(self.text), self.headed)
        ]


def _may_end_dump(codes: list[str]) -> bool:
    """Whether `_END_OF_DUMP` can depend on the lines between the first and the last."""
    return not (codes[0].strip() and codes[-1].strip()) or any(code.startswith("}") for code in codes)


_recently_parsed: deque[weakref.ref[Section]] = deque()
