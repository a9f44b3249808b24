"""The requests behind a view of a pass log: its shaders, their passes, and one dump or one diff."""

from collections.abc import Callable

from nirls.analysis import Analysis
from nirls.errors import UserError
from nirls.lsp.custom.logs import Logs, Query
from nirls.lsp.server import Server
from nirls.lsp.wire import Json, required
from nirls.printable import printable
from nirls_ir.history.log import Entry, short_stage
from nirls_ir.history.origins import introduced_by
from nirls_ir.history.steps import pass_sides, steps
from nirls_passes.targets import TARGETS


def register(server: Server, logs: Logs) -> None:
    def handle(method: str, title: str, work: Callable[[Query], object]) -> None:
        server.handle(method, lambda _, params: logs.answer(title, work, params))

    handle("nirls/logShaders", "Reading the log", _shaders)
    handle("nirls/shaderPasses", "Comparing the passes", _passes)
    handle("nirls/dumpText", "Reading the dump", _dump_text)
    handle("nirls/passDiff", "Comparing the dumps", _pass_diff)
    handle("nirls/introducedBy", "Tracing the instruction", _introduced_by)


def _shaders(query: Query) -> list[Json]:
    return [
        {
            "id": history.number,
            "stage": short_stage(history.stage),
            "name": history.name and printable(history.name),
            "dumps": [_label(entry) for entry in history.entries],
        }
        for history in query.log.histories
    ]


def _passes(query: Query) -> list[Json]:
    number = required(query.params, "shader", int)
    history = query.log.history(number)
    if history is None:
        raise UserError(f"The log has no shader {number}. It may have changed since it was listed.")
    passes: list[Json] = []
    for step in steps(history, query.config.opinfo):
        query.progress.report(len(passes), len(history.entries))
        sizes = {"instructions": step.instructions, "delta": step.delta}
        passes.append({**_label(step.entry), **sizes, "changed": step.changed, "errors": step.errors})
    return passes


def _dump_text(query: Query) -> Json:
    return {"text": printable(_preface(query, query.entry) + query.entry.dump.shader.code)}


def _pass_diff(query: Query) -> Json:
    preface, (before, after) = _preface(query, query.entry), pass_sides(query.log, query.entry)
    return {"before": printable(preface + before), "after": printable(preface + after)}


def _introduced_by(query: Query) -> Json:
    line = required(query.params, "line", int)
    if "dump" in query.params:
        origin = introduced_by(query.log, query.entry, line - _preface(query, query.entry).count("\n"))
    else:
        entry = query.log.entry_at(line)
        origin = introduced_by(query.log, entry, line - entry.dump.row) if entry else None
    if origin is None:
        raise UserError("Put the cursor on an instruction first.")
    return {
        **_label(origin.entry),
        "shader": origin.entry.shader_number,
        "line": _preface(query, origin.entry).count("\n") + origin.row,
        "first": origin.is_first,
    }


def _label(entry: Entry) -> Json:
    return {"dump": entry.number, "pass": entry.pass_name}


def _preface(query: Query, entry: Entry) -> str:
    """A comment by which a dump, opened on its own, keeps the target rules that it has in its log."""
    if entry.number != query.log.history_of(entry).entries[-1].number:
        return "// nirls: target=none (more passes follow)\n"
    target, origin = Analysis(query.log.document, query.config).target(entry.dump)
    # The editor's setting applies anyway, and a project's own targets are unknown outside it.
    if target and origin != "setting" and target.name in TARGETS:
        return f"// nirls: target={target.name}\n"
    return ""
