"""Memory that is addressed in bytes. It is kept in 32-bit words, so that accesses of any size agree."""

from collections.abc import Sequence

from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.run.execution import Execution, as_index
from nirls_ir.run.layout import ALIASED_BUFFERS, OVERLAPPING_BUFFERS
from nirls_ir.run.memory import Region, Role
from nirls_ir.run.places import Port
from nirls_ir.run.terms import HIGH_HALF, LOW_HALF, PACK, Key, Term, Vector, hint, key_part

UNIFORM_BUFFERS = Port("bytes", "ubo")
_WIDEST = 16
"""Passes rely on alignments up to a vec4, and few inputs would meet a larger one."""
SPACES = {
    "ubo": ("ubo#", Role.INPUT),
    "ubo_vec4": ("ubo#", Role.INPUT),
    "ssbo": ("ssbo#", Role.MEMORY),
    "push_constant": ("push_constant", Role.INPUT),
    "kernel_input": ("kernel_input", Role.INPUT),
    "shared": ("shared", Role.MEMORY),
    "task_payload": ("task_payload", Role.MEMORY),
    "global": ("global", Role.MEMORY),
    "global_constant": ("global", Role.MEMORY),
    "scratch": ("scratch", Role.PRIVATE),
}
"""With a `#`, a source before the offset says which buffer."""


def write_mask(instr: Intrinsic, num_components: int) -> list[int]:
    mask = instr.indices.number("write_mask")
    return [at for at in range(num_components) if mask is None or mask >> at & 1]


def words_of(run: Execution, term: Term) -> Vector:
    return (
        tuple(run.terms.alu(half, term) for half in (LOW_HALF, HIGH_HALF)) if term.bit_size == 64 else (term,)
    )


def joined(run: Execution, words: Sequence[Term], bit_size: int, is_float: bool = False) -> Term:
    """A number from the one or two words that it takes, even if it is narrower."""
    if bit_size == 64:
        return run.terms.alu(PACK, *words)
    return (
        run.terms.alu("f2fmp", words[0])
        if is_float and bit_size == 16
        else run.terms.resized(words[0], bit_size)
    )


def buffer_region(run: Execution, space: str) -> Region:
    name, role = SPACES[space]
    return run.region((name,), role, Port("bytes", name.rstrip("#")))


def locate(
    run: Execution, instr: Intrinsic, space: str, srcs: Sequence[Src], bit_size: int
) -> tuple[Region, Key, Term]:
    """The region, the buffer and the address that the first of `srcs` name."""
    terms, region, indices = run.terms, buffer_region(run, space), instr.indices
    buffer: Vector = ()
    if str(region.name[0]).endswith("#"):
        buffer, srcs = tuple(map(as_index, run.read(srcs[0]))), srcs[1:]
        if space == "ssbo" and ALIASED_BUFFERS in run.layout.assumptions:
            buffer = (terms.const(0),)
        elif space != "ssbo" and run.layout.shifts_ubos:
            buffer = (terms.offset(buffer[0], 1), *buffer[1:])
    address, base = hint(run.scalar(srcs[0]), "address"), indices.number("base") or 0
    scale = 1 << min(indices.number("offset_shift") or 0, 8)
    if space == "ubo_vec4":
        base, scale = 16 * base + (indices.number("component") or 0) * bit_size // 8, 16
    address = terms.offset(terms.scaled(address, scale), base)
    multiple, remainder = {8: 1, 16: 2}.get(bit_size, 4), 0
    if address.value is None and (promised := min(indices.number("align_mul") or 0, _WIDEST)) > multiple:
        multiple, remainder = promised, (indices.number("align_offset") or 0) % promised
    if multiple > 1:
        low_bits = terms.alu("iand", address, terms.const(multiple - 1, address.bit_size))
        run.forbid(terms.alu("ine", low_bits, terms.const(remainder, address.bit_size)))
    key = tuple(map(key_part, buffer))
    if space == "ssbo" and OVERLAPPING_BUFFERS in run.layout.assumptions:
        word = run.input(region.port, (*region.name, *key, "first_word"), address.bit_size, "index")
        return region, (0,), terms.alu("iadd", address, terms.scaled(word, 4))
    return region, key, address


def _word_and_shift(run: Execution, address: Term) -> tuple[int | Term, Term]:
    terms = run.terms
    word = terms.alu("iand", address, terms.const(~3, address.bit_size))
    return key_part(word), terms.scaled(terms.alu("iand", terms.resized(address, 32), terms.const(3)), 8)


def load_number(run: Execution, region: Region, buffer: Key, address: Term, bit_size: int) -> Term:
    terms = run.terms
    if bit_size in (8, 16):
        word, shift = _word_and_shift(run, address)
        bits = hint(run.memory.load(region, (*buffer, word), 32), "halves" if bit_size == 16 else "int")
        return terms.resized(terms.alu("ushr", bits, shift), bit_size)
    keys = [(*buffer, key_part(terms.offset(address, at))) for at in range(0, max(bit_size // 8, 1), 4)]
    return joined(run, [run.memory.load(region, key, 32) for key in keys], bit_size)


def store_number(run: Execution, region: Region, buffer: Key, address: Term, value: Term) -> None:
    terms = run.terms
    if value.bit_size in (8, 16):
        word, shift = _word_and_shift(run, address)
        old = run.memory.load(region, (*buffer, word), 32)
        hole = terms.alu("inot", terms.alu("ishl", terms.const((1 << value.bit_size) - 1), shift))
        rest = terms.const(0) if old.op == "undef" else terms.alu("iand", old, hole)
        run.store(
            region,
            (*buffer, word),
            terms.alu("ior", rest, terms.alu("ishl", terms.resized(value, 32), shift)),
        )
        return
    for at, bits in enumerate(words_of(run, value)):
        run.store(region, (*buffer, key_part(terms.offset(address, 4 * at))), terms.resized(bits, 32))


def load_bytes(run: Execution, region: Region, buffer: Key, address: Term, dest: Def) -> Vector:
    addresses = (
        run.terms.offset(address, at * (dest.bit_size // 8 or 4)) for at in range(dest.num_components)
    )
    return tuple(load_number(run, region, buffer, each, dest.bit_size) for each in addresses)


def load_buffer(space: str, run: Execution, instr: Intrinsic) -> Vector:
    assert instr.dest
    found = locate(run, instr, space, instr.srcs, instr.dest.bit_size)
    return load_bytes(run, *found, instr.dest)


def store_buffer(space: str, run: Execution, instr: Intrinsic) -> Vector:
    vector = run.read(instr.srcs[0])
    bit_size = vector[0].bit_size
    region, buffer, address = locate(run, instr, space, instr.srcs[1:], bit_size)
    for at in write_mask(instr, len(vector)):
        store_number(run, region, buffer, run.terms.offset(address, at * (bit_size // 8 or 4)), vector[at])
    return ()


def resource_index(run: Execution, instr: Intrinsic) -> Vector:
    """A handle that stands for one element of a Vulkan binding. Reindexing adds to it."""
    assert instr.dest
    terms, bit_size = run.terms, instr.dest.bit_size
    handle = terms.const(0, bit_size)
    if instr.op == "vulkan_resource_index":
        desc_set, binding = (instr.indices.number(name) or 0 for name in ("desc_set", "binding"))
        handle = terms.const((desc_set + 1 << 24) + (binding << 12), bit_size)
    for src in instr.srcs:
        handle = terms.alu("iadd", handle, terms.resized(hint(run.scalar(src), "index"), bit_size))
    return (handle, *[terms.const(0, bit_size)] * (instr.dest.num_components - 1))
