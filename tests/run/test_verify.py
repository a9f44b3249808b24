import pytest

from nirls_ir.run.report import run_shader
from nirls_ir.text.document import Document
from nirls_ir.verify.search import verify
from nirls_ir.verify.verdict import Outcome
from run.snippets import ZERO, load, shader, store

HEAD = f"""
{ZERO}
{load("32x2 %1")}
{load("32x2 %2", 1)}
{load("32x2 %3", 2)}
{load("32 %4", 3, "int32")}
32x2 %5 = load_const (0x00000000, 0x00000000)
32x2 %6 = load_const (0xbf800000, 0xbf800000)
"""
MAY_FUSE = "// no-reassoc, no-transform"
AWKWARD = "32 %7 = load_const (0x3e99999a)"


def computing(lines):
    """A shader that stores `%9`. Semicolons part its lines."""
    mask = "xy" if "x2 %9 =" in lines else "x"
    return shader(HEAD + lines.replace(";", "\n") + "\n" + store("%9", mask))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32x2 %9 = fneg %1", "32x2 %9 = fsub %5, %1"),
        ("32x2 %8 = fneg %1; 32x2 %9 = fmul %8, %2", "32x2 %8 = fsub %5, %1; 32x2 %9 = fmul %8, %2"),
        ("32x2 %8 = fneg %1; 32x2 %9 = frcp %8", "32x2 %8 = fsub %5, %1; 32x2 %9 = frcp %8"),
        (
            f"{AWKWARD}; 32 %8 = fsub %1.x, %7; 32 %9 = fneg %8",
            f"{AWKWARD}; 32 %8 = fsub %1.x, %7; 32 %9 = fsub %0, %8",
        ),
        (f"{AWKWARD}; 32 %8 = iadd %4, %7; 1 %9 = ieq %8, %0", "1 %9 = load_const (false)"),
        ("32x2 %9 = fsat %1.yx", "32x2 %8 = fsat %1.yx; 32x2 %9 = mov %8.yx"),
        ("1 %8 = flt %1.x, %2.x; 32 %9 = b2b32 %8", "16 %8 = flt16 %1.x, %2.x; 32 %9 = u2u32 %8"),
        ("1 %9 = flt %1.x, %2.x", "16 %8 = flt16 %1.x, %2.x; 32 %9 = u2u32 %8"),
        ("1 %9 = flt %1.x, %2.x", "1 %9 = fge %2.x, %1.x"),
        ("32x2 %9 = fadd %1, %2", "32x2 %9 = fmul %1, %2"),
        (
            "32x2 %8 = fabs %1; 32x2 %9 = fsqrt %8",
            "32x2 %7 = fabs %1; 32x2 %8 = fadd %6, %6; 32x2 %9 = fsqrt %8",
        ),
        ("32 %9 = ishr %4, %4", "32 %9 = ushr %4, %4"),
        ("32x2 %9 = fadd %1, %5 // preserve:sz", "32x2 %9 = mov %1"),
        ("32x2 %9 = fmul %1, %5 // preserve:nan", "32x2 %9 = mov %5"),
        ("32x2 %9 = ffma %1, %5, %2 // preserve:inf,nan", "32x2 %9 = mov %2"),
        ("32x2 %8 = fmul %1, %2 // exact; 32x2 %9 = fadd %8, %3 // exact", "32x2 %9 = ffma %1, %2, %3"),
        (
            f"32x2 %8 = fadd %1, %2 {MAY_FUSE}; 32x2 %9 = fadd %8, %3 {MAY_FUSE}",
            "32x2 %8 = fadd %2, %3; 32x2 %9 = fadd %8, %1",
        ),
        ("32x2 %9 = mov %1", "16x2 %8 = f2f16 %1; 32x2 %9 = f2f32 %8"),
        ("16x2 %8 = f2f16_rtne %1; 32x2 %9 = f2f32 %8", "16x2 %8 = f2f16_rtz %1; 32x2 %9 = f2f32 %8"),
        ("32 %8 = iabs %4; 32 %9 = imax %8, %0", "32 %9 = iabs %4"),
        ("32 %9 = mov %1.x", load("32 %9", 7)),
        ("32 %9 = mov %4", "32 %9 = undefined"),
        (
            "32 %8 = fdiv %1.x, %2.x; 1 %9 = fneu %8, %8 // preserve:nan",
            "32 %8 = fdiv %1.x, %2.x; 1 %9 = load_const (false)",
        ),
        ("32 %9 = @read_first_invocation (%4)", "32 %9 = mov %4"),
        ("32 %9 = @ddx (%4)", "32 %9 = @ddy (%4)"),
        ("32 %9 = mov %4; @sendmsg_amd (%4) (base=1)", "32 %9 = mov %4; @sendmsg_amd (%0) (base=1)"),
        ("1 %8 = flt! %1.x, %2.x; 1 %9 = inot %8", "1 %9 = fge! %1.x, %2.x"),
        ("32x2 %8 = fadd! %1, %2; 32x2 %9 = fadd! %8, %3", "32x2 %8 = fadd! %2, %3; 32x2 %9 = fadd! %8, %1"),
    ],
)
def test_a_wrong_rewrite_is_caught_with_an_input_that_replays(before, after):
    shaders = computing(before), computing(after)
    verdict = verify(*shaders)
    assert verdict.outcome is Outcome.DIFFERENT
    example = verdict.counterexample
    for each, effect in zip(shaders, (example.before, example.after), strict=True):
        assert effect in run_shader(each, seed=example.seed, settings=example.settings).effects
    assert example.before.hex != example.after.hex


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32x2 %9 = fneg %1", "32x2 %9 = fmul %1, %6"),
        ("32x2 %9 = fadd %1, %5", "32x2 %9 = mov %1"),
        ("32x2 %9 = fmul %1, %5", "32x2 %9 = mov %5"),
        ("32x2 %8 = fsub %1, %2; 32x2 %9 = fneg %8", "32x2 %8 = fsub %1, %2; 32x2 %9 = fsub %2, %1"),
        ("1 %8 = flt %1.x, %2.x; 1 %9 = inot %8", "1 %9 = fge %1.x, %2.x"),
        ("1 %9 = flt %1.x, %2.x", "32 %9 = flt32 %1.x, %2.x"),
        ("32x2 %8 = fmul %1, %2; 32x2 %9 = fadd %8, %3", "32x2 %9 = ffma %1, %2, %3"),
        ("32x2 %8 = fadd %1, %2; 32x2 %9 = fsub %8, %2", "32x2 %9 = mov %1"),
        ("32x2 %9 = fpow %1, %2", "32x2 %7 = flog2 %1; 32x2 %8 = fmul %7, %2; 32x2 %9 = fexp2 %8"),
        ("32x2 %9 = flrp %1, %2, %3", "32x2 %8 = fsub %2, %1; 32x2 %9 = ffma %8, %3, %1"),
        (
            "32x2 %8 = fdiv %1, %2; 32x2 %9 = ffloor %8",
            "32x2 %7 = frcp %2; 32x2 %8 = fmul %1, %7; 32x2 %9 = ffloor %8",
        ),
        ("16x2 %8 = f2fmp %1; 32x2 %9 = f2f32 %8", "32x2 %9 = mov %1"),
        ("16 %8 = i2imp %4; 32 %9 = i2i32 %8", "16 %8 = i2imp %4; 32 %9 = mov %4"),
        ("32 %9 = udiv %4, %4", "32 %9 = load_const (0x00000001)"),
        ("32x2 %9 = fadd! %1, %5", "32x2 %9 = mov %1"),
        (
            "32 %8 = fsub %1.x, %2.x; 1 %9 = fge %8, %0 // preserve:inf,nan",
            "32 %8 = fsub %1.x, %2.x; 1 %9 = fge %1.x, %2.x // preserve:inf,nan",
        ),
        (
            f"32x2 %8 = fmul %1, %2 {MAY_FUSE}; 32x2 %9 = fadd %8, %3 {MAY_FUSE}",
            "32x2 %9 = ffma %1, %2, %3",
        ),
        ("32 %8 = undefined; 32x2 %9 = vec2 %8, %4", "32x2 %9 = vec2 %4, %4"),
        ("32x2 %7 = fddx %1; 32x2 %8 = fddx %6; 32x2 %9 = fadd %7, %8", "32x2 %9 = fddx %1"),
        ("32x2 %8 = fexp2 %1; 32x2 %9 = flog2 %8", "32x2 %9 = mov %1"),
        ("16x2 %7 = f2fmp %1; 16x2 %8 = fexp2 %7; 32x2 %9 = f2f32 %8", "32x2 %9 = fexp2 %1"),
        ("1x2 %7 = flt %1, %5; 32x2 %8 = fneg %1; 32x2 %9 = bcsel %7, %8, %1", "32x2 %9 = fabs %1"),
    ],
)
def test_a_rewrite_that_nir_allows_is_not_accused(before, after):
    assert verify(computing(before), computing(after)).outcome is Outcome.NO_DIFFERENCE


