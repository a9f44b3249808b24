"""Control flow that only recent releases refuse. No dump proves itself that recent, so one must be pinned."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.opinfo.versions import Version
from nirls_ir.syntax import nodes as n
from nirls_ir.text.dominance import postorder
from nirls_ir.text.parsed_function import ParsedFunction


def check_recent_structure(function: ParsedFunction, version: Version) -> Iterator[Diagnostic]:
    if not function.has_sound_cfg:
        return
    jumps = {
        row: node.op
        for row in function.control_flow_rows[1:-1]
        if isinstance(node := function.lines.templates[row].node, n.Jump)
    }
    if version >= (25, 0) and "goto" in jumps.values():
        yield from _blocks_out_of_order(function)
    if version >= (26, 1):
        constructs = {
            function.block_number(each.opens + 1) for each in function.regions if each.kind == "continue"
        }
        for row, op in jumps.items():
            if op == "continue" and constructs.isdisjoint(function.cfg.succs[function.block_number(row)]):
                message = f"Mesa {version} allows `continue` only in a loop with a `}} continue {{` construct"
                yield error("misplaced-jump", message).at(row)


def _blocks_out_of_order(function: ParsedFunction) -> Iterator[Diagnostic]:
    blocks = function.blocks
    # Mesa visits a branch's `else` target first.
    order = [
        each
        for each in reversed(postorder([each[::-1] for each in function.cfg.succs]))
        if each != len(blocks) - 1
    ]
    for block, wanted in zip(blocks[:-1], [*order, None], strict=False):
        if block.number != wanted:
            message = "blocks under `goto` stand in reverse post-order, and each can be reached; "
            message += "remove this one" if wanted is None else f"{blocks[wanted].name} belongs here"
            yield error("block-structure", message).at(block.rows.start)
            return
