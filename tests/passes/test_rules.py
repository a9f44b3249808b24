import pickle

import pytest

from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped
from nirls_passes.catalogue import passes_for
from nirls_passes.checks import ADVICE, RULES, advice_summary, check_target
from nirls_passes.driver import lower
from nirls_passes.targets import BUILT_IN, TARGETS
from nirls_passes.targets.loading import target_from_settings
from passes.lowering_checks import findings_on, read
from shaders import generate

VALUES = "16x4  %0 = undefined\n32x4  %1 = undefined\n"
SCALAR = "brw agx vc4 dxil"


def check_flags(target, code, expected):
    """`code` follows a 16x4 `%0` and a 32x4 `%1`. `expected` has each rule and the text under it."""
    shader = read(f"{VALUES}{code}\n")
    found = findings_on(shader, TARGETS[target] if isinstance(target, str) else target)
    spans = [(each, shader.span(each.place)) for each in found]
    assert [f"{each.code} {shader.rows[each.place.row][slice(*span)]}" for each, span in spans] == expected


@pytest.mark.parametrize("code", [code for code in RULES if code != "no-target"])
def test_a_rules_example_is_flagged_by_it_alone(code):
    target = TARGETS["vc4" if code == "unsupported-negate" else "bifrost"]
    found = check_target(read(RULES[code].example), pinned(shipped("26.1")), target)
    assert [(each.code, each.severity) for each in found] == [(code, RULES[code].severity)]


@pytest.mark.parametrize("code", ADVICE)
def test_advice_is_true_of_the_targets_that_it_names(code):
    for name in ADVICE[code][1]:
        assert code in [each.code for each in findings_on(read(RULES[code].example), TARGETS[name])]


@pytest.mark.parametrize(
    ("code", "refusing", "finding"),
    [
        ("1 %2 = flt %1.x, %1.y", "brw etnaviv bifrost vc4", "one-bit-bool 1 %2"),
        ("16x2 %2 = frsq %0.xy", f"{SCALAR} aco nak etnaviv bifrost", "vector-transcendental frsq"),
        ("32x4 %2 = imul %1, %1", f"{SCALAR} aco nak etnaviv bifrost", "vector-op imul"),
        ("32 %2 = b32all_iequal4 %1, %1", " ".join(BUILT_IN), "vector-op b32all_iequal4"),
        ("16x2 %2 = f2f16 %1.xy", SCALAR, "vector-op f2f16"),
        ("16x2 %2 = ushr %0.xy, %1.xy", f"{SCALAR} nak bifrost", "vector-op ushr"),
        ("32 %2 = ineg %1.x", "aco vc4 dxil", "unsupported-negate ineg"),
        ("16x3 %2 = mov %0.wyx", "", ""),
    ],
)
def test_which_targets_refuse(code, refusing, finding):
    for target in TARGETS:
        check_flags(target, code, [finding] * (target in refusing.split()))


@pytest.mark.parametrize(
    ("code", "illegal"),
    [
        ("16x2 %2 = umax %0.xy, %0.zw", ""),
        ("16x2 %2 = umax %0.xy, %0.wz", "%0.wz"),
        ("16x2 %2 = fddy_fine %0.xx", "%0.xx"),
        ("32 %2 = b2i32 %0.z", ""),
        ("32 %2 = b2i32 %0.w", "%0.w"),
        ("32 %2 = b16csel %0.y, %1.y, %1.w", "%0.y"),
        ("32 %2 = f2f32 %0.w", ""),
        ("16 %2 = ishl %0.x, %1.y", ""),
        ("16 %2 = ishl %0.y, %1.x", "%0.y"),
        ("16x2 %2 = iadd %0.yx, %0.ww", ""),
        ("16x2 %2 = usub_sat %0.xx, %0.xy", "%0.xx"),
        ("16x2 %2 = b16csel %0.yx, %0.wz, %0.xy", ""),
        ("16x2 %2 = b16csel %0.xy, %0.zz, %0.yy", "%0.zz"),
        ("16x2 %2 = fsat %0.yx", "%0.yx"),
        ("16x2 %2 = fmul %0.yy, %0.wz", ""),
        ("16x2 %2 = fmul %0.xy, %0.yz", "%0.yz"),
        ("16x2 %2 = mov %0.yz", ""),
        ("16x2 %2 = i2i16 %1.yz", ""),
    ],
)
def test_bifrost_swizzles(code, illegal):
    check_flags("bifrost", code, [f"illegal-swizzle {illegal}"] * bool(illegal))


