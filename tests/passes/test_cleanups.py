import pytest

from nirls_passes.catalogue import PASSES
from nirls_passes.driver import Refusal, lower, would_change
from passes.lowering_checks import check_lowering, check_sound, check_unchanged, read, text_of, tidy

STORE = "(base=0, wrmask=x, align_mul=4, align_offset=0)"


def test_copy_prop_composes_swizzles_and_keeps_what_only_a_copy_can_do():
    check_lowering(
        "copy-prop",
        f"""
          impl main {{
              block b0:
              32x4  %0 = undefined
              32    %1 = undefined
        -     32x2  %2 = mov %0.wy
        -     32x3  %3 = fabs %2.yxy
        +     32x3  %3 = fabs %0.ywy
              32x2  %4 = vec2 %0.z, %1
        -     32    %5 = fneg %4.y
        +     32    %5 = fneg %1
              32x2  %6 = fneg %4
              32    %7 = mov %0.x
        -     32    %8 = mov %1
        -                @store_shared (%7, %8) {STORE}
        +                @store_shared (%7, %1) {STORE}
              block b1:
          }}
        """,
    )


def test_a_modifier_or_a_register_is_no_plain_copy():
    check_unchanged(
        "copy-prop",
        """
        impl main {
          decl_reg vec1 32 r0
          block block_0:
          vec1 32 ssa_0 = mov r0
          vec1 32 ssa_1 = mov -ssa_0
          r0 = mov ssa_1
          vec1 32 ssa_2 = fadd ssa_0, ssa_1
          block block_1:
        }
        """,
    )


def test_folding_shows_the_constant_at_its_users_and_in_a_deref():
    check_lowering(
        "constant-folding",
        """
          32    %0 = load_const (0x00000001)
        - 32    %1 = iadd %0 (0x1), %0 (0x1)
        + 32    %1 = load_const (0x00000002)
          32    %2 = deref_var &a (uniform float[4])
        - 32    %3 = deref_array &(*%2)[%1] (uniform float)  // &a[%1]
        + 32    %3 = deref_array &(*%2)[2] (uniform float)  // &a[2]
          32    %4 = @load_deref (%3) (access=none)
        - 32    %5 = i2f32 %1
        + 32    %5 = load_const (0x40000000 = 2.000000)
        - 32    %6 = fmul %4, %5
        + 32    %6 = fmul %4, %5 (2.000000)
        - 32    %7 = ishl %4, %1
        + 32    %7 = ishl %4, %1 (0x2)
        """,
    )


def test_cse_needs_dominance_equal_controls_and_a_load_that_may_move():
    check_lowering(
        "cse",
        """
          impl main {
              block b0:
              32    %0 = undefined
              1     %1 = flt %0, %0
              32    %2 = @load_shared (%0) (base=0, align_mul=4, align_offset=0)
              32    %3 = @load_shared (%0) (base=0, align_mul=4, align_offset=0)
              if %1 {
                  block b1:
        -         1     %4 = flt %0, %0
                  32    %5 = fneg %0
        -         32    %6 = b2f32 %4
        +         32    %6 = b2f32 %1
              } else {
                  block b2:
              }
              block b3:
              32    %7 = fneg %0
              32    %8 = fneg! %0
              block b4:
          }
        """,
    )


def test_dce_keeps_a_constant_index_and_removes_a_spare_one():
    check_lowering(
        "dce",
        """
          impl main {
              block b0:
        -     32    %0 = load_const (0x00000001)
              32    %1 = load_const (0x00000001)
              32    %2 = deref_var &a (shader_out float[4])
              32    %3 = deref_array &(*%2)[1] (shader_out float)  // &a[1]
              32    %4 = undefined
        -     32    %5 = fneg %4
                         @store_deref (%3, %4) (wrmask=x, access=none)
              block b1:
          }
        """,
    )


def test_dce_removes_values_that_only_feed_each_other():
    check_lowering(
        "dce",
        """
          impl main {
              block b0:
        -     32    %0 = undefined
              loop {
                  block b1:
        -         32    %1 = phi b0: %0, b1: %2
        -         32    %2 = fneg %1
              }
              block b2:
              block b3:
          }
        """,
    )


def test_optimize_repeats_until_nothing_changes():
    check_lowering(
        "optimize",
        f"""
          impl main {{
              block b0:
        -     32    %0 = load_const (0x00000002)
              32    %1 = undefined
        -     32x2  %2 = vec2 %0 (0x2), %1
        -     32    %3 = imul %2.x, %2.x
        -     32    %4 = load_const (0x00000004)
        -     32    %5 = iadd %2.y, %3
        -     32    %6 = iadd %1, %4 (0x4)
        -                @store_shared (%5, %6) {STORE}
        +     32    %3 = load_const (0x00000004)
        +     32    %5 = iadd %1, %3 (0x4)
        +                @store_shared (%5, %5) {STORE}
              block b1:
          }}
        """,
    )


