"""Notes each access to memory that other invocations can see, for `verify` to compare their order."""

from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.accesses import EXECUTION, KIND_OF_MODE, Access, memory_kind
from nirls_ir.run.execution import Execution
from nirls_ir.run.handlers.pointers import Pointer, output_role
from nirls_ir.run.memory import Role
from nirls_ir.run.terms import Key, Term


def note_access(run: Execution, instr: Intrinsic, unmodelled_name: str = "") -> None:
    """Calls that are not modelled, and touch no known kind of memory, are ordered among themselves."""
    first = run.scalar(instr.srcs[0]) if instr.srcs else None
    variable = first.variable if isinstance(first, Pointer) else None
    access, qualifiers = instr.indices.flags("access"), variable.qualifiers if variable else ()
    if "volatile" in access or "volatile" in qualifiers:
        run.volatile.append((run.active, instr.dest.num_components if instr.dest else 0))
    if isinstance(first, Pointer):
        kind = memory_kind(first.region.port) if first.region.role is not Role.INPUT else None
    else:
        kind = "image" if (use := instr.memory_use).is_image else KIND_OF_MODE.get(use.space)
    if kind == "output" and output_role(run) is not Role.MEMORY:
        kind = None
    if not (kind or unmodelled_name) or instr.can_reorder:
        return
    operands = tuple(part for src in instr.srcs for term in run.read(src) for part in _parts(term))
    alias_set: Key = (unmodelled_name,)
    if not unmodelled_name and kind in ("buffer", "image") and not instr.memory_use.is_by_address:
        resource = run.scalar(instr.srcs[instr.op == "store_ssbo"])
        alias_set = resource.region.name if isinstance(resource, Pointer) else (resource,)
    is_restrict = "restrict" in access or "restrict" in qualifiers
    is_write, kind = not (instr.info and instr.info.can_eliminate), kind or "call"
    run.accesses.append(
        Access(
            instr.op,
            (unmodelled_name, *operands),
            kind,
            None if is_restrict else alias_set,
            is_write,
            run.guard,
            (run.barriers[kind], run.barriers[EXECUTION]),
        )
    )


def _parts(term: Term) -> Key:
    return term.region.name + term.path if isinstance(term, Pointer) else (term,)
