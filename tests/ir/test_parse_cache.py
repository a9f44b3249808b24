import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nirls_ir

PROBE = """
import sys
from nirls_ir.syntax.lines import read_line
print(read_line("32 %7 = deref_var &secret (uniform vec4)").node.name, "lark" in sys.modules)
"""


@pytest.fixture
def package(tmp_path):
    """A copy with a store of its own."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(nirls_ir.__file__).parent, tmp_path / "nirls_ir", ignore=ignored)


def probe(package):
    return subprocess.check_output([sys.executable, "-c", PROBE], cwd=package.parent, text=True).split()


def test_a_stored_shape_needs_no_lark_and_keeps_nothing_of_the_dump(package):
    assert [probe(package), probe(package)] == [["secret", "True"], ["secret", "False"]]
    (store,) = package.glob("syntax/__pycache__/*.shapes")
    assert "secret" not in store.read_text()
    store.write_text(store.read_text()[:-9])
    assert [probe(package), probe(package)] == [["secret", "True"], ["secret", "False"]]


def test_a_changed_grammar_uses_no_older_shape(package):
    probe(package)
    with (package / "syntax/grammar.lark").open("a") as grammar:
        grammar.write("// changed\n")
    assert probe(package) == ["secret", "True"]


def test_it_works_where_nothing_can_be_stored(package):
    (package / "syntax/__pycache__").touch()
    assert [probe(package), probe(package)] == [["secret", "True"]] * 2
