import pytest

from nirls_ir.opinfo.table import Table, shipped
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.table import rules_of, source_file

GENERATOR_LIBRARY = """
import enum
import mako.template
template = mako.template.Template("C code")
class TestStatus(enum.Enum):
    XFAIL = 1
class AlgebraicPass:
    def __init__(self, name, rules):
        raise SystemExit("this builds an automaton, which takes long")
"""
CORE = """import argparse, math, nir_algebraic
a = 'a'
def variants(rule):
    return [tuple(list(rule)) for _ in range(2)]
rules = [
   (('fneg', ('fneg', a)),
    a),
]
for size in (16, 32):
   rules.append(((f'fmin@{size}', a, math.nan), a, 'options->x', nir_algebraic.TestStatus.XFAIL))
rules += variants(
   (('inot', ('inot', a)), a))
parser = argparse.ArgumentParser()
parser.add_argument('--out', required=True)
with open(parser.parse_args().out, 'w') as file:
    file.write(nir_algebraic.AlgebraicPass('core', rules).render())
"""
DRIVER = """import argparse, sys
if __name__ == '__main__':
    parser = argparse.ArgumentParser()
    parser.add_argument('-p', '--import-path', required=True)
    sys.path.insert(0, parser.parse_args().import_path)
    import nir_algebraic
    print(nir_algebraic.AlgebraicPass('a_driver', [(('ineg', 'a'), ('isub', 0, 'a'))]).render())
"""


@pytest.fixture
def checkout(write, tmp_path):
    write("mesa/src/compiler/nir/nir_opcodes.py", "opcodes = {}")
    write("mesa/src/compiler/nir/nir_intrinsics.py", "INTR_OPCODES = {}")
    write("mesa/src/compiler/nir/nir_algebraic.py", GENERATOR_LIBRARY)
    write("mesa/src/compiler/nir/nir_opt_algebraic.py", CORE)
    write("mesa/src/acme/acme_algebraic.py", DRIVER)
    return tmp_path / "mesa"


def test_each_rule_comes_with_its_pass_index_file_and_line(nirls, checkout):
    files = sorted(checkout.rglob("*"))
    table = Table.from_json("mine", nirls("import-mesa", checkout).stdout)
    rules = [rule for listed in rules_of(table).values() for rule in listed]
    assert [(rule.pass_name, rule.index, rule.line, rule.root_opcode) for rule in rules] == [
        ("core", 0, 6, "fneg"),
        ("core", 1, 10, "fmin"),
        ("core", 2, 10, "fmin"),
        ("core", 3, 12, "inot"),
        ("core", 4, 12, "inot"),
        ("a_driver", 0, 7, "ineg"),
    ]
    assert (str(rules[2].rule), rules[2].rule.is_expected_to_fail) == ("('fmin@32', a, NAN) -> a if x", True)
    assert rules[5].path == "src/acme/acme_algebraic.py"
    assert source_file(table, rules[5]) == str(checkout / rules[5].path)
    assert sorted(checkout.rglob("*")) == files


def test_a_broken_driver_is_named_and_a_broken_core_is_an_error(nirls, checkout, write):
    write("mesa/src/acme/acme_algebraic.py", "AlgebraicPass(")
    result = nirls("import-mesa", checkout)
    assert "src/acme/acme_algebraic.py failed to run" in result.stderr
    assert list(rules_of(Table.from_json("mine", result.stdout))) == ["core"]
    write("mesa/src/compiler/nir/nir_opt_algebraic.py", "AlgebraicPass(")
    result = nirls("import-mesa", checkout)
    assert (result.returncode, "SyntaxError" in result.stderr) == (2, True)


def test_a_table_may_have_no_rules(nirls, checkout):
    assert rules_of(Table.from_json("mine", nirls("import-mesa", checkout, "--no-rules").stdout)) == {}
    assert rules_of(shipped("26.1")) == {}


def test_damaged_rules_are_an_error():
    with pytest.raises(RuleError, match="damaged"):
        rules_of(Table.from_json("mine", '{"alu": {}, "intrinsics": {}, "rules": {"core 0": 7}}'))
