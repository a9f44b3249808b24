"""Everything outside the shader: a seeded function from a place to what is found there."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple, TypeAlias
from zlib import crc32

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import UNDEFINED, UNKNOWN, Channel, mask
from nirls_ir.run.numbers import Kind, Number, parse_number, to_bits

Location: TypeAlias = tuple[str | int, ...]
"""One channel of an input, an output or memory, such as `("lights", 2, "colour", "x")`."""


def spell_location(location: Location) -> str:
    return ".".join(map(str, location))


class Port(NamedTuple):
    """A part of a shader's interface. Two shaders can be compared only through ports that both have."""

    space: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.space} {self.name}".strip()


class Mood(Enum):
    """The sort of numbers that a seed draws."""

    FRACTIONS = "between 0 and 1"
    SIGNED = "between -1 and 1"
    WIDE = "of many sizes, using every bit"
    LARGE = "up to a few thousand"
    WHOLE = "small and whole, so that they often tie"
    ZEROS = "zeros of both signs, and ones"
    EDGES = "some at the ends of their range"


_MOODS = (
    Mood.FRACTIONS,
    Mood.SIGNED,
    Mood.WIDE,
    Mood.WHOLE,
    Mood.ZEROS,
    Mood.SIGNED,
    Mood.EDGES,
    Mood.LARGE,
)
_EDGE_FLOATS = (
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    math.inf,
    -math.inf,
    math.nan,
    65504.0,
    2.0**-24,
    2.0**-140,
    -(2.0**127),
)
_EDGE_INTEGERS = (0, -1, 1, 31, 32, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 2**31 - 1, -(2**31), -(2**63))


def scramble(text: str, seed: int) -> int:
    """64 well-mixed bits, the same in every process."""
    word = (crc32(text.encode(errors="replace")) + (seed + 1) * 0x9E3779B97F4A7C15) & mask(64)
    for _ in range(2):
        word = (word ^ word >> 31) * 0xBF58476D1CE4E5B9 & mask(64)
    return word ^ word >> 29


class World:
    """What is at a location depends on the seed, the location and the kind of number that is wanted.

    The first answer for a location stands, so two shaders that run in one world see the same bits
    even if they use them differently.
    """

    def __init__(
        self, seed: int = 0, settings: Mapping[str, str] | None = None, hidden: frozenset[Port] = frozenset()
    ) -> None:
        """`settings` gives the number at some spelt locations. What is read through `hidden` is unknown."""
        self.seed = seed
        self.settings = settings or {}
        self.hidden = hidden
        self.mood = _MOODS[seed % len(_MOODS)]
        self.answers: dict[Location, Number] = {}

    def read(self, port: Port, location: Location, kind: Kind, bit_size: int) -> Channel:
        if port in self.hidden:
            return UNKNOWN
        number = self.answers.get(location)
        if number is None:
            name = spell_location(location)
            if name in self.settings:
                number = parse_number(self.settings[name], kind)
            else:
                number = self._draw(scramble(name, self.seed), "bool" if bit_size == 1 else kind, bit_size)
            self.answers[location] = number
        return to_bits(number, bit_size)

    def phase(self, coordinates: Iterable[tuple[str, float]]) -> float:
        """One number that stands for named coordinates. A coordinate of zero adds nothing."""
        return sum(
            number * (1 + scramble(name, self.seed) % 1024 / 512) for name, number in coordinates if number
        )

    def sample(self, port: Port, location: Location, phase: float, kind: Kind, bit_size: int) -> Channel:
        """Read a field, such as a texture. It is smooth, so rounding in the coordinates stays small."""
        name = spell_location(location)
        if self.mood is Mood.ZEROS or name in self.settings or port in self.hidden:
            return self.read(port, location, kind, bit_size)
        if not math.isfinite(phase):
            return UNDEFINED
        height = 0.5 + 0.5 * math.sin(phase + scramble(name, self.seed) % 1024 / 163)
        return to_bits(
            height if kind == "float" else height > 0.5 if kind == "bool" else int(height * 16), bit_size
        )

    def printed_float(self, number: float) -> float:
        """A float of which the dump shows only six decimals."""
        return number

    def _draw(self, random: int, kind: Kind, bit_size: int) -> Number:
        choice, random = random & 0xFF, random >> 8
        mood = Mood.SIGNED if self.mood is Mood.EDGES and choice & 2 else self.mood
        if kind == "float":
            return _draw_float(mood, random)
        if kind == "int":
            return as_signed(_draw_integer(mood, random, choice), max(bit_size, 32))
        return bool(random & 1) if kind == "bool" else random % 4


def _draw_float(mood: Mood, random: int) -> float:
    sign, random = (1.0, -1.0)[random & 1], random >> 1
    match mood:
        case Mood.FRACTIONS:
            return (1 + random % 1023) / 1024
        case Mood.SIGNED:
            return sign * (1 + random % 1023) / 1024
        case Mood.WIDE:
            return math.ldexp(sign * (1 << 23 | random & mask(23)), (random >> 23) % 8 - 26)
        case Mood.LARGE:
            return math.ldexp(sign * (1 + random % 1023), (random >> 10) % 10 - 7)
        case Mood.WHOLE:
            return float(random % 6 - 1)
        case Mood.ZEROS:
            return (0.0, 0.0, -0.0, 1.0)[random % 4]
    return _EDGE_FLOATS[random % len(_EDGE_FLOATS)]


def _draw_integer(mood: Mood, random: int, choice: int) -> int:
    """Mostly small, as integers are mostly indices and loop bounds."""
    match mood:
        case Mood.FRACTIONS | Mood.WHOLE:
            return random % 3
        case Mood.SIGNED:
            return random % 10 - 2
        case Mood.WIDE:
            return random - (1 << 55) if choice & 1 else random % 64
        case Mood.LARGE:
            return random % (4 << choice % 8)
        case Mood.ZEROS:
            return random % 2
    return _EDGE_INTEGERS[random % len(_EDGE_INTEGERS)]
