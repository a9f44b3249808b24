from nirls_ir.opinfo.lookup import pinned
from nirls_ir.opinfo.table import shipped
from passes.lowering_checks import check_lowering, check_refusal


def test_a_comparison_takes_the_size_of_its_source_up_to_32_bits():
    check_lowering(
        "bool-to-bitsize",
        """
          16    %0 = undefined
          64    %1 = undefined
          8     %2 = undefined
        - 1     %3 = flt! %0, %0
        + 16    %3 = flt16! %0, %0
        - 1     %4 = fge %1, %1
        + 32    %4 = fge32 %1, %1
        - 1     %5 = i2b1 %2
        + 8     %5 = i2b8 %2
        - 64    %6 = bcsel %5, %1, %1
        + 64    %6 = b8csel %5, %1, %1
        - 32    %7 = b2b32 %3
        + 32    %7 = i2i32 %3
        - 1     %8 = b2b1 %7
        + 32    %8 = mov %7
        """,
    )


def test_the_first_source_wins_and_a_conversion_takes_the_swizzle():
    check_lowering(
        "bool-to-bitsize",
        """
          16x2  %0 = undefined
        - 1x2   %1 = load_const (true, false)
        + 32x2  %1 = load_const (0xffffffff, 0x00000000) = (-1, +0) = (4294967295, 0)
        - 1x2   %2 = ieq %0, %0
        + 16x2  %2 = ieq16 %0, %0
        - 1x2   %3 = iand %2, %1 (true, false).yx
        + 16x2  %5 = i2i16 %1 (0xffffffff, 0x0).yx
        + 16x2  %3 = iand %2, %5
        - 1     %4 = bcsel %2.x, %1 (true, false).x, %3.y
        + 32    %6 = i2i32 %3.y
        + 32    %4 = b16csel %2.x, %1 (0xffffffff, 0x0).x, %6
        """,
    )


def test_a_phi_converts_in_its_predecessors_even_with_the_back_edge_first():
    check_lowering(
        "bool-to-bitsize",
        """
          impl main {
              block b0:  // preds:
              16    %0 = undefined
        -     1     %1 = undefined
        +     32    %1 = undefined
        +     16    %5 = i2i16 %1
                         // succs: b1
              loop {
                  block b1:  // preds: b0 b2 b4
        -         1     %2 = phi b4: %3, b0: %1, b2: %1
        +         16    %2 = phi b4: %3, b0: %5, b2: %6
        -         1     %3 = flt %0, %0
        +         16    %3 = flt16 %0, %0
                             // succs: b2 b3
                  if %2 {
                      block b2:  // preds: b1
        +             16    %6 = i2i16 %1
                                 continue
                                 // succs: b1
                  } else {
                      block b3:  // preds: b1, succs: b4
                  }
                  block b4:  // preds: b3
        -         1     %4 = phi b3: %1
        +         32    %4 = phi b3: %1
                             // succs: b1
              }
              block b5:  // preds: , succs: b6
              block b6:
          }
        """,
    )


def test_a_conversion_opens_an_empty_block():
    check_lowering(
        "bool-to-bitsize",
        """
          impl main {
              block b0:  // preds:
              16    %0 = undefined
        -     1     %1 = undefined
        +     32    %1 = undefined
        -     1     %2 = flt %0, %0
        +     16    %2 = flt16 %0, %0
                         // succs: b1 b2
              if %2 {
                  block b1:  // preds: b0, succs: b3
              } else {
        -         block b2:  // preds: b0, succs: b3
        +         block b2:  // preds: b0
        +         16    %4 = i2i16 %1
        +                    // succs: b3
              }
              block b3:  // preds: b1 b2
        -     1     %3 = phi b1: %2, b2: %1
        +     16    %3 = phi b1: %2, b2: %4
                         // succs: b4
              block b4:
          }
        """,
    )


