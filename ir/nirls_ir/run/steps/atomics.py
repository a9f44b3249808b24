"""Atomic updates. With one invocation, each is a load and a store."""

from collections.abc import Callable

from nirls_ir.run.channels import Channel, Missing
from nirls_ir.run.invocation import Cell, Invocation, Step, Stop, Values, Vector
from nirls_ir.run.numbers import Kind
from nirls_ir.run.scope import Scope, Unmodelled
from nirls_ir.run.steps.alu import named_kernel
from nirls_ir.run.steps.buffers import SPACES, address_reader, read_bytes, write_bytes
from nirls_ir.run.steps.images import texel_reader
from nirls_ir.run.steps.variables import writable
from nirls_ir.syntax import nodes as n

_OLD_NAMES = {
    "add": "iadd",
    "and": "iand",
    "or": "ior",
    "xor": "ixor",
    "exchange": "xchg",
    "comp_swap": "cmpxchg",
    "fcomp_swap": "fcmpxchg",
}
_OPCODES = ("iadd", "isub", "imin", "umin", "imax", "umax", "iand", "ior", "ixor", "fadd", "fmin", "fmax")

_Update = Callable[[Channel, Values], Channel]


def atomic_step(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    place, _, suffix = node.op.partition("_atomic")
    operation = node.named("atomic_op") or _OLD_NAMES.get(suffix[1:], suffix[1:])
    bit_size, num_components, _ = scope.result_shape(node)
    if num_components != 1 or bit_size % 8:
        raise Unmodelled("is not modelled at this size")
    kind: Kind = "float" if operation.startswith("f") else "int"
    update = _update(scope, node, operation, bit_size)

    if place in SPACES:
        address = address_reader(scope, node, place, 0, bit_size)

        def in_buffer(run: Invocation, values: Values) -> Vector:
            found = address(values)
            if isinstance(found, Missing):
                raise Stop.lacking(found, "the address that is updated")
            old = read_bytes(run, *found, kind, bit_size)
            write_bytes(run, found[1], Cell(update(old, values), bit_size, kind, row, found[0]))
            return (old,)

        return in_buffer

    (deref,) = scope.readers(node, 1)
    texel = None if place == "deref" else texel_reader(scope, node, 1)

    def in_cell(run: Invocation, values: Values) -> Vector:
        if texel is None:
            region, path, _ = writable(deref(values)[0])
        elif isinstance(found := texel(values), Missing):
            raise Stop.lacking(found, "the texel that is updated")
        else:
            region, path = found[0][0], (*found[1], "x")
        old = run.read(region, path, kind, bit_size)
        run.write(path, Cell(update(old, values), bit_size, kind, row, region))
        return (old,)

    return in_cell


def _update(scope: Scope, node: n.Intrinsic, operation: str, bit_size: int) -> _Update:
    count = 2 if operation.endswith("cmpxchg") else 1
    *_, expected, operand = scope.readers(node, max(len(node.sources), 1 + count))
    if any(scope.shape(source.name) != (bit_size, 1, 0) for source in node.sources[-count:]):
        raise Unmodelled("has an operand of another size than its result")
    if operation == "xchg":
        return lambda _, values: operand(values)[0]
    if count == 2:
        equal, select = (
            named_kernel("feq" if operation[0] == "f" else "ieq", bit_size),
            named_kernel("bcsel", bit_size),
        )
        return lambda old, values: select(equal((old,), expected(values)), operand(values), (old,))[0]
    if operation not in _OPCODES:
        raise Unmodelled("is not modelled")
    combine = named_kernel(operation, bit_size)
    return lambda old, values: combine((old,), operand(values))[0]
