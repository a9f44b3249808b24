"""Shared memory ends with its workgroup, so a store to it matters only if the shader can read it."""

from nirls_ir.glsl_types import Array, Numeric
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Deref, Instr, Intrinsic
from nirls_ir.run.accesses import memory_kind
from nirls_ir.run.execution import Effect, Execution
from nirls_ir.run.terms import Key

COMPUTE_STAGES = ("COMPUTE", "KERNEL", "TASK")
"""In any other, a driver may pass data to the next stage through shared memory."""


def unread_places(before: Execution, after: Execution) -> set[tuple[Key, Key]]:
    """Where in shared memory the shaders leave different values that neither reads, by region and key."""
    runs = before, after
    if before.stage not in COMPUTE_STAGES or not all(each.is_complete for each in before.shader.functions):
        return set()
    written = [
        (run, each) for run in runs for each in run.effects() if memory_kind(each.region.port) == "shared"
    ]
    if written and all(memory_kind(each.region.port) == "shared" for each in before.effects()):
        # A test shader has nothing else to show, so it may lose such a store but not change it.
        kept = {(each.region.name, each.key) for each in after.effects()}
        written = [(run, each) for run, each in written if (each.region.name, each.key) not in kept]
    written = [(run, each) for run, each in written if before.final(each) is not after.final(each)]
    readers = [each for run in runs if written for each in run.shader.instrs if _reads_shared(each)]
    return {
        (effect.region.name, effect.key)
        for run, effect in written
        if all(_is_apart(run, effect, reader) for reader in readers)
    }


def _reads_shared(instr: Instr) -> bool:
    if isinstance(instr, Deref):
        return bool({"shared", "generic"} & {*instr.modes}) and not all(map(_only_writes, instr.dest.uses))
    if not (isinstance(instr, Intrinsic) and instr.memory_use.space == "shared"):
        return False
    if instr.info and instr.info.system_value:  # such as `local_invocation_id`
        return instr.op == "load_shared_base_ptr"  # with it, a global load can reach shared memory
    return instr.op != "store_shared"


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
