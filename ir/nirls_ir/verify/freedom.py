"""What a pass may change about each float operation that it rewrites.

Freedom belongs to the first shader's instructions. The second's get only what those that they replace had.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from nirls_ir.constants import float_bits
from nirls_ir.run.execution import Execution
from nirls_ir.run.operations import Operation
from nirls_ir.run.terms import Term
from nirls_ir.semantics.definition import fusion
from nirls_ir.verify.effects import Pair
from nirls_ir.verify.request import Context

_COPIES = ("fneg", "fabs", "fcanonicalize")


class Freedom(NamedTuple):
    precision: int = 0
    """The bit size at which it may round in any way; 0 if it may not."""
    sign_of_zero: bool = False
    infinities: bool = False
    nans: bool = False
    denormals: bool = False


def freedom_of(term: Term, in_log: bool) -> Freedom:
    operation: Operation = term.detail
    own = _own_freedom(operation, in_log)
    if "no-transform" in operation.controls and not own.precision and operation.float_traits.rounds:
        args = [arg.args[0] if arg.op == "fneg" else arg for arg in term.args]
        may_fuse = "no-contract" not in operation.controls and term.op in ("fadd", "fsub")
        may_regroup = "no-reassoc" not in operation.controls
        if any((may_fuse and arg.op == "fmul") or (may_regroup and arg.op == term.op) for arg in args):
            return own._replace(precision=term.bit_size)
    return own


@cache
def _own_freedom(operation: Operation, in_log: bool) -> Freedom:
    name, kept, traits = operation.name, operation.controls, operation.float_traits
    if name in _COPIES:  # Mesa's own passes do lose the sign here
        return Freedom(sign_of_zero=in_log and "sz" not in kept, denormals=name == "fcanonicalize")
    size = min(type_.bit_size for type_ in (*operation.operands, operation.result) if type_.base == "float")
    is_exact = "no-transform" in kept and (traits.is_basic or fusion(name) in ("fused", "unfused"))
    source = operation.operands[0]
    widens = (
        operation.opcode.is_conversion
        and source.base == "float"
        and operation.result.bit_size > source.bit_size
    )
    rounds = traits.rounds and not widens and not is_exact
    is_compound = traits.is_compound
    if all(type_.base != "float" for type_ in operation.operands):  # only an overflow can be special
        return Freedom(size if rounds else 0, is_compound, infinities=size == 16 and rounds)
    return Freedom(
        (16 if traits.packs_halves else size) if rounds else 0,
        is_compound or "sz" not in kept,
        is_compound or "inf" not in kept,
        is_compound or "nan" not in kept,
        "denorm" not in kept,
    )


def is_float_operation(term: Term) -> bool:
    return isinstance(term.detail, Operation) and term.detail.is_float


class Rewrite:
    """The terms that only one of two shaders' effects depend on, and the freedom of each."""

    def __init__(
        self, pairs: list[Pair], old: set[Term], new: set[Term], after: Execution, context: Context
    ) -> None:
        self.old, self.new, self.context = old, new, context
        self._carried = _carried_over([(pair.before, pair.after) for pair in pairs], old | new)
        self.rewritten = {term for term in (old | new) - self._carried if term.args}
        tested = {term.args[0] for term in old if term.op in ("feq", "fneu") and term.args[0] is term.args[1]}
        self.tested_for_nan = tested.intersection(term for _, _, result in after.trace for term in result)
        """The pass left these as they were, and an `isnan` is there to find a NaN that they make."""
        self._wrongly_contracted = _wrongly_contracted(old, new) | _cancelled_reciprocals(
            old, new - self._carried
        )
        self._must_flush = {pair.before for pair in pairs if _loses_flush(pair)}
        rewritten = (
            term for term in old if is_float_operation(term) and (context.in_log or term not in self._carried)
        )
        freedoms = {
            _granted_by(term, context.in_log) for term in rewritten if term not in self._wrongly_contracted
        }
        if context.may_narrow:
            freedoms.add(Freedom(16, True, True, True, True))
        precision = min({each.precision for each in freedoms} - {0}, default=0)
        self.granted = Freedom(precision, *(any(each[at] for each in freedoms) for at in range(1, 5)))

        self.may_round_everywhere = bool(precision) and not self._wrongly_contracted

    def freedom(self, term: Term) -> Freedom:
        own, granted = freedom_of(term, self.context.in_log or term in self.new), self.granted
        if term in self._wrongly_contracted:
            own = own._replace(precision=0)
        if term in self._must_flush or (term in self._carried and self.context.in_log):
            return own._replace(denormals=False)
        if term in self._carried or not (term in self.old or term in self.new):
            return Freedom(granted.precision and own.precision)  # how it rounds reaches what was rewritten
        if term in self.old:
            return own
        precision = max(own.precision, granted.precision) if own.precision and granted.precision else 0
        return Freedom(
            precision, *(mine and theirs for mine, theirs in zip(own[1:], granted[1:], strict=True))
        )


