"""Notices a boolean that was widened with zeros, where it is used as a condition.

True is all ones. Mesa's evaluator takes a partly true value as true, but a back end may select bit
by bit, or turn `b2f` into a mask. So the run goes on as the evaluator would, with an effect to show.
"""

from nirls_ir.run.channels import mask
from nirls_ir.run.invocation import Invocation, Step, Values, Vector
from nirls_ir.run.scope import Scope, Unmodelled
from nirls_ir.syntax import nodes as n

PARTLY_TRUE = ("partly_true_condition",)
"""The effect."""


def condition_check(scope: Scope, row: int, node: n.Node) -> Step | None:
    """A step to run before the node. None if it has no condition that could be partly true."""
    source = _condition(scope, node) if scope.zero_extends else None
    if source is None:
        return None
    try:
        bit_size, read = scope.shape(source.name).bit_size, scope.reader(source)
    except Unmodelled:
        return None
    partly_true = {mask(low) ^ flip for low in (8, 16) if low < bit_size for flip in (0, mask(bit_size))}

    def step(run: Invocation, values: Values) -> Vector:
        if not partly_true.isdisjoint(read(values)) and not run.times(PARTLY_TRUE):
            run.count(PARTLY_TRUE, row)
        return ()

    return step if partly_true else None


def _condition(scope: Scope, node: n.Node) -> n.Source | None:
    match node:
        case n.Alu(sources=[first, *_]) if opcode := scope.unit.opinfo.opcode(node.op):
            return first if opcode.input_types[0].base == "bool" else None
        case n.Intrinsic(sources=[first, *_]) if node.op.endswith("_if"):
            return first
        case n.If(sources=[first]):
            return first
    return None
