"""Removes dead code, and renumbers values."""

from collections.abc import Iterator

from nirls.lsp.caching import while_parsed
from nirls.lsp.offers import REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls_ir.diagnostics import counted
from nirls_ir.tidy.dead_code import remove_dead_code
from nirls_ir.tidy.renumbering import new_names, renumber

_remove_dead_code = while_parsed(remove_dead_code)
_new_names = while_parsed(new_names)


def register(server: Server) -> None:
    server.action_providers.append(_tidyings)


def _tidyings(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(REWRITE):
        return
    snapshot, dump = selection.snapshot, selection.dump
    if removals := _remove_dead_code(dump.shader, snapshot.analysis.opinfo(dump)):
        title = f"Remove dead code ({counted(len(removals), 'instruction')})"
        yield Offer(title, REWRITE, lambda: snapshot.text_edits(dump, removals))
    if any(map(_new_names, dump.shader.functions)):
        yield Offer("Renumber values", REWRITE, lambda: snapshot.text_edits(dump, renumber(dump.shader)))
