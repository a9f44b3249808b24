"""Cuts a shader down to what one instruction depends on."""

from collections.abc import Iterator

from nirls_ir.analysis.slices import Dependences, Node, rows_of
from nirls_ir.model.control_flow import Block, CfNode, If, Loop
from nirls_ir.model.instrs import Call, Deref, Instr, Phi
from nirls_ir.model.shader import Function, Shader
from nirls_ir.syntax.spelling import spliced
from nirls_ir.text.names import name_spans
from nirls_ir.text.refusal import Refusal

_PREAMBLE = "@preamble"


def sliced_text(shader: Shader, row: int) -> str:
    """The dump with only the instruction at `row` and all that it needs, free of log prefixes.

    Values and blocks keep their names. Raises Refusal.
    """
    function, root = shader.function_at(row), shader.instr_at(row)
    if function is None or root is None:
        raise Refusal("there is no instruction on this line", row)
    if function.name and not function.has_sound_cfg:
        raise Refusal("the function has lost some of its lines, or its braces do not match", row)
    nodes = Dependences(function).backward(root)
    instrs = [each for each in nodes if isinstance(each, Instr)]
    others = _functions_needed(function, instrs)
    texts = dict(enumerate(shader.parsed.code.split("\n")[:-1]))
    kept = dict(_kept_lines(function, nodes, texts))
    if any(each.name == _PREAMBLE for each in others):
        kept |= {row: texts[row] for row in function.rows if texts[row].split() == ["preamble", _PREAMBLE]}
    for each in shader.functions:
        for dropped in () if each in others else each.rows:
            del texts[dropped]
        if each is not function and each not in others and each.name in shader.signatures:
            texts.pop(shader.signatures[each.name].row, None)
    # An input or an output may also be read by its location, so only a temporary can be seen to be unused.
    instrs += (instr for each in others for instr in each.instrs)
    used = {each.var for each in instrs if isinstance(each, Deref)}
    for variable in shader.variables.values():
        if variable.mode == "shader_temp" and variable not in used and variable.row is not None:
            del texts[variable.row]
    return (
        "\n".join(text for _, text in sorted((texts | kept).items())).rstrip().replace("\n\n\n", "\n\n")
        + "\n"
    )


def _functions_needed(function: Function, instrs: list[Instr]) -> list[Function]:
    """The others that stay whole: those that it calls or loads from, or all if they are what leads to it."""
    shader = function.shader
    if function is not shader.entrypoint:
        return [each for each in shader.functions if each is not function]
    needed: dict[Function, None] = {}
    pending = instrs.copy()
    for instr in pending:
        name = instr.callee if isinstance(instr, Call) else _PREAMBLE * (instr.op == "load_preamble")
        callee = shader.function_named(name) if name else None
        if callee and callee is not function and callee not in needed:
            needed[callee] = None
            pending += callee.instrs
    return list(needed)


def _kept_lines(function: Function, nodes: set[Node], texts: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Comments on a block's edges would no longer be true, so they go."""
    merged_into = dict(_merged_blocks(function, nodes))
    variables = {each.var.row for each in nodes if isinstance(each, Deref) and each.var}
    frame = (function.rows[0], function.rows[-1]) if function.name else ()
    for row in (*frame, *rows_of(function, nodes), *variables.intersection(function.rows)):
        if row is not None:
            yield row, texts[row]
    for block in function.blocks:
        if block.name and block not in merged_into and (block.parent is None or block.parent in nodes):
            yield block.rows.start, texts[block.rows.start].partition(":")[0] + ":"
    for phi in (each for each in nodes if isinstance(each, Phi)):
        line, text = function.parsed.lines[phi.row], texts[phi.row]
        indent = len(line.text) - len(text)
        renamed = zip(name_spans(line, "block"), phi.preds, strict=False)
        names = [
            (start - indent, end - indent, merged_into.get(pred, pred).name or "")
            for (start, end), pred in renamed
        ]
        yield phi.row, spliced(text, names)


def _merged_blocks(function: Function, nodes: set[Node]) -> Iterator[tuple[Block, Block]]:
    """Where an if or a loop goes, the block after it becomes part of the one before."""
    lists: list[list[CfNode]] = [function.body]
    lists += (each for node in nodes if isinstance(node, If) for each in (node.then_list, node.else_list))
    lists += (each for node in nodes if isinstance(node, Loop) for each in (node.body, node.continue_list))
    for siblings in lists:
        before: Block | None = None
        for node in siblings:
            if not isinstance(node, Block):
                before = None if node in nodes else before
            elif before and not (before.jump and before.jump.targets):
                yield node, before
            else:
                before = node
