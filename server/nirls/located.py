"""Diagnostics at the rows and columns of a file."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, overload

from nirls_ir.diagnostics import Fix, Severity
from nirls_ir.text.splice import Splice


class Location(NamedTuple):
    """Rows and columns count from 0, and columns in characters of the file."""

    row: int
    start: int
    end: int


class LocatedDiagnostic(NamedTuple):
    """In a section's rows. `shifted` gives it a document's."""

    location: Location
    code: str
    severity: Severity
    message: str
    related: tuple[tuple[Location, str], ...] = ()
    fix: Fix | None = None  # its edits count rows from the start of the dump

    def shifted(self, rows: int) -> "LocatedDiagnostic":
        if not rows:
            return self
        (row, start, end), code, severity, message, related, fix = self
        related = related and tuple((where._replace(row=where.row + rows), words) for where, words in related)
        return LocatedDiagnostic(Location(row + rows, start, end), code, severity, message, related, fix)


_location, _code, _severity = itemgetter(0), itemgetter(1), itemgetter(2)


class DiagnosticList(Sequence[LocatedDiagnostic]):
    """In order. A new line moves thousands of hints, so each is shifted to its row only when it is read."""

    __slots__ = ("_rows", "_unshifted")

    def __init__(self, unshifted: list[LocatedDiagnostic], rows: list[int]) -> None:
        self._unshifted = unshifted
        self._rows = rows

    @staticmethod
    def of(diagnostics: Iterable[LocatedDiagnostic]) -> "DiagnosticList":
        ordered = sorted(diagnostics, key=_location)
        return DiagnosticList(ordered, [each.location.row for each in ordered])

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[LocatedDiagnostic]:
        return map(_at_row, self._unshifted, self._rows)

    @overload
    def __getitem__(self, at: int) -> LocatedDiagnostic: ...
    @overload
    def __getitem__(self, at: slice) -> list[LocatedDiagnostic]: ...
    def __getitem__(self, at: int | slice) -> LocatedDiagnostic | list[LocatedDiagnostic]:
        if isinstance(at, slice):
            return list(map(_at_row, self._unshifted[at], self._rows[at]))
        return _at_row(self._unshifted[at], self._rows[at])

    def count_above(self, row: int) -> int:
        return bisect_left(self._rows, row)

    def by_severity(self) -> dict[Severity, "DiagnosticList"]:
        lists: dict[Severity, DiagnosticList] = {}
        start = 0
        for severity, run in groupby(self._unshifted, _severity):
            own, found = lists.setdefault(severity, DiagnosticList([], [])), list(run)
            own._unshifted += found
            own._rows += self._rows[start : (start := start + len(found))]
        return lists

    def merged(self, others: Sequence[LocatedDiagnostic]) -> "DiagnosticList":
        """At one location, the others come first."""
        if not others:
            return self
        if len(others) > len(self) // 10:
            return DiagnosticList.of([*others, *self])
        merged = DiagnosticList(self._unshifted.copy(), self._rows.copy())
        for each in reversed(others):
            at = bisect_left(merged, each.location, key=_location)
            merged._unshifted.insert(at, each)
            merged._rows.insert(at, each.location.row)
        return merged

    def spliced(self, splice: Splice, outdated: Iterable[int]) -> "DiagnosticList":
        """Without those of the rows that the splice replaced, and of the `outdated` rows after it."""
        later = DiagnosticList(self._unshifted.copy(), splice.all_moved(self._rows))
        del later._unshifted[self.count_above(splice.start) : self.count_above(splice.old_stop)]
        for row in outdated:
            own = slice(later.count_above(row), later.count_above(row + 1))
            del later._unshifted[own], later._rows[own]
        return later

    def summarized(self, summary: Callable[[LocatedDiagnostic, int], LocatedDiagnostic]) -> "DiagnosticList":
        """The first of each code gives way to a summary, which is told how many there are."""
        unshifted, codes = self._unshifted.copy(), list(map(_code, self._unshifted))
        for code in set(codes):
            first = codes.index(code)
            unshifted[first] = summary(unshifted[first], codes.count(code))
        return DiagnosticList(unshifted, self._rows)


def _at_row(diagnostic: LocatedDiagnostic, row: int) -> LocatedDiagnostic:
    return diagnostic.shifted(row - diagnostic.location.row)


NO_DIAGNOSTICS = DiagnosticList([], [])