def _granted_by(term: Term, in_log: bool) -> Freedom:
    """`ffloor` does not round, yet unless it is exact it may become `x - ffract(x)`, which does."""
    own = freedom_of(term, in_log)
    is_never_expanded = (
        term.detail.opcode.is_conversion or term.detail.opcode.is_packing or term.op in _COPIES
    )
    if own.precision or "no-transform" in term.detail.controls or is_never_expanded:
        return own
    return own._replace(precision=term.args[0].bit_size if term.args[0].bit_size >= 32 else 0)


def _wrongly_contracted(old: set[Term], new: set[Term]) -> set[Term]:
    """Operations whose rounding has gone, though one of them forbids that, and the `ffma` that took over.

    They get no freedom to round, whatever the instructions around them have.
    """
    fused = {(frozenset(term.args[:2]), term.args[2]): term for term in new if term.op == "ffma"}
    found = set()
    for term in old if fused else ():
        for product, addend in (term.args, term.args[::-1]) if term.op == "fadd" else ():
            ffma = product.op == "fmul" and fused.get((frozenset(product.args), addend))
            if ffma and "no-contract" in term.detail.controls | product.detail.controls:
                found |= {term, product, ffma}
    if all(term.bit_size != 16 for term in new):
        found |= {
            term
            for widening in old
            if widening.op == "f2f32" and (term := widening.args[0]).op == "f2f16" and term.args[0] not in old
            if "no-contract" in term.detail.controls
        }
    return found


def _cancelled_reciprocals(old: set[Term], new: set[Term]) -> set[Term]:
    """Both halves of each `frcp(frcp(x))` that may not be contracted, if nothing has taken their place."""
    if any(map(is_float_operation, new)):
        return set()
    outer = (term for term in old if term.op == "frcp" and "no-contract" in term.detail.controls)
    return {
        each
        for term in outer
        if (inner := term.args[0]).op == "frcp" and inner.args[0] not in old
        for each in (term, inner)
    }


def _loses_flush(pair: Pair) -> bool:
    """Whether a number is now stored as it came, where an instruction was there only to flush it."""
    term = pair.before
    is_copy = term.op == "fcanonicalize" or (
        term.op == "fmul" and term.args[1].value == float_bits(1.0, term.bit_size)
    )
    return is_copy and term.args[0] is pair.after and term.bit_size in term.detail.mode.flush


def _carried_over(roots: Iterable[tuple[Term, Term]], changed: set[Term]) -> set[Term]:
    """Terms that differ from their counterparts only because their operands do."""
    pending, seen = list(roots), set()
    carried: set[Term] = set()
    while pending:
        old, new = pair = pending.pop()
        if (
            old is new
            or pair in seen
            or (old.op, old.detail, len(old.args)) != (new.op, new.detail, len(new.args))
        ):
            continue
        seen.add(pair)
        lost, gained = (
            [arg for arg in one.args if arg not in other.args] for one, other in (pair, pair[::-1])
        )
        if len(lost) == len(gained):
            pending += zip(lost, gained, strict=True)
            if len(set(lost)) == 1 or (lost and not _regroups(old) and changed.issuperset(lost + gained)):
                carried.update(pair)
    return carried


def _regroups(term: Term) -> bool:
    return term.op == "ffma" or any(arg.op == term.op for arg in term.args)
