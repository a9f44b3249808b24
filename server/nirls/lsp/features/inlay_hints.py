"""What an old dump does not show inline, and the hints of every other provider."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.positional import named_positions
from nirls.lsp.readings import beside_use
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.syntax import nodes as n
from nirls_ir.text.document import Dump


def register(server: Server) -> None:
    server.handle_in_thread(lsp.TEXT_DOCUMENT_INLAY_HINT, "Finding inlay hints", _inlay_hints)


def _inlay_hints(job: Job, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    snapshot, preferences = job.snapshot, job.server.preferences
    rows = snapshot.rows(params.range)
    hints: list[lsp.InlayHint] = []
    for dump, own in snapshot.dumps_in(rows):
        job.progress.report(dump.row - rows.start, len(rows))
        if preferences.constant_hints:
            hints += _constants(snapshot, dump, own)
        if preferences.index_name_hints:
            hints += _index_names(snapshot, dump, own)
    return hints + [hint for provider in job.server.hint_providers for hint in provider(job, rows)]


def _constants(snapshot: Snapshot, dump: Dump, rows: range) -> Iterator[lsp.InlayHint]:
    shader, opinfo = dump.shader, snapshot.analysis.opinfo(dump)
    for row in rows:
        line = shader.lines[row]
        function = shader.function_at(row)
        sources: tuple[n.Source, ...] = getattr(line.template.node, "sources", ())
        for nth, (source, name) in enumerate(zip(sources, line.uses, strict=False)):
            def_info = function.def_info(name) if function and source.inline is None else None
            if (
                def_info
                and def_info.kind == "constant"
                and (label := beside_use(def_info, line.template.node, nth, opinfo))
            ):
                where = snapshot.code_range(dump, row, line.span("source", nth))
                yield lsp.InlayHint(where.end, f"({label})", padding_left=True)


def _index_names(snapshot: Snapshot, dump: Dump, rows: range) -> Iterator[lsp.InlayHint]:
    opinfo = snapshot.analysis.opinfo(dump)
    for row in rows:
        for span, name in named_positions(dump.shader.lines[row], opinfo):
            where = snapshot.code_range(dump, row, span)
            yield lsp.InlayHint(where.start, f"{name}=", lsp.InlayHintKind.Parameter)
