"""Integer and bit operations that take more than a line."""

from collections.abc import Callable, Iterable

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import UNDEFINED, Channel, mask


def split(word: int, count: int, bit_size: int) -> list[int]:
    """The parts of a word, the lowest first."""
    return [word >> bit_size * part & mask(bit_size) for part in range(count)]


def split_signed(word: int, count: int, bit_size: int) -> list[int]:
    return [as_signed(part, bit_size) for part in split(word, count, bit_size)]


def join(parts: Iterable[int], bit_size: int) -> int:
    return sum((part & mask(bit_size)) << bit_size * position for position, part in enumerate(parts))


def bytewise(operation: Callable[[int, int], int]) -> Callable[[int, int], int]:
    return lambda a, b: join(map(operation, split(a, 4, 8), split(b, 4, 8)), 8)


def saturate_signed(a: int, bit_size: int) -> int:
    return max(-1 << bit_size - 1, min(a, mask(bit_size - 1)))


def saturate_unsigned(a: int, bit_size: int) -> int:
    return max(0, min(a, mask(bit_size)))


def quotient(a: int, b: int) -> int:
    """Division that rounds toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def lowest_bit(a: int) -> int:
    return (a & -a).bit_length() - 1


def highest_bit(a: int) -> int:
    """For a negative number, the highest bit that is clear."""
    return (~a if a < 0 else a).bit_length() - 1


def from_top(position: int) -> int:
    return -1 if position < 0 else 31 - position


def field(a: int, offset: int, count: int, is_signed: bool) -> int:
    if count == 0:
        return 0
    return as_signed(a >> offset, count) if is_signed else a >> offset & mask(count)


def checked_field(a: int, offset: int, count: int, bit_size: int, is_signed: bool) -> Channel:
    fits = count == 0 or (offset >= 0 and 0 < count <= bit_size - offset)
    return field(a, offset, count, is_signed) if fits else UNDEFINED


def insert_field(base: int, insert: int, offset: int, count: int) -> Channel:
    if count == 0:
        return base
    if offset < 0 or not 0 < count <= 32 - offset:
        return UNDEFINED
    return select_bits(mask(count) << offset, insert << offset, base)


def select_bits(selector: int, ones: int, zeros: int) -> int:
    return selector & ones | ~selector & zeros


def spread_bits(a: int) -> int:
    """Move bit i to bit 2i."""
    return int(f"{a:b}", 4)


def byte_distance(a: int, b: int, skip_zeros: bool) -> int:
    pairs = zip(split(a, 4, 8), split(b, 4, 8), strict=True)
    return sum(abs(x - y) for x, y in pairs if x or not skip_zeros)
