"""A line of code, and the lines of a dump.

`Lines` keeps columns: a template for each line, and one list of all the value names. That is all that
checking a sound line takes, so a `Line` is made only for a row that someone asks about.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, compress, count
from typing import NamedTuple, TypeVar, overload

from nirls_ir.memo import Memo, lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.shapes import VALUE_NAME, Token, expected_in, parse, tokens_of
from nirls_ir.syntax.templates import LineTemplate, spelling_of

__all__ = ["VALUE_NAME", "Line", "Lines", "Span", "Token", "read_line", "spliced_rows"]

T = TypeVar("T")


class Span(NamedTuple):
    start: int
    end: int


class Line:
    """One line of code, free of any log prefix. Columns are those of `text`."""

    __slots__ = ("_parsed_text", "_statement", "def_info", "defines", "names", "template", "text", "uses")

    def __init__(self, text: str, template: LineTemplate, names: list[str]) -> None:
        if not template.is_shareable:
            template, names = LineTemplate(text, []), []
        self.text = self._parsed_text = text
        self.template = template
        self.names = names
        self.def_info = template.def_info
        # A value, a register, or `&variable`.
        self.defines = names[0] if template.defines_first_name else template.defines
        # The sources in order, then any other register, subscript or `&variable`.
        self.uses = template.named_uses(names, 0)
        self._statement = (
            template.statement
            if names == template.sample_names and (names or text == template.sample)
            else None
        )

    @property
    def statement(self) -> n.Statement:
        if self._statement is None:
            self._statement = parse(self._parsed_text)
        return self._statement

    @property
    def node(self) -> n.Node:
        return self.statement.node if self.names else self.template.node

    @property
    def tokens(self) -> list[Token]:
        """The line's parts in order. A `dest` or `source` comes just before the tokens inside it."""
        tokens = tokens_of(self._parsed_text)
        if isinstance(self.template.node, n.Broken):
            tokens += [Token("value", *name.span()) for name in VALUE_NAME.finditer(self.text)]
        return tokens

    def span(self, role: str = "", index: int = 0) -> Span:
        """Where the `index`th part of this role is. The whole code if there is none."""
        tokens = self.tokens if role == "value" else tokens_of(self._parsed_text, role) if role else []
        spans = [Span(start, end) for found, start, end in tokens if found == role]
        if index < len(spans):
            return spans[index]
        end = len(self.text.rstrip())
        return Span(min(end, len(self.text) - len(self.text.lstrip())), end)

    @property
    def expected(self) -> str:
        """Of a broken line: what should stand at its `error` span."""
        return expected_in(self._parsed_text)

    def replaced(self, span: Span, text: str) -> str:
        return self.text[: span.start] + text + self.text[span.end :]

    def past_debug_names(self, debug_names: Mapping[str, str]) -> "Line":
        """This line, read knowing which suffixes are debug names: `%3.x` may be a name or a swizzle."""
        if debug_names.keys().isdisjoint(self.uses):
            return self
        split = VALUE_NAME.split(self.text)
        for at in range(3 if self.defines else 1, len(split), 2):
            name = debug_names.get(split[at])
            if name and re.match(rf"\.{re.escape(name)}(?!\w)", split[at + 1]):
                split[at + 1] = " " * (len(name) + 1) + split[at + 1][len(name) + 1 :]
        line = _read_line("".join(split))
        line.text = self.text
        return line


def _read_line(text: str) -> Line:
    templates, names = spelling_of(text).read(text)
    return Line(text, templates[0], names)


read_line: Callable[[str], Line] = Memo(_read_line, 30_000).__getitem__


