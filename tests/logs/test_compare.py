import difflib
import random

import pytest

from logs.builders import dump, program, shader_of
from nirls_ir.compare.comparison import Fate, compare, is_renaming
from nirls_ir.compare.sequences import common_subsequence
from nirls_ir.compare.texts import sides, unified


def comparison_of(before, after):
    return compare(shader_of(dump(body=before)), shader_of(dump(body=after)))


def diff(before, after):
    comparison = comparison_of(before, after)
    assert is_renaming(comparison.old, comparison.new) != comparison.differs
    return [" ".join(line.split()) for line in unified(comparison, 0) if line[0] != "@"]


def test_a_changed_instruction_shows_without_its_users():
    before = program("32 %3 = fadd %1, %2", "32 %4 = fneg %3", "32 %5 = fmul %4, %3")
    after = program("32 %9 = fabs %1", "32 %8 = fmax %1, %2", "32 %7 = fneg %8", "32 %6 = fmul %7, %8")
    assert diff(before, after) == ["- 32 %8 = fadd %1, %2", "+ 32 %9 = fabs %1", "+ 32 %8 = fmax %1, %2"]


def test_a_removed_value_does_not_take_a_name_that_is_in_use():
    before = program("32 %3 = mov %1", "32 %4 = fneg %3")
    removed, old_user, new_user = diff(before, program("32 %3 = fneg %1"))
    name = removed.split()[2]
    assert name != "%3"
    assert (old_user, new_user) == (f"- 32 %3 = fneg {name}", "+ 32 %3 = fneg %1")


def test_of_equal_instructions_the_unused_one_went():
    before = program("32 %3 = fabs %1", "32 %4 = fneg %2", "32 %5 = fabs %1", "32 %6 = fadd %4, %5")
    after = program("32 %4 = fneg %2", "32 %5 = fabs %1", "32 %6 = fadd %4, %5")
    assert diff(before, after) == ["- 32 %3 = fabs %1"]


def test_a_moved_instruction_is_a_change_but_its_users_are_not():
    moved, rest, user = "32 %3 = fabs %1", ["32 %4 = fneg %2", "32 %5 = fsat %4"], "32 %6 = fadd %3, %5"
    comparison = comparison_of(program(moved, *rest, user), program(*rest, moved, user))
    assert comparison.summary() == {"fabs": {Fate.MOVED: 1}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32 %0 = load_const (0x00000010 = 16)", "32   %5 = load_const (0x00000010 = 0.000000)  // why"),
        ("32 %1 = fneg %0 (1.000000)", "32 %1 = fneg %0"),
        ("32 %1 = fneg %0", "div 32 %1.name = fneg %0"),
        ("32 %2 = fadd %0, %1", "32 %2 = fadd %8, %7"),
        ("decl_reg vec1 32 r0\nr0 = mov r0", "decl_reg vec1 32 r4\nr4 = mov r4"),
        (
            "decl_var  INTERP_MODE_NONE none int t#1\n32 %0 = deref_var &t#1 (function_temp int)",
            "decl_var  INTERP_MODE_NONE none int t\n32 %0 = deref_var &t (function_temp int)",
        ),
        ("block b1:\n32 %2 = phi b0: %0, b1: %1", "block b7:\n32 %2 = phi b7: %1, b0: %0"),
    ],
)
def test_no_change(before, after):
    assert diff(before, after) == []


TWO_VARIABLES = "decl_var  INTERP_MODE_NONE none int t\ndecl_var  INTERP_MODE_NONE none int t#0\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32 %0 = load_const (0x00000010)", "32 %0 = load_const (0x00000011)"),
        ("32 %1 = fneg %0.x", "32 %1 = fneg %0.y"),
        ("32 %1 = fneg %0", "16 %1 = fneg %0"),
        ("32 %1 = fneg %0", "32 %1 = fneg! %0"),
        ("32 %1 = fneg %0", "32 %1 = fneg %0 // preserve:sz"),
        ("con 32 %1 = fneg %0", "div 32 %1 = fneg %0"),
        ("32 %2 = fadd %0, %1", "32 %2 = fadd %0, %0"),
        ("32 %2 = fadd %0, %0", "32 %2 = fadd %0, %1"),
        ("32 %0 = undefined\n32 %1 = undefined", "32 %0 = undefined\n32 %0 = undefined"),
        ("32 %1 = @load_input (%0) (base=0)", "32 %1 = @load_input (%0) (base=1)"),
        ("32 %1 = fneg %0 ?", "32 %1 = fneg %0 !?"),
        ("if %0 {\n}", "if %0 // flatten {\n}"),
        ("block b1:\n32 %2 = phi b0: %0, b1: %0", "block b1:\n32 %2 = phi b0: %0, b5: %0"),
        (
            TWO_VARIABLES + "32 %0 = deref_var &t (function_temp int)",
            TWO_VARIABLES + "32 %0 = deref_var &t#0 (function_temp int)",
        ),
    ],
)
def test_one_change(before, after):
    removed, added = diff(before, after)
    assert (removed[0], added[0]) == ("-", "+")


def test_the_earlier_side_is_padded_like_the_later():
    before = "32 %0 = undefined\n32 %1 = fneg %0\n        @terminate_if (%1)"
    after = "32x2  %10 = undefined\n32    %11 = fneg %10.x"
    lines = sides(comparison_of(before, after)).before.splitlines()
    assert lines[-5:-2] == [
        "    32    %10 = undefined",
        "    32    %11 = fneg %10",
        "                @terminate_if (%11)",
    ]


def test_a_long_chain_in_deep_nesting_needs_no_recursion():
    def body(odd_ones):
        chain = [f"32 %{at} = {'fabs' if at in odd_ones else 'fneg'} %{at - 1}" for at in range(1, 5000)]
        return "\n".join(["32 %0 = undefined", *["loop {"] * 900, *chain, *["}"] * 900])

    summary = comparison_of(body(()), body((7, 2500, 4990))).summary()
    assert summary == {"fabs": {Fate.ADDED: 3}, "fneg": {Fate.REMOVED: 3}}


@pytest.mark.parametrize("seed", range(30))
def test_a_common_subsequence_is_one_and_no_shorter_than_difflibs(seed):
    rng = random.Random(seed)
    old, new = (rng.choices("abcdef", k=rng.randrange(30)) for _ in range(2))
    pairs = common_subsequence(old, new)
    assert all(old[left] == new[right] for left, right in pairs)
    assert all(list(places) == sorted(set(places)) for places in zip(*pairs, strict=True))
    assert len(pairs) >= sum(
        each.size for each in difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    )


def test_defining_a_name_twice_is_a_change():
    assert diff("32 %1 = undefined\n32 %2 = undefined", "32 %1 = undefined\n32 %1 = undefined")
