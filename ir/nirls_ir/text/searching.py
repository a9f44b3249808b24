"""Finds the dumps in text that is not simply one dump as Mesa prints it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines
from nirls_ir.text.outline import DumpOutline, find_dumps, is_abridged, is_header
from nirls_ir.text.prefixes import NIR_START, cut_prefixes
from nirls_ir.text.tearing import torn_dumps

# Each line with `NIR_START` has one of these. They start with a literal, so they are found many times faster.
_HINTS = (r"%\d", r"ssa_\d", r"@\w+\s\(", r"impl\s", r"block\s+b", "decl_", r"intrinsic\s", "MESA_SHADER_")
# How many lines without certain NIR are still read: around a fragment, and after the start of a function.
_NEAR_FRAGMENT, _NEAR_FUNCTION = 30, 2000
# An application's label is printed as it is. The fields that can follow it show where it ends.
_LABEL_LINES = re.compile(
    r"\n[ \t]*label: .*\n((?:.*\n){0,200}?)"
    r"(?=[ \t]*(?:(?:internal|stage|inputs|local-size|workgroup-size|[a-z]+_\w+): |decl_))"
)
_COMMENT = re.compile(r"\s*(?:/?\*|//|#)[\s*/#!]*")


class Located(NamedTuple):
    lines: Lines
    outline: DumpOutline  # in the rows of the text
    is_torn: bool = False


def search(text: str, has_header: bool) -> Iterator[Located]:
    """The text is `visible`. Only the lines near NIR are parsed, so it may be a log of any length."""
    row = counted = 0
    for start, end in _stretches(text):
        row, counted = row + text.count("\n", counted, start), start
        rows = text[start:end].removesuffix("\n").split("\n")
        yield from _dumps_in(rows, row, has_header)


def may_hold_nir(text: str) -> bool:
    return next(_nir_lines(text), None) is not None


def without_label_lines(code: str) -> str:
    """Blanks the lines of a `label:` after its first."""
    if (label := code.find("label: ", 0, 2000)) < 0:
        return code
    found = _LABEL_LINES.search(code, max(0, code.rfind("\n", 0, label)))
    return (
        code[: found.start(1)] + "\n" * found[1].count("\n") + code[found.end() :]
        if found and found[1]
        else code
    )


@lru_cache
def _patterns() -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    return re.compile(NIR_START), [re.compile(f"{hint}.*") for hint in _HINTS]


def _nir_lines(text: str) -> Iterator[int]:
    """Where the lines with NIR start, in no order."""
    if not any(map(text.__contains__, ("%", "ssa_", "@", "impl", "block", "decl_", "intrinsic", "MESA_"))):
        return  # as between the dumps of a log, which then needs no pattern compiled
    nir_start, hints = _patterns()
    for hint in hints:
        for found in hint.finditer(text):
            start = text.rfind("\n", 0, found.start()) + 1
            if nir_start.search(text, max(start, found.start() - 100), found.end()):
                yield start


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The runs of lines with NIR, each with the lines around it."""
    starts = sorted(set(_nir_lines(text)))
    at = end = 0
    while at < len(starts):
        start, reach = starts[at], _NEAR_FRAGMENT
        while True:
            line = text[starts[at] : _lines_below(text, starts[at], 1)]
            if "impl" in line or "MESA_SHADER_" in line:
                reach = _NEAR_FUNCTION
            at += 1
            if at == len(starts) or text.count("\n", starts[at - 1], starts[at]) > reach + _NEAR_FRAGMENT:
                break
        for _ in range(_NEAR_FRAGMENT):
            start = max(end, text.rfind("\n", end, max(end, start - 1)) + 1)
        end = _lines_below(text, starts[at - 1], reach)
        yield start, end


def _lines_below(text: str, start: int, count: int) -> int:
    for _ in range(count):
        start = text.find("\n", start) + 1 or len(text)
    return start


def _dumps_in(rows: list[str], first_row: int, has_header: bool) -> Iterator[Located]:
    lines = Lines(without_label_lines("\n".join(cut_prefixes(rows))))

    def prefix_of(row: int) -> str:
        return rows[row][: len(rows[row]) - len(lines.texts[row])]

    dumps = [
        dump
        for dump in find_dumps(lines, prefix_of)
        if not (
            _is_mention(lines, dump, prefix_of(dump.start))
            or _is_sketch(lines, dump, prefix_of(dump.end - 1))
            or _is_rust(lines, dump)
        )
    ]
    torn = {dump.start for dump in torn_dumps(lines, dumps, has_header and not first_row)}
    for dump in dumps:
        outline = dump._replace(start=first_row + dump.start, end=first_row + dump.end)
        yield Located(lines.part(dump.start, dump.end), outline, dump.start in torn)


def _is_mention(lines: Lines, dump: DumpOutline, prefix: str) -> bool:
    """Whether it is prose or a table that speaks of a header."""
    if dump.functions or not is_header(lines[dump.start]):
        return False
    head, *rest = lines[dump.start : dump.end]
    if any(isinstance(line.node, (n.Variable, n.FunctionDecl)) for line in rest):
        return False
    is_quoted = any(mark in prefix[-2:] for mark in "`|\"'")
    is_lone = not any(isinstance(line.node, n.Field) for line in rest)
    return is_quoted or len(head.text.split()) > 2 or (is_lone and bool(prefix.strip()))


def _is_rust(lines: Lines, dump: DumpOutline) -> bool:
    """It has `impl NAME {` too, and some of Mesa's compilers are written in it."""
    opening = "\n".join(lines.texts[dump.start : dump.start + _NEAR_FRAGMENT])
    return isinstance(lines[dump.start].node, n.Impl) and "block " not in opening and " fn " in opening


def _is_sketch(lines: Lines, dump: DumpOutline, prefix: str) -> bool:
    """Whether it is pseudo-code: a fragment in a comment, that no Mesa would print."""
    own = lines[dump.start : dump.end] if _COMMENT.fullmatch(prefix) else []
    if not own or is_header(own[0]) or any(function.closed for function in dump.functions):
        return False
    names = [line.defines for line in own if line.defines]
    is_misspelt = any(
        isinstance(line.node, (n.Broken, n.ParallelCopy)) and not is_abridged(line) for line in own
    )
    return not dump.functions or is_misspelt or len(set(names)) < len(names)
