"""Where the numbers lie in a variable. A dump does not define its structs, so they stay opaque."""

from functools import lru_cache
from typing import NamedTuple

from nirls_ir.glsl_types import Array, Numeric, describe_type
from nirls_ir.run.numbers import Kind, kind_of_type
from nirls_ir.run.world import Location

_MAX_LEAVES = 4096


class Layout(NamedTuple):
    """The numbers in a type."""

    kind: Kind
    bit_size: int
    leaves: tuple[Location, ...]
    """The path to each, in the order of an initializer."""


def channel_names(num_components: int) -> str:
    return "xyzwefghijklmnop"[:num_components]


@lru_cache(maxsize=64)
def channel_paths(num_components: int) -> tuple[Location, ...]:
    """A scalar has no channel name, so that a deref of one channel of a vector leads to the same place."""
    return ((),) if num_components == 1 else tuple((name,) for name in channel_names(num_components))


@lru_cache(maxsize=1024)
def subscripts(type_name: str) -> range | str | None:
    """What indexing a type may select: numbers, or a vector's channels. None if it has no known bound."""
    match describe_type(type_name):
        case Array(length=length) if length:
            return range(length)
        case Numeric(num_components=num_components, columns=columns) if num_components > 1:
            return range(columns) if columns > 1 else channel_names(num_components)
    return None


@lru_cache(maxsize=1024)
def layout(type_name: str) -> Layout | None:
    """None for a struct, an opaque type, or an array that is unsized or huge."""
    counts = []
    while isinstance(described := describe_type(type_name), Array):
        counts.append(described.length or 0)
        type_name = described.element
    if not isinstance(described, Numeric):
        return None
    leaves = channel_paths(described.num_components)
    for count in reversed([*counts, described.columns] if described.columns > 1 else counts):
        if not 0 < count * len(leaves) <= _MAX_LEAVES:
            return None
        leaves = tuple((at, *leaf) for at in range(count) for leaf in leaves)
    kind = kind_of_type(described.base) or "float"
    return Layout(kind, 32 if kind == "bool" else described.bit_size, leaves)
