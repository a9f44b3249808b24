"""Shared memory ends with its workgroup, so a store to it matters only if the shader can read it."""

from collections import Counter

from nirls_ir.glsl_types import Array, Numeric
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Deref, Instr, Intrinsic
from nirls_ir.run.execution import Effect, Execution
from nirls_ir.run.memory import Region

_STAGES = ("COMPUTE", "KERNEL", "TASK")
"""In any other, a driver may pass data to the next stage through shared memory."""


def dropped_dead_stores(before: Execution, after: Execution) -> set[Effect]:
    """The places in shared memory that the second shader stores to less often, and that neither reads."""
    if before.stage not in _STAGES or not all(each.is_complete for each in before.shader.functions):
        return set()
    old, new = (
        Counter((region.name, each.key) for region in _shared_regions(run) for each in run.stores[region])
        for run in (before, after)
    )
    if not (dropped := old - new):
        return set()
    readers = [each for run in (before, after) for each in run.shader.instrs if _reads_shared(each)]
    return {
        effect
        for effect in before.effects()
        if (effect.region.name, effect.key) in dropped
        and all(_is_apart(before, effect, reader) for reader in readers)
    }


def _shared_regions(run: Execution) -> list[Region]:
    return [region for region in run.stores if region and "shared" in region.port[:2]]


def _reads_shared(instr: Instr) -> bool:
    if isinstance(instr, Deref):
        return bool({"shared", "generic"} & {*instr.modes}) and not all(map(_only_writes, instr.dest.uses))
    return (
        isinstance(instr, Intrinsic)
        and instr.memory_use.space == "shared"
        and bool(instr.srcs)
        and instr.op != "store_shared"
    )


def _only_writes(use: Src) -> bool:
    user = use.parent
    if isinstance(user, Intrinsic):
        return user.op in ("store_deref", "copy_deref") and use is user.srcs[0]
    return isinstance(user, Deref) and user.deref_type != "cast"


def _is_apart(run: Execution, effect: Effect, reader: Instr) -> bool:
    """Whether the reader is sure to read another place."""
    if isinstance(reader, Deref):
        while reader.parent and reader.deref_type != "cast":
            reader = reader.parent
        written = next((each for each in run.variables if run.variables[each] is effect.region), None)
        if written is None or reader.var is None or reader.var.name == written.name:
            return False
        element = written.type
        while isinstance(element, Array):
            element = element.element_type
        return isinstance(element, Numeric)  # blocks with an explicit layout overlap
    if not (isinstance(reader, Intrinsic) and reader.op == "load_shared" and reader.dest and reader.srcs):
        return False
    address, word = reader.srcs[0].constant, effect.key[0] if effect.region.port.space == "bytes" else None
    if not address or not isinstance(word, int) or reader.indices.number("offset_shift"):
        return False
    start = (address[0] + (reader.indices.number("base") or 0)) % (1 << 32)
    return not start - 4 < word < start + reader.dest.num_components * (reader.dest.bit_size // 8 or 4)
