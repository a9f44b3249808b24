"""The verdict on each line of two dumps."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from nirls_ir.compare.listing import Listing
from nirls_ir.compare.matching import in_place, match
from nirls_ir.text.normal_form import normal_code
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.skimming import opcodes


class Fate(Enum):
    SAME = "same"
    CHANGED = "changed"
    MOVED = "moved"
    ADDED = "added"
    REMOVED = "removed"


class Change(NamedTuple):
    """A line of the diff, in items. An item that has moved has two: where it was, and where it is."""

    fate: Fate
    old: int | None
    new: int | None


class Comparison:
    """Two dumps under one pairing of their items.

    Whatever the pairing, it finds no change only if renaming alone turns one dump into the other.
    """

    def __init__(self, old: Listing, new: Listing, pairs: dict[int, int]) -> None:
        self.old, self.new = old, new
        self.old_of = dict(pairs)  # comes to hold the names that nothing defines, too
        self._claimed: set[int] = set()
        # The paired items of `new` that do not say what they did.
        self.altered = {now for now in sorted(pairs) if not self._is_same(pairs[now], now)}

    @cached_property
    def changes(self) -> list[Change]:
        """Every item of both dumps, in the order of a diff."""
        return list(self._changes())

    @property
    def differs(self) -> bool:
        return self.length > 0

    @cached_property
    def length(self) -> int:
        """How many lines a diff marks."""
        return sum(1 + (fate is Fate.CHANGED) for fate, _, _ in self.changes if fate is not Fate.SAME)

    @cached_property
    def new_of(self) -> dict[int, int]:
        return {old: new for new, old in self.old_of.items()}

    def summary(self) -> dict[str, Counter[Fate]]:
        """By opcode, the most affected first."""
        counts: dict[str, Counter[Fate]] = {}
        for fate, old, new in self.changes:
            if fate is Fate.SAME or (fate is Fate.MOVED and new is None):
                continue
            was = None if old is None else self.old.kinds[old]
            now = None if new is None else self.new.kinds[new]
            fates = {was: Fate.REMOVED, now: Fate.ADDED} if was and now and was != now else {was or now: fate}
            for name, each in fates.items():
                counts.setdefault(name or "", Counter())[each] += 1
        return dict(sorted(counts.items(), key=lambda entry: (-entry[1].total(), entry[0])))

    def _is_same(self, was: int, now: int) -> bool:
        old, new = self.old, self.new
        sources = new.sources[now]
        if sources and min(sources) < 0 and old.kinds[was] == new.kinds[now]:
            self._pair_undefined(old.sources[was], sources)
        divergences = old.divergences[was], new.divergences[now]
        return (
            old.operations[was] == new.operations[now]
            and old.sources[was] == tuple(map(self.old_of.get, sources))
            and (divergences[0] == divergences[1] or None in divergences)
        )

    def _pair_undefined(self, olds: tuple[int, ...], news: tuple[int, ...]) -> None:
        """A fragment uses names from outside it. Each goes with the first that stands in its place."""
        for old, new in zip(olds, news, strict=False):
            if old < 0 and new < 0 and old not in self._claimed and new not in self.old_of:
                self.old_of[new] = old
                self._claimed.add(old)

    def _changes(self) -> Iterator[Change]:
        new_start = old_start = 0
        fixed = in_place({new: old for new, old in self.old_of.items() if new >= 0})
        for new, old in [*fixed, (len(self.new), len(self.old))]:
            for at in range(old_start, old):
                has_moved = at in self.new_of and self.new_of[at] not in self.altered
                yield Change(Fate.MOVED if has_moved else Fate.REMOVED, at, None)
            for at in range(new_start, new):
                has_moved = at in self.old_of and at not in self.altered
                yield Change(Fate.MOVED if has_moved else Fate.ADDED, None, at)
            if new < len(self.new):
                yield Change(Fate.CHANGED if new in self.altered else Fate.SAME, old, new)
            new_start, old_start = new + 1, old + 1


def compare(before: ParsedShader, after: ParsedShader) -> Comparison:
    return compare_listings(Listing(before), Listing(after))


def compare_listings(old: Listing, new: Listing) -> Comparison:
    if len(old) != len(new):
        return Comparison(old, new, match(old, new))
    line_by_line = _line_by_line(old, new)
    if len(line_by_line.altered) <= 1:  # no other pairing can do better
        return line_by_line
    matched = Comparison(old, new, match(old, new))
    return matched if matched.length <= 2 * len(line_by_line.altered) else line_by_line


def differ(before: ParsedShader, after: ParsedShader) -> bool:
    """`compare(before, after).differs`, mostly without building the IR."""
    if opcodes(before) != opcodes(after):
        return True
    return normal_code(before.code) != normal_code(after.code) and not is_renaming(
        Listing(before), Listing(after)
    )


def is_renaming(old: Listing, new: Listing) -> bool:
    """Whether there is no change. Much quicker than finding out what the changes are."""
    return old.operations == new.operations and not _line_by_line(old, new).altered


def _line_by_line(old: Listing, new: Listing) -> Comparison:
    return Comparison(old, new, {at: at for at in range(len(new))})
