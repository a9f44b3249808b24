# ruff: noqa: E501
import random
import re
from pathlib import Path

import pytest

from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax import shapes
from nirls_ir.syntax.lines import read_line

FIXTURES = Path(__file__).parent.parent / "fixtures"
V, S = n.Def, n.Source

LINES = {
    "div r0.xy = mov ssa_1": n.Alu(n.Register("r0", None, (0, 1)), "mov", (S("ssa_1"),)),
    "decl_reg vec4 16 con r0[2]": n.RegisterDecl("r0", 16, 4, 2),
    "decl_reg x3  32 r1": n.RegisterDecl("r1", 32, 3, 0),
    "@store_preamble_dynamic (%1, %2))": n.Intrinsic(None, "store_preamble_dynamic", (S("%1"), S("%2"))),
    "@store_preamble_dynamic (%1, %2) (class=image)": n.Intrinsic(
        None, "store_preamble_dynamic", (S("%1"), S("%2")), (("preamble_class", "image"),)
    ),
    "32 %0 = load_const (0xffc00000 = -nan(ind))": n.Constant(V("%0", 32), (0xFFC00000,), (("-nan(ind)",),)),
    "32 %0 = load_const (0x3fc00000 = 1,500000)": n.Constant(V("%0", 32), (0x3FC00000,), (("1.500000",),)),
    "16x3 %0 = load_const (1.0, -1, 2)": n.Constant(V("%0", 16, 3), (0x3C00, 0xFFFF, 2), ((), (), ())),
    "32 %1 = fneg %0 (nan(snan), 0,500000).y  <-- here": n.Alu(
        V("%1", 32), "fneg", (S("%0", (1,), inline=("nan(snan)", "0.500000")),)
    ),
    "32 %0 = deref_var &amp;s (function_temp )": n.Deref(V("%0", 32), "var", (), ("function_temp",), "", "", "s"),
    "call <A as B>::f r0 %1, abs %2": n.Call("call", "<A as B>::f", (S("%1"), S("%2")), words="r0"),
    "impl run::{closure#0} {": n.Impl("run::{closure#0}"),
    "decl_function  (2 params)": n.FunctionDecl("(null)", 2, None),
    "decl_var  INTERP_MODE_NONE int compact": n.Variable("compact", "", "int", ("INTERP_MODE_NONE",)),
    "* preds: block_0 block_4 *": n.Edges(("block_0", "block_4"), None),
    "div 16x2 %7 = iadd.nsw.nuw %1.zw, %2 (0x1, 0x2).yx": n.Alu(
        V("%7", 16, 2, "div"), "iadd", (S("%1", (2, 3)), S("%2", (1, 0), inline=("0x1", "0x2"))), flags=("nsw", "nuw")
    ),
    "32 %1 = fmul %0.p, %0.a // exact, preserve:sz,nan": n.Alu(
        V("%1", 32), "fmul", (S("%0", (15,)), S("%0", (0,))), controls=("exact", "sz", "nan")
    ),
    "vec2 32 con ssa_3 = ffloor!.sat -abs(r1[2 + ssa_0].xy)": n.Alu(
        V("ssa_3", 32, 2, "con"), "ffloor", (S("r1", (0, 1), True, True, n.Element(2, "ssa_0")),), True, ("sat",)
    ),
    "r4.xw = imov /* name */ ssa_9.xx": n.Alu(n.Register("r4", None, (0, 3)), "imov", (S("ssa_9", (0, 0)),)),
    "32 %4.out.tint = undefined": n.Undefined(V("%4", 32, debug_name="out.tint")),
    "vec1 64 ssa_0 = load_const (0x      1f /* 0.000000 */)": n.Constant(V("ssa_0", 64), (31,), (("0.000000",),)),
    "8x2 %0 = load_const (0xff, 0x01) = (-1, +1) = (255, 1)": n.Constant(
        V("%0", 8, 2), (255, 1), (("-1", "255"), ("+1", "1"))
    ),
    "1x2 %0 = load_const (true, false)": n.Constant(V("%0", 1, 2), (1, 0), ((), ())),
    "32 %0 = @load_vertex_id": n.Intrinsic(V("%0", 32), "load_vertex_id", ()),
    "@store_output (%1, %2) (wrmask=xy, io location=4 slots=1 gs_streams(x=0 y=1), xfb())  // c": n.Intrinsic(
        None,
        "store_output",
        (S("%1"), S("%2")),
        (("write_mask", "xy"), ("io_semantics", "location=4 slots=1 gs_streams(x=0 y=1)"), ("io_xfb", "")),
    ),
    "@cmat_copy (%1) (coopmat<float, Subgroup, 8, 8, A>, mask=((id & 3) | 4) ^ 1) (pass_flags: 0x1)": n.Intrinsic(
        None, "cmat_copy", (S("%1"),), (("", "coopmat<float, Subgroup, 8, 8, A>"), ("mask", "((id & 3) | 4) ^ 1"))
    ),
    "intrinsic emit_vertex () (-1) /* stream-id=-1 */": n.Intrinsic(
        None, "emit_vertex", (), (("stream_id", "-1"),), (-1,)
    ),
    "intrinsic store_var (ssa_1) (a[2].b) (3)": n.Intrinsic(None, "store_var", (S("ssa_1"),), (), (3,), ("a[2].b",)),
    "32x4 %3 = (uint32)tg4 %1 (0x0) (coord), 2 (gather_component), sampler non-uniform, 2D": n.Texture(
        V("%3", 32, 4),
        "tg4",
        (S("%1", inline=("0x0",)),),
        ("coord",),
        "uint32",
        (("gather_component", "2"), ("", "sampler non-uniform"), ("", "2D")),
    ),
    "vec4 32 ssa_2 = txl ssa_1 (coord), 0 (texture) 1 (sampler),": n.Texture(
        V("ssa_2", 32, 4), "txl", (S("ssa_1"),), ("coord",), None, (("texture", "0"), ("sampler", "1"))
    ),
    "32 %0 = deref_var &packed:a[0],b.x@2 (shader_in highp vec4[2]#1)": n.Deref(
        V("%0", 32), "var", (), ("shader_in",), "vec4[2]", "highp", "packed:a[0],b.x@2"
    ),
    "64 %2 = deref_ptr_as_array &(*%1)[-3] (shared|global uint)  (in bounds)  // &x[-3]": n.Deref(
        V("%2", 64), "ptr_as_array", (S("%1"),), ("shared", "global"), "uint", "", subscript=-3, in_bounds=True
    ),
    "32 %2 = deref_array &(*%1)[*] (ssbo S)": n.Deref(V("%2", 32), "wildcard", (S("%1"),), ("ssbo",), "S", ""),
    "32 %2 = deref_struct &%1->m (ubo mat4)": n.Deref(V("%2", 32), "struct", (S("%1"),), ("ubo",), "mat4", "", "m"),
    "vec1 64 ssa_2 = deref_cast (S *)ssa_1 (global S)  /* ptr_stride=4, align_mul=8 */": n.Deref(
        V("ssa_2", 64), "cast", (S("ssa_1"),), ("global",), "S", "", indices=(("ptr_stride", "4"), ("align_mul", "8"))
    ),
    "1 %5 = phi b1: %2 (true), b3: %4": n.Phi(V("%5", 1), (S("%2", inline=("true",)), S("%4")), ("b1", "b3")),
    "call mix(vf4;f1; (indirect %1) %2, weight %3": n.Call("call", "mix(vf4;f1;", (S("%1"), S("%2"), S("%3")), True),
    "goto block_2 if ssa_1 else block_3": n.Jump("goto", (S("ssa_1"),), ("block_2", "block_3")),
    "halt": n.Jump("halt"),
    "32 %3 = %1; *%0 = %2": n.ParallelCopy(
        ((V("%3", 32), S("%1")), (n.Handle(S("%0")), S("%2"))), (S("%1"), S("%0"), S("%2"))
    ),
    "con block b2:  // preds: b0 b1, succs: b3": n.Label("b2", n.Edges(("b0", "b1"), ("b3",)), "con"),
    "if %1  // don't flatten {": n.If((S("%1"),)),
    "if ssa_1 /* flatten */ {": n.If((S("ssa_1"),)),
    "div loop  // unroll {": n.Brace("loop"),
    "} continue {": n.Brace("continue"),
    "ray queries: 0": n.Field("ray queries", "0"),
    "decl_reg vec2 16 r3[4]": n.RegisterDecl("r3", 16, 2, 4),
    "decl_var image INTERP_MODE_NONE writeonly r32_uint highp uimage2D out (0, 1, 2)": n.Variable(
        "out", "image", "uimage2D", ("INTERP_MODE_NONE", "writeonly", "r32_uint", "highp"), ("0", "1", "2")
    ),
    "decl_var  INTERP_MODE_NONE none int[1] table = { { 0x1 } }": n.Variable(
        "table", "", "int[1]", ("INTERP_MODE_NONE", "none"), (), "{ { 0x1 } }"
    ),
    "decl_function f (32 return, 16x2 x) (inline)": n.FunctionDecl(
        "f", 2, (n.Parameter(32, 1, "return"), n.Parameter(16, 2, "x")), ("inline",)
    ),
    "decl_function main returning void": n.FunctionDecl("main", None, None),
}  # fmt: skip


