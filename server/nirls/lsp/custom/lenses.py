"""In an open log, a code lens and a code action on each dump. Both lead to what its pass changed."""

import tempfile
from collections.abc import Awaitable, Iterator
from functools import partial
from pathlib import Path

from lsprotocol.types import MessageType

from nirls.errors import UserError
from nirls.lsp.custom.logs import Logs, Query
from nirls.lsp.offers import Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.wire import Json, lsp_range, required
from nirls.printable import printable
from nirls_ir.compare.texts import unified
from nirls_ir.diagnostics import counted
from nirls_ir.history.log import Entry
from nirls_ir.history.steps import Step, pass_comparison, steps

_DIFF_DUMP = "nirls.diffDump"


def register(server: Server, logs: Logs) -> None:
    server.handle("textDocument/codeLens", partial(_lenses, logs), codeLensProvider={"resolveProvider": True})
    server.handle("codeLens/resolve", partial(_resolve, logs))
    server.action_providers.append(partial(_offer_diff, logs))
    server.commands[_DIFF_DUMP] = partial(_show_diff, logs)


def _lenses(logs: Logs, server: Server, params: Json) -> Awaitable[list[Json]] | None:
    """Only their places. A log may have thousands, and an editor resolves those in view."""
    uri = server.snapshot(params).uri

    def work(query: Query) -> list[Json]:
        return [
            {
                "range": lsp_range(entry.dump.row, 0, entry.dump.row, 0),
                "data": {"log": uri, "dump": entry.number},
            }
            for entry in query.log.entries
            if len(query.log.history_of(entry).entries) > 1
        ]

    return (
        logs.answer("Finding the dumps", work, {**params, "log": uri})
        if server.preferences.code_lens
        else None
    )


def _resolve(logs: Logs, _server: Server, lens: Json) -> Awaitable[Json]:
    def work(query: Query) -> Json:
        entry = query.entry
        [step] = steps(query.log.history_of(entry), query.config.opinfo, lambda each: each is entry)
        # A shader's first dump has no diff, and an empty command makes its lens plain text.
        command = _command(_describe(step), query.params["log"], entry)
        return {**lens, "command": command if entry.previous else {"title": command["title"], "command": ""}}

    return logs.answer("Comparing the dumps", work, required(lens, "data", dict))


def _describe(step: Step) -> str:
    size = counted(step.instructions, "instruction") + (f" ({step.delta:+})" if step.delta else "")
    parts = [
        step.entry.pass_name,
        size if step.changed else "no real change",
        step.errors and counted(step.errors, "error"),
        f"shader {step.entry.shader_number}, dump {step.entry.number}",
    ]
    return " · ".join(str(part) for part in parts if part)


def _offer_diff(logs: Logs, _server: Server, selection: Selection) -> Iterator[Offer]:
    snapshot = selection.snapshot
    if selection.wants("source"):
        entry = logs.of_document(snapshot.uri, snapshot.document).log().entry_at(selection.dump.row)
        if entry and entry.previous:
            title = f"Show what {entry.pass_name or 'this pass'} changed"
            yield Offer(title, "source", command=_command(title, snapshot.uri, entry))


def _command(title: str, uri: str, entry: Entry) -> Json:
    return {"title": title, "command": _DIFF_DUMP, "arguments": [{"log": uri, "dump": entry.number}]}


async def _show_diff(logs: Logs, server: Server, params: Json) -> None:
    path = await logs.answer("Comparing the dumps", _write_diff, params)
    if server.supports("window.showDocument.support"):
        await server.ask("window/showDocument", {"uri": path.as_uri(), "takeFocus": True})
    else:
        server.show(f"nirls wrote the diff to {path}", MessageType.Info)


def _write_diff(query: Query) -> Path:
    """LSP can show only files. This one is left behind, since the editor may keep it open."""
    entry = query.entry
    comparison = pass_comparison(query.log, entry)
    if comparison is None:
        raise UserError(f"Dump {entry.number} is its shader's first, so there is nothing to compare it with.")
    heading = [f"--- dump {entry.previous}", f"+++ dump {entry.number} {entry.pass_name or ''}".rstrip()]
    hunks = list(unified(comparison)) or ["No real change: only numbers, padding or comments differ."]
    descriptor, path = tempfile.mkstemp(prefix=f"nirls-dump-{entry.number}-", suffix=".diff")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(printable("\n".join([*heading, *hunks, ""])))
    return Path(path)
