"""Quick fixes for the validity diagnostics that carry one."""

from collections.abc import Iterator
from functools import partial

from nirls.lsp.offers import QUICK_FIX, Offer, Selection
from nirls.lsp.server import Server


def register(server: Server) -> None:
    server.offer(QUICK_FIX, _repairs)


def _repairs(selection: Selection) -> Iterator[Offer]:
    for diagnostic in selection.to_fix(lambda each: each.fix is not None):
        assert diagnostic.fix
        edits = partial(selection.snapshot.text_edits, selection.dump, diagnostic.fix.edits)
        yield selection.quick_fix([diagnostic], diagnostic.fix.title, edits, diagnostic.fix.safe)
