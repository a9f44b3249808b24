"""A few words on what a target allows of an operation, for hovers and `explain`."""

from collections.abc import Iterable, Iterator

from nirls_ir.diagnostics import listed
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes import opcodes
from nirls_passes.predicates import is_per_channel, must_split, needs_wider_booleans, pass_for
from nirls_passes.targets import BackEnd, Target, back_ends_for
from nirls_passes.targets.remedies import remedy_for
from nirls_passes.targets.swizzles import SWIZZLE_TABLES
from nirls_passes.targets.target import UNLIMITED


def standings(
    kind: str, name: str, targets: Iterable[Target], opinfo: OpInfo, shader: ParsedShader | None = None
) -> dict[str, list[str]]:
    """The names of the targets under each standing. `kind` is that of its explanation."""
    if kind not in ("opcode", "intrinsic", "texture operation"):
        return {}
    name = f"@{name}" if kind == "intrinsic" else name
    grouped: dict[str, list[str]] = {}
    for target in targets:
        if target.name != "none":
            back_ends = back_ends_for(target, opinfo, shader)
            back_end = next((each for each in back_ends if each.has_case(name) is not None), back_ends[0])
            grouped.setdefault(_standing(name, opinfo.opcode(name), back_end), []).append(target.name)
    return grouped


def _standing(name: str, opcode: Opcode | None, back_end: BackEnd) -> str:
    has_case = back_end.has_case(name)
    if opcode and needs_wider_booleans(back_end, opcode):
        return f"not at 1 bit; lower it with `{pass_for('one-bit-bool', name, back_end)}`"
    if opcode and must_split(back_end, opcode):
        return "not supported; lower it with `alu-to-scalar`"
    if has_case is None:
        return "unknown: the releases described do not have it"
    if has_case:
        return "; ".join(_limits(opcode, back_end) if opcode else ()) or "legal"
    if name in opcodes.NEGATIONS:
        return f"not supported; lower it with `{name}`"
    return "not supported" + (f"; Mesa removes it with {remedy}" if (remedy := remedy_for(name)) else "")


def _limits(opcode: Opcode, back_end: BackEnd) -> Iterator[str]:
    op, missing = opcode.name, back_end.missing_bit_sizes(opcode.name)
    if all(kind.bit_size or kind.base == "bool" for kind in (opcode.output_type, *opcode.input_types)):
        missing = []
    only_size = opcodes.SIZED_SELECTS.get(op) if back_end.sized_selects else None
    if is_per_channel(opcode) and (widest := back_end.most_channels(op, 32)) < UNLIMITED:
        packed = [
            f"vec{count} at {bit_size} bits"
            for bit_size in _narrow_sizes(opcode, missing)
            if only_size in (None, bit_size) and (count := back_end.most_channels(op, bit_size)) > widest
        ]
        yield (
            f"up to vec{widest}"
            if widest > 1
            else ", or ".join(["scalar", *packed])
            if packed
            else "scalar only"
        )
    if missing := [bit_size for bit_size in missing if bit_size > 8 or not _is_float(opcode)]:
        yield f"not at {listed(map(str, missing), 'or')} bits"
    if only_size:
        yield f"only on {only_size}-bit data"
    if encoding := SWIZZLE_TABLES.get(back_end.swizzles, {}).get(op):
        yield f"at 16 bits it becomes {encoding.instruction}, which {encoding.summary}"


def _narrow_sizes(opcode: Opcode, missing: list[int]) -> list[int]:
    """That its result can have, or the sources of a 1-bit comparison."""
    if opcode.is_comparison and opcode.output_type.bit_size == 1:
        return [] if 16 in missing else [16]
    if fixed := opcode.output_type.bit_size:
        return [fixed] if fixed in (8, 16) else []
    return [bit_size for bit_size in ((16,) if _is_float(opcode) else (16, 8)) if bit_size not in missing]


def _is_float(opcode: Opcode) -> bool:
    """NIR has no 8-bit floats."""
    return any(
        kind.base == "float" and not kind.bit_size for kind in (opcode.output_type, *opcode.input_types)
    )
