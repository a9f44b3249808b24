"""What each float control, and each sort of fragment, lets a rewrite do."""

import pytest

from nirls_ir.text.document import Document
from nirls_ir.verify.search import verify
from run.snippets import ZERO, load, shader, store

HEAD = "; ".join([ZERO, *(load(f"32 %{slot + 1}", slot) for slot in range(3))])
FUSED, WIDENED = "32 %9 = ffma %1, %2, %3", "32 %9 = f2f32 %8"
RTZ_16 = "min_subgroup_size: 1\nfloat_controls_execution_mode: 0x00000200"


def status(before, after, head=""):
    shaders = (shader(f"{HEAD}; {each}; {store('%9')}".replace(";", "\n"), head) for each in (before, after))
    return verify(*shaders).status


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32 %8 = fmul %1, %2 // exact; 32 %9 = fadd %8, %3", FUSED),
        ("32 %8 = fmul! %1, %2; 32 %9 = fadd %8, %3", FUSED),
        ("32 %8 = fmul %1, %2; 32 %9 = fadd %8, %3 // no-contract", FUSED),
        (
            "32 %8 = fadd %1, %2 // no-reassoc; 32 %9 = fadd %8, %3 // no-reassoc",
            "32 %8 = fadd %2, %3; 32 %9 = fadd %8, %1",
        ),
        (f"16 %8 = f2f16 %1 // exact; {WIDENED}", "32 %9 = mov %1"),
        ("32 %9 = fquantize2f16 %1", "32 %9 = mov %1"),
        ("32 %9 = fadd %1, %2", "32 %8 = fadd %1, %2; 16 %9 = f2f16 %8"),
        ("1 %9 = load_const (true)", "1 %9 = undefined"),
    ],
)
def test_a_freedom_that_was_not_given_is_caught(before, after):
    assert status(before, after) == "wrong"


def test_an_operation_that_does_not_round_may_become_some_that_do():
    assert status("32 %9 = ffloor %1", "32 %8 = ffract %1; 32 %9 = fsub %1, %8") == "tested"


def test_the_header_says_how_a_conversion_rounds():
    plain, rtz, rtne = (f"16 %8 = f2f16{mode} %1; {WIDENED}" for mode in ("", "_rtz", "_rtne"))
    assert (status(plain, rtz, RTZ_16), status(plain, rtne, RTZ_16)) == ("proved", "wrong")


def test_a_loop_that_one_value_keeps_going_is_caught():
    test = "32 %7 = load_const (0x00012345); 1 %8 = ine %1, %7"
    loop = "loop {; block b1:; if %8 {; block b2:; break; } else {; block b3:; }; block b4:; }; block b5:"
    assert status("32 %9 = mov %2", f"{test}; {loop}; 32 %9 = mov %2") == "wrong"


def test_a_new_write_of_the_depth_gets_no_all_clear():
    depth = store("%1").replace("DATA0", "DEPTH")
    assert status("32 %9 = mov %2", f"32 %9 = mov %2; {depth}") == "unjudged"


SUM = "32 %7 = load_const (0x00000001); 32 %9 = iadd %7, %7"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (SUM, "32 %9 = load_const (0x00000002)", "proved"),
        (SUM, "32 %9 = load_const (0x00000003)", "wrong"),
        (
            "32 %8 = fmul %1, %2; 32 %9 = fadd %8, %3",
            "32 %8 = fmul %1, %2; 32 %10 = ffma %1, %2, %3",
            "proved",
        ),
    ],
)
def test_a_fragments_result_is_found_after_folding_or_before_dead_code_goes(before, after, expected):
    fragments = (Document(each.replace("; ", "\n")).dumps[0].shader for each in (before, after))
    assert verify(*fragments).status == expected
