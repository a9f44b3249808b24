"""`// nirls: target=NAME` and `// nirls: ignore[code, …]` comments."""

import re
from collections.abc import Container
from typing import NamedTuple

from nirls_ir.text.rows import count_line_ends

_DIRECTIVE = re.compile(r"nirls: *(?:target *= *(?P<target>[\w.-]*)|ignore *\[(?P<codes>[^\]\r\n]*)\])")
_COMMENT_OPENER = re.compile(r"(?://|/\*) *$")


class TargetChoice(NamedTuple):
    row: int
    start: int
    end: int
    name: str


class Directives(NamedTuple):
    targets: tuple[TargetChoice, ...]
    ignored: frozenset[tuple[int, str]]  # row, code

    def unknown_targets(self, known: Container[str]) -> list[TargetChoice]:
        return [choice for choice in self.targets if choice.name not in known]


NO_DIRECTIVES = Directives((), frozenset())


def find_directives(text: str) -> Directives:
    targets, ignored = [], set()
    row = counted = 0
    for found in _DIRECTIVE.finditer(text):
        if not _COMMENT_OPENER.search(text[max(0, found.start() - 8) : found.start()]):
            continue
        row += count_line_ends(text[counted : found.start()])
        counted = found.start()
        if found["codes"] is None:
            line_start = max(text.rfind(end, 0, found.start()) for end in "\r\n") + 1
            targets.append(
                TargetChoice(row, found.start() - line_start, found.end() - line_start, found["target"])
            )
        else:
            ignored |= {(row, code) for code in found["codes"].replace(",", " ").split()}
    return Directives(tuple(targets), frozenset(ignored))
