"""Puts an `Edit` into a file's text. Every edit comes through here.

There is one rule: the text around the NIR survives once, and in order. So a new line copies only
what each line of the dump has, such as a log prefix, and never other code or prose. Where that
cannot be done, the edit is refused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nirls_ir.diagnostics import Edit
from nirls_ir.text.refusal import Refusal
from nirls_ir.text.rows import file_column, line_end, visible

_NEARBY = 4  # a prefix may alternate with others, as a log's levels do
# A mail quote, a comment, a line number, a bullet, or the start of a table cell or a string.
_EVIDENT_PREFIX = re.compile(r"""(?!##)(?:[\s>*#|;:`"'-]|//)*""")
# A time, or nothing but tags such as `MESA: info:` and `[gpu]`.
_LOG_PREFIX = re.compile(r".*\d:\d\d.*|(?>(?>\s*(?:\[[^]]*\]|[^\s:]*:))+)\s*")
_LINE_SUFFIX = re.compile(r"""(?:\\n(?:["'],?\s*)?\\?|<br ?/?>|[|`])?""")

_PATCH_MARK = re.compile(r"[\s>]*(?:\+|-(?![->]| *`)|< |@@ -\d|diff -)")
_HUNK_START = re.compile(r"[\s>]*(?:@@+ -\d|\d[\d,]*[acd]\d[\d,]*$)")
_HUNK_LINE = re.compile(r"[-+<> \\]|$")  # mail programs strip the space from an empty line
_CONTEXT_LINE = re.compile(r"(?>(?:> ?)*) ")


class _Frame(NamedTuple):
    """What a row holds before and after its code, without the line end."""

    head: str
    tail: str

    @property
    def pattern(self) -> "_Frame":
        """Equal for frames that differ only in their numbers, spacing and colours."""
        head = re.sub(r"\b[a-fA-F]*\d\w*", " ", visible(self.head))
        return _Frame(" ".join(head.split()), visible(self.tail).strip())


def render(rows: list[str], codes: Sequence[str], edit: Edit) -> list[str]:
    """The rows that take the place of the edit's row. `rows` and `codes` are a dump's."""
    row, old = rows[edit.row], codes[edit.row]
    if row == old + "\n" and not old[-1:].isspace():  # no text around it, as Mesa prints it
        return [code.rstrip() + "\n" for code in edit.lines]
    ending = line_end(row)
    own = inner = _frame(row, old)
    if own.head or own.tail:
        if len(edit.lines) != 1 or not old.strip():
            inner = _inner_frame(rows, codes, edit)
        if "*" in own.head and _would_end_comment(own, codes, edit):
            raise Refusal("the new code has a `*/`, which would end the comment around it", edit.row)
    # The old code is kept with any colour codes inside it.
    kept = row[len(own.head) : len(row) - len(own.tail) - len(ending)]
    between = inner.tail + (ending or line_end(rows[0]) or "\n")
    last = len(edit.lines) - 1
    return [
        (inner.head if at else own.head)
        + (kept if code == old else code.rstrip())
        + (between if at < last else own.tail + ending)
        for at, code in enumerate(edit.lines)
    ]


def _frame(row: str, code: str) -> _Frame:
    row, length = row.rstrip("\r\n"), len(code.rstrip())
    if row == code:
        return _Frame("", row[length:])
    start = file_column(row, code, 0)
    return _Frame(row[:start], row[file_column(row, code, length - 1) + 1 if length else start :])


def _inner_frame(rows: list[str], codes: Sequence[str], edit: Edit) -> _Frame:
    """What stands on either side of each line end that the edit adds or removes."""
    row = edit.row
    own = _frame(rows[row], codes[row])
    if _can_repeat(rows, codes, row):
        return own
    if edit.lines and codes[row].strip():
        if re.search(r'R"\w*\(\s*$', own.head) and re.match(r'\s*\)\w*"', own.tail):
            return _Frame("", "")  # a C++ raw string may have any number of lines
        # What opens a dump, such as `s = "`, stays on its first line, and what closes it on its last.
        if len(rows) > 1 and row in (0, len(rows) - 1):
            other = row - 1 if row else 1
            usual = _frame(rows[other], codes[other])
            (head, tail), (usual_head, usual_tail) = own.pattern, usual.pattern
            opens = not row and tail == usual_tail and head.endswith(usual_head)
            closes = row and head == usual_head and tail.startswith(usual_tail)
            if (opens or closes) and _can_repeat(rows, codes, other):
                return usual
    fate = "repeated on each new line" if edit.lines else "lost with it"
    raise Refusal(f"other text shares this line, and would be {fate}; copy the NIR to lines of its own", row)


def _can_repeat(rows: list[str], codes: Sequence[str], row: int) -> bool:
    """Whether the row's frame belongs to every line, and says nothing of its own."""
    frame = _frame(rows[row], codes[row])
    pattern = head, tail = frame.pattern
    if not _LINE_SUFFIX.fullmatch(tail) or any((head + tail).count(quote) % 2 for quote in '"`'):
        return False
    if (head + tail).count("|") > 2 and tail.endswith("|"):  # a table with other cells
        return False
    is_evident = _EVIDENT_PREFIX.fullmatch(head)
    if is_evident and "," not in tail:
        return True
    # Two sentences or statements may begin alike, but none stands before a block's label.
    is_logged = _LOG_PREFIX.fullmatch(visible(frame.head)) or any("block " in code for code in codes)
    if not is_evident and (head.endswith(('"', "'", "`")) or not is_logged):
        return False
    nearby = range(max(0, row - _NEARBY), min(len(rows), row + _NEARBY + 1))
    return any(other != row and _frame(rows[other], codes[other]).pattern == pattern for other in nearby)


def _would_end_comment(own: _Frame, codes: Sequence[str], edit: Edit) -> bool:
    is_comment = own.pattern.head.endswith("*")
    return is_comment and any("*/" in code for code in edit.lines) and not any("*/" in code for code in codes)


def is_in_patch(rows: list[str], dump: range) -> bool:
    """Whether a dump, among the rows of its section, is part of a diff's hunk."""
    for row in map(visible, reversed(rows[: dump.start + 1])):
        if _HUNK_START.match(row):
            return True
        if not _HUNK_LINE.match(row):
            break
    first = visible(rows[dump.start])
    if not (_CONTEXT_LINE.match(first) or _PATCH_MARK.match(first)):
        return False
    own = visible("".join(rows[dump.start : dump.stop])).split("\n")[: len(dump)]
    if any(map(_PATCH_MARK.match, own)):
        return True
    if not all(_CONTEXT_LINE.match(row) for row in own if row):
        return False
    # All its lines would be context. Above a header the hunk's start is out of sight, but spacing tells.
    if first.startswith(" shader:") or " " in own:
        return True
    for outward in (range(dump.start - 1, -1, -1), range(dump.stop, len(rows))):
        beyond = (visible(rows[row]) for row in outward)
        if _PATCH_MARK.match(next((row for row in beyond if not _CONTEXT_LINE.match(row)), "")):
            return True
    return False
