"""Register pressure: a hint on each instruction, and a way from each function to its peak."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.configuration import adopt
from nirls.lsp.ir import analysis_of, whole_function
from nirls.lsp.offers import SOURCE, CursorArgument, Offer, Selection
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.analysis.liveness import Liveness, Pressure
from nirls_ir.diagnostics import counted
from nirls_ir.model.instrs import Instr
from nirls_ir.model.shader import Function
from nirls_ir.text.document import Dump

_SHOW_PEAK, _TOGGLE = "nirls.showPeak", "nirls.togglePressure"
_MOST_NAMES = 60


@attrs.frozen
class Peak:
    peak: lsp.Location
    live: list[lsp.Location]
    summary: str


def register(server: Server) -> None:
    server.hint_providers.append(_hints)
    server.offer(SOURCE, partial(_offers, server))
    server.handle_command(_SHOW_PEAK, CursorArgument, _show_peak)
    server.handle_command(_TOGGLE, Any, _toggle)


def _hints(job: Job, rows: range) -> Iterator[lsp.InlayHint]:
    snapshot = job.snapshot
    for dump, own in snapshot.dumps_in(rows) if job.server.preferences.pressure_hints else ():
        job.progress.report(dump.row - rows.start, len(rows))
        for parsed in dump.shader.functions:
            shared = range(max(own.start, parsed.rows.start), min(own.stop, parsed.rows.stop))
            if shared and parsed.is_complete:
                yield from _hints_in_function(snapshot, dump, shared)


def _hints_in_function(snapshot: Snapshot, dump: Dump, rows: range) -> Iterator[lsp.InlayHint]:
    with _function_at(snapshot, dump.row + rows.start) as (_, function):
        pressures = analysis_of(function, Liveness).pressure
        for instr in map(function.by_row.get, rows):
            if isinstance(instr, Instr) and instr in pressures:
                label = _split(function, pressures[instr]) or f"{pressures[instr].total} live"
                yield lsp.InlayHint(snapshot.line_end(dump.row + instr.row), label, padding_left=True)


def _offers(server: Server, selection: Selection) -> Iterator[Offer]:
    cursor = selection.cursor
    if selection.position and cursor and cursor.function and cursor.function.is_complete:
        argument = CursorArgument(lsp.TextDocumentIdentifier(selection.snapshot.uri), selection.position)
        yield Offer.of_command("Go to the peak of register pressure", _SHOW_PEAK, argument)
        verb = "Hide" if server.preferences.pressure_hints else "Show"
        yield Offer.of_command(f"{verb} register pressure", _TOGGLE, argument)


async def _toggle(server: Server, _argument: object) -> None:
    adopt(server, server.preferences._replace(pressure_hints=not server.preferences.pressure_hints))
    if not server.capability("workspace.inlay_hint.refresh_support"):
        server.show(
            "The hints will change at your next edit: this editor cannot be asked sooner.",
            lsp.MessageType.Info,
        )


def function_lenses(snapshot: Snapshot) -> Iterator[lsp.CodeLens]:
    """Only their places, since an editor resolves those in view. A large log is not parsed for them."""
    document = lsp.TextDocumentIdentifier(snapshot.uri)
    for dump in () if snapshot.is_large else snapshot.document.dumps:
        for function in dump.shader.functions:
            if function.is_complete:
                start = lsp.Position(dump.row + function.rows.start, 0)
                yield lsp.CodeLens(lsp.Range(start, start), data=CursorArgument(document, start))


async def lens_command(server: Server, where: CursorArgument) -> lsp.Command:
    snapshot = server.snapshot(where.text_document.uri)

    def work(_: object) -> lsp.Command:
        with _function_at(snapshot, where.position.line) as (_, function):
            if (peak := analysis_of(function, Liveness).peak) is None:
                return lsp.Command("no instructions", "")
            return lsp.Command(f"peak: {_registers(function, peak[1])}", _SHOW_PEAK, arguments=[where])

    return await server.in_background("Counting live registers", work)


async def _show_peak(server: Server, where: CursorArgument) -> Peak:
    snapshot = server.snapshot(where.text_document.uri)

    def work(_: object) -> Peak:
        with _function_at(snapshot, where.position.line) as (dump, function):
            return _peak(snapshot, dump, function)

    found = await server.in_background("Counting live registers", work)
    if not server.client_draws_results:
        if server.capability("window.show_document.support"):
            server.window_show_document(
                lsp.ShowDocumentParams(snapshot.uri, take_focus=True, selection=found.peak.range)
            )
        server.show(found.summary, lsp.MessageType.Info)
    return found


def _peak(snapshot: Snapshot, dump: Dump, function: Function) -> Peak:
    liveness = analysis_of(function, Liveness)
    if liveness.peak is None:
        raise UserError("This function has no instructions.")
    instr, pressure = liveness.peak
    live = liveness.live_after(instr)

    def location(row: int, role: str) -> lsp.Location:
        return lsp.Location(snapshot.uri, snapshot.code_range(dump, row, dump.shader.lines[row].span(role)))

    names = [f"{value.name} ({size.total})" if size.total > 1 else value.name for value, size in live.items()]
    names[_MOST_NAMES:] = [f"and {len(names) - _MOST_NAMES:,} more"] * (len(names) > _MOST_NAMES)
    place = f"after line {dump.row + instr.row + 1}, in {_registers(function, pressure)}"
    summary = f"Live {place}: {', '.join(names) or 'nothing'}."
    return Peak(
        location(instr.row, ""), [location(each.parent.row, "value") for each in live if each.parent], summary
    )


@contextmanager
def _function_at(snapshot: Snapshot, row: int) -> Iterator[tuple[Dump, Function]]:
    """Not a fragment, where what is live depends on lines that are out of sight."""
    if dump := snapshot.document.dump_at(row):
        with whole_function(dump.shader, snapshot.analysis.opinfo(dump), row - dump.row) as function:
            if function and function.is_complete:
                yield dump, function
                return
    raise UserError("Put the cursor in a function that has all of its lines first.")


def _registers(function: Function, pressure: Pressure) -> str:
    split = _split(function, pressure)
    return counted(pressure.total, "register") + (split and f" ({split})")


def _split(function: Function, pressure: Pressure) -> str:
    """Empty unless the dump marks divergence."""
    return (
        f"{pressure.uniform} uniform, {pressure.divergent} divergent"
        if function.style.marks_divergence
        else ""
    )
