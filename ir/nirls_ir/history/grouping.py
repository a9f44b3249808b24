"""Tells which dumps of a log are the same shader."""

from collections.abc import Hashable, Sequence

from nirls_ir.text.document import Dump


def fingerprint(dump: Dump) -> Hashable:
    """All that grouping looks at. It takes no parsing, and an edit that keeps it keeps the groups."""
    return dump.identity if dump.is_headed else None


def number_shaders(fingerprints: Sequence[Hashable]) -> list[int]:
    """For each dump, the number of its shader, from 1 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    keys = (at if each is None else each for at, each in enumerate(fingerprints))
    return [numbers.setdefault(key, len(numbers) + 1) for key in keys]
