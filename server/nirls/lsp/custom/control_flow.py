"""`nirls/controlFlow`: the blocks and edges of the function at the cursor."""

from collections.abc import Awaitable, Iterator

from nirls.errors import UserError
from nirls.lsp.custom.places import Place, distance
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls.printable import printable
from nirls_ir.history.sizes import is_instruction
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedBlock, ParsedFunction


def register(server: Server) -> None:
    server.handle("nirls/controlFlow", _control_flow)


def _control_flow(server: Server, params: Json) -> Awaitable[Json]:
    place = Place.of(server, params)
    return server.in_background("Following the control flow", lambda _: _graph(place), params)


def _graph(place: Place) -> Json:
    dump = place.dump()
    row = place.row - dump.row
    function = min(dump.shader.functions, key=lambda each: distance(row, each.rows), default=None)
    if function is None:
        raise UserError("This dump has no function to draw.")
    names = _names(function)
    return {
        "function": printable(function.name),
        "blocks": [
            {
                "name": names[block.number],
                "line": dump.row + min(block.rows.start, function.rows.stop - 1),
                "endLine": dump.row + block.rows.stop - 1,
                "instructions": [
                    _brief(function.lines[row])
                    for row in block.rows
                    if row == block.branch or is_instruction(function.lines[row].template.node)
                ],
            }
            for block in function.blocks
        ],
        "edges": [
            {"source": names[block.number], "target": names[successor], "kind": kind}
            for block in function.blocks
            for successor, kind in _exits(block)
        ],
    }


def _names(function: ParsedFunction) -> list[str]:
    """Edges refer to blocks by name, and a half-typed function may lack a label or repeat one."""
    return [
        block.name
        if block.name and function.block_named(block.name) is block
        else f"{block.name or 'block'} (#{block.number})"
        for block in function.blocks
    ]


def _exits(block: ParsedBlock) -> Iterator[tuple[int, str]]:
    if len(block.succs) == 2:
        return zip(block.succs, ("then", "else"), strict=True)
    return ((each, "back" if each <= block.number else "next") for each in block.succs)


def _brief(line: Line) -> str:
    """From the result's name on, since a box has little room."""
    start = max(0, line.text.find(line.defines)) if line.defines else 0
    return printable(" ".join(line.text[start:].split()).removesuffix(" {"))
