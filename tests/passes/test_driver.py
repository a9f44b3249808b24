import pytest

from nirls_ir.validate.driver import validate
from nirls_passes.catalogue import PASSES, passes_for
from nirls_passes.driver import Refusal, lower, would_change
from nirls_passes.targets import TARGETS
from passes.lowering_checks import check_refusal, check_sound, quick_fix, read, text_of, tidy

BOOLEANS = """
    32    %0 = undefined
    1     %1 = flt %0, %0
    1     %2 = inot %1
    32    %3 = bcsel %2, %0, %0
    1     %4 = fge %3, %0
    """


def rows_fixed(text, row, code, target):
    return [edit.row for edit in quick_fix(read(tidy(text)), row, code, TARGETS.get(target)).edits]


def test_a_quick_fix_takes_the_connected_booleans_only():
    assert rows_fixed(BOOLEANS, 2, "one-bit-bool", "vc4") == [1, 2, 3]
    assert rows_fixed(BOOLEANS, 4, "one-bit-bool", None) == [4]


def test_a_quick_fix_takes_one_negation():
    text = "32    %0 = undefined\n32    %1 = ineg %0\n32    %2 = ineg %0\n32    %3 = fneg %0\n"
    assert rows_fixed(text, 1, "unsupported-negate", "vc4") == [1]


def test_an_error_elsewhere_stops_the_whole_pass_but_not_a_quick_fix():
    broken = BOOLEANS + "16    %5 = fadd %0, %0\n"
    check_refusal("bool-to-int32", broken, 5, "not valid")
    assert rows_fixed(broken, 4, "one-bit-bool", "vc4") == [4]


def test_an_error_in_the_header_stops_no_pass():
    header = "shader: MESA_SHADER_VERTEX\ndecl_var uniform (((\n"
    shader = read(f"{header}impl main {{\nblock b0:\n{tidy(BOOLEANS)}block b1:\n}}\n")
    assert [each.code for each in validate(shader).errors] == ["syntax"]
    assert len(lower(shader, [PASSES["bool-to-int32"]]).edits) == 4


@pytest.mark.parametrize("error", ["32    %5 = b2i32 %4.y", "32    %5 = b2i32 %4 %4"])
def test_an_error_on_a_user_stops_a_quick_fix(error):
    with pytest.raises(Refusal, match="not valid") as refusal:
        rows_fixed(f"{BOOLEANS}{error}\n    32    %6 = undefined\n", 4, "one-bit-bool", "vc4")
    assert refusal.value.row == 5


def test_several_passes_on_some_rows_give_edits_against_the_first_text():
    shader = read("32x2  %0 = undefined\n32x2  %1 = fsin %0\n32x2  %2 = ineg %0\n32x2  %3 = ineg %0\n")
    lowered = lower(shader, passes_for(TARGETS["vc4"]), rows=[2])
    ((row, lines),) = lowered.edits
    assert (row, [line.split()[3] for line in lines]) == (2, ["load_const", "isub", "isub", "vec2"])
    assert would_change(shader, [PASSES["ineg"]], rows=[3])
    assert not would_change(shader, [PASSES["ineg"]], rows=[0, 1])


def test_a_refusal_names_a_row_of_the_first_text():
    shader = read("32x2  %0 = undefined\n32x2  %1 = fsin %0\n1     %2 = fisnormal %1.x\n")
    with pytest.raises(Refusal) as refusal:
        lower(shader, [PASSES["alu-to-scalar"], PASSES["bool-to-int32"]])
    assert refusal.value.row == 2


def test_new_lines_take_the_prefix_colour_and_line_end():
    def dressed(*lines):
        return "\r\n".join(f"MESA: info: \x1b[31m{line}\x1b[0m" for line in lines)

    head = ["shader: MESA_SHADER_VERTEX", "impl main {", "    block b0:", "    8     %0 = undefined"]
    lowered = check_sound(read(dressed(*head, "    8     %1 = ineg %0")), "ineg")
    assert text_of(lowered) == dressed(
        *head, "    8     %2 = load_const (0x00)", "    8     %1 = isub %2 (0x0), %0"
    )


def test_a_long_chain_needs_no_recursion():
    chain = "".join(f"1 %{at + 2} = inot %{at + 1}\n" for at in range(3000))
    lowered = lower(
        read(f"16 %0 = undefined\n1 %1 = flt %0, %0\n{chain}"), [PASSES["bool-to-bitsize"]]
    ).shader
    assert lowered.lines[-1].text == "16 %3001 = inot %3000"
    assert validate(lowered).diagnostics == []


def test_a_swizzle_of_the_wrong_length_on_an_unseen_value_is_never_split():
    shader = read("32    %0 = undefined\n32x4  %1 = fadd %7.xy, %7\n")
    assert not would_change(shader, [PASSES["alu-to-scalar"]])
    check_refusal("bool-to-int32", "32    %0 = undefined\n1x4   %1 = flt %7.xy, %7\n", 1, "do not fit `flt`")
