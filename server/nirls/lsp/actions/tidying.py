"""Removes dead code, and renumbers values."""

from collections.abc import Iterator

from nirls.lsp.offers import Offer, Selection
from nirls.lsp.server import Server
from nirls_ir.tidy.dead_code import remove_dead_code
from nirls_ir.tidy.renumbering import new_names, renumber

_KIND = "refactor.rewrite"


def register(server: Server) -> None:
    server.action_providers.append(_tidyings)


def _tidyings(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(_KIND):
        return
    snapshot, dump = selection.snapshot, selection.dump
    if removals := remove_dead_code(dump.shader, snapshot.analysis.opinfo(dump)):
        title = f"Remove dead code ({len(removals):,} instruction{'s' * (len(removals) > 1)})"
        yield Offer(title, _KIND, lambda: snapshot.text_edits(dump, removals))
    if any(map(new_names, dump.shader.functions)):
        yield Offer("Renumber values", _KIND, lambda: snapshot.text_edits(dump, renumber(dump.shader)))
