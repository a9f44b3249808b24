"""Registers of both kinds. All elements of one lie in a flat tuple among the function's values."""

from collections.abc import Callable

from nirls_ir.run.channels import UNDEFINED, UNKNOWN, Missing
from nirls_ir.run.invocation import Invocation, Step, Values, Vector
from nirls_ir.run.scope import Scope, Shape, Unmodelled, add_index, read_element, with_element, write_mask
from nirls_ir.run.steps.alu import named_kernel, then
from nirls_ir.syntax import nodes as n


def into_old_register(scope: Scope, register: n.Register, compute: Step) -> Step:
    """Write what `compute` gives to the channels in the register's mask."""
    name, shape = register.name, scope.shape(register.name)
    written, index = register.mask or range(shape.num_components), scope.element_index(register.element)
    if max(written) >= shape.num_components:
        raise Unmodelled(f"writes a channel that {name} does not have")

    def step(run: Invocation, values: Values) -> Vector:
        result = compute(run, values)
        values[name] = with_element(
            values[name], shape, index(values), dict(zip(written, result, strict=False))
        )
        return result

    return step


def _declared(scope: Scope, handle: str) -> tuple[str, Shape]:
    """Where the register that a `decl_reg` value stands for is kept, and its shape."""
    node = scope.producers.get(handle)
    if not isinstance(node, n.Intrinsic) or node.op != "decl_reg":
        raise Unmodelled(f"uses {handle}, which is not a register")
    shape = Shape(*(node.number(index) or 0 for index in ("bit_size", "num_components", "num_array_elems")))
    if not shape.is_sound:
        raise Unmodelled(f"uses {handle}, whose declaration is not sound")
    name = f"*{handle}"
    scope.initial_values[name] = shape.filled(UNDEFINED)
    return name, shape


def _index(scope: Scope, node: n.Intrinsic) -> Callable[[Values], int | Missing]:
    base = node.number("base") or 0
    if not node.op.endswith("_indirect"):
        return lambda _: base
    read = scope.reader(node.sources[-1])
    return lambda values: add_index(base, read(values)[0])


def decl_reg(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    handle = (f"register {node.dest.name}",) * scope.result_shape(node).num_components if node.dest else ()
    return lambda _run, _values: handle


def load_reg(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    scope.readers(node, 1)
    (name, shape), index = _declared(scope, node.sources[0].name), _index(scope, node)
    if shape[:2] != scope.result_shape(node)[:2]:
        raise Unmodelled("has another size than its register")

    def element(values: Values) -> Vector:
        return read_element(values[name], shape, index(values))

    read: Callable[[Values], Vector] = element
    for modifier in ("fabs", "fneg"):
        if node.number(f"legacy_{modifier}"):
            read = then(read, named_kernel(modifier, shape.bit_size))
    return lambda _, values: read(values)


def store_reg(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    read, _ = scope.readers(node, 2)
    (name, shape), index = _declared(scope, node.sources[1].name), _index(scope, node)
    if shape.bit_size != scope.shape(node.sources[0].name).bit_size:
        raise Unmodelled("has another size than its register")
    written = write_mask(node, min(shape.num_components, scope.num_components(node.sources[0])))
    if node.number("legacy_fsat"):
        read = then(read, named_kernel("fsat", shape.bit_size))

    def step(_: Invocation, values: Values) -> Vector:
        channels = read(values)
        values[name] = with_element(values[name], shape, index(values), {at: channels[at] for at in written})
        return ()

    return step


def simultaneous_copies(scope: Scope, copies: list[tuple[n.Dest | n.Handle, n.Source | n.Handle]]) -> Step:
    """A parallel copy, or a block's phis along one edge: every source is read before anything is written."""

    def place(side: n.Dest | n.Source | n.Handle) -> tuple[str, Shape]:
        return (
            _declared(scope, side.source.name)
            if isinstance(side, n.Handle)
            else (side.name, scope.shape(side.name))
        )

    moves = []
    for dest, source in copies:
        target, shape = place(dest)
        try:
            origin, origin_shape = place(source)
        except Unmodelled:
            origin, origin_shape = "", None
        moves.append((target, origin if origin_shape == shape else "", shape.filled(UNKNOWN)))

    def step(_: Invocation, values: Values) -> Vector:
        values.update([(target, values[origin] if origin else unknown) for target, origin, unknown in moves])
        return ()

    return step
