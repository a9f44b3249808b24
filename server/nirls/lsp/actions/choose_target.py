"""A way to pick a target, from the advice that is given while there is none."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.configuration import adopt
from nirls.lsp.offers import QUICK_FIX, CursorArgument, Offer, Selection
from nirls.lsp.server import Server
from nirls_passes.checks import RULES

_CHOOSE_TARGET = "nirls.chooseTarget"


def register(server: Server) -> None:
    server.offer(QUICK_FIX, _offer)
    server.handle_command(_CHOOSE_TARGET, CursorArgument, _choose)


def _offer(selection: Selection) -> Iterator[Offer]:
    snapshot = selection.snapshot
    if snapshot.analysis.target(selection.dump)[0]:
        return
    if advice := selection.to_fix(lambda each: each.code in RULES):
        where = CursorArgument(
            lsp.TextDocumentIdentifier(snapshot.uri), lsp.Position(advice[0].location.row, 0)
        )
        yield Offer.of_command("Pick a target…", _CHOOSE_TARGET, where)._replace(fixes=tuple(advice))


async def _choose(server: Server, params: CursorArgument) -> None:
    """For editors with no picker of their own."""
    analysis = server.snapshot(params.text_document.uri).analysis
    targets = analysis.targets_on_offer(analysis.document.dump_at(params.position.line))
    question = "Check NIR for which back end? To keep it after a restart, set `target` in nirls.toml."
    choices = [lsp.MessageActionItem(each.name) for each in targets]
    asking = lsp.ShowMessageRequestParams(lsp.MessageType.Info, question, choices)
    if chosen := await server.window_show_message_request_async(asking):
        adopt(server, server.preferences._replace(target=chosen.title))
