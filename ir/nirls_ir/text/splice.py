"""One run of items that a later version of a list has in place of another."""

from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple


class Splice(NamedTuple):
    start: int
    old_stop: int
    new_stop: int

    @property
    def old(self) -> range:
        return range(self.start, self.old_stop)

    @property
    def new(self) -> range:
        return range(self.start, self.new_stop)

    @property
    def growth(self) -> int:
        return self.new_stop - self.old_stop

    def moved(self, index: int) -> int:
        """Where an item outside the run is in the later version."""
        return index + self.new_stop - self.old_stop if index >= self.old_stop else index


def splice_between(old: Sequence[object], new: Sequence[object]) -> Splice:
    """The shortest. This runs at each keystroke over many thousand items, so its loops are C's."""
    shortest = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shortest)
    tail = min(shortest - head, next(compress(count(), map(ne, reversed(old), reversed(new))), shortest))
    return Splice(head, len(old) - tail, len(new) - tail)
