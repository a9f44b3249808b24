import math

import pytest

from nirls_ir.opinfo.lookup import for_dialect
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.expressions import RuleError, variables
from nirls_passes.algebraic.options import parse_condition
from nirls_passes.algebraic.rules import parse_rule, parse_search


def sizes_of(text):
    rule = parse_rule(text)
    return rule, BitSizes(rule.search, rule.replace, for_dialect(False))


def test_every_mark_is_read():
    search = parse_search("('~fmul@32(nsz,is_used_once)', ('unpack_64_2x32.y', 'x@64'), '#b@32(is_odd)')")[0]
    unpack, b = search.sources
    assert (search.opcode, search.inexact, search.bit_size) == ("fmul", True, 32)
    assert (search.flags, search.condition, unpack.channel) == ({"nsz"}, "is_used_once", 1)
    assert (b.name, b.is_constant, b.bit_size, b.condition) == ("b", True, 32, "is_odd")
    replace = parse_rule("(('fsum2', a), ('!fadd', 'a.y', 'a.x'))").replace
    assert (replace.exact, [source.swizzle for source in replace.sources]) == (True, [(1,), (0,)])


@pytest.mark.parametrize(
    "text",
    [
        "(('fneg', a), ('fmul', a, -1.0))",
        "   (('fneg', a), ('fmul', a, -1.0)),  # as in a list",
        "('fneg', 'a'), ('fmul', \"a\", -2 / 2)",
        "(('fneg', a),\n ('fmul', a, -1.0), 'true', TestStatus.PASS)\n",
    ],
)
def test_a_rule_is_read_as_people_copy_it(text):
    assert str(parse_rule(text)) == "('fneg', a) -> ('fmul', a, -1.0)"


def test_constants_may_be_worked_out():
    sources = parse_search("('vec4', (1 << 31) - 1, 0.5 / pi, -float('inf'), True)")[0].sources
    assert [source.value for source in sources] == [0x7FFFFFFF, 0.5 / math.pi, -math.inf, True]
    assert parse_rule("(('fneg', a), a, 'true', TestStatus.XFAIL)").is_expected_to_fail


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a rule is"),
        ("('fneg', a)", "a rule is"),
        ("(('fneg', a), a", "brackets do not match"),
        ("((fneg, a), a)", "needs quotes"),
        ("(('fneg', a), b)", "does not bind"),
        ("(a, a), a", "is no opcode|no opcode `a`"),
        ("(('fneg', 'a b'), a)", "is no variable"),
        ("(('fneg', None), a)", "a value is"),
        ("(('fneg', a), a, 1)", "third item"),
        ("(('fneg', a), 1 / 0)", "has no value"),
        ("(('ineg', a), 1 << 64)", "64 bits"),
        ("(('ineg', a), 9 ** 9 ** 9)", "not written out"),
        ("(('fneg', a), __import__('os').getcwd())", "not written out"),
        ("(" * 300 + ")" * 300, "not Python"),
        ("(('fnag', a), a)", "no opcode `fnag`"),
        ("(('fadd', a), a)", "takes 2 sources"),
        ("(('iadd', 'a@16', 'b@32'), a)", "both"),
        ("(('ilt', a, b), ('ieq', 0, 1))", "nothing decides"),
    ],
)
def test_what_is_no_rule_is_refused_with_the_reason(text, message):
    with pytest.raises(RuleError, match=message):
        sizes_of(text)


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("(('fneg', a), a)", [(32, 32), (16, 16), (64, 64)]),
        ("(('ult', 'a@8', 0), False)", [(1, 8)]),
        ("(('flt', a, 0.0), ('flt', 'a@16', 0.0))", [(1, 16)]),
        ("(('i2f', 'a@8'), ('u2f', a))", [(32, 8), (16, 8), (64, 8)]),
    ],
)
def test_the_sizes_at_which_a_rule_matches(text, cases):
    rule, sizes = sizes_of(text)
    a = next(variables(rule.search))
    assert [(case[rule.replace], case[a]) for case in sizes.cases()] == cases
    assert sizes.mismatch is None


def test_a_match_decides_the_sizes_of_the_replacement():
    rule, sizes = sizes_of("(('ishl', a, b), ('imul', a, ('ishl', 1, ('iand', b, 63))))")
    a, _ = rule.search.sources
    one, count = rule.replace.sources[1].sources
    given = sizes.given({rule.search: 16, a: 16})
    assert (given[one], given[count]) == (16, 32)
    assert sizes.given({rule.search: 16, a: 32}) is None


def test_a_replacement_that_narrows_the_search_is_noticed():
    assert "`a` to have 32 bits" in sizes_of("(('ufind_msb', a), ('uclz', a))")[1].mismatch


def test_option_conditions():
    condition = parse_condition("(options->a || !options->b) && (options->flags & F) != 0 && !f(x, (y))")
    assert str(condition) == "(a || !b) && (flags & F) && !f(x, (y))"
    assert list(condition.atoms()) == ["a", "b", "flags & F", "f(x, (y))"]
    known = {"a": True, "flags & F": True}
    assert condition.holds(known.get) is None
    assert condition.holds((known | {"f(x, (y))": False}).get) is True
    assert condition.holds({"flags & F": False}.get) is False
    assert list(parse_condition("!a & b").atoms()) == ["!a & b"]
