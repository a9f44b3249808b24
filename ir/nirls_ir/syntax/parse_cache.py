"""What lark made of each shape. The common ones ship with nirls; others go to the user's cache folder.

Importing lark and running it takes longer than checking most shaders. A shape holds no name or number
from any dump. An entry is plain data behind a checksum, so a damaged or outdated one is passed over.
"""

import json
import os
import zlib
from functools import cache
from typing import NamedTuple

from nirls_ir.user_cache import append_entry, path_of, read_entries

_FOLDER = os.path.dirname(__file__)
SHIPPED_SHAPES = os.path.join(_FOLDER, "tables", "shapes.tsv")
SHIPPED_PARSER = os.path.join(_FOLDER, "tables", "parser.json")

_USER_SHAPES = path_of("shapes.tsv")
_MAX_BYTES = 1_000_000
_MAX_SHAPE_LENGTH = 400
_MAX_REFUSED_LENGTH = 24  # enough for a pass's name or a ruler, and too little for a log's other text


class ParsedShape(NamedTuple):
    # Each step appends to the values, which begin as a line's pieces and a None, what the builder of
    # that name makes of the values at those places. A refused shape has no steps.
    steps: list[tuple[str, list[int]]]
    parts: list[tuple[str, int, int]]  # a role, its first piece and the one after its last


def _source(name: str) -> str:
    with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
        return file.read()


GRAMMAR = _source("grammar.lark")
CHECKSUM = zlib.crc32((GRAMMAR + _source("grammar.py") + _source("build.py")).encode())


def stored_shape(stand_ins: tuple[str, ...]) -> ParsedShape | None:
    shape = "\t".join(stand_ins)
    return _look_up(shape, SHIPPED_SHAPES) or _look_up(shape, _USER_SHAPES)


def store_shape(stand_ins: tuple[str, ...], parsed: ParsedShape) -> None:
    shape = "\t".join(stand_ins)
    is_short = len(shape) < (_MAX_SHAPE_LENGTH if parsed.steps else _MAX_REFUSED_LENGTH)
    if is_short and shape.isascii() and "".join(stand_ins).isprintable():
        append_entry(_USER_SHAPES, entry_for(shape, parsed), _MAX_BYTES)


def entry_for(shape: str, parsed: ParsedShape) -> str:
    data = json.dumps(parsed, separators=(",", ":"))
    return f"{shape}\t{_checksum(shape, data)}{data}\n"


@cache
def entries_in(path: str) -> dict[str, str]:
    return read_entries(path, _MAX_BYTES)


def _checksum(shape: str, data: str) -> str:
    return f"{zlib.crc32((shape + data).encode(), CHECKSUM):08x}"


def _look_up(shape: str, path: str) -> ParsedShape | None:
    entry = entries_in(path).get(shape)
    if entry is None or entry[:8] != _checksum(shape, entry[8:]):
        return None
    return ParsedShape(*json.loads(entry[8:]))
