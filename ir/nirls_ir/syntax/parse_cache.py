"""What lark made of each shape. The common ones ship with nirls; others go to the user's cache folder.

Importing lark and running it takes longer than checking most shaders. A shape holds no name or number
from any dump. An entry is plain data behind a checksum, so a damaged or outdated one is passed over.
"""

import json
import os
import zlib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

_FOLDER = os.path.dirname(__file__)
SHIPPED_SHAPES = os.path.join(_FOLDER, "tables", "shapes.tsv")
SHIPPED_PARSER = os.path.join(_FOLDER, "tables", "parser.json")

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
    return _look_up(shape, SHIPPED_SHAPES) or _look_up(shape, _user_cache())


def store_shape(stand_ins: tuple[str, ...], parsed: ParsedShape) -> None:
    shape = "\t".join(stand_ins)
    is_short = len(shape) < (_MAX_SHAPE_LENGTH if parsed.steps else _MAX_REFUSED_LENGTH)
    if is_short and shape.isascii() and "".join(stand_ins).isprintable():
        _store(entry_for(shape, parsed))


def entry_for(shape: str, parsed: ParsedShape) -> str:
    data = json.dumps(parsed, separators=(",", ":"))
    return f"{shape}\t{_checksum(shape, data)}{data}\n"


@cache
def entries_in(path: str) -> dict[str, str]:
    with suppress(OSError), open(path, encoding="ascii", errors="replace") as file:
        lines = file.read(2 * _MAX_BYTES).split("\n")
        return {shape: entry for shape, _, entry in (line.rpartition("\t") for line in lines) if entry}
    return {}


def _checksum(shape: str, data: str) -> str:
    return f"{zlib.crc32((shape + data).encode(), CHECKSUM):08x}"


def _look_up(shape: str, path: str) -> ParsedShape | None:
    entry = entries_in(path).get(shape)
    if entry is None or entry[:8] != _checksum(shape, entry[8:]):
        return None
    return ParsedShape(*json.loads(entry[8:]))


@cache
def _user_cache() -> str:
    """Empty, which no file is called, if there is no home."""
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(folder, "nirls", "shapes.tsv") if os.path.isabs(folder) else ""


def _store(entry: str) -> None:
    """One appending write, so that processes need no lock. A full cache starts again."""
    own_folder = os.path.dirname(_user_cache())
    for folder in (os.path.dirname(own_folder), own_folder):  # but never a missing home
        with suppress(OSError):
            os.mkdir(folder, 0o700)
    with suppress(OSError), open(_user_cache(), "ab", buffering=0) as file:
        if file.tell() > _MAX_BYTES:
            file.truncate(0)
        file.write(f"\n{entry}".encode())  # the last entry may have been cut short
