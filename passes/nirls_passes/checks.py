"""The target rules: their manual entries, their findings, and what they say of an opcode."""

from collections.abc import Collection, Iterable
from functools import lru_cache, partial

from nirls_ir.diagnostics import Diagnostic, Place, Rule, Severity, counted, listed
from nirls_ir.model.query import InstrQuery, name_at, op_at
from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes import bifrost, opcodes
from nirls_passes.predicates import can_split, is_per_channel, objections
from nirls_passes.targets import TARGETS, Target

RULES = {
    rule.code: rule
    for rule in (
        Rule(
            "one-bit-bool",
            "A 1-bit value is left for a target that has no 1-bit registers.",
            "NIR's booleans have one bit. Most hardware holds them in ordinary registers, with all ones "
            "for true, and its back end asserts on any other.",
            "32    %0 = undefined\n1     %1 = flt %0, %0",
            "Run `bool-to-int32`, or `bool-to-bitsize` where booleans are as wide as their sources.",
        ),
        Rule(
            "vector-transcendental",
            "A vector `fexp2`, `flog2`, `frcp`, `frsq`, `fsqrt`, `fsin` or `fcos`.",
            "Even vector hardware computes these in a unit that takes one channel at a time. The vec2 "
            "that newer Vivante cores return for an `fmul` to join is not a vector, and is left alone.",
            "32x2  %0 = undefined\n32x2  %1 = fexp2 %0",
            "Run `transcendentals-to-scalar`, or `exp2-log2-to-scalar` for those two alone.",
        ),
        Rule(
            "vector-op",
            "An operation is wider than the target runs.",
            "A scalar back end emits one instruction for each ALU operation, and cannot take several "
            "channels, a dot product or an all/any comparison. `mov` and `vecN` are legal at any width.",
            "32x2  %0 = undefined\n32x2  %1 = fadd %0, %0",
            "Run `alu-to-scalar`.",
        ),
        Rule(
            "illegal-swizzle",
            "A 16-bit source has a swizzle that the target cannot encode.",
            "A Bifrost register holds two 16-bit halves. Many instructions have no bits to swap or repeat "
            "them, and only a move can take its halves from two registers.",
            "16x2  %0 = undefined\n16x2  %1 = iand %0.yx, %0",
            "Run `swizzles`. It folds the swizzle into a constant, drops it where both halves are equal, "
            "or adds a `mov`.",
        ),
        Rule(
            "unsupported-negate",
            "`fneg` or `ineg` on a target that has no negation.",
            "The back end has no instruction for it, and expects a multiplication or a subtraction.",
            "32    %0 = undefined\n32    %1 = fneg %0",
            "Run `fneg` or `ineg`.",
        ),
    )
}

HEADLINE_RULES = Target("", booleans="32-bit", scalar=opcodes.TRANSCENDENTALS, swizzles="bifrost")
"""What is checked, as advice, when there is no target."""

# For each of those rules: what it counts, and the shipped targets that refuse it.
_ADVICE = {
    "one-bit-bool": ("1-bit value", [each.name for each in TARGETS.values() if each.booleans != "1-bit"]),
    "vector-transcendental": (
        "vector transcendental",
        [each.name for each in TARGETS.values() if each.is_scalar("fexp2")],
    ),
    "illegal-swizzle": ("16-bit swizzle", [each.name for each in TARGETS.values() if each.swizzles != "any"]),
}


@lru_cache(maxsize=32)
def _query(target: Target, opinfo: OpInfo) -> InstrQuery[list[Diagnostic]]:
    return InstrQuery(partial(objections, target), opinfo)


def check_target(
    shader: ParsedShader, opinfo: OpInfo, target: Target | None, rows: Collection[int] | None = None
) -> list[Diagnostic]:
    """In the order of the rows, and at most one for each rule and row."""
    if target and target.accepts_everything:
        return []
    severity: Severity = "error" if target else "hint"
    diagnostics: list[Diagnostic] = []
    endings: dict[str, str] = {}
    for row, found in _query(target or HEADLINE_RULES, opinfo).answers(shader, rows):
        for (_, role, nth), code, what, *_ in found:
            if what not in endings:
                endings[what] = _ending(code, what, op_at(shader, row), target)
            name = name_at(shader, row, nth if role == "source" else None)
            diagnostics.append(Diagnostic(Place(row, role, nth), code, name + endings[what], severity))
    return diagnostics


def advised_rows(shader: ParsedShader, opinfo: OpInfo) -> dict[str, list[int]]:
    """The rows that each rule flags when there is no target, without the work of wording the diagnostics."""
    rows: dict[str, list[int]] = {code: [] for code in _ADVICE}
    for row, found in _query(HEADLINE_RULES, opinfo).answers(shader):
        for each in found:
            rows[each.code].append(row)
    return rows


def _ending(code: str, what: str, op: str, target: Target | None) -> str:
    who = target.name if target else listed(_ADVICE[code][1])
    lowering = pass_for(code, op, target or HEADLINE_RULES)
    if code == "illegal-swizzle":
        return f" {what} on {who}; lower it with `{lowering}`"
    return f" {what}, which {who} cannot take; lower it with `{lowering}`"


def pass_for(code: str, op: str, target: Target) -> str:
    """The name of the pass that removes a rule's finding on an opcode."""
    return {
        "one-bit-bool": "bool-to-bitsize" if target.booleans == "source-size" else "bool-to-int32",
        "vector-transcendental": "transcendentals-to-scalar",
        "vector-op": "alu-to-scalar",
        "illegal-swizzle": "swizzles",
        "unsupported-negate": op,
    }[code]


def advice_summary(code: str, count: int) -> str:
    """What a rule's first finding says for all, when there is no target."""
    thing, names = _ADVICE[code]
    return (
        f"{counted(count, thing)} in this shader, which {listed(names)} cannot take; "
        f"pick a target with `// nirls: target={names[0]}`, `--target` or nirls.toml, or `none` to hide this"
    )


def legality(opcode: Opcode, target: Target) -> str:
    """A few words on what the target allows of an opcode: "legal", "scalar only"…"""
    op = opcode.name
    if op in target.missing_negations:
        return f"not supported; lower it with `{op}`"
    if target.booleans != "1-bit" and any(
        kind.bit_size == 1 for kind in (opcode.output_type, *opcode.input_types)
    ):
        return f"not supported at 1 bit; lower it with `{pass_for('one-bit-bool', op, target)}`"
    limits = []
    if target.is_scalar(op) and can_split(opcode):
        if not is_per_channel(opcode):
            return "not supported; lower it with `alu-to-scalar`"
        has_pairs = target.allows_16bit_pair(op) and opcode.output_type.bit_size in (0, 16)
        limits.append("scalar, or vec2 at 16 bits" if has_pairs else "scalar only")
    if target.swizzles == "bifrost" and (encoding := bifrost.ENCODINGS.get(op)):
        limits.append(f"at 16 bits it becomes {encoding.instruction}, which {encoding.summary}")
    return "; ".join(limits) or "legal"


def legality_by_target(opcode: Opcode, targets: Iterable[Target] = TARGETS.values()) -> dict[str, str]:
    """`legality` under the name of each target but `none`."""
    return {target.name: legality(opcode, target) for target in targets if target.name != "none"}
