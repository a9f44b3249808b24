"""`nirls/run`, `nirls/inputs`, and the code actions that run a shader in any editor."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.custom.places import CursorParams, Place
from nirls.lsp.custom.value_hints import ValueHints
from nirls.lsp.custom.values import labels_of
from nirls.lsp.offers import SOURCE, DocumentArgument, Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.server import Job, Server
from nirls.printable import printable
from nirls_ir.diagnostics import counted
from nirls_ir.text.document import Dump

if TYPE_CHECKING:
    from nirls_ir.run.report import Report

_RUN_DUMP = "nirls.runDump"
_CLEAR_VALUES = "nirls.clearValues"


@attrs.frozen
class RunParams(CursorParams):
    seed: int | None = None
    inputs: list[str] | None = None


@attrs.frozen
class RunResult:
    summary: str


@attrs.frozen
class Inputs:
    examples: list[str]


def register(server: Server, hints: ValueHints) -> None:
    async def clear(_server: Server, params: DocumentArgument) -> None:
        hints.clear(params.text_document.uri)

    server.handle(server.declared("nirls/run", RunParams), partial(_run, hints))
    server.handle_in_thread(server.declared("nirls/inputs", CursorParams), "Finding the inputs", _inputs)
    server.handle_command(_RUN_DUMP, RunParams, partial(_run, hints))
    server.handle_command(_CLEAR_VALUES, DocumentArgument, clear)
    server.offer(SOURCE, partial(_offer_run, hints))


def _offer_run(hints: ValueHints, selection: Selection) -> Iterator[Offer]:
    snapshot, dump, row = selection.snapshot, selection.dump, selection.rows.start
    if row not in (0, *(function.rows.start for function in dump.shader.functions)):
        return
    cursor = CursorParams(lsp.TextDocumentIdentifier(snapshot.uri), lsp.Position(dump.row + row, 0))
    yield Offer.of_command("Run shader", _RUN_DUMP, cursor)
    if snapshot.uri in hints:
        yield Offer.of_command("Hide values", _CLEAR_VALUES, cursor)


def _inputs(job: Job, params: CursorParams) -> Inputs:
    """Settings that this very shader takes, so in its dialect: one for a value, and one for a whole input."""
    report = _report(Place(job.snapshot, params.position.line), job.progress, 0, {})
    values = [each for each in report.values if each.row in report.entry_rows]
    sizes = {each.name: len(each.channels) for each in values if len(each.channels) > 1} or {
        each.name: 1 for each in values
    }
    inputs = Counter(re.sub(r"\.[xyzw]$", "", name) for name in report.inputs)
    examples = [*islice(sizes.items(), 1), *islice(inputs.items(), 1)]
    return Inputs([f"{name}={','.join(map(str, range(size)))}" for name, size in examples])


async def _run(hints: ValueHints, server: Server, params: RunParams) -> RunResult:
    place = Place(server.snapshot(params.text_document.uri), params.position.line)
    seed, settings = params.seed or 0, dict(map(_setting, params.inputs or ()))

    def work(progress: Progress) -> tuple[dict[int, str], str]:
        report = _report(place, progress, seed, settings)
        return labels_of(report), " ".join(_remarks(place.dump(), report, seed))

    labels, summary = await server.in_background("Running the shader", work, params.work_done_token)
    hints.show(place.snapshot, place.dump(), labels)
    return RunResult(printable(summary))


def _setting(text: str) -> tuple[str, str]:
    name, _, numbers = text.rpartition("=")
    if not name or not numbers:
        raise UserError(f"An input looks like %3=1.0,2.0, not {printable(text)}.")
    return name, numbers


def _report(place: Place, progress: Progress, seed: int, settings: dict[str, str]) -> "Report":
    from nirls_ir.run.report import BadSetting, CannotRun, run_shader  # it loads NumPy

    opinfo = place.snapshot.analysis.config.opinfo
    try:
        return run_shader(place.dump().shader, opinfo, seed, settings, poll=progress.poll)
    except (CannotRun, BadSetting) as error:
        raise UserError(f"Cannot run the shader: {printable(str(error))}.") from None


def _remarks(dump: Dump, report: "Report", seed: int) -> Iterator[str]:
    if report.errors:
        yield f"This shader is invalid ({counted(report.errors, 'error')}), so its values may mean nothing."
    yield f"Seed {seed}: {counted(len(report.values), 'value')}, {counted(len(report.effects), 'effect')}."
    if report.reason:
        yield f"Stopped at line {dump.row + report.last_row + 1}: {report.reason}."
    if report.unused_settings:
        yield f"Set but never read: {', '.join(report.unused_settings)}."
    if report.unmodelled:
        row, reason = min(report.unmodelled.items())
        yield f"The first unknown result is on line {dump.row + row + 1}: {reason}."
