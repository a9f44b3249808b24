"""Looks ahead in a loop that is being run: whether its induction variables keep it going.

The conditions that guard its exits become terms over the loop's phis. NumPy then evaluates those for
thousands of rounds at once, where running the loop takes a call of NumPy for each instruction.
"""

from collections.abc import Collection

import numpy as np

from nirls_ir.model.control_flow import Block, If, Loop
from nirls_ir.model.defs import Def, Register, Src
from nirls_ir.model.instrs import Alu, LoadConst, Phi
from nirls_ir.run.evaluation import Evaluation, is_per_channel
from nirls_ir.run.execution import Execution
from nirls_ir.run.handlers.dispatch import result_of
from nirls_ir.run.loop_facts import blocks_in, fewest_steps, may_leave
from nirls_ir.run.terms import Term, Vector, cone
from nirls_ir.semantics.evaluate import Lanes
from nirls_ir.semantics.numpy_primitives import Array

_ROUNDS_AT_ONCE = 4096
_MOST_NEW_STRIDES = 200
_LONGEST_CHAIN = 100


class _Unpredictable(Exception):
    pass


def outlasts(run: Execution, evaluation: Evaluation, loop: Loop, pinned: Collection[Def], steps: int) -> bool:
    """Whether every invocation that starts the next round is sure to be in the loop so many steps later."""
    exits = [block for block in blocks_in([loop]) if may_leave(block, loop)]
    try:
        induction = _Induction(run, loop, pinned)
        taken = [induction.entry_condition(block) for block in exits]
        return induction.never_hold(taken, evaluation, steps // fewest_steps(loop) + 1)
    except _Unpredictable:
        return False


class _Induction:
    def __init__(self, run: Execution, loop: Loop, pinned: Collection[Def]) -> None:
        self._run, self._pinned = run, pinned
        self._inside, self._header = set(blocks_in([loop])), loop.body[0]
        self._any_round = Execution(run.shader, run.terms, run.layout)
        self._first: dict[Term, Term] = {}  # by the term that stands for a phi in any round
        self._next: dict[Term, Term] = {}

    def entry_condition(self, block: Block) -> Term:
        """It holds at least wherever a round enters the block."""
        branch = block.parent
        if not isinstance(branch, If):
            raise _Unpredictable
        condition = self._run.terms.truth(self._read(branch.condition)[0])
        return condition if block in branch.then_list else self._run.terms.negation(condition)

    def _read(self, src: Src, depth: int = 0) -> Vector:
        ssa, maker, values = src.ssa, src.ssa.parent, self._any_round.values
        if isinstance(ssa, Register) or maker is None or depth > _LONGEST_CHAIN:
            raise _Unpredictable
        if ssa in values:
            return self._any_round.read(src)
        if maker.block not in self._inside or ssa in self._pinned:
            values[ssa] = self._latest(ssa)
        elif isinstance(maker, Phi) and maker.block is self._header:
            self._follow_phi(maker, depth)
        elif isinstance(maker, Alu | LoadConst):
            for each in maker.srcs:
                self._read(each, depth + 1)
            values[ssa] = result_of(self._any_round, maker)
        elif maker.can_reorder and maker.block is self._header:  # such as a load of the loop's limit
            operands = cone(term for each in maker.srcs for term in self._read(each, depth + 1))
            if not self._first.keys().isdisjoint(operands):
                raise _Unpredictable
            values[ssa] = self._latest(ssa)
        if not values.get(ssa):
            raise _Unpredictable
        return self._any_round.read(src)

    def _latest(self, ssa: Def) -> Vector:
        return self._run.values.get(ssa, ())

    def _follow_phi(self, phi: Phi, depth: int) -> None:
        first, make = self._latest(phi.dest), self._run.terms.make
        variables = tuple(make("phi", term.bit_size, (), (phi, at)) for at, term in enumerate(first))
        self._any_round.values[phi.dest] = variables
        self._first.update(zip(variables, first, strict=True))
        back_edges = (src for src, pred in zip(phi.srcs, phi.preds, strict=True) if pred in self._inside)
        updates = {self._read(src, depth + 1) for src in back_edges}
        if [*map(len, updates)] != [len(variables)]:
            raise _Unpredictable
        self._next.update(zip(variables, updates.pop(), strict=True))

    def never_hold(self, conditions: list[Term], evaluation: Evaluation, rounds: int) -> bool:
        """It guesses that the bits of each phi grow by a fixed stride, and keeps the rounds that bear it out.

        That is true of a float as well, between one power of two and the next.
        """
        active = evaluation.holds(self._run.active)
        evaluated = _Rounds([*conditions, *self._next.values()], self._first, evaluation, active).evaluated
        phis = {phi: evaluation.bits(first)[np.newaxis, active] for phi, first in self._first.items()}
        for _ in range(rounds // _ROUNDS_AT_ONCE + _MOST_NEW_STRIDES):
            bits = evaluated(phis)
            guesses = {phi: _progression(start, bits[self._next[phi]]) for phi, start in phis.items()}
            bits, is_right = evaluated(guesses), np.ones(_ROUNDS_AT_ONCE, bool)
            for phi, guess in guesses.items():
                is_right[1:] &= (bits[self._next[phi]][:-1] == guess[1:]).all(axis=1)
            known = _ROUNDS_AT_ONCE if is_right.all() else int(is_right.argmin())
            if any(bits[condition][: min(known, rounds)].any() for condition in conditions):
                return False
            if (rounds := rounds - known) <= 0:
                return True
            phis = {phi: bits[self._next[phi]][known - 1 : known] for phi in phis}
        return False


def _progression(first: Array, second: Array) -> Array:
    rounds = np.arange(_ROUNDS_AT_ONCE).astype(first.dtype)[:, np.newaxis]
    return np.asarray(first + rounds * (second - first))


class _Rounds:
    """Evaluates terms with a row for each round, and a column for each active lane."""

    def __init__(
        self, roots: list[Term], phis: Collection[Term], evaluation: Evaluation, active: Array
    ) -> None:
        self._evaluation = evaluation
        self._varying: dict[Term, None] = {}
        for term in cone(roots, evaluation.values):
            if any(arg in phis or arg in self._varying for arg in term.args):
                if not (term.op == "select" or is_per_channel(term)):
                    raise _Unpredictable
                self._varying[term] = None
        used = {*roots, *(arg for term in self._varying for arg in term.args)}
        invariants = used.difference(phis, self._varying)
        if any(not term.index or evaluation.undefined(term)[active].any() for term in invariants):
            raise _Unpredictable
        self._invariants = {term: evaluation.bits(term)[np.newaxis, active] for term in invariants}

    def evaluated(self, phis: dict[Term, Array]) -> dict[Term, Array]:
        given = self._invariants | phis
        bits = dict(zip(given, np.broadcast_arrays(*given.values()), strict=True))
        for term in self._varying:
            result, undefined = self._evaluation.compute(term, [Lanes(bits[arg]) for arg in term.args])
            if undefined is not None:
                raise _Unpredictable
            bits[term] = np.broadcast_to(result, bits[term.args[0]].shape)
        return bits
