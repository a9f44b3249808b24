"""Runs two shaders' changed effects on many inputs, and tells a difference from what NIR allows."""

from typing import NamedTuple

import numpy as np

from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Execution
from nirls_ir.run.inputs import FRACTION_MOODS, MOODS, Inputs
from nirls_ir.run.terms import Term, cone
from nirls_ir.semantics.numpy_primitives import Array
from nirls_ir.verify.effects import Pair
from nirls_ir.verify.freedom import Rewrite, is_float_operation
from nirls_ir.verify.relaxation import Relaxation, as_floats
from nirls_ir.verify.request import Request, invocations_needed

_LAST_PLACES = {16: 2.0**-9, 32: 2.0**-19, 64: 2.0**-48}
FEW_TERMS, _FEW_VALUES = 100, 4
_FAR, _VISIBLE = 2.0**-3, 2.0**-6
_MOST_CANDIDATES, _SAMPLES = 64, 8
_MOST_CONFIRMED, _CONFIRMING_SAMPLES = 8, 96
_MARGIN = 4
"""A difference counts only if it is this many times wider than the results scatter."""
_PLAINEST_FIRST = np.array([1, 2, 4, 0, 6, 3, 7, 5])
"""The rank of each mood, as an example for a person."""


class Difference(NamedTuple):
    pair: Pair
    inputs: Inputs
    """Those of one seed."""
    lane: int


class Tester:
    def __init__(self, before: Execution, after: Execution, pairs: list[Pair], request: Request) -> None:
        self.before, self.after, self.pairs, self.request = before, after, pairs, request
        self.group, terms = invocations_needed(before, after), before.terms
        self.is_valid = terms.negation(
            terms.either(before.invalid, terms.either(before.overrun, after.overrun))
        )
        # Where only one shader computes an address, the other's term names it without computing it.
        indices = {part for pair in pairs for part in pair.effect.key if isinstance(part, Term)}
        old = _own_terms(before, [term for pair in pairs for term in (pair.before, pair.when)], indices)
        new = _own_terms(after, [pair.after for pair in pairs], indices)
        self.rewrite = Rewrite(pairs, old - new, new - old, after, request.context)
        self.terms: list[Term] = cone([*old, *new, self.is_valid])
        keeps_specials = any(is_float_operation(term) and term.detail.controls for term in self.rewrite.old)
        self._is_hurried = request.context.in_log and len(self.terms) > FEW_TERMS and not keeps_specials
        self.hides_values = False
        """Whether some effect takes only a few values, as the colour that a test writes does."""
        self.completed = self.rounded = self.unstable = 0
        """Numbers of inputs. On an unstable one, what NIR allows covers even a large difference."""
        self.compared: set[Pair] = set()

    def evaluate(self, inputs: Inputs) -> Evaluation:
        evaluation = Evaluation(inputs, self.request.poll)
        evaluation.evaluate_in_order(self.terms)
        return evaluation

    def difference(self, evaluation: Evaluation) -> Difference | None:
        inputs, valid = evaluation.inputs, self._valid(evaluation)
        gaps = np.zeros(len(inputs))
        beyond_rounding = np.zeros(len(inputs), bool)
        with np.errstate(all="ignore"):
            for pair in self.pairs:
                if (counts := valid & evaluation.holds(pair.when)).any():
                    self.compared.add(pair)
                counts = counts & ~evaluation.undefined(pair.before)
                old, new = evaluation.bits(pair.before), evaluation.bits(pair.after)
                self.hides_values |= len(set(old[:: self.group].tolist())) <= _FEW_VALUES
                if (differs := counts & (old != new)).any():
                    gap = _gap(old, new) * differs if pair.is_float else differs * 1.0
                    if self.request.context.may_differ and self._is_glaring(pair, gap, inputs):
                        return self._at(inputs, *divmod(int(gap.argmax()), self.group), pair)
                    gaps = np.maximum(gaps, gap)
                    beyond_rounding |= differs & ~self._is_plainly_allowed(pair, gap, old, new)
        seeds = inputs.seeds[:: self.group]
        self.completed += int(self._by_seed(valid).sum())
        self.rounded += int(self._by_seed(gaps > 0).sum())
        candidates = np.flatnonzero(self._by_seed(beyond_rounding))
        if len(candidates) > _MOST_CANDIDATES:
            candidates = candidates[np.linspace(0, len(candidates) - 1, _MOST_CANDIDATES).astype(int)]
        candidates = candidates[np.argsort(_PLAINEST_FIRST[seeds[candidates] % MOODS], kind="stable")]
        lasting = self._lasting(inputs, candidates, _SAMPLES)
        likely = np.array(list(dict.fromkeys(trial for trial, _, _ in lasting))[:_MOST_CONFIRMED], int)
        needs_no_more = self.request.context.may_differ and len(likely) == _MOST_CONFIRMED
        for trial, lane, pair in (
            lasting if needs_no_more else self._lasting(inputs, likely, _CONFIRMING_SAMPLES)
        ):
            return self._at(inputs, trial, lane, pair)
        self.unstable += int(self._by_seed(gaps > _FAR).sum())
        return None

    @staticmethod
    def _is_glaring(pair: Pair, gap: Array, inputs: Inputs) -> bool:
        """Fractions meet no special case, and seldom lose many digits."""
        on_fractions = gap[inputs.seeds % MOODS < FRACTION_MOODS]
        return bool((gap > _FAR).mean() > 0.5 or (pair.is_float and (on_fractions > _VISIBLE).mean() > 0.25))

    def _is_plainly_allowed(self, pair: Pair, gap: Array, old: Array, new: Array) -> Array:
        """Showing that NIR allows a difference is costly, and a log has thousands of passes."""
        if not (pair.is_float and self.rewrite.may_round_everywhere):
            return gap == 0
        if not self._is_hurried:
            return gap <= _LAST_PLACES[pair.before.bit_size]
        is_special = ~np.isfinite(as_floats(old)) | (as_floats(old) == as_floats(new))
        return is_special | (gap <= _LAST_PLACES[min(self.rewrite.granted.precision, 32)] ** 0.5)

    def _at(self, inputs: Inputs, trial: int, lane: int, pair: Pair) -> Difference:
        return Difference(pair, inputs.take(trial * self.group + np.arange(self.group)), lane)

    def _by_seed(self, lanes: Array) -> Array:
        return lanes.reshape(-1, self.group).sum(axis=1) > 0

    def _valid(self, evaluation: Evaluation) -> Array:
        valid = evaluation.holds(self.is_valid) & ~evaluation.undefined(self.is_valid)
        return ~self._by_seed(~valid).repeat(self.group)

    def _lasting(self, inputs: Inputs, trials: Array, samples: int) -> list[tuple[int, int, Pair]]:
        """Run some inputs again and again with the freedom that NIR gives, and see which mismatches last."""
        if not len(trials):
            return []
        shape = (len(trials), samples, self.group)
        trial, sample, invocation = np.indices(shape).reshape(3, -1)
        lanes = inputs.take(trials[trial] * self.group + invocation)
        relaxed = Relaxation(lanes, self.request.poll, self.rewrite, sample > 0, trial * samples + sample)
        relaxed.evaluate_in_order(self.terms)
        valid, found = self._valid(relaxed) & ~relaxed.excused, []
        with np.errstate(all="ignore"):
            for order, pair in enumerate(self.pairs):
                counts = (
                    valid
                    & relaxed.holds(pair.when)
                    & ~relaxed.undefined(pair.when)
                    & ~relaxed.undefined(pair.before)
                )
                old, new = (relaxed.bits(term).reshape(shape) for term in (pair.before, pair.after))
                lasts = counts.reshape(shape).all(axis=1) & _are_apart(old, new, pair.is_float)
                found += [(int(at), int(lane), order) for at, lane in np.argwhere(lasts)]
        return [(int(trials[at]), lane, self.pairs[order]) for at, lane, order in sorted(found)]


