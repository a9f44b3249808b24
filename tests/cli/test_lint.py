import gzip
import json
import lzma
import os

import pytest

from cli.samples import (
    MIXED_SIZES,
    NEGATION,
    STALE_CONSTANT,
    UNDEFINED,
    VALID,
    VECTOR_SINE,
    codes,
    long_log,
    shader,
)


def test_a_valid_shader_is_quiet(nirls, write):
    result = nirls("lint", write("a.nir", VALID))
    assert (result.returncode, result.stdout) == (0, "")


def test_text_underlines_the_span(nirls, write):
    write("a.nir", UNDEFINED)
    result = nirls("lint", "a.nir")
    heading, quote, underline = result.stdout.splitlines()[:3]
    assert result.returncode == 1
    assert heading.startswith("a.nir:8:22: error[undefined-value]: ")
    assert quote == " 8 |     32 %1 = fadd %0, %9"
    assert underline == "   |                      ^^"
    assert "1 error" in result.stderr


def test_text_shows_the_related_place(nirls):
    assert " 8 |     16 %1 = undefined\n   |  " in nirls("lint", "-", input=MIXED_SIZES).stdout


@pytest.mark.parametrize("prefix", ["\t", "\x1b[31m", "日本: "])
def test_the_underline_stays_under_its_span(nirls, prefix):
    text = "".join(prefix + line for line in UNDEFINED.splitlines(True))
    quote, underline = nirls("lint", "-", input=text).stdout.splitlines()[1:3]
    assert quote.replace("日本", "....").index("%9") == underline.index("^^")


def test_json_has_the_documented_fields(nirls):
    (finding,) = nirls.json("lint", "-", input=UNDEFINED)
    assert "%9" in finding.pop("message")
    assert finding == {
        "path": "-",
        "line": 8,
        "column": 22,
        "end_line": 8,
        "end_column": 24,
        "code": "undefined-value",
        "severity": "error",
    }


def test_without_a_target_advice_never_fails_and_hints_are_for_json(nirls):
    result = nirls("lint", "-", input=VECTOR_SINE)
    assert result.returncode == 0
    assert result.stdout.count("[vector-transcendental]") == 1
    assert [each["severity"] for each in nirls.json("lint", "-", input=VECTOR_SINE)] == ["info", "hint"]


def test_a_target_makes_its_rules_errors(nirls):
    assert nirls("lint", "-", "--target", "vc4", input=NEGATION).returncode == 1
    assert nirls("lint", "-", "--target", "etnaviv", input=NEGATION).returncode == 0


def test_one_dump_of_a_log_is_held_to_the_target(nirls):
    log = NEGATION + UNDEFINED + VALID
    assert codes(nirls.json("lint", "-", "--target=vc4", input=log)) == ["undefined-value"]
    assert codes(nirls.json("lint", "-", "--target=vc4", "--dump=1", input=log)) == ["unsupported-negate"]
    assert nirls("lint", "-", "--dump=4", input=log).returncode == 2


def test_an_ignore_comment_silences_its_line(nirls):
    text = UNDEFINED.replace("%9", "%9  // nirls: ignore[undefined-value]")
    assert nirls.json("lint", "-", input=text) == []


# ---- Which files


def test_a_folder_is_walked_in_order_and_files_without_nir_are_skipped(nirls, write):
    found = ["a.nir", "b.log", "c/d.md", "c/e.txt", "f.cpp", "g.log.gz", "h.nir.xz"]
    for name in [*found, "i.py", ".git/j.nir"]:
        pack = {"gz": gzip.compress, "xz": lzma.compress}.get(name[-2:], bytes)
        write(name, pack(UNDEFINED.encode()))
    write("README.md", "Only words.\n")
    write("other-tool.nir", bytes(range(256)))
    write("sources.tar.gz", b"not even gzip")
    assert [each["path"].replace(os.sep, "/") for each in nirls.json("lint", ".")] == found
    assert nirls("lint", ".").returncode == 1


def test_a_file_named_twice_is_reported_once(nirls, write):
    assert len(nirls.json("lint", write("a.nir", UNDEFINED), ".", "a.nir")) == 1


@pytest.mark.parametrize("content", [b"", b"Only words.\n", bytes(range(256))])
def test_a_named_file_must_hold_nir(nirls, write, content):
    result = nirls("lint", write("a.nir", content), write("b.nir", VALID))
    assert result.returncode == 2
    assert "a.nir holds no Mesa NIR" in result.stderr


