"""Judges a rule at every bit size that it can match: tests first, then the solver."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import z3

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import BOOL, TRANSCENDENTALS, Expr, const, walk
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.expressions import Constant, RuleError, nodes, variables
from nirls_passes.algebraic.proving.cases import Case, cases_of, describe, size_conflict
from nirls_passes.algebraic.proving.counterexample import refutation
from nirls_passes.algebraic.proving.freedom import Freedom
from nirls_passes.algebraic.proving.instance import Instance
from nirls_passes.algebraic.proving.sampling import Assignment, first_sample, holds, is_exhaustible
from nirls_passes.algebraic.proving.shields import shields
from nirls_passes.algebraic.proving.solving import solve
from nirls_passes.algebraic.proving.verdict import Verdict
from nirls_passes.algebraic.rules import Rule
from nirls_passes.algebraic.table import ListedRule

# Of a result, or of 1 where the result is smaller.
_COARSE_TOLERANCE, _FINE_TOLERANCE = 2.0**-6, 2.0**-12
_MOST_BITS_OF_EXACT_CONSTANT = 16
_ROUNDING = TRANSCENDENTALS | {"fp_add", "fp_sub", "fp_mul", "fp_div", "fp_fma", "fp_sqrt", "int_to_fp"}
_RELIES_ON_BACK_END = "it relies on its back end to define more than NIR does"


def judge(
    rule: Rule, opinfo: OpInfo, pass_name: str | None = None, earlier: Sequence[ListedRule] = ()
) -> Verdict:
    """`earlier` are the rules before it in its pass. Raises RuleError if its opcodes or sizes do not fit."""
    if conflict := size_conflict(rule.search, opinfo):
        return Verdict("unknown", f"it never matches, since {conflict}")
    sizes = BitSizes(rule.search, rule.replace, opinfo)
    try:
        cases = cases_of(rule.search, sizes, opinfo)
        verdict = _Judge(rule, opinfo, Freedom.of(rule, pass_name, opinfo), earlier).verdict(cases)
    except RuleError as error:
        verdict = Verdict("unknown", str(error))
    except RecursionError:
        verdict = Verdict("unknown", "it is nested too deeply")
    notes = (f"Mesa's generator will refuse it: {sizes.mismatch}",) if sizes.mismatch else ()
    return verdict._replace(notes=(*verdict.notes, *notes), is_expected_to_fail=rule.is_expected_to_fail)


class _Judge:
    def __init__(self, rule: Rule, opinfo: OpInfo, freedom: Freedom, earlier: Sequence[ListedRule]) -> None:
        self._rule, self._opinfo, self._earlier = rule, opinfo, earlier
        self._freedom = freedom
        self._for_solver: list[Instance] = []
        self._unproved: list[Instance] = []
        self._excused: Verdict | None = None
        self._is_over_reals = False
        self._notes: tuple[str, ...] = ()

    @cached_property
    def _context(self) -> z3.Context:
        """Its own, since what a context has seen before changes the steps that the solver takes."""
        context = z3.Context()
        # In the language server, another thread's garbage collection may free its terms.
        z3.Z3_enable_concurrent_dec_ref(context.ref())
        return context

    def verdict(self, cases: Sequence[Case]) -> Verdict:
        instances = [Instance(self._rule, sizes, self._freedom, self._opinfo) for sizes in cases]
        wrong = next(filter(None, self._attempts(instances)), None) or self._excused
        unknown = min(instances[0].unknown_conditions, default=None)
        if wrong and wrong.outcome == "wrong" and unknown:
            return Verdict("unknown", f"the meaning of `{unknown}` is not known; without it, {wrong.summary}")
        if wrong:
            return wrong
        if instances[0].promises and not any(self._is_possible(each, each.assumed) for each in instances):
            return Verdict("unknown", "it never matches, since no value meets its conditions")
        is_about_undef = any(each.condition == "is_undef" for each in variables(self._rule.search))
        if not is_about_undef and not any(self._is_possible(each, each.applies) for each in instances):
            return Verdict("unknown", "its search expression is undefined for every input")
        if not self._unproved:
            how = "over the reals " if self._is_over_reals else ""
            return Verdict("proved", f"it holds {how}{describe(cases)}", notes=self._notes)
        if not any(first_sample(instance, instance.applies) is not None for instance in self._unproved):
            return Verdict("unknown", "no test met its conditions, and the solver gave up")
        sizes = describe([instance.sizes for instance in self._unproved])
        return Verdict("tested", f"no test refutes it, but there is no proof {sizes}", notes=self._notes)

    def _attempts(self, instances: Sequence[Instance]) -> Iterator[Verdict | None]:
        """What each attempt to refute the rule gives, the cheapest first."""
        for instance in instances:
            is_exact = not self._may_lose_precision(instance)
            yield self._refute_exactly(instance) if is_exact else self._refute_approximately(instance)
        for instance in sorted(self._for_solver, key=lambda each: sum(node.bit_size for node in each.inputs)):
            # What is too hard at a smaller size is hopeless at 64 bits.
            if self._unproved and any(node.bit_size == 64 for node in instance.inputs):
                self._unproved.append(instance)
            else:
                yield self._refute(instance, self._solve)

    def _is_possible(self, instance: Instance, goal: Expr) -> bool:
        return (
            first_sample(instance, goal) is not None or solve(instance, goal, self._context) != "impossible"
        )

    def _may_lose_precision(self, instance: Instance) -> bool:
        rounds = any(map(_rounds, walk(*(channel.bits for channel in (*instance.before, *instance.after)))))
        if self._freedom.is_inexact:
            return rounds or bool(instance.floats)
        return rounds and self._freedom.is_lowering

    def _refute_exactly(self, instance: Instance) -> Verdict | None:
        if not is_exhaustible(instance):
            self._for_solver.append(instance)
        return self._refute(instance, first_sample)

    def _refute_approximately(self, exact: Instance) -> Verdict | None:
        is_coarse = self._freedom.is_lowering or 16 in exact.sizes.values()
        tolerance = _COARSE_TOLERANCE if is_coarse else _FINE_TOLERANCE
        approximate = partial(Instance, self._rule, exact.sizes, self._freedom, self._opinfo, tolerance)
        real = approximate(is_real=True)
        if first_sample(real, real.applies) is None and first_sample(exact, exact.applies) is not None:
            # It is about NaN or infinity, so a proof over the reals would say nothing.
            return self._refute_exactly(exact)
        # What is a number for an infinite or NaN source must stay one: that is the point of `fmulz`.
        keeps_specials = not (self._freedom.is_inexact or self._freedom.is_drivers)
        if keeps_specials and (wrong := self._refute(approximate(), first_sample)):
            return wrong
        inexact = first_sample(exact, exact.fails)
        if inexact is not None and not self._freedom.is_inexact and not self._notes:
            self._notes = (f"it is not exact: {refutation(exact, exact.fails, inexact).summary}",)
        if inexact is None and is_exhaustible(exact):
            return None
        answer = solve(real, real.fails, self._context)
        if answer == "impossible":
            self._is_over_reals = True
            return None
        (self._for_solver if inexact is None else self._unproved).append(exact)

        def replay(instance: Instance, goal: Expr) -> Assignment | None:
            return answer if isinstance(answer, dict) and holds(instance, goal, answer) else None

        # The solver's input may be one on which a lowering loses all its precision, and that is no fault.
        if (wrong := self._refute(real, first_sample)) or self._freedom.is_lowering:
            return wrong
        wrong = self._refute(real, replay)
        found = replay(exact, exact.fails)
        if wrong or found is None or _has_rounded_constant(self._rule):
            return wrong
        # The sides differ over the reals, however little. Any simpler input might only show rounding.
        return refutation(exact, const(False, BOOL), found)

    def _solve(self, instance: Instance, goal: Expr) -> Assignment | None:
        answer = solve(instance, goal, self._context)
        is_exact = not self._may_lose_precision(instance)
        if is_exact and isinstance(answer, dict) and holds(instance, goal, answer):
            return answer
        if answer != "impossible":
            self._unproved.append(instance)
        return None

    def _refute(
        self, instance: Instance, find: Callable[[Instance, Expr], Assignment | None]
    ) -> Verdict | None:
        """A failure with no excuse. One that has an excuse is kept, in case no other is found."""
        found = find(instance, instance.fails)
        if found is None:
            return None
        excuses = list(self._excuses(instance))
        goal = f.all_of([instance.fails, *(~applies for applies, _ in excuses)])
        for applies, shield in excuses:
            if holds(instance, applies, found):
                verdict = refutation(instance, instance.fails & applies, found)._replace(shielded_by=shield)
                if shield is None:
                    verdict = Verdict("unknown", f"{_RELIES_ON_BACK_END}: {verdict.summary}")
                self._excused = self._excused or verdict
                found = find(instance, goal)
                break
        return None if found is None else refutation(instance, goal, found)

    def _excuses(self, instance: Instance) -> Iterator[tuple[Expr, int | None]]:
        """When an earlier rule matches instead, with its position, or a driver's replacement is undefined."""
        for position, matches in shields(instance, self._earlier):
            yield matches, position
        undefined = [channel.undefined for channel in instance.after if channel.undefined is not None]
        if undefined and self._freedom.is_drivers:
            yield f.any_of(undefined), None


def _rounds(node: Expr) -> bool:
    return (
        node.op in _ROUNDING
        or node.detail == "to_bfloat16"
        or (node.op == "fp_to_fp" and node.bit_size < node.args[0].bit_size)
    )


def _has_rounded_constant(rule: Rule) -> bool:
    """One with many digits stands for a number such as 1/3 or pi, so the sides can only be close."""
    return any(
        math.frexp(node.value)[0] * 2**_MOST_BITS_OF_EXACT_CONSTANT % 1
        for side in (rule.search, rule.replace)
        for node in nodes(side)
        if isinstance(node, Constant)
    )
