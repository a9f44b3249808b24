"""Folds dumps, functions, branches, loops and blocks."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.server import Job, Server
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_shader import ParsedShader


def register(server: Server) -> None:
    server.handle_in_thread(lsp.TEXT_DOCUMENT_FOLDING_RANGE, "Finding folds", _folding_ranges)


def _folding_ranges(job: Job, _params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
    folds: dict[int, int] = {}  # an editor takes one for each first line
    for dump in job.progress.over(job.snapshot.document.dumps):
        first = dump.row
        if dump.is_headed:
            folds[first] = dump.rows[-1]
        for start, end in () if job.snapshot.is_large else _inner_folds(dump.shader):
            folds.setdefault(first + start, first + end)
    return [lsp.FoldingRange(start, end) for start, end in sorted(folds.items()) if end > start]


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
