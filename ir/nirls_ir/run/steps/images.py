"""Images: memory that is addressed by texel. Texels are kept as they were written, whatever the format."""

import re
from collections.abc import Callable

from nirls_ir.run.channels import Missing, mask, missing_among
from nirls_ir.run.invocation import Cell, Invocation, Pointer, Region, Role, Step, Stop, Values, Vector
from nirls_ir.run.layouts import channel_names
from nirls_ir.run.numbers import kind_of_type
from nirls_ir.run.scope import Scope, Unmodelled
from nirls_ir.run.world import Location
from nirls_ir.syntax import nodes as n

_COORDINATES = {"1d": 1, "buf": 1, "2d": 2, "rect": 2, "subpass": 2, "3d": 3, "cube": 3}

TexelReader = Callable[[Values], tuple[list[Region], Location] | Missing]


def _image(vector: Vector) -> Location | Missing:
    if isinstance(vector[0], Pointer):
        return vector[0].region.prefix + vector[0].path
    return missing_among(vector) or ("image" + "_".join(map(str, vector)),)


def _port_name(node: n.Intrinsic) -> str:
    """Drivers number images in their own ways, so each way of naming one is a port."""
    return re.sub(r"_(load|store|atomic|size|samples).*", "", node.op)


def texel_reader(scope: Scope, node: n.Intrinsic, num_components: int) -> TexelReader:
    """Gives the region of each channel, and the path to the texel."""
    image, coordinates, sample = scope.readers(node, 3)
    deref = scope.producers[node.sources[0].name]
    # Old releases leave the shape to the variable's type.
    shape = (deref.type if isinstance(deref, n.Deref) else node.named("image_dim") or "").lower()
    dimension = next((name for name in _COORDINATES if name in shape), None)
    if dimension is None:
        raise Unmodelled("has an image of unknown shape")
    is_array = "array" in shape or node.named("image_array") == "true"
    count = min(_COORDINATES[dimension] + is_array, 3)
    ports = [scope.port("texels", f"{_port_name(node)} {letter}") for letter in channel_names(num_components)]

    def read(values: Values) -> tuple[list[Region], Location] | Missing:
        prefix = _image(image(values))
        path = coordinates(values)[:count] + (sample(values) if "ms" in shape else ())
        if isinstance(prefix, Missing):
            return prefix
        return missing_among(path) or ([Region(prefix, Role.MEMORY, port) for port in ports], path)

    return read


def load_image(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    bit_size, num_components, _ = scope.result_shape(node)
    texel, kind = texel_reader(scope, node, num_components), kind_of_type(node.named("dest_type")) or "float"

    def step(run: Invocation, values: Values) -> Vector:
        place = texel(values)
        if isinstance(place, Missing):
            return (place,) * num_components
        regions, path = place
        return tuple(
            [
                run.read(region, (*path, letter), kind, bit_size)
                for region, letter in zip(regions, channel_names(num_components), strict=True)
            ]
        )

    return step


def store_image(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    value = scope.readers(node, 4)[3]
    bit_size, num_components = (
        scope.shape(node.sources[3].name).bit_size,
        scope.num_components(node.sources[3]),
    )
    texel, kind = texel_reader(scope, node, num_components), kind_of_type(node.named("src_type")) or "float"

    def step(run: Invocation, values: Values) -> Vector:
        place = texel(values)
        if isinstance(place, Missing):
            raise Stop.lacking(place, "the texel that is written")
        for region, letter, channel in zip(
            place[0], channel_names(num_components), value(values), strict=True
        ):
            run.write((*place[1], letter), Cell(channel, bit_size, kind, row, region))
        return ()

    return step


def query_resource(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    """The size of an image or a buffer: an input that is at least 1."""
    (resource,), (bit_size, num_components, _) = scope.readers(node, 1), scope.result_shape(node)
    port = scope.port("size", node.op)

    def step(run: Invocation, values: Values) -> Vector:
        prefix = _image(resource(values))
        if isinstance(prefix, Missing):
            return (prefix,) * num_components
        sizes = [
            run.world.read(port, (node.op, *prefix, letter), "index", bit_size)
            for letter in channel_names(num_components)
        ]
        return tuple([(size or 16) & mask(bit_size) if isinstance(size, int) else size for size in sizes])

    return step
