"""Asks z3 whether a small change can make a difference. Its budget counts steps, so every machine agrees."""

from typing import Any, NamedTuple

import z3

from nirls_ir.run.operations import Operation
from nirls_ir.run.terms import Term
from nirls_ir.semantics import symbolic
from nirls_ir.semantics.symbolic import as_bits, as_bool
from nirls_ir.verify.effects import Pair
from nirls_ir.verify.freedom import is_float_operation

_BUDGET = 400_000


class Answer(NamedTuple):
    is_proved: bool
    model: dict[Term, int]
    """Values at which the shaders may differ. They prove nothing until they are run."""


def solve(pairs: list[Pair], is_valid: Term, free: list[Term], encoded: list[Term]) -> Answer:
    """The `free` terms may have any value. The `encoded` ones come after their arguments."""
    context = z3.Context()
    values = {
        term: symbolic.Term(z3.BitVec(f"t{at}", term.bit_size, context)) for at, term in enumerate(free)
    }
    for term in encoded:
        values[term] = _encoded(term, [values[arg] for arg in term.args], context)

    def undefined(term: Term) -> Any:
        return _undefined(values[term], context)

    solver = z3.SolverFor("QF_FPBV" if any(map(is_float_operation, encoded)) else "QF_BV", context)
    solver.set("rlimit", _BUDGET)
    solver.add(as_bool(values[is_valid].value))
    cases = []
    for _, before, after, when in pairs:
        differs = z3.Or(as_bits(values[before].value) != as_bits(values[after].value), undefined(after))
        cases.append(z3.And(as_bool(values[when].value), z3.Not(undefined(before)), differs))
    solver.add(z3.Or(cases))
    outcome = solver.check()
    if outcome != z3.sat:
        return Answer(outcome == z3.unsat, {})
    model = solver.model()
    found = {term: model[values[term].value] for term in free}
    return Answer(False, {term: value.as_long() for term, value in found.items() if value is not None})


def _undefined(value: symbolic.Term, context: z3.Context) -> Any:
    return z3.BoolVal(False, context) if value.undefined is None else value.undefined


def _encoded(term: Term, args: list[symbolic.Term], context: z3.Context) -> symbolic.Term:
    if isinstance(operation := term.detail, Operation):
        return symbolic.encode(operation.kernel.definition, [args[each] for each in operation.sources])[
            operation.channel
        ]
    if term.op == "opaque":
        return args[0]
    if term.op != "select":
        return symbolic.Term(
            z3.BitVecVal(term.value or 0, term.bit_size, context),
            z3.BoolVal(True, context) if term.op == "undef" else None,
        )
    condition, (if_true, if_false) = as_bool(args[0].value), args[1:]
    value = z3.If(condition, as_bits(if_true.value), as_bits(if_false.value))
    if all(arg.undefined is None for arg in args):
        return symbolic.Term(value)
    unsure, *sides = (_undefined(arg, context) for arg in args)
    return symbolic.Term(value, z3.Or(unsure, z3.If(condition, *sides)))
