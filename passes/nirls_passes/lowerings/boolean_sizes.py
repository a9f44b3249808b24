"""Which booleans must change size together, and the size that each takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def, Register
from nirls_ir.model.instrs import Alu, Call, Instr, Intrinsic, Phi
from nirls_ir.model.shader import Shader, Signature
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.table import releases_with
from nirls_ir.opinfo.traits import with_boolean_size
from nirls_ir.text.refusal import Refusal

FULL_SIZE = 32

Member = Instr | If | Signature


def has_narrow_booleans(shader: Shader) -> bool:
    """Whether its release may have opcodes for them. Mesa 26.2 does not."""
    if shader.opinfo.pinned:
        return shader.opinfo.opcode("b16csel") is not None
    return shader.parsed.releases.overlaps(releases_with("alu", "b16csel"))


def is_boolean_register(instr: Instr | None) -> bool:
    return isinstance(instr, Intrinsic) and instr.op == "decl_reg" and instr.indices.number("bit_size") == 1


def connected(shader: Shader, start: Iterable[Member]) -> tuple[list[Member], set[Def]]:
    """The least that can change size along with `start` and stay valid, and the booleans in it."""
    members = dict.fromkeys(start)
    pending, followed = list(members), set[Def]()
    by_function = cache(partial(_members_by_function, shader))  # few shaders have a boolean parameter
    while pending:
        member = pending.pop()
        reached = [] if (name := _function_of(member)) is None else by_function().pop(name, [])
        for ssa in _defs_around(member):
            if ssa not in followed and (ssa.bit_size == 1 or is_boolean_register(ssa.parent)):
                followed.add(ssa)
                reached += filter(None, [ssa.parent, *(use.parent for use in ssa.uses)])
                reached += ssa.writes if isinstance(ssa, Register) else ()
        for each in reached:
            if each not in members:
                members[each] = None
                pending.append(each)
    return sorted(members, key=lambda each: each.row), {ssa for ssa in followed if ssa.bit_size == 1}


def _defs_around(member: Member) -> Iterator[Def]:
    if not isinstance(member, Signature):
        yield from (src.ssa for src in member.srcs)
    if isinstance(member, Instr):
        yield from member.defs
        yield from (member.dest, member.reg_write.register) if member.dest and member.reg_write else ()


def _function_of(member: Member) -> str | None:
    """The name of the function whose boolean parameter it declares, passes or loads."""
    if isinstance(member, Signature):
        return member.name if any(each.bit_size == 1 for each in member.params) else None
    if isinstance(member, Call):
        return member.callee if any(src.bit_size == 1 for src in member.srcs) else None
    if isinstance(member, Intrinsic) and member.op == "load_param" and member.dest and member.block:
        return member.block.function.name if member.dest.bit_size == 1 else None
    return None


def _members_by_function(shader: Shader) -> dict[str, list[Member]]:
    members: dict[str, list[Member]] = defaultdict(list)
    candidates: list[Member] = [*shader.signatures.values(), *shader.instrs]
    for member in candidates:
        if not isinstance(member, Alu) and (name := _function_of(member)) is not None:
            members[name].append(member)
    return members


def sizes_from_sources(booleans: Iterable[Def], opinfo: OpInfo) -> dict[Def, int]:
    """Booleans as wide as what they come from. Each follows one source, so a size is the end of a chain."""
    sizes: dict[Def, int] = {}
    for boolean in booleans:
        chain: dict[Def, None] = {}
        leader: Def | int = boolean
        while isinstance(leader, Def):
            if leader in chain:  # phis that lead each other can agree on any size
                leader = FULL_SIZE
            else:
                chain[leader] = None
                leader = sizes.get(leader) or _leader(leader, opinfo)
        sizes.update(dict.fromkeys(chain, leader))
    return sizes


def _leader(boolean: Def, opinfo: OpInfo) -> Def | int:
    """The boolean whose size this one takes, or else its size."""
    instr = boolean.parent
    if not isinstance(instr, (Alu, Phi)) or not instr.srcs or instr.reg_write:
        return FULL_SIZE
    source = instr.srcs[1 if isinstance(instr, Alu) and instr.info.is_select else 0].ssa
    if not source.bit_size:
        reason = f"the size of {boolean.name} hangs on {source.name}, which this text does not define"
        raise Refusal(reason, instr.row)
    if source.bit_size == 1:
        return source
    has_that_size = instr.op in ("b2b1", "b2i1") or opinfo.opcode(
        with_boolean_size(instr.op, source.bit_size)
    )
    return source.bit_size if has_that_size and source.bit_size < FULL_SIZE else FULL_SIZE