def test_rounding_is_mentioned_only_where_it_occurs():
    fused, unfused = (
        computing("32x2 %9 = ffma %1, %2, %3"),
        computing("32x2 %8 = fmul %1, %2; 32x2 %9 = fadd %8, %3"),
    )
    assert verify(fused, unfused).is_proved
    regrouped = (computing(f"32x2 %8 = fadd %1, %{a}; 32x2 %9 = fadd %8, %{b}") for a, b in ("23", "32"))
    assert "rounding" in verify(*regrouped).summary


def test_inputs_are_steered_into_a_rare_branch():
    def guarded(op):
        return computing(
            "32 %7 = load_const (0x00123456); 1 %8 = ieq %4, %7; if %8 {; block b1:;"
            f"32 %10 = {op} %1.x, %2.x; }} else {{; block b2:; }}; block b3:; 32 %9 = phi b1: %10, b2: %0"
        )

    example = verify(guarded("fadd"), guarded("fsub")).counterexample
    assert example.settings["in.VAR3.x"] == "0x123456"
    assert (example.first_mismatch.before.name, example.first_mismatch.after.name) == ("%10", "%10")


def test_the_first_mismatch_is_found_when_names_do_not_line_up():
    before = computing("32x2 %7 = fmul %1, %2; 32x2 %8 = fadd %7, %3; 32x2 %9 = fsin %8")
    wrong = computing("32x2 %7 = fmul %1, %2; 32x2 %8 = fsub %7, %3; 32x2 %9 = fsin %8")
    renamed = Document(wrong.code.replace("%", "%10")).dumps[0].shader
    assert [each.name for each in verify(before, renamed).counterexample.first_mismatch] == ["%8", "%108"]


