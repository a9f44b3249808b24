"""Where the cursor stands in a line that is still being typed, and so may not parse."""

import re
import string
from typing import Literal, NamedTuple

from nirls.lsp.cursor import Cursor
from nirls_ir.syntax.lines import Token

_HEAD = re.compile(
    r"(?:[^=(@]*?(?P<result>=)\s*|\s*(?=@|intrinsic\s))"
    r"(?:\(\w+\))?(?P<sigil>@|intrinsic\s+)?(?P<op>\w*)(?:!|\.\w+)*"
)
_WORD_CHARACTERS = f"%_{string.ascii_letters}{string.digits}"
_COMMENT = re.compile(r"//|/\*(?!.*\*/)")
_MAX_LENGTH = 2_000


class Draft(NamedTuple):
    part: Literal["name", "source", "index", "other"]
    word: str  # what has been typed of it
    op: str = ""
    is_intrinsic: bool = False
    has_result: bool = False
    nth: int = 0  # of the source or the index


def read_draft(cursor: Cursor) -> Draft | None:
    """Of the code to the cursor's left. None in a comment."""
    before = cursor.before
    if len(before) > _MAX_LENGTH or _COMMENT.search(before):
        return None
    word = before[len(before.rstrip(_WORD_CHARACTERS)) :]
    head = _HEAD.match(before)
    if head is None:
        return Draft("other", word)
    draft = Draft("name", word, head["op"], bool(head["sigil"]), bool(head["result"]))
    if head.end() == len(before):
        return draft if head.end("op") == len(before) else None
    groups, depth, commas = _count(before[head.end() :], draft.is_intrinsic)
    if not draft.is_intrinsic:
        return draft._replace(part="source", nth=commas)
    if depth == 0:
        return None
    # The new dialect prints no parentheses for sources that an intrinsic does not have.
    intrinsic = cursor.opinfo.intrinsic(draft.op)
    is_sourceless = head["sigil"] == "@" and intrinsic is not None and not intrinsic.src_components
    return draft._replace(part="index" if groups > 1 or is_sourceless else "source", nth=commas)


def drafted_operation(cursor: Cursor) -> Token | None:
    """The opcode or intrinsic under the cursor."""
    head = _HEAD.match(cursor.line.text[:_MAX_LENGTH])
    if head is None or not head.start("op") <= cursor.column <= head.end("op"):
        return None
    return Token("intrinsic" if head["sigil"] else "opcode", *head.span("op"))


def _count(operands: str, is_parenthesised: bool) -> tuple[int, int, int]:
    """How many outer parentheses were opened, how many are still open, and the commas of the last list."""
    groups = depth = commas = 0
    for character in operands:
        if character == "(" and depth == 0 and is_parenthesised:
            groups, commas = groups + 1, 0
        depth += (character == "(") - (character == ")")
        commas += character == "," and depth == is_parenthesised
    return groups, depth, commas