def test_parameters_registers_and_stores_get_32_bits():
    check_lowering(
        "bool-to-bitsize",
        """
          shader: MESA_SHADER_FRAGMENT
        - decl_function f (32, 1x2 flag)
        + decl_function f (32, 32x2 flag)

          impl f {
              block b0:
        -     32    %0 = @decl_reg (num_components=2, num_array_elems=0, bit_size=1, divergent=1)
        +     32    %0 = @decl_reg (num_components=2, num_array_elems=0, bit_size=32, divergent=1)
        -     1x2   %1 = @load_param (param_idx=1)
        +     32x2  %1 = @load_param (param_idx=1)
              16    %2 = undefined
        -     1x2   %3 = feq %2.xx, %2.xx
        +     16x2  %3 = feq16 %2.xx, %2.xx
        -                @store_reg (%3, %0) (base=0, wrmask=xy, legacy_fsat=0)
        +     32x2  %5 = i2i32 %3
        +                @store_reg (%5, %0) (base=0, wrmask=xy, legacy_fsat=0)
        -                call f %0, flag %3
        +     32x2  %6 = i2i32 %3
        +                call f %0, flag %6
        -     1     %4 = mov %3.x
        +     16    %4 = mov %3.x
                         @terminate_if (%4)
              block b1:
          }
        """,
    )


def test_an_old_register_is_written_at_32_bits():
    check_lowering(
        "bool-to-bitsize",
        """
          impl main {
        -   decl_reg vec2 1 r0
        +   decl_reg vec2 32 r0
            block block_0:
            vec1 16 ssa_0 = undefined
        -   vec1  1 ssa_1 = flt ssa_0, -ssa_0
        +   vec1 16 ssa_1 = flt16 ssa_0, -ssa_0
        -   r0.x = fge ssa_0, ssa_0
        +   r0.x = fge32 ssa_0, ssa_0
        -   r0.y = ior ssa_1.x, r0.x
        +   vec1 32 ssa_2 = i2i32 ssa_1
        +   r0.y = ior ssa_2.x, r0.x
            block block_1:
          }
        """,
    )


def test_int32_needs_no_conversions_and_updates_types():
    check_lowering(
        "bool-to-int32",
        """
          16    %0 = undefined
          32x2  %1 = undefined
        - 1     %2 = ball_fequal2 %0.xx, %0.xx
        + 32    %2 = b32all_fequal2 %0.xx, %0.xx
        - 1     %3 = (bool1)samples_identical %1 (coord), 0 (texture)
        + 32    %3 = (bool32)samples_identical %1 (coord), 0 (texture)
        - 1     %4 = ine %2, %3
        + 32    %4 = ine32 %2, %3
          32    %5 = b2f32 %4
        """,
    )


def test_arithmetic_on_one_bit_keeps_its_meaning():
    check_lowering(
        "bool-to-int32",
        """
        - 1     %0 = undefined
        + 32    %0 = undefined
        - 1     %1 = iadd %0, %0
        + 32    %1 = ixor %0, %0
        - 16    %2 = u2u16 %1
        + 16    %2 = b2i16 %1
        """,
    )


def test_a_parallel_copy_is_widened():
    check_lowering(
        "bool-to-int32",
        """
        - vec1 1 ssa_0 = undefined
        + vec1 32 ssa_0 = undefined
        - vec1 1 ssa_1 = ssa_0; vec1 1 ssa_2 = ssa_0
        + vec1 32 ssa_1 = ssa_0; vec1 32 ssa_2 = ssa_0
        - vec1 1 ssa_3 = inot ssa_2
        + vec1 32 ssa_3 = inot ssa_2
        """,
    )


def test_refusals():
    undefined = "32    %0 = undefined\n"
    check_refusal("bool-to-int32", undefined + "1     %1 = fisnormal %0\n", 1, "needs `fisnormal32`")
    check_refusal("bool-to-int32", undefined + "1     %1 = f2u1 %0\n", 1, "no counterpart")
    check_refusal("bool-to-int32", undefined + "1     %1 = fnewer %0\n", 1, "no op-info table has `fnewer`")
    check_refusal("bool-to-bitsize", undefined + "1     %1 = flt %7, %7\n", 1, "hangs on %7")
    only_one_bit = undefined + "1     %1 = @is_subgroup_invocation_lt_amd (%0) (base=0)\n"
    check_refusal("bool-to-int32", only_one_bit, 1, "would not be valid")
    check_refusal(
        "bool-to-int32", "1     %0 = undefined\n1     %1 = i2b1 %0\n", 1, "i2b1", pinned(shipped("26.1"))
    )
