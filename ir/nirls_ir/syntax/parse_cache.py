"""What lark made of each shape, kept beside the bytecode as Python keeps what it made of the source.

Importing lark and running it takes longer than checking most shaders, and a few hundred shapes
cover nearly every line. A shape holds no name or number from any dump.
"""

import json
import os
import zlib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

_FOLDER = os.path.dirname(__file__)
_MAX_BYTES = 1_000_000
_MAX_SHAPE_LENGTH = 400


class Recipe(NamedTuple):
    # Each step appends to the values, which begin as a line's pieces and a None, what the builder of
    # that name makes of the values at those places. A refused shape has no steps.
    steps: list[tuple[str, list[int]]]
    parts: list[tuple[str, int, int]]  # a role, its first piece and the one after its last


def _source(name: str) -> str:
    with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
        return file.read()


GRAMMAR = _source("grammar.lark")


def cache_path(name: str) -> str:
    """Where only who can change the code can write. If nobody can, there is no cache."""
    folder = os.path.join(_FOLDER, "__pycache__")
    with suppress(OSError):
        os.mkdir(folder)
    return os.path.join(folder, f"grammar.{name}")


def recipe_for(stand_ins: tuple[str, ...]) -> Recipe:
    shape = "|".join(stand_ins)
    with suppress(KeyError, ValueError):  # a line may have been cut short by a full disk
        return Recipe(*json.loads(_stored()[shape]))
    from nirls_ir.syntax.grammar import parse_shape

    recipe = parse_shape(stand_ins)
    if recipe.steps and len(shape) < _MAX_SHAPE_LENGTH and shape.isascii() and shape.isprintable():
        _store(f"\n{shape}\t{json.dumps(recipe, separators=(',', ':'))}")
    return recipe


@cache
def _path() -> str:
    checksum = zlib.crc32((GRAMMAR + _source("grammar.py")).encode())
    return cache_path(f"{checksum:08x}.shapes")


@cache
def _stored() -> dict[str, str]:
    with suppress(OSError, ValueError), open(_path(), encoding="ascii") as file:
        return {shape: recipe for shape, _, recipe in (line.partition("\t") for line in file)}
    return {}


def _store(entry: str) -> None:
    """One appending write, so that processes need no lock. A full store starts again."""
    with suppress(OSError), open(_path(), "ab", buffering=0) as file:
        if file.tell() > _MAX_BYTES:
            file.truncate(0)
        file.write(entry.encode())
