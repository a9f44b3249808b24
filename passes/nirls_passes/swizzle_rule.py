"""The predicate of `illegal-swizzle`, which is written as those of `predicates` are."""

from nirls_ir.diagnostics import Diagnostic, Place
from nirls_ir.model.instrs import Alu
from nirls_ir.syntax.spelling import swizzle_text
from nirls_passes.lowering import Subject
from nirls_passes.targets import BackEnd, swizzles


def illegal_swizzle(back_end: BackEnd, alu: Subject) -> Diagnostic | None:
    """The first of them."""
    if back_end.swizzles == "any" or not isinstance(alu, Alu):
        return None
    for nth, encoding in illegal_swizzles(back_end.swizzles, alu).items():
        channels = alu.srcs[nth].channels
        movement = swizzles.movement(channels)
        becomes = f" becomes {encoding.instruction}, which" if encoding.instruction else ""
        cost = "Fixing it costs up to one more instruction"
        if movement == swizzles.TWO_REGISTERS:
            cost = "The back end asserts on it, and fixing it costs a `mov`"
        message = (
            f"the hardware of {{target}} cannot encode `{{name}}{swizzle_text(channels, 0)}`: "
            f"it {movement}, but a 16-bit `{alu.op}`{becomes} {encoding.summary}. "
            f"{cost}; lower it with `swizzles`"
        )
        return Diagnostic(Place(-1, "source", nth), "illegal-swizzle", message, "warning")
    return None


def illegal_swizzles(table: str, alu: Alu) -> dict[int, swizzles.Encoding]:
    """The sources that have one, each with the instruction that cannot take it."""
    if alu.dest.bit_size > 16 and all(kind.base != "bool" for kind in alu.info.input_types):
        return {}  # it reads one half at a time, which any instruction but a wide select can
    refusing = {
        nth: swizzles.refusing_encoding(table, alu.info, alu.dest.bit_size, nth, src.channels)
        for nth, src in enumerate(alu.srcs)
    }
    return {
        nth: encoding for nth, encoding in refusing.items() if encoding and _reads_16_bits(alu, nth, encoding)
    }


def _reads_16_bits(alu: Alu, nth: int, encoding: swizzles.Encoding) -> bool:
    ssa, kind = alu.srcs[nth].ssa, alu.info.input_types[nth]
    # Where the result shares the source's size, the line itself shows it.
    shown = kind.bit_size or (0 if alu.info.output_type.bit_size else alu.dest.bit_size)
    if shown not in (0, 16):
        return False
    if not ssa.bit_size:  # it is out of sight
        return shown == 16 and bool(encoding.instruction)
    return ssa.bit_size == 16 and max(alu.srcs[nth].channels) < ssa.num_components
