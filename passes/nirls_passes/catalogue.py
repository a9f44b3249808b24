"""The passes by name, and those that a target needs."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.model.instrs import Alu
from nirls_ir.model.shader import Shader
from nirls_passes import predicates
from nirls_passes.cleanups.constant_folding import constant_folding
from nirls_passes.cleanups.copy_prop import copy_prop
from nirls_passes.cleanups.cse import cse
from nirls_passes.cleanups.dce import dce
from nirls_passes.cleanups.optimize import optimize
from nirls_passes.lowering import Lowering, Predicate, Rewrite, Subject, each_alu
from nirls_passes.lowerings.booleans import lower_booleans, resize_condition
from nirls_passes.lowerings.negations import lower_negations
from nirls_passes.lowerings.scalars import lower_to_scalar
from nirls_passes.lowerings.swizzles import lower_swizzles
from nirls_passes.swizzle_rule import illegal_swizzle
from nirls_passes.targets import BackEnd, Target
from nirls_passes.targets.names import names


class Pass(NamedTuple):
    name: str
    summary: str
    description: str
    rules: tuple[str, ...]  # whose diagnostics it removes
    run: Callable[[Shader], bool]  # whether it made progress


def _lowering(applies_to: Predicate, rewrite: Rewrite, goal: BackEnd) -> Lowering:
    return Lowering(applies_to, rewrite, Target("", releases=(goal,)))


def _to_scalar(ops: str) -> Lowering:
    return _lowering(predicates.too_wide, each_alu(lower_to_scalar), BackEnd(scalar=names(ops)))


def _negation(op: str) -> Lowering:
    def applies_to(back_end: BackEnd, alu: Subject) -> object:
        return isinstance(alu, Alu) and alu.op == op and predicates.missing_negation(back_end, alu)

    return _lowering(applies_to, lower_negations, BackEnd(accepts=names(f"!{op}")))


_EVERY_ALU = "all moves"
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
            _to_scalar("fexp2 flog2"),
        ),
        Pass(
            "transcendentals-to-scalar",
            "Split vector `fexp2`, `flog2`, `frcp`, `frsq`, `fsqrt`, `fsin` and `fcos`.",
            _SPLITS + _KEEPS_PAIRS,
            ("vector-transcendental",),
            _to_scalar("transcendentals"),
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
            _to_scalar(_EVERY_ALU),
        ),
        Pass(
            "bool-to-bitsize",
            "Make each boolean as wide as its source.",
            "A comparison takes the size of its first source, at most 32 bits, and `bcsel` that of its "
            "condition. Where sizes meet, the first source's wins and the others get an `i2iN`; for a phi it "
            "goes at the end of the predecessor. Constants, undefined values, results of intrinsics and "
            "textures, registers and parameters become 32-bit, and a narrower boolean is widened before it "
            "goes into one of those or into a store. True is all ones. Mesa 26.2 has no narrow booleans, "
            "so there all get 32 bits.",
            ("one-bit-bool",),
            _lowering(predicates.one_bit, lower_booleans, BackEnd(booleans="source-size")),
        ),
        Pass(
            "bool-to-int32",
            "Make every boolean 32 bits wide.",
            "`flt` becomes `flt32`, `bcsel` becomes `b32csel`, and so on. True is all ones.",
            ("one-bit-bool",),
            _lowering(predicates.one_bit, lower_booleans, BackEnd(booleans="32-bit")),
        ),
        Pass(
            "select-sizes",
            "Give each select's condition the size of its data.",
            "The condition gets an `i2iN`, and the select the opcode for that size.",
            ("select-size",),
            _lowering(predicates.select_size, each_alu(resize_condition), BackEnd(sized_selects=True)),
        ),
        Pass(
            "swizzles",
            "Remove the 16-bit swizzles that Bifrost cannot encode.",
            "It takes the cheapest fix that applies: fold the swizzle into a constant, drop it where both "
            "halves are known to be equal, or add a `mov`. The `mov` for a clamp goes after the clamp. "
            "An operation of more than two channels must be split first.",
            ("illegal-swizzle",),
            _lowering(illegal_swizzle, lower_swizzles, BackEnd(swizzles="bifrost")),
        ),
        Pass(
            "fneg",
            "Replace `fneg` by a subtraction or a multiplication.",
            "`fadd a, (fneg b)` becomes `fsub a, b`, and a negation that this leaves without uses goes. Any "
            "other becomes `fmul x, -1.0`: never `0 - x`, which gives +0 for +0.",
            ("unsupported-negate",),
            _negation("fneg"),
        ),
        Pass(
            "ineg",
            "Replace `ineg` by a subtraction.",
            "`iadd a, (ineg b)` becomes `isub a, b`, and a negation that this leaves without uses goes. Any "
            "other becomes `isub 0, x`.",
            ("unsupported-negate",),
            _negation("ineg"),
        ),
        Pass(
            "copy-prop",
            "Read past each `mov` and `vecN`.",
            "A user takes the copied value through its own swizzle, and a copy that this leaves without uses "
            "goes. It also undoes the moves that `swizzles` adds, so run that one last.",
            (),
            copy_prop,
        ),
        Pass(
            "constant-folding",
            "Replace ALU instructions on constants by their results.",
            "It follows the rounding and denormal modes of the header. An undefined result is left alone.",
            (),
            constant_folding,
        ),
        Pass(
            "cse",
            "Merge instructions that compute the same.",
            "An instruction gives way to an equal one that dominates it. Loads are merged only if Mesa may "
            "reorder them. A fragment is left alone.",
            (),
            cse,
        ),
        Pass(
            "dce",
            "Remove the instructions that no effect depends on.",
            "Values that only feed each other go too. A volatile load stays, and a fragment is left alone.",
            (),
            dce,
        ),
        Pass(
            "optimize",
            "Repeat `copy-prop`, `constant-folding`, `cse` and `dce` until nothing changes.",
            "After a lowering, it shows what the back end would get.",
            (),
            optimize,
        ),
    )
}


def alu_to_scalar(only: Iterable[str] | None = None, lower_packs: bool = False) -> Pass:
    """With its options."""
    ops = f"{_EVERY_ALU} packs" if only is None else " ".join(only)
    return PASSES["alu-to-scalar"]._replace(run=_to_scalar(ops if lower_packs else f"{ops} !packs"))


@lru_cache(maxsize=32)
def passes_for(target: Target) -> tuple[Pass, ...]:
    """Those that some release of the target needs, cut down to what the dump's release refuses.

    In this order none undoes an earlier one: booleans decide which results have 16 bits, a negation
    becomes a vector operation, and splitting makes swizzles.
    """
    is_needed: dict[str, Callable[[BackEnd], object]] = {
        "bool-to-int32": lambda each: each.booleans == "32-bit",
        "bool-to-bitsize": lambda each: each.booleans == "source-size",
        "select-sizes": lambda each: each.sized_selects,
        "fneg": lambda each: each.has_case("fneg") is False,
        "ineg": lambda each: each.has_case("ineg") is False,
        "alu-to-scalar": lambda each: each.scalar or each.channels or each.cases or each.accepts,
        "swizzles": lambda each: each.swizzles != "any",
    }
    return tuple(
        aimed_at(target, name) for name, test in is_needed.items() if any(map(test, target.releases))
    )


def aimed_at(target: Target, name: str) -> Pass:
    """A lowering that takes what the target refuses."""
    which = PASSES[name]
    assert isinstance(which.run, Lowering)
    return which._replace(run=Lowering(which.run.applies_to, which.run.rewrite, target))
