"""Lists what the providers offer, and works out the edits of the one that is chosen.

Nothing is kept between the two: an action's `data` says how to ask its provider again.
"""

from collections.abc import Awaitable

from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from nirls.cli.output import printable
from nirls.errors import UserError
from nirls.lsp.offers import Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json, optional, required

_KINDS = ["quickfix", "refactor", "refactor.rewrite", "source", "source.fixAll"]


def register(server: Server) -> None:
    options = {"codeActionKinds": _KINDS, "resolveProvider": True}
    server.handle("textDocument/codeAction", _list_actions, codeActionProvider=options)
    server.handle("codeAction/resolve", _resolve)


def _list_actions(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)
    rows = snapshot.rows(params)
    kinds = tuple(map(str, optional(params, "context.only", list) or ()))
    resolved = optional(server.client_capabilities, "textDocument.codeAction.resolveSupport.properties", list)
    data = {"uri": snapshot.uri, "serial": snapshot.serial, "start": rows.start, "stop": rows.stop}

    def work(progress: Progress) -> list[Json]:
        actions = []
        selection = _selection(snapshot, rows, kinds)
        for number, provider in enumerate(server.action_providers):
            progress.report(number, len(server.action_providers))
            for offer in provider(server, selection) if selection else ():
                if selection is None or not selection.wants(offer.kind):
                    continue
                action = _as_json(offer)
                if offer.edits and resolved and "edit" in resolved:
                    action["data"] = {**data, "provider": number, "kind": offer.kind, "title": offer.title}
                elif offer.edits:
                    progress.report(number, len(server.action_providers))
                    try:
                        action["edit"] = server.workspace_edit(snapshot, offer.edits())
                    except UserError:
                        continue
                actions.append(action)
        return actions

    return server.in_background("Finding code actions", work, params)


def _resolve(server: Server, action: Json) -> Json | Awaitable[Json]:
    if optional(action, "data", dict) is None:
        return action
    snapshot = server.documents.get(required(action, "data.uri", str))
    if snapshot is None or snapshot.serial != required(action, "data.serial", int):
        raise JsonRpcContentModified("the document has changed since this action was offered")
    number, title = required(action, "data.provider", int), required(action, "data.title", str)
    rows = range(required(action, "data.start", int), required(action, "data.stop", int))
    kinds = (required(action, "data.kind", str),)

    def work(_: Progress) -> list[Json]:
        if (selection := _selection(snapshot, rows, kinds)) and 0 <= number < len(server.action_providers):
            for offer in server.action_providers[number](server, selection):
                if offer.title == title and offer.edits:
                    return offer.edits()
        raise JsonRpcInvalidParams("no such action was offered")

    async def with_edit() -> Json:
        edits = await server.in_background(printable(title), work)
        return {**action, "edit": server.workspace_edit(snapshot, edits)}

    return with_edit()


def _selection(snapshot: Snapshot, rows: range, kinds: tuple[str, ...]) -> Selection | None:
    return next((Selection(snapshot, dump, own, kinds) for dump, own in snapshot.dumps_in(rows)), None)


def _as_json(offer: Offer) -> Json:
    parts = {"command": offer.command, "diagnostics": offer.fixes, "isPreferred": offer.is_preferred}
    return {
        "title": printable(offer.title),
        "kind": offer.kind,
        **{key: value for key, value in parts.items() if value},
    }
