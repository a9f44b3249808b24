"""The text from one `shader:` header up to the next. What it means depends on no other text."""

import re
import weakref
from collections import deque
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple

from nirls_ir.model.outline import find_dumps
from nirls_ir.model.shader import Shader
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines, read_line
from nirls_ir.text.margins import Margin, cut_margins, margin_like, may_hold_nir, without_margin
from nirls_ir.text.rows import count_line_ends, split_rows, visible

HEADER = "shader: MESA_SHADER_"
# What Mesa prints after a function, and what it prints when another follows.
_END_OF_FUNCTION = re.compile(
    r"\}(?<=\n\})[^\S\n]*(?:\n|\Z)(?!\s*(?:block |div block |con block |\}|impl |decl_))"
)
_SECTIONS_KEPT_PARSED = 32


class Found(NamedTuple):
    row: int  # in the section
    shader: Shader


class Section:
    def __init__(self, text: str, headed: bool) -> None:
        self.text = text
        self.headed = headed
        self._found: list[Found] | None = None
        # If it came from one replaced instruction: the section before that, and the row.
        self.edited_from: tuple[Section, int] | None = None

    @cached_property
    def line_ends(self) -> int:
        return count_line_ends(self.text)

    @cached_property
    def mentions_nirls(self) -> bool:
        """Whether it may hold a directive."""
        return "nirls:" in self.text

    @property
    def rows(self) -> list[str]:
        """Each line with its end. Kept only while the section is parsed."""
        rows: list[str] | None = self.__dict__.get("_rows")
        if rows is None:
            rows = self.__dict__["_rows"] = split_rows(self.text)
            _keep(self)
        return rows

    @cached_property
    def margin(self) -> Margin | None:
        """What stands before the header, if it is a prefix and not other output glued to it."""
        if not self.headed or self.text.startswith(HEADER):
            return None
        first, second, *_ = [*self._opening(), ""]
        margin = margin_like(first[: first.rfind(HEADER)])
        return margin if margin and margin.match(second) else None

    @cached_property
    def fields(self) -> dict[str, str]:
        """The first fields of the header, which tell one shader from another."""
        codes = [without_margin(self.margin, row) for row in self._opening()]
        codes[0] = codes[0][codes[0].rfind(HEADER) :]
        nodes = [read_line(code).form.node for code in reversed(codes)] if self.headed else []
        return {node.key: node.value for node in nodes if isinstance(node, n.Field)}

    @cached_property
    def extents(self) -> list[range]:
        """The rows of each dump. A section as Mesa prints it is not parsed for this."""
        if self._found is None and (code := self._sole_dump()) is not None:
            return [range(code.count("\n") + 1)]
        return [range(row, row + len(shader.lines)) for row, shader in self.found]

    @property
    def found(self) -> list[Found]:
        found = self._found
        if found is None:
            found = self._found = self._parse()
            _keep(self)
        return found

    def with_row(self, row: int, text: str) -> "Section":
        """The section with one row replaced. Only that row is parsed, if it is and stays an instruction."""
        rows = self.rows.copy()
        old, rows[row] = rows[row], text
        section = Section("".join(rows), self.headed)
        section.__dict__.update(_rows=rows, line_ends=self.line_ends)
        _keep(section)
        for at, (start, shader) in enumerate(found := self._found or []):
            if (
                start <= row < start + len(shader.lines)
                and self._reads_alone(old)
                and self._reads_alone(text)
            ):
                line = read_line(without_margin(self.margin, visible(text).rstrip("\n")))
                if edited := shader.with_instruction(
                    row - start, line, rows[start : start + len(shader.lines)]
                ):
                    section._found = [*found[:at], Found(start, edited), *found[at + 1 :]]
                    section.edited_from, self.edited_from = (self, row), None
        return section

    def _reads_alone(self, row: str) -> bool:
        """Whether the section's margin is all that stands before the row's code."""
        text = visible(row).rstrip("\n")
        if self.margin and not self.margin.match(text):
            return False
        return read_line(without_margin(self.margin, text)).form.in_body

    def _opening(self) -> list[str]:
        return visible(self.text[:3000]).split("\n", 5)[:5]

    def _sole_dump(self) -> str | None:
        """The code of the dump, if a look at the text shows that it is whole and the only one."""
        if not self.headed:
            return None
        code = visible(self.text)
        if self.margin:
            code, lines_with_margin = self.margin.subn("", code)
            if lines_with_margin < code.count("\n"):
                return None
        end = _END_OF_FUNCTION.search(code) if code.startswith(HEADER) else None
        if (
            end is None
            or "`" in code
            or may_hold_nir(tail := code[end.end() :])
            or " errors:\nerror:" in tail
        ):
            return None
        dump = code[: end.end()].removesuffix("\n")
        last_block = dump[dump.rfind("\n", 0, end.start() - 1) : end.start()].strip()
        return dump if last_block.startswith("block ") and last_block.endswith(":") else None

    def _parse(self) -> list[Found]:
        code = self._sole_dump()
        is_sole_dump = code is not None
        if code is None:
            if not may_hold_nir(text := visible(self.text)):
                return []
            code = "\n".join(cut_margins(text.removesuffix("\n").split("\n")))
        lines = Lines(code)
        rows = cache(partial(split_rows, self.text))  # not `self.rows`: a shader must not keep its section
        return [
            Found(start, Shader(lines.part(start, end), functions, partial(_between, rows, start, end)))
            for start, end, functions in find_dumps(lines, whole=is_sole_dump)
        ]

    def forget(self) -> None:
        self._found = self.edited_from = None
        self.__dict__.pop("_rows", None)


def _between(rows: Callable[[], list[str]], start: int, end: int) -> list[str]:
    return rows()[start:end]


_recently_parsed: deque[weakref.ref[Section]] = deque()


def _keep(section: Section) -> None:
    """A parsed section is many times the size of its text, so only the last few stay parsed."""
    reference = weakref.ref(section)
    if reference not in list(_recently_parsed):
        _recently_parsed.append(reference)
    if len(_recently_parsed) > _SECTIONS_KEPT_PARSED and (oldest := _recently_parsed.popleft()()):
        oldest.forget()
