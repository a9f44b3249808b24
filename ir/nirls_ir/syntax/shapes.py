"""Runs the grammar once for each shape of line.

A line is cut into pieces (words, runs of space, single marks). Its shape is the same line with a
stand-in for each piece, so `32x4 %7 = fadd %1.xy, %2` and `16x2 %9 = imul %3.zw, %8` share one. lark
parses the shape, and the tree becomes a list of steps that build any such line's node from its pieces.
"""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

import lark

from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.memo import Memo
from nirls_ir.syntax import build
from nirls_ir.syntax import nodes as n

VALUE_NAME = re.compile(r"(%\d+\b|\bssa_\d+\b)", re.ASCII)

_FOLDER = os.path.dirname(__file__)
with open(os.path.join(_FOLDER, "grammar.lark"), encoding="utf-8") as _file:
    _GRAMMAR = _file.read()
# An escape such as `\b` is no part of the word beside it.
_KEYWORDS = frozenset(re.findall(r"\w+", re.sub(r"(?m)^//.*|\\.", " ", _GRAMMAR)))
# A list of numbers in parentheses is one piece after a value, however long it is.
_INLINE = r"(?<=\d )\((?:-?\d+\.\d|0x)[\w.,+ -]*\)"
_cut_into_pieces = re.compile(rf"\s+|[%.]?\w+|{_INLINE}|.", re.ASCII | re.DOTALL).findall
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
    r"\.\w+": ".a",
    r"\(.+": "(1)",
}
_STAND_IN_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _STAND_INS), re.ASCII)
_STAND_IN_BY_GROUP = ["", *_STAND_INS.values()]
_ROLE_OF_RULE = {
    "value": "dest",
    "old_value": "dest",
    "register": "dest",
    "source": "source",
    "absolute_source": "source",
    "phi_source": "phi_source",
    "channel": "channel",
}


class Token(NamedTuple):
    role: str  # a terminal of the grammar in lower case, or dest, source, phi_source, channel, error
    start: int
    end: int


class _Shape(NamedTuple):
    # Each step appends `builder(*pick(values))` to the values, which begin as the pieces and a None.
    steps: list[tuple[Callable[..., Any], Callable[[list[Any]], Any]]]  # none if the shape is refused
    parts: list[Token]  # counted in pieces; of a refused shape, the one `error`


def parse(text: str) -> n.Statement:
    """Never fails: a line that the grammar refuses is `Broken`."""
    if len(text) > MAX_LINE_LENGTH:
        return n.Statement(n.Broken())
    pieces = _cut_into_pieces(text)
    if statement := _built(pieces):
        return statement
    head = _built([*pieces[: pieces.index("=") + 1], "undefined"]) if "=" in pieces else None
    if head and isinstance(head.node, n.Undefined):
        return n.Statement(n.Broken(head.node.dest, is_instruction=True))
    has_no_dest = text.lstrip().startswith(("@", "intrinsic ", "call ")) and VALUE_NAME.search(text)
    return n.Statement(n.Broken(is_instruction=bool(has_no_dest)))


def tokens_of(text: str, role: str = "") -> list[Token]:
    if len(text) > MAX_LINE_LENGTH:
        return [Token("error", 0, 80)]
    pieces = _cut_into_pieces(text)
    starts = [0, *accumulate(map(len, pieces))]
    parts = _shapes[tuple(map(_stand_ins.__getitem__, pieces))].parts
    return [
        Token(each, starts[first], starts[last]) for each, first, last in parts if each == role or not role
    ]


def expected_in(text: str) -> str:
    """What the grammar wanted where it refused a line. Slow, so it is asked only for a finding."""
    from nirls_ir.syntax.expected import describe_expected

    if len(text) > MAX_LINE_LENGTH:
        return f"a line of at most {MAX_LINE_LENGTH:,} characters"
    try:
        parser().parse("".join(map(_stand_ins.__getitem__, _cut_into_pieces(text))))
    except lark.UnexpectedToken as error:
        return describe_expected(error.accepts or error.expected, parser())
    except lark.UnexpectedCharacters as error:
        return describe_expected(error.allowed, parser())
    return "well-formed numbers and an SSA result"  # what the builders refuse


@cache
def parser() -> lark.Lark:
    # The tables are cached beside the bytecode, where only who can change the code can change them.
    folder = os.path.join(_FOLDER, "__pycache__")
    with suppress(OSError):
        os.mkdir(folder)
    tables = os.path.join(folder, f"grammar.{sys.implementation.cache_tag}.tables")
    return lark.Lark(_GRAMMAR, parser="lalr", cache=tables)


def _built(pieces: list[str]) -> n.Statement | None:
    steps = _shapes[tuple(map(_stand_ins.__getitem__, pieces))].steps
    values: list[Any] = [*pieces, None]
    try:
        for builder, pick in steps:
            values.append(builder(*pick(values)))
    except ValueError:  # a shape does not show that a number is malformed, or has thousands of digits
        return None
    statement: n.Statement | None = values[-1]
    return statement


def _stand_in(piece: str) -> str:
    if (piece in _KEYWORDS and not piece.isdigit()) or piece in (".sat", ".nsw", ".nuw"):
        return piece
    found = _STAND_IN_PATTERN.fullmatch(piece)
    return _STAND_IN_BY_GROUP[found.lastindex or 0] if found else " " if piece.isspace() else piece


def _parse_shape(stand_ins: tuple[str, ...]) -> _Shape:
    starts = [0, *accumulate(map(len, stand_ins))]
    try:
        tree = parser().parse("".join(stand_ins))
    except lark.UnexpectedInput as error:
        at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        first = len(stand_ins) if at_end else bisect_left(starts, (error.pos_in_stream or 0) + 1) - 1
        last = next((at for at in range(first, len(stand_ins)) if stand_ins[at] == " "), len(stand_ins))
        return _Shape([], [Token("error", first, last)])
    shape = _Shape([], [])
    _compile(tree, starts, shape)
    return shape


def _joined(*pieces: str) -> str:
    return "".join(pieces)


def _compile(tree: "lark.Tree[lark.Token] | lark.Token | None", starts: list[int], shape: _Shape) -> int:
    """Adds the steps that build `tree` and the parts that it has. Gives the place of its value."""
    steps, parts = shape
    absent = len(starts) - 1
    if tree is None:
        return absent
    if isinstance(tree, lark.Token):
        first, last = bisect_left(starts, tree.start_pos or 0), bisect_left(starts, tree.end_pos or 0)
        parts.append(Token(tree.type.lower(), first, last))
        if last == first + 1:
            return first
        steps.append((_joined, itemgetter(slice(first, last))))
        return absent + len(steps)
    inner = len(parts)
    children = [_compile(child, starts, shape) for child in tree.children]
    if role := _ROLE_OF_RULE.get(tree.data):
        parts.insert(inner, Token(role, parts[inner].start, parts[-1].end))
    # Given one place, `itemgetter` would not make a sequence.
    few = slice(children[0], children[0] + 1) if children else slice(0)
    steps.append((getattr(build, tree.data), itemgetter(*children) if len(children) > 1 else itemgetter(few)))
    return absent + len(steps)


_stand_ins: Memo[str, str] = Memo(_stand_in, 50_000)
_shapes: Memo[tuple[str, ...], _Shape] = Memo(_parse_shape, 10_000)
