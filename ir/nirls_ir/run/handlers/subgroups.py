"""What takes several invocations: derivatives, votes, scans, shuffles and barriers.

Two quads stand for a subgroup whose other lanes are inactive.
"""

from collections.abc import Callable, Collection
from functools import partial, reduce

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.accesses import ALL_KINDS, EXECUTION, KIND_OF_MODE
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.inputs import QUAD, SUBGROUP
from nirls_ir.run.layout import COARSE_DERIVATIVES
from nirls_ir.run.memory import Write
from nirls_ir.run.numbers import to_bits
from nirls_ir.run.terms import Term, Vector, hint

_SWAPS = {"quad_swap_horizontal": 1, "quad_swap_vertical": 2, "quad_swap_diagonal": 3}
_RELATIVE = {"shuffle_xor": "ixor", "shuffle_up": "isub", "shuffle_down": "iadd"}
_DERIVATIVES = {
    f"{stem}{letter}{'_' * bool(fineness)}{fineness}": (axis, fineness)
    for stem in ("dd", "fdd")  # intrinsics, and the opcodes that they replaced
    for letter, axis in (("x", 1), ("y", 2))
    for fineness in ("", "fine", "coarse")
} | {"fddx_must_abs_mali": (1, ""), "fddy_must_abs_mali": (2, "")}
_OLD_BARRIERS: dict[str, Collection[str]] = {
    "barrier": {EXECUTION},
    "control_barrier": {EXECUTION},
    "scoped_barrier": set(),
    "memory_barrier": ALL_KINDS,
    "group_memory_barrier": ALL_KINDS,
    "memory_barrier_atomic_counter": set(),
    "memory_barrier_tcs_patch": {"output"},
    **{f"memory_barrier_{kind}": {kind} for kind in ("buffer", "image", "shared")},
}
"""What each orders if it has no indices to say so."""
_FLOAT_IDENTITIES = {"fadd": 0.0, "fmul": 1.0, "fmin": float("inf"), "fmax": float("-inf")}


def _widen(run: Execution, size: int) -> None:
    if size == SUBGROUP and run.header.get("max_subgroup_size") in ("1", "2", "4"):
        raise Unmodelled
    run.invocations = max(run.invocations, size)


def _quad_start(run: Execution) -> Term:
    return run.terms.alu("iand", run.terms.invocation, run.terms.const(-QUAD))


def _value_in(run: Execution, term: Term, invocation: Term) -> Term:
    """Undefined where that invocation is not active."""
    terms = run.terms
    is_active = terms.both(
        terms.alu("ult", invocation, terms.const(SUBGROUP)), terms.lane(run.active, invocation)
    )
    return terms.select(is_active, terms.lane(term, invocation), terms.undef(term.bit_size))


def _in_each(run: Execution, term: Term) -> list[Term]:
    _widen(run, SUBGROUP)
    return [run.terms.lane(term, run.terms.const(invocation)) for invocation in range(SUBGROUP)]


def in_quad(run: Execution, term: Term) -> list[Term]:
    _widen(run, QUAD)
    return [run.terms.lane(term, run.terms.offset(_quad_start(run), at)) for at in range(QUAD)]


def if_quad_is_whole(run: Execution, term: Term) -> Term:
    is_whole = reduce(run.terms.both, in_quad(run, run.active))
    return run.terms.select(is_whole, term, run.terms.undef(term.bit_size))


def derivative(run: Execution, op: str, vector: Vector) -> Vector:
    if op not in _DERIVATIVES:
        raise Unmodelled
    terms, (axis, fineness) = run.terms, _DERIVATIVES[op]
    run.derivatives[fineness] += 1
    start = terms.alu("iand", terms.invocation, terms.const(~axis))
    if fineness != "fine":
        is_coarse = fineness or COARSE_DERIVATIVES in run.layout.assumptions
        start = terms.select(terms.true if is_coarse else terms.make("choice", 1), _quad_start(run), start)
    end = terms.offset(start, axis)
    slopes = (terms.alu("fsub", terms.lane(term, end), terms.lane(term, start)) for term in vector)
    return tuple(if_quad_is_whole(run, slope) for slope in slopes)


def _derivative(run: Execution, instr: Intrinsic) -> Vector:
    return derivative(run, instr.op, run.read(instr.srcs[0]))


def _first_active(run: Execution, order: range = range(SUBGROUP)) -> Term:
    active, found = _in_each(run, run.active), run.terms.const(order[-1])
    for invocation in reversed(order):
        found = run.terms.select(active[invocation], run.terms.const(invocation), found)
    return found


def _shuffle(run: Execution, instr: Intrinsic) -> Vector:
    terms = run.terms
    _widen(run, QUAD if instr.op in (*_SWAPS, "quad_broadcast") else SUBGROUP)
    if instr.srcs[1:] and (run.index(instr.srcs[1]).value or 0) >= SUBGROUP:
        raise Unmodelled
    if instr.op == "quad_broadcast":
        source = terms.alu("iadd", _quad_start(run), run.index(instr.srcs[1]))
    elif instr.op in _SWAPS:
        source = terms.alu("ixor", terms.invocation, terms.const(_SWAPS[instr.op]))
    elif instr.op in _RELATIVE:
        source = terms.alu(_RELATIVE[instr.op], terms.invocation, run.index(instr.srcs[1]))
    else:
        source = _first_active(run) if instr.op == "read_first_invocation" else run.index(instr.srcs[1])
    return tuple(_value_in(run, term, source) for term in run.read(instr.srcs[0]))


