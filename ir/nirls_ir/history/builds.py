"""Compares what two builds of Mesa made of one shader. Only dumps whose text differs are parsed."""

from collections import deque
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple

from nirls_ir.compare.comparison import compare
from nirls_ir.compare.sequences import common_subsequence
from nirls_ir.compare.statistics import Statistics, statistics
from nirls_ir.history.log import Entry
from nirls_ir.history.pairing import Pair, Variant
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.normal_form import NAMING_FIELDS, anonymous_code, normal_code
from nirls_ir.text.skimming import opcodes

if TYPE_CHECKING:
    from nirls_ir.verify.verdict import Verdict


class Difference(NamedTuple):
    """A place in both builds, as indices into the entries of their variants."""

    a: int
    b: int
    only_in: Literal["A", "B"] | None = None  # the build whose pass has no dump in the other

    @property
    def shown(self) -> tuple[int, int]:
        """The two dumps between which nothing else differs."""
        return self.a - (self.only_in == "B"), self.b - (self.only_in == "A")


class Behaviour(NamedTuple):
    outcome: Literal["no-difference-found", "different", "no-verdict"]
    summary: str
    since: Difference | None = None  # where B first stops refining A


class Result(NamedTuple):
    difference: Difference | None = None  # the first. An index may be one past the last dump
    damage: str | None = None  # why the comparison is incomplete
    statistics: tuple[Statistics, Statistics] | None = None  # of the final dumps
    behaviour: Behaviour | None = None


def compare_pair(pair: Pair, behaviour: bool = False, opinfo: OpInfo | None = None) -> Result:
    a, b = pair
    if a is None or b is None:
        return Result()
    difference = _first_difference(a, b)
    if difference and (damage := _damage(a, b, difference.a, difference.b)):
        return Result(damage=damage)
    if damage := _damage(a, b, len(a.entries) - 1, len(b.entries) - 1):
        return Result(difference, damage)
    after = statistics(b.entries[-1].dump.shader)
    if difference is None or _are_same(a, b, -1, -1):
        return Result(
            difference,
            None,
            (after, after),
            Behaviour("no-difference-found", "the final dumps are equal") if behaviour else None,
        )
    before = statistics(a.entries[-1].dump.shader)
    return Result(
        difference, None, (before, after), _behaviour(a, b, difference, opinfo) if behaviour else None
    )


def _first_difference(a: Variant, b: Variant) -> Difference | None:
    left, right = deque(range(len(a.entries))), deque(range(len(b.entries)))
    agreed: tuple[int, int] | None = None
    while left or right:
        if left and right and _are_same(a, b, left[0], right[0]):
            agreed = left.popleft(), right.popleft()
        # A pass may print its dump though it changed nothing.
        elif agreed and right and _are_same(a, b, agreed[0], right[0]):
            right.popleft()
        elif agreed and left and _are_same(a, b, left[0], agreed[1]):
            left.popleft()
        elif turn := _reordering([a.digests[at] for at in left], [b.digests[at] for at in right]):
            left.rotate(-turn)
        else:
            at_a, at_b = left[0] if left else len(a.entries), right[0] if right else len(b.entries)
            return _difference_at(a, b, at_a, at_b, agreed) if agreed else Difference(at_a, at_b)
    return None


def _reordering(in_a: list[int], in_b: list[int]) -> int:
    """A driver may compile the same variants in another order. Then A has B's next dump so much later."""
    return in_a.index(in_b[0]) if in_a and in_b and in_a[0] in in_b and in_b[0] in in_a else 0


def _difference_at(a: Variant, b: Variant, at_a: int, at_b: int, agreed: tuple[int, int]) -> Difference:
    titles_a, titles_b = [each.title for each in a.entries], [each.title for each in b.entries]
    next_a, next_b = titles_a[at_a:], titles_b[at_b:]
    if next_a[:1] == next_b[:1]:
        return Difference(at_a, at_b)
    # Both ran the pass, but in one it changed nothing.
    if next_b and next_b[0] in titles_a[agreed[0] + 1 : at_a]:
        return Difference(titles_a.index(next_b[0], agreed[0] + 1), at_b)
    if next_a and next_a[0] in titles_b[agreed[1] + 1 : at_b]:
        return Difference(at_a, titles_b.index(next_a[0], agreed[1] + 1))
    if not (next_a and next_b):
        return Difference(at_a, at_b, "A" if next_a else "B")
    # Which build has an extra pass shows in how soon each comes to the other's.
    wait_a = next_a.index(next_b[0]) if next_b[0] in next_a else inf
    wait_b = next_b.index(next_a[0]) if next_a[0] in next_b else inf
    return Difference(at_a, at_b, None if wait_a == wait_b else "A" if wait_a < wait_b else "B")


def _are_same(a: Variant, b: Variant, at_a: int, at_b: int) -> bool:
    if a.digests[at_a] == b.digests[at_b]:
        return True
    old, new = a.entries[at_a].dump, b.entries[at_b].dump
    if normal_code(anonymous_code(old)) == normal_code(anonymous_code(new)):
        return True
    return (
        opcodes(old.shader) == opcodes(new.shader)
        and compare(old.shader, new.shader).summary().keys() <= NAMING_FIELDS
    )


def _damage(a: Variant, b: Variant, at_a: int, at_b: int) -> str | None:
    for name, entries in (("A", a.entries[at_a : at_a + 1]), ("B", b.entries[at_b : at_b + 1])):
        if entries and entries[0].damage:
            return f"dump {entries[0].number} of {name} is {entries[0].damage}"
    return None


def _behaviour(a: Variant, b: Variant, first: Difference, opinfo: OpInfo | None) -> Behaviour:
    """After one pass both builds have one interface, so even a pass that changes it can be judged."""
    from nirls_ir.verify.search import verify  # it loads NumPy
    from nirls_ir.verify.verdict import Outcome

    def judge(old: Entry, new: Entry) -> "Verdict":
        return verify(old.dump.shader, new.dump.shader, opinfo)

    final = judge(a.entries[-1], b.entries[-1])
    if final.outcome is Outcome.NO_DIFFERENCE:
        return Behaviour("no-difference-found", final.summary)
    titles = [each.title for each in a.entries[first.a :]], [each.title for each in b.entries[first.b :]]
    places = [Difference(first.a + at_a, first.b + at_b) for at_a, at_b in common_subsequence(*titles)]
    places = places if first in places or not first.only_in else [first, *places]
    # Where the final dumps get no verdict, neither would most of those before them.
    for place in places if final.outcome is Outcome.DIFFERENT else places[:1]:
        at_a, at_b = place.shown
        if not (_damage(a, b, at_a, at_b) or _are_same(a, b, at_a, at_b)):
            verdict = judge(a.entries[at_a], b.entries[at_b])
            if verdict.outcome is Outcome.DIFFERENT:
                return Behaviour("different", verdict.summary, place)
    if final.outcome is Outcome.DIFFERENT:
        return Behaviour("different", final.summary, Difference(len(a.entries) - 1, len(b.entries) - 1))
    return Behaviour("no-verdict", final.summary)
