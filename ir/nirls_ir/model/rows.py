"""What a row of a dump holds, for searches and messages that cannot wait for its IR."""

from collections.abc import Collection, Hashable, Sequence
from itertools import compress, groupby

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import read_line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


def op_at(shader: ParsedShader, row: int) -> str:
    """To word an answer: the opcode of an ALU instruction, an intrinsic or a texture operation."""
    return getattr(shader.lines.templates[row].node, "op", "")


def defined_at(shader: ParsedShader, row: int) -> str | None:
    """The value, register or `&variable` that a row defines."""
    return shader.lines.defines[row]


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


def user_rows(shader: ParsedShader, rows: Collection[int]) -> dict[int, list[int]]:
    """For each of these rows, those that use its value."""
    users: dict[int, list[int]] = {row: [] for row in rows}
    for function, own in groupby(sorted(rows), shader.function_at):
        row_of = {shader.lines.defines[row]: row for row in own}
        for user in function.rows_using(*row_of) if function else ():
            for name in row_of.keys() & shader.lines.uses(user):
                users[row_of[name]].append(user)
    return users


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


def defined_size(shader: ParsedShader, function: ParsedFunction, name: str) -> tuple[int, int] | None:
    """The bit size and the number of channels of a value or a register."""
    info = shader.def_info(function, name)
    return (info.bit_size, info.num_components) if info else None


def written_size(shader: ParsedShader, function: ParsedFunction, head: str) -> tuple[int, int] | None:
    """The bit size and the number of channels that a half-typed line writes, from what precedes its `=`."""
    dest = getattr(read_line(f"{head}= mov %0").node, "dest", None)
    size = shader.def_info(function, dest.name) if isinstance(dest, n.Register) else dest
    if size is None or not 0 < size.num_components <= 16:
        return None
    return size.bit_size, len(getattr(dest, "mask", None) or ()) or size.num_components
