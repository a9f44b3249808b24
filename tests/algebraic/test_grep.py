import lzma

import pytest

from logs.builders import dump, passes, program

PATTERN = "('fadd', ('fsin', a), b)"
WITH, WITHOUT = program("32 %3 = fsin %1", "32 %4 = fadd %2, %3"), program("32 %3 = fsin %1")


@pytest.fixture(autouse=True)
def _files(write):
    write("dumps/a.nir", dump(body=WITH))
    write("dumps/b.log.xz", lzma.compress(passes(nir_first=WITH, nir_second=WITHOUT).encode()))
    write("dumps/notes.txt", "fadd and fsin")


def test_places(nirls):
    result = nirls("grep", PATTERN, "dumps")
    assert (result.returncode, result.stdout) == (0, "dumps/a.nir:11: 32 %4 = fadd %2, %3\n")
    assert nirls.json("grep", PATTERN, "dumps/b.log.xz", "--all") == [
        {
            "path": "dumps/b.log.xz",
            "line": 12,
            "shader": 1,
            "dump": 1,
            "pass": "nir_first",
            "text": "32 %4 = fadd %2, %3",
            "variables": {"a": "%1", "b": "%2"},
        }
    ]


@pytest.mark.parametrize(
    ("arguments", "code", "output"),
    [
        (["dumps", "-c"], 0, "dumps/a.nir:1\ndumps/b.log.xz:0\n"),
        (["dumps/b.log.xz", "-c"], 1, "0\n"),
        (["dumps", "-l", "--all"], 0, "dumps/a.nir\ndumps/b.log.xz\n"),
        (["dumps", "-q"], 0, ""),
        (["dumps/a.nir", "missing.nir", "-l"], 2, "dumps/a.nir\n"),
        (["dumps/notes.txt"], 2, ""),
    ],
)
def test_it_exits_as_grep_does(nirls, arguments, code, output):
    result = nirls("grep", PATTERN, *arguments)
    assert (result.returncode, result.stdout) == (code, output)


@pytest.mark.parametrize("pattern", ["fadd", "('fad', a, b)", "('fadd', a)", "('fadd(is_lucky)', a, b)", "("])
def test_a_bad_pattern_is_no_all_clear(nirls, pattern):
    result = nirls("grep", pattern, "dumps")
    assert result.returncode == 2
    assert "cannot read the pattern" in result.stderr


def test_lines_that_look_alike_are_told_apart(nirls, write):
    body = program(
        *("32 %3 = fsin %1", "32 %4 = fadd %3, %1"),
        *("32 %5 = fsin %2", "32 %6 = fadd %5, %2"),
        *("32 %7 = fsin %1", "32 %8 = fadd %7, %2"),
        *("32 %9 = fsin %2", "32 %10 = fadd %9, %2", "32 %11 = fneg %9"),
    )
    write("alike.nir", dump(body=body))
    found = nirls.json("grep", "('fadd', ('fsin(is_used_once)', a), a)", "alike.nir")
    assert [match["variables"] for match in found] == [{"a": "%1"}, {"a": "%2"}]
