"""What a shader takes for granted: that indices, alignments and relaxed operands are in range."""

from functools import reduce
from operator import attrgetter

from nirls_ir.run.execution import Effect, Execution
from nirls_ir.run.terms import Term, Terms
from nirls_ir.verify.effects import Pair

_RELAXED = frozenset(("amul", "imul24_relaxed", "umul24_relaxed", "i2imp"))


def new_assumptions(before: Execution, after: Execution) -> dict[str, Pair]:
    """By what the second shader may newly do, a pair that differs where only it does that."""
    terms = before.terms
    cases = {
        "indexes out of bounds or breaks an alignment": (before.forbidden, after.forbidden),
        "gives `amul`, `i2imp` or the like a number out of range": (
            _out_of_range(before),
            _out_of_range(after),
        ),
    }

    def in_any(cases: set[Term]) -> Term:
        return reduce(terms.either, sorted(cases, key=attrgetter("index")), terms.false)

    effect = Effect(before.events, ("undefined",), 1)
    return {
        what: Pair(effect, terms.false, in_any(added), terms.negation(in_any(old)))
        for what, (old, new) in cases.items()
        if (added := new - old - {terms.false})
    }


def _out_of_range(run: Execution) -> set[Term]:
    if _out_of_range not in run.cache:
        run.cache[_out_of_range] = {
            run.terms.both(guard, _exceeds(run.terms, term))
            for instr, guard, result in run.trace
            if instr.op in _RELAXED
            for term in result
            if term.op == instr.op
        }
    found: set[Term] = run.cache[_out_of_range]
    return found


def _exceeds(terms: Terms, term: Term) -> Term:
    """Whether an operand fits the narrow type neither with a sign nor without."""
    half = 1 << (15 if term.op == "i2imp" else 23)
    found = terms.false
    for arg in term.args:
        if arg.bit_size >= 32:
            limit = terms.const(3 * half, arg.bit_size)
            found = terms.either(found, terms.alu("uge", terms.offset(arg, half), limit))
    return found
