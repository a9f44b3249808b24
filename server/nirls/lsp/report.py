"""Picks the diagnostics that are published, and writes them as JSON.

This runs at each keystroke, so it keeps what it made for the last version, and little else.
"""

import json
from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from nirls.checking import LocatedDiagnostic, Location
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json, lsp_range
from nirls.printable import printable
from nirls_ir.diagnostics import Severity

SEVERITIES: dict[Severity, int] = {"error": 1, "warning": 2, "info": 3, "hint": 4}
# Advice can run to thousands of lines, and an editor would have to take them all in at each keystroke.
_MOST_ADVICE: dict[Severity, int] = {"info": 100, "hint": 100}


class _Sorted(NamedTuple):
    """The diagnostics of one section."""

    found: list[LocatedDiagnostic]
    by_severity: dict[Severity, list[LocatedDiagnostic]]


class Reporter:
    """For the versions of one document."""

    def __init__(self) -> None:
        self._sorted: dict[int, _Sorted] = {}  # by the identity of the list, which it keeps alive
        self._encoded: dict[tuple[int, LocatedDiagnostic], str] = {}

    def encode(self, snapshot: Snapshot, limit: int) -> str:
        """The gravest `limit` findings, and one that says how many more there are."""
        sections = self._sort(snapshot)
        known, self._encoded = self._encoded, {}
        texts: list[str] = []
        left_out: Counter[Severity] = Counter()
        for severity in SEVERITIES:
            found = [(number, each[severity]) for number, each in sections if severity in each]
            room = min(limit - len(texts), _MOST_ADVICE.get(severity, limit))
            chosen = _nearest_to_edit(snapshot, found, room)
            left_out[severity] = sum(len(each) for _, each in found) - sum(len(each) for _, each in chosen)
            for number, diagnostics in chosen:
                texts += self._encode_section(snapshot, number, diagnostics, known)
        if left_out.total():
            texts.append(json.dumps(_overflow(+left_out)))
        return f"[{','.join(texts)}]"

    def _sort(self, snapshot: Snapshot) -> list[tuple[int, dict[Severity, list[LocatedDiagnostic]]]]:
        known, self._sorted = self._sorted, {}
        sections = []
        for number, found in snapshot.analysis.reports():
            each = self._sorted[id(found)] = known.get(id(found)) or _Sorted(found, _by_severity(found))
            sections.append((number, each.by_severity))
        return sections

    def _encode_section(
        self,
        snapshot: Snapshot,
        number: int,
        found: list[LocatedDiagnostic],
        known: dict[tuple[int, LocatedDiagnostic], str],
    ) -> list[str]:
        first_row = snapshot.document.section_rows[number]
        # Elsewhere, equal columns need not be equal code units.
        is_ascii = snapshot.document.sections[number].text.isascii()
        texts = []
        for diagnostic in found:
            key = first_row, diagnostic
            text = known.get(key) if is_ascii else None
            text = text or json.dumps(as_json(snapshot, diagnostic.shifted(first_row)), separators=(",", ":"))
            if is_ascii:
                self._encoded[key] = text
            texts.append(text)
        return texts


def as_json(snapshot: Snapshot, diagnostic: LocatedDiagnostic) -> Json:
    """Of a diagnostic in the document's rows."""
    encoded = {
        "range": _range(snapshot, diagnostic.location),
        "severity": SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": "nirls",
        "message": printable(diagnostic.message),
    }
    if diagnostic.related:
        encoded["relatedInformation"] = [
            {"location": {"uri": snapshot.uri, "range": _range(snapshot, where)}, "message": printable(words)}
            for where, words in diagnostic.related
        ]
    return encoded


def _range(snapshot: Snapshot, location: Location) -> Json:
    row, start, end = location
    document = snapshot.document
    if not document.sections[document.section_number(row)].text.isascii():
        start, end = (snapshot.encoding.units(document.row(row), column) for column in (start, end))
    return lsp_range(row, start, row, end)


def _by_severity(found: list[LocatedDiagnostic]) -> dict[Severity, list[LocatedDiagnostic]]:
    groups: dict[Severity, list[LocatedDiagnostic]] = {severity: [] for severity in SEVERITIES}
    for each in found:
        groups[each.severity].append(each)
    return {severity: group for severity, group in groups.items() if group}


def _nearest_to_edit(
    snapshot: Snapshot, found: list[tuple[int, list[LocatedDiagnostic]]], room: int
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
            own_row = row - snapshot.document.section_rows[number]
            above += bisect_left(diagnostics, own_row, key=lambda each: each.location.row)
    skip = max(0, min(above - room // 2, total - room))
    chosen = []
    for number, diagnostics in found:
        if taken := diagnostics[skip : skip + room]:
            chosen.append((number, taken))
        skip, room = max(0, skip - len(diagnostics)), room - len(taken)
    return chosen


def _overflow(left_out: Counter[Severity]) -> Json:
    total = left_out.total()
    counts = ", ".join(f"{count:,} {severity}{'s' * (count > 1)}" for severity, count in left_out.items())
    return {
        "range": lsp_range(0, 0, 0, 0),
        "severity": min(SEVERITIES["info"], *(SEVERITIES[severity] for severity in left_out)),
        "code": "more-findings",
        "source": "nirls",
        "message": f"{total:,} more {'findings are' if total > 1 else 'finding is'} not shown ({counts})",
    }