@pytest.mark.parametrize(("text", "node"), LINES.items())
def test_a_line_is_understood(text, node):
    assert (type(read_line(text).node), read_line(text).node) == (type(node), node)


def test_a_note_and_a_comment_are_kept_apart_from_the_instruction():
    statement = read_line("32 %1 = fneg %0 // exact // why error: a == b (file.c:1)").statement
    assert (statement.node.controls, statement.comment, statement.note) == (
        ("exact",),
        "// why",
        "a == b (file.c:1)",
    )


def test_no_pattern_has_a_possessive_group():
    """Python 3.11.0 to 3.11.4, Debian 12's among them, match those wrongly."""
    sources = [path for path in Path(n.__file__).parents[1].rglob("*") if path.suffix in (".py", ".lark")]
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text())] == []


def test_spans_are_exact():
    line = read_line("\tvec2 32 ssa_10 = fadd  -abs(ssa_1.xy),  ssa_222")
    parts = [("dest", 0), ("opcode", 0), ("source", 0), ("source", 1), ("swizzle", 0)]
    assert [line.text[slice(*line.span(*part))] for part in parts] == [
        "vec2 32 ssa_10", "fadd", "-abs(ssa_1.xy)", "ssa_222", ".xy",
    ]  # fmt: skip


def test_a_name_inside_a_variable_is_not_a_value():
    first, second = (
        read_line(f"vec1 32 ssa_0 = deref_var &ssa_{number} (uniform float)") for number in (1, 2)
    )
    assert (first.uses, second.uses) == (("&ssa_1",), ("&ssa_2",))