def test_folding_follows_the_float_mode_of_the_header():
    """The mode asks that 32-bit denormals be flushed, and that 32-bit results be rounded toward zero."""
    check_lowering(
        "constant-folding",
        """
          shader: MESA_SHADER_COMPUTE
          min_subgroup_size: 32
          float_controls_execution_mode: 0x00000410
          impl main {
              block b0:
              32    %0 = load_const (0x00000001)
              32    %1 = load_const (0x3f800000)
              32    %2 = load_const (0x33c00000)
        -     32    %3 = fadd %0, %0
        -     32    %4 = fadd %1, %2
        +     32    %3 = load_const (0x00000000)
        +     32    %4 = load_const (0x3f800000 = 1.000000 = 1065353216)
              block b1:
          }
        """,
    )


def test_folding_takes_the_signature_that_fits_the_sizes():
    check_lowering(
        "constant-folding",
        """
          16    %0 = load_const (0x3c00)
        - 16    %1 = fquantize2f16 %0
        + 16    %1 = load_const (0x3c00 = 1.000000 = 15360)
        """,
    )


@pytest.mark.parametrize("template", ["{} 32 %{}", "vec1 32 {} ssa_{}"])
def test_a_folded_constant_is_convergent(template):
    constant, result = template.format("con", 0), template.format("div", 1)
    text = f"{constant} = load_const (0x00000001)\n{result} = ineg {constant.split()[-1]}\n"
    assert f"{template.format('con', 1)} = load_const (0xffffffff" in text_of(
        check_sound(read(text), "optimize")
    )


def test_cse_keeps_apart_what_is_convergent_only_inside_a_loop():
    check_unchanged(
        "cse",
        """
        impl main {
            block b0:
            con 32 %0 = undefined
            div 1  %1 = @load_front_face
            loop {
                block b1:
                con 32 %2 = phi b0: %0, b4: %3
                con 32 %3 = ineg %2
                if %1 {
                    block b2:
                    break
                } else {
                    block b3:
                }
                block b4:
            }
            block b5:
            div 32 %4 = ineg %2
            block b6:
        }
        """,
    )


def test_cse_merges_the_loads_that_mesa_may_reorder():
    check_lowering(
        "cse",
        """
          impl main {
              block b0:
              32    %0 = deref_var &a (uniform float)
              32    %1 = @load_deref (%0) (access=none)
        -     32    %2 = @load_deref (%0) (access=none)
              32    %3 = deref_var &b (shader_out float)
              32    %4 = @load_deref (%3) (access=none)
              32    %5 = @load_deref (%3) (access=none)
              32    %6 = @load_ssbo (%4, %5) (access=reorderable, align_mul=4, align_offset=0)
        -     32    %7 = @load_ssbo (%4, %5) (access=reorderable, align_mul=4, align_offset=0)
              32    %8 = @load_ubo (%4, %5) (access=volatile, align_mul=4, align_offset=0)
              32    %9 = @load_ubo (%4, %5) (access=volatile, align_mul=4, align_offset=0)
              block b1:
          }
        """,
    )


def test_dce_keeps_the_index_that_has_the_size_of_its_deref():
    check_lowering(
        "dce",
        """
          impl main {
              block b0:
              64    %0 = load_const (0x0000000000000001)
        -     32    %1 = load_const (0x00000001)
              64    %2 = deref_var &a (global float[4])
              64    %3 = deref_array &(*%2)[1] (global float)  // &a[1]
              32    %4 = undefined
                         @store_deref (%3, %4) (wrmask=x, access=none)
              block b1:
          }
        """,
    )


@pytest.mark.parametrize("name", ["copy-prop", "cse", "optimize"])
@pytest.mark.parametrize("user", ["fadd %2.y, %9", "fadd %2.y, %2.x,,"])
def test_a_line_with_an_error_is_never_rewritten(name, user):
    """The code actions run beside errors. Such a line would lose its swizzles, or keep a name that went."""
    shader = read(
        tidy(f"""
        impl main {{
            block b0:
            32x2  %0 = undefined
            32x2  %1 = mov %0
            32x2  %2 = mov %0
            32    %3 = {user}
            block b1:
        }}
        """)
    )
    with pytest.raises(Refusal) as refusal:
        lower(shader, [PASSES[name]], rows=())
    assert refusal.value.row == 5


@pytest.mark.parametrize("rows", [None, ()])
def test_a_torn_dump_is_refused_since_its_errors_are_not_known(rows):
    shader = read(
        tidy("""
        shader: MESA_SHADER_FRAGMENT
        impl main {
            block b0:
            32    %0 = undefined
        inputs_read: 32
            32    %1 = mov %0
            32    %2 = fneg %1.w
            block b1:
        }
        """)
    )
    assert not would_change(shader, [PASSES["copy-prop"]])
    with pytest.raises(Refusal, match="torn"):
        lower(shader, [PASSES["copy-prop"]], rows=rows)


def test_a_line_whose_error_is_reported_with_another_is_never_rewritten():
    shader = read(
        tidy("""
        impl main {
            block b0:
            32    %0 = undefined
            32    %1 = mov %0
            32    %2 = fabs %0.y
            32    %3 = fadd %0.z, %1.w
            block b1:
        }
        """)
    )
    assert not would_change(shader, [PASSES["copy-prop"]])
    with pytest.raises(Refusal, match="not valid"):
        lower(shader, [PASSES["copy-prop"]], rows=())
