import pytest

from ir.marked import check, check_fix, check_main, findings_of, in_main
from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped
from nirls_ir.validate.rules import RULES

DIAMOND = """
1 %0 = undefined
if %0 {{
block b1:
32 %1 = undefined
{then}
}} else {{
block b2:
32 %2 = undefined
}}
block b3:
{after}
"""


def check_diamond(after, then=""):
    return check_main(DIAMOND.format(then=then, after=after))


@pytest.mark.parametrize("code", sorted(RULES.keys() - {"unknown-target"}))
def test_each_rule_flags_its_own_example(code):
    assert [(f.code, f.severity) for *_, f in findings_of(RULES[code].example, allowed=())] == [
        (code, RULES[code].severity)
    ]


def test_a_bad_line_costs_one_finding_and_the_rest_is_still_checked():
    check_main("""
        32 %0 = undefined
        32 %1 = fadd %0,, %0
                        ^ syntax: expected a value such as %3
        32 %2 fneg %1
              ^^^^ syntax: expected `=`
        32 %3 = fadd %1, %2.w
        32 %4 = fneg %0.y
                     ^^^^ swizzle-range
    """)


def test_a_broken_if_does_not_spoil_the_structure():
    check_main("""
        1 %0 = undefined
        if %0 (
              ^ syntax
        block b1:
        } else {
        block b2:
        }
        block b3:
        1 %1 = phi b1: %0, b2: %0
    """)


def test_any_release_is_accepted_unless_one_is_pinned():
    check("32 %0 = undefined\n32 %1 = fddx %0")
    check(
        "32 %0 = undefined\n32 %1 = fddx %0\n        ^^^^ unknown-opcode: Mesa 26.1", pinned(shipped("26.1"))
    )


def test_one_wrong_definition_is_one_finding():
    (finding,) = check_main("""
        32 %0 = undefined
        16 %1 = fadd %0, %0
        ^^^^^ bit-size: make it 32-bit
        32 %2 = fmul %1, %0
        32 %3 = fneg %1
    """)
    assert [related.place.row for related in finding.related] == [2, 4, 5]


def test_the_definition_is_the_related_place():
    (finding,) = check_main("""
        16x2 %0 = undefined
        16 %1 = fneg %0.z
                     ^^^^ swizzle-range
    """)
    assert [related.message for related in finding.related] == ["%0 is defined here as 16x2"]


def test_separate_faults_stay_separate():
    check_main("""
        32x3 %0 = undefined
        32 %1 = flt %0.x, %0.y
        ^^^^^ bit-size: gives a bool1
        32x2 %2 = fdot3 %0, %0
        ^^^^^^^ component-count: gives 1 component
        32x2 %3 = fneg %0
                       ^^ component-count: swizzle of 2 letters
        8 %4 = load_const (0x100)
                           ^^^^^ bit-size
        32x6 %5 = undefined
        ^^^^^^^ component-count
    """)


def test_a_misspelt_value_gets_the_nearest_and_one_finding():
    check_main("""
        32 %123 = undefined
        32 %7 = fneg %1234
                     ^^^^^ undefined-value: did you mean %123?
        32 %8 = fabs %1234
    """)


def test_dominance():
    check_diamond("32 %3 = fneg %1\n             ^^ dominance: every path")
    check_diamond("32 %3 = fneg %2", then="return")
    check_diamond("32 %3 = phi b1: %1, b2: %2")
    check_diamond("32 %3 = phi b1: %1, b2: %1\n                        ^^ dominance: end of b2")


def test_a_value_from_a_loop_is_in_reach_after_it_and_anything_is_in_reach_of_dead_code():
    check_main("""
        loop {
        block b1:
        32 %1 = phi b0: %0, b1: %2
                        ^^ undefined-value
        32 %2 = fneg %1
        }
        block b2:
        32 %3 = fneg %2
    """)


def test_an_if_condition_is_a_scalar_use():
    check_main("""
        1x2 %0 = undefined
        if %0 {
           ^^ component-count
        block b1:
        } else {
        block b2:
        }
        block b3:
    """)


