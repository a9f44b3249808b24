"""In an open log, a code lens and a code action on each dump. Both lead to what its pass changed.

LSP has one request for all lenses, so those of register pressure are served from here too.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lsprotocol import types as lsp

from nirls.checking import Task
from nirls.errors import UserError
from nirls.lsp.custom.keys import Keys
from nirls.lsp.custom.logs import DumpRef, LogParams, Logs, Query
from nirls.lsp.features import pressure
from nirls.lsp.offers import SOURCE, CursorArgument, Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.snapshot import lsp_range
from nirls.printable import printable
from nirls_ir.compare.texts import unified
from nirls_ir.diagnostics import counted
from nirls_ir.history.steps import Step, pass_comparison, steps

_DIFF_DUMP = "nirls.diffDump"


def register(server: Server, logs: Logs) -> None:
    server.handle(lsp.TEXT_DOCUMENT_CODE_LENS, partial(_lenses, logs))
    server.handle(lsp.CODE_LENS_RESOLVE, partial(_resolve, logs))
    server.offer(SOURCE, _DiffOffers(logs))
    server.handle_command(_DIFF_DUMP, DumpRef, partial(_show_diff, logs))


async def _lenses(logs: Logs, server: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens] | None:
    """Only their places. A log may have thousands, and an editor resolves those in view."""
    snapshot = server.snapshot(params.text_document.uri)
    uri = snapshot.uri

    def work(query: Query, _: LogParams) -> list[lsp.CodeLens]:
        return [
            lsp.CodeLens(lsp_range(entry.dump.row, 0, entry.dump.row, 0), data=DumpRef(uri, entry.number))
            for entry in query.log.entries
            if len(query.log.history_of(entry).entries) > 1
        ] + list(pressure.function_lenses(snapshot))

    if not server.preferences.code_lens:
        return None
    return await logs.answer(
        "Finding the dumps", work, LogParams(uri, work_done_token=params.work_done_token)
    )


async def _resolve(logs: Logs, server: Server, lens: lsp.CodeLens) -> lsp.CodeLens:
    def work(query: Query, where: DumpRef) -> lsp.Command:
        entry = query.entry(where.dump)
        [step] = steps(query.log.history_of(entry), query.config.opinfo, lambda each: each is entry)
        # A shader's first dump has no diff, and an empty command makes its lens plain text.
        if not entry.previous:
            return lsp.Command(_describe(step), "")
        ref = DumpRef(where.log, query.source.keys.dumps[entry.number])
        return lsp.Command(_describe(step), _DIFF_DUMP, arguments=[ref])

    if isinstance(lens.data, dict) and "position" in lens.data:
        lens.command = await pressure.lens_command(server, server.structured(lens.data, CursorArgument))
    else:
        lens.command = await logs.answer("Comparing the dumps", work, server.structured(lens.data, DumpRef))
    return lens


def _describe(step: Step) -> str:
    size = counted(step.instructions, "instruction") + (f" ({step.delta:+})" if step.delta else "")
    parts = [
        step.entry.title,
        size if step.changed else "no real change",
        step.errors and counted(step.errors, "error"),
        f"shader {step.entry.shader_number}, dump {step.entry.number}",
    ]
    return " · ".join(str(part) for part in parts if part)


class _DiffOffers:
    """Grouping a log's dumps takes too long to repeat after each edit, and few edits change the groups."""

    def __init__(self, logs: Logs) -> None:
        self._logs = logs
        self._known: tuple[list[Task], Keys, list[str | None]] | None = None

    def __call__(self, selection: Selection) -> Iterator[Offer]:
        snapshot, dump = selection.snapshot, selection.dump
        if not dump.is_headed:
            return
        tasks, known = snapshot.analysis.tasks, self._known
        if known is None or known[0] is not tasks:  # which are planned anew whenever the groups may change
            source = self._logs.of_document(snapshot.uri, snapshot.document)
            names = [
                (each.pass_name or "this pass") if each.previous else None for each in source.log().entries
            ]
            known = self._known = tasks, source.keys, names
        _, keys, names = known
        above = sum(len(task.aims) for task in tasks[: snapshot.document.section_number(dump.row)])
        if name := names[above]:
            yield Offer.of_command(
                f"Show what {name} changed", _DIFF_DUMP, DumpRef(snapshot.uri, keys.dumps[above + 1])
            )


async def _show_diff(logs: Logs, server: Server, params: DumpRef) -> None:
    path = await logs.answer("Comparing the dumps", _write_diff, params)
    if server.capability("window.show_document.support"):
        await server.window_show_document_async(lsp.ShowDocumentParams(path.as_uri(), take_focus=True))
    else:
        server.show(f"nirls wrote the diff to {path}", lsp.MessageType.Info)


def _write_diff(query: Query, params: DumpRef) -> Path:
    """LSP can show only files. This one is left behind, since the editor may keep it open."""
    entry = query.entry(params.dump)
    comparison = pass_comparison(query.log, entry)
    if comparison is None:
        raise UserError(f"Dump {entry.number} is its shader's first, so there is nothing to compare it with.")
    heading = [f"--- dump {entry.previous}", f"+++ dump {entry.number} {entry.pass_name or ''}".rstrip()]
    hunks = list(unified(comparison)) or ["No real change: only numbers, padding or comments differ."]
    descriptor, path = tempfile.mkstemp(prefix=f"nirls-dump-{entry.number}-", suffix=".diff")
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(printable("\n".join([*heading, *hunks, ""])))
    return Path(path)
