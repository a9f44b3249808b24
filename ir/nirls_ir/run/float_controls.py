"""What a shader's header and an instruction's flags ask of float arithmetic, in the terms of Mesa 26."""

from typing import NamedTuple

from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.indices import PARTS_OF_EXACT
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.semantics.definition import FloatMode
from nirls_ir.syntax.releases import FLOAT_CONTROLS

_SIZES = (16, 32, 64)
# Each field of the execution mode has a bit for each size.
_FIELDS = ("denorm", "flush", "rte", "rtz")
_FIELDS_BEFORE_26 = ("sz", "inf", "nan", *_FIELDS)


class FloatControls(NamedTuple):
    mode: FloatMode = FloatMode()
    preserved: frozenset[tuple[str, int]] = frozenset()
    """What the header keeps for all instructions of a bit size: `sz`, `inf`, `nan` or `denorm`."""
    is_before_26: bool = False
    half_rounding: str = ""
    """`_rtne` or `_rtz`, if the header says how `f2f16` rounds."""

    def of(self, opcode: Opcode, bit_size: int, flags: frozenset[str]) -> frozenset[str]:
        """All that one instruction must keep."""
        controls = flags | {name for name, size in self.preserved if size == bit_size}
        if "exact" not in flags:  # either of the other parts rules out arbitrary transformations
            return controls | {"no-transform"} if flags & PARTS_OF_EXACT else controls
        # Mesa 25 writes `isnan(x)` as `fneu! x, x`.
        is_test = self.is_before_26 and opcode.is_comparison
        return controls - {"exact"} | PARTS_OF_EXACT | ({"nan", "inf"} if is_test else set())


def float_controls(shader: Shader) -> FloatControls:
    try:
        word = int(shader.header.get("float_controls_execution_mode", "0"), 16)
    except ValueError:
        word = 0
    if shader.opinfo.pinned:
        is_before_26 = shader.opinfo.tables[0].version < FLOAT_CONTROLS
    else:
        is_before_26 = (
            shader.parsed.releases.since < FLOAT_CONTROLS and "min_subgroup_size" not in shader.header
        )
    fields = _FIELDS_BEFORE_26 if is_before_26 or word >> 3 * len(_FIELDS) else _FIELDS
    bits = [(name, size) for name in fields for size in _SIZES]
    found = frozenset(bit for at, bit in enumerate(bits) if word >> at & 1)
    flush, toward_zero = (
        frozenset(size for name, size in found if name == each) for each in ("flush", "rtz")
    )
    preserved = frozenset(bit for bit in found if bit[0] not in ("flush", "rte", "rtz"))
    half_rounding = "_rtz" if ("rtz", 16) in found else "_rtne" if ("rte", 16) in found else ""
    return FloatControls(FloatMode(flush, toward_zero), preserved, is_before_26, half_rounding)
