import shlex

import pytest

from run.snippets import ZERO, load, source, store


def negating(instruction):
    return source(f"{ZERO}\n{load('32 %1')}\n32 %2 = {instruction}\n{store('%2')}")


@pytest.fixture(autouse=True)
def _files(write):
    write("right.nir", negating("fneg %1"))
    write("wrong.nir", negating("fsub %0, %1"))
    write("unknown.nir", negating("@read_first_invocation (%1)"))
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


def test_verify_prints_commands_that_replay_the_difference(nirls):
    result = nirls("verify", "right.nir", "wrong.nir")
    assert result.returncode == 1
    assert "wrong.nir:8: 32 %2 = fsub %0, %1" in result.stdout
    replays = [nirls(*shlex.split(line)[1:]).stdout.split()[-1] for line in result.stdout.splitlines()[-2:]]
    assert replays == ["-0.0", "0.0"]


@pytest.mark.parametrize(
    ("arguments", "code", "start"),
    [
        ("right.nir right.nir", 0, "no difference found: 64 inputs"),
        ("right.nir unknown.nir", 3, "no verdict: "),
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
