"""`nirls/run` and `nirls/verify`, and the code actions that run a shader in any editor."""

from collections.abc import Iterator
from functools import partial
from posixpath import basename
from urllib.parse import unquote, urlsplit

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.files import read_file
from nirls.lsp.custom.places import CursorParams, Place, file_at
from nirls.lsp.custom.value_hints import ValueHints, labels_of
from nirls.lsp.offers import SOURCE, Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.printable import printable
from nirls_ir.diagnostics import counted
from nirls_ir.run.invocation import Ending
from nirls_ir.run.program import CannotRun
from nirls_ir.run.report import BadSetting, Report, run_shader
from nirls_ir.text.document import Dump
from nirls_ir.verify.search import verify
from nirls_ir.verify.verdict import Counterexample, Outcome, Verdict

_RUN_DUMP = "nirls.runDump"
_CLEAR_VALUES = "nirls.clearValues"
_VERDICTS = {
    Outcome.NO_DIFFERENCE: ("same", "No difference found"),
    Outcome.DIFFERENT: ("different", "Different"),
    Outcome.NO_VERDICT: ("unknown", "No verdict"),
}


@attrs.frozen
class RunParams(CursorParams):
    seed: int | None = None
    inputs: list[str] | None = None


@attrs.frozen
class RunResult:
    summary: str


@attrs.frozen
class VerifyParams(CursorParams):
    against: str


@attrs.frozen
class VerifyResult:
    verdict: str
    summary: str
    seed: int
    inputs: list[str]
    line: int | None


@attrs.frozen
class ClearParams:
    text_document: lsp.TextDocumentIdentifier


def register(server: Server, hints: ValueHints) -> None:
    async def clear(_server: Server, params: ClearParams) -> None:
        hints.clear(params.text_document.uri)

    server.protocol.declare_request("nirls/run", RunParams)
    server.handle("nirls/run", partial(_run, hints))
    server.protocol.declare_request("nirls/verify", VerifyParams)
    server.handle("nirls/verify", partial(_verify, hints))
    server.handle_command(_RUN_DUMP, RunParams, partial(_run, hints))
    server.handle_command(_CLEAR_VALUES, ClearParams, clear)
    server.action_providers.append(partial(_offer_run, hints))


def _offer_run(hints: ValueHints, _server: Server, selection: Selection) -> Iterator[Offer]:
    snapshot, dump, row = selection.snapshot, selection.dump, selection.rows.start
    if row not in (0, *(function.rows.start for function in dump.shader.functions)):
        return
    cursor = CursorParams(lsp.TextDocumentIdentifier(snapshot.uri), lsp.Position(dump.row + row, 0))

    def offer(title: str, command: str) -> Offer:
        return Offer(title, SOURCE, command=lsp.Command(title, command, arguments=[cursor]))

    yield offer("Run shader", _RUN_DUMP)
    if snapshot.uri in hints:
        yield offer("Hide values", _CLEAR_VALUES)


async def _run(hints: ValueHints, server: Server, params: RunParams) -> RunResult:
    place = Place(server.snapshot(params.text_document.uri), params.position.line)
    seed, settings = params.seed or 0, dict(map(_setting, params.inputs or ()))

    def work(_: Progress) -> tuple[Dump, Report]:
        return place.dump(), _report(place, seed, settings)

    dump, report = await server.in_background("Running the shader", work, params.work_done_token)
    hints.show(place.snapshot, dump, labels_of(report))
    return RunResult(printable(" ".join(_remarks(dump, report, seed))))


def _setting(text: str) -> tuple[str, str]:
    name, _, numbers = text.rpartition("=")
    if not name or not numbers:
        raise UserError(f"An input looks like %3=1.0,2.0, not {printable(text)}.")
    return name, numbers


def _report(place: Place, seed: int, settings: dict[str, str]) -> Report:
    try:
        return run_shader(place.dump().shader, place.snapshot.analysis.config.opinfo, seed, settings)
    except (CannotRun, BadSetting) as error:
        raise UserError(f"Cannot run the shader: {printable(str(error))}.") from None


def _remarks(dump: Dump, report: Report, seed: int) -> Iterator[str]:
    yield f"Seed {seed}: {counted(len(report.values), 'value')}, {counted(len(report.effects), 'effect')}."
    if report.ending not in (Ending.FINISHED, Ending.DISCARDED):
        yield f"Stopped at line {dump.row + report.last_row + 1}: {report.reason}."
    if report.unused_settings:
        yield f"Set but never read: {', '.join(report.unused_settings)}."
    if report.unmodelled:
        row, reason = min(report.unmodelled.items())
        yield f"The first unknown result is on line {dump.row + row + 1}: {reason}."


async def _verify(hints: ValueHints, server: Server, params: VerifyParams) -> VerifyResult:
    """The other file is the reference: this one may refine what that leaves undefined."""
    place, uri = Place(server.snapshot(params.text_document.uri), params.position.line), params.against
    opened, name = server.documents.get(uri), basename(unquote(urlsplit(uri).path))

    def work(_: Progress) -> tuple[Dump, Verdict, dict[int, str]]:
        dumps = (opened.document if opened else read_file(file_at(uri)).document).dumps
        if len(dumps) != 1:
            raise UserError(f"{name} holds {counted(len(dumps), 'dump')}. Pick a file that holds one.")
        verdict = verify(dumps[0].shader, place.dump().shader, place.snapshot.analysis.config.opinfo)
        example = verdict.counterexample
        return place.dump(), verdict, _counterexample_labels(place, example, name) if example else {}

    dump, verdict, labels = await server.in_background("Comparing the shaders", work, params.work_done_token)
    hints.show(place.snapshot, dump, labels)
    (word, heading), example = _VERDICTS[verdict.outcome], verdict.counterexample
    culprit = example and ((example.parting and example.parting.after) or example.after)
    return VerifyResult(
        verdict=word,
        summary=printable(f"{heading}, from {name} to this shader: {verdict.summary}."),
        seed=example.seed if example else 0,
        inputs=[f"{key}={value}" for key, value in example.settings.items()] if example else [],
        line=dump.row + culprit.row if culprit else None,
    )


def _counterexample_labels(place: Place, example: Counterexample, other: str) -> dict[int, str]:
    labels = labels_of(_report(place, example.seed, example.settings))
    if example.after:
        theirs = f"is {example.before.text}" if example.before else "is not written"
        labels[example.after.row] = f"→ {example.location} = {example.after.text}, but {theirs} in {other}"
    if example.parting and (ours := example.parting.after):
        labels[ours.row] = f"=> {ours.text}, but {example.parting.before.text} in {other}"
    return labels
