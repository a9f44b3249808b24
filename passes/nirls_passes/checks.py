"""The target rules: their manual entries, and their diagnostics on a dump."""

from collections.abc import Collection
from functools import lru_cache, partial

from nirls_ir.diagnostics import Diagnostic, Place, Rule, listed
from nirls_ir.model.query import InstrQuery
from nirls_ir.model.rows import name_at
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.predicates import diagnose
from nirls_passes.targets import BackEnd, Target, back_ends_for
from nirls_passes.targets.guess import Guess
from nirls_passes.targets.names import names

MENDABLE_RULES = {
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
            "channels, a dot product or an all/any comparison. `mov` and `vecN` are always legal.",
            "32x2  %0 = undefined\n32x2  %1 = fadd %0, %0",
            "Run `alu-to-scalar`.",
        ),
        Rule(
            "illegal-swizzle",
            "A 16-bit source has a swizzle that the hardware cannot encode.",
            "A Bifrost register holds two 16-bit halves. Many instructions have no bits to swap or repeat "
            "them, and only a move can take its halves from two registers. The back end fixes a swizzle "
            "within one register itself, at the cost of up to one instruction.",
            "16x2  %0 = undefined\n16x2  %1 = iand %0.yx, %0",
            "Run `swizzles`. It folds the swizzle into a constant, drops it where both halves are equal, "
            "or adds a `mov`.",
            severity="warning",
        ),
        Rule(
            "select-size",
            "A select's condition does not have the size of its data.",
            "Since Mesa 26.1, Bifrost's back end asserts that `b16csel` selects 16-bit values, and so on.",
            "// with --mesa 26.1\n16    %0 = undefined\n32    %1 = undefined\n32    %2 = b16csel %0, %1, %1",
            "Run `select-sizes`.",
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
"""Those that one of the passes removes."""

_OPTION_OR_PASS = "Set the compiler option or run the Mesa pass that the message names, or add the case."
RULES = MENDABLE_RULES | {
    rule.code: rule
    for rule in (
        Rule(
            "unsupported-opcode",
            "The back end has no case for this opcode.",
            "Instruction selection aborts on an ALU instruction that it does not know.",
            "32    %0 = undefined\n32    %1 = fmod %0, %0",
            _OPTION_OR_PASS,
        ),
        Rule(
            "unsupported-intrinsic",
            "The back end has no case for this intrinsic.",
            "Instruction selection aborts on an intrinsic that it does not know. vc4 only prints a message "
            "and leaves it out, so there this is a warning.",
            "32    %0 = @load_global_invocation_index",
            _OPTION_OR_PASS,
        ),
        Rule(
            "unsupported-texture-op",
            "The back end has no case for this texture operation.",
            "Instruction selection aborts on it, or takes it for a plain sample. On vc4 it is a warning.",
            "32    %0 = (int32)query_levels 0 (texture)",
            "Lower it in the driver, or add the case.",
        ),
        Rule(
            "unsupported-size",
            "The back end cannot take this opcode at this bit size.",
            "It has a case for the opcode, which asserts on other sizes or emits the wrong instruction.",
            "64    %0 = undefined\n64    %1 = fsin %0",
            "Run `nir_lower_bit_size`, `nir_lower_int64` or `nir_lower_doubles` in the driver.",
        ),
        Rule(
            "no-target",
            "The file seems to be for a back end whose target is not chosen.",
            "Its vendor intrinsics or its driver's headings tell the back end. That is only a guess, so the "
            "target's rules are not applied.",
            "32    %0 = @load_sm_id_nv",
            "Choose that target, or `none`.",
            severity="info",
        ),
    )
}

HEADLINE_RULES = Target(
    "", releases=(BackEnd(booleans="32-bit", scalar=names("transcendentals"), swizzles="bifrost"),)
)
"""What is checked, as advice, when there is no target."""

ADVICE = {
    "one-bit-bool": ("a 1-bit value", ("etnaviv", "bifrost", "vc4")),
    "vector-transcendental": ("a vector transcendental", ("etnaviv", "bifrost", "vc4", "dxil")),
    "illegal-swizzle": ("every 16-bit swizzle", ("bifrost",)),
}
"""For each of those rules: what it finds, and the targets that the advice is about."""


@lru_cache(maxsize=32)
def _query(back_ends: tuple[BackEnd, ...], opinfo: OpInfo) -> InstrQuery[list[Diagnostic]]:
    return InstrQuery(partial(diagnose, back_ends), opinfo)


@lru_cache(maxsize=64)
def _worded(words: str, name: str, target: str) -> str:
    return words.format(name=name, target=target)


def check_target(
    shader: ParsedShader, opinfo: OpInfo, target: Target | None, rows: Collection[int] | None = None
) -> list[Diagnostic]:
    """In the order of the rows, and at most one for each rule and row. With no target they are hints."""
    back_ends = back_ends_for(target or HEADLINE_RULES, opinfo, shader)
    if back_ends == (BackEnd(),):
        return []
    diagnostics = []
    who = {code: listed(about) for code, (_, about) in ADVICE.items()}
    for row, found in _query(back_ends, opinfo).answers(shader, rows):
        for (_, role, nth), code, words, severity, *_ in found:
            name = name_at(shader, row, nth if role == "source" else None) if "{name}" in words else ""
            message = _worded(words, name, target.name if target else who[code])
            diagnostics.append(
                Diagnostic(Place(row, role, nth), code, message, severity if target else "hint")
            )
    return diagnostics


def advised_rows(shader: ParsedShader, opinfo: OpInfo) -> dict[str, list[int]]:
    """The rows that each rule flags when there is no target, without the work of wording the diagnostics."""
    rows: dict[str, list[int]] = {code: [] for code in ADVICE}
    for row, found in _query(HEADLINE_RULES.releases, opinfo).answers(shader):
        for each in found:
            rows[each.code].append(row)
    return rows


def advised_rules(guess: Guess | None) -> set[str]:
    """A file that is evidently for one back end gets no advice about others."""
    return {code for code, (_, about) in ADVICE.items() if guess is None or guess.target in about}


def advice_summary(code: str, count: int, guess: Guess | None = None) -> str:
    """What a rule's first diagnostic says for all, when there is no target."""
    thing, about = ADVICE[code]
    first = (guess and guess.target) or about[0]
    has = f"{count} to fix" if code == "illegal-swizzle" else count
    return f"{listed(about)} cannot take {thing}, and this shader has {has}; {_how_to_pick(first)}"


def guess_note(guess: Guess) -> str:
    what = f"this looks like NIR for {guess.hardware}, but no back end's rules are checked"
    return f"{what}; {_how_to_pick(guess.target)}"


def _how_to_pick(name: str | None) -> str:
    return f"pick a target with `// nirls: target={name}`, `--target` or nirls.toml, or `none` to hide this"
