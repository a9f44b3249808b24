"""`nirls/controlFlow`: the blocks and edges of the function at the cursor."""

from bisect import bisect_left
from collections.abc import Iterator

import attrs

from nirls.errors import UserError
from nirls.lsp.custom.places import CursorParams, Place, distance
from nirls.lsp.ir import whole_function
from nirls.lsp.server import Job, Server
from nirls.printable import printable
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedBlock, ParsedFunction


@attrs.frozen
class GraphBlock:
    name: str
    line: int
    end_line: int
    depth: int
    instructions: list[str]


@attrs.frozen
class Edge:
    source: str
    target: str
    kind: str


@attrs.frozen
class ControlFlow:
    function: str
    blocks: list[GraphBlock]
    edges: list[Edge]


def register(server: Server) -> None:
    server.handle_in_thread(
        server.declared("nirls/controlFlow", CursorParams), "Following the control flow", _graph
    )


def _graph(job: Job, params: CursorParams) -> ControlFlow:
    dump = Place(job.snapshot, params.position.line).dump()
    row = params.position.line - dump.row
    function = min(dump.shader.functions, key=lambda each: distance(row, each.rows), default=None)
    if function is None:
        raise UserError("This dump has no function to draw.")
    names = _names(function)
    with whole_function(dump.shader, job.snapshot.analysis.opinfo(dump), function.rows.start) as built:
        instr_rows = set(built.by_row if built else ())
    blocks = [
        GraphBlock(
            names[block.number],
            line=dump.row + min(block.rows.start, function.rows.stop - 1),
            end_line=dump.row + block.rows.stop - 1,
            depth=depth,
            instructions=[_brief(function.lines[row]) for row in block.rows if row in instr_rows],
        )
        for block, depth in zip(function.blocks, _depths(function), strict=True)
    ]
    edges = [
        Edge(names[block.number], names[successor], kind)
        for block in function.blocks
        for successor, kind in _exits(block)
    ]
    return ControlFlow(printable(function.name), blocks, edges)


def _names(function: ParsedFunction) -> list[str]:
    """Edges refer to blocks by name, and a half-typed function may lack a label or repeat one."""
    return [
        block.name
        if block.name and function.block_named(block.name) is block
        else f"{block.name or 'block'} (#{block.number})"
        for block in function.blocks
    ]


def _depths(function: ParsedFunction) -> Iterator[int]:
    """How many pairs of braces are around each block."""
    opens = sorted(region.opens for region in function.regions)
    closes = sorted(region.closes for region in function.regions)
    return (
        bisect_left(opens, each.rows.start) - bisect_left(closes, each.rows.start) for each in function.blocks
    )


def _exits(block: ParsedBlock) -> Iterator[tuple[int, str]]:
    if len(block.succs) == 2:
        return zip(block.succs, ("then", "else"), strict=True)
    return ((each, "back" if each <= block.number else "next") for each in block.succs)


def _brief(line: Line) -> str:
    """From the result's name on, since a box has little room."""
    start = max(0, line.text.find(line.defines)) if line.defines else 0
    return printable(" ".join(line.text[start:].split()).removesuffix(" {"))
