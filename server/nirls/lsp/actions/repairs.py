"""Quick fixes for the validity findings that carry one."""

from collections.abc import Iterator
from functools import partial

from nirls.lsp.offers import Offer, Selection
from nirls.lsp.report import as_json
from nirls.lsp.server import Server

_MOST_FIXES = 20


def register(server: Server) -> None:
    server.action_providers.append(_repairs)


def _repairs(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants("quickfix"):
        return
    snapshot, dump = selection.snapshot, selection.dump
    fixable = [(each, each.fix) for each in selection.diagnostics(selection.rows) if each.fix]
    for diagnostic, fix in fixable[:_MOST_FIXES]:
        yield Offer(
            fix.title if len(selection.rows) == 1 else f"{fix.title} (line {diagnostic.location.row + 1})",
            "quickfix",
            partial(snapshot.text_edits, dump, fix.edits),
            fixes=(as_json(snapshot, diagnostic),),
            is_preferred=fix.safe,
        )
