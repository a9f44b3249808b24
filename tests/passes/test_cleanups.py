from passes.lowering_checks import check_lowering, check_unchanged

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
