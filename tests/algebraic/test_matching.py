import pytest

from logs.builders import dump, program
from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped
from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics.evaluate import Program
from nirls_ir.semantics.expr import U32, const
from nirls_ir.text.document import Document
from nirls_passes.algebraic.expressions import RuleError, Variable
from nirls_passes.algebraic.proving.assumptions import assumption
from nirls_passes.algebraic.searching import Search
from nirls_passes.algebraic.source_conditions import SOURCE_CONDITIONS

ONE, EIGHT = "32 %8 = load_const (0x3f800000)", "32 %8 = load_const (0x00000008)"
VECTOR = "32x4 %7 = @load_frag_coord"


def found(pattern, lines, release="26.1", header="", is_fragment=False):
    """The variables of each match, where %1 and %2 are inputs and the last line's value is stored."""
    text = lines if is_fragment else dump(body=program(*lines.split("; ")), header=header)
    (only,) = Document(text).dumps
    return [each.variables for each in Search(pattern, pinned(shipped(release))).in_dump(only)]


@pytest.mark.parametrize(
    ("pattern", "lines", "variables"),
    [
        ("('fadd', ('fsin', a), b)", "32 %3 = fsin %1; 32 %4 = fadd %2, %3", {"a": "%1", "b": "%2"}),
        ("('fsub', ('fsin', a), b)", "32 %3 = fsin %1; 32 %4 = fsub %2, %3", None),
        ("('ffma', a, b, 1.0)", f"{ONE}; 32 %4 = ffma %8, %1, %2", None),
        ("('ffma', a, 1.0, b)", f"{ONE}; 32 %4 = ffma %8, %1, %2", {"a": "%1", "b": "%2"}),
        ("('fmax', a, a)", f"{VECTOR}; 32 %4 = fmax %7.y, %7.y", {"a": "%7.y"}),
        ("('fmax', a, a)", f"{VECTOR}; 32 %4 = fmax %7.y, %7.z", None),
        ("('fcos', ('fsin', a))", f"{VECTOR}; 32x2 %3 = fsin %7.wz; 32 %4 = fcos %3.y", {"a": "%7.z"}),
        ("('ineg', ('unpack_32_2x16.y', a))", "16x2 %3 = unpack_32_2x16 %1; 16 %4 = ineg %3.y", {"a": "%1"}),
        ("('ineg', ('unpack_32_2x16.y', a))", "16x2 %3 = unpack_32_2x16 %1; 16 %4 = ineg %3.x", None),
        ("('ineg', ('unpack_32_2x16', a))", "16x2 %3 = unpack_32_2x16 %1; 16 %4 = ineg %3.y", None),
        ("('f2f', 'a@32')", "16 %3 = f2f16 %1", {"a": "%1"}),
        ("('f2f', 'a@64')", "16 %3 = f2f16 %1", None),
        ("('fsin@16', a)", "32 %3 = fsin %1", None),
        ("('iadd', '#a', b)", f"{EIGHT}; 32 %3 = iadd %1, %8", {"a": "%8", "b": "%1"}),
        ("('iadd', '#a', b)", "32 %3 = iadd %1, %2", None),
        ("('iadd', a, -1)", "32 %8 = load_const (0xffffffff); 32 %3 = iadd %1, %8", {"a": "%1"}),
        ("('fsub', a, 0.0)", "32 %8 = load_const (0x80000000); 32 %3 = fsub %1, %8", None),
        ("('fsub', a, -0.0)", "32 %8 = load_const (0x80000000); 32 %3 = fsub %1, %8", {"a": "%1"}),
        ("(('fsin', a), ('f2f32', ('fsin', ('f2f64', a))))", "16 %3 = f2f16 %1; 16 %4 = fsin %3", None),
    ],
)
def test_shapes(pattern, lines, variables):
    assert found(pattern, lines) == ([variables] if variables else [])


@pytest.mark.parametrize(
    ("pattern", "holding", "failing"),
    [
        ("('fcos', ('fsin(is_used_once)', a))", "", "; 32 %5 = fadd %3, %4"),
        ("('fcos(is_only_used_as_float)', a)", "; 32 %5 = mov %4; 32 %6 = fabs %5", "; 32 %5 = mov %4"),
        ("('fcos(is_only_used_by_fadd)', a)", "; 32 %5 = fneg %4; 32 %6 = fadd %5, %1", "; 32 %5 = fneg %4"),
        ("('fcos(only_lower_16_bits_used)', a)", "; 16 %5 = u2u16 %4", "; 32 %5 = ineg %4"),
    ],
)
def test_conditions_on_uses(pattern, holding, failing):
    lines = "32 %3 = fsin %1; 32 %4 = fcos %3"
    assert found(pattern, lines + holding)
    assert not found(pattern, lines + failing)
    assert not found(pattern, (lines + holding).replace("; ", "\n"), is_fragment=True)


