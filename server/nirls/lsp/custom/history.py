"""The requests behind a view of a pass log: its shaders, their passes, and one dump or one diff."""

import attrs

from nirls.errors import UserError
from nirls.lsp.custom.keys import short_hash
from nirls.lsp.custom.logs import DumpLabel, DumpRef, LogParams, Logs, Query
from nirls.lsp.custom.places import Sides
from nirls.printable import printable
from nirls_ir.analysis.liveness import peak_pressure
from nirls_ir.history.log import Entry, History, short_stage
from nirls_ir.history.origins import Event, instruction_history
from nirls_ir.history.steps import pass_sides, steps
from nirls_ir.model.reader import read_shader
from nirls_ir.text.skimming import count_instructions
from nirls_ir.validate.driver import validate


@attrs.frozen
class ShaderParams(LogParams):
    shader: int | str  # its number or its key


@attrs.frozen
class LineParams(LogParams):
    line: int
    dump: int | str | None = None


@attrs.frozen
class LogShader:
    id: int
    key: str
    stage: str
    name: str | None
    hash: str | None
    dumps: list[DumpLabel]


@attrs.frozen
class Summary:
    id: int
    instructions: int
    invalid: DumpLabel | None


@attrs.frozen
class PassStep(DumpLabel):
    instructions: int
    delta: int | None
    changed: bool
    errors: int


@attrs.frozen
class DumpText:
    text: str


@attrs.frozen
class Revision(DumpLabel):
    line: int
    text: str
    change: str


@attrs.frozen
class Introduction(DumpLabel):
    shader: int
    line: int
    first: bool
    history: list[Revision]


def register(logs: Logs) -> None:
    logs.handle("nirls/logShaders", LogParams, "Reading the log", _shaders)
    logs.handle("nirls/shaderSummaries", LogParams, "Checking the log", _summaries)
    logs.handle("nirls/shaderPasses", ShaderParams, "Comparing the passes", _passes)
    logs.handle("nirls/shaderPressure", ShaderParams, "Counting live registers", _pressure)
    logs.handle("nirls/dumpText", DumpRef, "Reading the dump", _dump_text)
    logs.handle("nirls/passDiff", DumpRef, "Comparing the dumps", _pass_diff)
    logs.handle("nirls/introducedBy", LineParams, "Tracing the instruction", _introduced_by)


def _shaders(query: Query, _params: LogParams) -> list[LogShader]:
    return [
        LogShader(
            history.number,
            query.source.keys.shaders[history.number],
            short_stage(history.stage),
            printable(" ".join(filter(None, [history.name, history.mda_object]))) or None,
            short_hash(history),
            [DumpLabel(*query.label(entry)) for entry in history.entries],
        )
        for history in query.log.histories
    ]


def _summaries(query: Query, _params: LogParams) -> list[Summary]:
    def summary(history: History) -> Summary:
        invalid = next((each for each in history.entries if is_invalid(each)), None)
        size = count_instructions(history.entries[-1].dump.shader)
        return Summary(history.number, size, DumpLabel(*query.label(invalid)) if invalid else None)

    def is_invalid(entry: Entry) -> bool:
        query.progress.report(entry.shader_number, len(query.log.histories))
        return bool(validate(entry.dump.shader, query.config.opinfo).errors) and not entry.damage

    return list(map(summary, query.log.histories))


def _passes(query: Query, params: ShaderParams) -> list[PassStep]:
    history = query.history(params.shader)
    passes: list[PassStep] = []
    for step in steps(history, query.config.opinfo):
        query.progress.report(len(passes), len(history.entries))
        passes.append(
            PassStep(*query.label(step.entry), step.instructions, step.delta, step.changed, step.errors)
        )
    return passes


def _pressure(query: Query, params: ShaderParams) -> list[int]:
    entries = query.progress.over(query.history(params.shader).entries)
    return [peak_pressure(read_shader(entry.dump.shader, query.config.opinfo)) for entry in entries]


def _dump_text(query: Query, params: DumpRef) -> DumpText:
    entry = query.entry(params.dump)
    return DumpText(printable(query.preface(entry) + entry.dump.shader.code))


def _pass_diff(query: Query, params: DumpRef) -> Sides:
    entry = query.entry(params.dump)
    preface, (before, after) = query.preface(entry), pass_sides(query.log, entry)
    return Sides(printable(preface + before), printable(preface + after))


def _introduced_by(query: Query, params: LineParams) -> Introduction:
    entry = query.log.entry_at(params.line) if params.dump is None else query.entry(params.dump)
    events: list[Event] = []
    if entry:
        row = params.line - (entry.dump.row if params.dump is None else query.first_line(entry))
        last = entry.number
        events = instruction_history(
            query.log, entry, row, lambda read: query.progress.report(last - read.number, last)
        )
    if not events:
        raise UserError("Put the cursor on an instruction first.")
    origin, history = events[0], [_revision(query, event) for event in events]
    return Introduction(
        *query.label(origin.entry), origin.entry.shader_number, history[0].line, origin.is_first, history
    )


def _revision(query: Query, event: Event) -> Revision:
    entry = event.entry
    text = printable(" ".join(entry.dump.shader.lines[event.row].text.split()))
    return Revision(*query.label(entry), query.first_line(entry) + event.row, text, event.change.value)
