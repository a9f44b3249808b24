"""The checks of Mesa's validator that concern rarer instructions, each beside a line that passes it."""

import json
from importlib.resources import files

import pytest

from ir.marked import findings_of
from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import Table, shipped
from nirls_ir.text.change import change_between
from nirls_ir.text.document import Document
from nirls_ir.validate.driver import validate

SHADER = """shader: MESA_SHADER_{stage}
{header}
decl_var image INTERP_MODE_NONE none r32_float image2D[2] floats (0, 0, 0)
decl_function fold (32, 32, 32)
decl_function main () {attributes}
impl main {{
block b0:
32 %0 = load_const (0x00000000)
32x2 %2 = undefined
32x4 %4 = undefined
1 %5 = undefined
64 %6 = undefined
32 %7 = deref_var &floats (image image2D[2])
32 %8 = deref_array &(*%7)[0] (image image2D)
{body}
block b1:
}}
"""
MESA_26_1 = pinned(shipped("26.1"))
STORE = "@store_output (%0, %0) (wrmask=x, component=0, src_type=float32, io location={} slots=1 {})"
TEXTURE = "32x{} %9 = (float32){}, 0 (texture), {}"
CAST = "32 %9 = deref_var &h ({}_heap uint)\n32 %10 = deref_cast (uint *)%9 ({{}} uint) (align_mul=0)"


def found(body="", opinfo=MESA_26_1, stage="VERTEX", header="", attributes="(entrypoint)"):
    text = SHADER.format(stage=stage, header=header, body=body, attributes=attributes)
    return [diagnostic for *_, diagnostic in findings_of(text, opinfo)]


def codes(*arguments, **keywords):
    return [diagnostic.code for diagnostic in found(*arguments, **keywords)]


