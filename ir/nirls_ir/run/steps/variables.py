"""Variables, the derefs that point into them, and the intrinsics that use those."""

import re
from collections.abc import Callable
from itertools import product
from math import prod

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import UNDEFINED, UNKNOWN, Missing, missing_among
from nirls_ir.run.invocation import Cell, Invocation, Pointer, Region, Role, Step, Stop, Values, Vector
from nirls_ir.run.layouts import channel_paths, layout, subscripts
from nirls_ir.run.numbers import Kind, Number, parse_number
from nirls_ir.run.scope import Scope, Unit, Unmodelled, write_mask
from nirls_ir.run.steps.textures import numbers_of
from nirls_ir.run.world import Location, Port
from nirls_ir.syntax import nodes as n

_LOCAL_MODES = ("", "function_temp", "shader_temp", "local", "global_temp")
_INPUT_MODES = ("shader_in", "uniform", "ubo", "system", "push_const", "constant")
# Mesa makes names unique with a number that changes from dump to dump.
_UNIQUE_SUFFIX = re.compile(r"[@#]\d+$")
_HANDLE_TYPE = re.compile(r"[iuv]?(64)?(sampler|texture|image)")
_MAX_WILDCARD_COPIES = 4096


def _role(mode: str) -> Role:
    if mode in _LOCAL_MODES:
        return Role.LOCAL
    return Role.INPUT if mode in _INPUT_MODES else Role.OUTPUT if mode == "shader_out" else Role.MEMORY


def declared_region(unit: Unit, row: int, variable: n.Variable) -> Region:
    if row not in unit.regions:
        role, slot = _role(variable.mode), " ".join(variable.location[:1])
        name = variable.name
        if role is not Role.LOCAL and (bare := _UNIQUE_SUFFIX.sub("", name)) != name:
            stable = f"{bare}@{slot.partition('.')[0] or variable.type}"
            name = name if stable in unit.variable_names else stable
        unit.variable_names.add(name)
        port = Port(variable.mode, f"{variable.type} {name} {slot}".strip())
        prefix = (name, f"@{row}") if role is Role.LOCAL and unit.shader.function_at(row) else (name,)
        unit.regions[row] = Region(prefix, role, port, _initializer(unit, variable))
    return unit.regions[row]


def _initializer(unit: Unit, variable: n.Variable) -> Callable[[Location], Number | Missing] | None:
    text = (variable.initializer or "").removeprefix("=").strip()
    # The application may overwrite a uniform's initializer.
    if not text or variable.mode == "uniform":
        # Other invocations, or the framebuffer, may have filled an output.
        is_shared = variable.mode == "shader_out" and unit.shader.stage not in (
            "MESA_SHADER_VERTEX",
            "MESA_SHADER_GEOMETRY",
        )
        return (lambda _: UNKNOWN) if is_shared else None
    if text == "null":
        return lambda _: 0
    numbers: dict[Location, Number] = {}
    if shape := layout(variable.type):
        words = text.replace("{", "").replace("}", "").split(",")
        try:
            numbers = {
                leaf: parse_number(word, shape.kind) for leaf, word in zip(shape.leaves, words, strict=True)
            }
        except ValueError:
            numbers = {}
    return lambda path: numbers.get(path, UNKNOWN)


def deref_step(scope: Scope, node: n.Deref) -> Step:
    if scope.result_shape(node).num_components > 1:
        # A pointer in a vector address format is still one pointer.
        inner, padding = (
            _pointer_step(scope, node),
            (UNKNOWN,) * (scope.result_shape(node).num_components - 1),
        )
        return lambda run, values: inner(run, values) + padding
    return _pointer_step(scope, node)


def _pointer_step(scope: Scope, node: n.Deref) -> Step:
    if node.kind == "var":
        pointer = (Pointer(_variable_region(scope, node), (), node.type),)
        return lambda _run, _values: pointer
    parent = scope.reader(node.sources[0])
    if node.kind == "cast":
        return _cast_step(scope, node)
    index = scope.reader(node.sources[1]) if node.sources[1:] else None
    index_bits = scope.shape(node.sources[-1].name).bit_size

    def step(_: Invocation, values: Values) -> Vector:
        base = parent(values)[0]
        if not isinstance(base, Pointer):
            return (UNDEFINED if base is UNDEFINED else UNKNOWN,)
        if node.kind in ("struct", "wildcard"):
            return (Pointer(base.region, (*base.path, node.name or f"*{base.type}"), node.type),)
        at = node.subscript or 0
        if index:
            word = index(values)[0]
            if type(word) is not int:
                return (missing_among((word,)),)
            at = as_signed(word, index_bits)
        if node.kind == "ptr_as_array":
            return (UNKNOWN if at else base,)
        choices = subscripts(base.type)
        if at < 0 or (choices is not None and at >= len(choices)):
            return (UNDEFINED,)
        return (Pointer(base.region, (*base.path, choices[at] if choices else at), node.type),)

    return step


def _variable_region(scope: Scope, node: n.Deref) -> Region:
    shader = scope.unit.shader
    row = shader.definition(scope.function, f"&{node.name}")
    variable = None if row is None else shader.lines[row].node
    if row is not None and isinstance(variable, n.Variable):
        region = declared_region(scope.unit, row, variable)
    else:
        region = Region((node.name,), _role(node.modes[0]), Port(node.modes[0], f"{node.type} {node.name}"))
    if region.role is not Role.LOCAL:
        scope.port(*region.port)
    return region


