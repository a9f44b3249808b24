"""ALU instructions: swizzles and modifiers around an opcode's operations."""

from collections.abc import Callable, Hashable

from nirls_ir.constants import float_bits
from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Alu
from nirls_ir.opinfo.signatures import AluType, Opcode
from nirls_ir.opinfo.traits import without_size
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.handlers.subgroups import derivative
from nirls_ir.run.layout import STRICT_WRAPPING
from nirls_ir.run.operations import WRAP_FLAGS, Operation, has_floats, operations
from nirls_ir.run.terms import HIGH_HALF, LOW_HALF, PACK, Term, Vector

_Compute = Callable[[Execution, Alu, list[Vector]], Vector]

_MOST_REMEMBERED = 100_000


def alu(run: Execution, instr: Alu) -> Vector:
    """Most of a shader survives a pass, so most results are known from the dump before."""
    controls, cache, values = instr.fp_math_ctrl, run.shared_cache, run.values
    kind = instr.op, instr.dest.bit_size, instr.flags, controls and (controls, run.float_controls)
    key: tuple[object, ...] = kind, instr.dest.num_components
    for src in instr.srcs:
        key += values.get(src.ssa), src.swizzle, src.negate, src.absolute
    result: Vector | None = cache.get(key)
    if result is None or run.zero_extends_boolean:
        result = _computed(run, instr, kind)
        if len(cache) > _MOST_REMEMBERED:
            cache.clear()
        reads_other_state = None in key  # a source is a register, or is defined out of sight
        if not (reads_other_state or instr.info.is_derivative or run.zero_extends_boolean):
            cache[key] = result
    if instr.flags and instr.flags & WRAP_FLAGS:
        run.no_wrap.update(result)
    return result


def _computed(run: Execution, instr: Alu, kind: Hashable) -> Vector:
    sources = [
        run.read(src)
        if src.ssa in run.values and not (src.negate or src.absolute)
        else _source(run, instr, src)
        for src in instr.srcs
    ]
    key = kind, sources[0][0].bit_size, sources[-1][0].bit_size
    compute: _Compute | None = run.shared_cache.get(key)
    if compute is None:
        compute = run.shared_cache[key] = _plan(run, instr, [source[0].bit_size for source in sources])
    result = compute(run, instr, sources)
    if STRICT_WRAPPING in run.layout.assumptions and instr.flags & WRAP_FLAGS and len(sources) == 2:
        result = tuple(_unless_wrapped(run, instr, *each) for each in zip(result, *sources, strict=True))
    if "pair" in instr.flags:
        result = (result[0], run.terms.const(float_bits(1.0, result[0].bit_size), result[0].bit_size))
    return tuple([run.terms.alu("fsat", term) for term in result]) if "sat" in instr.flags else result


def _unless_wrapped(run: Execution, instr: Alu, result: Term, *operands: Term) -> Term:
    """It has wrapped if the same work at 64 bits gives another number."""
    terms, value = run.terms, result
    for flag in sorted(instr.flags & WRAP_FLAGS) if result.bit_size < 64 else ():
        sign = "i" if flag == "nsw" else "u"
        first, second = (terms.resized(term, 64, sign) for term in operands)
        if instr.op == "ishl":
            second = terms.alu("iand", operands[1], terms.const(result.bit_size - 1))
        fits = terms.alu("ieq", terms.alu(instr.op, first, second), terms.resized(result, 64, sign))
        value = terms.select(fits, value, terms.undef(result.bit_size))
    return value


def _source(run: Execution, instr: Alu, src: Src) -> Vector:
    type_ = instr.info.input_types[instr.srcs.index(src)]
    peers = (
        each.bit_size
        for each, its in zip(instr.srcs, instr.info.input_types, strict=True)
        if not its.bit_size
    )
    like_result = 0 if instr.info.output_type.bit_size else instr.dest.bit_size
    vector = run.read(src, type_.bit_size or like_result or max(peers) or 32)
    prefix = "f" if type_.base == "float" or (instr.is_copy and instr.op != "imov") else "i"
    for is_set, name in ((src.absolute, "abs"), (src.negate, "neg")):
        if is_set:
            vector = tuple([run.terms.alu(prefix + name, term) for term in vector])
    return vector


def _plan(run: Execution, instr: Alu, sizes: list[int]) -> _Compute:
    """Copies and booleans of any size get one form each, so that they match across passes."""
    op, bit_size = instr.op, instr.dest.bit_size or sizes[-1]
    if instr.info.is_derivative:
        return lambda run, _, sources: derivative(run, op, sources[0])
    if (fit := run.shader.opinfo.opcode_at_sizes(op, [*sizes, bit_size])) is None:
        raise Unmodelled
    opcode, size = fit
    if opcode.is_move:
        return lambda _run, _, sources: sources[0]
    if opcode.is_vec:
        return lambda _run, _, sources: tuple([source[0] for source in sources])
    if opcode.is_select:
        return lambda run, _, sources: tuple(
            map(run.terms.select, map(run.condition, sources[0]), *sources[1:])
        )
    if op == "pack_64_2x32":
        return lambda run, _, sources: (run.terms.alu(PACK, *sources[0]),)
    if op == "unpack_64_2x32":
        return lambda run, _, sources: tuple(
            run.terms.alu(half, *sources[0]) for half in (LOW_HALF, HIGH_HALF)
        )
    is_from_boolean = opcode.is_conversion and opcode.input_types[0].base == "bool"
    if is_from_boolean and opcode.output_type.base == "bool":
        return lambda run, _, sources: tuple(
            [run.terms.resized(run.terms.truth(term), bit_size) for term in sources[0]]
        )
    if is_from_boolean and size > 1:
        convert = _applying(run, instr, opcode, 1)
        return lambda run, instr, sources: convert(run, instr, [tuple(map(run.condition, sources[0]))])
    narrow = run.shader.opinfo.opcode(without_size(op)) if opcode.is_comparison else None
    if narrow and bit_size > 1 and narrow.output_type == AluType("bool", 1):
        test = _applying(run, instr, narrow, size)
        return lambda run, *rest: tuple([run.terms.resized(term, bit_size) for term in test(run, *rest)])
    return _applying(run, instr, opcode, size)


def _applying(run: Execution, instr: Alu, opcode: Opcode, size: int) -> _Compute:
    terms = run.terms
    if has_floats(opcode) and (instr.fp_math_ctrl or "float_controls_execution_mode" in run.shader.header):
        floats = run.float_controls
        if opcode.name == "f2f16":
            opcode = run.shader.opinfo.opcode(opcode.name + floats.half_rounding) or opcode
        found = operations(
            opcode, size, terms.version, floats.of(opcode, size, instr.fp_math_ctrl), floats.mode
        )
    else:
        found = operations(opcode, size, terms.version, instr.flags & WRAP_FLAGS)
    if not found:
        raise Unmodelled
    first: Operation = found[0]
    zero_extends = opcode.is_conversion and opcode.input_types[0].base == opcode.output_type.base == "uint"

    def per_channel(run: Execution, _: Alu, sources: list[Vector]) -> Vector:
        terms = run.terms
        if zero_extends and any(term.args and terms.as_boolean(term) for term in sources[0]):
            run.zero_extends_boolean = True
        return tuple([terms.apply(first, args) for args in zip(*sources, strict=True)])

    def whole(run: Execution, instr: Alu, sources: list[Vector]) -> Vector:
        args = tuple([term for source in sources for term in source])
        result = tuple([run.terms.apply(operation, args) for operation in found])
        return result if opcode.output_size else result * instr.dest.num_components

    return per_channel if first.is_per_channel else whole
