"""NumPy against z3, and both against the recorded results."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
import z3

from nirls_ir.constants import as_float
from nirls_ir.semantics.definition import FloatMode, define
from nirls_ir.semantics.evaluate import Lanes, kernel
from nirls_ir.semantics.formula import formula
from nirls_ir.semantics.symbolic import Term, as_bits, encode
from semantics.opcode_samples import sample_sources, sized_opcodes, words_of

DIGESTS = Path(__file__).with_name("opcode_digests.json")
ALL_SIZES = frozenset((16, 32, 64))


def distinct_opcodes():
    """One of each family whose members differ only in their name, their boolean's size or their width."""
    chosen = {
        (formula(opcode), opcode.input_types, opcode.output_type.base, size): (opcode, size)
        for opcode, size in sized_opcodes()
        if max(opcode.input_sizes) <= 4
    }
    return list(chosen.values())


def solver_words(definition, bit_size, sources, lanes):
    def symbol(name, type_, source):
        flag = None if source.undefined is None else z3.Bool(f"undefined {name}")
        return Term(z3.BitVec(name, type_.bit_size or bit_size), flag)

    symbols = [
        [symbol(f"{position}.{channel}", type_, source) for channel in range(len(source.bits))]
        for position, (type_, source) in enumerate(zip(definition.opcode.input_types, sources, strict=True))
    ]
    results = [(as_bits(term.value), term.undefined) for term in encode(definition, symbols)]
    for lane in range(lanes):
        model = z3.Model()
        for terms, source in zip(symbols, sources, strict=True):
            for channel, term in enumerate(terms):
                model.update_value(
                    term.value, z3.BitVecVal(int(source.bits[channel, lane]), term.value.size())
                )
                if term.undefined is not None:
                    model.update_value(term.undefined, z3.BoolVal(bool(source.undefined[channel, lane])))
        yield [
            None if flag is not None and z3.is_true(model.eval(flag)) else model.eval(value).as_long()
            for value, flag in results
        ]


def disagreements(opcodes, mode, lanes, undefined_sources=False):
    rng = np.random.default_rng(0)
    for opcode, size in opcodes:
        definition = define(opcode, size, mode)
        if definition.approximate:
            continue
        sources = sample_sources(opcode, size, lanes)
        if undefined_sources:
            sources = [Lanes(source.bits, rng.random(source.bits.shape) < 0.3) for source in sources]
        result = kernel(opcode, size, mode)(*sources)
        for lane, words in enumerate(solver_words(definition, size, sources, lanes)):
            if words != words_of(result, lane):
                yield opcode.name, size, [words_of(source, lane) for source in sources], words
                break


def test_numpy_and_z3_agree():
    assert list(disagreements(distinct_opcodes(), FloatMode(), lanes=12)) == []


@pytest.mark.parametrize("mode", [FloatMode(flush=ALL_SIZES), FloatMode(toward_zero=ALL_SIZES)])
def test_they_agree_under_float_modes(mode):
    opcodes = [(opcode, size) for opcode, size in distinct_opcodes() if opcode.output_type.base == "float"]
    assert list(disagreements(opcodes, mode, lanes=8)) == []


def test_they_agree_on_undefined_sources():
    names = ("bcsel", "fcsel", "iand", "ior", "vec3", "fadd", "f2i32", "fdot2", "unpack_64_2x32")
    opcodes = [(opcode, size) for opcode, size in sized_opcodes() if opcode.name in names]
    assert list(disagreements(opcodes, FloatMode(), lanes=24, undefined_sources=True)) == []


def test_rounded_arithmetic_agrees_on_many_lanes():
    names = ("ffma", "fadd", "fmul", "f2f16", "f2f32", "imul_high", "umul_high")
    opcodes = [(opcode, size) for opcode, size in sized_opcodes() if opcode.name in names and size >= 32]
    for mode in (FloatMode(), FloatMode(toward_zero=ALL_SIZES)):
        assert list(disagreements(opcodes, mode, lanes=100)) == []


def test_every_opcode_gives_its_recorded_results():
    """Both back ends follow one definition, so only a record shows that the definition itself has changed.

    After a change that is meant, record again with NIRLS_RECORD=1.
    """
    digests = {}
    for opcode, size in sized_opcodes():
        compute = kernel(opcode, size)
        result = compute(*sample_sources(opcode, size, 48))
        words = [words_of(result, lane) for lane in range(48)]
        if compute.definition.approximate:
            words = [f"{as_float(word, size):.3g}" for (word,) in words]
        digests.setdefault(opcode.name, hashlib.sha256()).update(repr(words).encode())
    computed = {name: digest.hexdigest()[:8] for name, digest in digests.items()}
    if os.environ.get("NIRLS_RECORD"):
        DIGESTS.write_text(json.dumps(computed, indent=0) + "\n")
    assert computed == json.loads(DIGESTS.read_text())
