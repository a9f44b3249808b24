"""Rows as a file has them, and the code inside one.

A row's code is what remains once colour codes, the line end and a prefix are gone. Anything after
the code, such as a closing backtick, is blanked rather than cut, so the prefix is as long as the
difference of the two and needs no record.
"""

import re

# Only these end a line, as in LSP: `str.splitlines` knows more.
_ROW = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_INVISIBLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B|[\ufeff\u200b]")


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


def with_codes(row: str, old: str, codes: tuple[str, ...], fallback_end: str) -> list[str]:
    """A row for each code, between what stood before and after the old one."""
    length = len(old.rstrip())
    start = file_column(row, old, 0)
    end = file_column(row, old, length - 1) + 1 if length else start
    head, tail, ending = row[:start], row[end:], line_end(row) or fallback_end
    # A C++ raw string opens and closes once, however many lines it has.
    later_head = "" if 'R"' in head else head
    earlier_tail = ("" if re.match(r'\s*\)\w*"', tail) else tail.rstrip("\r\n")) + ending
    rows = []
    for at, code in enumerate(codes):
        # The old code is kept with any colour codes inside it.
        middle = row[start:end] if code == old else code.rstrip()
        rows.append((later_head if at else head) + middle + (earlier_tail if at + 1 < len(codes) else tail))
    return rows


def padded_like(old: str, new: str) -> str:
    """The code that the row has after `with_codes`."""
    return new.rstrip() + old[len(old.rstrip()) :]
