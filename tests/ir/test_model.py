"""The IR: what it reads, what it prints, and what it writes back."""

from pathlib import Path
from textwrap import dedent

import pytest

from nirls_ir.compare.comparison import compare
from nirls_ir.diagnostics import Edit
from nirls_ir.model.builder import Builder
from nirls_ir.model.control_flow import Block, If, Loop, enclosing
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import Instr, Unknown
from nirls_ir.model.printer import Printer, print_instr
from nirls_ir.model.query import InstrQuery
from nirls_ir.model.reader import read_shader
from nirls_ir.model.write_back import edits_of, text_of
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.text.document import Document
from nirls_ir.validate.driver import validate
from shaders import generate

FIXTURES = Path(__file__).parent.parent / "fixtures"
OWN_TEXTS = [path.read_text() for path in sorted(FIXTURES.glob("*.nir"))]
OWN_TEXTS += [generate(seed, old) for seed in range(4) for old in (False, True)]


def read(text):
    (dump,) = Document(dedent(text).lstrip("\n")).dumps
    return read_shader(dump.shader)


def fixture(name):
    return read((FIXTURES / name).read_text()).entrypoint


def users(ssa):
    return [use.parent.op for use in ssa.uses]


def test_control_flow_is_a_tree_over_the_blocks():
    main = fixture("new.nir")
    first, loop, last = main.body
    assert (type(first), type(loop), last.name) == (Block, Loop, "b5")
    header, branch, _ = loop.body
    assert isinstance(branch, If) and header.following_if is branch
    assert list(enclosing(branch.then_list[0])) == [branch, loop]
    assert branch.then_list[0].jump.op == "break" and branch.then_list[0].successors == [last]
    assert list(header.phis[0].preds) == header.predecessors


def test_uses_include_phis_conditions_and_constant_indices():
    defs = fixture("new.nir").defs
    assert users(defs["%12"]) == ["phi"]
    assert users(defs["%10"]) == ["if"]
    assert users(defs["%0"]) == ["deref_array"]
    assert defs["%7"].parent.index.constant == (1,)


def test_variables_and_indices_are_decoded():
    main = fixture("new.nir")
    uv = main.defs["%2"].parent.var
    assert (uv.mode, uv.location, uv.components) == ("shader_in", "VARYING_SLOT_VAR0", (0, 1))
    assert uv.type.num_components == 2
    assert main.defs["%5"].parent.dest_type == AluType("float", 32)
    assert main.instrs[-1].indices["write_mask"] == fixture("old.nir").instrs[-1].indices["write_mask"] == 15


def test_a_register_knows_its_reads_and_writes():
    r0 = fixture("old.nir").defs["r0"]
    assert users(r0) == ["fmul"]
    assert [(each.op, each.reg_write.write_mask) for each in r0.writes] == [("mov", None), ("frcp", (0, 2))]
    assert r0.writes[1].srcs[0].negate and r0.writes[1].flags == {"sat"}


def test_a_constant_index_is_the_nearest_constant_in_reach():
    main = read("""
        impl main {
            block b0:
            32 %0 = load_const (0x00000002)
            1  %1 = undefined
            if %1 {
                block b1:
                32 %2 = load_const (0x00000002)
            } else {
                block b2:
            }
            block b3:
            32 %3 = deref_var &a (uniform float[4])
            32 %4 = deref_array &(*%3)[2] (uniform float)
            block b4:
        }
        """).entrypoint
    assert main.defs["%4"].parent.index.ssa is main.defs["%0"]


def test_a_fragment_has_defs_out_of_sight_and_a_broken_line_keeps_its_uses():
    (function,) = read("32x2 %1 = fsqrt %7\n32 %2 = fadd %1.x %1.y\n32 %3 = fnewer %2\n").functions
    assert (function.defs["%7"].parent, function.defs["%7"].num_components) == (None, 2)
    assert [isinstance(each, Unknown) for each in function.instrs] == [False, True, True]
    assert len(function.defs["%1"].uses) == 2


