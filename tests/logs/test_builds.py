import random
import re
import shlex

import pytest

from logs.builders import dump, log_of, passes, program
from nirls_ir.history.builds import compare_pair
from nirls_ir.history.pairing import pair_shaders

MOVE = program("32 %3 = mov %1", "32 %4 = fmul %3, %2", "32 %5 = fadd %4, %1")
PLAIN = program("32 %4 = fmul %1, %2", "32 %5 = fadd %4, %1")
FUSED = program("32 %5 = ffma %1, %2, %1")
WRONG = program("32 %5 = ffma %1, %1, %2")


def life(source, last=PLAIN, **fields):
    steps = {"glsl_to_nir": MOVE, "nir_opt_dce": PLAIN, "nir_opt_late": last}
    return "".join(dump(name, body, source=source, **fields) for name, body in steps.items())


def compared(a, b):
    pairs = pair_shaders({"a": log_of(a)}, {"b": log_of(b)})
    return [
        (*(side and side.history.number for side in pair), compare_pair(pair).difference) for pair in pairs
    ]


@pytest.mark.parametrize("seed", range(10))
def test_order_numbers_and_names_make_no_difference(seed):
    shaders = [
        (1, "VERTEX", ""),
        (1, "FRAGMENT", ""),
        (2, "FRAGMENT", ""),
        (2, "FRAGMENT", "inputs_read: 33\n"),
    ]
    order = random.Random(seed).sample(range(4), 4)

    def build(chosen):
        return "".join(
            life(source, stage=stage, header=header, name=f"GLSL{number}")
            for number, (source, stage, header) in enumerate(chosen)
        )

    renumbered = re.sub(r"%(\d)", lambda found: f"%{20 - int(found[1])}", build(shaders[at] for at in order))
    assert compared(build(shaders), renumbered) == [
        (at + 1, number, None) for number, at in enumerate(order, 1)
    ]


def test_a_shader_that_one_build_lacks_is_paired_with_no_other():
    assert compared(life(1) + life(2), life(3) + life(1)) == [(None, 1, None), (1, 2, None), (2, None, None)]


@pytest.mark.parametrize(
    ("b", "difference"),
    [
        (passes(nir_a=MOVE, nir_b=PLAIN, nir_c=WRONG), (2, 2, None)),
        (passes(nir_a=MOVE, nir_b=MOVE, nir_c=FUSED), (1, 1, None)),
        (passes(nir_a=MOVE, nir_c=FUSED), (1, 1, "A")),
        (passes(nir_a=MOVE, nir_b=PLAIN), (2, 2, "A")),
        (passes(nir_a=MOVE, nir_new=WRONG, nir_b=PLAIN, nir_c=FUSED), (1, 1, "B")),
        (passes(nir_a=MOVE, nir_b=PLAIN, nir_c=FUSED, nir_new=WRONG), (3, 3, "B")),
        (passes(nir_a=MOVE, nir_idle=MOVE, nir_renamed=PLAIN, nir_c=FUSED), None),
    ],
    ids=[
        "other result",
        "no effect",
        "skipped",
        "stops early",
        "extra",
        "extra at the end",
        "idle and renamed",
    ],
)
def test_the_first_pass_at_which_builds_part(b, difference):
    assert compared(passes(nir_a=MOVE, nir_b=PLAIN, nir_c=FUSED), b) == [(1, 1, difference)]


def test_variants_may_come_in_another_order():
    def variants(*bodies):
        return "".join(dump("NIR (final form):", body, source=1) for body in bodies)

    assert compared(variants(PLAIN, FUSED), variants(FUSED, PLAIN).replace("%", "%1")) == [(1, 1, None)] * 2
    assert compared(
        passes(nir_a=MOVE, nir_b=PLAIN, nir_c=FUSED), passes(nir_a=MOVE, nir_c=FUSED, nir_b=PLAIN)
    ) == [(1, 1, None)]


@pytest.fixture
def builds(write):
    write("a/one.log", life(1) + life(2, FUSED))
    write("a/two.log", life(3) + life(4))
    write("b/one.log", life(2, name="a|<b>") + life(1, FUSED))
    write("b/two.log", life(3, WRONG))


def test_folders_as_json(nirls, builds):
    found = nirls.json("compare", "a", "b")
    assert [(each["shader"], each["dump"], each["pass"]) for each in found] == [
        (1, 3, "nir_opt_late"),
        (2, 6, "nir_opt_late"),
        (1, 3, "nir_opt_late"),
        (None, None, None),
    ]
    counts = {"instructions": 5, "alu": 1, "loads": 2, "textures": 0, "loops": 0, "registers": 2}
    assert found[0]["a"] == {"path": "a/one.log", "shader": 2, "final": 6, "statistics": counts}
    assert found[0]["opcodes"] == {"fadd": [0, 1], "ffma": [1, 0], "fmul": [0, 1]}