@pytest.mark.parametrize(
    ("condition", "holding", "failing"),
    [
        ("is_pos_power_of_two", 8, 0x80000000),
        ("is_neg_power_of_two", 0xFFFFFFF8, 0x80000000),
        ("is_const_bitmask", 0xFF, 0xFFFFFFFF),
        ("is_const_bfm", 0xFF0, 0xF0F),
        ("is_upper_half_negative_one", 0xFFFF0001, 0xFFFE0000),
        ("is_lower_half_negative_one", 0x1FFFF, 0xFFFE),
        ("is_2x_16_bits", 0x7FFF, 0x8000),
        ("is_unsigned_multiple_of_8", 24, 12),
        ("is_not_const_zero", 1, 0),
    ],
)
def test_conditions_on_constants(condition, holding, failing):
    for value, count in ((holding, 1), (failing, 0)):
        lines = f"32 %8 = load_const ({value:#010x}); 32 %3 = isub %1, %8"
        assert len(found(f"('isub', a, 'b({condition})')", lines)) == count


def test_a_range_is_followed_through_sources():
    lines = "32 %3 = fabs %1; 32 %4 = fmul %2, %2; 32 %5 = fadd %3, %4; 32 %6 = fsub %3, %4; "
    assert found("('fsin', 'a(is_not_negative)')", lines + "32 %7 = fsin %5; 32 %9 = fsin %6") == [
        {"a": "%5"}
    ]


def test_since_26_a_source_counts_as_a_number_unless_nan_must_be_kept():
    pattern = "('fsin', 'a(is_a_number)')"
    assert found(pattern, "32 %3 = fsin %1")
    assert not found(pattern, "32 %3 = fsin %1 // preserve:nan")
    assert not found(pattern, "32 %3 = fsin %1", "25.0")


@pytest.mark.parametrize(
    ("pattern", "inner", "outer", "matches"),
    [
        ("('~fcos', ('fsin', a))", "", "", True),
        ("('~fcos', ('fsin', a))", "no-transform", "", False),
        ("('~fcos', ('fsin', a))", "", "preserve:sz,inf,nan", True),
        ("('fcos', ('~fsin', a))", "", "exact", True),
        ("('fcos(contract)', ('fsin', a))", "no-reassoc", "", True),
        ("('fcos(contract)', ('fsin', a))", "no-contract", "", False),
        ("('fcos(nsz)', ('fsin', a))", "preserve:sz", "preserve:nan", True),
        ("('fcos(nsz)', ('fsin', a))", "", "preserve:sz", False),
    ],
)
def test_float_controls_of_26(pattern, inner, outer, matches):
    lines = f"32 %3 = fsin %1{inner and ' // '}{inner}; 32 %4 = fcos %3{outer and ' // '}{outer}"
    assert bool(found(pattern, lines)) == matches


def test_float_controls_before_26():
    exact, plain = "32 %3 = fsin %1; 32 %4 = fcos! %3", "32 %3 = fsin %1; 32 %4 = fcos %3"
    assert not found("('fcos', ('~fsin', a))", exact, "25.0")
    assert found("ignore_exact('fcos', ('~fsin', a))", exact, "25.0")
    assert found("('~fcos', a)", plain, "25.0")
    assert not found("('~fcos', a)", plain, "25.0", header="float_controls_execution_mode: 0x0002\n")


def test_a_condition_on_the_shader_is_answered_from_its_header():
    rule = "(('fsin', a), ('fcos', a), 'options->x && info->stage %s MESA_SHADER_FRAGMENT')"
    assert found(rule % "==", "32 %3 = fsin %1")
    assert not found(rule % "!=", "32 %3 = fsin %1")


@pytest.mark.parametrize("source", ["-ssa_1", "abs(ssa_1)", "r0"])
def test_a_modifier_or_a_register_is_not_matched(source):
    assert found("('fsin', a)", "vec1 32 ssa_2 = fsin ssa_1", "22.3", is_fragment=True)
    assert not found("('fsin', a)", f"vec1 32 ssa_2 = fsin {source}", "22.3", is_fragment=True)


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("('fsin(is_use_once)', a)", "did you mean `is_used_once`"),
        ("('fsin', 'a(is_used_once)')", "an opcode"),
    ],
)
def test_an_unknown_condition_is_refused(pattern, reason):
    with pytest.raises(RuleError, match=reason):
        Search(pattern, None)


EDGES = (0, 1, 2, 3, 24, 32, 0xFF0, 0x7FFF, 0x8000, 0xFFFF, 0x10000, 0xFFFF0000, 0xFFFFC000, 0xFFFFFFF8)
FLOAT_EDGES = (0x3F000000, 0x3F800000, 0x40200000, 0x7F800000, 0x7FC00000, 0x80000000, 0xBF800000, 0xFFFFFFFF)


@pytest.mark.parametrize("release", ["25.0", "26.1"])
@pytest.mark.parametrize("op", ["ineg", "fsin"])
def test_a_constant_matches_only_where_the_prover_assumes_the_condition(op, release):
    """Or else a proved rule could be applied where its proof does not reach."""
    values, controls = EDGES + FLOAT_EDGES, " // preserve:inf,nan" * ((op, release) == ("fsin", "26.1"))
    lines = "; ".join(
        f"32 %{100 + at} = load_const ({value:#010x}); 32 %{200 + at} = {op} %{100 + at}{controls}"
        for at, value in enumerate(values)
    )
    base = "int" if op == "ineg" else "float"
    for name in SOURCE_CONDITIONS:
        for match in found(f"('{op}', '#a({name})')", lines, release):
            channels = [const(values[int(match["a"][1:]) - 100], U32)]
            assumed = assumption(Variable.parse(f"#a({name})"), channels, base, Version.parse(release))
            assert assumed is not None and Program([assumed])([])[0].all(), (name, match)
