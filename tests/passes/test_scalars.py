import pytest

from nirls_passes.catalogue import alu_to_scalar
from nirls_passes.driver import lower
from passes.lowering_checks import check_lowering, check_refusal, check_unchanged, read, text_of, tidy


def test_each_channel_takes_its_swizzle_and_the_vector_takes_the_name():
    check_lowering(
        "exp2-log2-to-scalar",
        """
          32x4  %0 = undefined
        - 32x2  %1 = fexp2! %0.wy  // kept
        + 32    %3 = fexp2! %0.w
        + 32    %4 = fexp2! %0.y
        + 32x2  %1 = vec2 %3, %4  // kept
          32x4  %2 = fsin %0
        """,
    )


def test_float_controls_inline_constants_and_divergence_carry_over():
    check_lowering(
        "alu-to-scalar",
        """
          con 32x2   %8 = load_const (0x3f800000, 0x40000000) = (1.000000, 2.000000)
          div 32     %7 = undefined
        - div 32x2   %9 = fadd %7.xx, %8 (1.000000, 2.000000).yx // exact, preserve:sz,inf
        + div 32    %10 = fadd %7, %8 (1.000000, 2.000000).y // exact, preserve:sz,inf
        + div 32    %11 = fadd %7, %8 (1.000000, 2.000000).x // exact, preserve:sz,inf
        + div 32x2   %9 = vec2 %10, %11
        """,
    )


def test_debug_names_and_wrap_flags_carry_over():
    check_lowering(
        "alu-to-scalar",
        """
          32x2  %0.y = undefined
        - 32x2  %1.sum = iadd.nsw %0.y.yx, %0.y
        + 32    %2 = iadd.nsw %0.y.y, %0.y.x
        + 32    %3 = iadd.nsw %0.y.x, %0.y.y
        + 32x2  %1.sum = vec2 %2, %3
        """,
    )


def test_wide_vectors_keep_their_alphabet():
    check_lowering(
        "transcendentals-to-scalar",
        """
          16x8  %0 = undefined
        - 16x2  %1 = frcp %0.ah
        + 16    %2 = frcp %0.a
        + 16    %3 = frcp %0.h
        + 16x2  %1 = vec2 %2, %3
        """,
    )


def test_a_register_is_read_before_its_masked_channels_are_written():
    check_lowering(
        "transcendentals-to-scalar",
        """
          impl main {
            decl_reg vec3 32 r0[2]
            block block_0:
            vec1 32 ssa_0 = undefined
        -   r0[1].xz = frcp.sat -abs(r0[0 + ssa_0].zx)
        +   vec1 32 ssa_1 = frcp.sat -abs(r0[0 + ssa_0].z)
        +   vec1 32 ssa_2 = frcp.sat -abs(r0[0 + ssa_0].x)
        +   r0[1].xz = vec3 ssa_1, ssa_1, ssa_2
            block block_1:
          }
        """,
    )


def test_fdph_adds_w_and_saturates_once():
    check_lowering(
        "alu-to-scalar",
        """
          vec4 32 ssa_0 = undefined
        - vec1 32 ssa_1 = fdph.sat ssa_0.zyx, -ssa_0
        + vec1 32 ssa_2 = fmul ssa_0.z, -ssa_0.x
        + vec1 32 ssa_3 = fmul ssa_0.y, -ssa_0.y
        + vec1 32 ssa_4 = fmul ssa_0.x, -ssa_0.z
        + vec1 32 ssa_5 = fadd ssa_2, ssa_3
        + vec1 32 ssa_6 = fadd ssa_5, ssa_4
        + vec1 32 ssa_1 = fadd.sat ssa_6, -ssa_0.w
        """,
    )


def test_a_replicated_dot_product_is_computed_once():
    check_lowering(
        "alu-to-scalar",
        """
          32x2  %0 = undefined
        - 32x4  %1 = fdot2_replicated %0, %0
        + 32    %2 = fmul %0.x, %0.x
        + 32    %3 = fmul %0.y, %0.y
        + 32    %4 = fadd %2, %3
        + 32x4  %1 = vec4 %4, %4, %4, %4
        """,
    )


