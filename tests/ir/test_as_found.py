"""Dumps that are old, shortened or slightly damaged: no false error, and one finding for one fault."""

from pathlib import Path

import pytest

from ir.marked import check, check_main, findings_of, in_main
from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped

FIXTURES = Path(__file__).parent.parent / "fixtures"
NEW, OLD = ((FIXTURES / name).read_text() for name in ("new.nir", "old.nir"))


def codes(text, opinfo=None):
    return [finding.code for *_, finding in findings_of(text, opinfo)]


def test_a_dump_of_2016_is_quiet_but_still_checked():
    check("""
        decl_overload main returning void
        impl main {
        block block_0:
        vec4 ssa_0 = intrinsic load_input () () (1)
        vec1 ssa_1 = flt ssa_0, ssa_0.y
        vec1 ssa_2 = b2f ssa_1
        vec1 ssa_3 = fneg ssa_1.y
                          ^^^^^^^ swizzle-range
        block block_1:
        }
    """)


def test_a_32_bit_comparison_is_wrong_only_where_the_dump_is_known_to_be_recent():
    comparison = "vec1 32 ssa_0 = undefined\nvec1 32 ssa_1 = ilt ssa_0, ssa_0\n"
    assert codes(comparison) == []
    assert codes(comparison, pinned(shipped("21.0"))) == ["bit-size"]
    assert codes(f"{comparison}vec1 1 ssa_2 = undefined\n") == ["bit-size"]
    assert codes(OLD.replace("vec1 1 ssa_2", "vec1 32 ssa_2")) == ["bit-size"]


@pytest.mark.parametrize(
    "line",
    [
        "32 %1 = ...",
        "32 %1 = fadd %0, …",
        "32 %1 = @load_ubo (...)",
        "32 %1 = load_const (...) = (1.000000)",
        "if %0 { ... }",
    ],
)
def test_what_dots_stand_for_is_not_missing(line):
    assert codes(in_main(f"32 %0 = undefined\n{line}\n32 %2 = fneg %1")) == []


@pytest.mark.parametrize(
    ("clean", "old", "new", "code"),
    [
        (NEW, "block b4:", "blok b4:", "syntax"),
        (NEW, "break\n", "brek\n", "syntax"),
        (NEW, "            break\n", "", "stale-edges"),
        (NEW, "(wrmask=xyzw, access", "(wrmask=xyzw,\naccess", "syntax"),
        (NEW, "(shader_out vec4)", "(shader_o\nut vec4)", "syntax"),
        (OLD, "decl_reg vec4 32 r0", "decl_reg vec4 32 r", "syntax"),
    ],
    ids=["label", "jump", "lost jump", "wrapped", "wrapped in a word", "register"],
)
def test_one_fault_gives_one_finding(clean, old, new, code):
    assert codes(clean.replace(old, new)) == [code]


def test_a_line_moved_out_of_its_branch_is_one_fault():
    check_main("""
        1 %0 = undefined
        if %0 {
        block b1:
        32 %1 = undefined
        32 %3 = fneg %2
                     ^^ dominance
        } else {
        block b2:
        }
        block b3:
        32 %2 = fneg %1
    """)


def test_stray_text_does_not_hide_a_fault_of_control_flow():
    text = NEW.replace("fadd %9,", "fadd %11,").replace("    32     %4 =", "what is this?\n    32     %4 =")
    assert codes(text) == ["syntax", "dominance"]


def test_an_overlong_line_is_refused_in_a_fragment_too():
    text = f"32 %0 = undefined\n32 %1 = fneg %0{'.x' * (MAX_LINE_LENGTH // 2)}\n32 %2 = undefined\n"
    ((*_, finding),) = findings_of(text)
    assert "at most 1,000,000 characters" in finding.message


def test_arrays_may_be_nested_to_any_depth():
    whole = "float" + "[2]" * 1500
    declared = f"decl_var uniform INTERP_MODE_NONE none {whole} a\n"
    assert codes(f"{declared}32 %0 = deref_var &a (uniform {whole}[2])\n") == ["deref"]
