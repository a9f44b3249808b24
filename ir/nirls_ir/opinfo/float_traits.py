"""How closely back ends keep to a float opcode's formula. Mesa's tables do not say, so it goes by family."""

import re
from functools import cache
from typing import NamedTuple

_ITERATED = "div|rcp|rsq|sqrt|exp2|log2|pow|sin|cos|tan|mod|rem|lrp|dot|dph"
_ROUNDS = (
    rf"f({_ITERATED}|add|sub|mul|fma|mad|sum|fract|16dot)|(?!f2f16_rt)[fiu]2f(16|32|mp)"
    r"|(un)?pack_[su]norm|pack_half|cube_|bf"
)
_BASIC = r"f(add|sub|mul)z?$|ffract|[fiu]2f32|[iu]2f16"
_COMPOUND = rf"f({_ITERATED}|sign|quantize)|ldexp|frexp|.*pack|cube_"
_UNDERFLOWS = r"f(mul|div|rcp|exp2|pow|2f|quantize)|ldexp"
_ABSOLUTE_ERRORS = {"fsin": 2.0**-11, "fcos": 2.0**-11, "flog": 2.0**-21}


class FloatTraits(NamedTuple):
    rounds: bool
    """Whether it rounds, and does not itself say how."""
    is_basic: bool
    """Whether it has one right result. Any other may be lowered to several instructions, even if exact."""
    is_compound: bool
    """Whether back ends build it from others, and so keep no promise about special values."""
    can_underflow: bool
    packs_halves: bool
    absolute_error: float
    """What the graphics APIs allow it, however small the result."""


@cache
def float_traits(name: str) -> FloatTraits:
    rounds, is_basic, is_compound, can_underflow = (
        bool(re.match(family, name)) for family in (_ROUNDS, _BASIC, _COMPOUND, _UNDERFLOWS)
    )
    error = _ABSOLUTE_ERRORS.get(name[:4], 0)
    return FloatTraits(rounds, is_basic, is_compound, can_underflow, "pack_half" in name, error)
