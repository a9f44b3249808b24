"""What the name of a GLSL type tells about it. A name that is not recognised is a struct's."""

import re
from functools import lru_cache
from typing import NamedTuple

_SCALARS = {
    "float": ("float", 32), "double": ("float", 64), "float16_t": ("float", 16), "bool": ("bool", 1),
    "int": ("int", 32), "uint": ("uint", 32),
    "bfloat16_t": ("uint", 16), "e4m3fn_t": ("uint", 8), "e5m2_t": ("uint", 8),  # bare bits to NIR
    **{f"{base}{bit_size}_t": (base, bit_size) for base in ("int", "uint") for bit_size in (8, 16, 64)},
}  # fmt: skip
_SCALAR_OF_PREFIX = {
    "": "float", "d": "double", "f16": "float16_t", "b": "bool", "i": "int", "u": "uint",
    "bf16": "bfloat16_t", "e4m3fn": "e4m3fn_t", "e5m2": "e5m2_t",
    **{f"{base[0]}{bit_size}": f"{base}{bit_size}_t" for base in ("int", "uint") for bit_size in (8, 16, 64)},
}  # fmt: skip
_EXPLICIT_LAYOUT = re.compile(r"(?:x\d+a\d+B|S\d+)(?:RM)?$")
_COMPOSITE = re.compile(r"(\w*?)(?:vec(\d{1,2})|mat(\d)(?:x(\d))?)")
_ARRAY = re.compile(r"([^\[]*)\[(\d{0,10})\](.*)")
_OPAQUE = re.compile(
    r"(i64|u64|[iuv]?)(sampler|texture|image)"
    r"(1D|2DMS|2DRect|2D|3D|Cube|Buffer|ExternalOES|)(Array)?(Shadow)?"
)


class Numeric(NamedTuple):
    """A scalar, a vector or a matrix."""

    base: str
    bit_size: int
    num_components: int = 1
    columns: int = 1


class Array(NamedTuple):
    element: str
    length: int | None

    @property
    def element_type(self) -> "GlslType":
        return describe_type(self.element)


class Opaque(NamedTuple):
    kind: str  # sampler, texture, image
    result: str  # float, int, uint; "" if it does not say
    dimension: str  # 2D, Cube…; "" for a bare sampler
    is_array: bool
    is_shadow: bool


GlslType = Numeric | Array | Opaque | None
"""None for a struct, whose members a dump does not show."""


@lru_cache(maxsize=4096)
def describe_type(name: str) -> GlslType:
    if array := _ARRAY.fullmatch(name):
        return Array(array[1] + array[3], int(array[2]) if array[2] else None)
    if opaque := _OPAQUE.fullmatch(name):
        prefix, kind, dimension, is_array, is_shadow = opaque.groups()
        result = {"": "float", "i": "int", "u": "uint", "v": ""}[prefix[:1]] if dimension else ""
        return Opaque(kind, result, dimension, bool(is_array), bool(is_shadow))
    bare = _EXPLICIT_LAYOUT.sub("", name)
    if bare in _SCALARS:
        return Numeric(*_SCALARS[bare])
    composite = _COMPOSITE.fullmatch(bare)
    if composite is None or composite[1] not in _SCALAR_OF_PREFIX:
        return None
    prefix, num_components, columns, rows = composite.groups()
    return Numeric(
        *_SCALARS[_SCALAR_OF_PREFIX[prefix]], int(num_components or rows or columns), int(columns or 1)
    )


def same_type(one: str, other: str) -> bool:
    """Layout aside. Two structs are not told apart: a dump renames them and does not show their members."""
    first, second = describe_type(one), describe_type(other)
    while isinstance(first, Array) and isinstance(second, Array) and first.length == second.length:
        first, second = describe_type(first.element), describe_type(second.element)
    return first == second
