"""What a target objects to. Diagnostics, quick fixes and passes all ask here, so they cannot disagree.

Each predicate looks at one instruction. Its diagnostic has no row yet, and its message follows the name of
the value. It asks about sources and users last, because lint is quickest on what the line itself shows.
"""

from nirls_ir.diagnostics import Diagnostic, Place
from nirls_ir.model.instrs import Alu, DeclReg, Intrinsic, ParallelCopy
from nirls_ir.model.shader import Signature
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax.spelling import swizzle_text
from nirls_passes import bifrost, opcodes
from nirls_passes.lowering import Subject
from nirls_passes.targets import Target


def objections(target: Target, subject: Subject) -> list[Diagnostic]:
    found = (
        target.booleans != "1-bit" and one_bit(subject),
        too_wide(target, subject),
        missing_negation(target.missing_negations, subject),
        target.swizzles == "bifrost" and illegal_swizzle(subject),
    )
    return [each for each in found if each]


def _objection(code: str, message: str, role: str = "", nth: int = 0) -> Diagnostic:
    return Diagnostic(Place(-1, role, nth), code, message)


def one_bit(subject: Subject) -> Diagnostic | None:
    if isinstance(subject, Signature):
        has_one = any(param.bit_size == 1 for param in subject.params)
        return _objection("one-bit-bool", "has a 1-bit parameter") if has_one else None
    if (
        isinstance(subject, Intrinsic)
        and subject.op == "decl_reg"
        and subject.indices.number("bit_size") == 1
    ):
        return _objection("one-bit-bool", "is a 1-bit register", "dest")
    if not any(each.bit_size == 1 for each in subject.defs):
        return None
    if isinstance(subject, DeclReg):
        return _objection("one-bit-bool", "is a 1-bit register")
    if isinstance(subject, ParallelCopy):
        return _objection("one-bit-bool", "comes from a copy of a 1-bit boolean")
    return _objection("one-bit-bool", "is a 1-bit boolean", "dest")


def missing_negation(missing: frozenset[str], alu: Subject) -> Diagnostic | None:
    if isinstance(alu, Alu) and alu.op in missing:
        return _objection("unsupported-negate", f"is an `{alu.op}`", "opcode")
    return None


# ---- Widths


def is_per_channel(opcode: Opcode) -> bool:
    return opcode.is_per_channel and max(opcode.input_sizes) < 2


def can_split(opcode: Opcode) -> bool:
    return (
        is_per_channel(opcode) or opcode.name in opcodes.REDUCTIONS or opcode.name in opcodes.SPLITTABLE_PACKS
    )


def too_wide(target: Target, alu: Subject) -> Diagnostic | None:
    if not isinstance(alu, Alu) or (alu.dest.num_components == 1 and not alu.info.output_size):
        return None
    op, bit_size, num_components = alu.op, alu.dest.bit_size, alu.dest.num_components
    if not (target.is_scalar(op) and can_split(alu.info)):
        return None
    if not is_per_channel(alu.info):
        return _objection("vector-op", f"is a `{op}` across channels", "opcode")
    # A 1-bit pair may well be a 16-bit pair once booleans have their sizes.
    may_be_16bit = bit_size == 16 or (bit_size == 1 and target.booleans == "source-size")
    if num_components == 2 and ((may_be_16bit and target.allows_16bit_pair(op)) or _is_vivante_pair(alu)):
        return None
    code = "vector-transcendental" if op in opcodes.TRANSCENDENTALS else "vector-op"
    return _objection(code, f"is a {num_components}-channel `{op}`", "opcode")


def _is_vivante_pair(alu: Alu) -> bool:
    """The vec2 that newer Vivante cores return for an `fmul` to join."""
    if alu.op not in VIVANTE_PAIRS or alu.dest.bit_size != 32:
        return False
    if "pair" in alu.flags:
        return True
    # etnaviv widens only the result, so what a source shows for a second channel is filler.
    if any(src.channels[1] not in (0, src.channels[0]) for src in alu.srcs):
        return False
    uses = alu.dest.uses
    is_one_product = len(uses) == 2 and uses[0].parent is uses[1].parent
    return is_one_product and {(getattr(use.parent, "op", ""), use.swizzle) for use in uses} == {
        ("fmul", (0,)),
        ("fmul", (1,)),
    }


# ---- Swizzles


def illegal_swizzle(alu: Subject) -> Diagnostic | None:
    """The first of them."""
    if not isinstance(alu, Alu):
        return None
    for nth, encoding in illegal_swizzles(alu).items():
        channels = alu.srcs[nth].channels
        becomes = f" becomes {encoding.instruction} and" if encoding.instruction else ""
        message = f"is read as `{swizzle_text(channels, 0)}`, which {bifrost.movement(channels)}, "
        message += f"but a 16-bit `{alu.op}`{becomes} {encoding.summary}"
        return _objection("illegal-swizzle", message, "source", nth)
    return None


def illegal_swizzles(alu: Alu) -> dict[int, bifrost.Encoding]:
    """The sources that have one, each with the instruction that cannot take it."""
    refusing = {
        nth: bifrost.refusing_encoding(alu.info, alu.dest.bit_size, nth, src.channels)
        for nth, src in enumerate(alu.srcs)
    }
    return {nth: encoding for nth, encoding in refusing.items() if encoding and _reads_16_bits(alu, nth)}


def _reads_16_bits(alu: Alu, nth: int) -> bool:
    ssa, kind = alu.srcs[nth].ssa, alu.info.input_types[nth]
    # Where the result shares the source's size, the line itself shows it.
    shown = kind.bit_size or (0 if alu.info.output_type.bit_size else alu.dest.bit_size)
    if shown not in (0, 16):
        return False
    if not ssa.bit_size:  # it is out of sight
        return shown == 16 and alu.op in bifrost.ENCODINGS
    return ssa.bit_size == 16 and max(alu.srcs[nth].channels) < ssa.num_components
