"""Loops, gotos and guards: where random inputs alone would not do."""

import pytest

from nirls_ir.run.report import Ending, run_shader
from nirls_ir.verify.search import verify
from run.snippets import ZERO, load, shader, store


def counting(limit, test="ige %4, %2", result="mov %4"):
    """It counts up to a constant, unless an input is positive."""
    return shader(f"""
        {ZERO}
        32 %1 = load_const (0x00000001)
        32 %2 = load_const (0x{limit:08x})
        {load("32 %3")}
        loop {{
            block b1:
            32 %4 = phi b0: %0, b4: %8
            1 %5 = {test}
            1 %6 = flt %0, %3
            1 %7 = ior %5, %6
            if %7 {{
                block b2:
                break
            }} else {{
                block b3:
            }}
            block b4:
            32 %8 = iadd %4, %1
        }}
        block b5:
        32 %9 = {result}
        {store("%9")}
    """)


def test_a_long_loop_is_followed_to_its_end():
    assert verify(counting(300), counting(301)).status == "wrong"
    assert verify(counting(300), counting(300, "uge %4, %2")).status == "tested"


def test_a_loop_too_long_to_follow_gives_no_verdict_only_if_it_changed():
    assert "too long" in verify(counting(1 << 20), counting(1 << 21)).summary
    assert verify(counting(1 << 20), counting(1 << 20)).status == "tested"


def test_a_loop_that_no_longer_ends_is_a_difference():
    endless = counting(3, "ige %1, %2")
    example = verify(counting(3), endless).counterexample
    report = run_shader(endless, seed=example.seed, settings=example.settings)
    assert (report.ending, report.reason) == (Ending.STEP_LIMIT, "the loop never ends")


def stepping(start, step, test, limit):
    return shader(f"""
        {ZERO}
        32 %1 = load_const (0x{start:08x})
        32 %2 = load_const (0x{limit:08x})
        loop {{
            block b1:
            32 %3 = phi b0: %1, b4: %6
            {load("32 %4", 0, "int32")}
            1 %5 = {test}
            if %5 {{
                block b2:
                break
            }} else {{
                block b3:
            }}
            block b4:
            32 %6 = {step}
        }}
        block b5:
        {store("%3")}
    """)


ONE, SIX_THOUSAND, MILLION = 0x3F800000, 0x45BB8000, 0x49742400


@pytest.mark.parametrize(
    "loop",
    [
        stepping(1, "iadd %3, %1", "ieq %3, %2", 0),
        stepping(2, "iadd %3, %1", "ieq %3, %2", 1001),
        stepping(1, "isub %3, %1", "ige %3, %4", 0),
        stepping(ONE, "fadd %3, %1", "fge %3, %2", MILLION),
    ],
)
def test_a_run_stops_early_in_a_loop_whose_counter_cannot_end_it_in_time(loop):
    report = run_shader(loop, settings={"in.VAR0.x": "5"})
    assert report.reason == "it would still be running after 1,000,000 steps"
    assert (report.ending, max(each.times for each in report.values)) == (Ending.STEP_LIMIT, 256)


@pytest.mark.parametrize(
    ("loop", "rounds"),
    [
        (stepping(1, "iadd %3, %1", "ieq %3, %2", 6000), 6000),
        (stepping(ONE, "fadd %3, %1", "feq %3, %2", SIX_THOUSAND), 6000),
        (stepping(1 << 22, "iadd %3, %1", "ilt %3, %2", 0), 512),
        (stepping(3, "imul %3, %1", "ieq %3, %2", pow(3, 700, 1 << 32)), 700),
    ],
)
def test_a_run_follows_a_long_loop_that_ends_within_the_limit(loop, rounds):
    report = run_shader(loop, step_limit=60_000)
    assert (report.ending, max(each.times for each in report.values)) == (Ending.FINISHED, rounds)


def jumping(step):
    return shader(f"""
        {ZERO}
        32 %1 = load_const (0x00000001)
        {load("32 %2", 0, "int32")}
        goto b1
        block b1:
        32 %3 = phi b0: %0, b2: %6
        32 %4 = phi b0: %1, b2: %7
        1 %5 = ilt %3, %2
        goto b2 if %5 else b3
        block b2:
        32 %6 = iadd %3, %1
        32 %7 = {step}
        goto b1
        block b3:
        {store("%4")}
        goto b99
    """)


def test_gotos():
    assert run_shader(jumping("iadd %4, %4"), settings={"%2": "5"}).effects[0].hex == ["00000020"]
    assert verify(jumping("iadd %4, %4"), jumping("ishl %4, %1")).status == "tested"
    assert verify(jumping("iadd %4, %4"), jumping("iadd %4, %1")).status == "wrong"


def guarded(op, guard):
    """As a conformance test is: only whether the result is the expected one shows."""
    return shader(f"""
        {ZERO}
        {load("32x4 %1")}
        {load("32x4 %2", 1)}
        {load("32x4 %3", 2)}
        {load("32 %4", 3)}
        32x4 %5 = {op} %1, %2
        {guard}
        {store("%9")}
    """)


@pytest.mark.parametrize(
    ("right", "wrong", "guard"),
    [
        ("imul", "iadd", "1 %9 = ball_iequal4 %5, %3"),
        ("fmul", "fmin", "32x4 %6 = fsub %5, %3\n32 %7 = fdot4 %6, %6\n32 %8 = fsqrt %7\n1 %9 = fge %4, %8"),
    ],
)
def test_inputs_get_past_a_tests_guard(right, wrong, guard):
    assert verify(guarded(right, guard), guarded(wrong, guard)).status == "wrong"


def test_the_solver_proves_integer_work_and_finds_its_one_bad_input():
    def computing(body):
        return shader(
            f"{ZERO}\n{load('32 %1', 0, 'int32')}\n32 %2 = load_const (0x00000001)\n{body}\n{store('%9')}"
        )

    double = computing("32 %9 = iadd %1, %1")
    assert verify(double, computing("32 %9 = ishl %1, %2")).status == "proved"
    rare = """
        32 %3 = load_const (0x12345679)
        32 %4 = imul %1, %3
        1 %5 = ieq %4, %2
        32 %6 = iadd %1, %1
        32 %9 = bcsel %5, %0, %6
    """
    inverse = pow(0x12345679, -1, 1 << 32)
    assert verify(double, computing(rare)).counterexample.settings == {"in.VAR0.x": hex(inverse)}


def scattering(rounds, value):
    """Each round stores at an address that depends on an input."""
    body = "\n".join(
        f"32 %{at} = iadd %{at - 1}, %1\n@store_ssbo ({value}, %0, %{at}) (wrmask=x)"
        for at in range(5, 5 + rounds)
    )
    head = f"{ZERO}\n{load('32 %1', 0, 'int32')}\n32 %2 = ineg %1\n32 %3 = isub %0, %1\n32 %4 = mov %0"
    return shader(f"{head}\n{body}")


def test_too_many_computed_addresses_are_sampled_and_get_no_all_clear():
    assert verify(scattering(8, "%2"), scattering(8, "%3")).status in ("proved", "tested")
    assert "too many computed addresses" in verify(scattering(200, "%2"), scattering(200, "%3")).summary
    assert verify(scattering(200, "%2"), scattering(200, "%1")).status == "wrong"
