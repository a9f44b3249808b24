"""What a back end refuses. Diagnostics, quick fixes and passes all ask here, so they cannot disagree.

Each predicate looks at one instruction. Its diagnostic has no row yet, and its message has `{name}` and
`{target}` to fill in. It asks about sources and users last, because lint is quickest on what the line itself
shows.
"""

from nirls_ir.diagnostics import Diagnostic, Place, Severity
from nirls_ir.model.instrs import Alu, DeclReg, Intrinsic, ParallelCopy, Tex
from nirls_ir.model.shader import Signature
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_passes import opcodes
from nirls_passes.lowering import Subject
from nirls_passes.swizzle_rule import illegal_swizzle
from nirls_passes.targets import BackEnd
from nirls_passes.targets.remedies import is_opt_in, remedy_for, remedy_for_size

_OTHER_RELEASE = " in the releases that nirls describes, but this dump is from another"


def diagnose(back_ends: tuple[BackEnd, ...], subject: Subject) -> list[Diagnostic]:
    """What every release refuses. One that does not have the operation is not where the dump is from."""
    name = _operation(subject)
    first, *others = [each for each in back_ends if name and each.has_case(name) is not None] or back_ends
    found = []
    for predicate in _PREDICATES:
        diagnostic = predicate(first, subject)
        if diagnostic and all(predicate(each, subject) or _lacks(each, name) for each in others):
            found.append(diagnostic)
    return found


def _lacks(back_end: BackEnd, name: str | None) -> bool:
    return name is not None and back_end.has_case(name) is False


def pass_for(code: str, op: str, back_end: BackEnd) -> str:
    """The name of the pass that removes a mendable rule's diagnostic on an opcode."""
    return {
        "one-bit-bool": "bool-to-bitsize" if back_end.booleans == "source-size" else "bool-to-int32",
        "vector-transcendental": "transcendentals-to-scalar",
        "vector-op": "alu-to-scalar",
        "illegal-swizzle": "swizzles",
        "select-size": "select-sizes",
        "unsupported-negate": op,
    }[code]


def _refusal(
    back_end: BackEnd, code: str, what: str, role: str, op: str = "", remedy: str | None = None
) -> Diagnostic:
    message = f"{{name}} {what}, which {{target}} cannot take; lower it with `{pass_for(code, op, back_end)}`"
    return Diagnostic(Place(-1, role), code, message + (f", as Mesa does with {remedy}" if remedy else ""))


def _operation(subject: Subject) -> str | None:
    """As a target's lists spell it."""
    if isinstance(subject, Intrinsic):
        return f"@{subject.op}"
    return subject.op if isinstance(subject, (Alu, Tex)) else None


# ---- Booleans


def one_bit(back_end: BackEnd, subject: Subject) -> Diagnostic | None:
    found = None if back_end.booleans == "1-bit" else _one_bit(subject)
    return found and _refusal(back_end, "one-bit-bool", *found)


def _one_bit(subject: Subject) -> tuple[str, str] | None:
    """What it is, and the part of the line that shows it."""
    if isinstance(subject, Signature):
        return ("has a 1-bit parameter", "") if any(param.bit_size == 1 for param in subject.params) else None
    if (
        isinstance(subject, Intrinsic)
        and subject.op == "decl_reg"
        and subject.indices.number("bit_size") == 1
    ):
        return "is a 1-bit register", "dest"
    if not any(each.bit_size == 1 for each in subject.defs):
        return None
    if isinstance(subject, DeclReg):
        return "is a 1-bit register", ""
    if isinstance(subject, ParallelCopy):
        return "comes from a copy of a 1-bit boolean", ""
    return "is a 1-bit boolean", "dest"


def needs_wider_booleans(back_end: BackEnd, opcode: Opcode) -> bool:
    kinds = (opcode.output_type, *opcode.input_types)
    return back_end.booleans != "1-bit" and any(kind.bit_size == 1 for kind in kinds)


def select_size(back_end: BackEnd, alu: Subject) -> Diagnostic | None:
    if not (back_end.sized_selects and isinstance(alu, Alu) and alu.op in opcodes.SIZED_SELECTS):
        return None
    condition, data = opcodes.SIZED_SELECTS[alu.op], alu.dest.bit_size
    if data == condition or data not in opcodes.SIZED_SELECTS.values():
        return None
    what = f"selects {data}-bit values by a condition of {condition} bits"
    return _refusal(back_end, "select-size", what, "opcode", remedy="`pan_nir_lower_bool_to_bitsize`")


# ---- Operations and sizes


def missing_negation(back_end: BackEnd, alu: Subject) -> Diagnostic | None:
    if isinstance(alu, Alu) and alu.op in opcodes.NEGATIONS and _lacks(back_end, alu.op):
        return _refusal(
            back_end, "unsupported-negate", f"is an `{alu.op}`", "opcode", alu.op, remedy_for(alu.op)
        )
    return None


