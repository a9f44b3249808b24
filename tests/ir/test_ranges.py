import random

import pytest

from logs.builders import dump, shader_of
from nirls_ir.analysis.float_classes import FloatClass, class_of
from nirls_ir.analysis.ranges import Ranges
from nirls_ir.constants import as_float, float_bits
from nirls_ir.model.builder import Builder
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Alu
from nirls_ir.model.reader import read_shader
from nirls_ir.run.report import run_shader
from nirls_ir.semantics.evaluate import fold


def function_of(body):
    return read_shader(shader_of(dump(body=body))).entrypoint


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("32 %9 = fsat %0", "in [0, 1], never NaN"),
        ("32 %9 = fmul %0, %0", "in [0, ∞], or NaN"),
        ("32 %9 = ffloor %0", "integral, or NaN"),
        ("32 %9 = u2f32 %0", "in [0, ∞), integral, never NaN"),
        ("32 %2 = fsat %0\n32 %3 = load_const (0x3f800000)\n32 %9 = fadd %2, %3", "in [1, ∞), never NaN"),
        ("32 %9 = fadd %0, %0", None),
        ("32 %9 = ishl %0, %1", "a multiple of 4"),
        ("32 %2 = extract_u8 %0, %1\n32 %9 = ishl %2, %1", "0 to 1,020, a multiple of 4"),
        ("32 %2 = load_const (0x00000005)\n32 %9 = iand %0, %2", "0 to 5, bits ?0?"),
        ("32 %9 = iadd %0, %1", None),
        ("32 %2 = load_const (0x00000018)\n32 %3 = ishl %0, %2\n32 %9 = ishr %3, %2", None),
    ],
)
def test_describes(lines, expected):
    ssa = function_of(f"32 %0 = @load_sample_id\n32 %1 = load_const (0x00000002)\n{lines}").defs["%9"]
    assert Ranges().describe(ssa, ssa.parent.info.output_type.base == "float") == expected


def test_a_long_chain_needs_no_recursion():
    chain = "\n".join(f"32 %{at + 1} = fabs %{at}" for at in range(3000))
    ssa = function_of(f"32 %0 = @load_sample_id\n{chain}").defs["%3000"]
    assert not Ranges().float_class(Src(ssa)) & FloatClass.NEGATIVE


FLOAT_OPS = """fadd fsub fmul fneg fabs fmin fmax fsat ffloor fceil ftrunc fround_even frcp fsqrt frsq
    fexp2 flog2 ffma flrp fpow fsign ffract fsin slt"""
INTEGER_OPS = """iadd isub imul iand ior ixor inot ishl ushr ishr umin umax imin imax udiv umod ubfe bit_count
    i2f32 u2f32"""
NUMBERS = (
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.75,
    2.0,
    -3.5,
    1e-40,
    1e-30,
    -1e-30,
    3e38,
    -3e38,
    0.99999994,
    1.0000001,
)
FLOATS = [float_bits(number, 32) for number in (*NUMBERS, float("inf"), -float("inf"), float("nan"))]
INTEGERS = [0, 1, 2, 3, 4, 12, 31, 33, 255, 256, 0xFF00, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF0, 0xFFFFFFFF]


@pytest.mark.parametrize(
    ("ops", "values"), [(FLOAT_OPS, FLOATS), (INTEGER_OPS, INTEGERS)], ids=("float", "int")
)
def test_every_computed_value_is_within_its_range(ops, values):
    rng = random.Random(1)
    for _ in range(120):
        function = function_of("1 %0 = @load_front_face")
        b = Builder(function).at_end(function.blocks[0])
        pairs = [rng.sample(values, 2) for _ in range(4)]
        made = [b.bcsel(function.defs["%0"], *(b.imm([each], 32) for each in pair)) for pair in pairs]
        computed = {ssa: rng.choice(pair) for ssa, pair in zip(made, pairs, strict=True)}
        for op in rng.choices(ops.split(), k=15):
            info = function.shader.opinfo.opcode(op)
            sources = rng.choices(list(computed), k=len(info.input_types))
            if result := fold(info, 32, [[computed[source]] for source in sources]):
                computed[b.alu(op, *sources)] = result[0]
        ranges = Ranges()
        for ssa, bits in computed.items():
            assert isinstance(ssa.parent, Alu)
            where = ssa.parent.op, [hex(computed.get(src.ssa, 0)) for src in ssa.parent.srcs]
            assert not class_of(as_float(bits, 32), 32) & ~ranges.float_class(Src(ssa)), where
            bounds = ranges.int_range(Src(ssa))
            assert bounds.low <= bits <= bounds.high, where
            assert (bits & bounds.zeros, bits & bounds.ones) == (0, bounds.ones), where


def random_line(rng, sizes, is_float):
    """Its last source is often a constant, since that is what makes bounds and bits known."""
    source = rng.choice(list(sizes)[-6:])
    size = sizes[source]
    if rng.random() < 0.2:
        size = rng.choice((16, 32, 64))
        return size, f"{rng.choice(('f2f', 'i2f', 'u2f') if is_float else ('u2u', 'i2i'))}{size} {source}", []
    op = rng.choice(
        [each for each in (FLOAT_OPS if is_float else INTEGER_OPS).split() if each not in ONLY_32]
    )
    count = 3 if op in ("ffma", "flrp") else 1 if op in UNARY.split() else 2
    sources = [source, *rng.choices([name for name in sizes if sizes[name] == size], k=count - 1)]
    if count == 1 or not ("sh" in op or rng.random() < 0.5):
        return size, f"{op} {', '.join(sources)}", []
    width = 32 if "sh" in op else size
    bits = float_bits(rng.choice(NUMBERS[:8]), size) if is_float else rng.choice((*INTEGERS, 8, 12, 24))
    constant = f"{width} %{1000 + len(sizes)} = load_const (0x{bits % (1 << width):0{width // 4}x})"
    return size, f"{op} {', '.join(sources[:-1])}, %{1000 + len(sizes)}", [constant]


ONLY_32 = ("slt", "ubfe", "bit_count", "i2f32", "u2f32")
UNARY = """fneg fabs fsat ffloor fceil ftrunc fround_even frcp fsqrt frsq fexp2 flog2 fsign ffract fsin
    inot"""


@pytest.mark.parametrize("seed", range(20))
def test_the_interpreter_stays_within_the_ranges_at_every_size(seed):
    rng, is_float = random.Random(seed), seed % 2
    sizes, lines = {"%0": 32, "%1": 32}, ["32 %0 = @load_sample_id", "32 %1 = @load_vertex_id"]
    for number in range(2, 80):
        if number % 8 == 0:
            size, code, above = 32, f"mov %{rng.randrange(2)}", []
        else:
            size, code, above = random_line(rng, sizes, is_float)
        sizes[f"%{number}"] = size
        lines += [*above, f"{size} %{number} = {code}"]
    function, ranges = function_of("\n".join(lines)), Ranges()
    for _ in range(4):
        settings = {name: hex(rng.choice(FLOATS if is_float else INTEGERS)) for name in ("%0", "%1")}
        for value in run_shader(function.shader.parsed, settings=settings).values:
            if isinstance(bits := value.channels[0], int):
                src, size = Src(function.defs[value.name]), value.bit_size
                bounds, where = ranges.int_range(src), (value.name, settings)
                assert not class_of(as_float(bits, size), size) & ~ranges.float_class(src), where
                assert bounds.low <= bits <= bounds.high, where
                assert (bits & bounds.zeros, bits & bounds.ones) == (0, bounds.ones), where
