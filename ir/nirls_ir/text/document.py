"""A whole text, indexed by dump. It is immutable: an edit gives a new one that shares the rest."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from nirls_ir.memo import Memo, lazy
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.rows import line_end, split_rows, visible
from nirls_ir.text.section import HEADER, Section
from nirls_ir.text.splice import splice_between
from nirls_ir.text.splitting import split_sections

# These open a header, in this order. Reading them must not wait for the parser.
_IDENTITY = re.compile(
    r"shader: (MESA_SHADER_\w+)\s*(?:source_(?:blake3|sha1): (.*)\s*)?(?:name: (.*\S)\s*)?(?:label: (.*\S))?"
)


class Position(NamedTuple):
    row: int
    column: int  # in characters


class Identity(NamedTuple):
    """What a header says about which shader it is, as far as its release prints it."""

    stage: str | None = None
    source_hash: str | None = None
    name: str | None = None
    debug_label: str | None = None  # the application's own name for it


# One object for all the dumps of a shader.
_shared_identity = Memo[tuple[str, ...], Identity](lambda fields: Identity(*fields), 1000)


class Dump(NamedTuple):
    """A dump's place in a document."""

    section: Section
    nth: int  # among the dumps of its section
    section_row: int
    above: Section | None

    @property
    def shader(self) -> ParsedShader:
        """Parsed on first use."""
        return self.section.found[self.nth].shader

    @property
    def rows(self) -> range:
        extent = self.section.extents[self.nth]
        return range(self.section_row + extent.start, self.section_row + extent.stop)

    @property
    def row(self) -> int:
        """Add it to a row of `shader` to get a row of the document."""
        return self.rows.start

    @property
    def is_headed(self) -> bool:
        return self.section.headed and self.section.extents[self.nth].start == 0

    @property
    def opening(self) -> str:
        """The code of its first few lines, without parsing them. Empty if it has no header."""
        return self.without_prefixes(self.section.text[:1000]) if self.is_headed else ""

    @property
    def identity(self) -> Identity:
        found = _IDENTITY.search(self.opening)
        return _shared_identity[found.groups()] if found else Identity()

    def without_prefixes(self, text: str) -> str:
        prefix = self.section.prefix
        return prefix.sub("", visible(text)) if prefix else visible(text)


class Document:
    def __init__(self, text: str | list[Section]) -> None:
        self.sections = split_sections([text]) if isinstance(text, str) else text

    @property
    def text(self) -> str:
        return "".join(section.text for section in self.sections)

    @lazy
    def section_rows(self) -> list[int]:
        """The first row of each section, then the last row of the text."""
        return [0, *accumulate(section.line_ends for section in self.sections)]

    @property
    def row_count(self) -> int:
        """As an editor counts: a final line end starts one more, empty row."""
        return self.section_rows[-1] + 1

    def section_number(self, row: int) -> int:
        return max(0, bisect_right(self.section_rows, row, hi=len(self.sections)) - 1)

    def row(self, row: int) -> str:
        """A line with its end. Empty past the end of the text."""
        number = self.section_number(row)
        rows, at = self.sections[number].rows, row - self.section_rows[number]
        return rows[at] if 0 <= at < len(rows) else ""

    # ---- Dumps

    def dumps_in(self, number: int) -> list[Dump]:
        section, above = self.sections[number], self.sections[number - 1] if number else None
        return [Dump(section, nth, self.section_rows[number], above) for nth in range(len(section.extents))]

    @lazy
    def dumps(self) -> list[Dump]:
        return [dump for number in range(len(self.sections)) for dump in self.dumps_in(number)]

    def dump_at(self, row: int) -> Dump | None:
        """Looks at one section only, so it is quick in any log."""
        return next((dump for dump in self.dumps_in(self.section_number(row)) if row in dump.rows), None)

    # ---- New versions

    def edited(self, start: Position, end: Position, text: str) -> "Document":
        """With a range replaced. Positions past the end of a line or of the text are moved back to it."""
        start, end = sorted((self._clamped(start), self._clamped(end)))
        first, last = self.section_number(start.row), self.section_number(end.row)
        new = self.row(start.row)[: start.column] + text + self.row(end.row)[end.column :]
        offset = start.row - self.section_rows[first]
        section = self.sections[first]
        if first == last and HEADER not in new:
            old_rows, new_rows = section.rows[offset : offset + end.row - start.row + 1], split_rows(new)
            # A new line end may pair with the one beside it, as `\r` and `\n`.
            is_apart = not new.endswith("\r") and not (
                new.startswith("\n") and self.row(start.row - 1).endswith("\r")
            )
            if old_rows and new_rows and is_apart and not any(HEADER in row for row in old_rows):
                splice = splice_between(old_rows, new_rows)
                rows = range(offset + splice.start, offset + splice.old_stop)
                document = self._spliced(
                    first, first + 1, [section.spliced(rows, new_rows[splice.start : splice.new_stop])]
                )
                if document.sections[first].line_ends == section.line_ends:
                    document.section_rows = self.section_rows
                return document
        above = "".join(self.sections[first].rows[:offset])
        below = "".join(self.sections[last].rows[end.row - self.section_rows[last] + 1 :])
        sections = split_sections([above + new + below])
        if first and not (sections[0].headed and offset):  # the header went, or may have moved
            first -= 1
            sections = split_sections([self.sections[first].text + above + new + below])
        return self._spliced(first, last + 1, sections)

    def with_shaders(self, shaders: Mapping[Dump, ParsedShader]) -> "Document":
        """With some dumps replaced by new versions of them."""
        texts: dict[Section, list[str]] = {}
        for dump in sorted(shaders, key=lambda dump: dump.row, reverse=True):
            extent = dump.section.extents[dump.nth]
            if dump.section not in texts:
                texts[dump.section] = dump.section.rows.copy()
            texts[dump.section][extent.start : extent.stop] = shaders[dump].rows
        return Document(
            [Section("".join(texts[each]), each.headed) if each in texts else each for each in self.sections]
        )

    def _clamped(self, position: Position) -> Position:
        row = max(0, min(position.row, self.row_count - 1))
        text = self.row(row)
        length = len(text) - len(line_end(text))
        return Position(row, length if position.row > row else max(0, min(position.column, length)))

    def _spliced(self, start: int, stop: int, sections: list[Section]) -> "Document":
        return Document(self.sections[:start] + sections + self.sections[stop:])
