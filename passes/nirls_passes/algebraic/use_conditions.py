"""The conditions on an expression, as in `'fmul(is_used_once)'`. Nearly all ask about its users."""

from collections.abc import Callable
from functools import partial

from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Alu, Tex
from nirls_ir.opinfo.traits import texture_source_type
from nirls_passes.algebraic.context import Context
from nirls_passes.opcodes import SHIFTS

Condition = Callable[[Context, Alu], bool]

_MOST_COPIES_FOLLOWED = 8
_DERIVATIVES = frozenset(f"dd{axis}{kind}" for axis in "xy" for kind in ("", "_fine", "_coarse"))
_EXTRACTED_BITS = {"extract_u8": 8, "extract_i8": 8, "extract_u16": 16, "extract_i16": 16}


def _users(alu: Alu) -> list[str]:
    """Their opcodes. That of a branch is `if`."""
    return [use.parent.op for use in alu.dest.uses if use.parent]


def _is_only_used_by(op: str, _: Context, alu: Alu) -> bool:
    return set(_users(alu)) <= {op}


def _is_only_added(alu: Alu) -> bool:
    """Perhaps after a change of its sign."""
    unseen = [alu]
    for each in unseen:
        if not set(_users(each)) <= {"fadd", "fneg", "fabs"}:
            return False
        users = (use.parent for use in each.dest.uses)
        unseen += [
            user for user in users if isinstance(user, Alu) and user.op != "fadd" and user not in unseen
        ]
    return True


def _is_only_used_as_float(ignores_sign: bool, context: Context, alu: Alu, depth: int = 0) -> bool:
    """With `ignores_sign`, no user may care about the sign of a zero either."""

    def reads_float(use: Src) -> bool:
        user = use.parent
        if isinstance(user, Tex) and use in user.srcs:
            kind = user.src_types[user.srcs.index(use)]
            return texture_source_type(user.op, kind) == "float" and not kind.startswith("backend")
        if not isinstance(user, Alu) or use not in user.srcs:
            return user is not None and user.op in _DERIVATIVES and not ignores_sign
        index = user.srcs.index(use)
        if user.is_copy or (user.op == "bcsel" and index):
            follows = depth < _MOST_COPIES_FOLLOWED and not user.reg_write
            return follows and _is_only_used_as_float(ignores_sign, context, user, depth + 1)
        is_float = user.info.input_types[index].base == "float"
        return is_float and not (ignores_sign and "sz" in context.must_keep(user))

    return all(map(reads_float, alu.dest.uses))


def _bits_used(ssa: Def, depth: int = 2) -> int:
    every, used = (1 << ssa.bit_size) - 1, 0
    for use in ssa.uses:
        user = use.parent
        if not (depth and isinstance(user, Alu) and use in user.srcs) or user.reg_write or use.has_modifiers:
            return every
        used |= _bits_read(user, user.srcs.index(use), _bits_used(user.dest, depth - 1))
    return used & every


def _bits_read(user: Alu, index: int, wanted: int) -> int:
    """Of one source, to make the wanted bits of the result. -1 is all."""
    op, size = user.op, user.srcs[0].bit_size
    if user.info.is_move or (op == "bcsel" and index):
        return wanted
    reads, gives = user.info.input_types[0].base, user.info.output_type.base
    if user.info.is_conversion and reads == gives and reads in ("int", "uint"):
        return wanted if user.dest.bit_size <= size or reads == "uint" else -1
    if op in SHIFTS and index:
        return size - 1
    constants = set(user.srcs[1 - index].constant or ()) if len(user.srcs) == 2 else set()
    if len(constants) != 1:
        return -1
    (other,) = constants
    if op in _EXTRACTED_BITS and not index:
        return (1 << _EXTRACTED_BITS[op]) - 1 << other % size * _EXTRACTED_BITS[op]
    by = other % size
    return {"iand": wanted & other, "ior": wanted & ~other, "ishl": wanted >> by, "ushr": wanted << by}.get(
        op, -1
    )


FLAG_CONDITIONS: dict[str, Condition] = {
    "no_signed_wrap": lambda _, alu: "nsw" in alu.flags,
    "no_unsigned_wrap": lambda _, alu: "nuw" in alu.flags,
}

DIRECT_USE_CONDITIONS: dict[str, Condition] = {
    "is_used_once": lambda _, alu: len(alu.dest.uses) == 1,
    "is_used_by_if": lambda _, alu: "if" in _users(alu),
    "is_not_used_by_if": lambda _, alu: "if" not in _users(alu),
    **{f"is_only_used_by_{op}": partial(_is_only_used_by, op) for op in ("if", "iadd", "iand", "ior")},
    "is_used_by_non_fsat": lambda _, alu: not set(_users(alu)) <= {"fsat", "if"},
    "is_used_by_non_ldc_nv": lambda _, alu: not set(_users(alu)) <= {"ldc_nv", "if"},
}
"""They look no further than the users."""

USE_CONDITIONS: dict[str, Condition] = {
    **DIRECT_USE_CONDITIONS,
    "is_only_used_by_fadd": lambda _, alu: _is_only_added(alu),
    "is_not_only_used_by_fadd": lambda _, alu: not _is_only_added(alu),
    "is_only_used_as_float": partial(_is_only_used_as_float, False),
    "is_only_used_as_float_nsz": partial(_is_only_used_as_float, True),
    "only_lower_8_bits_used": lambda _, alu: _bits_used(alu.dest) <= 0xFF,
    "only_lower_16_bits_used": lambda _, alu: _bits_used(alu.dest) <= 0xFFFF,
    "xz_components_unused": lambda _, alu: not any({0, 2} & set(use.channels) for use in alu.dest.uses),
}
"""None holds in a fragment, where users may be out of sight."""
