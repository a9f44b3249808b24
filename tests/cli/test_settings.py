import json
from importlib.resources import files

import pytest

from cli.samples import NEGATION, UNDEFINED, VECTOR_SINE, codes, shader
from nirls import settings
from nirls.errors import UserError

BOTH = shader("32 %0 = undefined", "32 %1 = fneg %0", "32 %2 = fabs %9")


def flagged(nirls, *arguments):
    return [each["path"] for each in nirls.json("lint", *arguments) if each["severity"] == "error"]


def test_the_nearest_file_wins_and_inherits_nothing(nirls, write):
    write("nirls.toml", 'target = "vc4"')
    write("b/nirls.toml", "")
    for name in ("a/deep/x.nir", "b/x.nir"):
        write(name, NEGATION)
    assert flagged(nirls, ".") == ["a/deep/x.nir"]


def test_standard_input_takes_the_settings_of_the_working_directory(nirls, write):
    write("nirls.toml", '\ufefftarget = "vc4"\r\n')
    assert nirls("lint", "-", input=NEGATION).returncode == 1


def test_a_comment_beats_the_command_line_which_beats_the_file(nirls, write):
    write("nirls.toml", 'target = "vc4"')
    write("plain.nir", NEGATION)
    write("commented.nir", "// nirls: target=dxil\n" + NEGATION)
    assert flagged(nirls, ".", "--target", "none") == ["commented.nir"]


def test_the_last_matching_path_pattern_picks_the_target(nirls, write):
    write("nirls.toml", 'target = "none"\n[path-targets]\n"vc4/" = "vc4"\n"*.early.nir" = "none"')
    for name in ("x.nir", "src/vc4/x.nir", "src/vc4/x.early.nir"):
        write(name, NEGATION)
    assert flagged(nirls, ".") == ["src/vc4/x.nir"]


def test_a_pattern_may_start_with_the_current_folder(nirls, write):
    write("nirls.toml", 'exclude = ["./a/old"]\n[path-targets]\n"./a/" = "vc4"')
    for name in ("a/x.nir", "a/old/x.nir", "b/a/x.nir"):
        write(name, NEGATION)
    assert flagged(nirls, ".") == ["a/x.nir"]


def test_a_target_of_ones_own(nirls, write):
    write("nirls.toml", '[targets.mine]\nscalar = ["fsin"]')
    found = nirls.json("lint", "-", "--target", "mine", input=VECTOR_SINE)
    assert [(each["line"], each["code"]) for each in found] == [(8, "vector-transcendental")]
    assert "fsin" in nirls("explain", "mine").stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["unsupported-negate", "undefined-value"]),
        ('select = ["undefined-value"]', ["undefined-value"]),
        ('ignore = ["undefined-value"]', ["unsupported-negate"]),
    ],
)
def test_select_and_ignore(nirls, write, text, expected):
    write("nirls.toml", text)
    assert codes(nirls.json("lint", "-", "--target", "vc4", input=BOTH)) == expected


def test_a_severity_decides_the_exit_code(nirls, write):
    write("nirls.toml", '[severities]\nundefined-value = "warning"')
    result = nirls("lint", "-", input=UNDEFINED)
    assert result.returncode == 0
    assert "warning[undefined-value]" in result.stdout


def test_exclusions_apply_to_a_named_file_only_when_forced(nirls, write):
    write("nirls.toml", 'exclude = ["build/", "*.log", "!kept.log"]')
    for name in ("build/a.nir", "b.log", "c.nir", "kept.log"):
        write(name, UNDEFINED)
    assert flagged(nirls, ".") == ["c.nir", "kept.log"]
    assert flagged(nirls, "build/a.nir") == ["build/a.nir"]
    assert nirls("lint", "--force-exclude", "build/a.nir").returncode == 0
    assert "found no Mesa NIR in build (excluded by nirls.toml)" in nirls("lint", "build").stderr


def test_a_table_file_teaches_an_opcode(nirls, write):
    table = json.loads((files("nirls_ir.opinfo") / "tables/26.1.json").read_text())
    table["alu"]["fwobble"] = table["alu"]["fsin"]
    write("project/tables/branch.json", json.dumps(table))
    path = write("project/a.nir", shader("32 %0 = undefined", "32 %1 = fwobble %0"))
    assert codes(nirls.json("lint", path)) == ["other-release"]
    assert nirls.json("lint", path, "--mesa", "project/tables/branch.json") == []
    write("project/nirls.toml", 'mesa = "tables/branch.json"')
    assert nirls.json("lint", path) == []
    assert codes(nirls.json("lint", path, "--mesa", "26.1")) == ["unknown-opcode"]
    write("project/nirls.toml", 'mesa = "tables/branch.json"\ntargets.mine.scalar = ["fwobble"]')
    write(path, shader("32x2 %0 = undefined", "32x2 %1 = fwobble %0"))
    assert codes(nirls.json("lint", path, "--target", "mine")) == ["vector-op"]


def test_a_release_needs_no_quotes(write):
    path = write("nirls.toml", "mesa = 25.0").with_name("a.nir")
    assert [table.release for table in settings.config_for(str(path)).opinfo.tables] == ["25.0"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('taget = "vc4"', "no key `taget`; did you mean `target`?"),
        ("target = ", "not valid TOML"),
        ("target = 3", "in `target`: expected a string"),
        ('target = "bifrots"', "did you mean `bifrost`?"),
        ('select = "syntax"', "in `select`: expected a list"),
        ('ignore = ["sintax"]', "did you mean `syntax`?"),
        ('severities = {syntax = "fatal"}', "no severity `fatal`"),
        ('path-targets = {"other/" = "nope"}', "no target `nope`"),
        ("exclude = [1]", "in `exclude`: expected a string"),
        ('exclude = ["!"]', "in `exclude`"),
        ('exclude = ["[z-a]"]', "in `exclude`"),
        ("targets = {mine = {colour = 1}}", "unknown key `colour`"),
        ("targets = {none = {}}", "built in"),
        ('exclude = ["../a"]', "only in their own folder"),
        ('path-targets = {"!a.nir" = "vc4"}', "matches no file"),
        ("mesa = 25", "in `mesa`: expected a string"),
        ('mesa = "24.9"', "neither one of"),
        ('mesa = "nirls.toml"', "not an op-info table"),
    ],
)
def test_a_mistake_is_named(write, text, words):
    path = write("nirls.toml", text)
    with pytest.raises(UserError) as raised:
        settings.config_for(str(path.with_name("a.nir")))
    assert str(path) in str(raised.value)
    assert words in str(raised.value)


def test_bad_settings_exit_2(nirls, write):
    write("nirls.toml", "colour = true")
    result = nirls("lint", "-", "--format", "json", input=UNDEFINED)
    assert (result.returncode, result.stdout) == (2, "[]\n")
    assert "nirls.toml: there is no key `colour`" in result.stderr


def test_settings_are_read_again_once_forgotten(write):
    path = str(write("a.nir", ""))
    assert settings.config_for(path).target is None
    file = write("nirls.toml", 'target = "vc4"')
    settings.forget_settings()
    assert settings.config_for(path).target.name == "vc4"
    assert settings.files_behind(path) == [str(file)]