def _vote(
    kind: str, among: Callable[[Execution, Term], list[Term]], run: Execution, instr: Intrinsic
) -> Vector:
    terms, vector = run.terms, run.read(instr.srcs[0])
    if kind in ("ieq", "feq"):
        first = _first_active(run)
        holds = reduce(terms.both, (terms.alu(kind, term, terms.lane(term, first)) for term in vector))
    else:
        holds = run.condition(vector[0])
    votes = terms.both(run.active, holds if kind == "any" else terms.negation(holds))
    some = reduce(terms.either, among(run, votes))
    return (some if kind == "any" else terms.negation(some),)


def _ballot(run: Execution, instr: Intrinsic) -> Vector:
    assert instr.dest
    terms, bit_size = run.terms, instr.dest.bit_size
    votes = _in_each(run, terms.both(run.active, run.condition(run.scalar(instr.srcs[0]))))
    bits = [terms.select(vote, terms.const(1 << at), terms.const(0)) for at, vote in enumerate(votes)]
    word = terms.resized(reduce(lambda *pair: terms.alu("ior", *pair), bits), bit_size)
    return (word, *[terms.const(0, bit_size)] * (instr.dest.num_components - 1))


def _scan(run: Execution, instr: Intrinsic) -> Vector:
    terms, op = run.terms, instr.indices.text("reduction_op") or ""
    if (cluster_size := instr.indices.number("cluster_size") or 0) >= SUBGROUP:
        raise Unmodelled  # it would pass for the whole subgroup
    cluster = terms.const(cluster_size or SUBGROUP)
    included = []
    for at, is_active in enumerate(_in_each(run, run.active)):
        if instr.op == "reduce":
            is_near = terms.alu("ult", terms.alu("ixor", terms.invocation, terms.const(at)), cluster)
        else:
            is_near = terms.alu("uge", terms.invocation, terms.const(at + (instr.op == "exclusive_scan")))
        included.append(terms.both(is_active, is_near))

    def combined(term: Term) -> Term:
        total = terms.const(_identity(op, term.bit_size), term.bit_size)
        for is_included, value in zip(included, _in_each(run, term), strict=True):
            total = terms.select(is_included, terms.alu(op, total, value), total)
        return total

    return tuple(map(combined, run.read(instr.srcs[0])))


def _identity(op: str, bit_size: int) -> int:
    if op in _FLOAT_IDENTITIES:
        return to_bits(_FLOAT_IDENTITIES[op], bit_size)
    top = 1 << bit_size - 1
    identities = {
        "iadd": 0,
        "ior": 0,
        "ixor": 0,
        "umax": 0,
        "imul": 1,
        "iand": -1,
        "umin": -1,
        "imin": top - 1,
        "imax": top,
    }
    if op not in identities:
        raise Unmodelled
    return identities[op]


def _ordered_by(barrier: Intrinsic) -> Collection[str]:
    if not (indices := barrier.indices):
        return _OLD_BARRIERS[barrier.op]
    modes = indices.flags("memory_modes") | indices.flags("mem_modes")
    kinds = {KIND_OF_MODE[mode] for mode in modes if mode in KIND_OF_MODE}
    return kinds | {EXECUTION} if "WORKGROUP" in (indices.text("execution_scope") or "WORKGROUP") else kinds


def _barrier(run: Execution, instr: Intrinsic) -> Vector:
    run.barriers.update(kinds := _ordered_by(instr))
    publish(run, kinds)
    return ()


def publish(run: Execution, kinds: Collection[str]) -> None:
    """From here on, each invocation sees what the others of its quad wrote to these kinds of memory."""
    terms, writes = run.terms, [(region, write) for kind, region, write in run.unpublished if kind in kinds]
    if not writes:
        return
    run.unpublished = [each for each in run.unpublished if each[0] not in kinds]
    _widen(run, QUAD)
    for distance in range(1, QUAD):
        other = terms.alu("ixor", terms.invocation, terms.const(distance))
        for region, (guard, key, value) in writes:
            theirs = tuple(terms.lane(part, other) if isinstance(part, Term) else part for part in key)
            run.memory.store(
                region, Write(run.guard, theirs, terms.lane(value, other)), terms.lane(guard, other)
            )


HANDLERS: dict[str, Callable[[Execution, Intrinsic], Vector]] = {
    **dict.fromkeys(_DERIVATIVES, _derivative),
    **dict.fromkeys(_OLD_BARRIERS, _barrier),
    **dict.fromkeys((*_SWAPS, *_RELATIVE, "shuffle", "quad_broadcast"), _shuffle),
    **dict.fromkeys(("read_invocation", "read_first_invocation"), _shuffle),
    **{f"vote_{kind}": partial(_vote, kind, _in_each) for kind in ("any", "all", "ieq", "feq")},
    **{f"quad_vote_{kind}": partial(_vote, kind, in_quad) for kind in ("any", "all")},
    **dict.fromkeys(("reduce", "inclusive_scan", "exclusive_scan"), _scan),
    "ballot": _ballot,
    "elect": lambda run, _: (run.terms.alu("ieq", run.terms.invocation, _first_active(run)),),
    "first_invocation": lambda run, _: (hint(_first_active(run), "int"),),
    "last_invocation": lambda run, _: (hint(_first_active(run, range(SUBGROUP)[::-1]), "int"),),
}
