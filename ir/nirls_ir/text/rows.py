"""Rows as a file has them, and the code inside one.

A row's code is what remains once colour codes, the line end and a prefix are gone. Anything after
the code, such as a closing backtick, is blanked rather than cut, so the prefix is as long as the
difference of the two and needs no record.
"""

import re
from collections.abc import Iterable

from nirls_ir.memo import lazy

# Only these end a line, as in LSP: `str.splitlines` knows more.
_ROW = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_INVISIBLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B|[\ufeff\u200b]")


class Source:
    """A text that is split into rows only if someone asks: linting a sound dump does not."""

    def __init__(self, text: str = "", rows: list[str] | None = None) -> None:
        self._text = text
        if rows is not None:
            self.rows = rows

    @lazy
    def rows(self) -> list[str]:
        return split_rows(self._text)


def split_rows(text: str) -> list[str]:
    """Each line with its end."""
    rows = text.splitlines(keepends=True)
    if len(rows) == count_line_ends(text) + (not text.endswith(("\n", "\r"))):
        return rows
    return _ROW.findall(text)


def count_line_ends(text: str) -> int:
    ends = text.count("\n")
    return ends + text.count("\r") - text.count("\r\n") if "\r" in text else ends


def line_end(row: str) -> str:
    return row[len(row.rstrip("\r\n")) :]


def visible(text: str) -> str:
    """The text without colour codes and byte-order marks, its lines ended by a plain newline."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _INVISIBLE.sub("", text) if "\x1b" in text or not text.isascii() else text


def file_column(row: str, code: str, column: int) -> int:
    row = row.rstrip("\r\n")
    if row == code:
        return min(column, len(row))
    column += max(0, len(visible(row)) - len(code))
    for hidden in _INVISIBLE.finditer(row):
        if hidden.start() > column:
            break
        column += len(hidden[0])
    return min(column, len(row))


def code_column(row: str, code: str, column: int) -> int:
    row = row.rstrip("\r\n")
    hidden = sum(
        min(each.end(), column) - each.start() for each in _INVISIBLE.finditer(row) if each.start() < column
    )
    return column - hidden - max(0, len(visible(row)) - len(code))


def padded_like(old: str, new: Iterable[str]) -> list[str]:
    """The codes that stand in place of `old` once `new` are written back."""
    padding = old[len(old.rstrip()) :]
    return [code.rstrip() + padding for code in new]
