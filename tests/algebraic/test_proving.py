import pytest

from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped
from nirls_passes.algebraic.proving.judge import judge
from nirls_passes.algebraic.rules import parse_rule
from nirls_passes.algebraic.table import ListedRule


def verdict(text, pass_name=None, earlier=(), release="26.1"):
    return judge(
        parse_rule(text), pinned(shipped(release)), pass_name, [ListedRule(each) for each in earlier]
    )


# Each is a wrong rule, and the mark or condition that makes it right.
MENDED = [
    ("('ushr', ('ishl', 'a{}', 8), 8), ('iand', a, 0xffffff)", "@32"),
    ("('umod', 'a@8', '#b{}'), ('iand', a, ('isub', b, 1))", "(is_pos_power_of_two)"),
    ("('iand', 'a@32', '#b{}'), ('iand', ('iand', a, 0xffff), b)", "(is_upper_half_zero)"),
    ("('iand', 'a{}', 3), 0", "(is_unsigned_multiple_of_4)"),
    ("('ilt', a, ('iadd{}', a, 1)), True", "(no_signed_wrap)"),
    ("('ult', ('iadd{}', a, b), a), False", "(no_unsigned_wrap)"),
    ("('ushr', ('ishl{}', a, b), b), a", "(no_unsigned_wrap)"),
    ("('ishr', ('ishl{}', a, b), b), a", "(no_signed_wrap)"),
    ("('ior@32{}', a, 0x100), a", "(only_lower_8_bits_used)"),
    ("('feq', 'a{}', a), True", "(is_a_number)"),
    ("('flt', 'a{}', 0.0), False", "(is_not_negative)"),
    ("('fsub@16', 'a{}', a), 0.0", "(is_finite)"),
    ("('inot', ('flt{}', a, b)), ('fge', a, b)", "(nnan)"),
    (
        "('fsub@16(nnan{})', ('fabs', a), 'b(is_zero_to_one)'), ('fmin', ('fsub', ('fabs', a), b), 65504.0)",
        ",ninf",
    ),
    ("('fadd@16{}', a, 0.0), a", "(nsz)"),
    ("('ior', ('b2f32', 'a@1'), ('fadd@32{}', -0.0, 0.0)), ('ior', ('b2f32', a), -0.0)", "(nsz)"),
    ("('bcsel@32{}', a, 1.0, -0.0), ('b2f', a)", "(is_only_used_as_float_nsz)"),
    ("('{}fadd', ('fadd', a, b), c), ('fadd', a, ('fadd', b, c))", "~"),
    ("('fadd{}', ('fmul', a, b), c), ('ffma', a, b, c)", "(contract)"),
    ("('fdiv', a, b), ('fmul', a, ('frcp', b)){}", ", 'options->lower_fdiv'"),
]


@pytest.mark.parametrize(("template", "mark"), MENDED)
def test_a_mark_makes_a_wrong_rule_right(template, mark):
    assert verdict(template.format("")).outcome == "wrong"
    assert verdict(template.format(mark)).outcome in ("proved", "tested")


@pytest.mark.parametrize(
    "text",
    [
        "('ixor', ('ixor', a, b), b), a",
        "('imul', a, 2), ('ishl', a, 1)",
        "('fmul', ('fneg', a), ('fneg', b)), ('fmul', a, b)",
        "('bcsel', c, ('fdiv', a, b), ('fdiv', a, d)), ('fdiv', a, ('bcsel', c, b, d))",
        "('fsub', a, b), ('fadd', ('fneg', b), a)",
        "('pack_64_2x32_split', ('unpack_64_2x32.x', a), ('unpack_64_2x32.y', a)), a",
        "('fsum2@32', a), ('fadd', 'a.y', 'a.x')",
        "('ineg', ('vec2', a, b)), ('vec2', ('ineg', a), ('ineg', b))",
        "('~fmul', ('fsqrt', a), ('fsqrt', a)), a",
        "('f2f32', ('f2fmp', a)), a",
        "('iadd', ('idiv', a, -1), a), 0",
        "('ilt', ('ufind_msb_rev', a), 0), ('ieq', a, 0)",
        "('ffloor', a), ('fsub', a, ('ffract', a)), 'options->lower_ffloor'",
    ],
)
def test_proved(text):
    assert verdict(text).outcome == "proved"


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("('ige', ('iabs', a), 0), True", "for a@32 = 0x80000000, the result changes from false to true"),
        # No test would hit on this value.
        ("('ieq', ('imul', 'a@32', 0x2545f491), 77), False", "the result changes from true to false"),
        ("('ishl', a, 32), a", "for a@64 = 1, the 64-bit result changes from 0x100000000 to 1"),
        ("('iand', a, 2), 0, 'true'", "for a@32 = -1, the 32-bit result changes from 2 to 0"),
        (
            "('ieq', ('iand', a, 2), 2), ('ine', ('iand', a, 2), 0)",
            "for a@1 = false, the result changes from true to false",
        ),
        ("('f2i32', ('fsat', 'a@32')), ('f2i32', ('fmin', ('fabs', a), 1.0))", "for a@32 = -1.0,"),
        ("('iand', ('ushr', 'a@32', b), 7), ('ubitfield_extract', a, b, 3)", "to undefined"),
        ("('fdot2', a, b), ('fmul', 'a.x', 'b.x')", "for a@32 = ("),
        ("('~fadd', ('fmul', a, b), c), ('fmul', a, ('fadd', b, c))", "the 32-bit result changes"),
        ("('~fexp2', ('fmin', a, 8.0)), ('fexp2', a)", "for a@32 = 9.0,"),
        ("('iadd', a, b), ('iadd', 'a.x', b)", "for a@32 = ("),
        ("('~fmin', a, 1000000.0), a", "changes from 1e+06 to"),
        ("('~fadd@32', a, 2.0**-14), a", "the 32-bit result changes"),
        ("('~fsin', ('fmin', a, 1024.0)), ('fsin', a)", "for a@32 = 2048.0,"),
        ("('fexp2', a), ('fexp2', ('fmin', a, 32.0)), 'options->x'", "for a@32 = 64.0,"),
        ("('ixor', 'a@32', 1 << 31), ('fsub', 0.0, a), 'options->x'", "from -0.0 to 0.0"),
        ("('~fmul', a, 1.0009765625), a", "the 32-bit result changes"),
        ("('~flog2', ('fadd', a, b)), ('fmul', ('flog2', a), ('flog2', b))", "the 32-bit result changes"),
        ("('fround_even', a), ('ffloor', ('fadd', a, 0.5)), 'options->x'", "for a@32 = 0.5,"),
        ("('fmulz', a, b), ('fmul', a, b), 'options->x'", "from 0.0 to NaN"),
        ("('inot', ('flt', a, b)), ('fge', a, b), 'options->x'", "NaN"),
        ("('fadd', '#a(is_nan)', b), b, 'options->x'", "from NaN to 0.0"),
        ("('iand', 'a(is_not_const_zero)', 1), ('umin', a, 1)", "changes"),
        ("('fcanonicalize', 'a@16'), a, 'nir_is_denorm_flush_to_zero(mode, 16)'", "from 0.0 to 6e-08"),
    ],
)
def test_wrong(text, summary):
    found = verdict(text)
    assert (found.outcome, summary in found.summary) == ("wrong", True), found


