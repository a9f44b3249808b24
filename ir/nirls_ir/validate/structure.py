"""Faults of a function as a whole: its braces, its blocks, its edge comments and its names."""

from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from nirls_ir.findings import Place, Related
from nirls_ir.model.flow import Flow
from nirls_ir.model.function import Function
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.validate.site import Fault, Repair, RowFault

_defined_name = attrgetter("defines")


def check_structure(function: Function) -> Iterator[RowFault]:
    yield from _duplicates(function)
    if not function.is_complete or function.has_broken_mark:
        return
    if flaws := function.flow.flaws:
        # After one misplaced brace or jump, the rest of the structure is guesswork.
        yield function.marks[flaws[0].mark], Fault(flaws[0].code, flaws[0].message)
        return
    stray = list(_stray_instructions(function))
    yield from stray
    if not stray:
        yield from _stale_edges(function)


def _duplicates(function: Function) -> Iterator[RowFault]:
    names = list(filter(None, map(_defined_name, function.lines[function.rows.start : function.rows.stop])))
    if len(set(names)) == len(names):
        return
    for row in function.rows:
        name = function.lines[row].defines
        if name and name[0] != "&" and (first := function.definitions[name]) != row:
            related = Related(Place(first, "dest"), "first defined here")
            message = f"{name} is already defined; give this value a number of its own"
            yield row, Fault("duplicate-value", message, "dest", 0, (name,), related=(related,))


def _stray_instructions(function: Function) -> Iterator[RowFault]:
    lines, marks, vertices = function.lines, function.marks, function.flow.vertices

    def instruction_in(rows: range) -> int | None:
        return next((row for row in rows if lines[row].form.is_instruction), None)

    for number, vertex in enumerate(vertices):
        label, above = marks[vertex.first], marks[vertex.first - 1]
        follows_brace = label - above > 1 and isinstance(lines[above].form.node, (n.Impl, n.If, n.Brace))
        if follows_brace and (row := instruction_in(range(above + 1, label))):
            yield row, Fault("block-structure", "this instruction is in no block; move it below the label")
        if vertex.jump is not None:
            jump = marks[vertex.jump]
            if row := instruction_in(range(jump + 1, function.block_starts[number + 1])):
                related = Related(Place(row), "this instruction can never run")
                yield (
                    jump,
                    Fault(
                        "misplaced-jump",
                        "a jump must be the last instruction of its block",
                        related=(related,),
                    ),
                )
    if row := instruction_in(range(function.block_starts[-2], function.rows.stop)):
        yield (
            row,
            Fault(
                "block-structure", "the last block only marks the function's end; move this instruction up"
            ),
        )


def _stale_edges(function: Function) -> Iterator[RowFault]:
    for mark, kind, truth in _untrue_comments(function.flow):
        row = function.marks[mark]
        message = f"the {kind} of this block are {', '.join(truth) or 'none'}"
        repair = Repair("Update the comment", _with_true_edges(function.lines[row], function.flow, mark))
        yield (
            row,
            Fault("stale-edges", f"this comment is out of date: {message}", "", 0, (), "warning", repair),
        )


@lru_cache(maxsize=64)
def _untrue_comments(flow: Flow) -> list[tuple[int, str, list[str]]]:
    untrue = []
    for mark, number in flow.edge_comments.items():
        vertex, printed = flow.vertices[number], _edges(flow.marks[mark])
        for kind, names, blocks in (
            ("predecessors", printed.preds, vertex.preds),
            ("successors", printed.succs, vertex.succs),
        ):
            truth = flow.names(blocks)
            if names is not None and None not in truth and set(names) != set(truth):
                untrue.append((mark, kind, list(map(str, truth))))
                break
    return untrue


def _edges(node: n.Node) -> n.Edges:
    edges = node.edges if isinstance(node, n.Label) else node
    assert isinstance(edges, n.Edges)
    return edges


def _with_true_edges(line: Line, flow: Flow, mark: int) -> str:
    vertex, printed = flow.vertices[flow.edge_comments[mark]], _edges(line.node)
    lists = [
        f"{word}:" + "".join(f" {name}" for name in flow.names(blocks) if name)
        for word, names, blocks in (
            ("preds", printed.preds, vertex.preds),
            ("succs", printed.succs, vertex.succs),
        )
        if names is not None
    ]
    start = line.span("preds" if printed.preds is not None else "succs").start
    end = line.span("comment").start - 1 if line.statement.comment else len(line.text.rstrip())
    comment = f"/* {', '.join(lists)} */" if line.text.startswith("/*", start) else f"// {', '.join(lists)}"
    return line.replaced(Span(start, end), comment)