def test_the_report_has_totals_and_a_command_that_shows_each_difference(nirls, builds):
    result = nirls("compare", "a", "b")
    assert result.returncode == 1
    assert re.search(r"instructions +17 +16 +-5.88% +-5.88% +2 +1\n", result.stdout)
    assert "a/two.log: shader 2 (fragment)\n  only in A" in result.stdout
    command = re.findall("nirls (diff .*)", result.stdout)[-1]
    assert "+    32 %5 = ffma %1, %1, %2" in nirls(*shlex.split(command)).stdout
    assert nirls("compare", "a", "a").returncode == 0


def test_in_markdown_a_name_stays_text(nirls, builds):
    report = nirls("compare", "a", "b", "--format=markdown").stdout
    assert "| `alu` | 5 | 4 | -20.00% | -20.00% | 2 | 1 |" in report
    assert "\n\n    b/one.log: shader 1 (fragment, a|<b>)\n      the builds first differ at" in report


def test_behaviour_names_the_pass_that_broke_it_not_the_first_that_differs(nirls, write):
    write("a.log", passes(nir_a=MOVE, nir_b=PLAIN, nir_fuse=FUSED, nir_last=FUSED))
    write("b.log", passes(nir_a=MOVE, nir_b=MOVE, nir_fuse=WRONG, nir_last=WRONG))
    write("c.log", passes(nir_a=MOVE, nir_b=MOVE, nir_fuse=PLAIN, nir_last=PLAIN))
    (found,) = nirls.json("compare", "a.log", "b.log", "--behaviour")
    assert (found["difference"]["pass"], found["behaviour"]["since"]["pass"]) == ("nir_b", "nir_fuse")
    assert nirls("compare", "a.log", "b.log", "--behaviour").returncode == 1
    assert nirls("compare", "c.log", "c.log", "--behaviour").returncode == 0


def test_a_cut_off_log_gets_no_all_clear_and_no_accusation(nirls, write):
    whole = life(1)
    write("a.log", whole)
    result = nirls("compare", "a.log", write("b.log", whole[: whole.rindex("@store")]))
    assert result.returncode == 3
    assert "dump 3 of B is cut off" in result.stdout


def test_a_log_that_stops_between_dumps_has_no_final_dump(nirls, write):
    rest = dict.fromkeys(("nir_c", "nir_x", "nir_y", "nir_z"), FUSED)
    write("a.log", passes(nir_a=MOVE, nir_b=PLAIN, **rest, nir_d=WRONG))
    write("b.log", passes(nir_a=MOVE, nir_b=PLAIN) + "nir_c\n")
    write("c.log", passes(nir_a=MOVE, nir_b=WRONG))
    (found,) = nirls.json("compare", "a.log", "b.log", "--behaviour")
    assert found["damage"] == "the log of B stops at nir_c, before this shader reaches nir_d"
    assert (found["b"]["statistics"], found["behaviour"]) == (None, None)
    assert nirls("compare", "a.log", "b.log", "--behaviour").returncode == 3
    (found,) = nirls.json("compare", "a.log", "c.log", "--behaviour")
    assert found["behaviour"]["since"]["pass"] == "nir_b"


def test_a_header_that_is_cut_off_is_no_new_shader(nirls, write):
    result = nirls(
        "compare", write("a.log", life(1)), write("b.log", life(1) + "nir_x\nshader: MESA_SHADER_VERTEX\n")
    )
    assert result.returncode == 3
    assert "only in B, but dump 4 of B is cut off" in result.stdout


def test_a_difference_that_the_final_dumps_hide_gets_no_all_clear(nirls, write):
    write("a.log", passes(nir_a=MOVE, nir_fuse=FUSED, nir_other_variant=PLAIN))
    write("b.log", passes(nir_a=MOVE, nir_fuse=WRONG, nir_other_variant=PLAIN))
    result = nirls("compare", "a.log", "b.log", "--behaviour")
    assert result.returncode == 3
    assert "B behaves differently after nir_fuse" in result.stdout


def test_a_difference_that_went_away_is_not_blamed_for_a_later_one(nirls, write):
    write("a.log", passes(nir_a=MOVE, nir_b=PLAIN, nir_c=MOVE, nir_d=FUSED))
    write("b.log", passes(nir_a=MOVE, nir_b=program("32 %5 = fneg %1"), nir_c=MOVE, nir_d=WRONG))
    (found,) = nirls.json("compare", "a.log", "b.log", "--behaviour")
    assert found["behaviour"]["since"]["pass"] == "nir_d"
    assert " in A and " in found["behaviour"]["message"]


def test_diff_says_when_two_logs_dumps_are_of_different_shaders(nirls, write):
    write("a.log", life(1, stage="VERTEX"))
    write("b.log", life(2))
    assert "not the same shader" in nirls("diff", "a.log", "b.log", "--dump=2").stderr
    assert "nirls compare" in nirls("diff", "a.log", "b.log").stderr
