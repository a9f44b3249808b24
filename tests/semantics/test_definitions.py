"""Values worked out from the definitions of IEEE 754 and of the opcodes."""

import subprocess
import sys

import numpy as np
import pytest

from nirls_ir.opinfo.lookup import for_dialect
from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics.definition import FloatMode, define, fusion
from nirls_ir.semantics.evaluate import Lanes, fold, kernel
from semantics.opcode_samples import words_of

opcode = for_dialect(False).opcode

ONE, JUST_OVER_ONE, JUST_UNDER_ONE, SIGN = 0x3F800000, 0x3F800001, 0x3F7FFFFF, 0x80000000
SIZES = frozenset((16, 32, 64))
FLUSH, TOWARD_ZERO = FloatMode(flush=SIZES), FloatMode(toward_zero=SIZES)


def scalar(name, size, *sources, **options):
    result = fold(
        opcode(name), size, [each if isinstance(each, list) else [each] for each in sources], **options
    )
    return result and result[0]


@pytest.mark.parametrize(
    ("name", "size", "sources", "expected"),
    [
        # (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46, which an unfused product loses.
        ("ffma", 32, (JUST_OVER_ONE, JUST_OVER_ONE, SIGN | ONE + 2), 0x28800000),
        ("ffma_weak", 32, (JUST_OVER_ONE, JUST_OVER_ONE, SIGN | ONE + 2), 0x28800000),
        ("fmad", 32, (JUST_OVER_ONE, JUST_OVER_ONE, SIGN | ONE + 2), 0),
        ("fmad", 16, (0x3C01, 0x3C01, 0xBC02), 0),
        ("fmadz", 32, (0, 0x7F800000, ONE), ONE),
        ("f2u32_rtne", 32, (0x40200000,), 2),
        ("f2u32_rtne", 32, (SIGN | ONE,), None),
        ("flt_pan", 16, (0xBC00, 0x3C00), 0xFFFF),
        ("ult_pan", 8, (0xFF, 1), 0),
        ("ilt_pan", 8, (0xFF, 1), 0xFF),
        ("bcsel_pan", 16, (0xFFFF, 3, 4), 3),
        ("arshift_xor_pan", 16, (0x8000, 17, 1), 0xC001),
        ("lrot_or_pan", 8, (0x81, 1, 0x10), 0x13),
        ("bitfield_insert_etna", 32, (0xFFFF, 0, [4, 8]), 0xF00F),
        ("bfmul_mixed_intel", 32, (0x4000, 0x40400000), 0x40C0),
        ("bffma_mixed_intel", 32, (0x40400000, 0x4000, 0x3F80), 0x40E0),
        ("bfdot2", 32, ([0x4000, 0x3F80], [0x4040, 0x3F80]), 0x40E0),
        ("b32fcsel_mdg", 32, (0, 1, ONE), ONE),
        ("unorm2f_16_v3d", 32, (0xFFFF,), ONE),
        ("snorm2f_16_v3d", 32, (0xFFFF8000,), SIGN | ONE),
        ("imadsh_mix16", 32, (0x50002, 0x30007, 1), 0x60001),
        ("ubitfield_extract", 64, (0xAB << 40, 40, 8), 0xAB),
        ("fisnormal", 16, (1,), 0),
        ("fneg", 32, (0x7FC12345,), 0xFFC12345),
        ("fadd", 32, (0x7F800000, 0xFF800000), 0x7FC00000),
        ("iadd", 1, (1, 1), 0),
        ("imin", 1, (1, 0), 1),
        ("i2i32", 1, (1,), 0xFFFFFFFF),
    ],
)
def test_values(name, size, sources, expected):
    assert scalar(name, size, *sources) == expected


@pytest.mark.parametrize(
    ("name", "size", "sources", "mode", "by_default", "under_mode"),
    [
        ("fadd", 32, (ONE, SIGN | 1), TOWARD_ZERO, ONE, JUST_UNDER_ONE),
        ("fsub", 64, (0x3FF << 52, 1), TOWARD_ZERO, 0x3FF << 52, (0x3FF << 52) - 1),
        ("fmul", 16, (0x7BFF, 0x4000), TOWARD_ZERO, 0x7C00, 0x7BFF),
        ("f2f16", 32, (JUST_UNDER_ONE,), TOWARD_ZERO, 0x3C00, 0x3BFF),
        ("f2f16_rtne", 32, (JUST_UNDER_ONE,), TOWARD_ZERO, 0x3C00, 0x3C00),
        ("u2f16", 32, (4095,), TOWARD_ZERO, 0x6C00, 0x6BFF),
        ("fmul", 32, (0x00800000, 0xBF000000), FLUSH, 0x80400000, SIGN),
        ("feq", 32, (1, 0), FLUSH, 0, 1),
        ("mov", 32, (1,), FLUSH, 1, 1),
        ("unpack_half_2x16", 32, (1,), FLUSH, 0x33800000, 0),
        ("fmax_agx", 32, (2, 1), FLUSH, 2, 1),
    ],
)
def test_float_modes(name, size, sources, mode, by_default, under_mode):
    assert (scalar(name, size, *sources), scalar(name, size, *sources, mode=mode)) == (by_default, under_mode)


def test_meaning_follows_the_release():
    assert scalar("imadsh_mix16", 32, 0x50002, 0x30007, 1, version=Version(22, 3)) == 0x230001
    assert [fusion("ffma", Version(26, minor)) for minor in (1, 2)] == ["either", "fused"]
    assert [fusion(name) for name in ("fmad", "ffma_weak", "fadd")] == ["unfused", "either", None]


@pytest.mark.parametrize(
    ("name", "sources", "expected"),
    [
        ("iadd", (None, 1), [None]),
        ("iand", (None, 0), [0]),
        ("iand", (None, 1), [None]),
        ("ior", (0xFF, None), [0xFF]),
        ("bcsel", (1, 5, None), [5]),
        ("bcsel", (0, 5, None), [None]),
        ("bcsel", (None, 5, 6), [None]),
        ("bcsel", (None, 5, 5), [5]),
        ("vec2", (None, 7), [None, 7]),
    ],
)
def test_undefined_sources(name, sources, expected):
    lanes = [Lanes(np.array([[word or 0]], np.uint8), np.array([[word is None]])) for word in sources]
    assert words_of(kernel(opcode(name), 8)(*lanes), 0) == expected


def test_a_constant_source_serves_every_lane():
    varying, fixed = Lanes(np.array([[1, 2, 3]], np.uint32)), Lanes(np.array([[9]], np.uint32))
    assert kernel(opcode("vec2"), 32)(fixed, varying).bits.tolist() == [[9, 9, 9], [1, 2, 3]]
    assert kernel(opcode("extract_u8"), 32)(varying, fixed).undefined.tolist() == [[True] * 3]


def test_what_has_no_meaning_has_no_definition():
    assert define(opcode("fadd"), 8) is None
    assert define(opcode("fadd")._replace(name="fadd_of_a_fork"), 32) is None
    assert define(opcode("ffma")._replace(name="fadd"), 32) is None


def test_formulas_need_neither_back_end():
    script = "import sys, nirls_ir.semantics.formula; sys.exit('numpy' in sys.modules or 'z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