def test_a_counterexample_leaves_out_inputs_that_do_not_matter():
    others = "".join(f"{load(f'32x4 %{20 + slot}', slot)};" for slot in range(4, 10))
    example = verify(
        computing(others + "32 %9 = mov %1.x"), computing(others + "32 %9 = fneg %1.x")
    ).counterexample
    assert list(example.settings) == ["in.VAR0.x"]


def test_a_dropped_store_is_a_difference():
    stored = f"{ZERO}\n32 %1 = load_const (0x00000009)\n"
    verdict = verify(shader(stored + "@store_ssbo (%1, %0, %0) (wrmask=x)"), shader(stored))
    assert verdict.summary == "ssbo0.0 is 9 before and left alone after"


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("32 %9 = fnope %4", "32 %9 = mov %4", "`fnope` is not modelled"),
        ("32 %9 = @load_const_ir3 (%0) (base=1)", "32 %9 = @load_const_ir3 (%0) (base=2)", "load_const_ir3"),
        ("32 %9 = undefined", "32 %9 = mov %4", "no effect to compare"),
        (
            "@store_ssbo (%4, %0, %0) (wrmask=x); 32 %9 = @load_ssbo (%0, %0)",
            "@store_ssbo_ir3 (%4, %0, %0, %0) (wrmask=x); 32 %9 = @load_ssbo (%0, %0)",
            "ssbo",
        ),
        (
            "@store_ssbo (%4, %0, %0) (wrmask=x); 32 %9 = @load_ssbo (%0, %0)",
            "64 %8 = @load_ssbo_address (%0, %0); @store_global (%4, %8); 32 %9 = @load_ssbo (%0, %0)",
            "global bytes",
        ),
        (
            "1 %9 = flt %1.x, %2.x; @terminate_if (%9)",
            "1 %9 = flt %1.x, %2.x; 16 %8 = b2i16 %9; @discard_agx (%8)",
            "discard_agx",
        ),
    ],
)
def test_no_verdict_gives_its_reason(before, after, reason):
    verdict = verify(computing(before), computing(after))
    assert verdict.outcome is Outcome.NO_VERDICT
    assert reason in verdict.summary


def test_mesas_own_passes_are_not_accused(shared):
    for after in sorted((shared / "mesa/passes").glob("*/*.after.nir"))[::25]:
        paths = after.with_name(after.name.replace(".after.", ".before.")), after
        verdict = verify(*(Document(path.read_text()).dumps[0].shader for path in paths), inputs=8)
        assert verdict.outcome is not Outcome.DIFFERENT, after


@pytest.mark.parametrize(
    ("narrow_use", "wide_use"),
    [
        ("32 %9 = bcsel %8, %3.x, %3.y", "32 %9 = b32csel %8, %3.x, %3.y"),
        ("32 %9 = b2f32 %8",) * 2,
        ("@demote_if (%8); 32 %9 = mov %4",) * 2,
        ("if %8 {; block b1:; } else {; block b2:; }; block b3:; 32 %9 = phi b1: %4, b2: %0",) * 2,
    ],
)
def test_a_condition_that_is_widened_with_zeros_is_caught(narrow_use, wide_use):
    def widened(op):
        return computing(f"16x2 %7 = f2f16 %1; 16 %10 = flt16 %7.x, %7.y; 32 %8 = {op} %10; {wide_use}")

    before = computing(f"16x2 %7 = f2f16 %1; 1 %8 = flt %7.x, %7.y; {narrow_use}")
    example = verify(before, widened("u2u32")).counterexample
    assert example.after.name == "partly_true_condition"
    assert example.after in run_shader(widened("u2u32"), seed=example.seed, settings=example.settings).effects
    assert verify(before, widened("i2i32")).outcome is Outcome.NO_DIFFERENCE
    assert verify(widened("u2u32"), widened("i2i32")).outcome is Outcome.NO_DIFFERENCE
