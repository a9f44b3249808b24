"""Follows loops for as long as the inputs need, where a few rounds of each are not enough."""

import numpy as np

from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Execution
from nirls_ir.run.terms import Term, cone
from nirls_ir.semantics.numpy_primitives import Array

_MOST_STEPS = 250_000
_ROUNDS_FOR_A_FEW = 70
"""A loop is followed further only while a good share of the inputs is still in it."""


class FollowInputs:
    """Both sides of every branch are kept, so the terms hold for other inputs too."""

    def __init__(
        self, run: Execution, evaluation: Evaluation, wanted: Array | None = None, most_rounds: int = 0
    ) -> None:
        """The `wanted` lanes are followed to the end, or for `most_rounds` rounds of all loops together."""
        self._run, self._evaluation, self._wanted, self._most_rounds = run, evaluation, wanted, most_rounds
        self.rounds = 0

    @property
    def has_given_up(self) -> bool:
        return self.rounds > self._most_rounds

    def is_reached(self, guard: Term) -> bool:
        return True

    def goes_on(self, guard: Term, entered: Term, rounds: int) -> bool:
        self.rounds += 1
        running = self._evaluation.holds(guard)
        if self._run.steps > _MOST_STEPS:
            return False
        if self._wanted is not None:
            return not self.has_given_up and bool((running & self._wanted).any())
        share = 1 if rounds < _ROUNDS_FOR_A_FEW else np.count_nonzero(self._evaluation.bits(entered)) / 4
        return bool(np.count_nonzero(running) >= max(share, 1))


def keep_counts_small(*runs: Execution) -> None:
    """Have the integers that decide when a loop ends drawn small, so that it does end."""
    for term in cone(run.overrun for run in runs):
        if term.op == "input" and term.kind == "int":
            term.kind = "count"
