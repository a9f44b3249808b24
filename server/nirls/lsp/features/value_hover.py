"""The hover on a value or a register: its definition, type, constant, expression and uses."""

from nirls.lsp.cursor import Cursor
from nirls.lsp.markdown import code, code_block
from nirls.lsp.readings import beside_use, table_of_readings
from nirls_ir.diagnostics import counted
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.run.fold import fold
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.lines import Line
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.tidy.dead_code import constant_subscripts, may_be_subscript
from nirls_passes.opcodes import MOVES

_LEVELS = 3
_MOST_USES = 8
_LINE_LENGTH = 72
_DIVERGENCE = {"div": "divergent", "con": "convergent"}


def describe_value(cursor: Cursor, function: ParsedFunction, name: str, row: int) -> list[str]:
    line, def_info = cursor.shader.lines[row], function.def_info(name)
    paragraphs = [code_block([quoted(line)]), _summary(cursor, function, name, row)]
    if def_info and def_info.kind == "constant":
        paragraphs.append(table_of_readings(def_info.values, def_info.bit_size))
    elif isinstance(line.template.node, n.Alu):
        paragraphs.append(_folded(cursor, function, name))
    if any(_is_expanded(function, each) for each in line.uses) and _is_expanded(function, name):
        expression = _Expression(function, cursor.opinfo).laid_out(name)
        paragraphs.append(f"**Expression**\n{code_block(expression)}")
    return [*paragraphs, _uses(cursor, function, name, line)]


def quoted(line: Line) -> str:
    return " ".join(line.text[:1000].split())


def _summary(cursor: Cursor, function: ParsedFunction, name: str, row: int) -> str:
    form, def_info = function.lines[row].template, function.def_info(name)
    dest = getattr(form.node, "dest", None)
    block = function.block_at(row).name if form.in_body else None
    parts = [
        *((def_info.size, _type(form.node, def_info, cursor.opinfo)) if def_info else ()),
        _DIVERGENCE.get(dest.divergence) if isinstance(dest, n.Def) else None,
        f"line {cursor.dump.row + row + 1}{f' in {code(block)}' if block else ''}",
    ]
    return " · ".join(filter(None, parts))


def _type(node: n.Node, def_info: DefInfo, opinfo: OpInfo) -> str:
    """As far as its definition says. A value itself is only bits."""
    if def_info.is_deref:
        return f"points to {code(' '.join((*def_info.modes, def_info.type)))}"
    name = None
    if def_info.bit_size == 1:
        name = "bool"
    elif isinstance(node, n.Texture):
        name = node.type
    elif isinstance(node, n.Intrinsic):
        name = node.named("dest_type")
    elif isinstance(node, n.Alu) and (opcode := opinfo.opcode(node.op)):
        only_moves = node.op in MOVES or node.op.endswith("csel")
        name = None if only_moves else opcode.output_type.base
    return code(name) if name else ""


def _folded(cursor: Cursor, function: ParsedFunction, name: str) -> str:
    result = fold(cursor.shader, function, name, cursor.opinfo)
    if result is None:
        return ""
    known = tuple(int(bits, 16) for bits in result.hex if bits is not None)
    table = table_of_readings(known, result.bit_size) if len(known) == len(result.channels) else ""
    return f"Always {code(result.text)}\n\n{table}".rstrip()


def _uses(cursor: Cursor, function: ParsedFunction, name: str, definition: Line) -> str:
    rows = function.rows_using(name)
    if not rows and not function.is_complete:
        return ""
    if not rows:
        subscripts = constant_subscripts(function.lines[row] for row in function.rows)
        if may_be_subscript(definition, subscripts):
            return "No use by name, but it may be a deref's constant index, which Mesa prints as a number."
        return "Unused."
    listed = [
        f"{quoted(function.lines[row])}  // line {cursor.dump.row + row + 1}" for row in rows[:_MOST_USES]
    ]
    listed += [f"// and {len(rows) - _MOST_USES:,} more"] * (len(rows) > _MOST_USES)
    return f"**{counted(len(rows), 'use')}**\n{code_block(listed)}"


def _is_expanded(function: ParsedFunction, name: str) -> bool:
    """A phi would lead round a loop, and a register has no single definition."""
    node = function.producer(name)
    return isinstance(node, (n.Alu, n.Intrinsic, n.Texture, n.Constant, n.Deref))


class _Expression:
    def __init__(self, function: ParsedFunction, opinfo: OpInfo) -> None:
        self._function = function
        self._opinfo = opinfo

    def laid_out(self, name: str) -> list[str]:
        """On one line if it fits, or else with one for each operand."""
        node = self._function.producer(name)
        assert isinstance(node, n.Instruction)
        head, operands = self._call(node, _LEVELS)
        whole = f"{head}({', '.join(operands)})"
        return (
            [whole]
            if len(whole) <= _LINE_LENGTH
            else [f"{head}(", *(f"    {each}," for each in operands), ")"]
        )

    def _call(self, node: n.Instruction, levels: int) -> tuple[str, list[str]]:
        head = f"deref_{node.kind}" if isinstance(node, n.Deref) else getattr(node, "op", "")
        operands = [self._operand(node, nth, levels - 1) for nth in range(min(len(node.sources), 16))]
        if isinstance(node, n.Deref) and (node.name or node.subscript is not None):
            operands.append(node.name or str(node.subscript))
        if isinstance(node, n.Intrinsic) and (base := node.named("base")):
            operands.append(f"base={base}")
        return f"@{head}" if isinstance(node, n.Intrinsic) else head, operands

    def _operand(self, user: n.Instruction, nth: int, levels: int) -> str:
        source = user.sources[nth]
        node, def_info = self._function.producer(source.name), self._function.def_info(source.name)
        swizzle = (
            swizzle_text(source.swizzle, def_info.num_components if def_info else 4) if source.swizzle else ""
        )
        if (
            def_info
            and def_info.kind == "constant"
            and (channels := beside_use(def_info, user, nth, self._opinfo))
        ):
            text = f"({channels})" if "," in channels else channels
        elif isinstance(node, n.Deref) and node.kind == "var":
            text = f"&{node.name}"
        elif levels and isinstance(node, (n.Alu, n.Intrinsic, n.Texture, n.Deref)):
            head, operands = self._call(node, levels)
            text = f"{head}({', '.join(operands)}){swizzle}"
        else:
            text = source.name + swizzle
        return "-" * source.negate + (f"abs({text})" if source.absolute else text)
