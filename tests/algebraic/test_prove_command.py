import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nirls_ir.opinfo

RULES = """import math, nir_algebraic
from nir_algebraic import TestStatus
a, b = 'a', 'b'
open('ran', 'w')
lower = 'options->' + 'lower_ineg'
rules = [
    (('ineg', a), ('isub', 0, a), lower),
    (('udiv', a, 0), 0),
    (('udiv', '#a@8', a), 1),
    (('iabs', a), a, 'true', TestStatus.XFAIL),
]
for op in ('iand', 'ior'):
    rules.append(((op, a, a), a))
    rules += [(('ixor', a, a), 0)]
print(nir_algebraic.AlgebraicPass('nir_opt_mine', rules).render())
"""


@pytest.fixture
def prove(nirls, tmp_path):
    return lambda *arguments: nirls("prove", *arguments, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})


@pytest.fixture
def table(write):
    def table(*rules):
        rows = json.loads((Path(nirls_ir.opinfo.__file__).parent / "tables/26.1.json").read_text())
        rows["algebraic_passes"] = {name: {"path": f"src/{name}.py", "order": 0} for name, _ in rules}
        rows["rules"] = {f"{name} {index}": [10 + index, text] for index, (name, text) in enumerate(rules)}
        return write("table.json", json.dumps(rows))

    return table


@pytest.mark.parametrize(
    ("rule", "code", "output"),
    [
        (
            "(('inot', ('inot', a)), a)",
            0,
            "proved: ('inot', ('inot', a)) -> a\n    it holds at 1, 8,",
        ),
        (
            "(('iabs', a), a)",
            1,
            "wrong: ('iabs', a) -> a\n    for a@32 = -1, the 32-bit result changes from 1 to",
        ),
        ("(('iabs', a), a, 'true', TestStatus.XFAIL)", 0, "wrong (XFAIL): "),
        ("(('iabs', 'a(is_lucky)'), a)", 3, "unknown: "),
        ("(('iabz', a), a)", 2, "nirls: cannot read the rule: there is no opcode `iabz`"),
    ],
)
def test_one_rule(prove, rule, code, output):
    result = prove("--rule", rule)
    assert (result.returncode, (result.stdout + result.stderr)[: len(output)]) == (code, output)


def test_a_python_file_is_parsed_and_never_run(prove, write, tmp_path):
    write("rules.py", RULES)
    result = prove("rules.py", "--format", "json")
    found = json.loads(result.stdout)
    assert [(each["index"], each["line"], each["verdict"]) for each in found] == [
        (0, 7, "proved"),
        (1, 8, "proved"),
        (2, 9, "wrong"),
        (3, 10, "wrong"),
        (None, 13, "unknown"),
        (None, 14, "proved"),
    ]
    assert {(each["pass"], each["path"]) for each in found} == {("nir_opt_mine", "rules.py")}
    assert (found[2]["counterexample"], found[2]["shielded_by"]) == ({"a@8": "0"}, {"index": 1, "line": 8})
    assert (result.returncode, (tmp_path / "ran").exists()) == (1, False)
    assert prove("rules.py").stdout.splitlines() == [
        "rules.py:9: wrong: nir_opt_mine[2]: ('udiv', '#a@8', a) -> 1",
        "    for a@8 = 0, the 8-bit result changes from 0 to 1",
        "    shielded: the rule at line 8 takes every wrong case that was found",
        "rules.py:13: unknown: nir_opt_mine",
        "    the value of `op` is not written out; a table from `nirls import-mesa` has it",
        "6 rules: 3 proved, 1 wrong, 1 wrong (XFAIL), 1 unknown",
    ]


def test_a_name_that_a_loop_binds_is_not_taken_for_a_variable(prove, write):
    write("rules.py", "for b in (0, 1):\n    rules.append((('iadd', a, b), a))\n")
    result = prove("rules.py")
    assert (result.returncode, "`b` is not written out" in result.stdout) == (3, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules = [(", "rules.py:1: neither a table nor Python"),
        ("\0", "neither a table nor Python"),
        ("import os\n", "holds no list of rules"),
        ("{", "not JSON"),
        ('{"alu": {}, "intrinsics": {}}', "holds no rules"),
    ],
)
def test_bad_input(prove, write, text, message):
    write("rules.py", text)
    result = prove("rules.py", "--format", "json")
    assert (result.returncode, result.stdout, message in result.stderr) == (2, "[]\n", True)


def test_one_pass_of_a_table(prove, table):
    path = table(("nir_one", "(('inot', a), a)"), ("nir_two", "(('iand', a, a), a)"))
    assert (prove(path).returncode, prove(path, "--pass", "nir_two").stdout) == (1, "1 rule: 1 proved\n")
    assert "nir_two" in prove(path, "--pass", "nir_tow").stderr


def test_reports_for_ci(prove, table):
    path = table(
        ("nir_one", "(('inot', a), a, 'x < 1')"),
        ("nir_one", "(('iand', a, a), a)"),
        ("nir_one", "(('ineg', a), a, 'true', TestStatus.XFAIL)"),
    )
    suite = ElementTree.fromstring(prove(path, "--format", "junit").stdout)[0]
    assert [(case.get("line"), case[0].tag) for case in suite] == [
        ("10", "failure"),
        ("11", "system-out"),
        ("12", "skipped"),
    ]
    assert (suite.get("failures"), suite[0].get("name")) == ("1", "0: ('inot', a) -> a if x < 1")
    [run] = json.loads(prove(path, "--format", "sarif").stdout)["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [result["level"] for result in run["results"]] == ["error", "note"]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        ("src/nir_one.py", 10),
        ("src/nir_one.py", 12),
    ]


def test_only_an_edited_rule_is_judged_again(prove, table, tmp_path):
    rules = [("nir_one", f"(('iadd', ('isub', a, {number}), {number}), a)") for number in range(20)]
    cache = tmp_path / "cache/nirls/proofs.tsv"
    assert prove(table(*rules)).stdout == "20 rules: 20 proved\n"
    entries = len(cache.read_text().splitlines())
    rules[7] = ("nir_one", "(('iadd', ('isub', a, 99), 99), a)")
    assert prove(table(*rules)).stdout == "20 rules: 20 proved\n"
    assert len(cache.read_text().splitlines()) == entries + 1
    cache.write_text(cache.read_text().replace('"proved"', '"maybe"', 3).replace("null", "{", 3)[:-20])
    assert prove(table(*rules)).stdout == "20 rules: 20 proved\n"


def test_junit_names_a_rule_that_code_builds_by_its_line(prove, write):
    write("built.py", "rules = [\n    (('inot', a), made(a)),\n]\n")
    suite = ElementTree.fromstring(prove("built.py", "--format", "junit").stdout)[0]
    assert suite[0].get("name") == "0: the rule at line 2"
