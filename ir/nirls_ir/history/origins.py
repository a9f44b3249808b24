"""Follows instructions back through a shader's dumps, to the pass that brought them in."""

from collections.abc import Callable, Collection, Hashable
from enum import Enum
from typing import NamedTuple

from nirls_ir.compare.comparison import Comparison, compare_listings
from nirls_ir.compare.lineage import ancestors
from nirls_ir.compare.listing import Listing
from nirls_ir.history.log import Entry, Log
from nirls_ir.memo import Memo
from nirls_ir.model.reader import read_shader
from nirls_ir.text.parsed_shader import ParsedShader

_SHORTEST_VARIANT = 3  # in dumps; over fewer, one pass may merely have undone another

Selector = Callable[[ParsedShader], Collection[int]]
"""Gives the rows of a dump that are of interest."""


class Change(Enum):
    FIRST_DUMP = "there from the first dump"
    INTRODUCED = "introduced"
    SCALARISED = "scalarised"
    RESIZED = "resized"
    OPERANDS = "operands changed"
    OTHER = "changed"  # a flag, an index or a constant


class Event(NamedTuple):
    """Something that a pass did to an instruction."""

    entry: Entry
    row: int  # in that dump
    change: Change

    @property
    def is_first(self) -> bool:
        """Whether the shader has no earlier dump, so that the instruction may be older still."""
        return self.change is Change.FIRST_DUMP


def instruction_history(
    log: Log, entry: Entry, row: int, report: Callable[[Entry], None] = lambda _: None
) -> list[Event]:
    """Up to this dump, its origin first. Empty if the row says nothing. `report` hears of each dump read."""
    walk = _Walk(log, entry, report)
    if (item := walk.listing.item_at.get(row)) is None:
        return []
    events: list[Event] = []
    while comparison := walk.back([row]):
        if (old := walk.ancestors.get(item)) is None:
            return [Event(entry, row, Change.INTRODUCED), *reversed(events)]
        if change := _change(comparison, old, item):
            events.append(Event(entry, row, change))
        entry, item, row = walk.entry, old, walk.listing.rows[old]
    return [Event(entry, row, Change.FIRST_DUMP), *reversed(events)]


def brought_in_by(log: Log, entry: Entry, select: Selector) -> list[Event]:
    """Where the selected rows of a dump came from, the oldest first, with one row for each pass."""
    followed = set(select(entry.dump.shader))
    if not followed:
        return []
    origins = []
    walk = _Walk(log, entry)
    while comparison := walk.back(followed):
        old_row = {comparison.new.rows[new]: comparison.old.rows[old] for new, old in walk.ancestors.items()}
        selected = set(select(walk.listing.parsed))
        if fresh := [row for row in followed if old_row.get(row) not in selected]:
            origins.append(Event(entry, min(fresh), Change.INTRODUCED))
        entry, followed = walk.entry, selected.intersection(map(old_row.get, followed))
        if not followed:
            return origins[::-1]
    return [Event(entry, min(followed), Change.FIRST_DUMP), *reversed(origins)]


def rows_with_op(op: str, shader: ParsedShader) -> list[int]:
    return [instr.row for instr in read_shader(shader).instrs if instr.op == op]


def _change(comparison: Comparison, was: int, now: int) -> Change | None:
    old, new = comparison.old, comparison.new
    if old.num_components(was) != new.num_components(now):
        return Change.SCALARISED if new.num_components(now) == 1 else Change.RESIZED
    if old.sources[was] != tuple(map(comparison.old_of.get, new.sources[now])):
        return Change.OPERANDS
    return Change.OTHER if old.operations[was] != new.operations[now] else None


class _Walk:
    """Goes from a dump to the one that its pass was given, past any that are damaged."""

    def __init__(self, log: Log, entry: Entry, report: Callable[[Entry], None] = lambda _: None) -> None:
        self._report = report
        self._earlier = [each for each in log.history_of(entry).entries if each.number < entry.number]
        self._values = Memo[Entry, frozenset[Hashable]](
            lambda each: frozenset(self._read(each).value_numbers)
        )
        self.entry, self.listing = entry, self._read(entry)
        self.ancestors: dict[int, int] = {}

    def back(self, rows: Collection[int]) -> Comparison | None:
        """None at the first dump. `rows` are those that are being followed."""
        while self._earlier and self._earlier[-1].damage:
            self._earlier.pop()
        if not self._earlier:
            return None
        later, comparison = self.listing, self._compare(self.listing)
        is_lost = any(later.item_at.get(row) not in self.ancestors for row in rows)
        if is_lost and (base := self._base_of_variant(comparison)) is not None:
            del self._earlier[base + 1 :]
            return self._compare(later)
        return comparison

    def _compare(self, later: Listing) -> Comparison:
        self.entry = self._earlier.pop()
        self.listing = self._read(self.entry)
        comparison = compare_listings(self.listing, later)
        self.ancestors = ancestors(comparison)
        return comparison

    def _base_of_variant(self, comparison: Comparison) -> int | None:
        """A driver starts each variant from an older dump. It shows in values that were gone and are back."""
        values = frozenset(comparison.new.value_numbers)
        older = self._earlier[: -_SHORTEST_VARIANT + 1]
        shared = [len(values & self._values[each]) for each in older]
        with_previous = len(values.intersection(comparison.old.value_numbers))
        # An older dump must account for a good part of what the previous one does not.
        if max(shared, default=0) - with_previous <= (len(values) - with_previous) / 4:
            return None
        return max(reversed(range(len(older))), key=shared.__getitem__)

    def _read(self, entry: Entry) -> Listing:
        self._report(entry)
        return Listing(entry.dump.shader)
