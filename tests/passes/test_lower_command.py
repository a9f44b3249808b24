import shutil
import subprocess

import pytest

from shaders import generate


def shader(*body):
    lines = [
        "shader: MESA_SHADER_VERTEX",
        "name: a",
        "impl main {",
        "    block b0:",
        "    32x2  %0 = undefined",
    ]
    return "\n".join([*lines, *(f"    {line}" for line in body), "    block b1:", "}", ""])


SINE = shader("32x2  %1 = fsin %0")
SPLIT = shader("32    %2 = fsin %0.x", "32    %3 = fsin %0.y", "32x2  %1 = vec2 %2, %3")


@pytest.mark.parametrize(
    "arguments",
    [
        "a.nir --pass fneg alu-to-scalar",
        "--pass fneg --pass alu-to-scalar a.nir",
        "--pass fneg,alu-to-scalar - --only fsin,fcos",
        "--target etnaviv --mesa 25.0 -",
    ],
)
def test_prints_the_lowered_text(nirls, write, arguments):
    write("a.nir", SINE)
    result = nirls("lower", *arguments.split(), input=SINE)
    assert (result.returncode, result.stdout, result.stderr) == (0, SPLIT, "")


def test_the_target_may_come_from_a_comment_or_the_settings(nirls, write):
    comment = "// nirls: target=etnaviv\n"
    assert nirls("lower", "-", input=comment + SINE).stdout == comment + SPLIT
    write("nirls.toml", 'target = "mine"\n[targets.mine]\nscalar = ["fsin"]\n')
    assert nirls("lower", write("a.nir", SINE)).stdout == SPLIT


def test_in_a_log_a_pass_takes_every_dump_and_a_target_the_last(nirls, write):
    def log(first, second):
        return f"nir_opt_cse\n{first}other text\nnir_opt_dce\n{second}"

    path = write("a.log", log(SINE, SINE))
    assert nirls("lower", path, "--pass", "alu-to-scalar").stdout == log(SPLIT, SPLIT)
    assert nirls("lower", path, "--target", "vc4").stdout == log(SINE, SPLIT)
    assert nirls("lower", path, "--target", "vc4", "--dump", 1).stdout == log(SPLIT, SINE)


def test_in_place_keeps_encoding_line_ends_and_mode(nirls, write):
    path = write("a.nir", SINE.replace("\n", "\r\n").encode("utf-16"))
    path.chmod(0o640)
    result = nirls("lower", path, "--target", "dxil", "--in-place")
    assert (result.returncode, result.stdout) == (0, "")
    assert path.read_bytes() == SPLIT.replace("\n", "\r\n").encode("utf-16")
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.skipif(not shutil.which("git"), reason="needs git to apply the patch")
@pytest.mark.parametrize(
    "text",
    [generate(3).rstrip(), "\ufeff32x2 %1 = fsin %0.xy\n", "\ufeff32x2 %0 = undefined\n32x2 %1 = fsin %0\n"],
    ids=["no last line end", "marked first line", "marked context"],
)
def test_the_diff_is_a_patch_that_gives_the_lowered_text(nirls, write, text):
    path = write("a.nir", text)
    lowered = nirls("lower", "a.nir", "--target", "vc4").stdout
    patch = nirls("lower", "a.nir", "--target", "vc4", "--diff").stdout
    subprocess.run(["git", "apply", "-p0"], input=patch, text=True, cwd=path.parent, check=True)
    assert path.read_text() == lowered
    assert nirls("lower", "a.nir", "--target", "vc4", "--diff").stdout == ""


def test_verify_reports_its_verdict(nirls):
    result = nirls("lower", "-", "--target", "bifrost", "--verify", input=generate(5, statements=6))
    assert result.returncode == 0
    assert "proved: " in result.stderr
    assert result.stdout.startswith("shader:")


def test_a_refusal_gives_the_line_and_changes_nothing(nirls, write):
    invalid = shader("32x2  %1 = fsin %9")
    path = write("a.nir", SINE + invalid)
    result = nirls("lower", "a.nir", "--pass", "alu-to-scalar", "--in-place")
    assert (result.returncode, result.stdout, path.read_text()) == (1, "", SINE + invalid)
    assert "a.nir:14: cannot lower" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-", "--pass or --target"),
        ("--pass fneg", "name a FILE"),
        ("- --pass swizzle", "did you mean `swizzles`"),
        ("- --pass fneg --only fadd", "need --pass alu-to-scalar"),
        ("- --pass alu-to-scalar --only faddd", "no opcode `faddd`"),
        ("- --pass fneg --in-place", "not standard input"),
        ("- --pass fneg --dump 2", "no dump 2"),
    ],
)
def test_bad_usage(nirls, arguments, message):
    result = nirls("lower", *arguments.split(), input=SINE)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", [("lower", "--in-place"), ("lint", "--fix")])
def test_a_misspelt_target_comment_gives_way_to_no_other_target(nirls, write, command):
    path = write("a.nir", text := "// nirls: target=etnavi\n" + SINE)
    result = nirls(*command, "a.nir", "--target", "vc4")
    assert "there is no target `etnavi`" in result.stdout + result.stderr
    assert result.returncode
    assert path.read_text() == text