def test_phis_follow_the_real_predecessors():
    check_diamond("32 %3 = phi b1: %1, b2: %2\n            ^^ phi: b1 does not lead to b3", then="return")
    check_diamond("32 %3 = phi b1: %1\n        ^^^ phi: needs a source for b2\n32 %4 = phi b1: %1")
    check_diamond("32 %4 = undefined\n32 %3 = phi b1: %1, b2: %2\n        ^^^ phi: top of its block")
    check_diamond("16 %3 = phi b1: %1, b2: %2\n                ^^ bit-size")


def test_jumps_and_structure():
    check_diamond("", then="halt\n^^^^ misplaced-jump: last instruction\n32 %5 = undefined")
    check_main("""
        loop {
        ^^^^^^ block-structure: never closed
        block b1:
        break
    """)
    check_main("}\n^ block-structure: closes nothing\nblock b1:")
    check_main("""
        loop {
        block b1:
        continue
        } continue {
        block b2:
        return
        ^^^^^^ misplaced-jump: continue construct
        }
        block b3:
    """)


def test_gotos():
    check_main("""
        1 %0 = undefined
        goto b1 if %0 else b2
        block b1:
        1 %1 = inot %0
        goto b2
        block b2:
        1 %2 = phi b0: %0, b1: %1
        1 %3 = inot %1
                    ^^ dominance
        goto b99
    """)


def test_deref_chains():
    check("""
        decl_var uniform INTERP_MODE_NONE none mat3[2] m (0, 0, 0)
        32 %0 = deref_var &m (uniform mat3[2])
        32 %1 = deref_array &(*%0)[0] (uniform mat3)
        32 %2 = deref_array &(*%1)[0] (uniform vec4)
                                               ^^^^ deref: not vec4
        32 %3 = deref_var &undeclared (shader_out bvec2)
        32x2 %4 = @load_deref (%3) (access=none)
        1x3 %5 = @load_deref (%3) (access=none)
        ^^^^^^ component-count: points to bvec2
        32 %6 = deref_var &m (ubo mat3[2])
                              ^^^ deref: declared as uniform
        32 %7 = @load_deref (%4) (access=none)
                             ^^ deref: needs a deref
    """)


def test_a_constant_index_needs_its_constant_in_reach():
    check_main("""
        32 %0 = deref_var &a (uniform vec4[4])
        32 %1 = deref_array &(*%0)[2] (uniform vec4)
                                   ^ dominance: `load_const` of 2
        32 %2 = load_const (0x00000002)
        32 %3 = deref_array &(*%0)[2] (uniform vec4)
    """)


def test_only_old_intrinsics_name_variables():
    check("vec4 32 ssa_1 = intrinsic load_var () (colour) ()")
    check_main("32 %0 = @load_deref () (access=none)\n         ^^^^^^^^^^ source-count")
    check_main("32 %0 = @load_deref (a) (access=none)\n         ^^^^^^^^^^ source-count")


def test_what_cannot_be_loaded_or_indexed():
    check("""
        32 %0 = deref_var &light (ssbo Light)
        32 %1 = @load_deref (%0) (access=none)
                             ^^ deref: moves a scalar or a vector
        32 %2 = deref_var &half (ssbo bfloat16_t)
        16 %3 = @load_deref (%2) (access=none)
        32 %4 = deref_var &position (shader_in vec4)
        32 %5 = deref_array &(*%4)[%1] (shader_in float)
                                                  ^^^^^ deref: cannot be indexed
    """)


def test_transform_feedback_captures_a_component_once():
    store = (
        "@store_output (%1, %0) "
        "(xfb(components=0..1 buffer=0 offset=0), xfb2(component={} buffer=0 offset=0))"
    )
    check(f"{store.format(2)}\n")
    ((*_, finding),) = findings_of(f"{store.format(1)}\n")
    assert "captures one component twice" in finding.message


def test_what_only_a_pinned_release_refuses():
    loop = in_main("loop {\nblock b1:\ncontinue\n}\nblock b2:")
    construct = in_main("loop {\nblock b1:\ncontinue\n} continue {\nblock b2:\n}\nblock b3:")
    gotos = in_main("1 %0 = undefined\ngoto bN if %0 else bN\nblock b1:\ngoto b99\nblock b2:\ngoto b99")
    in_order, swapped = (gotos.replace("N", a, 1).replace("N", b) for a, b in ("12", "21"))

    def codes(text, release=None):
        return [finding.code for *_, finding in findings_of(text, release and pinned(shipped(release)))]

    assert [codes(loop), codes(loop, "25.0"), codes(construct, "26.1")] == [[], [], []]
    assert codes(loop, "26.1") == ["misplaced-jump"]
    assert [codes(swapped), codes(in_order, "25.0"), codes(swapped, "25.0")] == [[], [], ["block-structure"]]


