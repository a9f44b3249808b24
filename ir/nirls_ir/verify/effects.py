"""Pairs up what two shaders leave behind."""

from collections.abc import Iterator
from typing import NamedTuple

from nirls_ir.run.execution import DISCARD, PARTLY_TRUE, Effect, Execution
from nirls_ir.run.memory import Role
from nirls_ir.run.places import CHANNEL
from nirls_ir.run.terms import FLOAT_KINDS, Term, Terms


class Pair(NamedTuple):
    """Where `when` holds and `before` is defined, `after` must be the same."""

    effect: Effect
    before: Term
    after: Term
    when: Term

    @property
    def is_float(self) -> bool:
        return self.before.bit_size >= 16 and (
            self.before.kind in FLOAT_KINDS or self.after.kind in FLOAT_KINDS
        )


def pair_effects(before: Execution, after: Execution) -> list[Pair]:
    terms = before.terms
    _store_results(before, after)
    is_kept = terms.negation(before.flag(DISCARD))
    effects = {(each.region.name, each.key): each for run in (after, before) for each in run.effects()}
    pairs = []
    for effect in effects.values():
        old, new = before.final(effect), after.final(effect)
        when = is_kept if effect.region.role is Role.OUTPUT else terms.true
        if effect.key == PARTLY_TRUE:  # a pass may mend that
            when = terms.negation(old)
        if old.op != "undef" and when is not terms.false:
            size = min(old.bit_size, new.bit_size)
            pairs.append(Pair(effect, _narrowed(terms, old, size), _narrowed(terms, new, size), when))
    return pairs


def _narrowed(terms: Terms, term: Term, bit_size: int) -> Term:
    if term.kind in FLOAT_KINDS and (term.bit_size, bit_size) == (32, 16):
        return terms.alu("f2fmp", term)
    return terms.resized(term, bit_size)


def _store_results(before: Execution, after: Execution) -> None:
    """In a fragment, the results that nothing uses are effects too."""
    for name, its_name in _matching_results(before, after):
        for run, vector in ((before, before.results[name]), (after, after.results[its_name])):
            region = run.region((name,), Role.OUTPUT, run.events.port)
            run.row, run.guard = (
                max(each.instr.row for each in run.trace if each.result is vector),
                run.terms.true,
            )
            for at, term in enumerate(vector):
                run.store(region, (CHANNEL, at) if len(vector) > 1 else (), term)
    before.results = after.results = {}


def _matching_results(before: Execution, after: Execution) -> Iterator[tuple[str, str]]:
    """By name, or else in order."""
    old, new = (
        [name for name in one.results if name not in other.results]
        for one, other in ((before, after), (after, before))
    )
    yield from ((name, name) for name in before.results if name in after.results)
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
    elif old:
        before.doubt = f"nothing in the second fragment stands for {old[0]}, which nothing uses in the first"
