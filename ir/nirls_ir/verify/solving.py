"""Chooses what to ask the solver, and turns its answer into inputs."""

import numpy as np

from nirls_ir.run.inputs import MOODS, Inputs, Override
from nirls_ir.run.terms import cone
from nirls_ir.semantics.evaluate import dtype_of
from nirls_ir.verify.freedom import is_float_operation
from nirls_ir.verify.request import seeded_inputs
from nirls_ir.verify.testing import Tester

_MOST_TERMS, _MOST_FLOATS = 120, 12
_NOT_ENCODED = ("input", "field", "lane", "invocation", "choice", "printed")
_UNBOUNDED_KINDS = (None, "int", "float", "low", "high", "double")


def solve_if_small(tester: Tester) -> tuple[bool, Inputs | None]:
    """Whether the change is proved, or else inputs on which it may make a difference."""
    changed = tester.rewrite.old | tester.rewrite.new
    most_floats = (
        0 if tester.request.context.in_log else _MOST_FLOATS
    )  # they are slow, and a log has many passes
    if len(changed) > _MOST_TERMS or sum(map(is_float_operation, changed)) > most_floats:
        return False, None
    from nirls_ir.verify.solver import solve  # z3 is slow to import

    # What both shaders compute may have any value, unless it is integer work and there is little of it.
    is_small = len(tester.terms) <= 2 * _MOST_TERMS
    shared = (term for term in tester.terms if term.args and term not in changed)
    free = {term for term in shared if not is_small or is_float_operation(term)}
    free.update(term for term in tester.terms if term.op in _NOT_ENCODED)
    roots = {
        tester.is_valid,
        *(term for pair in tester.pairs for term in (pair.before, pair.after, pair.when)),
    }
    encoded = cone(roots, free)
    needed = free & roots.union(*(term.args for term in encoded))
    answer = solve(tester.pairs, tester.is_valid, [term for term in tester.terms if term in needed], encoded)
    inputs = seeded_inputs(MOODS, tester.before, tester.after)
    overrides = {
        term: Override(np.ones(len(inputs), bool), np.full(len(inputs), bits, dtype_of(term.bit_size)))
        for term, bits in answer.model.items()
        if term.op == "input" and term.kind in _UNBOUNDED_KINDS and term.detail.port.space != "system"
    }
    return answer.is_proved, inputs.overridden(overrides) if overrides else None
