"""Picks the diagnostics that are published.

This runs at each keystroke, so it keeps what it made for the last version, and little else.
"""

from collections import Counter
from typing import NamedTuple

from lsprotocol import types as lsp

from nirls.located import DiagnosticList, LocatedDiagnostic, Location
from nirls.lsp.connection import RepeatedDiagnostic
from nirls.lsp.snapshot import Snapshot, lsp_range
from nirls.printable import printable
from nirls_ir.diagnostics import Severity

SEVERITIES: dict[Severity, lsp.DiagnosticSeverity] = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "info": lsp.DiagnosticSeverity.Information,
    "hint": lsp.DiagnosticSeverity.Hint,
}
# Advice can run to thousands of lines, and an editor would have to take them all in at each keystroke.
_MOST_ADVICE: dict[Severity, int] = {"info": 100, "hint": 100}


class _Sorted(NamedTuple):
    """The diagnostics of one section."""

    found: DiagnosticList
    by_severity: dict[Severity, DiagnosticList]


class Reporter:
    """For the versions of one document."""

    def __init__(self, with_related: bool) -> None:
        self._with_related = with_related
        self._sorted: dict[int, _Sorted] = {}  # by the identity of the list, which it keeps alive
        self._made: dict[tuple[int, LocatedDiagnostic], lsp.Diagnostic] = {}

    def report(self, snapshot: Snapshot, limit: int) -> list[lsp.Diagnostic]:
        """The gravest `limit` diagnostics, and one that says how many more there are."""
        sections = self._sort(snapshot)
        known, self._made = self._made, {}
        published: list[lsp.Diagnostic] = []
        left_out: Counter[Severity] = Counter()
        for severity in SEVERITIES:
            found = [(number, each[severity]) for number, each in sections if severity in each]
            room = min(limit - len(published), _MOST_ADVICE.get(severity, limit))
            chosen = _nearest_to_edit(snapshot, found, room)
            left_out[severity] = sum(len(each) for _, each in found) - sum(len(each) for _, each in chosen)
            for number, diagnostics in chosen:
                published += self._convert(snapshot, number, diagnostics, known)
        if left_out.total():
            published.append(_overflow(+left_out))
        return published

    def _sort(self, snapshot: Snapshot) -> list[tuple[int, dict[Severity, DiagnosticList]]]:
        known, self._sorted = self._sorted, {}
        sections = []
        for number, found in snapshot.analysis.reports():
            each = self._sorted[id(found)] = known.get(id(found)) or _Sorted(found, found.by_severity())
            sections.append((number, each.by_severity))
        return sections

    def _convert(
        self,
        snapshot: Snapshot,
        number: int,
        found: list[LocatedDiagnostic],
        known: dict[tuple[int, LocatedDiagnostic], lsp.Diagnostic],
    ) -> list[lsp.Diagnostic]:
        first_row = snapshot.document.section_rows[number]
        # Elsewhere, equal columns need not be equal code units.
        is_ascii = snapshot.document.sections[number].is_ascii
        published = []
        for diagnostic in found:
            key = first_row, diagnostic
            made = known.get(key) if is_ascii else None
            made = made or to_lsp(snapshot, diagnostic.shifted(first_row), self._with_related)
            if is_ascii:
                self._made[key] = made
            published.append(made)
        return published


def to_lsp(snapshot: Snapshot, diagnostic: LocatedDiagnostic, with_related: bool = False) -> lsp.Diagnostic:
    """Of a diagnostic in the document's rows."""
    related = [
        lsp.DiagnosticRelatedInformation(
            lsp.Location(snapshot.uri, _range(snapshot, where)), printable(words)
        )
        for where, words in (diagnostic.related if with_related else ())
    ]
    return RepeatedDiagnostic(
        _range(snapshot, diagnostic.location),
        printable(diagnostic.message),
        SEVERITIES[diagnostic.severity],
        diagnostic.code,
        source="nirls",
        related_information=related or None,
    )


def _range(snapshot: Snapshot, location: Location) -> lsp.Range:
    row, start, end = location
    document = snapshot.document
    if not document.sections[document.section_number(row)].is_ascii:
        start, end = (snapshot.encoding.units(document.row(row), column) for column in (start, end))
    return lsp_range(row, start, row, end)


def _nearest_to_edit(
    snapshot: Snapshot, found: list[tuple[int, DiagnosticList]], room: int
) -> list[tuple[int, list[LocatedDiagnostic]]]:
    """A run of at most `room` of them around the latest edit, so what was just typed is never left out."""
    row = snapshot.edited_row or 0
    edited = snapshot.document.section_number(row)
    above = total = 0
    for number, diagnostics in found:
        total += len(diagnostics)
        if number < edited:
            above = total
        elif number == edited:
            above += diagnostics.count_above(row - snapshot.document.section_rows[number])
    skip = max(0, min(above - room // 2, total - room))
    chosen = []
    for number, diagnostics in found:
        if taken := diagnostics[skip : skip + room]:
            chosen.append((number, taken))
        skip, room = max(0, skip - len(diagnostics)), room - len(taken)
    return chosen


def _overflow(left_out: Counter[Severity]) -> lsp.Diagnostic:
    total = left_out.total()
    counts = ", ".join(f"{count:,} {severity}{'s' * (count > 1)}" for severity, count in left_out.items())
    return lsp.Diagnostic(
        lsp_range(0, 0, 0, 0),
        f"{total:,} more {'diagnostics are' if total > 1 else 'diagnostic is'} not shown ({counts})",
        min(SEVERITIES["info"], *(SEVERITIES[severity] for severity in left_out)),
        "more-findings",
        source="nirls",
    )
