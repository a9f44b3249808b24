"""Folds dumps, functions, branches, loops and blocks."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.server import Job, Server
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
        braces = {row for region in function.regions for row in (region.opens, region.closes)}
        braces.add(function.rows.stop - function.outline.closed)
        for block in function.blocks:
            if block.name and block.rows:
                yield block.rows.start, next((row for row in reversed(block.rows) if row not in braces), 0)
