import pytest

from algebraic.tables import write_table
from logs.builders import dump, program, shader_of
from nirls_ir.validate.driver import validate
from nirls_ir.verify.search import verify
from nirls_passes.algebraic.applying import rules_pass
from nirls_passes.algebraic.table import ListedRule
from nirls_passes.driver import lower
from shaders import generate

RIGHT_RULES = [
    "(('iadd', ('ineg', a), b), ('inot', ('iadd', a, ('inot', b))))",
    "(('iadd', a, '#b'), ('isub', ('isub', a, 3), ('isub', -3, b)))",
    "(('ineg', a), ('inot', ('iadd', a, -1)))",
    "(('iand', a, b), ('ixor', ('ior', a, b), ('ixor', b, a)))",
    "(('imax', a, b), ('inot', ('imin', ('inot', a), ('inot', b))))",
    "(('bcsel', a, b, c), ('bcsel', ('ixor', a, True), c, b))",
    "(('flt', a, b), ('flt', ('fmul', b, -1.0), ('fneg', a)))",
    "(('fadd', a, ('fneg', b)), ('fsub', a, ('fmul', 1.0, b)))",
    "(('fmul', a, b), ('!fmul', ('fneg', b), ('fneg', a)))",
    "(('b2f', 'a@1'), ('bcsel', ('inot', a), 0.0, 1.0))",
    "(('vec2', a, b), ('mov', ('vec2', a, b)))",
    "(('mov', a), a)",
]


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_right_rules_give_a_valid_shader_that_computes_the_same(seed, old):
    before = shader_of(generate(seed, old))
    lowered = lower(before, [rules_pass(list(map(ListedRule, RIGHT_RULES)), (), repeats=False)] * 2)
    after = shader_of("".join(lowered.shader.rows))
    assert lowered.edits
    assert not validate(after).errors
    verdict = verify(before, after, inputs=6)
    assert not verdict.counterexample, verdict.summary


def patch(nirls, write, lines, *options):
    """The lines that go and come."""
    write("a.nir", dump(body=program(*lines.split("; "))))
    result = nirls("lower", "a.nir", "--diff", *options)
    assert result.returncode == 0, result.stderr
    return [" ".join(row.split()) for row in result.stdout.splitlines()[2:] if row[0] in "+-"]


def test_a_rule_keeps_the_name_and_the_controls_and_clears_up(nirls, write):
    rule = "(('fcos', ('fneg', a)), ('fcos', ('fabs', a)))"
    assert patch(
        nirls, write, "32 %3 = fneg %1 // preserve:nan; 32 %4 = fcos %3 // exact", "--rule", rule
    ) == [
        "- 32 %3 = fneg %1 // preserve:nan",
        "- 32 %4 = fcos %3 // exact",
        "+ 32 %5 = fabs %1 // exact, preserve:nan",
        "+ 32 %4 = fcos %5 // exact, preserve:nan",
    ]


def test_swizzles_in_a_replacement(nirls, write):
    rule = "(('fdot2', a, b), ('ffma', 'a.y', 'b.y', ('fmul', 'a.x', 'b.x')))"
    lines = "32x4 %3 = @load_frag_coord; 32 %4 = fdot2 %3.wz, %3.xy"
    assert patch(nirls, write, lines, "--rule", rule)[1:] == [
        "+ 32 %5 = fmul %3.w, %3.x",
        "+ 32 %4 = ffma %3.z, %3.y, %5",
    ]


def test_a_fragment_keeps_the_name_of_what_is_replaced(nirls):
    result = nirls("lower", "-", "--rule", "(('imin', a, a), a)", input="32 %2 = imin %1, %1\n")
    assert result.stdout == "32 %2 = mov %1\n"


def test_a_rule_waits_for_its_option(nirls, write):
    rule = "(('fcos', a), ('fcos', ('fabs', a)), 'options->even_cos')"
    assert not patch(nirls, write, "32 %3 = fcos %1", "--rule", rule)
    assert "only if even_cos" in nirls("lower", "a.nir", "--rule", rule).stderr
    assert patch(nirls, write, "32 %3 = fcos %1", "--rule", rule, "--option", "even_cos")


@pytest.fixture
def table(tmp_path):
    return write_table(
        tmp_path,
        nir_early=[
            "(('fcos', a), ('fcos', ('fabs', a)))",
            "(('fcos', a), ('fsin', ('fsub', 1.5, a)), 'options->no_cos')",
            "(('fsin', a), ('fcos', ('fsub', 1.5, a)), 'options->no_sin')",
        ],
        nir_late=["(('fsub', a, b), ('ffma', b, -1.0, a), '(options->float_mask & no_sub) != 0')"],
        a_driver=["(('fsin', a), a, 'options->no_cos')"],
    )


def test_options_turn_on_the_core_rules_that_need_them_and_no_others(nirls, write, table):
    rows = patch(nirls, write, "32 %3 = fcos %1", "--mesa", table, "--option", "no_cos,no_sub")
    assert [row.split()[4] for row in rows[1:]] == ["load_const", "load_const", "ffma", "fsin"]


@pytest.mark.parametrize(
    ("options", "code", "reason"),
    [
        (["--option", "no_cos"], 2, "nirls import-mesa"),
        (["--mesa", "table.json", "--option", "no_cso"], 2, "no_cos"),
        (["--mesa", "table.json", "--option", "no_cos,no_sin"], 1, "undo each other"),
        (["--rule", "(('fcos(is_lucky)', a), a)"], 2, "is_lucky"),
        (["--rule", "(('fcos', a), ('fcoss', a))"], 2, "no opcode `fcoss`"),
        (["--rule", "__import__('os').remove('a.nir')"], 2, "cannot read the rule"),
        (["--rule", "(('fcos', a), ('fsin', a))", "--verify"], 1, ""),
    ],
)
def test_what_goes_wrong_changes_nothing(nirls, write, table, options, code, reason):
    text = dump(body=program("32 %3 = fcos %1"))
    path = write("a.nir", text)
    result = nirls("lower", "a.nir", "--in-place", *options)
    assert (result.returncode, path.read_text()) == (code, text)
    assert reason in result.stderr


def test_sizes_that_only_the_replacement_rules_out_are_named(nirls, write):
    write("a.nir", dump(body=program("32 %3 = fsat %1")))
    result = nirls("lower", "a.nir", "--rule", "(('fsat', a), ('f2f16', a))")
    assert "the replacement needs `a` to have 16 bits" in result.stderr
