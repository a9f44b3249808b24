"""The requests behind a view of a pass log: its shaders, their passes, and one dump or one diff."""

from collections.abc import Callable

import attrs

from nirls.analysis import Analysis
from nirls.errors import UserError
from nirls.lsp.custom.logs import AboutLog, DumpRef, LogParams, Logs, Query
from nirls.lsp.custom.places import Sides
from nirls.lsp.server import Server
from nirls.printable import printable
from nirls_ir.history.log import Entry, short_stage
from nirls_ir.history.origins import introduced_by
from nirls_ir.history.steps import pass_sides, steps
from nirls_passes.targets import TARGETS


@attrs.frozen
class ShaderParams(LogParams):
    shader: int


@attrs.frozen
class LineParams(LogParams):
    line: int
    dump: int | None = None


@attrs.frozen
class DumpLabel:
    dump: int
    pass_: str | None


@attrs.frozen
class LogShader:
    id: int
    stage: str
    name: str | None
    dumps: list[DumpLabel]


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
class Introduction(DumpLabel):
    shader: int
    line: int
    first: bool


def register(server: Server, logs: Logs) -> None:
    def handle(
        method: str, kind: type[AboutLog], title: str, work: Callable[[Query, AboutLog], object]
    ) -> None:
        async def answer(_server: Server, params: AboutLog) -> object:
            return await logs.answer(title, work, params)

        server.protocol.declare_request(method, kind)
        server.handle(method, answer)

    handle("nirls/logShaders", LogParams, "Reading the log", _shaders)
    handle("nirls/shaderPasses", ShaderParams, "Comparing the passes", _passes)
    handle("nirls/dumpText", DumpRef, "Reading the dump", _dump_text)
    handle("nirls/passDiff", DumpRef, "Comparing the dumps", _pass_diff)
    handle("nirls/introducedBy", LineParams, "Tracing the instruction", _introduced_by)


def _shaders(query: Query, _params: LogParams) -> list[LogShader]:
    return [
        LogShader(
            history.number,
            short_stage(history.stage),
            history.name and printable(history.name),
            [DumpLabel(entry.number, entry.pass_name) for entry in history.entries],
        )
        for history in query.log.histories
    ]


def _passes(query: Query, params: ShaderParams) -> list[PassStep]:
    history = query.log.history(params.shader)
    if history is None:
        raise UserError(f"The log has no shader {params.shader}. It may have changed since it was listed.")
    passes: list[PassStep] = []
    for step in steps(history, query.config.opinfo):
        query.progress.report(len(passes), len(history.entries))
        entry = step.entry
        passes.append(
            PassStep(entry.number, entry.pass_name, step.instructions, step.delta, step.changed, step.errors)
        )
    return passes


def _dump_text(query: Query, params: DumpRef) -> DumpText:
    entry = query.entry(params.dump)
    return DumpText(printable(_preface(query, entry) + entry.dump.shader.code))


def _pass_diff(query: Query, params: DumpRef) -> Sides:
    entry = query.entry(params.dump)
    preface, (before, after) = _preface(query, entry), pass_sides(query.log, entry)
    return Sides(printable(preface + before), printable(preface + after))


def _introduced_by(query: Query, params: LineParams) -> Introduction:
    if params.dump is not None:
        opened = query.entry(params.dump)
        origin = introduced_by(query.log, opened, params.line - _preface(query, opened).count("\n"))
    else:
        entry = query.log.entry_at(params.line)
        origin = introduced_by(query.log, entry, params.line - entry.dump.row) if entry else None
    if origin is None:
        raise UserError("Put the cursor on an instruction first.")
    entry = origin.entry
    line = _preface(query, entry).count("\n") + origin.row
    return Introduction(entry.number, entry.pass_name, entry.shader_number, line, origin.is_first)


def _preface(query: Query, entry: Entry) -> str:
    """A comment by which a dump, opened on its own, keeps the target rules that it has in its log."""
    if entry.number != query.log.history_of(entry).entries[-1].number:
        return "// nirls: target=none (more passes follow)\n"
    target, origin = Analysis(query.log.document, query.config).target(entry.dump)
    # The editor's setting applies anyway, and a project's own targets are unknown outside it.
    if target and origin != "setting" and target.name in TARGETS:
        return f"// nirls: target={target.name}\n"
    return ""
