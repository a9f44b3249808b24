"""Where the cursor stands in a line that is still being typed, and so may not parse."""

import re
import string
from typing import Literal, NamedTuple

from nirls_ir.opinfo.indices import NAME_OF_PRINTED
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax.lines import Token

_HEAD = re.compile(
    r"(?:[^=(@]*?(?P<result>=)\s*|\s*(?=@|intrinsic\s))"
    r"(?:\(\w+\))?(?P<sigil>@|intrinsic\s+)?(?P<op>\w*)(?:!|\.\w+)*"
)
_WORD_CHARACTERS = f"%_{string.ascii_letters}{string.digits}"
_COMMENT = re.compile(r"//|/\*(?!.*\*/)")
_INDEX_NAME = re.compile(r"[/*\s]*([A-Za-z_][\w-]*)")
_SWIZZLED = re.compile(r"(%\d+|\bssa_\d+|\br\d+)(?: \([^()]*\))?\.$")
_INCOMING = re.compile(r"\b((?:b|block_)\d+): *$")
_MAX_LENGTH = 2_000


class CompletionContext(NamedTuple):
    part: Literal["name", "source", "index", "other"]
    word: str  # what has been typed of it
    op: str = ""
    is_intrinsic: bool = False
    has_result: bool = False
    nth: int = 0  # of the source or the index
    item: str = ""  # the text from the start of that index on, past the cursor too


def context_at(text: str, column: int, opinfo: OpInfo) -> CompletionContext | None:
    """Of the code to the cursor's left. None in a comment."""
    before = text[:column]
    if len(before) > _MAX_LENGTH or _COMMENT.search(before):
        return None
    word = before[len(before.rstrip(_WORD_CHARACTERS)) :]
    head = _HEAD.match(before)
    if head is None:
        return CompletionContext("other", word)
    context = CompletionContext("name", word, head["op"], bool(head["sigil"]), bool(head["result"]))
    if head.end() == len(before):
        return context if head.end("op") == len(before) else None
    groups, depth, commas, start = _count(before[head.end() :], context.is_intrinsic)
    if not context.is_intrinsic:
        return context._replace(part="source", nth=commas)
    if depth == 0:
        return None
    # The new dialect prints no parentheses for sources that an intrinsic does not have.
    intrinsic = opinfo.intrinsic(context.op)
    is_sourceless = head["sigil"] == "@" and intrinsic is not None and not intrinsic.src_components
    return context._replace(
        part="index" if groups > 1 or is_sourceless else "source",
        nth=commas,
        item=text[head.end() + start :],
    )


def operation_at(text: str, column: int) -> Token | None:
    """The opcode or intrinsic under the cursor."""
    head = _HEAD.match(text[:_MAX_LENGTH])
    if head is None or not head.start("op") <= column <= head.end("op"):
        return None
    return Token("intrinsic" if head["sigil"] else "opcode", *head.span("op"))


def index_name(text: str) -> str:
    """Of the index at the start of `text`, as the op-info tables spell it. Empty for a bare number."""
    found = _INDEX_NAME.match(text)
    name = found[1].replace("-", "_") if found else ""
    return NAME_OF_PRINTED.get(name, name)


def swizzled_name(before: str) -> str | None:
    """Of the value whose dot ends the text."""
    return found[1] if (found := _SWIZZLED.search(before)) else None


def phi_predecessor(before: str) -> str | None:
    """The block whose `b1:` ends the text."""
    return found[1] if (found := _INCOMING.search(before)) else None


def has_index(text: str, label: str) -> bool:
    return bool(re.search(rf"\b{re.escape(label)}", text))


def _count(operands: str, is_parenthesised: bool) -> tuple[int, int, int, int]:
    """How many outer parentheses were opened and are still open, the commas of the last list, and where
    its last item starts."""
    groups = depth = commas = start = 0
    for column, character in enumerate(operands, 1):
        if character == "(" and depth == 0 and is_parenthesised:
            groups, commas, start = groups + 1, 0, column
        depth += (character in "(<") - (character in ")>")
        if character == "," and depth == is_parenthesised:
            commas, start = commas + 1, column
    return groups, depth, commas, start
