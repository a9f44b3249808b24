"""Constant array indices. Mesa prints `[2]`, not the name of the `load_const` behind it."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, Place, Related, error
from nirls_ir.text.parsed_function import ParsedFunction

_MAX_CANDIDATES = 50


def check_subscripts(function: ParsedFunction) -> Iterator[Diagnostic]:
    """An index is out of reach if constants of its value exist, and none dominates the deref."""
    if not function.lines.may_index_arrays:
        return
    templates = function.lines.templates
    rows = [row for row in function.rows if templates[row].integer is not None]
    if not any(templates[row].uses for row in rows) or not function.has_sound_cfg:
        return
    entry_end = function.block_starts[1]
    in_entry: set[int | None] = set()
    constants: dict[int | None, list[int]] = {}
    doubtful: list[tuple[int, int]] = []  # a deref's row, and how many constants of its value precede it
    for row in rows:
        integer = templates[row].integer
        if not templates[row].uses:
            constants.setdefault(integer, []).append(row)
            if row < entry_end:
                in_entry.add(integer)
        elif integer not in in_entry:
            doubtful.append((row, len(constants.get(integer, ()))))
    for row, above in doubtful:
        integer = templates[row].integer
        candidates = constants.get(integer, [])
        if not candidates or above > _MAX_CANDIDATES:
            continue
        if not any(function.dominates(constant, row) for constant in reversed(candidates[:above])):
            related = Related(
                Place(candidates[min(above, len(candidates) - 1)], "dest"), "this one does not reach it"
            )
            message = f"the index needs a `load_const` of {integer} on every path to this line; move one up"
            yield error("dominance", message, "integer", 0, (f"[{integer}]",), related=(related,)).at(row)
