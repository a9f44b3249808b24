"""Atomic updates. Each invocation sees only its own, so each is a load and a store."""

from functools import partial

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.handlers import buffers, images, variables
from nirls_ir.run.inputs import SUBGROUP
from nirls_ir.run.places import CHANNEL
from nirls_ir.run.terms import Term, Vector, cone

_OLD_NAMES = {
    "add": "iadd",
    "and": "iand",
    "or": "ior",
    "xor": "ixor",
    "exchange": "xchg",
    "comp_swap": "cmpxchg",
    "fcomp_swap": "fcmpxchg",
}
_OPCODES = ("iadd", "isub", "imin", "umin", "imax", "umax", "iand", "ior", "ixor", "fadd", "fmin", "fmax")
_COMPARISONS = {"cmpxchg": "ieq", "fcmpxchg": "feq"}
_ON_FLOATS = ("fadd", "fmin", "fmax", "fcmpxchg")


def _atomic(place: str, op: str, run: Execution, instr: Intrinsic) -> Vector:
    """Only old releases have an intrinsic for each `op`."""
    assert instr.dest
    terms, bit_size, op = run.terms, instr.dest.bit_size, instr.indices.text("atomic_op") or op
    if op not in (*_OPCODES, "xchg", *_COMPARISONS) or instr.dest.num_components > 1:
        raise Unmodelled
    if run.invocations == SUBGROUP and run.terms.invocation in cone([run.guard]):
        raise Unmodelled  # one invocation may act for others, so its own update is not the whole story
    operand, kind = run.read(instr.srcs[-1], bit_size)[0], "float" if op in _ON_FLOATS else "int"

    def updated(old: Term) -> Term:
        if op in _COMPARISONS:
            return terms.select(
                terms.alu(_COMPARISONS[op], old, run.read(instr.srcs[-2], bit_size)[0]), operand, old
            )
        return operand if op == "xchg" else terms.alu(op, old, operand)

    if place in buffers.SPACES:
        found = buffers.locate(run, instr, place, instr.srcs, bit_size)
        old = buffers.load_number(run, *found, bit_size)
        buffers.store_number(run, *found, updated(old))
    elif place == "deref":
        pointer = variables.pointer_in(run, instr)
        old = variables.load(run, pointer, pointer.path, bit_size, kind)
        variables.store(run, pointer, pointer.path, updated(old), kind)
    else:
        region, key = images.texel(run, instr)
        old = run.memory.load(region, (*key, CHANNEL, 0), bit_size)
        run.store(region, (*key, CHANNEL, 0), updated(old), kind)
    return (old,)


HANDLERS = {
    f"{place}_atomic{suffix}": partial(_atomic, place, _OLD_NAMES.get(suffix[1:], suffix[1:]))
    for place in ("deref", *images.SORTS, *buffers.SPACES)
    for suffix in ("", "_swap", *(f"_{op}" for op in (*_OPCODES, *_OLD_NAMES)))
}
