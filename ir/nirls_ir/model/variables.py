"""Variables, as `decl_var` declares them."""

from functools import lru_cache
from typing import NamedTuple

from nirls_ir.glsl_types import GlslType, describe_type
from nirls_ir.syntax import nodes as n


class Variable(NamedTuple):
    name: str
    mode: str  # shader_in, uniform, ssbo, function_temp…
    type_name: str
    row: int | None = None  # None if a deref names it but the dump does not declare it
    qualifiers: tuple[str, ...] = ()  # centroid, INTERP_MODE_FLAT, readonly, compact…
    location: str | None = None  # VARYING_SLOT_VAR0, or a number
    components: tuple[int, ...] = ()  # those that it takes of that slot
    driver_location: int | None = None
    binding: int | None = None
    initializer: str | None = None  # as printed

    @property
    def type(self) -> GlslType:
        return describe_type(self.type_name)


@lru_cache(maxsize=4096)  # the dumps of a shader declare the same ones
def declared_variable(node: n.Variable, row: int, temporary_mode: str) -> Variable:
    """Mesa prints no mode for a temporary."""
    slot, *numbers = node.location or ("",)
    location, _, letters = slot.partition(".")
    driver_location, binding, *_ = [int(each) if each.isdecimal() else None for each in (*numbers, "", "")]
    return Variable(
        node.name,
        node.mode or temporary_mode,
        node.type,
        row,
        node.qualifiers,
        location or None,
        tuple(n.CHANNELS[letter] for letter in letters if letter in n.CHANNELS),
        driver_location,
        binding,
        node.initializer,
    )
