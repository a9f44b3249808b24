"""Inputs, outputs, uniforms and system values that are named by slot, once I/O has been lowered."""

import re
from collections.abc import Callable

from nirls_ir.run.channels import UNKNOWN, Missing, mask, missing_among
from nirls_ir.run.invocation import Cell, Invocation, Region, Role, Step, Stop, Values, Vector
from nirls_ir.run.layouts import channel_names, channel_paths
from nirls_ir.run.numbers import Kind, kind_of_type
from nirls_ir.run.scope import MAX_WIDTH, Scope, Unmodelled, write_mask
from nirls_ir.run.steps.textures import numbers_of
from nirls_ir.run.world import Location, Port
from nirls_ir.syntax import nodes as n

_SLOT = re.compile(r"location=(?:VARYING_SLOT_|VERT_ATTRIB_|FRAG_RESULT_)?(\w*?)(\d{0,9})\b")
_SECOND_HALVES = ("dualsrc", "high_16bits", "high_dvec2")
_BOOLEAN_SYSTEM_VALUES = ("front_face", "helper_invocation")
_FLOAT_SYSTEM_VALUES = ("coord", "pos", "viewport_scale", "viewport_offset", "barycentric", "tess_level")
_PIXEL_CENTRE = "barycentric_pixel"


def _slot_namer(node: n.Intrinsic) -> Callable[[int], str]:
    """Names the slot at an offset, such as `VAR3`."""
    semantics = node.named("io_semantics") or ""
    found = _SLOT.search(semantics)
    stem, first = found.groups() if found else ("", str(node.number("base") or 0))
    suffix = "".join(f"_{flag}" for flag in _SECOND_HALVES if flag in semantics)
    if first:
        return lambda offset: f"{stem}{int(first) + offset}{suffix}"
    return lambda offset: f"{stem}+{offset}{suffix}" if offset else stem + suffix


class _Slots:
    """The channels that an I/O intrinsic reaches. Its last source is the offset, after any vertex."""

    def __init__(
        self, scope: Scope, node: n.Intrinsic, first_source: int, bit_size: int, channels: list[int]
    ) -> None:
        self._readers = scope.readers(node, max(len(node.sources), first_source + 1))[first_source:]
        self._name = _slot_namer(node)
        space = "uniform" if node.op == "load_uniform" else "out" if "output" in node.op else "in"
        component = node.number("component") or 0
        if not 0 <= component <= MAX_WIDTH - 1 - max(channels, default=0):
            raise Unmodelled("starts past the end of its slot")
        self.letters = [channel_names(MAX_WIDTH)[component + at] for at in channels]
        size = "" if bit_size in (1, 32) or node.dest is None else f" of {bit_size} bits"
        role = Role.OUTPUT if space == "out" else Role.INPUT
        # A shader that reads an output before writing it sees the framebuffer, or another invocation's work.
        unwritten = (lambda _: UNKNOWN) if role is Role.OUTPUT else None
        self.regions = [
            Region((space,), role, scope.port(f"{space} slot", f"{self._name(0)}.{letter}{size}"), unwritten)
            for letter in self.letters
        ]

    def path(self, values: Values) -> Location | Missing:
        *block, offset = indices = [read(values)[0] for read in self._readers]
        return missing_among(indices) or (*block, self._name(offset))


