"""Memory that is addressed in bytes. It is kept in 32-bit words, so that accesses of any size agree."""

from collections.abc import Callable
from typing import NamedTuple

from nirls_ir.run.channels import UNDEFINED, Channel, Missing, mask, missing_among
from nirls_ir.run.invocation import Cell, Invocation, Region, Role, Step, Stop, Values, Vector
from nirls_ir.run.numbers import Kind
from nirls_ir.run.scope import Scope, Unmodelled, write_mask
from nirls_ir.run.world import scramble
from nirls_ir.syntax import nodes as n


class Space(NamedTuple):
    name: str
    role: Role
    has_buffers: bool = False
    """Whether a source before the offset says which buffer."""


SPACES = {
    "ubo": Space("ubo", Role.INPUT, has_buffers=True),
    "ubo_vec4": Space("ubo", Role.INPUT, has_buffers=True),
    "ssbo": Space("ssbo", Role.MEMORY, has_buffers=True),
    "push_constant": Space("push_constant", Role.INPUT),
    "kernel_input": Space("kernel_input", Role.INPUT),
    "shared": Space("shared", Role.MEMORY),
    "task_payload": Space("task_payload", Role.MEMORY),
    "global": Space("global", Role.MEMORY),
    "global_constant": Space("global", Role.MEMORY),
    "scratch": Space("scratch", Role.LOCAL),
}

Address = Callable[[Values], tuple[Region, int] | Missing]


def address_reader(
    scope: Scope, node: n.Intrinsic, space_name: str, first_source: int, bit_size: int
) -> Address:
    space = SPACES[space_name]
    *buffer, offset = scope.readers(node, first_source + 1 + space.has_buffers)[first_source:]
    # Lowering loose uniforms to a buffer moves every other buffer up by one.
    is_shifted = space.name == "ubo" and "&uniform_0" in scope.unit.shader.globals
    port = scope.port(f"{space.name} bytes", "after the default block" if is_shifted else "")
    base, scale = node.number("base") or 0, 1 << min(max(node.number("offset_shift") or 0, 0), 8)
    if space_name == "ubo_vec4":
        base, scale = 16 * base + (node.number("component") or 0) * bit_size // 8, 16
    address_mask = mask(scope.shape(node.sources[first_source + space.has_buffers].name).bit_size)

    def read(values: Values) -> tuple[Region, int] | Missing:
        which, at = buffer[0](values) if buffer else (), offset(values)[0]
        if missing := missing_among((*which, at)):
            return missing
        name = space.name + "_".join(map(str, which))
        return Region((name,), space.role, port), base + at * scale & address_mask

    return read


def read_bytes(run: Invocation, region: Region, at: int, kind: Kind, bit_size: int) -> Channel:
    skipped = at % 4 * 8
    if bit_size == 32 and not skipped:
        return run.read(region, (at,), kind, 32)
    words = [
        run.read(region, (word,), kind, 32) for word in range(at - at % 4, at + max(bit_size // 8, 1), 4)
    ]
    if missing := missing_among(words):
        return missing
    joined = sum(word << 32 * position for position, word in enumerate(words) if isinstance(word, int))
    return int(joined != 0) if bit_size == 1 else joined >> skipped & mask(bit_size)


def write_bytes(run: Invocation, at: int, cell: Cell) -> None:
    channel, bit_size, skipped = cell.channel, cell.bit_size, at % 4 * 8
    if bit_size == 1:
        channel, bit_size = channel and mask(32) if isinstance(channel, int) else channel, 32
    for position, word in enumerate(range(at - at % 4, at + bit_size // 8, 4)):
        covered = mask(bit_size) << skipped >> 32 * position & mask(32)
        old = 0 if covered == mask(32) else run.read(cell.region, (word,), "int", 32)
        old = 0 if old is UNDEFINED else old
        merged: Channel = missing_among((channel, old)) or 0
        if isinstance(channel, int) and isinstance(old, int):
            merged = old & ~covered | channel << skipped >> 32 * position & covered
        run.write(
            (word,), cell._replace(channel=merged, bit_size=32, kind=cell.kind if bit_size == 32 else "int")
        )


def load_buffer(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    bit_size, num_components, _ = scope.result_shape(node)
    address = address_reader(scope, node, node.op.removeprefix("load_"), 0, bit_size)
    kinds = scope.kinds(node.dest.name) if node.dest else []

    def step(run: Invocation, values: Values) -> Vector:
        place = address(values)
        if isinstance(place, Missing):
            return (place,) * num_components
        region, start = place
        return tuple(
            [
                read_bytes(run, region, start + at * _stride(bit_size), kind, bit_size)
                for at, kind in enumerate(kinds)
            ]
        )

    return step


def store_buffer(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    (value,), source = scope.readers(node, 1), node.sources[0]
    bit_size, written = scope.shape(source.name).bit_size, write_mask(node, scope.num_components(source))
    if bit_size % 8 and bit_size != 1:
        raise Unmodelled("stores a value of no whole size")
    address = address_reader(scope, node, node.op.removeprefix("store_"), 1, bit_size)
    kinds = scope.display_kinds(source.name)

    def step(run: Invocation, values: Values) -> Vector:
        place, channels = address(values), value(values)
        if isinstance(place, Missing):
            raise Stop.lacking(place, "the address that is written")
        for at in written:
            write_bytes(
                run,
                place[1] + at * _stride(bit_size),
                Cell(channels[at], bit_size, kinds[at % len(kinds)], row, place[0]),
            )
        return ()

    return step


def _stride(bit_size: int) -> int:
    return bit_size // 8 or 4


def resource_index(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    """A handle that stands for one element of a Vulkan binding. Reindexing adds to it."""
    bit_size, num_components, _ = scope.result_shape(node)
    readers = scope.readers(node, max(len(node.sources), 1))
    binding = f"{node.named('desc_set')} {node.named('binding')}"
    start = scramble(binding, 0) % 0xFFFF << 12 if node.op == "vulkan_resource_index" else 0

    def step(_: Invocation, values: Values) -> Vector:
        terms = [read(values)[0] for read in readers]
        return (missing_among(terms) or start + sum(terms) & mask(bit_size), *[0] * (num_components - 1))

    return step
