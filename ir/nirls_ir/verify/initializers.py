"""A dump shows six decimals of a float initializer, and every bit of the store that it is lowered to."""

from collections import defaultdict

from nirls_ir.constants import as_float
from nirls_ir.glsl_types import Numeric
from nirls_ir.model.instrs import Deref, Intrinsic
from nirls_ir.model.shader import Shader


def stored_floats(shader: Shader) -> dict[tuple[str, int], int]:
    """The bits of each constant that it stores to a variable, by six decimals and bit size.

    Those that print alike are left out.
    """
    found: dict[tuple[str, int], set[int]] = defaultdict(set)
    for instr in shader.instrs:
        if isinstance(instr, Intrinsic) and instr.op == "store_deref" and len(instr.srcs) == 2:
            deref, value = instr.srcs[0].producer, instr.srcs[1]
            if isinstance(deref, Deref) and isinstance(deref.type, Numeric) and deref.type.base == "float":
                for bits in value.constant or ():
                    if (number := as_float(bits, value.bit_size)) is not None:
                        found[f"{number:f}", value.bit_size].add(bits)
    return {printed: min(bits) for printed, bits in found.items() if len(bits) == 1}
