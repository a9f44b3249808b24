"""What takes several invocations: derivatives, votes, scans, shuffles and barriers.

Two quads stand for a subgroup whose other lanes are inactive.
"""

from collections.abc import Callable, Collection
from functools import reduce

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.accesses import ALL_KINDS, EXECUTION, memory_kind
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.inputs import QUAD, SUBGROUP
from nirls_ir.run.layout import COARSE_DERIVATIVES
from nirls_ir.run.memory import Write
from nirls_ir.run.numbers import to_bits
from nirls_ir.run.terms import Term, Vector, hint

_SWAPS = {"quad_swap_horizontal": 1, "quad_swap_vertical": 2, "quad_swap_diagonal": 3}
_RELATIVE = {"shuffle_xor": "ixor", "shuffle_up": "isub", "shuffle_down": "iadd"}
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
    terms, axis, fineness = run.terms, 1 if op[2] == "x" else 2, op.partition("_")[2]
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
    _widen(run, QUAD if instr.op.startswith("quad") else SUBGROUP)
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


def _vote(run: Execution, instr: Intrinsic) -> Vector:
    terms, vector, kind = run.terms, run.read(instr.srcs[0]), instr.op.rpartition("_")[2]
    if kind in ("ieq", "feq"):
        first = _first_active(run)
        holds = reduce(terms.both, (terms.alu(kind, term, terms.lane(term, first)) for term in vector))
    else:
        holds = run.condition(vector[0])
    votes = terms.both(run.active, holds if kind == "any" else terms.negation(holds))
    some = reduce(terms.either, (in_quad if instr.op.startswith("quad") else _in_each)(run, votes))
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


def _ordered_by(barrier: Intrinsic, modes: Collection[str]) -> set[str]:
    """Old releases have an intrinsic for each sort of barrier."""
    if barrier.op in ("memory_barrier", "group_memory_barrier"):
        return set(ALL_KINDS)
    scope = barrier.indices.text("execution_scope") or ("" if "memory" in barrier.op else "WORKGROUP")
    kinds = set(filter(None, map(memory_kind, (*modes, barrier.op))))
    return kinds | {EXECUTION} if "WORKGROUP" in scope else kinds


def barrier(run: Execution, instr: Intrinsic) -> Vector:
    """After a barrier on shared memory, each invocation sees what the others of its quad wrote there."""
    terms, modes = run.terms, instr.indices.flags("memory_modes") | instr.indices.flags("mem_modes")
    run.barriers.update(_ordered_by(instr, modes))
    if "shared" in modes or instr.op in ("memory_barrier_shared", "group_memory_barrier"):
        _widen(run, QUAD if run.unpublished else 1)
        for distance in range(1, QUAD):
            other = terms.alu("ixor", terms.invocation, terms.const(distance))
            for region, (guard, key, value) in run.unpublished:
                theirs = tuple(terms.lane(part, other) if isinstance(part, Term) else part for part in key)
                write = Write(run.guard, theirs, terms.lane(value, other))
                run.memory.store(region, write, terms.lane(guard, other))
        run.unpublished.clear()
    return ()


HANDLERS: dict[str, Callable[[Execution, Intrinsic], Vector]] = {
    **{f"dd{axis}{variant}": _derivative for axis in "xy" for variant in ("", "_fine", "_coarse")},
    **dict.fromkeys((*_SWAPS, *_RELATIVE, "shuffle", "quad_broadcast"), _shuffle),
    **dict.fromkeys(("read_invocation", "read_first_invocation"), _shuffle),
    **dict.fromkeys(
        ("vote_any", "vote_all", "vote_ieq", "vote_feq", "quad_vote_any", "quad_vote_all"), _vote
    ),
    **dict.fromkeys(("reduce", "inclusive_scan", "exclusive_scan"), _scan),
    "ballot": _ballot,
    "elect": lambda run, _: (run.terms.alu("ieq", run.terms.invocation, _first_active(run)),),
    "first_invocation": lambda run, _: (hint(_first_active(run), "int"),),
    "last_invocation": lambda run, _: (hint(_first_active(run, range(SUBGROUP)[::-1]), "int"),),
}