@pytest.mark.parametrize(
    ("body", "right", "wrong", "code"),
    [
        ("32 %9 = deref_var &b (shared bf16vec4)\n{} %10 = @load_deref (%9)", "16x4", "32x4", "bit-size"),
        ("32 %9 = deref_var &b (shared e5m2_t)\n{} %10 = @load_deref (%9)", "8", "16", "bit-size"),
        ("cmat_call_reduce fold {}", "%0, %0", "%0, %0, %0", "call"),
        ("cmat_call_per_element fold {}", "%0, %2, %0", "%0, %0", "call"),
        (CAST.format("sampler"), "uniform", "ssbo", "deref"),
        (CAST.format("resource"), "ssbo", "shared", "deref"),
        (
            "32 %9 = deref_var &v ({0} vec4)\n32 %10 = deref_array &(*%9)[0] ({0} float)",
            "ubo",
            "constant",
            "deref",
        ),
        (
            "32 %9 = @image_atomic (%0, %4, %0, %0) (format={}, atomic_op=iadd)",
            "r32_uint",
            "none",
            "intrinsic-index",
        ),
        (
            "32 %9 = @image_deref_atomic (%8, %4, %0, %0) (format=none, atomic_op={})",
            "fadd",
            "iadd",
            "intrinsic-index",
        ),
        ("32 %9 = @load_global_nv (%6, {}) (base=0)", "%5", "%0", "bit-size"),
        ("{} %9 = @load_attribute_pan (%0, %0, %0) (base=0)", "16", "1", "bit-size"),
        (
            "32 %9 = @convert_alu_types (%0) (src_type=int32, dest_type={})",
            "float32",
            "float",
            "intrinsic-index",
        ),
        ("@store_output (%0, %0) (src_type={})", "uint32", "invalid", "intrinsic-index"),
        ("1 %9 = @addr_mode_is (%6) (mem_modes={})", "shared", "0", "intrinsic-index"),
        (
            "32 %9 = @ssbo_atomic (%0, %0, %0) (align_mul=4, align_offset=0, offset_shift={})",
            "2",
            "3",
            "intrinsic-index",
        ),
        (
            "@store_per_primitive_output (%2, %0, %0) (component={}, io location=0 slots=1)",
            "2",
            "3",
            "component-count",
        ),
        ("32 %9 = @load_input_vertex (%0, {}) (io location=0 slots=1)", "%0", "%8", "intrinsic-index"),
        (STORE.format("{}", "no_varying"), "VARYING_SLOT_POS", "VARYING_SLOT_VAR0", "intrinsic-index"),
        (
            STORE.format("{}", "no_sysval_output"),
            "VARYING_SLOT_LAYER",
            "VARYING_SLOT_PSIZ",
            "intrinsic-index",
        ),
        (
            STORE.format("VARYING_SLOT_VAR0", "no_varying, xfb({})"),
            "component=0 buffer=0 offset=0",
            "",
            "intrinsic-index",
        ),
        (STORE.format("0", "gs_streams(x={} y=0 z=0 w=0)"), "0", "1", "intrinsic-index"),
        (STORE.format("0", "{}"), "mediump", "high_dvec2", "intrinsic-index"),
        (STORE.format("0", "{}"), "mediump", "explicit_strict", "intrinsic-index"),
        (STORE.format("0", "{}"), "coherent no_validate", "coherent", "intrinsic-index"),
        (TEXTURE.format("{}", "descriptor_amd ", "2D"), "8", "4", "component-count"),
        (TEXTURE.format("{}", "lod_bias ", "2D"), "1", "4", "component-count"),
        (TEXTURE.format(4, "txf %2 (coord), %0 (lod)", "{}"), "Subpass", "Subpass-MSAA", "texture"),
        (TEXTURE.format(4, "txf_ms %2 (coord)", "{}"), "Subpass-MSAA", "External", "texture"),
        (TEXTURE.format(4, "{} %0 (bias)", "2D"), "tg4", "hdr_dim_nv", "texture"),
        (TEXTURE.format(4, "{} %2 (box_size)", "2D"), "box_filter_qcom", "tex", "texture"),
        (TEXTURE.format(4, "{} %2 (coord), implicit lod", "2D"), "tg4", "tex", "texture"),
        (TEXTURE.format(4, "tex {} (texture_2_deref)", "2D"), "%8", "%0", "texture"),
        (
            "32 %10 = @deref_texture_src ({})\n"
            + TEXTURE.format(4, "tex %10 (texture_deref_intrinsic)", "2D"),
            "%8",
            "%0",
            "texture",
        ),
        ("{}x4 %9 = (float)tex %2 (coord), 0 (texture), 2D", "32", "16", "bit-size"),
        # etnaviv packs a level or a comparator into the coordinate.
        (TEXTURE.format(4, "txf %4 (coord){}", "2D"), "", ", %0 (lod)", "component-count"),
        (
            TEXTURE.format(1, "txd %4 (coord), %4 (ddx), %4 (ddy){}", "2D"),
            "",
            ", %0 (comparator)",
            "component-count",
        ),
    ],
)
def test_an_instruction(body, right, wrong, code):
    assert (codes(body.format(right)), codes(body.format(wrong))) == ([], [code])


def test_a_tessellation_control_shader_may_keep_an_output_to_itself():
    assert codes(STORE.format("VARYING_SLOT_VAR0", "no_varying"), stage="TESS_CTRL") == []


def test_a_mode_belongs_to_some_stages():
    header = "decl_var task_payload INTERP_MODE_NONE none uint count"
    assert (codes(header=header, stage="MESH"), codes(header=header)) == ([], ["variable"])


def test_a_compact_input_has_a_dimension_for_the_vertices():
    header = "decl_var shader_in INTERP_MODE_NONE none float[3][2] clip (0, 0, 0) compact"
    assert (codes(header=header, stage="GEOMETRY"), codes(header=header)) == ([], ["variable"])


def test_only_the_entry_point_has_a_preamble():
    assert (codes("preamble fold"), codes("preamble fold", attributes="")) == ([], ["call"])


