"""The IR of a few rows and their surroundings, for answers that must not wait for a whole function."""

from collections.abc import Collection
from functools import partial

from nirls_ir.model.reader import FunctionReader, constant_index_rows, read_shader
from nirls_ir.model.shader import Function, Shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_MOST_ROWS = 16  # past that, reading all is quicker than a search for each row's users


def read_excerpt(
    parsed: ParsedShader, opinfo: OpInfo, rows: Collection[int], depth: int = 1, with_users: bool = True
) -> Shader:
    """The instructions at `rows`, all their users, and what they are computed from, `depth` levels up.

    Only those at `rows` have complete use lists, and blocks have no edges. It is not for passes.
    """
    if with_users and len(rows) > _MOST_ROWS:
        return read_shader(parsed, opinfo)
    return Shader(parsed, opinfo, partial(_read_around, rows, depth, with_users))


def unused_names(parsed: ParsedFunction) -> set[str]:
    """Of the defs that would have no uses in the IR. None where users may be out of sight."""
    if not parsed.is_complete:
        return set()
    indices = map(parsed.lines.defines.__getitem__, constant_index_rows(parsed).values())
    return set(parsed.definitions).difference(indices, *map(parsed.lines.uses, parsed.rows))


def read_rows(parsed: ParsedShader, opinfo: OpInfo, rows: Collection[int]) -> Shader:
    """Just these instructions, so no use list is complete."""

    def read(function: Function) -> None:
        FunctionReader(function, {}).read_rows(row for row in rows if row in function.rows)

    return Shader(parsed, opinfo, read)


def _read_around(rows: Collection[int], depth: int, with_users: bool, function: Function) -> None:
    parsed, lines = function.parsed, function.parsed.lines
    index_rows = constant_index_rows(parsed)
    level = {row for row in rows if row in parsed.rows}
    wanted, reached = set[int](), level.copy()
    if with_users:
        # A parallel copy defines more names than its first.
        copies = (lines[row].names for row in level if isinstance(lines.templates[row].node, n.ParallelCopy))
        for name in {lines.defines[row] for row in level}.union(*copies):
            wanted.update(parsed.rows_using(name))
        wanted.update(deref for deref, constant in index_rows.items() if constant in level)
    for _ in range(depth):
        named = (parsed.definitions.get(name) for row in level for name in lines.uses(row))
        level = {row for row in (*named, *map(index_rows.get, level)) if row is not None} - reached
        reached |= level
    FunctionReader(function, {}).read_rows(wanted | reached)
