"""Runs lark on the shape of a line, and turns its tree into steps that need no lark."""

import json
from bisect import bisect_left, bisect_right
from contextlib import suppress
from functools import cache
from itertools import accumulate

import lark

from nirls_ir.syntax.parse_cache import CHECKSUM, GRAMMAR, SHIPPED_PARSER, ParsedShape

_ROLE_OF_RULE = {
    "value": "dest",
    "old_value": "dest",
    "register": "dest",
    "source": "source",
    "absolute_source": "source",
    "phi_source": "phi_source",
    "channel": "channel",
}


TABLES_VERSION = [CHECKSUM, lark.__version__]


@cache
def parser() -> lark.Lark:
    """From the shipped tables, unless another grammar or another lark made them."""
    with suppress(OSError, ValueError), open(SHIPPED_PARSER, encoding="ascii") as file:
        tables = json.load(file, object_pairs_hook=_with_integer_keys)
        if tables["version"] == TABLES_VERSION:
            return lark.Lark.load(tables)
    return lark.Lark(GRAMMAR, parser="lalr")


def _with_integer_keys(pairs: list[tuple[str, object]]) -> dict[str | int, object]:
    return {int(key) if key.isdecimal() else key: value for key, value in pairs}


def parse_shape(stand_ins: tuple[str, ...]) -> ParsedShape:
    starts = [0, *accumulate(map(len, stand_ins))]
    try:
        tree = parser().parse("".join(stand_ins))
    except lark.UnexpectedInput as error:
        at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        first = len(stand_ins) if at_end else bisect_right(starts, error.pos_in_stream or 0) - 1
        last = next((at for at in range(first, len(stand_ins)) if stand_ins[at] == " "), len(stand_ins))
        return ParsedShape([], [("error", first, last)])
    parsed = ParsedShape([], [])
    _compile(tree, starts, parsed)
    return parsed


def acceptable_terminals(stand_ins: tuple[str, ...]) -> set[str]:
    """Where the grammar refuses a shape. Empty if it does not."""
    try:
        parser().parse("".join(stand_ins))
    except lark.UnexpectedToken as error:
        return error.accepts or error.expected
    except lark.UnexpectedCharacters as error:
        return error.allowed
    return set()


def _compile(
    tree: "lark.Tree[lark.Token] | lark.Token | None", starts: list[int], parsed: ParsedShape
) -> int:
    """Adds the steps that build `tree` and the parts that it has. Gives the place of its value."""
    steps, parts = parsed
    absent = len(starts) - 1
    if tree is None:
        return absent
    if isinstance(tree, lark.Token):
        first, last = bisect_left(starts, tree.start_pos or 0), bisect_left(starts, tree.end_pos or 0)
        parts.append((tree.type.lower(), first, last))
        if last == first + 1:
            return first
        steps.append(("token", list(range(first, last))))
        return absent + len(steps)
    inner = len(parts)
    children = [_compile(child, starts, parsed) for child in tree.children]
    if role := _ROLE_OF_RULE.get(tree.data):
        parts.insert(inner, (role, parts[inner][1], parts[-1][2]))
    steps.append((str(tree.data), children))
    return absent + len(steps)
