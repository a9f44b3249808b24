"""`source.fixAll`: each safe repair in the document, and the lowering of what a chosen target refuses.

Editors run it on saving, so it makes no guess and follows no mere advice.
"""

from collections.abc import Iterator
from contextlib import suppress

from nirls.checking import Diagnostic
from nirls.lsp.offers import Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json
from nirls_ir.findings import Edit
from nirls_ir.text.document import Dump
from nirls_passes.checks import RULES
from nirls_passes.driver import Refusal, lower_for_target

_KIND = "source.fixAll"


def register(server: Server) -> None:
    server.action_providers.append(_fix_all)


def _fix_all(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(_KIND):
        return
    snapshot = selection.snapshot
    # Unless it is asked for by name, a move of the cursor must not check a whole log.
    dumps = snapshot.document.dumps if selection.kinds else [selection.dump]
    if any(_fixable(snapshot, dump) for dump in dumps):
        yield Offer("Fix all in this file", _KIND, lambda: _all_edits(snapshot))


def _fixable(snapshot: Snapshot, dump: Dump) -> list[Diagnostic]:
    found = [
        each for each in snapshot.diagnostics(dump) if each.code in RULES or (each.fix and each.fix.safe)
    ]
    has_target = bool(found) and snapshot.analysis.target(dump)[0] is not None
    return [each for each in found if each.fix or has_target]


def _all_edits(snapshot: Snapshot) -> list[Json]:
    return [
        edit for dump in snapshot.document.dumps for edit in snapshot.text_edits(dump, _edits(snapshot, dump))
    ]


def _edits(snapshot: Snapshot, dump: Dump) -> list[Edit]:
    """Of two fixes that touch one row, the second is left for the next time."""
    found = _fixable(snapshot, dump)
    fixes = [each.fix.edits for each in found if each.fix]
    rows = {each.location.row + dump.section_row - dump.row for each in found if not each.fix}
    if rows and (target := snapshot.analysis.target(dump)[0]):
        with suppress(Refusal):
            fixes.append(lower_for_target(dump.shader, target, snapshot.analysis.opinfo(dump), rows).edits)
    edits: dict[int, Edit] = {}
    for fix in fixes:
        if not any(edit.row in edits for edit in fix):
            edits.update((edit.row, edit) for edit in fix)
    return list(edits.values())
