import shlex

import pytest

from run.snippets import ZERO, load, source, store


def negating(instruction):
    return source(f"{ZERO}\n{load('32 %1')}\n32 %2 = {instruction}\n{store('%2')}")


@pytest.fixture(autouse=True)
def _files(write):
    write("right.nir", negating("fneg %1"))
    write("wrong.nir", negating("fsub %0, %1"))
    write("unknown.nir", negating("fnope %1"))
    write("passes.log", f"nir_opt_dce\n{negating('fneg %1')}\nnir_opt_cse\n{negating('fabs %1')}")


def test_run_shows_each_value_beside_its_line(nirls):
    lines = [
        " ".join(line.split()) for line in nirls("run", "right.nir", "--set", "%1=1.5").stdout.splitlines()
    ]
    assert "32 %2 = fneg %1 => -1.5" in lines
    assert lines[-2:] == ["effects:", "out.DATA0.x = -1.5"]


def test_run_gives_bits_in_json_and_null_for_what_is_unknown(nirls):
    assert nirls.json("run", "right.nir", "--set", "in.VAR0.x=0")["values"]["%2"] == ["80000000"]
    assert nirls.json("run", "unknown.nir")["values"]["%2"] == [None]


def test_run_remarks_on_a_setting_that_was_never_read(nirls):
    assert "in.VAR5.x was set" in nirls("run", "right.nir", "--set", "in.VAR5.x=1").stderr


def test_run_takes_a_whole_input_and_marks_what_was_set(nirls, write):
    write("pair.nir", source(f"{ZERO}\n{load('32x2 %1')}\n32x2 %2 = fneg %1"))
    lines = [
        " ".join(line.split())
        for line in nirls("run", "pair.nir", "--set", "in.VAR0=1,2").stdout.splitlines()
    ]
    assert [line.partition("=> ")[2] for line in lines[3:5]] == ["(1.0, 2.0) (set)", "(-1.0, -2.0)"]


@pytest.mark.parametrize(
    "semantics", ["", ", io location=VARYING_SLOT_VAR3 slots=1", ", io location=1 slots=1"]
)
@pytest.mark.parametrize(
    ("settings", "expected"),
    [("depth=1,2", "(1.0, 2.0)"), ("depth=3", "(3.0, 3.0)"), ("depth.y=5 depth=3", "(3.0, 5.0)")],
)
def test_run_takes_a_lowered_input_by_the_name_of_its_variable(nirls, write, semantics, settings, expected):
    head = """
decl_var shader_in INTERP_MODE_SMOOTH none vec2 unread (VARYING_SLOT_VAR1.zw, 1, 0)
decl_var shader_in INTERP_MODE_SMOOTH none vec2 depth (VARYING_SLOT_VAR3.zw, 2, 0)"""
    body = f"{ZERO}\n32x2 %1 = @load_input (%0) (base=2, component=2, dest_type=float32{semantics})"
    write("lowered.nir", source(body, head))
    result = nirls("run", "lowered.nir", *(f"--set={each}" for each in (*settings.split(), "unread=9")))
    assert f"=> {expected}  (set)" in result.stdout
    assert "unread was set" in result.stderr
    assert "depth" not in result.stderr


def test_run_takes_a_packed_varying_by_its_whole_name(nirls, write):
    head = "decl_var shader_in INTERP_MODE_NONE vec2 packed:a.z,b (VARYING_SLOT_VAR0.xy, 0, 0)"
    write("packed.nir", source(f"{ZERO}\n{load('32x2 %1')}", head))
    assert "=> (1.0, 2.0)  (set)" in nirls("run", "packed.nir", "--set", "packed:a.z,b=1,2").stdout


def test_run_says_that_a_shader_is_invalid(nirls, write):
    write("invalid.nir", negating("fadd %1.y, %1"))
    assert "the shader is invalid" in nirls("run", "invalid.nir").stderr
    assert "invalid" not in nirls("run", "right.nir").stderr


def test_verify_prints_commands_that_replay_the_difference(nirls):
    result = nirls("verify", "right.nir", "wrong.nir")
    assert result.returncode == 1
    assert "wrong.nir:8: 32 %2 = fsub %0, %1" in result.stdout
    replays = [nirls(*shlex.split(line)[1:]).stdout.split()[-1] for line in result.stdout.splitlines()[-2:]]
    assert replays == ["-0.0", "0.0"]


@pytest.mark.parametrize(
    ("arguments", "code", "start"),
    [
        ("right.nir right.nir", 0, "proved: "),
        ("right.nir unknown.nir", 3, "no verdict: "),
        ("passes.log --dump 1 --since 2", 1, "different: "),
        ("passes.log --dump 2", 1, "different: out.DATA0.x"),
    ],
)
def test_verify_exits_with_its_verdict(nirls, arguments, code, start):
    result = nirls("verify", *arguments.split())
    assert (result.returncode, result.stdout[: len(start)]) == (code, start)


def test_verify_in_json(nirls):
    example = nirls.json("verify", "right.nir", "wrong.nir")["counterexample"]
    assert (example["set"], example["before"]["bits"]) == ({"in.VAR0.x": "0.0"}, "80000000")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run right.nir --set %1", "--set takes NAME=NUMBERS"),
        ("run right.nir --set %7=1", "cannot set %7"),
        ("run passes.log", "--dump N"),
        ("verify right.nir", "give a second file"),
        ("verify passes.log --dump 1", "first of its shader"),
        ("verify right.nir absent.nir", "absent.nir"),
    ],
)
def test_bad_usage_is_explained(nirls, arguments, message):
    result = nirls(*arguments.split())
    assert (result.returncode, message in result.stderr) == (2, True)


def test_branches_run_as_deep_as_lint_reads_them(nirls, write):
    store = "@store_shared (%0, %0) (base=0, wrmask=x, align_mul=4, align_offset=0)\n"
    body = "32 %0 = load_const (0x00000004)\n1 %1 = load_const (true)\n"
    body += "if %1 {\n" * 1000 + store + "} else {\n}\n" * 1000
    assert len(nirls.json("run", write("deep.nir", body))["effects"]) == 1
