"""One run of items that a later version of a list has in place of another."""

from collections.abc import Sequence
from typing import NamedTuple

from nirls_ir.syntax.lines import spliced_rows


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

    def then(self, later: "Splice") -> "Splice":
        """One that does the work of both."""
        stop = max(self.new_stop, later.old_stop)
        return Splice(min(self.start, later.start), stop - self.growth, stop + later.growth)

    def all_moved(self, indices: list[int], new: Sequence[int] = ()) -> list[int]:
        """The same for many, in order. `new` take the place of those inside the run."""
        return spliced_rows(indices, self.old, [*new], self.growth)


def splice_between(old: Sequence[object], new: Sequence[object]) -> Splice:
    """The shortest. This runs at each keystroke over many thousand items, so it compares slices first."""
    shortest = min(len(old), len(new))
    head = tail = 0
    for step in (512, 16, 1):
        while head + step <= shortest and old[head : head + step] == new[head : head + step]:
            head += step
    for step in (512, 16, 1):
        while (
            head + tail + step <= shortest
            and old[-tail - step : -tail or None] == new[-tail - step : -tail or None]
        ):
            tail += step
    return Splice(head, len(old) - tail, len(new) - tail)