def test_only_a_pair_that_an_fmul_joins_is_vivantes():
    flagged = ["vector-transcendental fsin"]
    check_flags("etnaviv", "32x2 %2 = fsin %1.zx\n32 %3 = fmul %2.x, %2.y", [])
    check_flags("etnaviv", "32x2 %2 = fsin %1.zx\n32 %3 = fadd %2.x, %2.y", flagged)
    check_flags("etnaviv", "32x2 %2 = fsin %1.zx\n32 %3 = fmul %2.x, %2.y\n32 %4 = fabs %2.y", flagged)
    check_flags("etnaviv", "32x2 %2 = fsin %1.zw\n32 %3 = fmul %2.x, %2.y", flagged)


def test_invalid_lines_are_left_to_the_validator():
    check_flags(
        "bifrost", "16x2 %2 = iand %0.yx\n1 %3 = = flt\n16 %4 = inot %0.h\n32x2 %5 = fnewer %1.xy", []
    )


def test_with_no_target_the_headline_rules_give_hints():
    shader = read(VALUES + "1 %2 = undefined\n32x4 %3 = fsin %1\n16 %4 = inot %0.y\n32x4 %5 = fneg %1\n")
    assert [(each.code, each.severity) for each in findings_on(shader, None)] == [
        ("one-bit-bool", "hint"),
        ("vector-transcendental", "hint"),
        ("illegal-swizzle", "hint"),
    ]
    summary = advice_summary("one-bit-bool", 3)
    assert summary.startswith("etnaviv, bifrost and vc4 cannot take a 1-bit value, and this shader has 3;")


def test_a_target_from_settings_extends_a_shipped_one():
    target = target_from_settings(
        "mine", {"extends": "etnaviv", "scalar": ["shifts", "fadd"], "negation": False}
    )
    assert {pickle.loads(pickle.dumps(target))} == {target}
    code = "32x4 %2 = fsin %1\n32x4 %3 = ishl %1, %1\n32 %4 = fneg %1.x\n1 %5 = undefined"
    check_flags(target, code, ["vector-op ishl", "unsupported-negate fneg", "one-bit-bool 1 %5"])


def test_lowering_leaves_a_target_from_settings_clean():
    target = target_from_settings("mine", {"extends": "bifrost", "vec2-16bit": False, "negation": False})
    for shader in (read(generate(1)), read(VALUES + "16 %2 = fsat %0.y\n")):
        assert findings_on(lower(shader, passes_for(target)).shader, target) == []


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("none", {}, "built in"),
        ("mine", {"colour": 1}, "unknown key `colour`"),
        ("mine", {"extends": "gpu"}, "must be one of aco"),
        ("mine", {"booleans": [32]}, "must be one of 1-bit"),
        ("mine", {"scalar": ["fsine"]}, "`fsine`, which is no opcode"),
        ("mine", {"scalar": "all"}, "must be a list"),
        ("mine", {"lacks": ["@load_luck*"]}, "`@load_luck\\*`, which is no opcode"),
        ("mine", {"missing-sizes": {"24": ["fadd"]}}, "under the keys 8, 16"),
        ("mine", {"channels": {"2": ["fsine"]}}, "`fsine`, which is no opcode"),
        ("mine", {"negation": "no"}, "true or false"),
    ],
)
def test_bad_settings(name, settings, message):
    with pytest.raises(ValueError, match=message):
        target_from_settings(name, settings)
