"""What a run usually takes for granted, and a change may make worth a second, stricter comparison."""

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Execution
from nirls_ir.run.layout import (
    ALIASED_BUFFERS,
    COARSE_DERIVATIVES,
    STRICT_INTERPOLATION,
    STRICT_SAMPLING,
    STRICT_WRAPPING,
    VISIBLE_WRITES,
)
from nirls_ir.verify.doubts import lost_order
from nirls_ir.verify.shared_memory import COMPUTE_STAGES

KNOWN_TO_PASSES = frozenset((STRICT_INTERPOLATION, STRICT_WRAPPING))
"""A pass may know that an input is the same at each vertex, or a sum small, where no dump shows it."""


def hazards(before: Execution, after: Execution) -> frozenset[str]:
    """Names from `layout.ASSUMPTIONS`."""
    found = {
        ALIASED_BUFFERS: _may_alias_buffers(before, after),
        STRICT_SAMPLING: _sinks_sampling(before, after),
        STRICT_INTERPOLATION: _changes_interpolation(before, after),
        STRICT_WRAPPING: not after.no_wrap <= before.no_wrap,
    }
    return frozenset(name for name, is_found in found.items() if is_found)


def assumptions_for(before: Execution, after: Execution) -> frozenset[str]:
    """Those without which a legal change would be accused, or a wrong one would not show."""
    old, new = before.derivatives, after.derivatives
    found = {
        COARSE_DERIVATIVES: new["coarse"] > old["coarse"] or new["fine"] < old["fine"],
        VISIBLE_WRITES: moves_barrier(before, after),
    }
    return frozenset(name for name, is_found in found.items() if is_found)


def moves_barrier(before: Execution, after: Execution) -> bool:
    if before.stage not in COMPUTE_STAGES or not (before.barriers or after.barriers):
        return False
    return before.barriers != after.barriers or bool(lost_order(before.accesses, after.accesses))


def _sinks_sampling(before: Execution, after: Execution) -> bool:
    """Whether a sample with implicit derivatives, which the whole quad took, is now taken by a part."""
    everywhere = before.terms.true
    return any(
        (term, everywhere) in before.samples and (term, everywhere) not in after.samples
        for term, _ in after.samples
    )


def _changes_interpolation(before: Execution, after: Execution) -> bool:
    """A driver that never uses `load_interpolated_input` does not mean `load_input` to be flat."""
    if not (before.interpolated_loads or after.interpolated_loads):
        return False
    slots = before.slots_read | after.slots_read
    return len(dict(slots)) < len(slots)


def _may_alias_buffers(*runs: Execution) -> bool:
    """Whether both write storage buffers, and use several that nothing declares to be apart."""
    if not all(("ssbo#",) in run.regions and run.regions["ssbo#",] in run.stores for run in runs):
        return False
    accesses = [
        each
        for run in runs
        for each in run.shader.instrs
        if isinstance(each, Intrinsic) and (use := each.memory_use).space == "global"
        if not (use.is_image or use.is_by_address)
    ]
    if any(each.indices.flags("access") & {"restrict", "reorderable"} for each in accesses):
        return False
    buffers = {store.key[:-1] for store in runs[0].stores[runs[0].regions["ssbo#",]]}
    return len(buffers | {read.name[1:-1] for read in runs[0].reads if read.name[:1] == ("ssbo#",)}) > 1
