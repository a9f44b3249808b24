"""What a row of a dump holds, for searches and messages that cannot wait for its IR."""

from collections.abc import Collection, Hashable, Sequence
from itertools import compress

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import read_line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


def op_at(shader: ParsedShader, row: int) -> str:
    """To word an answer: the opcode of an ALU instruction, an intrinsic or a texture operation."""
    return getattr(shader.lines.templates[row].node, "op", "")


def is_constant_at(shader: ParsedShader, row: int) -> bool:
    return isinstance(shader.lines.templates[row].node, n.Constant)


def rows_with_ops(shader: ParsedShader, ops: Collection[str]) -> list[int]:
    templates = shader.lines.templates
    wanted = {each for each in set(templates) if getattr(each.node, "op", "") in ops}
    return list(compress(range(len(templates)), map(wanted.__contains__, templates)))


def producer_rows(shader: ParsedShader, row: int) -> list[int | None]:
    """For each name that the row uses, where it is defined."""
    function = shader.function_at(row)
    return list(map(function.definitions.get, shader.lines.uses(row))) if function else []


def user_rows(shader: ParsedShader, row: int) -> list[int]:
    function = shader.function_at(row)
    return function.users.get(shader.lines.defines[row] or "", []) if function else []


def shape_of(shader: ParsedShader, rows: Sequence[int]) -> tuple[Hashable, list[str | None]]:
    """A key that is equal for rows that differ only in how their values are named, and those names."""
    lines = shader.lines
    names = [name for row in rows for name in (lines.defines[row], *lines.uses(row))]
    return (*map(lines.templates.__getitem__, rows), *map(names.index, names)), names


def name_at(shader: ParsedShader, row: int, source: int | None = None) -> str:
    """To word an answer: the name of a source, or else of what the row defines, writes or declares."""
    if source is not None:
        return shader.lines.uses(row)[source]
    node = shader.lines.templates[row].node
    return shader.lines.defines[row] or getattr(getattr(node, "dest", None) or node, "name", "this")


def written_size(shader: ParsedShader, function: ParsedFunction, head: str) -> tuple[int, int] | None:
    """The bit size and the number of channels that a half-typed line writes, from what precedes its `=`."""
    dest = getattr(read_line(f"{head}= mov %0").node, "dest", None)
    size = shader.def_info(function, dest.name) if isinstance(dest, n.Register) else dest
    if size is None or not 0 < size.num_components <= 16:
        return None
    return size.bit_size, len(getattr(dest, "mask", None) or ()) or size.num_components
