"""Asks z3 for an input on which an instance fails, bit by bit or over the reals."""

from __future__ import annotations

from typing import Literal

import z3

from nirls_ir.semantics.expr import TRANSCENDENTALS, Expr, walk
from nirls_ir.semantics.symbolic import Z3Term, as_bool
from nirls_passes.algebraic.expressions import constant_bits
from nirls_passes.algebraic.proving.abstraction import AbstractEncoder, BitEncoder, is_costly
from nirls_passes.algebraic.proving.instance import InputKey, Instance
from nirls_passes.algebraic.proving.reals import NotRealError, RealEncoder
from nirls_passes.algebraic.proving.sampling import Assignment

# In z3's resource units, which count steps, so that a verdict is the same on every machine.
_BIT_BUDGET = 1_500_000
_ABSTRACT_BUDGET = 500_000
_REAL_BUDGET = 100_000

Answer = Assignment | Literal["impossible", "gave up"]


def solve(instance: Instance, goal: Expr, context: z3.Context) -> Answer:
    """An input for which `goal` holds. Replay it: z3 knows no transcendental, and reals do not round."""
    symbols: dict[InputKey, Z3Term] = {}
    for node in instance.inputs:
        name = "{}.{}".format(*node.detail)
        is_real = instance.is_real and node.detail[0] in instance.floats and node.bit_size >= 16
        symbols[node.detail] = z3.Real(name, context) if is_real else z3.BitVec(name, node.bit_size, context)
    model = (_over_reals if instance.is_real else _over_bits)(goal, symbols, context)
    if not isinstance(model, z3.ModelRef):
        return "impossible" if model == z3.unsat else "gave up"
    return {
        node.detail: _bits(model.eval(symbols[node.detail], True), node.bit_size) for node in instance.inputs
    }


def _over_bits(goal: Expr, symbols: dict[InputKey, Z3Term], context: z3.Context) -> Z3Term:
    if any(map(is_costly, walk(goal))):
        abstract = AbstractEncoder(symbols.__getitem__, context)
        formulas = [as_bool(abstract(goal)), *abstract.laws]
        if _check(z3.SolverFor("QF_FPBV", context), formulas, _ABSTRACT_BUDGET) is z3.unsat:
            return z3.unsat
    formula = as_bool(BitEncoder(symbols.__getitem__, context)(goal))
    return _check(z3.SolverFor("QF_FPBV", context), [formula], _BIT_BUDGET)


def _over_reals(goal: Expr, symbols: dict[InputKey, Z3Term], context: z3.Context) -> Z3Term:
    encoder = RealEncoder(symbols.__getitem__, context)
    try:
        formulas = [as_bool(encoder(goal)), *encoder.definitions]
    except NotRealError:
        return z3.unknown
    # Multiplying out settles most identities of polynomials.
    solver = z3.Then(z3.With("simplify", som=True, ctx=context), "smt", ctx=context).solver()
    answer = _check(solver, formulas, _REAL_BUDGET)
    is_guess = isinstance(answer, z3.ModelRef) and any(node.op in TRANSCENDENTALS for node in walk(goal))
    return z3.unknown if is_guess else answer


def _check(solver: z3.Solver, formulas: list[Z3Term], budget: int) -> Z3Term:
    """A model, `unsat` or `unknown`."""
    solver.set("rlimit", budget)
    solver.add(formulas)
    result = solver.check()
    return solver.model() if result == z3.sat else z3.unsat if result == z3.unsat else z3.unknown


def _bits(value: Z3Term, bit_size: int) -> int:
    if z3.is_bv(value):
        return int(value.as_long())
    return constant_bits(float(value.as_decimal(20).rstrip("?")), bit_size)
