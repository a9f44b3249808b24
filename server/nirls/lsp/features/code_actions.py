"""Lists what the providers offer, and works out the edits of the one that is chosen.

Nothing is kept between the two: an action carries a ticket that says how to ask its provider again.
"""

from collections.abc import Iterator
from contextlib import suppress

import attrs
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from nirls.errors import UserError
from nirls.lsp.offers import FIX_ALL, QUICK_FIX, REWRITE, SOURCE, Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.report import to_lsp
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls.printable import printable

_CLIENT = "text_document.code_action"
_LITERALS = f"{_CLIENT}.code_action_literal_support"
_APPLY = "nirls.applyAction"


@attrs.frozen
class Ticket:
    uri: str
    serial: int
    start: int
    stop: int
    provider: int
    nth: int


def register(server: Server) -> None:
    options = lsp.CodeActionOptions([QUICK_FIX, "refactor", REWRITE, SOURCE, FIX_ALL], resolve_provider=True)
    takes_literals = server.capability(_LITERALS)
    server.handle_in_thread(
        lsp.TEXT_DOCUMENT_CODE_ACTION, "Finding code actions", _list, options if takes_literals else None
    )
    server.handle(lsp.CODE_ACTION_RESOLVE, _resolve)
    server.handle_command(_APPLY, Ticket, _apply)


def _list(job: Job, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | list[lsp.Command]:
    actions = list(_actions(job, params.range, tuple(params.context.only or ())))
    if job.server.capability(_LITERALS):
        return actions
    return [each.command for each in actions if each.command]


def _actions(job: Job, where: lsp.Range, kinds: tuple[str, ...]) -> Iterator[lsp.CodeAction]:
    server, snapshot, progress = job
    rows = snapshot.rows(where)
    selection = _selection(snapshot, rows, kinds, progress)
    if selection is None:
        return
    selection = selection._replace(position=where.start)
    for number, (kind, provider) in enumerate(progress.over(server.action_providers)):
        if not selection.wants(kind):
            continue
        for nth, offer in enumerate(progress.over(list(provider(selection)))):
            ticket = Ticket(snapshot.uri, snapshot.serial, rows.start, rows.stop, number, nth)
            with suppress(UserError):  # a pass that is known to refuse is not offered
                yield _action(job, kind, offer, ticket)


def _action(job: Job, kind: str, offer: Offer, ticket: Ticket) -> lsp.CodeAction:
    """Its edits wait until it is chosen, if the client has any way to get them then."""
    server, title = job.server, printable(offer.title)
    action = lsp.CodeAction(title, kind, command=offer.command)
    action.diagnostics = [to_lsp(job.snapshot, each) for each in offer.fixes] or None
    if offer.is_preferred and server.capability(f"{_CLIENT}.is_preferred_support"):
        action.is_preferred = True
    if offer.edits is None:
        return action
    if _can_resolve(server):
        action.data = ticket
    elif server.capability("workspace.apply_edit"):
        action.command = lsp.Command(title, _APPLY, arguments=[ticket])
    elif server.capability(_LITERALS):
        action.edit = server.workspace_edit(job.snapshot, offer.edits())
    return action


def _can_resolve(server: Server) -> bool:
    return bool(
        server.capability(_LITERALS)
        and server.capability(f"{_CLIENT}.data_support")
        and server.accepts(f"{_CLIENT}.resolve_support.properties", "edit")
    )


async def _resolve(server: Server, action: lsp.CodeAction) -> lsp.CodeAction:
    if action.data is not None:
        action.edit = await _redeem(server, server.structured(action.data, Ticket), printable(action.title))
    return action


async def _apply(server: Server, ticket: Ticket) -> None:
    if edit := await _redeem(server, ticket, "Working out the edits"):
        await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit))


async def _redeem(server: Server, ticket: Ticket, title: str) -> lsp.WorkspaceEdit | None:
    """None after a refusal. That is shown as a message, since editors wrap a failed request in jargon."""
    snapshot = server.documents.get(ticket.uri)
    if snapshot is None or snapshot.serial != ticket.serial:
        raise JsonRpcContentModified("the document has changed since this action was offered")

    def work(progress: Progress) -> list[lsp.TextEdit]:
        if ticket.provider in range(len(server.action_providers)):
            kind, provider = server.action_providers[ticket.provider]
            selection = _selection(snapshot, range(ticket.start, ticket.stop), (kind,), progress)
            for nth, offer in enumerate(provider(selection) if selection and selection.wants(kind) else ()):
                if nth == ticket.nth and offer.edits:
                    return offer.edits()
        raise JsonRpcInvalidParams("no such action was offered")

    try:
        if edits := await server.in_background(title, work):
            return server.workspace_edit(snapshot, edits)
        # A large shader is not tried beforehand.
        server.show("There was nothing to change.", lsp.MessageType.Info)
    except UserError as refusal:
        server.show(str(refusal), lsp.MessageType.Warning)
    return None


def _selection(
    snapshot: Snapshot, rows: range, kinds: tuple[str, ...], progress: Progress
) -> Selection | None:
    for dump, own in snapshot.dumps_in(rows):
        return Selection(snapshot, dump, own, kinds, progress)
    # A pass's name or a target's comment stands for the dump below it, and a file is fixed from anywhere.
    below = snapshot.document.dump_at(rows.stop)
    whole = below or (next(iter(snapshot.document.dumps), None) if FIX_ALL in kinds else None)
    return whole and Selection(snapshot, whole, range(0), kinds if below else (FIX_ALL,), progress)
