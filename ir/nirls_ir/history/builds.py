"""Compares what two builds of Mesa made of one shader. Only dumps whose text differs are parsed."""

from collections import deque
from functools import cache
from itertools import takewhile
from math import inf
from typing import Literal, NamedTuple

from nirls_ir.compare.comparison import compare
from nirls_ir.compare.sequences import common_subsequence
from nirls_ir.compare.statistics import Statistics, statistics
from nirls_ir.history.log import Log
from nirls_ir.history.pairing import Pair, Variant
from nirls_ir.history.pass_names import passes_named
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.normal_form import NAMING_FIELDS, anonymous_code, normal_code
from nirls_ir.text.skimming import opcodes
from nirls_ir.verify.verdict import Outcome, Verdict, no_verdict, proved

_MOST_APPENDED = 4  # so many dumps more at the end of a log may be a new last pass and its clean-up
_UNJUDGED = "; the pass before got no verdict, so the fault may be older"
_LINKED = "; the linker may have run before this pass, so the fault may be in another stage"
_NOT_IN_FINAL = "; the final dumps agree, but another stage or variant may have taken this on"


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
        return Result(damage=_damage(a, b, -1, -1))
    difference = _first_difference(a, b)
    if difference and (damage := _damage(a, b, difference.a, difference.b)):
        return Result(damage=damage)
    damage = _damage(a, b, -1, -1) or (difference and (_early_end("A", a, b) or _early_end("B", b, a)))
    judged = _behaviour(a, b, difference, damage, opinfo) if behaviour else None
    if damage:
        return Result(difference, damage, None, judged)
    after = statistics(b.entries[-1].dump.shader)
    before = statistics(a.entries[-1].dump.shader) if difference and not _are_same(a, b, -1, -1) else after
    return Result(difference, None, (before, after), judged)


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


def _damage(a: Variant | None, b: Variant | None, at_a: int, at_b: int) -> str | None:
    for name, variant, at in (("A", a, at_a), ("B", b, at_b)):
        if variant and at < len(variant.entries) and (entry := variant.entries[at]).damage:
            return f"dump {entry.number} of {name} is {entry.damage}"
    return None


def _early_end(name: str, own: Variant, other: Variant) -> str | None:
    """A log may stop between two dumps, as after a crash. Then its last dump of a shader is not final."""
    last, others = own.entries[-1], other.entries[-1]
    is_behind = (
        len(own.entries) < len(other.entries)
        and len(own.log.entries) + _MOST_APPENDED < len(other.log.entries)
        and not last.caption.mda_object
        and others.pass_name not in (None, last.pass_name, *passes_named(last.dump.section))
    )
    if is_behind and (stop := _last_pass(own.log)) != _last_pass(other.log):
        return f"the log of {name} stops at {stop or 'a dump'}, before this shader reaches {others.pass_name}"
    return None


def _last_pass(log: Log) -> str | None:
    return [log.entries[-1].pass_name, *log.passes_at_end()][-1]


def _behaviour(
    a: Variant, b: Variant, first: Difference | None, damage: str | None, opinfo: OpInfo | None
) -> Behaviour | None:
    """After one pass both builds have one interface, so even a pass that changes it can be judged."""
    if first is None:
        return None if damage else Behaviour("no-difference-found", "all dumps are equal")
    from nirls_ir.verify.search import verify  # it loads NumPy

    @cache
    def judge(place: Difference) -> Verdict:
        at_a, at_b = place.shown
        if damage := _damage(a, b, at_a, at_b):
            return no_verdict(damage)
        if _are_same(a, b, at_a, at_b):
            return proved("the dumps are equal")
        return verify(a.entries[at_a].dump.shader, b.entries[at_b].dump.shader, opinfo)

    def guilty(places: list[Difference]) -> Behaviour | None:
        doubt = ""
        for place in places:
            if (verdict := judge(place)).outcome is Outcome.DIFFERENT:
                return Behaviour("different", verdict.describe("A", "B") + (doubt or _link(b, place)), place)
            doubt = _UNJUDGED if verdict.outcome is Outcome.NO_VERDICT else ""
        return None

    if damage:  # the passes that both logs still have must do
        is_in_both = first.a < len(a.entries) and first.b < len(b.entries)
        return guilty(_places_since_agreeing(a, b, first)) if is_in_both else None
    end = Difference(len(a.entries) - 1, len(b.entries) - 1)
    final = judge(end)
    if final.outcome is Outcome.DIFFERENT:
        return guilty([*_places_since_agreeing(a, b, first), end])
    # The final dumps do not show what the linker moved into another stage, nor a driver's earlier variants.
    is_one_pass = not first.only_in and a.entries[first.a].title == b.entries[first.b].title
    if is_one_pass and (found := guilty([first])):
        is_lost = final.outcome is Outcome.NO_DIFFERENCE
        return Behaviour("no-verdict", found.summary + _NOT_IN_FINAL, first) if is_lost else found
    return Behaviour(final.outcome.value, final.describe("A", "B"))


def _places_since_agreeing(a: Variant, b: Variant, first: Difference) -> list[Difference]:
    """The passes that both builds ran. Passes in another order differ for a while, and are not to blame."""
    titles = [each.title for each in a.entries[first.a :]], [each.title for each in b.entries[first.b :]]
    places = [Difference(first.a + at_a, first.b + at_b) for at_a, at_b in common_subsequence(*titles)]
    places = places if first in places else [first, *places]
    return list(takewhile(lambda place: not _are_same(a, b, *place.shown), reversed(places)))[::-1]


def _link(b: Variant, place: Difference) -> str:
    entry = b.entries[place.shown[1]]
    above = b.log.entry(entry.number - 1)
    return _LINKED if above and b.log.history_of(above).stage != b.history.stage else ""
