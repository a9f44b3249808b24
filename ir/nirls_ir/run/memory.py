"""Variables, registers, buffers and outputs, as terms that follow each path through a shader."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, TypeAlias

from nirls_ir.run.places import Port
from nirls_ir.run.terms import Key, Term, Terms


class Role(Enum):
    PRIVATE = "no one else sees it"
    INPUT = "it is only read"
    OUTPUT = "it is undefined until it is written, and a discard drops it"
    MEMORY = "it has contents beforehand"
    EVENT = "it counts discards, vertices or calls"


class Write(NamedTuple):
    guard: Term
    key: Key
    value: Term


class Region:
    """Places that can alias each other, and no others."""

    def __init__(self, name: Key, role: Role, port: Port, initial: Callable[[Key, int], Term]) -> None:
        self.name = name
        self.role = role
        self.port = port
        self.initial = initial  # from a key and a bit size
        self.indirect_writes: list[Write] = []  # on all paths, which their guards keep apart
        self.applied: dict[tuple[Key, Term], tuple[int, Term]] = {}
        """By a place and its initial value: how many of those a load has applied to it, and the result."""


Snapshot: TypeAlias = dict[Region, dict[Key, Term]]
"""What is at each constant key that has been written, with later indirect writes applied."""


class Memory:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.cells: Snapshot = {}
        self._unshared: set[Region] = set()

    def snapshot(self) -> Snapshot:
        self._unshared = set()
        return self.cells.copy()

    def restore(self, snapshot: Snapshot) -> None:
        self.cells, self._unshared = snapshot.copy(), set()

    def load(self, region: Region, key: Key, bit_size: int) -> Term:
        return self._load(region, self.cells.get(region, {}), key, bit_size)

    def store(self, region: Region, write: Write, condition: Term) -> None:
        """It happens where the path, whose guard the write has, meets the `condition`."""
        terms, (guard, key, value) = self._terms, write
        if region not in self._unshared:
            self._unshared.add(region)
            self.cells[region] = self.cells.get(region, {}).copy()
        cells = self.cells[region]
        if is_indirect(key):
            region.indirect_writes.append(Write(terms.both(guard, condition), key, value))
            for other, old in cells.items():
                cells[other] = self._select(terms.both(condition, terms.equal(key, other)), value, old)
        elif condition is terms.true:
            cells[key] = value
        else:
            cells[key] = self._select(condition, value, self._load(region, cells, key, value.bit_size))

    def merge(self, condition: Term, other: Snapshot) -> None:
        """Take what another path left, where the condition holds."""
        for region in self.cells | other:
            theirs, ours = other.get(region, {}), self.cells.get(region, {})
            if theirs is not ours:
                merged = self.cells[region] = ours | theirs
                for key, value in merged.items():
                    if theirs.get(key) is not ours.get(key):
                        sides = (self._load(region, cells, key, value.bit_size) for cells in (theirs, ours))
                        merged[key] = self._terms.select(condition, *sides)

    def written(self, region: Region) -> dict[Key, int]:
        """Each key that may have been written, with the bit size."""
        sizes = {key: value.bit_size for key, value in self.cells.get(region, {}).items()}
        return sizes | {write.key: write.value.bit_size for write in region.indirect_writes}

    def _load(self, region: Region, cells: dict[Key, Term], key: Key, bit_size: int) -> Term:
        terms = self._terms
        if value := cells.get(key):
            return terms.resized(value, bit_size)
        value = initial = region.initial(key, bit_size)
        if writes := region.indirect_writes:
            done, value = region.applied.get((key, initial), (0, initial))
            for write in writes[done:]:
                if (is_there := terms.equal(key, write.key)) is not terms.false:
                    value = self._select(terms.both(write.guard, is_there), write.value, value)
            region.applied[key, initial] = len(writes), value
        if cells and is_indirect(key):
            for other, cell in cells.items():
                value = self._select(terms.equal(key, other), cell, value)
        return value

    def _select(self, condition: Term, new: Term, old: Term) -> Term:
        if condition is self._terms.false:
            return old
        return self._terms.select(condition, self._terms.resized(new, old.bit_size), old)


def is_indirect(key: Key) -> bool:
    return Term in map(type, key)
