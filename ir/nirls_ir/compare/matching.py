"""Guesses which item of one dump became which of the next.

A poor guess makes a diff longer, never wrong: `Comparison` checks each pair that it is given.
The surest evidence goes first, and each step narrows the gaps in which the next one looks.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import filterfalse

from nirls_ir.compare.listing import Listing
from nirls_ir.compare.sequences import Pair, common_subsequence, longest_rising

_Trait = Callable[[Listing, int], Hashable]


def match(old: Listing, new: Listing) -> dict[int, int]:
    """From the items of `new` to those of `old`, one to one."""
    matcher = _Matcher(old, new)
    matcher.pair_unique_values()
    matcher.pair_by_users(surely=True)
    for trait in (_value_number, _neighbourhood, _operation):
        matcher.pair_in_gaps(trait)
        matcher.pair_by_users(surely=True)
    matcher.pair_in_gaps(_kind)
    matcher.pair_by_users(surely=False)
    return matcher.old_of


def in_place(old_of: dict[int, int]) -> list[Pair]:
    """The most pairs that keep their order, as (new, old). The others have moved."""
    news = sorted(old_of)
    olds = list(map(old_of.__getitem__, news))
    pairs = list(zip(news, olds, strict=True))
    return pairs if olds == sorted(olds) else longest_rising(pairs)


class _Matcher:
    def __init__(self, old: Listing, new: Listing) -> None:
        self._old, self._new = old, new
        self.old_of: dict[int, int] = {}
        self._taken: set[int] = set()

    def pair_unique_values(self) -> None:
        old, new = _unique(self._old.value_numbers), _unique(self._new.value_numbers)
        for number, at in new.items():
            if number in old:
                self._pair(old[number], at)

    def pair_in_gaps(self, trait: _Trait) -> None:
        for olds, news in list(self._gaps()):
            old_traits = [trait(self._old, at) for at in olds]
            new_traits = [trait(self._new, at) for at in news]
            for old, new in common_subsequence(old_traits, new_traits):
                self._pair(olds[old], news[new])

    def pair_by_users(self, surely: bool) -> None:
        """What paired users read is the same value, or its replacement. Backwards, to follow a chain."""
        for at in filterfalse(self.old_of.__contains__, reversed(range(len(self._new)))):
            if not (votes := self._votes(at)):
                continue
            if not surely:
                candidates = [each for each, _ in votes.most_common() if self._may_replace(each, at)]
            elif len(votes) == 1:
                candidates = [each for each in votes if self._is_same_value(each, at, votes[each])]
            else:
                continue
            if candidates:
                self._pair(candidates[0], at)

    def _votes(self, new: int) -> Counter[int]:
        """What the item's users read in its place before."""
        votes: Counter[int] = Counter()
        for user, slot in self._new.uses[new]:
            if (old_user := self.old_of.get(user)) is not None:
                sources = self._old.sources[old_user]
                is_alike = self._old.kinds[old_user] == self._new.kinds[user]
                if is_alike and slot < len(sources) and sources[slot] >= 0:
                    votes[sources[slot]] += 1
        return votes

    def _may_replace(self, old: int, new: int) -> bool:
        """Another opcode with another number of components is another value, whoever reads it."""
        was, now = self._old.num_components(old), self._new.num_components(new)
        return old not in self._taken and (was == now or self._old.kinds[old] == self._new.kinds[new])

    def _is_same_value(self, old: int, new: int, votes: int) -> bool:
        if old in self._taken or self._old.operations[old] != self._new.operations[new]:
            return False
        uses = self._old.uses[old]
        # The first test bounds the cost of the second, for a value with very many uses.
        return len(uses) <= 8 * votes and sum(user in self._taken for user, _ in uses) == votes

    def _gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired items between neighbouring pairs, where both sides have some."""
        new_start = old_start = 0
        for new_end, old_end in [*in_place(self.old_of), (len(self._new), len(self._old))]:
            if old_start < old_end and new_start < new_end:
                olds = [at for at in range(old_start, old_end) if at not in self._taken]
                news = [at for at in range(new_start, new_end) if at not in self.old_of]
                yield olds, news
            new_start, old_start = new_end + 1, old_end + 1

    def _pair(self, old: int, new: int) -> None:
        self.old_of[new] = old
        self._taken.add(old)


def _unique(numbers: list[Hashable]) -> dict[Hashable, int]:
    counts = Counter(numbers)
    return {each: at for at, each in enumerate(numbers) if counts[each] == 1}


def _value_number(listing: Listing, at: int) -> Hashable:
    return listing.value_numbers[at]


def _neighbourhood(listing: Listing, at: int) -> Hashable:
    return listing.operations[at], *[listing.operations[each] for each in listing.sources[at] if each >= 0]


def _operation(listing: Listing, at: int) -> Hashable:
    return listing.operations[at]


def _kind(listing: Listing, at: int) -> Hashable:
    return listing.kinds[at]
