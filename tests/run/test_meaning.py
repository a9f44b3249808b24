import json
import lzma
import math
import random
import re
from fractions import Fraction

import pytest

from nirls_ir.opinfo.signatures import for_dialect, shipped
from nirls_ir.run.channels import FLOATS, UNDEFINED, UNKNOWN
from nirls_ir.run.meaning.formats import E4M3FN, E5M2
from nirls_ir.run.meaning.kernels import kernel
from nirls_ir.run.numbers import to_bits

ALL = for_dialect(False)
VENDOR = re.compile(r"_(amd|agx|ir3|mdg|nv|v3d|r600|intel|pco)$")
INF = math.inf


def apply(name, bits, *operands):
    """Floats are encoded at the size that the signature gives them; integers are bits."""
    opcode = ALL.opcode(name)
    sources = [
        [each if each in (UNDEFINED, UNKNOWN) else to_bits(each, type_.bit_size or bits) for each in channels]
        for operand, type_ in zip(operands, opcode.input_types, strict=True)
        for channels in [operand if isinstance(operand, list) else [operand]]
    ]
    return kernel(opcode, bits)(*sources)[0]


@pytest.mark.parametrize(
    ("name", "bits", "operands", "expected"),
    [
        ("fneg", 32, [0.0], -0.0),
        ("fsub", 32, [0.0, 0.0], 0.0),
        ("fneg", 32, [0x7F800123], 0xFF800123),
        ("fadd", 16, [2048.0, 1.0], 2048.0),
        ("fadd", 16, [65504.0, 16.0], INF),
        ("fmul", 32, [2.0**-126, 0.5], 0x00400000),
        ("fmul", 64, [INF, 0.0], math.nan),
        ("fmulz", 32, [INF, -0.0], 0.0),
        ("frcp", 32, [-0.0], -INF),
        ("fmin", 32, [0.0, -0.0], -0.0),
        ("fmax", 32, [math.nan, 2.0], 2.0),
        ("fsat", 32, [math.nan], 0.0),
        ("fceil", 32, [-0.5], -0.0),
        ("fround_even", 64, [2.5], 2.0),
        ("fpow", 32, [-0.0, -1.0], -INF),
        ("fdot2", 32, [[1.0, 2.0], [3.0, 4.0]], 11.0),
        ("f2f16_rtz", 32, [1e9], 65504.0),
        ("f2i32", 32, [-1.9], -1),
        ("f2i32", 32, [2.0**31], UNDEFINED),
        ("u2f32", 64, [2**60 + 2**36 + 1], float(2**60 + 2**37)),
        ("iadd", 8, [200, 100], 44),
        ("iadd_sat", 8, [100, 100], 127),
        ("ishl", 16, [1, 17], 2),
        ("ishr", 64, [-8, 1], -4),
        ("idiv", 32, [-7, 2], -3),
        ("irem", 32, [-7, 2], -1),
        ("imod", 32, [-7, 2], 1),
        ("inot", 1, [1], 0),
        ("i2i16", 1, [1], 0xFFFF),
        ("flt16", 32, [1.0, 2.0], 0xFFFF),
        ("ubitfield_extract", 32, [1, 30, 4], UNDEFINED),
        ("pack_half_2x16", 32, [[1.0, -2.0]], 0xC0003C00),
        ("umul_unorm_4x8_vc4", 32, [0xFF80, 0x4080], 0x4040),
        ("fadd", 32, [UNDEFINED, 1.0], UNDEFINED),
        ("fadd", 32, [UNDEFINED, UNKNOWN], UNKNOWN),
        ("iand", 32, [UNKNOWN, 0], 0),
        ("bcsel", 32, [1, 7, UNDEFINED], 7),
        ("bcsel", 32, [UNKNOWN, 7, 8], UNKNOWN),
    ],
)
def test_results_are_exact_to_the_bit(name, bits, operands, expected):
    if expected not in (UNDEFINED, UNKNOWN):
        expected = to_bits(expected, ALL.opcode(name).output_type.bit_size or bits)
    assert apply(name, bits, *operands) == expected


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_ffma_rounds_once(bits):
    layout, draw = FLOATS[bits], random.Random(bits)
    for _ in range(300):
        a, b, c = (layout.round(draw.uniform(1, 2) * 2.0 ** draw.randint(-4, 4)) for _ in range(3))
        word, exact = apply("ffma", bits, a, b, c), Fraction(a) * Fraction(b) + Fraction(c)
        errors = [abs(Fraction(layout.decode(word + step)) - exact) for step in (0, -1, 1)]
        assert errors[0] == min(errors)


@pytest.mark.parametrize("layout", [E4M3FN, E5M2])
def test_eight_bit_floats_survive_a_round_trip(layout):
    numbers = {word: layout.decode(word) for word in range(256)}
    assert all(layout.encode(number) == word for word, number in numbers.items() if not math.isnan(number))


def test_denormals_can_be_flushed():
    assert kernel(ALL.opcode("fadd"), 32, frozenset({32}))([1], [1]) == (0,)


def test_every_opcode_but_a_vendors_own_has_a_meaning():
    lacking = {
        name for name in ALL.opcode_names if not kernel(ALL.opcode(name), 32) and not VENDOR.search(name)
    }
    # Derivatives need neighbours, and noise has no definition.
    assert {name for name in lacking if not name.startswith(("fdd", "fnoise"))} == set()


def test_no_opcode_raises_on_edge_values():
    draw = random.Random(0)
    for name in sorted(ALL.opcode_names):
        opcode = ALL.opcode(name)
        for bits in (1, 8, 16, 32, 64):
            for _ in range(4 if kernel(opcode, bits) else 0):
                edges = (0, 1, -1, 1 << bits - 1, INF, -INF, math.nan, -0.0, 1e300, draw.getrandbits(64))
                operands = [[draw.choice(edges) for _ in range(size or 1)] for size in opcode.input_sizes]
                result = apply(name, bits, *operands)
                assert result is UNDEFINED or 0 <= result < 1 << (opcode.output_type.bit_size or bits), name


def test_results_agree_with_mesas_evaluator(shared):
    def agrees(row):
        opcode = shipped(row["mesa"]).opcode(row["op"])
        operands = zip([*row["src"], row["dest"]], [*opcode.input_types, opcode.output_type], strict=True)
        bits = next((operand["bits"] for operand, type_ in operands if not type_.bit_size), 32)
        ours = kernel(opcode, bits)(*[[int(word, 16) for word in source["v"]] for source in row["src"]])
        layout = FLOATS[row["dest"]["bits"]] if opcode.output_type.base == "float" else None
        return all(
            theirs is None or mine == int(theirs, 16) or (layout and mine == layout.nan)
            for mine, theirs in zip(ours, row["dest"]["v"], strict=False)
        )

    lines = lzma.decompress((shared / "mesa/opcode-values.jsonl.xz").read_bytes()).splitlines()
    rows = [row for row in map(json.loads, lines[::3]) if not VENDOR.search(row["op"])]
    assert sum(map(agrees, rows)) >= 0.985 * len(rows)
