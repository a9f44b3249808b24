"""Folds dumps, functions, branches, loops and blocks."""

from collections.abc import Awaitable, Iterator

from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_shader import ParsedShader


def register(server: Server) -> None:
    server.handle("textDocument/foldingRange", _folding_ranges, foldingRangeProvider=True)


def _folding_ranges(server: Server, params: Json) -> Awaitable[list[Json]]:
    snapshot = server.snapshot(params)

    def work(progress: Progress) -> list[Json]:
        folds: dict[int, int] = {}  # an editor takes one for each first line
        for dump in snapshot.document.dumps:
            first = dump.row
            progress.report(first, snapshot.document.row_count)
            if dump.is_headed:
                folds[first] = dump.rows[-1]
            for start, end in () if snapshot.is_large else _inner_folds(dump.shader):
                folds.setdefault(first + start, first + end)
        return [{"startLine": start, "endLine": end} for start, end in sorted(folds.items()) if end > start]

    return server.in_background("Finding folds", work, params)


def _inner_folds(shader: ParsedShader) -> Iterator[tuple[int, int]]:
    """First and last rows. A closing brace stays in sight."""
    for function in shader.functions:
        if function.name:
            yield function.rows.start, function.rows[-1] - function.outline.closed
        yield from ((region.opens, region.closes - 1) for region in function.regions)
        for block in function.blocks:
            if block.name and block.rows:
                last = block.rows[-1]
                while isinstance(shader.lines[last].template.node, (n.If, n.Brace)):
                    last -= 1
                yield block.rows.start, last
