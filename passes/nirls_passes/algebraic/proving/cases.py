"""The bit sizes at which a rule is judged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

from nirls_ir.diagnostics import listed
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Opcode
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.expressions import Expression, RuleError, Value, expressions
from nirls_passes.algebraic.proving.instance import can_match

Case = Mapping[Value, int]

_MOST_CASES = 512
_LOGIC = ("iand", "ior", "ixor", "inot")


def size_conflict(search: Expression, opinfo: OpInfo) -> str | None:
    """Why no instruction has the sizes that it asks for. Mesa's loops make such rules, as with `fadd@8`."""
    for node in expressions(search):
        node.signature(opinfo)  # a wrong opcode is an error instead
    try:
        BitSizes(search, None, opinfo)
    except RuleError as error:
        return str(error)
    return None


def cases_of(search: Expression, sizes: BitSizes, opinfo: OpInfo) -> list[Case]:
    """Raises RuleError if there are none, or too many."""
    cases = list(islice(sizes.cases(), _MOST_CASES + 1))
    if len(cases) > _MOST_CASES:
        raise RuleError(f"its values have over {_MOST_CASES} combinations of sizes")
    # A 1-bit value is a boolean, on which no shader does arithmetic.
    numbers = [
        operand
        for node in expressions(search)
        if not _takes_booleans(node.signature(opinfo))
        for operand in (node, *node.sources)
        if len(sizes.allowed(operand)) > 1
    ]
    cases = [case for case in cases if can_match(search, case) and all(case[each] > 1 for each in numbers)]
    if not cases:
        raise RuleError("it never matches, since no size holds its float constants exactly")
    return list(cases)


def _takes_booleans(opcode: Opcode) -> bool:
    is_equality = opcode.is_comparison and opcode.is_commutative
    is_declared = opcode.input_types[0].base == "bool"
    return is_declared or is_equality or opcode.is_move or opcode.is_vec or opcode.name in _LOGIC


def describe(cases: Sequence[Case]) -> str:
    """By the sizes that tell the cases apart, or else by the largest."""
    varying = [value for value in cases[0] if len({case[value] for case in cases}) > 1]
    sizes = {case[value] for case in cases for value in varying} or {max(cases[0].values())}
    return "at 1 bit" if sizes == {1} else f"at {listed(map(str, sorted(sizes)))} bits"
