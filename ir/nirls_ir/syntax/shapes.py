"""Runs the grammar once for each shape of line.

A line is cut into pieces (words, runs of space, single marks). Its shape is the same line with a
stand-in for each piece, so `32x4 %7 = fadd %1.xy, %2` and `16x2 %9 = imul %3.zw, %8` share one. lark
parses the shape, and the tree becomes the steps that build such a line's node from its pieces.
"""

import re
from collections.abc import Callable
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.memo import Memo
from nirls_ir.syntax import build
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.parse_cache import GRAMMAR, store_shape, stored_shape

VALUE_NAME = re.compile(r"(%\d+\b|\bssa_\d+\b)", re.ASCII)

# An escape such as `\b` is no part of the word beside it.
_KEYWORDS = frozenset(re.findall(r"\w+", re.sub(r"(?m)^//.*|\\.", " ", GRAMMAR)))
# A list of numbers in parentheses is one piece after a value, however long it is.
_INLINE = r"(?<=\d )\((?:-?\d+\.\d|0x|(?:true|false)\b)[\w.,+ -]*\)"
_INITIALIZER = r"\{(?<== \{)[\w.,+{} -]*\}"
_PACKED_VARYINGS = r"packed:\w[\w.,\[\]]*"  # one variable, named for all that the linker put in it
# When ir3 fails, it prints the shader with its reason after an instruction. That counts as a comment.
_IR3_NOTE = (
    r"(?:Unhandled (?:ALU|NIR|intrinsic|convert_alu_types) |ALU op should have |failed assert: |bogus reg: "
    r"|TODO$|invalid (?:conversion op|src bit size): |unknown (?:\w+ ){1,2}(?:output name|type): ).*"
)
_DEREF_COMMENT = r"// &(?:(?!\serror: ).)*"  # it spells out the whole chain, in endless shapes
_KEYWORD_COMMENT = r"// (?:preds:|succs:|preserve:(?:sz|inf|nan)(?:,(?:sz|inf|nan))*\b)"  # its own stand-in
_cut_into_pieces = re.compile(
    rf"\s+|%\w+|{_DEREF_COMMENT}|{_KEYWORD_COMMENT}|(?<=\S ){_IR3_NOTE}|{_PACKED_VARYINGS}|\.?\w+"
    rf"|{_INLINE}|{_INITIALIZER}|.",
    re.ASCII | re.DOTALL,
).findall
_STAND_INS = {
    **{rf"{stem}\d+": f"{stem}1" for stem in ("b", "%", "ssa_", "r", "block_", "vec")},
    r"\s+": " ",
    _IR3_NOTE: "//",
    _DEREF_COMMENT: "//",
    r"0x[0-9a-fA-F]+": "0x0",
    r"0x": "0x",
    r"\d+": "1",
    r"\d+x\d+": "1x1",
    r"\d\w*": "1a",
    r"INTERP_(?:MODE|QUALIFIER)_\w+": "INTERP_MODE_a",
    rf"\w+|{_PACKED_VARYINGS}": "a",
    r"%\w+": "%a",
    r"\.\w+": ".a",
    r"\(.+": "(1)",
    r"\{.+": "{1}",
}
_STAND_IN_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _STAND_INS), re.ASCII)
_STAND_IN_BY_GROUP = ["", *_STAND_INS.values()]


class Token(NamedTuple):
    role: str  # a terminal of the grammar in lower case, or dest, source, phi_source, channel, error
    start: int
    end: int


class _Shape(NamedTuple):
    """A `ParsedShape`, ready to run."""

    steps: list[tuple[Callable[..., Any], Callable[[list[Any]], Any]]]
    parts: list[tuple[str, int, int]]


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
    if (
        "=" in pieces
        and VALUE_NAME.match(text.lstrip())
        and _built(["32", " ", *pieces[pieces[0].isspace() :]])
    ):
        return n.Statement(n.Broken(is_instruction=True))  # only its size is missing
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
    """What the grammar wanted where it refused a line. Slow, so it is asked only for a diagnostic."""
    from nirls_ir.syntax.expected import describe_expected

    if len(text) > MAX_LINE_LENGTH:
        return f"a line of at most {MAX_LINE_LENGTH:,} characters"
    return describe_expected(tuple(map(_stand_ins.__getitem__, _cut_into_pieces(text))))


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


def _shape(stand_ins: tuple[str, ...]) -> _Shape:
    parsed = stored_shape(stand_ins)
    if parsed is None:
        from nirls_ir.syntax.grammar import parse_shape  # lark is slow to import

        store_shape(stand_ins, parsed := parse_shape(stand_ins))
    steps, parts = parsed
    return _Shape([(getattr(build, name), _picker(places)) for name, places in steps], parts)


def _picker(places: list[int]) -> Callable[[list[Any]], Any]:
    if len(places) > 1:
        return itemgetter(*places)
    # Given one place, `itemgetter` would not make a sequence.
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


_stand_ins: Memo[str, str] = Memo(_stand_in, 50_000)
_shapes: Memo[tuple[str, ...], _Shape] = Memo(_shape, 10_000)
