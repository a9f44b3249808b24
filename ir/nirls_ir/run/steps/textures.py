"""Textures and derivatives: seeded functions of their operands."""

import math

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import FLOATS, UNDEFINED, UNKNOWN, Missing, mask, missing_among
from nirls_ir.run.invocation import Invocation, Pointer, Step, Values, Vector
from nirls_ir.run.layouts import channel_names
from nirls_ir.run.meaning.floats import divide
from nirls_ir.run.numbers import Kind, kind_of_type
from nirls_ir.run.scope import Reader, Scope, Unmodelled
from nirls_ir.run.usage import texture_source_kind
from nirls_ir.run.world import Location, scramble
from nirls_ir.syntax import nodes as n

_SAMPLING = ("tex", "txb", "txl", "txd", "tex_prefetch")
_COUNTS = ("txs", "query_levels", "texture_samples")
_READS = ("txf", "txf_ms", "tg4", "lod", "samples_identical")
_NAMING_ROLES = ("texture", "sampler")


def numbers_of(vector: Vector, kind: Kind, bit_size: int) -> list[float]:
    if kind == "float" and bit_size in FLOATS:
        return list(map(FLOATS[bit_size].decode, vector))
    return [as_signed(channel, bit_size) for channel in vector]


def texture_step(scope: Scope, node: n.Texture) -> Step:
    if node.op not in _SAMPLING + _COUNTS + _READS or any(role.startswith("backend") for role in node.roles):
        raise Unmodelled("is not modelled")
    shape = scope.result_shape(node)
    kind = "bool" if node.op == "samples_identical" else kind_of_type(node.type) or "float"
    # With its bias or level at zero, each way of sampling reads the same texel.
    operation: Location = () if node.op in _SAMPLING else (node.op,)
    operation += tuple(text for role, text in node.fields if role in ("gather_component", "offsets"))
    operands = [
        (role, scope.reader(source), texture_source_kind(node.op, role), scope.shape(source.name).bit_size)
        for role, source in zip(node.roles, node.sources, strict=True)
    ]
    coordinates = [operand for operand in operands if not operand[0].startswith(_NAMING_ROLES)]
    naming = {role: read for role, read, *_ in operands if role.startswith(_NAMING_ROLES)}
    fields = dict(node.fields)
    port = scope.port("texture", " ".join([*map(str, operation), *sorted(naming), fields.get("texture", "")]))

    def step(run: Invocation, values: Values) -> Vector:
        texture, sampler = (_resource(role, naming, fields, values) for role in _NAMING_ROLES)
        vectors = [read(values) for _, read, *_ in coordinates]
        if missing := missing_among([channel for vector in vectors for channel in vector]):
            return (missing,) * shape.num_components
        if isinstance(texture, Missing) or isinstance(sampler, Missing):
            return (UNDEFINED if UNDEFINED in (texture, sampler) else UNKNOWN,) * shape.num_components
        numbers = {
            role: numbers_of(vector, source_kind, bit_size)
            for (role, _, source_kind, bit_size), vector in zip(coordinates, vectors, strict=True)
        }
        phase = run.world.phase(_named_coordinates(numbers))
        place = (*texture, *(sampler if sampler != texture and node.op not in _COUNTS else ()), *operation)
        texels = [
            run.world.sample(port, (*place, name), phase, kind, shape.bit_size)
            for name in channel_names(shape.num_components)
        ]
        if node.op in _COUNTS:
            return tuple(
                [(count or 1) & mask(shape.bit_size) if type(count) is int else count for count in texels]
            )
        return tuple(texels)

    return step


def _resource(
    role: str, naming: dict[str, Reader], fields: dict[str, str], values: Values
) -> Location | Missing:
    """Which texture or sampler is meant. Empty if the instruction names none."""
    given = {name.removeprefix(role): read(values) for name, read in naming.items() if name.startswith(role)}
    offset = given.pop("_offset", (0,))[0]
    for vector in given.values():
        if isinstance(vector[0], Pointer):
            return vector[0].region.prefix + vector[0].path
        return missing_among(vector) or (f"{role}_handle", *vector)
    index = fields.get(role, "")
    if type(offset) is not int:
        return UNKNOWN
    return (
        (f"texture{int(index) + offset}",)
        if index.isdecimal() and len(index) < 10
        else (index,)
        if index
        else ()
    )


def _named_coordinates(numbers: dict[str, list[float]]) -> list[tuple[str, float]]:
    projector = numbers.pop("projector", [1.0])[0]
    return [
        (f"{role}{at}", divide(number, projector) if role in ("coord", "comparator") else number)
        for role, vector in numbers.items()
        for at, number in enumerate(vector)
    ]


def derivative_step(scope: Scope, axis: str, source: n.Source, read: Reader) -> Step:
    """A seeded power of two times the operand. Like a real derivative, that is linear and exact."""
    bit_size, num_components = scope.shape(source.name).bit_size, scope.num_components(source)
    if bit_size not in FLOATS:
        raise Unmodelled("does not fit its signature")
    if scope.constant(source) is not None:
        return lambda _run, _values: (0,) * num_components
    layout, (port, *_) = FLOATS[bit_size], [scope.port("derivatives") for _ in range(num_components)]

    def step(run: Invocation, values: Values) -> Vector:
        if port in run.world.hidden:
            return (UNKNOWN,) * num_components
        random = scramble("derivative", run.world.seed)
        slope = math.ldexp(1 if random & 1 else -1, -(((random >> 1) + (axis == "y")) % 3) - 1)
        return tuple(
            [missing_among((word,)) or layout.encode(slope * layout.decode(word)) for word in read(values)]
        )

    return step