class Lines(Sequence[Line]):
    def __init__(self, code: str) -> None:
        self._code: str | None = code
        head, start = _known_head(code)
        templates, self.names = spelling_of(code).read(code, start)
        self.templates: list[LineTemplate] = head.templates + templates if head else templates
        self.starts: list[int] = (
            head.starts.copy() if head else []
        )  # where each line's names begin in `names`
        self.defines: list[str | None] = head.defines.copy() if head else []  # `Line.defines` for each row
        self.notable: list[int] = head.notable.copy() if head else []
        names, starts, defines, at = self.names, self.starts, self.defines, 0
        for template in templates:
            if template.notable:
                self.notable.append(len(starts))
            starts.append(at)
            defines.append(names[at] if template.defines_first_name else template.defines)
            at += template.name_count
        self._made: dict[int, Line] = {}
        self._put: dict[int, Line] = {}  # those that cannot be made again from their text
        for row in self.notable:
            if not self.templates[row].is_shareable:
                self.put(row, self[row])
        if self._made:
            self.notable = [row for row in self.notable if self.templates[row].notable]

    @lazy
    def texts(self) -> list[str]:
        return (self._code or "").split("\n")

    @lazy
    def odd_rows(self) -> list[int]:
        """Those that cannot be read, or read as a header's field, as much other text does."""
        return _odd_rows(self.templates, 0)

    @lazy
    def may_index_arrays(self) -> bool:
        """A search for one character, many times faster than a look at each template."""
        return self._code is None or "*" in self._code

    def may_use(self, name: str) -> bool:
        """False for a value that was typed in and has no user, which saves a search at each keystroke."""
        return name in self._first_names or name in self._typed_uses

    @lazy
    def _first_names(self) -> set[str]:
        """All that stood here before any splice."""
        return set(self.names).union(*(each.fixed_uses for each in set(self.templates)))

    @lazy
    def _typed_uses(self) -> Counter[str]:
        """Of all other names."""
        return Counter()

    def uses(self, row: int) -> tuple[str, ...]:
        """`Line.uses` for one row."""
        return self.templates[row].named_uses(self.names, self.starts[row])

    def __len__(self) -> int:
        return len(self.templates)

    def __iter__(self) -> Iterator[Line]:
        return map(self.__getitem__, range(len(self.templates)))

    @overload
    def __getitem__(self, row: int) -> Line: ...
    @overload
    def __getitem__(self, row: slice) -> list[Line]: ...
    def __getitem__(self, row: int | slice) -> Line | list[Line]:
        if isinstance(row, slice):
            return list(map(self.__getitem__, range(len(self.templates))[row]))
        line = self._made.get(row)
        if line is None:
            if row < 0:
                return self[range(len(self.templates))[row]]
            template, at = self.templates[row], self.starts[row]
            line = self._made[row] = Line(
                self.texts[row], template, self.names[at : at + template.name_count]
            )
        return line

    def part(self, start: int, stop: int) -> "Lines":
        return self if stop - start == len(self) else Lines("\n".join(self.texts[start:stop]))

    def spliced(self, old: range, new: list[Line]) -> "Lines":
        """A copy with other lines in place of some rows."""
        lines, start, stop = Lines.__new__(Lines), old.start, old.stop
        lines._code = None
        lines._first_names = self._first_names
        come = Counter(name for line in new for name in line.uses if name not in self._first_names)
        lines._typed_uses = self._typed_uses + come - Counter(chain.from_iterable(map(self.uses, old)))
        lines.names, starts = self.names, []  # shared, as it only grows
        for line in new:
            starts.append(len(lines.names))
            lines.names += line.names
        lines.starts = _spliced(self.starts, old, starts)
        lines.texts = _spliced(self.texts, old, [line.text for line in new])
        lines.templates = _spliced(self.templates, old, [line.template for line in new])
        lines.defines = _spliced(self.defines, old, [line.defines for line in new])
        growth = len(new) - len(old)
        notable = [row for row, line in enumerate(new, start) if line.template.notable]
        lines.notable = spliced_rows(self.notable, old, notable, growth)
        odd = _odd_rows([line.template for line in new], start)
        lines.odd_rows = spliced_rows(self.odd_rows, old, odd, growth)
        lines._put = {row + growth * (row >= stop): line for row, line in self._put.items() if row not in old}
        lines._put |= {row: line for row, line in enumerate(new, start) if line._parsed_text != line.text}
        lines._made = lines._put.copy()
        return lines

    def put(self, row: int, line: Line) -> None:
        """Only while the lines are being built."""
        if len(line.names) > self.templates[row].name_count:
            self.starts[row] = len(self.names)
        self.names[self.starts[row] : self.starts[row] + len(line.names)] = line.names
        self.templates[row], self.texts[row], self._made[row] = line.template, line.text, line
        self.defines[row], self._put[row] = line.defines, line


def _known_head(code: str) -> tuple[Lines | None, int]:
    """The lines above the first function, which most passes leave alone, and where the rest starts."""
    end = code.find("\nimpl ")
    if end > 0 and not (head := _heads[code[:end]]).names:
        return head, end + 1
    return None, 0


_heads = Memo(Lines, 64)


def spliced_rows(rows: list[int], old: range, new: list[int], growth: int) -> list[int]:
    """Ascending rows, once `new` stand in place of those among `old`, and the ones below have moved."""
    below = rows[bisect_left(rows, old.stop) :]
    return rows[: bisect_left(rows, old.start)] + new + ([row + growth for row in below] if growth else below)


def _odd_rows(templates: list[LineTemplate], first: int) -> list[int]:
    odd = {each for each in set(templates) if isinstance(each.node, (n.Broken, n.Field))}
    return list(compress(count(first), map(odd.__contains__, templates)))


def _spliced(items: list[T], old: range, new: list[T]) -> list[T]:
    """The same list if nothing changes, as neither is changed again."""
    if items[old.start : old.stop] == new:
        return items
    items = items.copy()
    items[old.start : old.stop] = new
    return items
