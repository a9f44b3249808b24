"""Every shipped opcode at every size, and seeded sources for it."""

import math
import random

import numpy as np

from nirls_ir.constants import float_bits
from nirls_ir.opinfo.table import RELEASES, shipped
from nirls_ir.semantics.evaluate import Lanes, dtype_of

_SIZES = {
    "float": (16, 32, 64),
    "int": (1, 8, 16, 32, 64),
    "uint": (1, 8, 16, 32, 64),
    "bool": (1, 8, 16, 32),
}
_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 1.5, -2.5, 255.5, math.inf, -math.inf, math.nan, 65504.0, 6e-8)


def sized_opcodes():
    """Each distinct signature, with each size that its unsized operands may have. Derivatives need quads."""
    signatures = {}
    for table in map(shipped, RELEASES):
        for opcode in map(table.opcode, table.opcode_names):
            key = opcode.name, opcode.input_types, opcode.input_sizes, opcode.output_type, opcode.output_size
            signatures[key] = opcode
    for _, opcode in sorted(signatures.items()):
        unsized = [type_.base for type_ in (*opcode.input_types, opcode.output_type) if not type_.bit_size]
        if not opcode.name.startswith("fdd"):
            for size in min((_SIZES[base] for base in unsized), key=len, default=(32,)):
                yield opcode, size


def _word(rng, base, size):
    if base == "bool":
        return rng.choice((0, (1 << size) - 1))
    if base == "float":
        ordinary = float_bits(rng.uniform(-4, 4), size)
        return rng.choice(
            (float_bits(rng.choice(_FLOATS), size), ordinary, ordinary, rng.getrandbits(size), 1)
        )
    edge = rng.choice((0, -1, 1 << size - 1, (1 << size - 1) - 1))
    return rng.choice(
        (edge, rng.randrange(4), rng.randrange(34), rng.getrandbits(size), rng.getrandbits(size))
    ) % (1 << size)


def sample_sources(opcode, bit_size, lanes):
    rng = random.Random(f"{opcode.name} {bit_size}")
    sources = []
    for type_, channels in zip(opcode.input_types, opcode.input_sizes, strict=True):
        size = type_.bit_size or bit_size
        words = [[_word(rng, type_.base, size) for _ in range(lanes)] for _ in range(channels or 1)]
        bits = np.array(words, dtype_of(size))
        if (
            sources
            and bits.shape == sources[0].bits.shape
            and bits.dtype == sources[0].bits.dtype
            and type_ == opcode.input_types[0]
        ):
            bits[:, ::5] = sources[0].bits[:, ::5]
        sources.append(Lanes(bits))
    return sources


def words_of(result, lane):
    """One lane's channels; None where undefined."""
    undefined = np.zeros_like(result.bits, bool) if result.undefined is None else result.undefined
    lane = min(lane, result.bits.shape[1] - 1)
    return [
        None if skip else word
        for word, skip in zip(result.bits[:, lane].tolist(), undefined[:, lane], strict=True)
    ]
