"""Targets as the command shows them: the guess, `lower`, `blame`, and users' own."""

import subprocess
import sys

import pytest


def dump(*code, heading=""):
    body = "\n".join(("32x4 %0 = undefined", *code))
    return (
        f"{heading}\nshader: MESA_SHADER_FRAGMENT\nname: t\nimpl main {{\nblock b0:\n{body}\nblock b1:\n}}\n"
    )


ADVISED = "1 %1 = flt %0.x, %0.y"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (dump(ADVISED, "32 %2 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=0)"), "aco"),
        (dump(ADVISED) + "SHADER KEY\n", "aco"),
        (dump(ADVISED, heading="nak_nir_lower_tex"), "nak"),
        (dump(ADVISED, heading="NIR for fragment shader:"), "nak"),
        (dump(ADVISED, heading="NIR (final form) for fragment shader:"), "brw"),
        (dump(ADVISED, heading="NIR (final form) for FRAG shader GLSL1:"), "ir3"),
        (dump(ADVISED) + dump("32 %2 = @load_sm_id_nv").replace("name: t", "name: u"), "nak"),
    ],
)
def test_a_file_for_other_hardware_gets_one_note_and_no_advice(nirls, write, text, target):
    write("a.log", text.replace("%0 = undefined", "%0 = undefined\n32 %9 = fmod %0.x, %0.y"))
    (note,) = nirls.json("lint", "a.log")
    assert (note["code"], note["severity"]) == ("no-target", "info") and f"target={target}" in note["message"]
    assert (
        nirls.json("lint", "a.log", "--target", "none")
        == nirls.json("lint", "a.log", "--ignore", "no-target")
        == []
    )


NATIVE = "Native code for unnamed fragment shader (src_hash 0x00000000) (blake3 00)\n"


def intel_log(statistics):
    forms = (dump(ADVISED, heading=f"NIR ({form} form) for fragment shader:") for form in ("SSA", "final"))
    return "".join(forms).replace("name: t", f"source_sha1: {'0' * 60}") + NATIVE + statistics


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (intel_log("SIMD8 shader: Promoted 0 constants. GRF registers: 9. Compacted 16 to 16 bytes"), 1),
        (intel_log("SIMD8 shader: Promoted 0 constants. Compacted 16 to 16 bytes"), 0),
        (intel_log("VS vec4 shader: 1 instructions."), 0),
        (dump(ADVISED) + "\nr300: Initial fragment program\n", 0),
        (dump(ADVISED) + "\n# Radeon Compiler Program\n", 0),
    ],
)
def test_a_back_end_with_no_target_gets_no_note_and_no_advice(nirls, write, text, notes):
    assert [each["code"] for each in nirls.json("lint", write("a.log", text))] == ["no-target"] * notes


def test_advice_names_the_guessed_target(nirls, write):
    write("a.nir", dump(ADVISED, "32 %2 = @load_multisampled_pan"))
    (note,) = nirls.json("lint", "a.nir")
    assert note["code"] == "one-bit-bool" and "target=bifrost" in note["message"]


def test_an_illegal_swizzle_fails_a_lint_only_if_asked(nirls, write):
    write("a.nir", dump("16x2 %1 = undefined", "16x2 %2 = iand %1.yx, %1"))
    assert nirls("lint", "a.nir", "--target", "bifrost").returncode == 0
    write("nirls.toml", '[severities]\nillegal-swizzle = "error"')
    assert nirls("lint", "a.nir", "--target", "bifrost").returncode == 1
    assert nirls("lint", "a.nir", "--target", "bifrost", "--fix").returncode == 0


def test_lower_names_what_is_left(nirls, write):
    write("a.nir", dump("32x2 %1 = umin %0.xy, %0.zw", "32 %2 = fneg %0.x"))
    result = nirls("lower", "a.nir", "--target", "vc4")
    assert result.returncode == 0 and "fneg" not in result.stdout
    (left,) = result.stderr.splitlines()
    assert "vc4 has no case for `umin`" in left and "`lower_umin`" in left and "2 instructions" in left


def test_blame_finds_the_pass_that_brought_an_opcode_in(nirls, write):
    early, late = "32 %1 = fadd %0.x, %0.y", "32 %2 = umin %1, %0.y"
    passes = [dump(early, heading="nir_opt_dce"), dump(early, late, heading="nir_opt_algebraic")]
    write("a.log", "".join(passes) + dump(early, late, heading="nir_opt_cse"))
    (accused,) = nirls.json("blame", "a.log", "--code", "unsupported-opcode", "--target", "vc4")
    assert accused["pass"] == "nir_opt_algebraic"
    assert "--target" in nirls("blame", "a.log", "--code", "unsupported-opcode").stderr


def own_target_finds(nirls, write, settings, *code, name="mine"):
    write("nirls.toml", f'target = "{name}"\n[targets.{name}]\n{settings}')
    return [each["code"] for each in nirls.json("lint", write("a.nir", dump(*code)))]


def test_a_users_target_has_the_same_rules(nirls, write):
    settings = """
        lacks = ["all", "@load_*"]
        accepts = ["fadd", "iadd", "@load_sample_id"]
        missing-sizes = { 32 = ["i*"] }
        channels = { 2 = ["all"] }
    """
    code = ["32x2 %1 = fadd %0.xy, %0.xy", "32 %2 = @load_sample_id", "32 %3 = fmul %0.x, %0.x"]
    code += ["32 %4 = @load_instance_id", "32 %5 = iadd %0.x, %0.x", "32x4 %6 = fadd %0, %0"]
    expected = ["unsupported-opcode", "unsupported-intrinsic", "unsupported-size", "vector-op"]
    assert own_target_finds(nirls, write, settings, *code) == expected


def test_what_an_older_nirls_toml_allows_stays_allowed(nirls, write):
    settings = 'extends = "vc4"\nbooleans = "1-bit"\nscalar = ["transcendentals"]\nnegation = true'
    assert (
        own_target_finds(nirls, write, settings, ADVISED, "32 %2 = fdot4 %0, %0", "32x4 %3 = fneg %0") == []
    )


def test_a_target_without_negation_takes_the_subtractions_that_replace_it(nirls, write):
    code = ["32 %1 = ineg %0.x", "32 %2 = fneg %0.y", "32 %3 = fadd %0.x, %2"]
    assert len(own_target_finds(nirls, write, 'extends = "etnaviv"\nnegation = false', *code)) == 2
    assert nirls("lint", "a.nir", "--fix").returncode == 0


def test_a_users_target_may_have_a_built_in_ones_name(nirls, write):
    code = ["32x4 %1 = fmod %0, %0", ADVISED.replace("%1", "%2")]
    assert own_target_finds(nirls, write, 'booleans = "32-bit"', *code, name="aco") == ["one-bit-bool"]


def test_lint_reads_no_targets_file_unless_one_is_chosen(write):
    path = write("a.nir", dump(ADVISED, "32 %2 = @load_sm_id_nv"))
    command = [sys.executable, "-X", "importtime", "-m", "nirls", "lint", path]
    imports = [
        subprocess.run(command + more, capture_output=True, text=True).stderr
        for more in ([], ["--target=nak"])
    ]
    assert ["targets.loading" in each for each in imports] == [False, True]
