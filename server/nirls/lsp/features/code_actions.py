"""Lists what the providers offer, and works out the edits of the one that is chosen.

Nothing is kept between the two: an action's `data` says how to ask its provider again.
"""

from collections.abc import Awaitable, Iterator
from contextlib import suppress

from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from nirls.errors import UserError
from nirls.lsp.offers import FIX_ALL, REWRITE, Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json, optional, required
from nirls.printable import printable

_KINDS = ["quickfix", "refactor", REWRITE, "source", FIX_ALL]


def register(server: Server) -> None:
    options = {"codeActionKinds": _KINDS, "resolveProvider": True}
    server.handle("textDocument/codeAction", _list_actions, codeActionProvider=options)
    server.handle("codeAction/resolve", _resolve)


def _list_actions(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)
    rows = snapshot.rows(params)
    kinds = tuple(map(str, optional(params, "context.only", list) or ()))
    can_resolve = server.accepts("textDocument.codeAction.resolveSupport.properties", "edit")
    data = {"uri": snapshot.uri, "serial": snapshot.serial, "start": rows.start, "stop": rows.stop}

    def actions(selection: Selection) -> Iterator[Json]:
        for number, provider in enumerate(selection.progress.over(server.action_providers)):
            for nth, offer in enumerate(selection.progress.over(list(provider(server, selection)))):
                if not selection.wants(offer.kind):
                    continue
                if offer.edits is None:
                    yield _as_json(offer)
                elif can_resolve:
                    place = {"provider": number, "kind": offer.kind, "nth": nth}
                    yield {**_as_json(offer), "data": {**data, **place}}
                else:
                    with suppress(UserError):  # a pass that refuses is not offered
                        yield {**_as_json(offer), "edit": server.workspace_edit(snapshot, offer.edits())}

    def work(progress: Progress) -> list[Json]:
        selection = _selection(snapshot, rows, kinds, progress)
        return list(actions(selection)) if selection else []

    return server.in_background("Finding code actions", work, params)


def _resolve(server: Server, action: Json) -> Json | Awaitable[Json]:
    if optional(action, "data", dict) is None:
        return action
    snapshot = server.documents.get(required(action, "data.uri", str))
    if snapshot is None or snapshot.serial != required(action, "data.serial", int):
        raise JsonRpcContentModified("the document has changed since this action was offered")
    number, nth = required(action, "data.provider", int), required(action, "data.nth", int)
    rows = range(required(action, "data.start", int), required(action, "data.stop", int))
    kinds = (required(action, "data.kind", str),)

    def work(progress: Progress) -> list[Json]:
        selection = _selection(snapshot, rows, kinds, progress)
        if selection and number in range(len(server.action_providers)):
            for at, offer in enumerate(server.action_providers[number](server, selection)):
                if at == nth and offer.edits:
                    return offer.edits()
        raise JsonRpcInvalidParams("no such action was offered")

    async def with_edit() -> Json:
        edits = await server.in_background(printable(required(action, "title", str)), work)
        return {**action, "edit": server.workspace_edit(snapshot, edits)}

    return with_edit()


def _selection(
    snapshot: Snapshot, rows: range, kinds: tuple[str, ...], progress: Progress
) -> Selection | None:
    for dump, own in snapshot.dumps_in(rows):
        return Selection(snapshot, dump, own, kinds, progress)
    # A pass's name or a target's comment stands for the dump below it, and a file is fixed from anywhere.
    below = snapshot.document.dump_at(rows.stop)
    whole = below or (next(iter(snapshot.document.dumps), None) if FIX_ALL in kinds else None)
    return whole and Selection(snapshot, whole, range(0), kinds if below else (FIX_ALL,), progress)


def _as_json(offer: Offer) -> Json:
    parts = {"command": offer.command, "diagnostics": offer.fixes, "isPreferred": offer.is_preferred}
    return {
        "title": printable(offer.title),
        "kind": offer.kind,
        **{key: value for key, value in parts.items() if value},
    }
