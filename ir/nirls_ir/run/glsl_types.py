"""What the name of a GLSL type tells. A dump does not define its structs, so they stay opaque."""

import re
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.run.numbers import Kind
from nirls_ir.run.world import Location

_SCALAR = re.compile(r"(bool)|(u?int|float|double)(?:(8|16|64)_t)?")
_VECTOR = re.compile(r"([biud]|[iu](?:8|16|64)|f16)?(?:vec(\d\d?)|mat(\d)(?:x(\d))?)")
_ARRAY = re.compile(r"([^\[]*)\[(\d{0,9})\](.*)")
_MAX_LEAVES = 4096


class Layout(NamedTuple):
    """The numbers in a type."""

    kind: Kind
    bits: int
    leaves: tuple[Location, ...]
    """The path to each, in the order of an initializer."""


@lru_cache(maxsize=64)
def channel_names(width: int) -> str:
    return ("xyzw" + "efghijklmnop")[:width]


@lru_cache(maxsize=1024)
def channel_paths(width: int) -> tuple[Location, ...]:
    """A scalar has no channel name, so that a deref of one channel of a vector leads to the same place."""
    return ((),) if width == 1 else tuple((name,) for name in channel_names(width))


@lru_cache(maxsize=1024)
def subscripts(type_name: str) -> range | str | None:
    """What indexing a type may select: numbers, or a vector's channels. None if it has no known bound."""
    if array := _ARRAY.fullmatch(type_name):
        return range(int(array[2])) if array[2] and int(array[2]) else None
    if vector := _VECTOR.match(type_name):
        return channel_names(int(vector[2])) if vector[2] else range(int(vector[3]))
    return None


@lru_cache(maxsize=1024)
def layout(type_name: str) -> Layout | None:
    """None for a struct, an opaque type, or an array that is unsized or huge."""
    name, _, dimensions = type_name.partition("[")
    element = _element_layout(re.sub(r"(?<=\d)x\d+a\d+B.*", "", name))
    lengths = re.findall(r"(\d{0,9})\]", dimensions)
    for length in reversed(lengths):
        if element is None or not 0 < int(length or 0) * len(element.leaves) <= _MAX_LEAVES:
            return None
        element = _repeated(element, int(length))
    return element


def _element_layout(name: str) -> Layout | None:
    if scalar := _SCALAR.fullmatch(name):
        kind: Kind = "bool" if scalar[1] else "int" if scalar[2].endswith("int") else "float"
        return Layout(kind, 64 if name == "double" else int(scalar[3] or 32), ((),))
    if vector := _VECTOR.fullmatch(name):
        prefix, width, columns, rows = vector.groups("")
        kind = "bool" if prefix == "b" else "int" if prefix.startswith(("i", "u")) else "float"
        column = Layout(
            kind, 64 if prefix == "d" else int(prefix[1:] or 32), channel_paths(int(width or rows or columns))
        )
        return _repeated(column, int(columns)) if columns else column
    return None


def _repeated(element: Layout, count: int) -> Layout:
    return element._replace(leaves=tuple((at, *leaf) for at in range(count) for leaf in element.leaves))
