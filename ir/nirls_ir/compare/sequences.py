"""Lining up two sequences in about linear time."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence

Pair = tuple[int, int]

_REACH = 12
"""How many occurrences to either side of the likeliest one an element may be paired with."""


def longest_rising(pairs: Sequence[Pair]) -> list[Pair]:
    """The longest subsequence whose second numbers strictly rise."""
    ends: list[int] = []
    last_of_length: list[int] = []
    parents: list[int] = []
    for at, (_, value) in enumerate(pairs):
        length = len(ends) if not ends or value > ends[-1] else bisect_left(ends, value)
        parents.append(last_of_length[length - 1] if length else -1)
        if length == len(ends):
            ends.append(value)
            last_of_length.append(at)
        elif value < ends[length]:
            ends[length], last_of_length[length] = value, at
    chain = []
    at = last_of_length[-1] if ends else -1
    while at >= 0:
        chain.append(pairs[at])
        at = parents[at]
    return chain[::-1]


def common_subsequence(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Places of equal elements, in order. It is the longest unless an element occurs very often."""
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    old_places, new_places = _places(old, head, tail), _places(new, head, tail)
    candidates: list[Pair] = []
    for element, places in old_places.items():
        if others := new_places.get(element):
            for nth, place in enumerate(places):
                likeliest = nth * len(others) // len(places)
                candidates += [
                    (place, other) for other in others[max(0, likeliest - _REACH) : likeliest + _REACH + 1]
                ]
    # With each place's candidates falling, a rising chain takes at most one of them.
    candidates.sort(key=lambda pair: (pair[0], -pair[1]))
    return [
        *((at, at) for at in range(head)),
        *longest_rising(candidates),
        *((len(old) - left, len(new) - left) for left in range(tail, 0, -1)),
    ]


def _places(elements: Sequence[Hashable], head: int, tail: int) -> dict[Hashable, list[int]]:
    places: dict[Hashable, list[int]] = {}
    for at in range(head, len(elements) - tail):
        places.setdefault(elements[at], []).append(at)
    return places
