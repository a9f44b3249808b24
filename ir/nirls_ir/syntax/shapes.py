"""Runs the grammar once for each shape of line.

A line is cut into pieces (words, runs of space, single marks). Its shape is the same line with a
stand-in for each piece, so `32x4 %7 = fadd %1.xy, %2` and `16x2 %9 = imul %3.zw, %8` share one. lark
parses the shape, and the tree is compiled to a function from any such line's pieces to its node.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from nirls_ir.memo import Memo
from nirls_ir.syntax import build
from nirls_ir.syntax.expected import describe_expected
from nirls_ir.syntax.nodes import Broken, Statement

Pieces = list[str]
REFUSED = Statement(Broken())

_FOLDER = os.path.dirname(__file__)
with open(os.path.join(_FOLDER, "grammar.lark"), encoding="utf-8") as _file:
    _GRAMMAR = _file.read()
# An escape such as `\b` is no part of the word beside it.
_KEYWORDS = frozenset(re.findall(r"\w+", re.sub(r"(?m)^//.*|\\.", " ", _GRAMMAR)))
_STAND_INS = {
    r"\s+": " ",
    r"0x[0-9a-fA-F]+": "0x0",
    r"0x": "0x",
    r"\d+": "1",
    r"\d+x\d+": "1x1",
    r"\d\w*": "1a",
    **{rf"{stem}\d+": f"{stem}1" for stem in ("%", "ssa_", "r", "b", "block_", "vec")},
    r"INTERP_(?:MODE|QUALIFIER)_\w+": "INTERP_MODE_a",
    r"\w+": "a",
    r"%\w+": "%a",
}
_STAND_IN_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _STAND_INS), re.ASCII)
_STAND_IN_BY_GROUP = ["", *_STAND_INS.values()]

cut_into_pieces: Callable[[str], Pieces] = re.compile(r"%?\w+|\s+|.", re.ASCII | re.DOTALL).findall


class Part(NamedTuple):
    """A rule or a named terminal of the grammar, as a range of pieces."""

    role: str
    first: int
    last: int


class Shape(NamedTuple):
    build: Callable[[Pieces], Statement]
    parts: tuple[Part, ...]  # in order of their start; of a refused shape, the one `error`


def shape_of(pieces: Pieces) -> Shape:
    return _shapes[tuple(map(_stand_ins.__getitem__, pieces))]


@cache
def parser() -> Lark:
    # The tables are cached beside the bytecode, where only who can change the code can change them.
    tables = os.path.join(_FOLDER, "__pycache__", "grammar.tables")
    return Lark(_GRAMMAR, parser="lalr", cache=tables)


def _stand_in(piece: str) -> str:
    if piece in _KEYWORDS and not piece.isdigit():
        return piece
    found = _STAND_IN_PATTERN.fullmatch(piece)
    return _STAND_IN_BY_GROUP[found.lastindex or 0] if found else " " if piece.isspace() else piece


def expected_in(pieces: Pieces) -> str:
    """What the grammar wanted where it refused a line. Slow, so it is asked only for a finding."""
    try:
        parser().parse("".join(map(_stand_ins.__getitem__, pieces)))
    except UnexpectedToken as error:
        return describe_expected(error.accepts or error.expected, parser())
    except UnexpectedCharacters as error:
        return describe_expected(error.allowed, parser())
    return "well-formed numbers and an SSA result"  # what the builders refuse


def _parse_shape(stand_ins: tuple[str, ...]) -> Shape:
    starts = [0, *accumulate(map(len, stand_ins))]
    try:
        tree = parser().parse("".join(stand_ins))
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        first = len(stand_ins) if at_end else bisect_left(starts, error.pos_in_stream or 0)
        last = next((at for at in range(first, len(stand_ins)) if stand_ins[at] == " "), len(stand_ins))
        return Shape(lambda _: REFUSED, (Part("error", first, last),))
    parts: list[Part] = []
    builder = _compile(tree, starts, parts)
    return Shape(builder, tuple(parts))


def _absent(_: Pieces) -> None:
    return None


def _compile(
    tree: Tree[Token] | Token | None, starts: list[int], parts: list[Part]
) -> Callable[[Pieces], Any]:
    """A function from pieces to what `tree` builds. Notes in `parts` where each of its parts lies."""
    if tree is None:
        return _absent
    if isinstance(tree, Token):
        first, last = bisect_left(starts, tree.start_pos or 0), bisect_left(starts, tree.end_pos or 0)
        parts.append(Part(tree.type.lower(), first, last))
        return itemgetter(first) if last == first + 1 else lambda pieces: "".join(pieces[first:last])
    builder = getattr(build, tree.data)
    inner = len(parts)
    children = [_compile(child, starts, parts) for child in tree.children]
    if len(parts) == inner:
        unchanging = builder(*[child([]) for child in children])
        return lambda _: unchanging
    if role := _ROLE_OF_RULE.get(tree.data):
        parts.insert(inner, Part(role, parts[inner].first, parts[-1].last))
    return lambda pieces: builder(*[child(pieces) for child in children])


_ROLE_OF_RULE = {
    "value": "dest",
    "old_value": "dest",
    "register": "dest",
    "source": "source",
    "absolute_source": "source",
    "phi_source": "phi_source",
    "channel": "channel",
}
_stand_ins: Memo[str, str] = Memo(_stand_in, 50_000)
_shapes: Memo[tuple[str, ...], Shape] = Memo(_parse_shape, 10_000)