@pytest.mark.parametrize(
    ("api", "largest", "smallest", "is_sound"),
    [(64, 64, 32, True), (32, 64, 32, False), (0, 256, 1, False), (0, 32, 64, False), (0, 32, 0, False)],
)
def test_subgroup_sizes(api, largest, smallest, is_sound):
    header = f"api_subgroup_size: {api}\nmax_subgroup_size: {largest}\nmin_subgroup_size: {smallest}"
    assert codes(header=header) == ["shader-info"] * (not is_sound)


def test_an_atomic_needs_a_format_on_itself_or_on_its_variable():
    body = "32 %9 = @image_deref_atomic (%8, %4, %0, %0) (format=none, atomic_op=fadd)"
    text = SHADER.format(stage="COMPUTE", header="", body=body, attributes="").replace("r32_float", "none")
    assert [each.code for each in validate(Document(text).dumps[0].shader).errors] == ["intrinsic-index"]


def test_editing_a_chain_rechecks_what_hangs_on_it():
    body = "32 %9 = @image_deref_atomic (%8, %4, %0, %0) (format=none, atomic_op=iadd)"
    text = SHADER.format(stage="COMPUTE", header="", body=body, attributes="")
    before = Document(text).dumps[0].shader
    after = Document(text.replace("&floats", "&others")).dumps[0].shader
    assert len(validate(before).errors) == 1
    assert validate(before).after(change_between(before, after)).errors == []


@pytest.mark.parametrize(
    ("version", "expected"), [("25.3", []), ("26.1.2", ["intrinsic-index"]), ("27.0", ["intrinsic-index"])]
)
def test_an_imported_table_gets_the_checks_of_its_version(version, expected):
    rows = json.loads(files("nirls_ir.opinfo").joinpath("tables/26.1.json").read_text())
    table = Table.from_json("mine", json.dumps(rows | {"version": version}))
    assert codes(STORE.format("VARYING_SLOT_VAR0", "no_varying"), pinned(table)) == expected


OTHER_RELEASE = """32 %9 = @load_frag_coord_yz
32 %10 = fmadx %0, %0, %0
32 %11 = @load_global_amd (%6, %0, %0)
32 %12 = @load_sample_pos_from_id (%0, %0)
32 %13 = @load_ssbo (%0, %0, %0) (access=none, brand_new_index=1)"""


def test_what_may_be_another_release_is_said_once_with_no_guess():
    (only,) = found(OTHER_RELEASE, None)
    assert (only.code, only.severity, only.fix, len(only.related)) == ("other-release", "info", None, 4)
    assert "import-mesa" in only.message
    assert "did you mean" not in only.message


def test_a_pinned_release_is_taken_at_its_word():
    assert codes(OTHER_RELEASE) == ["unknown-opcode"] * 2 + ["source-count"] * 3


def test_a_common_intrinsic_is_checked_beside_an_unknown_one():
    assert codes("32 %9 = @load_novelty\n32 %10 = @load_ubo (%0)", None) == ["other-release", "source-count"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("32 %9 = fsqtr %0", "did you mean `fsqrt`?"),
        ("32 %9 = fsqr %0", "did you mean `fsqrt`?"),
        ("32 %9 = @load_inpt (%0)", "did you mean `load_input`?"),
        ("32 %9 = @load_shated (%0)", "did you mean `load_shared`?"),
        ("32 %9 = @load_uboo (%0, %0)", "did you mean `load_ubo`?"),
        ("32 %9 = @load_ssbo (1, 16) (access=none)", "a value such as %3, not `1`"),
        ("@demote_if (true)", "a value such as %3, not `true`"),
        ("%9 = fadd %0, %0\n32 %10 = fneg %9", "expected the result's size"),
    ],
)
def test_a_slip_of_the_hand_is_named(body, words):
    (only,) = found(body, None)
    assert words in only.message
