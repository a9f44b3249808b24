"""Instructions that nirls has no model of, such as a vendor's intrinsics."""

import re
from contextlib import suppress
from zlib import crc32

from nirls_ir.model import instrs as ir
from nirls_ir.model.instrs import Instr, Intrinsic
from nirls_ir.opinfo import traits
from nirls_ir.run.execution import Execution
from nirls_ir.run.handlers import buffers, subgroups
from nirls_ir.run.handlers.ordering import note_access
from nirls_ir.run.handlers.pointers import Pointer
from nirls_ir.run.memory import Region, Role
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Term, Vector, key_part

_SMALL = (
    "mbcnt_amd",
    "load_tess_rel_patch_id_amd",
    "load_tcs_num_patches_amd",
    "load_ttmp_register_amd",
    "load_ttmp_register_wg_div_amd",
)
# These say what a compiler may assume, and not what the instruction does.
_HINTS = ("access", "align_mul", "align_offset", "range", "range_base", "write_mask", "wrmask", "divergent")


def unmodelled(run: Execution, instr: Instr) -> Vector:
    """An intrinsic is a seeded function of its operands. One with side effects is an event, too."""
    dest, operands = instr.dest, _operands(run, instr)
    count, bit_size = (dest.num_components or 1, dest.bit_size or 32) if dest else (0, 0)
    key = tuple(key_part(each) if isinstance(each, Term) else each for each in operands)
    if isinstance(instr, ir.Tex):
        key = tuple(key_part(_coarse(run, each)) if isinstance(each, Term) else each for each in operands)
        details = [*instr.src_types, *(text for _, text in instr.fields)]
    elif isinstance(instr, Intrinsic):
        details = [f"{name}={text}" for name, text in instr.printed_indices if name not in _HINTS]
    else:
        if isinstance(instr, ir.Invalid | ir.Deref | ir.ParallelCopy):
            run.doubt = run.doubt or f"line {instr.row + 1} of the dump is not understood"
        what = f"`{instr.op}`" if instr.op else "a line that cannot be read"
        return tuple(run.unknown(what, bit_size, at, *key) for at in range(count))
    port = Port("intrinsic", " ".join([instr.op, *details]), traits.is_per_invocation(instr.op))
    name = instr.op + "".join(f"_{detail}" for detail in re.findall(r"\w+", " ".join(details)))
    run.unmodelled.setdefault(instr.row, f"`{instr.op}` is not modelled, so its result is made up")
    if isinstance(instr, Intrinsic):
        if not (instr.info and instr.info.can_eliminate):
            _record_call(run, run.region((name,), Role.EVENT, port), operands)
        run.clock_reads += instr.op == "shader_clock"
        if not instr.can_reorder:
            with suppress(IndexError, ValueError):  # `_operands` has said so
                note_access(run, instr, name)
            key += (key_part(run.memory.load(run.bookkeeping, ("calls",), 32)),)
        if traits.crosses_lanes(instr.op):  # what it gives depends on who else takes part
            key += tuple(key_part(run.terms.resized(each, 32)) for each in subgroups.in_quad(run, run.active))
    result = [run.input(port, (name, *key, CHANNEL, at), bit_size) for at in range(count)]
    if isinstance(instr, Intrinsic) and (bound := _upper_bound(instr)) and bit_size == 32:
        result = [run.terms.alu("umod", term, run.terms.const(bound + 1)) for term in result]
    return tuple(result)


def _upper_bound(instr: Intrinsic) -> int:
    """Of a result that passes know to be small; 0 for any other."""
    return 3 if instr.op in _SMALL else (instr.indices.number("arg_upper_bound_u32_amd") or 0) % 0xFFFF_FFFF


def _coarse(run: Execution, term: Term) -> Term:
    """Without the low bits of what looks like a float, so that rounding seldom gives another texel."""
    terms = run.terms
    if term.bit_size != 32:
        return term
    exponent = terms.alu("iand", term, terms.const(0x7F80_0000))
    is_float = terms.alu("ult", terms.offset(exponent, -0x3000_0000), terms.const(0x2000_0000))
    return terms.select(is_float, terms.alu("iand", terms.offset(term, 0x1555), terms.const(~0x3FFF)), term)


def _record_call(run: Execution, calls: Region, operands: Key) -> None:
    turn = key_part(run.count(calls, ("calls",)))
    run.count(run.bookkeeping, ("calls",))
    run.calls[calls.port] = None
    for position, operand in enumerate(operands):
        term = operand if isinstance(operand, Term) else run.terms.const(crc32(str(operand).encode()))
        run.store(calls, (turn, "operand#", position), term)


def _operands(run: Execution, instr: Instr) -> Key:
    terms = run.terms
    operands: Key = ()
    for position, src in enumerate(instr.srcs):
        try:
            vector = run.read(src)
        except (IndexError, ValueError):
            run.doubt = run.doubt or f"line {instr.row + 1} of the dump is not understood"
            continue
        if isinstance(pointer := vector[0], Pointer):
            if pointer.region.role is not Role.INPUT and pointer.region.port.space != "image":
                run.doubt = run.doubt or f"what `{instr.op}` does with a variable is not modelled"
            parts = pointer.region.name + pointer.path
            operands += tuple(terms.const(part) if isinstance(part, int) else part for part in parts)
            continue
        if position == 0 and isinstance(instr, Intrinsic):
            vector = tuple(vector[at] for at in buffers.write_mask(instr, len(vector)))
        operands += tuple(terms.resized(term, 32) if term.bit_size == 1 else term for term in vector)
    return operands