def test_shifted_offsets_and_initialisers():
    load = "32 %1 = @load_ssbo (%0, %0) (access=none, align_mul=8, align_offset={}, offset_shift=2)\n"
    table = "decl_var INTERP_MODE_NONE none int[{}] t = {{ {{ 0x1 }}, {{ 0x2 }} }}\n"
    texts = [load.format(4), load.format(2), table.format(2), table.format(3)]
    assert [[each.code for *_, each in findings_of(text)] for text in texts] == [
        [],
        ["intrinsic-index"],
        [],
        ["variable"],
    ]


def test_a_line_past_the_limit_is_one_finding_and_still_defines_its_value():
    text = in_main(f"32 %0 = undefined\n32 %1 = fadd {'%0, ' * 300_000}%0\n32 %2 = fneg %1")
    ((row, _, _, finding),) = findings_of(text)
    assert (row, finding.code) == (3, "syntax")
    assert "at most 1,000,000 characters" in finding.message


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("32 %2 = @vild_nv (%0) (base=200)", []),
        ("32 %2 = @vild_nv (%1) (base=200)", ["intrinsic-index"]),
        ("32 %2 = @vild_nv (%1) (base=-5)", []),
        ("32 %2 = @load_buffer_amd (%9, %1, %1, %1) (access=uses-format-amd, dest_type=float32)", []),
        (
            "32 %2 = @load_buffer_amd (%9, %1, %1, %1) (access=uses-format-amd, dest_type=float16)",
            ["bit-size"],
        ),
        ("@store_buffer_amd (%9, %9, %1, %1, %1) (wrmask=xyzw, access=uses-format-amd)", []),
        ("@store_buffer_amd (%9, %9, %1, %1, %1) (wrmask=xy, access=uses-format-amd)", ["write-mask"]),
    ],
)
def test_vendors_intrinsics(text, codes):
    values = "32 %0 = load_const (0x00000000)\n32 %1 = undefined\n32x4 %9 = undefined"
    assert [finding.code for *_, finding in findings_of(in_main(f"{values}\n{text}"))] == codes


def test_textures():
    check("""
        32 %0 = deref_var &t (uniform sampler2D)
        32x3 %1 = undefined
        32x4 %2 = (float32)tex %0 (texture_deref), %1 (coord)
                                                   ^^ component-count: 2 components
        32x2 %3 = undefined
        32x4 %4 = (int32)tex %0 (texture_deref), %3 (coord)
                   ^^^^^ texture: gives float
        32x5 %5 = (float32)tex %0 (texture_deref), %3 (coord), sparse
        16x4 %6 = (float32)tex %3 (coord), 0 (texture)
        ^^^^^^^ bit-size
    """)


def test_old_registers_and_the_vivante_pair():
    check("""
        decl_reg vec2 32 r0
        decl_reg vec1 32 r1[2]
        vec1 32 ssa_0 = undefined
        vec2 32 ssa_1 = flog2 ssa_0
        r0.z = fneg ssa_0
        ^^^^ write-mask
        r1[2] = fneg ssa_0
        ^^^^^ register: no element 2
        intrinsic store_output (ssa_1, ssa_0) (0, 7, 0) /* base=0 */ /* wrmask=xy */ /* component=0 */
                                                                     ^^^^^^^^^^^^^^^ write-mask
    """)


def test_a_debug_name_is_not_a_swizzle():
    check_main("""
        32x2 %0.w = undefined
        32x2 %1 = fneg %0.w
        32 %2 = fneg %0.w.y
        32 %3 = fneg %0.w.z
                     ^^^^^^ swizzle-range
    """)


def test_a_parallel_copy_defines_each_of_its_values():
    check_main("32 %0 = undefined\n32 %1 = %0; 32 %2 = %0\n32 %3 = fadd %1, %2")


def test_stale_constants_are_mended():
    check_fix(
        """
        32 %0 = load_const (0x40000000 = 1.000000 = 1)
        32 %1 = fadd %0 (1.000000), %0 (0x1)
        32 %2 = fneg %1 (3.000000).x
        """,
        """
        32 %0 = load_const (0x40000000 = 2.000000 = 1073741824)
        32 %1 = fadd %0 (2.000000), %0 (0x40000000)
        32 %2 = fneg %1.x
        """,
    )