def _cast_step(scope: Scope, node: n.Deref) -> Step:
    """A cast of an address starts a region of its own. A cast that reinterprets a variable is unknown."""
    parent, mode = scope.reader(node.sources[0]), node.modes[0]
    role, is_handle = _role(mode), bool(_HANDLE_TYPE.match(node.type))
    port = None if role is Role.LOCAL else scope.port(mode, f"{node.type} *")

    def step(_: Invocation, values: Values) -> Vector:
        address = parent(values)
        if isinstance(address[0], Pointer):
            return (address[0] if is_handle or address[0].type == node.type else UNKNOWN,)
        if port is None or missing_among(address):
            return (missing_among(address) or UNKNOWN,)
        name = f"{node.type}@{'_'.join(f'{word:x}' for word in address)}"
        return (Pointer(Region((name,), role, port), (), node.type),)

    return step


def pointee_kind(pointer: Pointer, default: Kind) -> Kind:
    shape = layout(pointer.type)
    kind = shape.kind if shape else default
    return "index" if kind == "int" and pointer.region.port.space == "system" else kind


def writable(pointer: object) -> Pointer:
    if not isinstance(pointer, Pointer):
        raise Stop.lacking(pointer, "the place that is written")
    return pointer


def load_deref(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    (deref,), (bit_size, num_components, _) = scope.readers(node, 1), scope.result_shape(node)
    paths = channel_paths(num_components)

    def step(run: Invocation, values: Values) -> Vector:
        pointer = deref(values)[0]
        if not isinstance(pointer, Pointer):
            return (UNDEFINED if pointer is UNDEFINED else UNKNOWN,) * num_components
        kind = pointee_kind(pointer, "int")
        return tuple([run.read(pointer.region, pointer.path + path, kind, bit_size) for path in paths])

    return step


def store_deref(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    deref, value = scope.readers(node, 2)
    bit_size, num_components = (
        scope.shape(node.sources[1].name).bit_size,
        scope.num_components(node.sources[1]),
    )
    written = [(at, channel_paths(num_components)[at]) for at in write_mask(node, num_components)]

    def step(run: Invocation, values: Values) -> Vector:
        pointer, channels = writable(deref(values)[0]), value(values)
        kind = pointee_kind(pointer, "int")
        for at, path in written:
            run.write(pointer.path + path, Cell(channels[at], bit_size, kind, row, pointer.region))
        return ()

    return step


def copy_deref(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    read_target, read_source = scope.readers(node, 2)

    def step(run: Invocation, values: Values) -> Vector:
        targets, source = _expanded(writable(read_target(values)[0])), read_source(values)[0]
        if not isinstance(source, Pointer):
            missing = UNDEFINED if source is UNDEFINED else UNKNOWN
            source = Pointer(Region(("",), Role.LOCAL, Port(""), lambda _: missing), (), targets[0].type)
        sources = _expanded(source)
        for at, target in enumerate(targets):
            _copy(run, target, sources[at % len(sources)], row)
        return ()

    return step


def _copy(run: Invocation, target: Pointer, source: Pointer, row: int) -> None:
    shape = layout(target.type)
    if shape is None:
        run.copy(target, source, row)
        return
    kind = pointee_kind(source, shape.kind)
    channels = [run.read(source.region, source.path + leaf, kind, shape.bit_size) for leaf in shape.leaves]
    for leaf, channel in zip(shape.leaves, channels, strict=True):
        run.write(target.path + leaf, Cell(channel, shape.bit_size, shape.kind, row, target.region))


def _expanded(pointer: Pointer) -> list[Pointer]:
    """One pointer for each element that the wildcards in a path stand for."""
    choices = [
        subscripts(part[1:]) or () if isinstance(part, str) and part.startswith("*") else (part,)
        for part in pointer.path
    ]
    if not 0 < prod(map(len, choices)) <= _MAX_WILDCARD_COPIES:
        raise Stop.lacking(UNKNOWN, "the extent of the copy")
    return [pointer._replace(path=path) for path in product(*choices)]


def interpolate_deref(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    deref, *where = scope.readers(node, max(len(node.sources), 1))
    bit_size, num_components, _ = scope.result_shape(node)
    if node.op.endswith("_offset") and where and scope.shape(node.sources[1].name).bit_size != 32:
        raise Unmodelled("is not modelled at this size")
    place = node.op.removeprefix("interp_deref_")

    def step(run: Invocation, values: Values) -> Vector:
        pointer, operands = deref(values)[0], where[0](values) if where else ()
        if not isinstance(pointer, Pointer) or pointer.region.role is not Role.INPUT:
            return (UNDEFINED if pointer is UNDEFINED else UNKNOWN,) * num_components
        if missing := missing_among(operands):
            return (missing,) * num_components
        numbers = numbers_of(operands, "float" if place == "at_offset" else "int", 32)
        phase = run.world.phase(zip("xy", numbers, strict=False))
        location = (*pointer.region.prefix, *pointer.path, place)
        return tuple(
            [
                run.world.sample(pointer.region.port, location + path, phase, "float", bit_size)
                for path in channel_paths(num_components)
            ]
        )

    return step
