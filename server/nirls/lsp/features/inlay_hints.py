"""What an old dump does not show inline, and the hints of every other provider."""

from collections.abc import Awaitable, Iterator

from nirls.lsp.positional import named_positions
from nirls.lsp.progress import Progress
from nirls.lsp.readings import beside_use
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json
from nirls_ir.syntax import nodes as n
from nirls_ir.text.document import Dump

_PARAMETER = 2


def register(server: Server) -> None:
    server.handle("textDocument/inlayHint", _inlay_hints, inlayHintProvider=True)


def _inlay_hints(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot, preferences = server.snapshot(params), server.preferences
    rows = snapshot.rows(params)
    provided = [hint for provider in server.hint_providers for hint in provider(server, snapshot, rows)]

    def work(progress: Progress) -> list[Json]:
        hints: list[Json] = []
        for dump, own in snapshot.dumps_in(rows):
            progress.report(dump.row - rows.start, len(rows))
            if preferences.constant_hints:
                hints += _constants(snapshot, dump, own)
            if preferences.index_name_hints:
                hints += _index_names(snapshot, dump, own)
        return hints + provided

    return server.in_background("Finding inlay hints", work, params)


def _constants(snapshot: Snapshot, dump: Dump, rows: range) -> Iterator[Json]:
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
                yield {"position": where["end"], "label": f"({label})", "paddingLeft": True}


def _index_names(snapshot: Snapshot, dump: Dump, rows: range) -> Iterator[Json]:
    opinfo = snapshot.analysis.opinfo(dump)
    for row in rows:
        for span, name in named_positions(dump.shader.lines[row], opinfo):
            where = snapshot.code_range(dump, row, span)
            yield {"position": where["start"], "label": f"{name}=", "kind": _PARAMETER}
