"""What a shader finds at each place: a function of a seed and the place's name, for many seeds at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from nirls_ir.run.numbers import parse_number, to_bits
from nirls_ir.run.places import LETTERS, Place, Port, spell
from nirls_ir.run.terms import FLOAT_KINDS, Term
from nirls_ir.semantics.evaluate import dtype_of
from nirls_ir.semantics.numpy_primitives import Array

QUAD, SUBGROUP = 4, 8
"""So many invocations run together if a shader needs a quad, or a subgroup. Its other lanes are inactive."""
MOODS = 8
"""A seed's remainder by this says what sort of numbers it draws."""
FRACTION_MOODS = 2
"""The first so many draw floats between -1 and 1."""

_POOL_BITS = 10
_EDGE_FLOATS = (
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    np.inf,
    -np.inf,
    np.nan,
    np.nan,
    65504.0,
    2.0**-24,
    2.0**-140,
    -(2.0**127),
)
_EDGE_INTEGERS = (0, -1, 1, 31, 32, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF)
_U64 = np.uint64


class Override(NamedTuple):
    where: Array
    bits: Array


class Inputs:
    """Each lane is one invocation under one seed."""

    def __init__(
        self,
        seeds: Array,
        invocations: Array,
        overrides: Mapping[Term, Override] | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self.seeds = seeds
        self.invocations = invocations
        self.group = int(invocations.max(initial=0)) + 1
        self.overrides = overrides or {}
        self.settings = settings or {}
        self.used_settings: set[str] = set()
        self.set_terms: set[Term] = set()
        self._moods = (seeds % _U64(MOODS)).astype(np.intp)
        self._pool_starts = self._moods << _POOL_BITS
        self._salts = (mix(seeds + _U64(1)), mix(mix(seeds + _U64(1)) + invocations.astype(_U64)))
        self._drawn: defaultdict[Port, defaultdict[object, list[tuple[Array, Array]]]]
        self._drawn = defaultdict(lambda: defaultdict(list))

    @classmethod
    def seeded(cls, seeds: Sequence[int], group: int, settings: Mapping[str, str] | None = None) -> Inputs:
        """With `group` invocations for each seed."""
        words = np.array([seed % (1 << 64) for seed in seeds], _U64)
        return cls(
            words.repeat(group), np.tile(np.arange(group, dtype=np.uint32), len(words)), None, settings
        )

    def __len__(self) -> int:
        return len(self.seeds)

    def take(self, lanes: Array) -> Inputs:
        overrides = {
            term: Override(each.where[lanes], each.bits[lanes]) for term, each in self.overrides.items()
        }
        return Inputs(self.seeds[lanes], self.invocations[lanes], overrides)

    def overridden(self, overrides: Mapping[Term, Override]) -> Inputs:
        return Inputs(self.seeds, self.invocations, overrides)

    def read(self, term: Term, indices: Sequence[Array]) -> Array:
        place: Place = term.detail
        address = _address(place, indices)
        bits = self._draw(address, place.port, term.kind, term.bit_size)
        if override := self.overrides.get(term):
            bits = np.where(override.where, override.bits, bits)
        # Two reads may meet at one place. Then the first stands, however the second would be drawn.
        sort = (term.kind, bool(override), bool(indices), term.bit_size)
        for other, earlier in self._drawn[place.port].items():
            if isinstance(other, tuple) and (indices or other[2]) and other[3] == term.bit_size:
                for its_address, its_bits in earlier if override or other[:2] != sort[:2] else ():
                    bits = np.where(address == its_address, its_bits, bits)
        self._drawn[place.port][sort].append((address, bits))
        return self._with_settings(term, place, indices, bits)

    def sample(
        self, term: Term, indices: Sequence[Array], coordinates: Sequence[Array]
    ) -> tuple[Array, Array]:
        """A field's bits, and where they are undefined. It is smooth, so that rounding stays small."""
        (place, roles, kind), salt = term.detail, self._salts[0]
        address = _address(place, indices)
        random = mix(address ^ salt)
        if place.port.is_varying:
            random = mix(address ^ self._salts[1])
        phase = (random >> _U64(54)) / 163.0
        for role, coordinate in zip(roles, coordinates, strict=True):
            phase = phase + coordinate.view(np.float32) * np.float64(1 + _hash(role) % 1024 / 512)
        height = np.sin(phase)
        height = np.where(self._moods & 1, height, 0.5 + 0.5 * height)
        bits = (
            height.astype(np.float32).view(np.uint32)
            if kind == "float"
            else (abs(height) * 16).astype(np.uint32)
        )
        is_flat = (self._moods == 4) | (self._moods == 6)  # for zeros, ties and edges
        bits = np.where(is_flat, self._draw(address, place.port, kind, 32), bits)
        return self._with_settings(term, place, indices, bits), ~np.isfinite(phase)

    def _draw(self, address: Array, port: Port, kind: str | None, bit_size: int) -> Array:
        choice = mix(address ^ self._salts[port.is_varying]) >> _U64(64 - _POOL_BITS)
        return _pool(kind or "float", bit_size)[self._pool_starts + choice.astype(np.intp)]

    def _with_settings(self, term: Term, place: Place, indices: Sequence[Array], bits: Array) -> Array:
        for lane in range(len(self)) if self.settings else ():
            numbers = (int(index[lane % len(index)]) for index in indices)
            name = spell([next(numbers) if part is None else part for part in place.parts])
            if text := self._setting(name):
                bits[lane] = to_bits(
                    parse_number(text, "float" if term.kind in (None, *FLOAT_KINDS) else term.kind),
                    term.bit_size,
                )
                self.set_terms.add(term)
        return bits

    def _setting(self, name: str) -> str | None:
        """Of the channel itself, or of its vector, where one number fills every channel."""
        vector, _, letter = name.rpartition(".")
        channel = 0
        if name not in self.settings and len(letter) == 1 and letter in LETTERS:
            name, channel = vector, LETTERS.index(letter)
        words = self.settings[name].strip("() ").split(",") if name in self.settings else []
        if len(words) != 1 and channel >= len(words):
            return None
        self.used_settings.add(name)
        return words[channel % len(words)]


def mix(words: Array) -> Array:
    """Well-mixed bits, the same on every machine."""
    words = words * _U64(0x9E3779B97F4A7C15)
    return (words ^ words >> _U64(31)) * _U64(0xBF58476D1CE4E5B9)


@lru_cache(maxsize=4096)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace")) * 0x9E3779B97F4A7C15 % (1 << 64) | 1


def _address(place: Place, indices: Sequence[Array]) -> Array:
    """A number for the place, which does not depend on whether its indices are constants."""
    fixed, varying, rest = 0, [], iter(indices)
    for position, part in enumerate(place.parts):
        weight = _hash(f"part {position}") ** 2 % (1 << 64)
        if part is None:
            varying.append(next(rest).astype(_U64) * _U64(weight))
        else:
            fixed += weight * (part if isinstance(part, int) else _hash(part))
    return sum(varying, np.full(1, fixed % (1 << 64), _U64))


@cache
def _pool(kind: str, bit_size: int) -> Array:
    """The numbers of each mood, one after the other."""
    random = (mix(mix(np.arange(1, 1 + (1 << _POOL_BITS), dtype=_U64))) >> _U64(1)).astype(np.int64)
    if kind == "float" and bit_size >= 16:
        return _floats(random >> 8).astype(f"f{bit_size // 8}").view(dtype_of(bit_size))
    small, few = (random >> 8) % 3, (random >> 8) % 10 - 2
    if kind == "double":
        numbers = _floats(random >> 8).view(np.int64) >> 32
    elif kind == "fraction":
        return (
            np.tile((1 + (random >> 8) % 1023) / 1024, MOODS)
            .astype(f"f{bit_size // 8}")
            .view(dtype_of(bit_size))
        )
    elif kind == "bool":
        numbers = np.tile(-(random >> 8 & 1), MOODS)
    elif kind == "index":
        numbers = np.concatenate([(random >> 8) % limit for limit in (2, 4, 64, 3, 2, 8, 16, 512)])
    elif kind == "address":
        numbers = np.tile((random >> 8) % 8 * 16, MOODS)
    elif kind == "halves":
        halves = _pool("float", 16).astype(np.int64).reshape(MOODS, -1)
        numbers = (halves | halves[:, ::-1] << 16).ravel()
    elif kind == "count":
        numbers = np.concatenate([small, few, few, small, small & 1, few, few, few])
    else:
        top = 1 << bit_size - 1
        edges = np.array([each % (1 << 64) for each in (*_EDGE_INTEGERS, top - 1, top, top)], _U64).view(
            np.int64
        )
        wide = np.where(random & 256, random * 0x2545F491, (random >> 9) % 64)
        edges = np.where(random & 256, edges[(random >> 9) % len(edges)], few)
        large = (random >> 12) % (4 << (random >> 8) % 8)
        numbers = np.concatenate([small, few, wide, small, small & 1, random * 0x2545F491, edges, large])
        if kind in ("low", "high"):  # the halves of a wide number that are mostly zero
            numbers *= np.isin(np.arange(len(numbers)) >> _POOL_BITS, (2, 6) if kind == "high" else (2,))
    return numbers.astype(dtype_of(bit_size)) & dtype_of(bit_size).type((1 << bit_size) - 1)


def _floats(random: Array) -> Array:
    sign, random = 1.0 - 2 * (random & 1), random >> 1
    fraction = (1 + random % 1023) / 1024
    wide = np.ldexp(sign * (1 << 23 | random & (1 << 23) - 1), (random >> 23) % 8 - 26)
    zeros = np.array([0.0, 0.0, -0.0, 1.0])[random % 4]
    edges = np.where(random & 1, np.array(_EDGE_FLOATS)[(random >> 1) % len(_EDGE_FLOATS)], sign * fraction)
    large = np.ldexp(1 + fraction, (random >> 10) % 12)
    halves = (random % 17 - 8) / 2
    return np.concatenate([fraction, sign * fraction, wide, random % 6 - 1.0, zeros, halves, edges, large])
