"""Registers that `@decl_reg` declares."""

from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Intrinsic, ParallelCopy
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.handlers.buffers import write_mask
from nirls_ir.run.memory import Region
from nirls_ir.run.terms import Term, Vector, key_part


def _declaration(handle: Src) -> Intrinsic:
    declared = handle.producer
    if not isinstance(declared, Intrinsic) or declared.op != "decl_reg":
        raise Unmodelled
    return declared


def _element(run: Execution, instr: Intrinsic, handle: Src) -> tuple[Region, int | Term]:
    terms, base = run.terms, instr.indices.number("base") or 0
    if handle is instr.srcs[-1]:
        return run.local(_declaration(handle)), base
    index, length = (
        terms.offset(run.index(instr.srcs[-1]), base),
        _declaration(handle).indices.number("num_array_elems"),
    )
    run.forbid(terms.alu("uge", index, terms.const(length or 1)))
    return run.local(_declaration(handle)), key_part(index)


def load_reg(run: Execution, instr: Intrinsic) -> Vector:
    assert instr.dest
    region, element = _element(run, instr, instr.srcs[0])
    vector = [
        run.memory.load(region, (element, at), instr.dest.bit_size) for at in range(instr.dest.num_components)
    ]
    for modifier in ("fabs", "fneg"):
        if instr.indices.number(f"legacy_{modifier}"):
            vector = [run.terms.alu(modifier, term) for term in vector]
    return tuple(vector)


def store_reg(run: Execution, instr: Intrinsic) -> Vector:
    vector, (region, element) = run.read(instr.srcs[0]), _element(run, instr, instr.srcs[1])
    for at in write_mask(instr, len(vector)):
        term = run.terms.alu("fsat", vector[at]) if instr.indices.number("legacy_fsat") else vector[at]
        run.store(region, (element, at), term)
    return ()


def parallel_copy(run: Execution, instr: ParallelCopy) -> Vector:
    def whole(handle: Src) -> Vector:
        declared = _declaration(handle)
        count, bit_size = (declared.indices.number(name) or 1 for name in ("num_components", "bit_size"))
        return tuple(run.memory.load(run.local(declared), (0, at), bit_size) for at in range(count))

    vectors = [whole(copy.src) if copy.src_is_reg else run.read(copy.src) for copy in instr.copies]
    for copy, vector in zip(instr.copies, vectors, strict=True):
        if isinstance(copy.dest, Def):
            run.values[copy.dest] = vector
        else:
            for at, term in enumerate(vector):
                run.store(run.local(_declaration(copy.dest)), (0, at), term)
    return ()
