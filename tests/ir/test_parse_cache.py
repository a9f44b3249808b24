import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nirls_ir
from nirls_ir.syntax.grammar import parse_shape
from nirls_ir.syntax.parse_cache import CHECKSUM, SHIPPED_PARSER, SHIPPED_SHAPES, entries_in, entry_for

COMMON = "32 %7 = deref_var &secret (uniform vec4)"
RARE = "32 %7 = deref_var &secret (uniform vec4[1][2][3][4][5][6][7])"
PROBE = """
import sys
from nirls_ir.syntax.lines import read_line
assert read_line(sys.argv[1]).node.name == "secret"
print("lark" in sys.modules)
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def needs_lark(line, home, cwd=None, **variables):
    environment = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": "", **variables}
    command = [sys.executable, "-c", PROBE, line]
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True) == "True\n"


def test_the_shipped_tables_are_those_of_the_grammar():
    stale = "run `python -m nirls_ir.syntax.generate`"
    assert json.loads(Path(SHIPPED_PARSER).read_text())["version"][0] == CHECKSUM, stale
    for shape, entry in list(entries_in(SHIPPED_SHAPES).items())[1::10]:
        assert entry_for(shape, parse_shape(tuple(shape.split("\t")))) == f"{shape}\t{entry}\n", stale


def test_a_first_run_on_common_lines_needs_no_lark_and_writes_nothing(home):
    assert (needs_lark(COMMON, home), list(home.iterdir())) == (False, [])


def test_a_rare_shape_is_kept_for_the_user_with_nothing_of_the_dump(home):
    assert [needs_lark(RARE, home), needs_lark(RARE, home)] == [True, False]
    assert "secret" not in (home / ".cache/nirls/shapes.tsv").read_text()
    assert needs_lark(RARE, home, XDG_CACHE_HOME=str(home / "elsewhere"))
    assert (home / "elsewhere/nirls/shapes.tsv").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: entry[:-9],
        lambda entry: entry.replace(b"pointee", b"__class__"),
        lambda entry: entry.replace(b",[", b",[999,"),
        lambda entry: entry.replace(b"start", b"\xff\x00"),
    ],
)
def test_a_damaged_entry_is_made_again(home, damage):
    needs_lark(RARE, home)
    cache = home / ".cache/nirls/shapes.tsv"
    cache.write_bytes(damage(cache.read_bytes()))
    assert [needs_lark(RARE, home), needs_lark(RARE, home)] == [True, False]


def test_it_works_where_nothing_can_be_stored(home):
    (home / ".cache").touch()
    assert [needs_lark(RARE, each, cwd=home) for each in (home, home / "missing", "relative")] == [True] * 3
    assert [each.name for each in home.iterdir()] == [".cache"]


@pytest.mark.parametrize(("source", "comment"), [("grammar.lark", "//"), ("build.py", "#")])
def test_changed_sources_use_no_older_entry_and_nothing_is_written_beside_them(home, source, comment):
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(nirls_ir.__file__).parent, home.parent / "nirls_ir", ignore=ignored)
    with (package / "syntax" / source).open("a") as file:
        file.write(f"{comment} changed\n")
    files = {path for path in package.rglob("*.*") if path.suffix != ".pyc"}
    assert needs_lark(COMMON, home, cwd=home.parent)
    assert {path for path in package.rglob("*.*") if path.suffix != ".pyc"} == files
