"""Cuts a text into sections, at the start of each line that holds a `shader:` header."""

import re
from collections.abc import Iterable, Iterator

from nirls_ir.text.rows import visible
from nirls_ir.text.section import HEADER, Section

_REST_OF_LINE = re.compile(r"[^\r\n]*")


def split_sections(blocks: Iterable[str]) -> list[Section]:
    """Of a text that arrives in blocks of any size. The whole of it is never held twice."""
    sections = []
    pieces: list[str] = []  # of the section that has yet to end
    headed = False
    for block in _whole_lines(blocks):
        cut = 0
        for start in _header_lines(block):
            if text := "".join([*pieces, block[cut:start]]):
                sections.append(Section(text, headed))
            pieces, headed, cut = [], True, start
        pieces.append(block[cut:])
    return [*sections, Section("".join(pieces), headed)]


def _header_lines(text: str) -> Iterator[int]:
    searched = 0
    while (found := text.find(HEADER, searched)) >= 0:
        start = text.rfind("\n", searched, found) + 1
        start = max(start, text.rfind("\r", max(start, searched), found) + 1)
        stage = _REST_OF_LINE.match(text, found + len(HEADER))
        assert stage
        if visible(stage[0]).strip().replace("_", "").isalpha():
            yield start
        searched = stage.end()


def _whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for block in blocks:
        if cut := block.rfind("\n") + 1 or block.rfind("\r") + 1:
            yield "".join([*unfinished, block[:cut]])
            unfinished = []
        unfinished.append(block[cut:])
    yield "".join(unfinished)
