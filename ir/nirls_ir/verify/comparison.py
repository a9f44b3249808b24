"""Compares two shaders under one naming of places: match first, then test, then solve."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nirls_ir.diagnostics import counted
from nirls_ir.model.shader import Shader
from nirls_ir.run.control_flow import Guide, Poll, execute
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import PARTLY_TRUE, CannotRun, Execution
from nirls_ir.run.inputs import MOODS, QUAD, Inputs, Override
from nirls_ir.run.layout import Layout
from nirls_ir.run.terms import Term, Terms, cone, place_of
from nirls_ir.semantics.evaluate import dtype_of
from nirls_ir.verify.counterexample import counterexample, endless_example
from nirls_ir.verify.effects import Pair, pair_effects
from nirls_ir.verify.freedom import is_float_operation
from nirls_ir.verify.input_search import InputSearch
from nirls_ir.verify.interface import Context, Interface
from nirls_ir.verify.loops import FollowInputs, keep_counts_small
from nirls_ir.verify.testing import Difference, Tester
from nirls_ir.verify.verdict import Outcome, Verdict, describe_values, no_verdict, proved

_SEARCH_STEPS = 3
_SEARCHED_TERMS = 30_000
"""Steps times terms. Large shaders get fewer steps, so that time stays in line with size."""
_MOST_SOLVED_TERMS, _MOST_SOLVED_FLOATS = 120, 12
_SPARE_ROUNDS = 2_000
_PLAIN_MOODS = (0, 1, 3)


class Request(NamedTuple):
    inputs: int
    context: Context
    poll: Poll


def executed(shader: Shader, terms: Terms, layout: Layout, side: str, poll: Poll) -> Execution:
    return _finished(Execution(shader, terms, layout), side, poll, None)


def _finished(run: Execution, side: str, poll: Poll, guide: Guide | None) -> Execution:
    try:
        execute(run, poll, guide)
    except CannotRun as error:
        raise CannotRun(f"the {side} shader cannot be run: {error}") from None
    return run


def matched(before: Execution, after: Execution) -> Verdict | None:
    """The verdict, if every effect is the same term in both."""
    pairs = pair_effects(before, after)
    if before.overrun is not after.overrun or any(pair.before is not pair.after for pair in pairs):
        return None
    if doubt := Interface.doubt_between(before, after):
        return no_verdict(doubt)
    if not pairs:
        return no_verdict("the first shader has no effect to compare")
    summary = f"both compute {counted(len(pairs), 'effect')} in the same way"
    if before.overrun is before.terms.false:
        return proved(summary)
    return Verdict(Outcome.NO_DIFFERENCE, f"{summary}, for as many rounds of their loops as were followed")


class Comparison:
    def __init__(self, before: Execution, after: Execution, request: Request) -> None:
        self._before, self._after, self._request = before, after, request
        self._group = QUAD if before.uses_quad or after.uses_quad else 1
        self._doubt = ""

    def verdict(self) -> Verdict:
        if verdict := matched(self._before, self._after) or self._follow_loops():
            return verdict
        before, after, context = self._before, self._after, self._request.context
        pairs = pair_effects(before, after)
        old, new = cone(pair.before for pair in pairs), cone(pair.after for pair in pairs)
        interface = Interface(before, after, old, new, context)
        unknown = _unknown_terms(old + new, interface)
        reasons = {
            pair: interface.why_incomparable(pair.effect)
            or unknown.get(pair.before)
            or unknown.get(pair.after)
            or ""
            for pair in pairs
            if pair.before is not pair.after
        }
        # Only what is unknown must be left out. The rest is compared, and a difference then goes unaccused.
        tested = [pair for pair in reasons if pair.before not in unknown and pair.after not in unknown]
        accusable = [pair for pair in tested if not reasons[pair]]
        doubt = self._doubt or Interface.doubt_between(before, after)
        verdict = self._tested(accusable) if accusable else None
        if verdict and verdict.outcome is not Outcome.NO_DIFFERENCE:
            return verdict
        if rest := [pair for pair in reasons if reasons[pair]]:
            # They may well agree, and that needs no excuse.
            others = self._tested(rest, explains=False)
            if others.outcome is not Outcome.NO_DIFFERENCE:
                return no_verdict(reasons[rest[0]], len(tested) > len(accusable) and interface.is_linked)
            verdict = others._replace(is_proved=others.is_proved and (verdict is None or verdict.is_proved))
        if doubt:
            return no_verdict(doubt)
        return verdict or Verdict(Outcome.NO_DIFFERENCE, "both do the same on every input that was tried")

    def _seeded(self) -> Inputs:
        return Inputs.seeded(range(self._request.inputs), self._group)

    def _follow_loops(self) -> Verdict | None:
        """Unroll further if some input needs it. Gives a verdict if the second shader no longer ends."""
        before, after, poll = self._before, self._after, self._request.poll
        if before.overrun is after.overrun is before.terms.false:
            return None
        keep_counts_small(before, after)
        evaluation = Evaluation(self._seeded(), poll)
        if not (evaluation.holds(before.overrun) | evaluation.holds(after.overrun)).any():
            return None
        are_loops_alike = before.overrun is after.overrun
        before, after = self._before, self._after = [
            Execution(run.shader, run.terms, run.layout) for run in (before, after)
        ]
        _finished(before, "first", poll, first := FollowInputs(before, evaluation))
        ends = ~(
            evaluation.holds(before.overrun)
            | evaluation.undefined(before.overrun)
            | evaluation.holds(before.invalid)
        )
        _finished(
            after,
            "second",
            poll,
            second := FollowInputs(after, evaluation, ends, 4 * first.rounds + _SPARE_ROUNDS),
        )
        running = evaluation.holds(after.overrun if second.has_given_up else after.endless) & ends
        running &= np.isin(evaluation.inputs.seeds % MOODS, _PLAIN_MOODS)
        context = self._request.context
        old, new = cone([before.overrun, *(each.guard for each in before.trace)]), cone([after.overrun])
        if running.any() and not Interface(before, after, old, new, context).unknown:
            example = endless_example(before, after, evaluation, int(running.argmax()), poll)
            summary = "the second shader is still in a loop long after the first has ended"
            return Verdict(Outcome.DIFFERENT, summary, counterexample=example)
        dropped = evaluation.holds(before.overrun) | evaluation.holds(after.overrun)
        if dropped.any() and not are_loops_alike:
            self._doubt = "a loop has changed, and on some inputs it runs too long to follow"
        return None

    def _tested(self, pairs: list[Pair], explains: bool = True) -> Verdict:
        before, after, (_, context, poll) = self._before, self._after, self._request
        tester = Tester(before, after, pairs, context, poll)
        first = evaluation = tester.evaluate(self._seeded())
        difference = tester.difference(evaluation)
        completed, unstable = tester.completed, tester.unstable
        search = InputSearch(tester.terms, self._group)
        for _ in range(min(_SEARCH_STEPS, _SEARCHED_TERMS // len(tester.terms)) if search else 0):
            if difference is None:
                evaluation = tester.evaluate(search.step(evaluation))
                difference = tester.difference(evaluation)
        is_proved = False
        if difference is None and not tester.rounded:
            is_proved, difference = self._solved(tester)
        if difference:
            return self._different(tester, difference) if explains else Verdict(Outcome.DIFFERENT, "")
        if is_proved and before.overrun is after.overrun is before.terms.false:
            return proved("the solver shows that what has changed computes the same")
        if not tester.completed:
            return no_verdict("on every input, the first shader runs too long or does what NIR forbids")
        if 2 * unstable > completed:
            return no_verdict(
                "the results differ on most inputs, but rounding or a NaN could account for it each time",
                True,
            )
        reached, blocks = self._coverage(first)
        summary = f"{counted(tester.completed, 'input')} reached {reached} of {blocks} blocks"
        summary += f" ({100 * reached // blocks}%)"
        if tester.rounded:
            summary += (
                f"; on {tester.rounded} the results differ only by rounding or other freedom that NIR allows"
            )
        return Verdict(Outcome.NO_DIFFERENCE, summary, tester.completed, reached, blocks, tester.rounded)

    def _solved(self, tester: Tester) -> tuple[bool, Difference | None]:
        rewrite = tester.rewrite
        changed = {*rewrite.old, *rewrite.new}
        floats = sum(map(is_float_operation, changed))
        if len(changed) > _MOST_SOLVED_TERMS or floats > (
            0 if self._request.context.in_log else _MOST_SOLVED_FLOATS
        ):
            return False, None
        from nirls_ir.verify.solver import solve  # z3 is slow to import

        # What both shaders compute may have any value, unless it is integer work and there is little of it.
        is_small = len(tester.terms) <= 2 * _MOST_SOLVED_TERMS
        free = {
            term
            for term in tester.terms
            if term.op in ("input", "field", "lane", "invocation", "choice", "printed")
            or (term.args and term not in changed and (not is_small or is_float_operation(term)))
        }
        roots = {
            tester.is_valid,
            *(term for pair in tester.pairs for term in pair[1:] if isinstance(term, Term)),
        }
        needed = cone(roots, free)
        frontier = free & {*roots, *(arg for term in needed for arg in term.args)}
        answer = solve(
            tester.pairs, tester.is_valid, sorted([*frontier, *needed], key=lambda term: term.index), free
        )
        if not answer.inputs:
            return answer.is_proved, None
        inputs = Inputs.seeded(range(MOODS), self._group)
        everywhere = np.ones(len(inputs), bool)
        overrides = {
            term: Override(everywhere, np.full(len(inputs), bits, dtype_of(term.bit_size)))
            for term, bits in answer.inputs.items()
            if term.kind in (None, "int", "float", "low", "high", "double")
            and term.detail.port.space != "system"
        }
        return False, tester.difference(tester.evaluate(inputs.overridden(overrides)))

    def _different(self, tester: Tester, difference: Difference) -> Verdict:
        pair, inputs, lane = difference
        example = counterexample(
            self._before, self._after, pair, tester.evaluate(inputs), lane, self._request.poll
        )
        summary = describe_values(example)
        if pair.effect.key == PARTLY_TRUE:
            summary = "the second shader tests a boolean that was widened without sign extension"
        return Verdict(Outcome.DIFFERENT, summary, tester.completed, rounded=0, counterexample=example)

    def _coverage(self, evaluation: Evaluation) -> tuple[int, int]:
        runs = (self._before, self._after)
        evaluation.evaluate(guard for run in runs for _, guard in run.blocks)
        reached = {block for run in runs for block, guard in run.blocks if evaluation.bits(guard).any()}
        functions = {block.function for run in runs for block, _ in run.blocks}
        blocks = {block for function in functions for block in function.blocks[:-1] or function.blocks}
        return len(reached & blocks), len(blocks)


def _unknown_terms(terms: list[Term], interface: Interface) -> dict[Term, str]:
    """Those that depend on a port that cannot be compared, with the reason."""
    found: dict[Term, str] = {}
    for term in terms if interface.unknown else ():
        place = place_of(term)
        reason = (place and interface.unknown.get(place.port)) or next(
            filter(None, map(found.get, term.args)), None
        )
        if reason:
            found[term] = reason
    return found
