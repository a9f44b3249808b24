"""Against the results of Mesa's constant evaluator."""

import json
import lzma
import math
from collections import defaultdict

import numpy as np

from nirls_ir.constants import as_float
from nirls_ir.opinfo.table import shipped
from nirls_ir.semantics.evaluate import Lanes, dtype_of, kernel
from semantics.opcode_samples import words_of


def _always(*_):
    return True


def _at(bit_size):
    return lambda size, *_: size == bit_size


def _has_bfloat_nan(_, *sources):
    return any(word & 0x7FFF > 0x7F80 for source in sources for word in source)


def _has_nan(_, direction):
    return any(math.isnan(as_float(word, 32)) for word in direction)


def _part_is_outside(part_size):
    return lambda size, _, index: index[0] >= size // part_size


# Where Mesa's evaluator is not the reference. Each test takes the bit size and the sources' channels.
EXCEPTIONS = {
    "Mesa computes with 32 bits": {
        **dict.fromkeys(
            ("fexp2", "flog2", "fmod", "frem", "ibitfield_extract", "ubitfield_extract"), _at(64)
        ),
        "fisnormal": _at(16),
        "bitfield_insert": lambda size, a, b, offset, count: size == 64 or offset[0] + count[0] > size,
    },
    "Mesa converts a float's value to an integer where its bits are meant": {
        **dict.fromkeys(("b32fcsel_mdg", "snorm2f_16_v3d", "unorm2f_16_v3d"), _always),
        **dict.fromkeys(("bfdot2", "bfdot3", "bfdot4", "bfdot5", "bfdot8", "bfdot16"), _always),
    },
    "Mesa shifts the wanted bits out": {
        "imadsh_mix16": lambda _, a, b, c: b[0] >> 16,
        "unpack_half_2x16_flush_to_zero": lambda _, a: a[0] >> 16,
    },
    "Mesa extends the sign of a negative byte over its neighbours": {
        "pack_2x16_to_snorm_2x8_v3d": lambda _, a: max(divmod(a[0], 1 << 16)) > 0x7C00,
    },
    "Mesa's check for an undefined result overflows": {
        **{name: _part_is_outside(8) for name in ("extract_i8", "insert_u8")},
        **{name: _part_is_outside(16) for name in ("extract_i16", "extract_u16", "insert_u16")},
    },
    "the result is undefined in C": {
        "f2i32_rtne": lambda _, a: not abs(as_float(a[0], 32)) < 2**31,
        "extr_agx": lambda _, a, b, c, count: count[0] > 31,
        **dict.fromkeys(("ilea_agx", "ulea_agx"), lambda _, a, b, count: count[0] >= 64),
        **dict.fromkeys(("imadshl_agx", "imsubshl_agx"), lambda size, a, b, c, count: count[0] >= size),
        **dict.fromkeys(("cube_r600", "cube_face_index"), _has_nan),
    },
    "a NaN's payload is open": dict.fromkeys(("bfmul", "bffma", "bfdot2_bfadd"), _has_bfloat_nan),
}


def _is_same(ours, mesas, bit_size, definition):
    if None in (ours, mesas) or definition.opcode.output_type.base != "float":
        return ours == mesas
    both_nan = math.isnan(as_float(ours, bit_size)) and math.isnan(as_float(mesas, bit_size))
    return both_nan or abs(ours - mesas) <= definition.approximate


def _misses(table, opcode, size, rows):
    compute = kernel(opcode, size, version=table.version)
    for row in rows:
        sources = [[int(word, 16) for word in source["v"]] for source in row["src"]]
        arrays = [
            np.array([words], dtype_of(source["bits"])).T
            for words, source in zip(sources, row["src"], strict=True)
        ]
        mesas = [word and int(word, 16) for word in row["dest"]["v"]]
        ours = words_of(compute(*map(Lanes, arrays)), 0)
        pairs = zip(ours * (len(mesas) // len(ours)), mesas, strict=True)
        if not all(_is_same(*pair, row["dest"]["bits"], compute.definition) for pair in pairs):
            yield sources


def test_every_value_is_mesas_or_a_named_exception(shared):
    groups = defaultdict(list)
    with lzma.open(shared / "mesa/opcode-values.jsonl.xz") as file:
        for row in map(json.loads, file):
            groups[
                row["mesa"], row["op"], tuple(value["bits"] for value in (*row["src"], row["dest"]))
            ].append(row)
    excuses = {name: applies for cases in EXCEPTIONS.values() for name, applies in cases.items()}
    unexcused, needed = [], set()
    for (release, name, sizes), rows in groups.items():
        table = shipped(release)
        opcode = table.opcode(name)
        types = (*opcode.input_types, opcode.output_type)
        size = next((size for size, type_ in zip(sizes, types, strict=True) if not type_.bit_size), 32)
        for sources in _misses(table, opcode, size, rows):
            needed.add(name)
            if not (name in excuses and excuses[name](size, *sources)):
                unexcused.append((release, name, size, sources))
    assert unexcused == []
    assert needed == set(excuses)