def missing_case(back_end: BackEnd, subject: Subject) -> Diagnostic | None:
    name = _operation(subject)
    if not name or not _lacks(back_end, name):
        return None
    # Other rules have a fix for these.
    if isinstance(subject, Alu) and (
        name in opcodes.NEGATIONS
        or needs_wider_booleans(back_end, subject.info)
        or must_split(back_end, subject.info)
    ):
        return None
    kind = role = "opcode" if isinstance(subject, Alu) else "intrinsic"
    if isinstance(subject, Tex):
        kind, role = "texture-op", "texture_op" if subject.dest_type else "untyped_texture_op"
    message = f"{{target}} has no case for `{name}`"
    remedy = remedy_for(name, subject.dest.bit_size) if isinstance(subject, Alu) else remedy_for(name)
    severity: Severity = "error"
    if kind != "opcode" and not back_end.aborts_on_unknown:
        message, severity = f"{message}, and goes on with a wrong result", "warning"
    # Back ends gain and lose these from release to release.
    if (
        back_end.is_other_release
        and back_end.accepts.verdict(name) is None
        and (not remedy or is_opt_in(name))
    ):
        message, severity = message + _OTHER_RELEASE, "info"
    else:
        message += _way_out(remedy)
    return Diagnostic(Place(-1, role), f"unsupported-{kind}", message, severity)


def missing_size(back_end: BackEnd, alu: Subject) -> Diagnostic | None:
    """Of the operands whose size the opcode leaves open. They all have one."""
    if not (isinstance(alu, Alu) and back_end.missing_bit_sizes(alu.op) and back_end.has_case(alu.op)):
        return None
    bit_size = alu.dest.bit_size
    if alu.info.output_type.bit_size:
        typed = zip(alu.srcs, alu.info.input_types, strict=True)
        bit_size = next((src.bit_size for src, kind in typed if not kind.bit_size), 0)
    if bit_size not in back_end.missing_bit_sizes(alu.op):
        return None
    place, message = Place(-1, "opcode"), f"{{target}} has no {bit_size}-bit `{alu.op}`"
    if back_end.is_other_release:
        return Diagnostic(place, "unsupported-size", message + _OTHER_RELEASE, "info")
    return Diagnostic(place, "unsupported-size", message + _way_out(remedy_for_size(alu.info, bit_size)))


def _way_out(remedy: str | None) -> str:
    return f"; Mesa normally removes it with {remedy}" if remedy else "; the driver must lower it first"


# ---- Widths


def is_per_channel(opcode: Opcode) -> bool:
    return opcode.is_per_channel and max(opcode.input_sizes) < 2


def must_split(back_end: BackEnd, opcode: Opcode) -> bool:
    """Whether it works across channels, and the back end takes only its pieces."""
    op = opcode.name
    if op in opcodes.SPLITTABLE_PACKS:
        has_pieces = back_end.has_case(opcodes.SPLITTABLE_PACKS[op])
        return op in back_end.scalar or (_lacks(back_end, op) and bool(has_pieces))
    return op in opcodes.REDUCTIONS and (op in back_end.scalar or _lacks(back_end, op))


def too_wide(back_end: BackEnd, alu: Subject) -> Diagnostic | None:
    if not isinstance(alu, Alu):
        return None
    op, num_components = alu.op, alu.dest.num_components
    if must_split(back_end, alu.info):
        return _refusal(
            back_end, "vector-op", f"is a `{op}` across channels", "opcode", remedy=remedy_for(op)
        )
    if num_components < 2 or not is_per_channel(alu.info):
        return None
    if num_components <= back_end.most_channels(op, _channel_size(alu)):
        return None
    if alu.dest.bit_size == 1 and _packs_booleans(back_end, alu):
        return None
    if num_components == 2 and _is_vivante_pair(alu):
        return None
    code = "vector-transcendental" if op in opcodes.TRANSCENDENTALS else "vector-op"
    what = f"is a {num_components}-channel `{op}`"
    return _refusal(back_end, code, what, "opcode", remedy="`nir_lower_alu_width`")


def _channel_size(alu: Alu) -> int:
    """Packed comparisons and conversions to an integer read one register, so their sources count too."""
    if alu.dest.bit_size in (8, 16) and (alu.info.is_comparison or alu.info.is_float_to_integer):
        return max(alu.dest.bit_size, alu.srcs[0].bit_size)
    return alu.dest.bit_size


def _packs_booleans(back_end: BackEnd, alu: Alu) -> bool:
    """A vector of 1-bit values may come from one packed comparison, or become one once they have sizes."""
    if alu.dest.num_components > back_end.most_channels(alu.op, 16):
        return False
    return back_end.booleans == "source-size" or (alu.info.is_comparison and alu.srcs[0].bit_size in (0, 16))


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


_PREDICATES = (one_bit, too_wide, missing_negation, missing_case, missing_size, select_size, illegal_swizzle)
