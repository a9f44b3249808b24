import pytest

from algebraic.tables import SOURCE, write_table
from logs.builders import dump, passes, program

RULES = [
    "(('fcos', a), ('fsin', ('fsub', 1.5, a)), 'options->no_cos')",
    "(('fcos', a), ('fcos', ('fabs', a)), 'options->even && !options->odd')",
    "(('ffloor', ('fceil', a)), ('fround_even', ('fceil', a)))",
    "(('ftrunc', a), ('fceil', a), 'options->up')",
    "(('fsqrt(is_a_drivers_own)', a), ('fpow', a, 0.5))",
    "(('fexp2', a), ('fpow', 2.0, a), 'options->first_twin')",
    "(('~fexp2', a), ('fpow', 2.0, a), 'options->second_twin')",
    "(('fsign', 'a(is_not_negative)'), ('fsat', ('fsign', a)))",
]
LATE = ["(('flog2', a), ('flog2', ('fabs', a)), 'options->second_twin')"]


def body(lines):
    return program(*lines.split("; "))


@pytest.fixture
def why(nirls, write, tmp_path):
    write_table(tmp_path, nir_tidy=RULES, nir_late=LATE)

    def why(before, after, *options, more=""):
        write("a.log", passes(nir_first=body(before), nir_tidy=body(after)) + more)
        return nirls.json("why", "a.log", "--dump", 2, "--mesa", "table.json", *options)

    return why


@pytest.mark.parametrize(
    ("before", "after", "indices"),
    [
        ("32 %3 = fcos %1", "32 %7 = fabs %1; 32 %8 = fcos %7", [1]),
        ("32 %3 = fcos %1", "32 %6 = load_const (0x3fc00000); 32 %7 = fsub %6, %1; 32 %8 = fsin %7", [0]),
        ("32 %3 = fcos %1; 32 %4 = ftrunc %3", "32 %3 = fcos %1; 32 %4 = fceil %3", [3]),
        ("32 %3 = fsqrt %1", "32 %6 = load_const (0x3f000000); 32 %7 = fpow %1, %6", [4]),
        ("32 %3 = fsqrt %1; 32 %4 = ftrunc %3", "32 %3 = fsqrt %1; 32 %4 = fceil %3", [3]),
        # Mesa need not have seen that a source is not negative.
        (
            "32 %3 = fabs %1; 32 %4 = fsign %3; 32 %5 = ftrunc %4",
            "32 %3 = fabs %1; 32 %4 = fsign %3; 32 %5 = fceil %4",
            [3],
        ),
    ],
)
def test_the_dump_tells_which_conditions_held(why, before, after, indices):
    assert [each["index"] for each in why(before, after)] == indices


def test_a_chain(why, nirls, tmp_path):
    found = why(
        "32 %3 = ftrunc %1; 32 %4 = ffloor %3", "32 %5 = fceil %1; 32 %6 = fceil %1; 32 %7 = fround_even %6"
    )
    assert [(each["pass"], each["index"], each["path"], each["line"], each["after"]) for each in found] == [
        ("nir_tidy", 3, SOURCE, 4, []),
        ("nir_tidy", 2, SOURCE, 3, [3]),
    ]
    result = nirls("why", "a.log", "--mesa", "table.json")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [
        "dump 2, nir_tidy: 2 rules, with up",
        f"{tmp_path}/mesa/{SOURCE}:4: rule 3 fired 1 time",
        "  ('ftrunc', a) -> ('fceil', a) if up",
        "  a.log:11: 32 %3 = ftrunc %1",
        f"{tmp_path}/mesa/{SOURCE}:3: rule 2 fired 1 time",
        "  ('ffloor', ('fceil', a)) -> ('fround_even', ('fceil', a))",
        "  a.log:12: 32 %4 = ffloor %3, after rule 3",
    ]


def test_another_pass_tells_twins_apart(why):
    before, after = (
        "32 %3 = fexp2 %1; 32 %4 = flog2 %3",
        "32 %5 = load_const (0x40000000); 32 %3 = fpow %5, %1; ",
    )
    late = dump("nir_late", body(after + "32 %6 = fabs %3; 32 %4 = flog2 %6"), source=1)
    assert [each["index"] for each in why(before, after + "32 %4 = flog2 %3")] == [5]
    assert [each["index"] for each in why(before, after + "32 %4 = flog2 %3", more=late)] == [6]


def test_a_change_that_no_rule_makes_gets_no_verdict(why, nirls):
    assert why("32 %3 = fcos %1", "32 %3 = frcp %1") == []
    result = nirls("why", "a.log", "--dump", 2, "--mesa", "table.json")
    assert result.returncode == 3
    assert "no rule explains" in result.stderr


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--dump", 2], "nirls import-mesa"),
        (["--dump", 2, "--mesa", "26.1"], "nirls import-mesa"),
        (["--dump", 1, "--mesa", "table.json"], "no algebraic pass"),
        (["--dump", 1, "--mesa", "table.json", "--pass", "nir_tidy"], "first of its shader"),
        (["--mesa", "table.json", "--pass", "nir_tidi"], "nir_tidy"),
        (["--mesa", "table.json", "--pass", "nir_late"], "no change by nir_late"),
    ],
)
def test_bad_questions(why, nirls, options, reason):
    why("32 %3 = ftrunc %1", "32 %3 = fceil %1")
    result = nirls("why", "a.log", *options)
    assert result.returncode == 2
    assert reason in result.stderr


def test_blame_names_the_wrong_rule_and_not_the_others(nirls, write, tmp_path):
    write_table(tmp_path, nir_tidy=RULES)
    before = body("32 %3 = fcos %1; 32 %4 = ftrunc %3; 32 %5 = fmul %4, %2")
    after = "32 %6 = fabs %1; 32 %3 = fcos %6; 32 %4 = %s %3; 32 %5 = fmul %4, %2"
    write("a.log", passes(nir_first=before, nir_tidy=body(after.replace("%s", "fceil"))))
    options = "--behaviour", "--mesa", "table.json"
    (found,) = nirls.json("blame", "a.log", *options)
    assert [each["index"] for each in found["rules"]] == [3]
    assert (
        f"{SOURCE}:4: rule 3: ('ftrunc', a) -> ('fceil', a) if up" in nirls("blame", "a.log", *options).stdout
    )
    write("a.log", passes(nir_first=before, nir_tidy=body(after.replace("%s", "fexp2"))))
    assert "no rule of the table makes this change" in nirls("blame", "a.log", *options).stdout


def test_diff_shows_the_rules_beside_the_lines(why, nirls, tmp_path):
    why("32 %3 = ftrunc %1", "32 %3 = fceil %1")
    rows = nirls("diff", "a.log", "--dump", 2, "--mesa", "table.json").stdout.splitlines()
    assert "-    32 %3 = ftrunc %1  // rule 3" in rows
    assert rows[-1] == f"{tmp_path}/mesa/{SOURCE}:4: rule 3: ('ftrunc', a) -> ('fceil', a) if up"
    assert "rule" not in nirls("diff", "a.log", "--dump", 2).stdout