@pytest.mark.parametrize("text", ["('~fexp2', ('flog2', a)), a", "('~fdiv', a, 3.0), ('fmul', a, 1 / 3)"])
def test_what_the_solver_cannot_settle_is_only_tested(text):
    assert verdict(text).outcome == "tested"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("('iabs', 'a(is_lucky)'), a", "`is_lucky` is not known"),
        ("('iabs(is_lucky)', a), a", "`is_lucky` is not known"),
        ("('fmul@32', a, 0.1), a", "never matches"),
        ("('fadd@8', a, a), a", "never matches"),
        ("('extract_u8', 'a@32', 7), 5", "undefined for every input"),
        ("('iand', '#a(is_odd)', 'a(is_unsigned_multiple_of_2)'), 7", "never matches"),
    ],
)
def test_unknown(text, reason):
    found = verdict(text)
    assert (found.outcome, reason in found.reason) == ("unknown", True), found


def test_an_unknown_condition_is_not_needed_for_a_proof():
    assert verdict("('iand', 'a(is_lucky)', a), a").outcome == "proved"


def test_a_drivers_rule_is_a_lowering():
    fusion = "('fadd@32', ('fmul', a, b), c), ('ffma', a, b, c)"
    assert verdict(fusion, "nir_opt_algebraic_late").outcome == "wrong"
    found = verdict(fusion, "acme_nir_fuse")
    assert (found.outcome, found.notes[0].startswith("it is not exact: for a@32")) == ("proved", True)
    extraction = "('iand', ('ushr', 'a@32', b), 7), ('ubitfield_extract', a, b, {})"
    assert "relies on its back end" in verdict(extraction.format(3), "acme_nir_fuse").reason
    assert verdict(extraction.format(2), "acme_nir_fuse").outcome == "wrong"


def test_a_lowering_of_integers_may_lose_nothing():
    rule = "('ushr', 'a@32', 4), ('f2u32', ('u2f32', ('ushr', a, 4)))"
    assert verdict(rule, "acme_nir_lower").outcome == "wrong"


def test_conditions_follow_the_release():
    rule = "('fsat@16', '#a(is_gt_0_and_lt_1)'), a"
    assert [verdict(rule, release=release).outcome for release in ("25.0", "26.1")] == ["proved", "wrong"]


DIVISION = "('udiv', '#a@8', a), 1"


@pytest.mark.parametrize(
    ("earlier", "shield"),
    [
        (["('udiv', a, 1), a", "('udiv', b, 0), 0"], 1),
        (["('udiv', a, a), ('b2i', ('ine', a, 0))"], 0),
        (["('udiv', '#a(is_ult_32)', b), 0"], 0),
        (["('udiv', a, 1), a"], None),
        (["('udiv', a, False), a"], None),
        ([DIVISION], None),
        (["('udiv', 'a@32', 0), 0"], None),
        (["('udiv(is_used_once)', a, 0), 0"], None),
        (["('udiv', a, 0), 0, 'options->x'"], None),
    ],
)
def test_shielding(earlier, shield):
    found = verdict(DIVISION, earlier=earlier)
    assert (found.outcome, found.counterexample, found.shielded_by) == ("wrong", {"a@8": "0"}, shield)


def test_a_case_that_no_rule_shields_comes_first():
    found = verdict("('ult', '#a@32', 2), False", earlier=["('ult', 0, a), ('ine', a, 0)"])
    assert (found.counterexample, found.shielded_by) == ({"a@32": "1"}, None)
