"""Which swizzles Mali can encode. A 32-bit register holds two 16-bit halves: `.xy`, `.zw` and so on."""

from collections.abc import Iterable
from typing import NamedTuple

from nirls_ir.opinfo.signatures import Opcode
from nirls_passes import opcodes

IDENTITY, SWAP, REPLICATE, HIGH_HALF, TWO_REGISTERS = (
    "reads both halves in order",
    "swaps the halves of a register",
    "repeats one half of a register",
    "reads the high half of a register",
    "takes its halves from two registers",
)

_NOTHING = frozenset([IDENTITY])
_SWAP_ONLY = _NOTHING | {SWAP}
_FREELY = _SWAP_ONLY | {REPLICATE, HIGH_HALF}


class Encoding(NamedTuple):
    instruction: str
    first: frozenset[str]  # the swizzles that the first source may have
    others: frozenset[str]
    summary: str


CLAMPS = ("fsat", "fsat_signed", "fclamp_pos", "fsat_signed_mali", "fclamp_pos_mali")
_DERIVATIVES = [f"fdd{axis}{kind}" for axis in "xy" for kind in ("", "_fine", "_coarse", "_must_abs_mali")]

_HALVING_ADDS = ("ihadd", "irhadd", "uhadd", "urhadd")
_LOGIC = ("iand", "ior", "ixor", "inot")
_ADDS, _SUBTRACTIONS = ("iadd", "iadd_sat", "uadd_sat"), ("isub", "isub_sat", "usub_sat")


def _table(*rows: tuple[Iterable[str], Encoding]) -> dict[str, Encoding]:
    return {op: encoding for ops, encoding in rows for op in ops}


def _unswizzled(instruction: str) -> Encoding:
    return Encoding(instruction, _NOTHING, _NOTHING, "takes no swizzle")


_EVERY_MALI = _table(
    (("imin", "imax", "umin", "umax"), _unswizzled("CSEL")),
    (_DERIVATIVES, _unswizzled("CLPER")),  # as intrinsics they cannot be swizzled in the first place
    (_LOGIC, _unswizzled("shift-and-logic")),
    (CLAMPS, _unswizzled("FCLAMP")),
    (["ldexp16_pan"], _unswizzled("LDEXP")),
)
_BIFROST = _EVERY_MALI | _table(
    (opcodes.SHIFTS, Encoding("shift-and-logic", _NOTHING, _FREELY, "swizzles only its count")),
    (_ADDS, Encoding("IADD", _SWAP_ONLY, _FREELY, "can only swap its first source")),
    (_SUBTRACTIONS, Encoding("ISUB", _SWAP_ONLY, _FREELY, "can only swap its first source")),
    (("b16csel", "b2i16"), Encoding("MUX.v2i16", _SWAP_ONLY, _SWAP_ONLY, "can only swap")),
)

SWIZZLE_TABLES = {
    "bifrost": _BIFROST,
    # Since Mesa 26, the driver takes them from its description of each architecture.
    "bifrost-26": _BIFROST
    | _table((_HALVING_ADDS, Encoding("HADD", _SWAP_ONLY, _SWAP_ONLY, "can only swap"))),
    "valhall": _EVERY_MALI
    | _table((_LOGIC[:3], Encoding("shift-and-logic", _FREELY, _NOTHING, "swizzles only its first source"))),
}
"""For each value of a target's `swizzles`, the 16-bit opcodes that cannot take every swizzle."""
_WIDE_MUX = _unswizzled("MUX.i32")
_ANY_OTHER = Encoding("", _FREELY, _FREELY, "swizzles only within one register")


def movement(channels: tuple[int, ...]) -> str:
    """What a swizzle of one or two 16-bit channels asks of the hardware."""
    if len(channels) == 1:
        return HIGH_HALF if channels[0] % 2 else IDENTITY
    low, high = channels
    if low // 2 != high // 2:
        return TWO_REGISTERS
    return REPLICATE if low == high else IDENTITY if low < high else SWAP


def refusing_encoding(
    table: str, opcode: Opcode, bit_size: int, nth: int, channels: tuple[int, ...]
) -> Encoding | None:
    """The instruction that cannot take this swizzle on its `nth` source, given that the source has 16 bits.

    `bit_size` is that of the result.
    """
    if opcode.is_move or opcode.output_size or opcode.input_sizes[nth] > 1:
        return None
    # Anything wider than a register must be split first, which changes its swizzles.
    if len(channels) > 2 or (len(channels) == 2 and bit_size > 16):
        return None
    if bit_size == 32 and opcode.input_types[nth].base == "bool":
        encoding = _WIDE_MUX
    else:
        encoding = SWIZZLE_TABLES[table].get(opcode.name, _ANY_OTHER) if bit_size == 16 else _ANY_OTHER
    return None if movement(channels) in (encoding.others if nth else encoding.first) else encoding