def test_a_run_that_finds_no_dump_fails(nirls, write):
    write("logs/empty.log", "The application did not start.\n")
    result = nirls("lint", "logs", "--format", "json")
    assert (result.returncode, result.stdout) == (2, "[]\n")
    assert "no Mesa NIR in logs" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_log_is_read_the_same_across_block_boundaries(nirls, write, encoding, line_end):
    log = long_log(22).replace("name: s", "name: é€")
    lines = [n for n, line in enumerate(log.splitlines(), 1) if "%999" in line]
    path = write("a.log", log.replace("\n", line_end).encode(encoding))
    assert [each["line"] for each in nirls.json("lint", path)] == lines


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose the cores")
@pytest.mark.parametrize("files", [1, 30])
def test_all_cores_give_what_one_does(nirls, write, files):
    for number in range(files):
        write(f"{number}.log", long_log(210 // files))
    one_core = {min(os.sched_getaffinity(0))}
    alone = nirls("lint", ".", preexec_fn=lambda: os.sched_setaffinity(0, one_core)).stdout
    assert alone.count("error[undefined-value]") == 30
    assert nirls("lint", ".").stdout == alone


# ---- --fix


def test_fix_applies_safe_fixes_and_reports_the_rest(nirls, write):
    path = write("a.nir", STALE_CONSTANT + UNDEFINED)
    assert codes(nirls.json("lint", "--fix", path)) == ["undefined-value"]
    assert path.read_text() == STALE_CONSTANT.replace("(2.0", "(1.0") + UNDEFINED


def test_fix_leaves_guesses_to_a_person(nirls, write):
    path = write("a.nir", text := shader("32 %0 = undefined", "32 %1 = fsqtr %0"))
    before = path.stat()
    assert codes(nirls.json("lint", "--fix", path)) == ["unknown-opcode"]
    assert (path.read_text(), path.stat().st_ino) == (text, before.st_ino)


def test_fix_lowers_only_the_last_dump_of_a_shader(nirls, write):
    path = write("a.log", NEGATION + NEGATION)
    assert nirls("lint", "--fix", "--target", "vc4", path).returncode == 0
    assert path.read_text().startswith(NEGATION)
    assert path.read_text().count("fneg") == 1


def test_fix_without_a_target_lowers_nothing(nirls, write):
    path = write("a.nir", VECTOR_SINE)
    assert nirls("lint", "--fix", path).returncode == 0
    assert path.read_text() == VECTOR_SINE


def test_fix_leaves_what_is_ignored(nirls, write):
    kept = "32 %1 = fneg %0  // nirls: ignore[unsupported-negate]"
    path = write("a.nir", shader("32 %0 = undefined", kept, "32 %2 = fneg %1"))
    assert nirls("lint", "--fix", "--target", "vc4", path).returncode == 0
    assert kept in path.read_text()
    assert path.read_text().count("fneg") == 1


def test_fix_mends_one_rule_on_a_line_and_leaves_an_ignored_one(nirls, write):
    comment = "  // nirls: ignore[vector-op]"
    path = write("a.nir", shader("32x2 %0 = undefined", f"32x2 %1 = ineg %0{comment}", "32x2 %2 = ineg %0"))
    assert nirls("lint", "--fix", "--target", "vc4", path).returncode == 0
    assert f"32x2 %1 = isub %3 (0, 0), %0{comment}" in path.read_text().replace("0x0", "0")
    assert "32x2 %2 = vec2" in path.read_text()


def test_fix_keeps_encoding_compression_mode_and_links(nirls, write, tmp_path):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-16")

    path = write("a.log.gz", gzip.compress(saved(STALE_CONSTANT)))
    path.chmod(0o640)
    (link := tmp_path / "link.log.gz").symlink_to(path)
    assert nirls("lint", "--fix", link).returncode == 0
    assert gzip.decompress(path.read_bytes()) == saved(STALE_CONSTANT.replace("(2.0", "(1.0"))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640


def test_fix_keeps_stray_bytes(nirls, write):
    path = write("a.log", b"caf\xe9\n" + STALE_CONSTANT.encode())
    nirls("lint", "--fix", path)
    assert path.read_bytes() == b"caf\xe9\n" + STALE_CONSTANT.replace("(2.0", "(1.0").encode()


def test_a_dump_that_opens_like_a_later_one_may_be_a_last_one_or_hold_a_directive(nirls, write):
    name = "long" * 20
    silenced = shader("32 %0 = fneg %9  // nirls: ignore[undefined-value]", name=name)
    negation = shader("32 %0 = undefined", "32 %1 = fneg %0", name=name)
    log = f"glsl_to_nir\n{silenced}nir_opt_cse\n{negation}nir_opt_dce\n{negation}"
    result = nirls("lint", write("a.log", log * 2 + long_log(150)), "--target", "vc4", "--format", "json")
    lines = [each["line"] for each in json.loads(result.stdout) if each["code"] == "unsupported-negate"]
    assert lines == [(log * copies).count("\n") - 3 for copies in (1, 2)]
    assert "%9 " not in result.stdout