@pytest.mark.parametrize(
    "text", ["32 %1 = fneg " + "(" * 5000, "9" * 5000 + " %1 = undefined", "a" * MAX_LINE_LENGTH + " "]
)
def test_absurd_lines_are_broken_lines(text):
    assert isinstance(read_line(text).node, n.Broken)
    assert read_line(text).expected


def test_a_line_read_through_its_form_names_what_parsing_it_names():
    rng = random.Random(1)
    texts = [
        *LINES,
        *(line for path in sorted(FIXTURES.glob("*.nir")) for line in path.read_text().split("\n")),
    ]
    for text in texts * 3:
        line = read_line(re.sub(r"(%|ssa_)\d+", lambda found: f"{found[1]}{rng.randrange(4) ** 7}", text))
        sources = [source.name for source in getattr(line.node, "sources", ())]
        assert list(line.uses[: len(sources)]) == sources
        if isinstance(dest := getattr(line.node, "dest", None), n.Def):
            assert line.defines == dest.name


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("1 %1 = inot %0 (true).x", "1 %1 = inot %0 (true, false, true).x"),
        (
            "32 %1 = deref_var &packed:a (shader_in vec4)",
            "32 %1 = deref_var &packed:a[1].x,b (shader_in vec4)",
        ),
        (
            "decl_var INTERP_MODE_NONE none vec2 v = { 1.0 }",
            "decl_var INTERP_MODE_NONE none vec2 v = { -1.0, 2.0 }",
        ),
    ],
)
def test_a_longer_list_needs_no_other_run_of_the_grammar(short, long, monkeypatch):
    kind = type(read_line(short).node)
    monkeypatch.setattr(shapes._shapes, "_compute", None)
    assert type(read_line(long).node) is kind is not n.Broken