def test_rewriting_uses_edits_only_the_sources():
    shader = read("""
        32 %0 = deref_var &a (uniform float[4][4])
        32 %1 = undefined
        32 %2 = mov %1
        32 %3 = deref_array &(*%0)[%2] (uniform float[4])  // &a[%2]
        32 %4 = deref_array &(*%3)[%1] (uniform float)  // &a[%2][%1]
        32   %5 = fneg %2   // kept
        """)
    (function,) = shader.functions
    move = function.defs["%2"].parent
    Builder(function).before(move).replace(move, function.defs["%1"])
    assert text_of(shader).splitlines()[2:] == [
        "32 %3 = deref_array &(*%0)[%1] (uniform float[4])  // &a[%1]",
        "32 %4 = deref_array &(*%3)[%1] (uniform float)  // &a[%1][%1]",
        "32   %5 = fneg %1   // kept",
    ]


def test_the_builder_infers_sizes_and_a_replacement_keeps_the_name():
    shader = read("16x2  %0 = undefined\n16x2  %1 = fsat! %0.yx\n")
    (function,) = shader.functions
    old = function.instrs[1]
    b = Builder(function).before(old)
    b.replace(old, b.fmin(b.fmax(old.srcs[0], b.imm_float(0.0, 16)), function.defs["%0"]))
    assert list(map(print_instr, function.instrs[1:])) == [
        "16    %2 = load_const (0x0000 = 0.000000)",
        "16x2  %3 = fmax! %0.yx, %2 (0.000000).xx",
        "16x2  %1 = fmin! %3, %0",
    ]
    assert [edit.row for edit in edits_of(shader)] == [1]


def test_each_use_is_its_own_source_however_often_it_was_given():
    (function,) = read("32x2  %0 = undefined\n32x2  %1 = fneg %0\n32x2  %2 = fabs %0\n").functions
    value, neg, last = function.defs["%0"], *function.instrs[1:]
    b, x = Builder(function).before(last), value.channel(0)
    b.fadd(b.fmul(x, x), x)
    b.fmin(value, x)
    assert users(value) == ["fneg", "fabs", "fmul", "fmul", "fadd", "fmin", "fmin"]
    assert x.swizzle == (0,)
    for instr in (neg, neg, last.prev, last):
        instr.remove()
    assert users(value) == ["fmul", "fmul", "fadd"]


def test_rewriting_a_source_of_a_removed_instruction_makes_no_use():
    (function,) = read("32  %0 = undefined\n32  %1 = undefined\n32  %2 = fneg %0\n").functions
    (use,) = function.defs["%0"].uses
    use.parent.remove()
    use.rewrite(function.defs["%1"])
    assert users(function.defs["%0"]) == users(function.defs["%1"]) == []


def check_round_trip(parsed):
    shader = read_shader(parsed)
    instrs = [each for each in shader.instrs if not isinstance(each, Unknown)]
    assert edits_of(shader) == []
    printers = {function: Printer(function) for function in shader.functions}
    afresh = parsed.apply(Edit(each.row, (printers[each.block.function].instr(each),)) for each in instrs)
    assert len(validate(afresh).errors) == len(validate(parsed).errors)
    assert not compare(parsed, afresh).differs
    for each in instrs:
        each.is_changed = True
    assert not compare(parsed, parsed.apply(edits_of(shader))).differs


@pytest.mark.parametrize("text", OWN_TEXTS, ids=range(len(OWN_TEXTS)))
def test_printing_afresh_changes_nothing(text):
    check_round_trip(Document(text).dumps[0].shader)


def test_printing_mesas_dumps_afresh_changes_nothing(shared):
    paths = [
        path for kind in ("shaders/*", "backends/*", "final/*") for path in shared.glob(f"mesa/{kind}/*")
    ]
    for path in sorted(paths)[::12]:
        check_round_trip(Document(path.read_text()).dumps[-1].shader)


QUESTIONS = {
    "its line": lambda instr: instr.op == "fadd",
    "its sources' sizes": lambda instr: [src.bit_size for src in instr.srcs],
    "its producers": lambda instr: [src.constant for src in instr.srcs],
    "its users": lambda instr: instr.dest and sorted(users(instr.dest)),
}


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_a_query_and_an_excerpt_answer_as_the_whole_ir_does(ask):
    for text in OWN_TEXTS:
        shader = read(text)
        expected = {instr.row: ask(instr) for instr in shader.instrs}
        query = InstrQuery(lambda each: isinstance(each, Instr) and ask(each), shader.opinfo)
        assert dict(query.answers(shader.parsed)) == {row: each for row, each in expected.items() if each}
        for row in list(expected)[::5]:
            instr = read_excerpt(shader.parsed, shader.opinfo, [row]).instr_at(row)
            assert isinstance(instr, Instr) and ask(instr) == expected[row]
