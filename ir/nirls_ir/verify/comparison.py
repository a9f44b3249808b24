"""Compares two shaders under one naming of places: match first, then test, then solve."""

from nirls_ir.diagnostics import counted
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import PARTLY_TRUE, Execution
from nirls_ir.run.places import spell
from nirls_ir.run.terms import Term, cone, place_of
from nirls_ir.verify.assumptions import new_assumptions
from nirls_ir.verify.counterexample import counterexample
from nirls_ir.verify.coverage import Coverage
from nirls_ir.verify.doubts import doubt_between
from nirls_ir.verify.effects import pair_effects
from nirls_ir.verify.input_search import InputSearch
from nirls_ir.verify.interface import Interface
from nirls_ir.verify.loops import follow_loops, inputs_for_loops
from nirls_ir.verify.matching import NO_EFFECT, matched
from nirls_ir.verify.request import Request, seeded_inputs
from nirls_ir.verify.solving import solve_if_small
from nirls_ir.verify.testing import FEW_TERMS, Difference, Tester
from nirls_ir.verify.verdict import Outcome, Verdict, describe_values, no_verdict, proved

_SEARCH_STEPS, _STEPS_TO_REACH_A_CHANGE = 3, 8
_SEARCHED_TERMS = 30_000
"""Steps times terms. Large shaders get fewer steps, so that time stays in line with size."""


def compare(before: Execution, after: Execution, request: Request) -> Verdict:
    if verdict := matched(before, after):
        return verdict
    inputs = inputs_for_loops(before, after, request)
    verdict = _compare_effects(before, after, request)
    if verdict.outcome is Outcome.DIFFERENT:  # on an input for which a few rounds of each loop are enough
        return verdict
    followed = follow_loops(before, after, inputs, request)
    if followed is None:
        return verdict
    before, after, of_loops = followed
    if of_loops and of_loops.counterexample:
        return of_loops
    verdict = _compare_effects(before, after, request)
    return of_loops if of_loops and verdict.outcome is Outcome.NO_DIFFERENCE else verdict


def broken_assumption(before: Execution, after: Execution, request: Request) -> Verdict | None:
    """It is no accusation, since a driver may let a pass load out of bounds or narrow a `mediump` number."""
    request = request.without_accusing()
    for what, pair in new_assumptions(before, after).items():
        if _tested(Tester(before, after, [pair], request)).outcome is Outcome.DIFFERENT:
            return no_verdict(f"on some inputs, only the second shader {what}")
    return None


def _compare_effects(before: Execution, after: Execution, request: Request) -> Verdict:
    pairs = pair_effects(before, after)
    old, new = cone(pair.before for pair in pairs), cone(pair.after for pair in pairs)
    interface = Interface(before, after, old, new, request.context)
    unknown = _unknown_terms(old + new, interface)
    excuses = {
        pair: interface.why_incomparable(pair.effect) or unknown.get(pair.before) or unknown.get(pair.after)
        for pair in pairs
        if pair.before is not pair.after
    }
    verdict = Verdict(Outcome.NO_DIFFERENCE, "both do the same on every input that was tried")
    if comparable := [pair for pair in excuses if not excuses[pair]]:
        verdict = _tested(Tester(before, after, comparable, request))
        if verdict.outcome is not Outcome.NO_DIFFERENCE:
            return verdict
    if rest := [pair for pair in excuses if excuses[pair]]:  # they may well agree, and that needs no excuse
        others = _tested(Tester(before, after, rest, request.without_accusing()))
        if others.outcome is not Outcome.NO_DIFFERENCE:
            is_known = all(pair.before not in unknown and pair.after not in unknown for pair in rest)
            is_suspect = others.outcome is Outcome.DIFFERENT and interface.is_linked and is_known
            return no_verdict(excuses[rest[0]] or "", is_suspect)
        verdict = others._replace(is_proved=others.is_proved and (verdict.is_proved or not comparable))
    doubt = doubt_between(before, after) or (not pairs and NO_EFFECT)
    return no_verdict(doubt) if doubt else verdict


def _tested(tester: Tester) -> Verdict:
    runs = before, after = tester.before, tester.after
    coverage, search = Coverage(runs, tester.rewrite.rewritten), InputSearch(tester.terms, tester.group)
    inputs, is_unstable = seeded_inputs(tester.request.inputs, *runs), False
    last_step = min(_STEPS_TO_REACH_A_CHANGE, _SEARCHED_TERMS // len(tester.terms))
    for step in range(1 + last_step):
        evaluation = tester.evaluate(inputs)
        if difference := tester.difference(evaluation):
            return _different(tester, difference)
        is_unstable = is_unstable if step else 2 * tester.unstable > tester.completed
        coverage.add(evaluation)
        if (
            step == last_step
            or not search
            or (step >= _steps_wanted(tester) and coverage.unreached_row() is None)
        ):
            break
        inputs = search.step(evaluation)
    is_proved, suggested = (False, None) if tester.rounded else solve_if_small(tester)
    if suggested and (difference := tester.difference(tester.evaluate(suggested))):
        return _different(tester, difference)
    if is_proved and before.overrun is after.overrun is before.terms.false:
        return proved("the solver shows that what has changed computes the same")
    if len(tester.compared) < len(tester.pairs):
        return no_verdict("on every input, the first shader discards, runs too long or does what NIR forbids")
    if is_unstable:
        return no_verdict(
            "the results differ on most inputs, but rounding or a NaN could account for it", True
        )
    if not is_proved and (row := coverage.unreached_row()) is not None:
        return no_verdict(f"no input reached the change at line {row + 1} of the dump")
    reached, blocks = coverage.blocks()
    summary = f"{counted(tester.completed, 'input')} reached {reached} of {blocks} blocks"
    summary += f" ({100 * reached // blocks}%)"
    if tester.rounded:
        summary += (
            f"; on {tester.rounded} the results differ only by rounding or other freedom that NIR allows"
        )
    return Verdict(Outcome.NO_DIFFERENCE, summary, tester.completed, reached, blocks, tester.rounded)


def _steps_wanted(tester: Tester) -> int:
    """Where results show, only a tie can hide a fault. For that, the many passes of a log get one step."""
    if not tester.request.context.in_log or tester.hides_values or len(tester.terms) <= FEW_TERMS:
        return _SEARCH_STEPS
    return any(term.bit_size == 1 for term in tester.rewrite.rewritten)


def _different(tester: Tester, difference: Difference) -> Verdict:
    pair, inputs, lane = difference
    if tester.request.context.may_differ:
        key = Evaluation(inputs).key_at(pair.effect.region.name + pair.effect.key, lane)
        return Verdict(Outcome.DIFFERENT, f"{spell(key)} changes")
    example = counterexample(
        tester.before, tester.after, pair, tester.evaluate(inputs), lane, tester.request.poll
    )
    summary = describe_values(example)
    if pair.effect.key == PARTLY_TRUE:
        summary = "the second shader tests a boolean that was widened without sign extension"
    return Verdict(Outcome.DIFFERENT, summary, tester.completed, counterexample=example)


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
