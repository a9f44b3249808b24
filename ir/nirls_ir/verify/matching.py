"""The quick first step: whether two shaders arrive at the same terms. Most passes need nothing more."""

from functools import cache, reduce

from nirls_ir.constants import float_bits
from nirls_ir.diagnostics import counted
from nirls_ir.opinfo.traits import VECTOR_SIZES
from nirls_ir.run.execution import Execution
from nirls_ir.run.operations import NO_CONTROLS, Operation, operations
from nirls_ir.run.terms import Term, Terms, Vector
from nirls_ir.semantics.definition import DEFAULT_MODE, fusion
from nirls_ir.verify.doubts import doubt_between
from nirls_ir.verify.effects import pair_effects
from nirls_ir.verify.verdict import Outcome, Verdict, no_verdict, proved

NO_EFFECT = "the first shader has no effect to compare"

_MAY_FUSE = ("fmul", "fadd", "fsub", "ffma", "fdiv")
"""Where these are exact, they must not match what rounds at other points."""
_REDUCTIONS = {
    f"{family}{size}": parts
    for family, parts in {
        "ball_iequal": ("ieq", "iand"),
        "ball_fequal": ("feq", "iand"),
        "bany_inequal": ("ine", "ior"),
        "bany_fnequal": ("fneu", "ior"),
        "fdot": ("fmul", "fadd"),
    }.items()
    for size in VECTOR_SIZES
}


class CanonicalTerms(Terms):
    """Spells alike what the commonest lowerings spell differently.

    That loses the freedom which each instruction gives, so these terms serve only for matching.
    """

    def simplified(self, operation: Operation, args: Vector) -> Term | None:
        name, first = operation.name, args[0]
        if operation.mode != DEFAULT_MODE or ("no-transform" in operation.controls and name in _MAY_FUSE):
            return super().simplified(operation, args)
        if operation.is_float and operation.controls:
            return self.apply(_without_controls(operation), args)
        if name == "fsub":
            return self.alu("fadd", first, self.alu("fneg", args[1]))
        if name == "fdiv":
            return self.alu("fmul", first, self.alu("frcp", args[1]))
        if name == "ffma" and fusion(name, self.version) == "either":
            return self.alu("fadd", self.alu("fmul", first, args[1]), args[2])
        if name == "isub" and not operation.controls and first.bit_size > 1:
            return self.alu("iadd", first, self.alu("ineg", args[1]))
        if name == "fmul" and args[1].value == float_bits(-1.0, first.bit_size):
            return self.alu("fneg", first)
        if reduction := _REDUCTIONS.get(name):
            each, combine = reduction
            parts = (
                self.alu(each, *pair)
                for pair in zip(*(args[source] for source in operation.sources), strict=True)
            )
            return reduce(lambda *pair: self.alu(combine, *pair), parts)
        return super().simplified(operation, args)


@cache
def _without_controls(operation: Operation) -> Operation:
    return operations(operation.opcode, operation.bit_size, operation.version, NO_CONTROLS)[operation.channel]


def matched(before: Execution, after: Execution) -> Verdict | None:
    """The verdict, if every effect is the same term in both."""
    old, new = (
        {run.terms.as_boolean(term) or term for term in run.left_in_loops if term.args}
        for run in (before, after)
    )
    if before.overrun is not after.overrun or not new <= old:
        return None
    pairs = pair_effects(before, after)
    if any(pair.before is not pair.after for pair in pairs):
        return None
    if doubt := doubt_between(before, after) or (not pairs and NO_EFFECT):
        return no_verdict(doubt)
    summary = f"both compute {counted(len(pairs), 'effect')} in the same way"
    if before.overrun is before.terms.false:
        return proved(summary)
    return Verdict(Outcome.NO_DIFFERENCE, f"{summary}, in the first rounds of each loop and in any two more")
