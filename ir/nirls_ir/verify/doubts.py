"""Changes that can matter although every effect that nirls sees is the same."""

from collections import Counter
from itertools import combinations

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.opinfo.traits import memory_use
from nirls_ir.run.accesses import Access
from nirls_ir.run.execution import Execution

_MOST_ACCESSES = 1_500
"""Each is compared with every other."""
_RASTERISED = {"FRAG_RESULT_DEPTH", "FRAG_RESULT_STENCIL", "FRAG_RESULT_SAMPLE_MASK"}


def doubt_between(before: Execution, after: Execution) -> str:
    """Why equal effects would not be enough."""
    if before.barriers and not after.barriers:
        return "a barrier is gone, and nirls runs too few invocations to tell whether it was needed"
    if _has_atomics(before) and not _has_atomics(after):
        return "an atomic is gone, and nirls does not model other invocations that race with it"
    if (written := _overridden_results(after)) and (added := written - _overridden_results(before)):
        return f"only the second shader writes {min(added)}, which replaces what the rasteriser gives"
    return lost_order(before.accesses, after.accesses) or before.doubt or after.doubt


def _overridden_results(run: Execution) -> set[str]:
    """Other outputs are undefined until they are written, so a shader is free to write more of them."""
    if run.stage != "FRAGMENT":
        return set()
    stores = (each for each in run.shader.instrs if isinstance(each, Intrinsic) and each.op == "store_output")
    locations = {semantics.location for each in stores if (semantics := each.indices.io_semantics)}
    return _RASTERISED & (locations | {each.location for each in run.variables if each.location})


def _has_atomics(run: Execution) -> bool:
    return any(memory_use(each.op).is_atomic for each in run.accesses)


def lost_order(before: list[Access], after: list[Access]) -> str:
    old, new = _numbered(before), _numbered(after)
    common = [key for key in old if key in new]
    if [(key, old[key].barriers) for key in common] == [
        (key, new[key].barriers) for key in new if key in old
    ]:
        return ""
    if not any(old[key].is_write for key in common):
        return ""
    if len(common) > _MOST_ACCESSES:
        return "accesses to memory come in another order, and they are too many to compare"
    position = {key: at for at, key in enumerate(new)}
    for one, other in combinations(common, 2):
        first, second = old[one], old[other]
        if first.kind != second.kind or not (first.is_write or second.is_write):
            continue
        if not (_may_follow(first, second) and _may_follow(new[one], new[other])):
            continue
        names = f"`{first.op}` and `{second.op}`"
        counts = zip(first.barriers, second.barriers, new[one].barriers, new[other].barriers, strict=True)
        if any(a != b and c == d for a, b, c, d in counts):
            return f"no barrier orders {names} any more, and nirls runs too few invocations to judge that"
        alias_sets = {each.alias_set for each in (first, second, new[one], new[other])}
        if position[one] > position[other] and None not in alias_sets and len(alias_sets) > 1:
            return f"{names} have changed places, and nirls cannot tell whether they are independent"
    return ""


def _may_follow(one: Access, other: Access) -> bool:
    """Not so if they might be on the two sides of a branch, whose order means nothing."""
    return (
        one.guard is other.guard
        or one.barriers != other.barriers
        or bool(one.guard.value or other.guard.value)
    )


def _numbered(accesses: list[Access]) -> dict[object, Access]:
    """A repeated access has a counterpart only in a shader that repeats it as often."""
    totals = Counter((each.op, each.operands) for each in accesses)
    seen: Counter[object] = Counter()
    numbered: dict[object, Access] = {}
    for each in accesses:
        key = each.op, each.operands
        seen[key] += 1
        numbered[key, seen[key], totals[key]] = each
    return numbered
