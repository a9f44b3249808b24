"""Runs lark on the shape of a line, and turns its tree into a recipe that needs no lark."""

import sys
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate

import lark

from nirls_ir.syntax.parse_cache import GRAMMAR, Recipe, cache_path

_ROLE_OF_RULE = {
    "value": "dest",
    "old_value": "dest",
    "register": "dest",
    "source": "source",
    "absolute_source": "source",
    "phi_source": "phi_source",
    "channel": "channel",
}


@cache
def parser() -> lark.Lark:
    return lark.Lark(GRAMMAR, parser="lalr", cache=cache_path(f"tables.{sys.implementation.cache_tag}"))


def parse_shape(stand_ins: tuple[str, ...]) -> Recipe:
    starts = [0, *accumulate(map(len, stand_ins))]
    try:
        tree = parser().parse("".join(stand_ins))
    except lark.UnexpectedInput as error:
        at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        first = len(stand_ins) if at_end else bisect_right(starts, error.pos_in_stream or 0) - 1
        last = next((at for at in range(first, len(stand_ins)) if stand_ins[at] == " "), len(stand_ins))
        return Recipe([], [("error", first, last)])
    recipe = Recipe([], [])
    _compile(tree, starts, recipe)
    return recipe


def acceptable_terminals(stand_ins: tuple[str, ...]) -> set[str]:
    """Where the grammar refuses a shape. Empty if it does not."""
    try:
        parser().parse("".join(stand_ins))
    except lark.UnexpectedToken as error:
        return error.accepts or error.expected
    except lark.UnexpectedCharacters as error:
        return error.allowed
    return set()


def _compile(tree: "lark.Tree[lark.Token] | lark.Token | None", starts: list[int], recipe: Recipe) -> int:
    """Adds the steps that build `tree` and the parts that it has. Gives the place of its value."""
    steps, parts = recipe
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
    children = [_compile(child, starts, recipe) for child in tree.children]
    if role := _ROLE_OF_RULE.get(tree.data):
        parts.insert(inner, (role, parts[inner][1], parts[-1][2]))
    steps.append((str(tree.data), children))
    return absent + len(steps)