def load_slot(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    bit_size, num_components, _ = scope.result_shape(node)
    is_interpolated = node.op == "load_interpolated_input"
    slots = _Slots(scope, node, int(is_interpolated), bit_size, list(range(num_components)))
    kinds = _result_kinds(scope, node, kind_of_type(node.named("dest_type") or node.named("type")))
    channels = list(zip(slots.regions, slots.letters, kinds, strict=True))
    weights = node.sources[0]
    read_weights, weight_bits = scope.reader(weights), scope.shape(weights.name).bit_size
    producer = scope.producers[weights.name]
    at_centre = not is_interpolated or (
        isinstance(producer, n.Intrinsic) and producer.op.endswith(_PIXEL_CENTRE)
    )

    def step(run: Invocation, values: Values) -> Vector:
        path = slots.path(values)
        if isinstance(path, Missing):
            return (path,) * num_components
        if at_centre or (weights := read_weights(values)) == _centre(run, weight_bits):
            return tuple(
                [run.read(region, (*path, letter), kind, bit_size) for region, letter, kind in channels]
            )
        if missing := missing_among(weights):
            return (missing,) * num_components
        phase = run.world.phase(zip("ijk", numbers_of(weights, "float", weight_bits), strict=False))
        return tuple(
            [
                run.world.sample(region.port, ("in", *path, "off_centre", letter), phase, "float", bit_size)
                for region, letter, _ in channels
            ]
        )

    return step


def _centre(run: Invocation, bit_size: int) -> Vector:
    port = Port("system value", _PIXEL_CENTRE)
    return tuple([run.world.read(port, (_PIXEL_CENTRE, letter), "float", bit_size) for letter in "xy"])


def store_slot(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    (value,), source = scope.readers(node, 1), node.sources[0]
    bit_size, written = scope.shape(source.name).bit_size, write_mask(node, scope.num_components(source))
    slots = _Slots(scope, node, 1, bit_size, written)
    kind = kind_of_type(node.named("src_type") or node.named("type")) or "float"

    def step(run: Invocation, values: Values) -> Vector:
        path, channels = slots.path(values), value(values)
        if isinstance(path, Missing):
            raise Stop.lacking(path, "the slot that is written")
        for at, region, letter in zip(written, slots.regions, slots.letters, strict=True):
            run.write((*path, letter), Cell(channels[at], bit_size, kind, row, region))
        return ()

    return step


def _result_kinds(scope: Scope, node: n.Intrinsic, default: Kind | None) -> list[Kind]:
    return scope.kinds(node.dest.name, default) if node.dest else []


def load_system_value(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    """Any load without sources. Its indices are part of what it asks for, but for the interpolation mode."""
    bit_size, num_components, _ = scope.result_shape(node)
    name = node.op.removeprefix("load_")
    details = tuple(f"{key}_{value}" for key, value in node.indices if key != "interp_mode")
    port = scope.port("system value", " ".join((name, *details)))
    kinds: list[Kind] = ["index" if kind == "int" else kind for kind in _result_kinds(scope, node, "index")]
    if name in _BOOLEAN_SYSTEM_VALUES:
        kinds = ["bool"] * num_components
    elif any(word in name for word in _FLOAT_SYSTEM_VALUES) and name != "pixel_coord":
        kinds = ["float"] * num_components
    channels = list(zip(channel_paths(num_components), kinds, strict=True))
    if (
        name in ("workgroup_size", "local_group_size")
        and len(size := _workgroup_size(scope)) == num_components
    ):
        return lambda _run, _values: tuple([count & mask(bit_size) for count in size])
    limits = _workgroup_size(scope) if name == "local_invocation_id" else []

    def step(run: Invocation, _: Values) -> Vector:
        found = [run.world.read(port, (name, *details, *path), kind, bit_size) for path, kind in channels]
        for at, limit in enumerate(limits[:num_components]):
            if isinstance(word := found[at], int):
                found[at] = word % limit
        return tuple(found)

    return step


def load_numbered_value(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    """A system value of one texture, sampler or sample, whose number is the source."""
    (which,), (bit_size, num_components, _) = scope.readers(node, 1), scope.result_shape(node)
    name = node.op.removeprefix("load_")
    port = scope.port("system value", name)

    def step(run: Invocation, values: Values) -> Vector:
        if missing := missing_among(number := which(values)):
            return (missing,) * num_components
        places = [(name, *number, *path) for path in channel_paths(num_components)]
        return tuple([run.world.read(port, place, "float", bit_size) for place in places])

    return step


def _workgroup_size(scope: Scope) -> list[int]:
    header = scope.unit.shader.header
    printed = header.get("workgroup_size") or header.get("workgroup-size") or ""
    sizes = [int(size) for size in re.findall(r"\d{1,9}", printed)]
    return sizes if all(sizes) and "variable" not in printed else []


def load_barycentric_at(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    (where,), (bit_size, num_components, _) = scope.readers(node, 1), scope.result_shape(node)
    name, source_bits = node.op.removeprefix("load_"), scope.shape(node.sources[0].name).bit_size
    port = scope.port("system value", name)

    def step(run: Invocation, values: Values) -> Vector:
        if missing := missing_among(operands := where(values)):
            return (missing,) * num_components
        numbers = numbers_of(operands, "float" if name.endswith("offset") else "int", source_bits)
        phase = run.world.phase(zip("xy", numbers, strict=False))
        return tuple(
            [
                run.world.sample(port, (name, *path), phase, "float", bit_size)
                for path in channel_paths(num_components)
            ]
        )

    return step
