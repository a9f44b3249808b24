"""Follows instructions back through a shader's dumps, to the pass that brought them in."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from nirls_ir.compare.comparison import Comparison, compare_listings
from nirls_ir.compare.listing import Listing
from nirls_ir.history.log import Entry, Log
from nirls_ir.text.parsed_shader import ParsedShader

Selector = Callable[[ParsedShader], Collection[int]]
"""Gives the rows of a dump that are of interest."""


class Origin(NamedTuple):
    entry: Entry
    row: int  # in that dump

    @property
    def is_first(self) -> bool:
        """Whether the shader has no earlier dump, so that the instruction may be older still."""
        return self.entry.previous is None


def introduced_by(log: Log, entry: Entry, row: int) -> Origin | None:
    """The earliest dump since which a row of this one has stood unchanged. None if the row says nothing."""
    listing = Listing(entry.dump.shader)
    item = bisect_left(listing.rows, row)
    if listing.rows[item : item + 1] != [row]:
        return None
    for previous, comparison in _backwards(log, entry, listing):
        if item not in comparison.old_of or item in comparison.altered:
            break
        entry, item, row = previous, comparison.old_of[item], comparison.old.rows[comparison.old_of[item]]
    return Origin(entry, row)


def brought_in_by(log: Log, entry: Entry, select: Selector) -> list[Origin]:
    """Where the selected rows of a dump came from, the oldest first, with one row for each pass.

    An instruction that a pass only rewrote or split, and that was selected before, is not new.
    """
    rows = select(entry.dump.shader)
    if not rows:
        return []
    listing = Listing(entry.dump.shader)
    followed = _items(listing, rows)
    origins = []
    for previous, comparison in _backwards(log, entry, listing):
        selected = _items(comparison.old, select(previous.dump.shader))
        kept = {item for item in followed if comparison.old_of.get(item) in selected}
        ancestors = {comparison.old_of[item] for item in kept}
        if fresh := followed - kept:
            if forerunners := _forerunners(comparison, selected, fresh):
                ancestors |= forerunners
            else:
                origins.append(Origin(entry, listing.rows[min(fresh)]))
        if not ancestors:
            return origins[::-1]
        entry, listing, followed = previous, comparison.old, ancestors
    return [Origin(entry, listing.rows[min(followed)]), *origins[::-1]] if followed else []


def _forerunners(comparison: Comparison, selected: set[int], fresh: set[int]) -> set[int]:
    """Selected items that were removed or reshaped by the pass in which more of their opcode came."""
    old, new, new_of = comparison.old, comparison.new, comparison.new_of
    fresh_kinds = {new.kinds[item] for item in fresh}
    return {
        item
        for item in selected
        if old.kinds[item] in fresh_kinds
        and (item not in new_of or new.essences[new_of[item]] != old.essences[item])
    }


def _items(listing: Listing, rows: Collection[int]) -> set[int]:
    wanted = set(rows)
    return {item for item, row in enumerate(listing.rows) if row in wanted}


def _backwards(log: Log, entry: Entry, listing: Listing) -> Iterator[tuple[Entry, Comparison]]:
    """Each earlier dump of the shader, compared with the one after it."""
    while previous := log.previous(entry):
        comparison = compare_listings(Listing(previous.dump.shader), listing)
        yield previous, comparison
        entry, listing = previous, comparison.old
