import pytest

from passes.lowering_checks import check_lowering


@pytest.mark.parametrize(("bits", "minus_one"), [(16, "bc00"), (32, "bf800000"), (64, "bff0000000000000")])
def test_fneg_multiplies_by_minus_one_at_its_own_size(bits, minus_one):
    check_lowering(
        "fneg",
        f"""
          {bits}    %0 = undefined
        - {bits}    %1 = fneg %0
        + {bits}    %2 = load_const (0x{minus_one} = -1.000000)
        + {bits}    %1 = fmul %0, %2 (-1.000000)
        """,
    )


def test_ineg_subtracts_from_zero_at_its_own_width():
    check_lowering(
        "ineg",
        """
          8x3   %0 = undefined
        - 8x2   %1 = ineg %0.zx
        + 8x2   %2 = load_const (0x00, 0x00)
        + 8x2   %1 = isub %2 (0x0, 0x0), %0.zx
        """,
    )


def test_constants_are_written_as_the_dump_writes_them():
    check_lowering(
        "fneg",
        """
          vec1 32 ssa_0 = load_const (0x3f800000 /* 1.000000 */)
        - vec1 32 ssa_1 = fneg.sat abs(ssa_0)
        + vec1 32 ssa_2 = load_const (0xbf800000 /* -1.000000 */)
        + vec1 32 ssa_1 = fmul.sat abs(ssa_0), ssa_2
        """,
    )
    check_lowering(
        "fneg",
        """
          32    %0 = load_const (0x3f800000 = 1.000000)
        - 32    %1 = fneg %0
        + 32    %2 = load_const (0xbf800000 = -1.000000)
        + 32    %1 = fmul %0, %2
        """,
    )


def test_fusing_composes_swizzles_drops_wrap_flags_and_removes_the_negation():
    check_lowering(
        "ineg",
        """
          impl main {
              block b0:
              32x4  %0 = undefined
        -     32x2  %1 = ineg %0.wy
        -     32x3  %2 = iadd.nuw %1.yxx, %0.xyz
        +     32x3  %2 = isub %0.xyz, %0.yww
              block b1:
          }
        """,
    )


def test_a_negation_with_another_use_stays():
    check_lowering(
        "fneg",
        """
          impl main {
              block b0:
              16    %0 = undefined
        -     16    %1 = fneg %0
        +     16    %3 = load_const (0xbc00 = -1.000000)
        +     16    %1 = fmul %0, %3 (-1.000000)
        -     16    %2 = fadd! %1, %1
        +     16    %2 = fsub! %1, %0
              block b1:
          }
        """,
    )


def test_a_register_that_may_change_is_not_fused():
    check_lowering(
        "ineg",
        """
          impl main {
            decl_reg vec2 8 r0
            block block_0:
        -   vec1  8 ssa_0 = ineg r0.y
        +   vec1  8 ssa_2 = load_const (0x00)
        +   vec1  8 ssa_0 = isub ssa_2, r0.y
        -   r0.y = ineg ssa_0.x
        +   vec1  8 ssa_3 = load_const (0x00)
        +   r0.y = isub ssa_3.x, ssa_0.x
            vec1  8 ssa_1 = iadd ssa_0, r0.x
            block block_1:
          }
        """,
    )