@pytest.mark.parametrize("text", ["block b0:  // preds:, succs: {}", "block b0:\n/* succs: {} */"])
def test_stale_edges_are_mended(text):
    check_fix(*(f"impl main {{\n{text.format(name)}\nblock b1:\n}}\n" for name in ("b7 b8", "b1")))


def test_mesas_notes_go_to_their_instruction():
    findings = check("""
        32 %0 = undefined
        32 %1 = fneg %0.y
                     ^^^^ swizzle-range
        ^^^^^^^^^^^^^^^^^ mesa-error: a swizzle reads a channel that its source lacks
        error: src->swizzle[i] < num_components (nir_validate.c:1)
        32 %2 = fabs %0 error: novel (nir_validate.c:2)
        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ mesa-error: `novel`
    """)
    assert [finding.severity for finding in findings] == ["error", "info", "error"]


def test_what_a_fragment_lacks_is_no_error():
    check("""
        ...
        32 %9 = phi b1: %3, b7: %4
        } else {
        break
        32x4 %10 = vec4 %9, %
    """)
    check("impl main {\nblock b0:\n[...]\n32 %1 = fneg %0\nblock b9:\n}")


OPERANDS = """
32 %0 = undefined
32x2 %1 = undefined
32x4 %2 = undefined
32 %3 = deref_var &t (uniform texture2D)
32 %4 = fadd %0, %0 // exact
"""


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("32 %5 = @image_atomic (%0, %2, %0, %0) (format=r32_uint, atomic_op=iadd)", None),
        ("32 %5 = @image_atomic (%0, %2, %0, %0) (format=r32_float, atomic_op=iadd)", "intrinsic-index"),
        ("32 %5 = @image_atomic (%0, %2, %0, %0) (format=r64_uint, atomic_op=iadd)", "bit-size"),
        ("32x2 %5 = @load_input (%0) (component=3, io location=0 slots=2)", "component-count"),
        ("32 %5 = @load_input (%0) (component=3, io location=0 slots=2 no_varying)", "intrinsic-index"),
        ("32x4 %5 = (float32)tex %3 (texture_deref), %3 (sampler_deref), %1 (coord), 2D", "texture"),
        ("32x4 %5 = (float32)txf_ms %1 (coord), %0 (ms_index), 0 (texture), 2D", "texture"),
        ("32x4 %5 = (int32)txs %0 (lod), 0 (texture), 2D", "component-count"),
        ("32x4 %5 = (float32)txl %2 (coord), %0 (lod), 0 (texture), 2D", "component-count"),
        ("32x4 %5 = (float32)txl %2 (coord), 0 (texture), 2D", None),
    ],
)
def test_formats_slots_and_dimensions(line, code):
    assert [finding.code for *_, finding in findings_of(f"{OPERANDS}{line}\n")] == [code] * bool(code)


@pytest.mark.parametrize(
    ("declaration", "is_sound"),
    [
        ("shader_out INTERP_MODE_NONE none float[2] a (0, 0, 0) compact", True),
        ("shader_out INTERP_MODE_NONE none vec2[2] a (0, 0, 0) compact", False),
        ("per_view shader_out INTERP_MODE_NONE none vec4 a (0, 0, 0)", False),
        ("per_vertex shader_in INTERP_MODE_NONE none vec4[3] a (0, 0, 0)", False),
        ("image INTERP_MODE_NONE writeonly r32_uint uimage2D[2] a (0, 0, 0)", True),
        ("image INTERP_MODE_NONE none vec4 a (0, 0, 0)", False),
    ],
)
def test_a_variable_fits_its_qualifiers(declaration, is_sound):
    found = findings_of(f"shader: MESA_SHADER_VERTEX\ndecl_var {declaration}\n")
    assert [finding.code for *_, finding in found] == ["variable"] * (not is_sound)


def test_jumps_and_calls_have_a_point():
    check("""
        decl_function f ()
        impl f {
        block b0:
        1 %0 = undefined
        call f (indirect %0)
             ^ call: cannot be called indirectly
        goto b1 if %0 else b1
        ^^^^^^^^^^^^^^^^^^^^^ misplaced-jump: one block
        block b1:
        }
    """)
