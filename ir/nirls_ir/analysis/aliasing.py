"""What memory an instruction reads and writes, and whether two accesses may touch the same place."""

from typing import NamedTuple

from nirls_ir.model.defs import Register, Src
from nirls_ir.model.instrs import Call, Deref, Instr, Intrinsic, ParallelCopy

PRIVATE_SPACES = ("function_temp", "shader_temp", "register")
"""Those that no other invocation can write."""

# Buffers, images and pointers may all be the same memory.
_BUFFER_MODES = ("ssbo", "global", "image")
_SHARED_SPACES = ("global", "shared", "shader_out", "task_payload", "other")
# A preamble fills it, and ir3 inlines that, although the loads stay marked as free to move.
_CONSTANT_FILE = frozenset(
    (
        "load_uniform",
        "load_const_ir3",
        "store_uniform_ir3",
        "store_const_ir3",
        "load_preamble",
        "store_preamble",
    )
) | {f"copy_{source}_to_uniform_ir3" for source in ("ubo", "global", "push_const")}


class Access(NamedTuple):
    space: str
    base: object = None  # a variable or a register; None for anywhere in the space
    path: tuple[str | int | None, ...] = ()  # members and elements; None for an index that is not constant
    is_whole: bool = False  # of a write: whether it replaces all that stands there

    def overlaps(self, other: "Access") -> bool:
        if self.space != other.space or None in (self.base, other.base):
            return self.space == other.space
        steps = zip(self.path, other.path, strict=False)
        return self.base is other.base and all(
            ours == theirs or None in (ours, theirs) for ours, theirs in steps
        )

    def covers(self, other: "Access") -> bool:
        """Whether this write surely replaces all that `other` reads."""
        is_known = self.is_whole and self.base is not None and None not in self.path
        return is_known and self.base is other.base and self.path == other.path[: len(self.path)]


def accesses(instr: Instr) -> tuple[list[Access], list[Access]]:
    """Its reads and its writes. Registers count as memory."""
    reads = [Access("register", src.ssa) for src in instr.srcs if type(src.ssa) is Register]
    writes = []
    if write := instr.reg_write:
        is_whole = not write.element and len(write.write_mask or range(16)) >= write.register.num_components
        writes.append(Access("register", write.register, is_whole=is_whole))
    if instr.op in _CONSTANT_FILE:
        (reads if instr.dest else writes).append(Access("constant"))
    if isinstance(instr, Intrinsic) and not instr.can_reorder:
        more_reads, more_writes = _of_intrinsic(instr)
        return reads + more_reads, writes + more_writes
    if isinstance(instr, (Call, ParallelCopy)):
        anything = [access for src in instr.srcs for access in _pointed_at(src)]
        anything += map(
            Access, (*_SHARED_SPACES, "shader_temp", "scratch") if isinstance(instr, Call) else ()
        )
        return reads + anything, writes + anything
    return reads, writes


def _of_intrinsic(instr: Intrinsic) -> tuple[list[Access], list[Access]]:
    use = instr.memory_use
    if use.is_barrier:  # after it, the writes of other invocations are seen
        return [], list(map(Access, _SHARED_SPACES))
    pointed = [_pointed_at(src) for src in instr.srcs]
    if instr.op in ("store_deref", "copy_deref") and len(pointed) == 2 and pointed[0]:
        is_copy, mask = instr.op == "copy_deref", instr.indices.number("write_mask") or 0
        is_whole = is_copy or mask.bit_count() >= instr.srcs[1].num_components > 0
        return pointed[1] * is_copy, [each._replace(is_whole=is_whole) for each in pointed[0]]
    # Older releases declare an image as a uniform.
    touched = [] if use.is_image else [access for each in pointed for access in each]
    touched = touched or [Access(use.space)]
    is_written = not instr.can_eliminate and not (instr.dest and use.is_load)
    is_read = not use.is_store or len(touched) > 1  # `cmat_store` copies from one deref to another
    return touched if is_read else [], touched if is_written else []


def _pointed_at(src: Src) -> list[Access]:
    """Nothing unless it is a deref or the handle of a register."""
    deref = src.producer
    if not isinstance(deref, Deref):
        return [Access("register", src.ssa)] if deref and deref.op == "decl_reg" else []
    spaces = dict.fromkeys("global" if mode in _BUFFER_MODES else mode for mode in deref.modes)
    if "generic" in spaces:
        return list(map(Access, ("global", "shared", "function_temp", "shader_temp")))
    path: list[str | int | None] = []
    while (
        deref.deref_type in ("array", "wildcard", "struct") and deref.parent and deref.parent.row < deref.row
    ):
        index = deref.index and deref.index.constant
        path.append(deref.member or (index[0] if index else None))
        deref = deref.parent
    # Blocks of shared memory may be laid over one another.
    is_distinct = (
        deref.var is not None
        and "global" not in spaces
        and not ("shared" in spaces and path and isinstance(path[-1], str))
    )
    return [
        Access(space, deref.var, tuple(reversed(path))) if is_distinct else Access(space) for space in spaces
    ]
