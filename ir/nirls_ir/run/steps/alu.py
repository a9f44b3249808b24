"""ALU instructions: swizzles, modifiers and write masks around an opcode's kernel."""

from nirls_ir.opinfo.signatures import Opcode, for_dialect
from nirls_ir.run.channels import FLOATS
from nirls_ir.run.invocation import Step, Vector
from nirls_ir.run.meaning.kernels import Kernel, kernel
from nirls_ir.run.scope import Reader, Scope, Unmodelled
from nirls_ir.run.steps.textures import derivative_step
from nirls_ir.syntax import nodes as n

_VIVANTE_PAIRS = ("flog2", "fsin", "fcos", "fdiv")


def named_kernel(name: str, bit_size: int) -> Kernel:
    """For an opcode that is implied, as `fneg` is by a minus sign."""
    opcode = for_dialect(False).opcode(name)
    found = kernel(opcode, bit_size) if opcode else None
    if found is None:
        raise Unmodelled(f"needs `{name}` at {bit_size} bits")
    return found


def then(read: Reader, apply: Kernel) -> Reader:
    return lambda values: apply(read(values))


def alu_step(scope: Scope, row: int, node: n.Alu) -> Step:
    """The step gives one channel for each that the instruction writes."""
    opcode, bit_size = _signature(scope, node)
    shape = scope.result_shape(node)
    written = (
        node.dest.mask
        if isinstance(node.dest, n.Register) and node.dest.mask
        else range(shape.num_components)
    )
    readers = alu_readers(scope, node, opcode)
    widths = [scope.num_components(source) for source in node.sources]
    if node.op in _VIVANTE_PAIRS and len(written) == 2 and set(widths) == {1}:
        scalar = _kernel_step(_kernel(scope, row, node, opcode, bit_size), readers)
        return lambda run, values: (*scalar(run, values), FLOATS[bit_size].encode(1.0))
    if widths != [size or len(written) for size in opcode.input_sizes]:
        raise Unmodelled("has a source of the wrong width")
    if node.op.startswith("fdd"):
        step = derivative_step(scope, node.op[3], node.sources[0], readers[0])
    else:
        step = _kernel_step(_kernel(scope, row, node, opcode, bit_size), readers)
    if any(opcode.input_sizes) and list(written) != list(range(opcode.output_size)):
        step = _spread(step, opcode, list(written))
    if "sat" in node.flags:
        unclamped, clamp = step, named_kernel("fsat", shape.bit_size)
        return lambda run, values: clamp(unclamped(run, values))
    return step


def alu_readers(scope: Scope, node: n.Alu, opcode: Opcode) -> list[Reader]:
    readers = []
    for source, type_ in zip(node.sources, opcode.input_types, strict=True):
        read = scope.reader(source)
        if source.absolute or source.negate:
            is_float = type_.base == "float" or node.op.startswith(("mov", "vec"))
            for is_set, name in ((source.absolute, "abs"), (source.negate, "neg")):
                if is_set:
                    read = then(read, named_kernel("if"[is_float] + name, scope.shape(source.name).bit_size))
        readers.append(read)
    return readers


def _signature(scope: Scope, node: n.Alu) -> tuple[Opcode, int]:
    """The newest signature that the instruction's sizes fit, and the size of its unsized operands."""
    opinfo = scope.unit.opinfo
    newest = opinfo.opcode(node.op)
    if newest is None:
        raise Unmodelled("has an opcode that no table lists")
    sizes = [scope.shape(operand.name).bit_size for operand in (*node.sources, node.dest)]
    if bit_size := _unsized_bits(newest, sizes):
        return newest, bit_size
    for opcode in opinfo.opcodes(node.op):
        if bit_size := _unsized_bits(opcode, sizes):
            return opcode, bit_size
    raise Unmodelled("does not fit its opcode's signature")


def _unsized_bits(opcode: Opcode, sizes: list[int]) -> int | None:
    types = (*opcode.input_types, opcode.output_type)
    bit_size = next(
        (size for size, type_ in zip(sizes, types, strict=False) if not type_.bit_size), sizes[-1]
    )
    return bit_size if sizes == [type_.bit_size or bit_size for type_ in types] else None


def _kernel(scope: Scope, row: int, node: n.Alu, opcode: Opcode, bit_size: int) -> Kernel:
    found = kernel(opcode, bit_size, scope.unit.flushed_sizes)
    if found is None:
        raise Unmodelled("is not modelled")
    return scope.unit.adapter(row, node, opcode, bit_size, found) if scope.unit.adapter else found


def _kernel_step(apply: Kernel, readers: list[Reader]) -> Step:
    first, last = readers[0], readers[-1]
    if len(readers) == 1:
        return lambda _, values: apply(first(values))
    if len(readers) == 2:
        return lambda _, values: apply(first(values), last(values))
    return lambda _, values: apply(*[read(values) for read in readers])


def _spread(step: Step, opcode: Opcode, written: list[int]) -> Step:
    """Pick the written channels of a result of fixed width, or repeat a replicated one."""
    is_replicated = "replicated" in opcode.name or opcode.output_size == 1
    if not is_replicated and max(written) >= opcode.output_size:
        raise Unmodelled("has a result of the wrong width")

    def pick(result: Vector) -> Vector:
        return tuple([result[0 if is_replicated else at] for at in written])

    return lambda run, values: pick(step(run, values))
