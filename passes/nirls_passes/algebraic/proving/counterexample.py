"""An input on which a rule fails, in words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from nirls_ir.constants import as_signed
from nirls_ir.semantics.evaluate import dtype_of
from nirls_ir.semantics.expr import Expr
from nirls_passes.algebraic.proving.instance import Channel, Instance
from nirls_passes.algebraic.proving.sampling import Assignment, evaluate, one_lane, simplified
from nirls_passes.algebraic.proving.verdict import Verdict


def refutation(instance: Instance, goal: Expr, assignment: Assignment) -> Verdict:
    """Shows the simplest input near `assignment` for which `goal` holds."""
    lane = one_lane(instance, simplified(instance, goal, assignment))

    def text(channels: Sequence[Channel], is_float: bool) -> str:
        texts = [
            "undefined"
            if undefined is not None and evaluate([undefined], lane)[0][0]
            else _number(int(evaluate([bits], lane)[0][0]), bits.bit_size, is_float)
            for bits, undefined in channels
        ]
        return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"

    given = {
        f"{name}@{channels[0].bit_size}": text([*map(Channel, channels)], name in instance.floats)
        for name, channels in instance.variables.items()
    }
    size, read_floats = instance.before[0].bits.bit_size, instance.comparison.read_floats
    is_float = read_floats is not None and any(
        each.bit_size == size for each in read_floats(instance.before[0].bits)
    )
    before, after = text(instance.before, is_float), text(instance.after, is_float)
    result = "the result" if size == 1 else f"the {size}-bit result"
    return Verdict("wrong", f"{result} changes from {before} to {after}", given)


def _number(bits: int, bit_size: int, is_float: bool) -> str:
    if bit_size == 1:
        return "true" if bits else "false"
    if is_float and bit_size >= 16:
        # NumPy prints the fewest digits that give back the same bits.
        return str(np.array(bits, dtype_of(bit_size)).view(f"float{bit_size}")[()]).replace("nan", "NaN")
    signed = as_signed(bits, bit_size)
    return str(signed) if abs(signed) <= 100 else hex(bits)
