"""What can be wrong with a function as a whole: its braces, its blocks, its edge comments and its names."""

from collections.abc import Iterator
from functools import lru_cache

from nirls_ir.diagnostics import Diagnostic, Place, Related, error, line_fix
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.cfg import Cfg
from nirls_ir.text.parsed_function import ParsedFunction


def check_structure(function: ParsedFunction) -> Iterator[Diagnostic]:
    yield from _duplicates(function)
    if not function.is_unabridged or function.has_broken_control_flow:
        return
    if errors := function.cfg.errors:
        # After one misplaced brace or jump, the rest of the structure is guesswork.
        yield errors[0].at(function.control_flow_rows[errors[0].place.row])
        return
    stray = list(_stray_instructions(function))
    yield from stray
    if not stray and function.is_complete:
        yield from _stale_edges(function)


def _duplicates(function: ParsedFunction) -> Iterator[Diagnostic]:
    for row in function.redefinitions:
        name = function.lines.defines[row]
        if name and name[0] != "&":
            first = function.definitions[name]
            related = Related(Place(first, "dest"), "first defined here")
            message = f"{name} is already defined; give this value a number of its own"
            yield error("duplicate-value", message, "dest", 0, (name,), related=(related,)).at(row)


def _stray_instructions(function: ParsedFunction) -> Iterator[Diagnostic]:
    templates, rows, starts = function.lines.templates, function.control_flow_rows, function.block_starts
    cfg = function.cfg

    def instruction_between(above: int, below: int) -> int | None:
        for row in range(above + 1, below):
            if templates[row].is_instruction:
                return row
        return None

    for number, first in enumerate(cfg.firsts):
        label, above = rows[first], rows[first - 1]
        follows_brace = label - above > 1 and type(templates[above].node) in (n.Impl, n.If, n.Brace)
        if follows_brace and (row := instruction_between(above, label)):
            yield error("block-structure", "this instruction is in no block; move it below the label").at(row)
        if number in cfg.jumps and (row := instruction_between(rows[cfg.jumps[number]], starts[number + 1])):
            related = Related(Place(row), "this instruction can never run")
            message = "a jump must be the last instruction of its block"
            yield error("misplaced-jump", message, related=(related,)).at(rows[cfg.jumps[number]])
    if row := instruction_between(starts[-2], function.rows.stop):
        message = "the last block only marks the function's end; move this instruction up"
        yield error("block-structure", message).at(row)


def _stale_edges(function: ParsedFunction) -> Iterator[Diagnostic]:
    for at, kind, truth, origins in _untrue_comments(function.cfg):
        row = function.control_flow_rows[at]
        message = f"this comment is out of date: the {kind} of this block are {', '.join(truth) or 'none'}"
        fix = line_fix("Update the comment", _with_true_edges(function.lines[row], function.cfg, at))
        # One jump more or less makes the comments at both ends of two edges untrue.
        causes = tuple(f"edges from {block}" for block in sorted(map(str, origins)))
        yield error("stale-edges", message, suspects=causes, severity="warning", fix=fix).at(row)


@lru_cache(maxsize=64)
def _untrue_comments(cfg: Cfg) -> list[tuple[int, str, list[str], set[str | None]]]:
    """Each one's control-flow line, what it lists, what it should list, and where the wrong edges start."""
    untrue, true_preds, true_succs = [], cfg.pred_names, cfg.succ_names
    for at, number in cfg.edge_comments.items():
        preds, succs = _edges(cfg.nodes[at])
        if preds is not None and preds != (truth := true_preds[number]) and _differ(preds, truth):
            untrue.append((at, "predecessors", list(map(str, truth)), {*truth} ^ {*preds}))
        elif succs is not None and succs != (truth := true_succs[number]) and _differ(succs, truth):
            untrue.append((at, "successors", list(map(str, truth)), {cfg.block_names[number]}))
    return untrue


def _differ(printed: tuple[str, ...], truth: tuple[str | None, ...]) -> bool:
    return None not in truth and set(printed) != set(truth)


def _edges(node: n.Node) -> n.Edges:
    edges = node.edges if type(node) is n.Label else node
    assert type(edges) is n.Edges
    return edges


def _with_true_edges(line: Line, cfg: Cfg, at: int) -> str:
    block, printed = cfg.edge_comments[at], _edges(line.node)
    lists = [
        f"{word}:" + "".join(f" {name}" for name in truth if name)
        for word, names, truth in (
            ("preds", printed.preds, cfg.pred_names[block]),
            ("succs", printed.succs, cfg.succ_names[block]),
        )
        if names is not None
    ]
    start = line.span("preds" if printed.preds is not None else "succs").start
    end = line.span("comment").start - 1 if line.statement.comment else len(line.text.rstrip())
    comment = f"/* {', '.join(lists)} */" if line.text.startswith("/*", start) else f"// {', '.join(lists)}"
    return line.replaced(Span(start, end), comment)
