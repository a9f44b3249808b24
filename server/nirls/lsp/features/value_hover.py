"""The hover on a value or a register: its definition, type, constant, expression and uses."""

from nirls.errors import UserError
from nirls.lsp.caching import while_parsed
from nirls.lsp.constant_formats import beside_use, format_table
from nirls.lsp.cursor import Cursor
from nirls.lsp.markdown import code, code_block, prose, quoted
from nirls_ir.analysis.divergence import may_be_source
from nirls_ir.analysis.ranges import Ranges
from nirls_ir.analysis.type_inference import infer_type
from nirls_ir.diagnostics import counted, size_text
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def, Register, Src
from nirls_ir.model.instrs import Alu, DeclReg, Deref, Instr, Intrinsic, LoadConst, Tex
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.parsed_shader import ParsedShader

DEPTH = 8  # of the producers that a hover looks at in a large function

_LEVELS = 3
_MOST_LISTED = 8
_LINE_LENGTH = 72
_DIVERGENCE = {True: "divergent", False: "convergent", None: ""}
# A phi would lead round a loop, and a register has no single definition.
_EXPANDED = (Alu, Intrinsic, Tex, Deref)


def describe_value(cursor: Cursor, value: Def, maker: Instr, why_divergent: str) -> list[str]:
    paragraphs = [code_block([quoted(cursor.shader, maker.row)]), _summary(cursor, value, maker)]
    if isinstance(maker, LoadConst):
        paragraphs.append(format_table(maker.values, value.bit_size))
    elif isinstance(maker, Alu):
        paragraphs.append(_folded(cursor.shader, maker.row, value.name, cursor.opinfo) or _range(value))
    else:
        paragraphs.append(_range(value))
    paragraphs.append(why_divergent)
    if isinstance(maker, _EXPANDED) and any(
        isinstance(src.producer, (*_EXPANDED, LoadConst)) for src in maker.srcs
    ):
        paragraphs.append(f"**Expression**\n{code_block(_expression(maker))}")
    return [*paragraphs, _uses(cursor, value)]


def _summary(cursor: Cursor, value: Def, maker: Instr) -> str:
    block = maker.block.name if maker.block and not isinstance(maker, DeclReg) else None
    parts = [
        *((size_text(value.bit_size, value.num_components), _type(value)) if value.bit_size else ()),
        _DIVERGENCE[value.divergent],
        f"line {cursor.dump.row + maker.row + 1}{f' in {code(block)}' if block else ''}",
    ]
    return " · ".join(filter(None, parts))


def _type(value: Def) -> str:
    """As far as its makers and users say. A value itself is only bits."""
    if isinstance(deref := value.parent, Deref):
        return f"points to {code(' '.join((*deref.modes, deref.type_name)))}"
    types = [infer_type(value, channel) for channel in range(min(value.num_components, 16))]
    known = set(filter(None, types))
    if len(known) > 1:
        return code(", ".join(each or "?" for each in types))
    return code(known.pop()) if known else ""


@while_parsed
def _folded(shader: ParsedShader, row: int, name: str, opinfo: OpInfo) -> str:
    try:
        from nirls_ir.run.fold import fold  # it loads NumPy
    except UserError:  # the extension has none for this Python
        return ""
    function = shader.function_at(row)
    result = function and fold(shader, function, name, opinfo)
    if not result:
        return ""
    known = tuple(int(bits, 16) for bits in result.hex if bits is not None)
    table = format_table(known, result.bit_size) if len(known) == len(result.channels) else ""
    return f"Always {code(result.text)}\n\n{table}".rstrip()


def _range(value: Def) -> str:
    if value.bit_size not in (8, 16, 32, 64) or not 0 < value.num_components <= 16:
        return ""
    kinds = {infer_type(value, channel) for channel in range(value.num_components)} - {None}
    known = Ranges().describe(value, is_float=kinds == {"float"})
    return f"**Range:** {prose(known)}" if known else ""


def describe_divergence(cursor: Cursor, chain: list[Instr | If]) -> str:
    if not chain:
        return ""
    listed = [_listed(cursor, each.row) for each in chain[1:]]
    if len(listed) > _MOST_LISTED:
        listed[2:-4] = [f"// {len(listed) - 6:,} more"]
    if may_be_source(chain[-1]):
        return (
            f"**Divergent because of**\n{code_block(listed)}" if listed else "It is a source of divergence."
        )
    words = "No source of divergence leads to it, so its `div` may be out of date."
    return f"{words} The mark comes from:\n{code_block(listed)}" if listed else words


def _listed(cursor: Cursor, row: int) -> str:
    return f"{quoted(cursor.shader, row)}  // line {cursor.dump.row + row + 1}"


def _uses(cursor: Cursor, value: Def) -> str:
    users = [use.parent for use in value.uses] + [*(value.writes if isinstance(value, Register) else ())]
    rows = sorted({user.row for user in users if user})
    if not rows:
        return "Unused." if cursor.function and cursor.function.is_complete else ""
    listed = [_listed(cursor, row) for row in rows[:_MOST_LISTED]]
    listed += [f"// and {len(rows) - _MOST_LISTED:,} more"] * (len(rows) > _MOST_LISTED)
    return f"**{counted(len(rows), 'use')}**\n{code_block(listed)}"


def _expression(instr: Instr) -> list[str]:
    """On one line if it fits, or else with one for each operand."""
    head, operands = _call(instr, _LEVELS)
    whole = f"{head}({', '.join(operands)})"
    return (
        [whole] if len(whole) <= _LINE_LENGTH else [f"{head}(", *(f"    {each}," for each in operands), ")"]
    )


def _call(instr: Instr, levels: int) -> tuple[str, list[str]]:
    operands = [_operand(src, levels - 1) for src in instr.srcs[:16]]
    if isinstance(instr, Deref) and instr.member:
        operands.append(instr.member)
    if isinstance(instr, Intrinsic) and "base" in instr.indices:
        operands.append(f"base={instr.indices['base']}")
    return f"@{instr.op}" if isinstance(instr, Intrinsic) else instr.op, operands


def _operand(src: Src, levels: int) -> str:
    maker, num_components = src.producer, src.ssa.num_components
    is_whole = src.channels == tuple(range(num_components or len(src.channels)))
    swizzle = "" if is_whole else swizzle_text(src.channels, num_components)
    if channels := beside_use(src):
        text = f"({channels})" if "," in channels else channels
    elif isinstance(maker, Deref) and maker.var:
        text = f"&{maker.var.name}"
    elif levels and isinstance(maker, _EXPANDED):
        head, operands = _call(maker, levels)
        text = f"{head}({', '.join(operands)}){swizzle}"
    else:
        text = src.ssa.name + swizzle
    return "-" * src.negate + (f"abs({text})" if src.absolute else text)
