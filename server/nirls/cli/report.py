"""What `nirls lint` found in a file, in the terms that every format shares."""

from typing import NamedTuple

from nirls.located import LocatedDiagnostic, Location
from nirls_ir.diagnostics import Severity
from nirls_ir.text.rows import visible

_LONGEST_QUOTE = 160


class Spot(NamedTuple):
    """Lines and columns count from 1, and `end_column` is the first one past the span."""

    line: int
    column: int
    end_column: int
    # The line in three parts, without colour codes and cut to what fits a report.
    before: str
    marked: str
    after: str


class Entry(NamedTuple):
    spot: Spot
    code: str
    severity: Severity
    message: str
    related: tuple[tuple[Spot, str], ...]
    fixable: bool


class FileReport(NamedTuple):
    path: str
    entries: list[Entry]
    dumps: int = 0
    failure: str | None = None  # why the file could not be checked, or its fixes not saved
    remarks: tuple[str, ...] = ()


def entry(diagnostic: LocatedDiagnostic, rows: list[str], first_row: int) -> Entry:
    """For a diagnostic of the section that has these rows and starts at `first_row`."""

    def spot(location: Location) -> Spot:
        row, start, end = location
        text = rows[row].rstrip("\r\n") if row < len(rows) else ""
        before, marked, after = visible(text[:start]), visible(text[start:end]), visible(text[end:])
        if len(before) > _LONGEST_QUOTE:
            before = "..." + before[-_LONGEST_QUOTE:]
        return Spot(first_row + row + 1, start + 1, end + 1, before, _shortened(marked), _shortened(after))

    return Entry(
        spot(diagnostic.location),
        diagnostic.code,
        diagnostic.severity,
        diagnostic.message,
        tuple((spot(location), words) for location, words in diagnostic.related),
        diagnostic.fix is not None and diagnostic.fix.safe,
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
