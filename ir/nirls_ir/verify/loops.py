"""Follows loops for as long as the inputs need, where a few rounds of each are not enough."""

import numpy as np

from nirls_ir.model.control_flow import Loop
from nirls_ir.run.control_flow import execute
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Execution
from nirls_ir.run.inputs import MOODS, Inputs
from nirls_ir.run.terms import Term, cone
from nirls_ir.semantics.numpy_primitives import Array
from nirls_ir.verify.counterexample import endless_example
from nirls_ir.verify.input_search import InputSearch
from nirls_ir.verify.interface import Interface
from nirls_ir.verify.request import Request, seeded_inputs
from nirls_ir.verify.verdict import Outcome, Verdict, no_verdict

_SPARE_ROUNDS = 2_000
_PLAIN_MOODS = (0, 1, 3)
_MOST_STEPS, _MOST_TERMS = 250_000, 40_000
_MOST_MERGES = 50_000
"""Where a loop may end in any round, each place that it has written is merged once for each round."""
_ROUNDS_FOR_A_FEW = 70
"""A loop is followed further only while a good share of the inputs is still in it."""


class _FollowInputs:
    """Both sides of every branch are kept, so the terms hold for other inputs too."""

    def __init__(
        self, run: Execution, evaluation: Evaluation, wanted: Array | None = None, most_rounds: int = 0
    ) -> None:
        """The `wanted` lanes are followed to the end, or for `most_rounds` rounds of all loops together."""
        self._run, self._evaluation, self._wanted, self._most_rounds = run, evaluation, wanted, most_rounds
        self.rounds = 0
        self._term_limit = run.terms.count + _MOST_TERMS
        self._places_at_start: dict[Term, int] = {}

    @property
    def has_given_up(self) -> bool:
        return self.rounds > self._most_rounds

    def settled(self, condition: Term) -> Term:
        return condition

    def is_reached(self, guard: Term) -> bool:
        return True

    def goes_on(self, guard: Term, entered: Term, rounds: int, loop: Loop | None = None) -> bool:
        self.rounds += 1
        running = self._evaluation.holds(guard)
        if self._run.steps > _MOST_STEPS or self._run.terms.count > self._term_limit:
            return False
        places = sum(map(len, self._run.memory.cells.values()))
        if rounds == 1:
            self._places_at_start[entered] = places
        if guard is not entered and rounds * (places - self._places_at_start.get(entered, 0)) > _MOST_MERGES:
            return False
        if self._wanted is not None:
            return not self.has_given_up and bool((running & self._wanted).any())
        share = 1 if rounds < _ROUNDS_FOR_A_FEW else np.count_nonzero(self._evaluation.bits(entered)) / 4
        return bool(np.count_nonzero(running) >= max(share, 1))


def inputs_for_loops(before: Execution, after: Execution, request: Request) -> Inputs:
    """From here on, the integers that decide when a loop ends are drawn small, so that it does end.

    If a changed loop ends soon on every seeded input, they are steered: one value may keep it going.
    """
    inputs = seeded_inputs(request.inputs, before, after)
    if before.overrun is not after.overrun and after.overrun is not after.terms.false:
        evaluation = Evaluation(inputs, request.poll)
        if evaluation.holds(after.overrun).any():
            inputs = inputs.overridden({})
        else:
            inputs = InputSearch(cone([after.overrun]), inputs.group).step(evaluation)
    for term in cone([before.overrun, after.overrun]):
        if term.op == "input" and term.kind == "int":
            term.kind = "count"
    return inputs


def follow_loops(
    before: Execution, after: Execution, inputs: Inputs, request: Request
) -> tuple[Execution, Execution, Verdict | None] | None:
    """The shaders unrolled further, if some input needs that, and a verdict if a loop stands in the way."""
    evaluation = Evaluation(inputs, request.poll)
    holds = evaluation.holds
    if not (holds(before.overrun) | holds(after.overrun)).any():
        return None
    are_loops_alike = before.overrun is after.overrun
    before, after = (Execution(run.shader, run.terms, run.layout) for run in (before, after))
    first = _FollowInputs(before, evaluation)
    execute(before, request.poll, first)
    ends = ~(holds(before.overrun) | evaluation.undefined(before.overrun) | holds(before.invalid))
    second = _FollowInputs(after, evaluation, ends, 4 * first.rounds + _SPARE_ROUNDS)
    execute(after, request.poll, second)
    running = holds(after.overrun if second.has_given_up else after.endless) & ends
    running &= np.isin(evaluation.inputs.seeds % MOODS, _PLAIN_MOODS)
    if running.any():
        old, new = cone(guard for _, guard in before.blocks), cone([after.overrun])
        if not Interface(before, after, old, new, request.context).unknown:
            example = endless_example(before, after, evaluation, int(running.argmax()), request.poll)
            summary = "the second shader is still in a loop long after the first has ended"
            return before, after, Verdict(Outcome.DIFFERENT, summary, counterexample=example)
    if are_loops_alike or not (holds(before.overrun) | holds(after.overrun)).any():
        return before, after, None
    return before, after, no_verdict("a loop has changed, and on some inputs it runs too long to follow")