@pytest.mark.parametrize(
    ("size", "op", "each", "join"),
    [
        ("1 ", "ball_fequal2", "feq", "iand"),
        ("16", "b16any_fnequal2", "fneu16", "ior"),
        ("8 ", "b8all_iequal2", "ieq8", "iand"),
        ("32", "b32any_inequal2", "ine32", "ior"),
        ("32", "fall_equal2", "seq", "fmin"),
        ("32", "fany_nequal2", "sne", "fmax"),
    ],
)
def test_all_and_any_become_joined_comparisons(size, op, each, join):
    check_lowering(
        "alu-to-scalar",
        f"""
          32x2  %0 = undefined
        - {size}    %1 = {op} %0, %0.yx
        + {size}    %2 = {each} %0.x, %0.y
        + {size}    %3 = {each} %0.y, %0.x
        + {size}    %1 = {join} %2, %3
        """,
    )


def test_mesa_19_keeps_its_spelling():
    check_lowering(
        "dxil",
        """
          vec2 32 ssa_0 = undefined
          vec2 32 ssa_1 = fmov ssa_0.yx
        - vec1 1 ssa_2 = bany_fnequal2 ssa_0, ssa_1
        + vec1 1 ssa_3 = fne ssa_0.x, ssa_1.x
        + vec1 1 ssa_4 = fne ssa_0.y, ssa_1.y
        + vec1 1 ssa_2 = ior ssa_3, ssa_4
        """,
    )


def test_packs_are_split_on_request():
    check_lowering(
        "lower-packs",
        """
          32x2   %0 = undefined
        - 32     %1 = pack_half_2x16 %0.yx
        + 32     %1 = pack_half_2x16_split %0.y, %0.x
        - 32x2   %2 = unpack_half_2x16 %1
        + 32     %4 = unpack_half_2x16_split_x %1
        + 32     %5 = unpack_half_2x16_split_y %1
        + 32x2   %2 = vec2 %4, %5
        - 32     %3 = pack_uvec2_to_uint %0
        + 32     %6 = load_const (0x00000000)
        + 32     %7 = extract_u16 %0.x, %6 (0x0)
        + 32     %8 = extract_u16 %0.y, %6 (0x0)
        + 32     %9 = load_const (0x00000010 = 16)
        + 32    %10 = ishl %8, %9 (0x10)
        + 32     %3 = ior %7, %10
        """,
    )


def test_what_stays_whole():
    snippet = """
        32x3  %0 = undefined
        32x2  %1 = vec2 %0.x, %0.z
        32x4  %2 = cube_amd %0
        32    %3 = pack_unorm_2x16 %1
        32x4  %4 = unpack_unorm_4x8 %3
        64    %5 = pack_64_2x32 %1
        """
    check_unchanged("lower-packs", snippet)
    check_unchanged("alu-to-scalar", snippet + "32    %6 = pack_half_2x16 %1\n")


def test_only_limits_the_opcodes():
    shader = read("32x2  %0 = undefined\n32x2  %1 = fadd %0, %0\n32x2  %2 = fmul %0, %0\n")
    assert [edit.row for edit in lower(shader, [alu_to_scalar(["fmul"])]).edits] == [2]


@pytest.mark.parametrize("plan", ["exp2-log2-to-scalar", "alu-to-scalar", "etnaviv", "vc4"])
def test_no_pass_splits_a_vivante_pair(plan):
    check_unchanged(plan, "32x4  %0 = undefined\n32x2  %1 = flog2 %0.wx\n32    %2 = fmul %1.x, %1.y\n")
    check_unchanged(plan, "vec1 32 ssa_0 = undefined\nvec2 32 ssa_1 = fdiv ssa_0, ssa_0\n")


def test_a_fragment_gets_names_past_those_it_only_uses():
    lowered = lower(read(tidy("32x2  %1 = fsqrt %7\n32    %2 = fabs %1.x\n")), [alu_to_scalar()])
    assert text_of(lowered.shader).startswith("32    %8 = fsqrt %7.x\n32    %9 = fsqrt %7.y\n")


def test_a_register_of_unknown_size_is_refused():
    check_refusal("alu-to-scalar", "vec2 32 ssa_0 = undefined\nr1.xy = fadd ssa_0, ssa_0\n", 1, "size of r1")
