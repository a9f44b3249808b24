"""The passes by name. A pass is a target, whose objections say what to rewrite, and a lowering."""

from collections.abc import Iterable
from typing import NamedTuple

from nirls_passes import opcodes
from nirls_passes.lowering import Lowering
from nirls_passes.lowerings.booleans import Booleans
from nirls_passes.lowerings.negations import Negations
from nirls_passes.lowerings.scalars import Scalarise
from nirls_passes.lowerings.swizzles import Swizzles
from nirls_passes.targets import EVERY_OPCODE, Target


class Pass(NamedTuple):
    name: str
    summary: str
    description: str
    rules: tuple[str, ...]  # whose findings it removes
    goal: Target  # objects to exactly what the pass rewrites
    lowering: type[Lowering]


_ANYTHING = Target("")
_SPLITS = (
    "One instruction for each written channel, then a `vecN` under the old name. Exactness, float controls, "
    "wrap flags, saturate, source modifiers and write masks carry over. "
)
_KEEPS_PAIRS = "The pair that etnaviv makes of `flog2`, `fsin`, `fcos` or `fdiv` stays whole."

PASSES = {
    each.name: each
    for each in (
        Pass(
            "exp2-log2-to-scalar",
            "Split vector `fexp2` and `flog2`.",
            _SPLITS + _KEEPS_PAIRS,
            ("vector-transcendental",),
            _ANYTHING._replace(scalar=frozenset(("fexp2", "flog2"))),
            Scalarise,
        ),
        Pass(
            "transcendentals-to-scalar",
            "Split vector `fexp2`, `flog2`, `frcp`, `frsq`, `fsqrt`, `fsin` and `fcos`.",
            _SPLITS + _KEEPS_PAIRS,
            ("vector-transcendental",),
            _ANYTHING._replace(scalar=opcodes.TRANSCENDENTALS),
            Scalarise,
        ),
        Pass(
            "alu-to-scalar",
            "Split every vector ALU operation.",
            _SPLITS + "Dot products become multiplies and adds, and all/any comparisons become comparisons "
            "joined by `iand` or `ior` (`fmin` or `fmax` for the float ones). `vecN` and the cube-face "
            "opcodes stay whole. So do packs, but `--lower-packs` splits `pack_half_2x16`, "
            "`unpack_half_2x16`, `pack_uvec2_to_uint` and `pack_uvec4_to_uint`. "
            "`--only` names the opcodes to split. " + _KEEPS_PAIRS,
            ("vector-op", "vector-transcendental"),
            _ANYTHING._replace(scalar=opcodes.MOVES | {EVERY_OPCODE}),
            Scalarise,
        ),
        Pass(
            "bool-to-bitsize",
            "Make each boolean as wide as its source.",
            "A comparison takes the size of its first source, at most 32 bits, and `bcsel` that of its "
            "condition. Where sizes meet, the first source's wins and the others get an `i2iN`; for a phi it "
            "goes at the end of the predecessor. Constants, undefined values, results of intrinsics and "
            "textures, registers and parameters become 32-bit, and a narrower boolean is widened before it "
            "goes into one of those or into a store. True is all ones.",
            ("one-bit-bool",),
            _ANYTHING._replace(booleans="source-size"),
            Booleans,
        ),
        Pass(
            "bool-to-int32",
            "Make every boolean 32 bits wide.",
            "`flt` becomes `flt32`, `bcsel` becomes `b32csel`, and so on. True is all ones.",
            ("one-bit-bool",),
            _ANYTHING._replace(booleans="32-bit"),
            Booleans,
        ),
        Pass(
            "swizzles",
            "Remove the 16-bit swizzles that Bifrost cannot encode.",
            "It takes the cheapest fix that applies: fold the swizzle into a constant, drop it where both "
            "halves are known to be equal, or add a `mov`. The `mov` for a clamp goes after the clamp. "
            "An operation of more than two channels must be split first.",
            ("illegal-swizzle",),
            _ANYTHING._replace(swizzles="bifrost"),
            Swizzles,
        ),
        Pass(
            "fneg",
            "Replace `fneg` by a subtraction or a multiplication.",
            "`fadd a, (fneg b)` becomes `fsub a, b`, and a negation that this leaves without uses goes. Any "
            "other becomes `fmul x, -1.0`: never `0 - x`, which gives +0 for +0.",
            ("unsupported-negate",),
            _ANYTHING._replace(missing_negations=frozenset(["fneg"])),
            Negations,
        ),
        Pass(
            "ineg",
            "Replace `ineg` by a subtraction.",
            "`iadd a, (ineg b)` becomes `isub a, b`, and a negation that this leaves without uses goes. Any "
            "other becomes `isub 0, x`.",
            ("unsupported-negate",),
            _ANYTHING._replace(missing_negations=frozenset(["ineg"])),
            Negations,
        ),
    )
}


def alu_to_scalar(only: Iterable[str] | None = None, lower_packs: bool = False) -> Pass:
    """With its options."""
    plain = PASSES["alu-to-scalar"]
    ops = plain.goal.scalar | opcodes.SPLITTABLE_PACKS if only is None else frozenset(only)
    return plain._replace(
        goal=_ANYTHING._replace(scalar=ops if lower_packs else ops - opcodes.SPLITTABLE_PACKS)
    )


def passes_for(target: Target) -> list[Pass]:
    """Those that the target needs, cut down to what it objects to.

    In this order none undoes an earlier one: booleans decide which results have 16 bits, a negation
    becomes a vector operation, and splitting makes swizzles.
    """
    passes = [
        each
        for each in PASSES.values()
        if each.lowering is Booleans and each.goal.booleans == target.booleans
    ]
    passes += [PASSES[op] for op in sorted(target.missing_negations)]
    widths = _ANYTHING._replace(
        scalar=target.scalar, vec2_16bit=target.vec2_16bit, vec2_except=target.vec2_except
    )
    if target.scalar:
        passes.append(PASSES["alu-to-scalar"]._replace(goal=widths))
    if target.swizzles != "any":
        passes.append(PASSES["swizzles"]._replace(goal=widths._replace(swizzles=target.swizzles)))
    return passes
