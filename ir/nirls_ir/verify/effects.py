"""Pairs up what two shaders leave behind."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import DISCARD, PARTLY_TRUE, Effect, Execution
from nirls_ir.run.memory import Role, is_indirect
from nirls_ir.run.places import CHANNEL
from nirls_ir.run.terms import FLOAT_KINDS, Key, Term, Terms, Vector
from nirls_ir.verify.shared_memory import unread_places

_MOST_ALIAS_TESTS = 40_000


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
    is_no_helper = _is_no_helper(before, after)
    effects = {(each.region.name, each.key): each for run in (after, before) for each in run.effects()}
    for place in unread_places(before, after):
        del effects[place]
    pairs = []
    for effect in _affordable(before, after, list(effects.values())):
        old, new = before.final(effect), after.final(effect)
        when = {Role.OUTPUT: is_kept, Role.MEMORY: is_no_helper}.get(effect.region.role, terms.true)
        if effect.key == PARTLY_TRUE:  # a pass may mend that
            when = terms.negation(old)
        if old.op != "undef" and when is not terms.false:
            if (
                (old.bit_size, new.bit_size) == (32, 16)
                and old.kind in FLOAT_KINDS
                and not _has_mediump(before)
            ):
                new = terms.alu("f2f32", new)
            size = min(old.bit_size, new.bit_size)
            pairs.append(Pair(effect, _narrowed(terms, old, size), _narrowed(terms, new, size), when))
    return pairs


def _affordable(before: Execution, after: Execution, effects: list[Effect]) -> list[Effect]:
    """A computed address is tested against every other one of its region, at a quadratic cost."""
    writes: Counter[Key] = Counter()
    for region in (*before.regions.values(), *after.regions.values()):
        writes[region.name] += len(region.indirect_writes)
    indirect = [each for each in effects if is_indirect(each.key)]
    stride = sum(writes[each.region.name] for each in indirect) // _MOST_ALIAS_TESTS + 1
    if stride == 1:
        return effects
    before.doubt = before.doubt or "they write at too many computed addresses for nirls to compare them all"
    return [each for each in effects if not is_indirect(each.key)] + indirect[::stride]


def _is_no_helper(before: Execution, after: Execution) -> Term:
    """A helper's stores do not happen. That can show only if a shader asks whether it is one."""
    terms = before.terms
    for run in (before, after) if before.stage == "FRAGMENT" else ():
        for read in run.reads:
            if read.name == ("helper_invocation",):
                return terms.negation(terms.truth(read.term))
    return terms.true


def _has_mediump(run: Execution) -> bool:
    """Whether the source allows some output to be narrowed to 16 bits."""
    marks = [frozenset(each.qualifiers) for each in run.variables if each.mode == "shader_out"]
    stores = (each for each in run.shader.instrs if isinstance(each, Intrinsic) and not each.dest)
    marks += [semantics.flags for each in stores if (semantics := each.indices.io_semantics)]
    return any("mediump" in each or "lowp" in each for each in marks)


def _narrowed(terms: Terms, term: Term, bit_size: int) -> Term:
    if term.kind in FLOAT_KINDS and (term.bit_size, bit_size) == (32, 16):
        return terms.alu("f2fmp", term)
    return terms.resized(term, bit_size)


def _store_results(before: Execution, after: Execution) -> None:
    """In a fragment, the results that nothing uses are effects too."""
    for name, its_vector in _matching_results(before, after):
        for run, vector in ((before, before.results[name]), (after, its_vector)):
            region = run.region((name,), Role.OUTPUT, run.events.port)
            run.row, run.guard = (
                max(instr.row for instr, _, result in run.trace if result is vector),
                run.terms.true,
            )
            for at, term in enumerate(vector):
                run.store(region, (CHANNEL, at) if len(vector) > 1 else (), term)
    before.results = after.results = {}


def _matching_results(before: Execution, after: Execution) -> Iterator[tuple[str, Vector]]:
    """The second fragment's value for each result of the first: by name, or else in order."""
    if not before.results:
        return
    ours, theirs = (
        {instr.dest.name: result for instr, _, result in run.trace if instr.dest} for run in (before, after)
    )
    old = [name for name in before.results if name not in after.results]
    # A value that the first has too has only lost its uses.
    new = [
        name
        for name, vector in after.results.items()
        if name not in before.results and ours.get(name) != vector
    ]
    yield from ((name, after.results[name]) for name in before.results if name in after.results)
    if len(old) == len(new):
        yield from zip(old, map(theirs.__getitem__, new), strict=True)
        return
    for name in old:
        if name in theirs and all(term.value is not None for term in theirs[name]):  # it was folded
            yield name, theirs[name]
        else:
            before.doubt = (
                f"nothing in the second fragment stands for {name}, which nothing uses in the first"
            )