def _own_terms(run: Execution, roots: list[Term], indices: set[Term]) -> set[Term]:
    own = indices.intersection(
        part for stores in run.stores.values() for store in stores for part in store.key
    )
    return set(cone([*roots, *own], indices - own))


def _gap(old: Array, new: Array) -> Array:
    """How far apart two floats are, relative to the larger. Zeros of different signs are a little apart."""
    a, b = as_floats(old).astype(float), as_floats(new).astype(float)
    gap = np.nan_to_num(abs(a - b) / np.maximum(abs(a), abs(b)), nan=1, posinf=1)
    return np.where(a == b, _FAR, gap)


def _are_apart(old: Array, new: Array, is_float: bool) -> Array:
    """Whether the samples of two results, along the second axis, cannot be of the same one."""
    is_steady = (old == old[:, :1]).all(axis=1) & (new == new[:, :1]).all(axis=1)
    apart: Array = is_steady & (old[:, 0] != new[:, 0])
    if not is_float:
        return apart
    a, b = as_floats(old).astype(float), as_floats(new).astype(float)
    distance = np.maximum(b.min(axis=1) - a.max(axis=1), a.min(axis=1) - b.max(axis=1))
    apart |= distance > _MARGIN * (np.ptp(a, axis=1) + np.ptp(b, axis=1))
    old_nan, new_nan = np.isnan(a), np.isnan(b)
    apart |= (old_nan.all(axis=1) & ~new_nan.any(axis=1)) | (new_nan.all(axis=1) & ~old_nan.any(axis=1))
    return apart & ~(old_nan.any(axis=1) & new_nan.any(axis=1))
