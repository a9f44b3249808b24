"""What is known about a function while its instructions are turned into steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.run.channels import UNDEFINED, UNKNOWN, Missing
from nirls_ir.run.invocation import Region, Stop, Values, Vector
from nirls_ir.run.layouts import layout
from nirls_ir.run.meaning.kernels import Kernel
from nirls_ir.run.numbers import Kind, kind_of_type
from nirls_ir.run.usage import Kinds, infer_kinds, passes_through
from nirls_ir.run.world import Port
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

Reader = Callable[[Values], Vector]
Adapter = Callable[[int, n.Alu, Opcode, int, Kernel], Kernel]
"""May replace the kernel of the ALU instruction at a row. It also gets the instruction's size in bits."""

MAX_WIDTH = 16
MAX_REGISTER_LENGTH = 1 << 14


class Unmodelled(Exception):
    """The instruction is invalid, or has no meaning that nirls knows. The message completes "it …"."""


class Shape(NamedTuple):
    bit_size: int
    num_components: int
    length: int = 0
    """Of a register array."""

    @property
    def is_sound(self) -> bool:
        return (
            1 <= self.bit_size <= 64
            and 1 <= self.num_components <= MAX_WIDTH
            and 0 <= self.length <= MAX_REGISTER_LENGTH
        )

    def filled(self, missing: Missing) -> Vector:
        return (missing,) * (self.num_components * max(self.length, 1))


class Unit:
    """What the functions of a shader share."""

    def __init__(self, shader: ParsedShader, opinfo: OpInfo, adapter: Adapter | None) -> None:
        self.shader = shader
        self.opinfo = opinfo
        self.adapter = adapter
        self.regions: dict[int, Region] = {}
        """The variables, by the row of their declaration."""
        self.variable_names: set[str] = set()
        self.accesses: list[tuple[int, Port]] = []
        """Each use of the interface, with its row."""

    @cached_property
    def flushed_sizes(self) -> frozenset[int]:
        """The float sizes at which the header turns denormals into zero."""
        try:
            mode = int(self.shader.header.get("float_controls_execution_mode", "0"), 16)
        except ValueError:
            return frozenset()
        # Mesa 25 has these flags from bit 12 and Mesa 26 from bit 3, where 25 has others.
        if mode >> 12:
            mode >>= 9
        elif not (self.opinfo.pinned and (add := self.opinfo.opcode("fadd")) and add.float_controls):
            return frozenset()
        return frozenset(bit_size for at, bit_size in enumerate((16, 32, 64), 3) if mode >> at & 1)


class Scope:
    def __init__(self, unit: Unit, function: ParsedFunction, rows: Iterable[int] | None = None) -> None:
        """With `rows`, it knows only those lines of the function."""
        self.unit = unit
        self.function = function
        self.row = 0
        """Of the instruction that is being turned into a step."""
        self.nodes = {row: function.lines[row].node for row in rows or function.rows}
        self.shapes: dict[str, Shape] = {}
        self.producers: dict[str, n.Node] = {}
        self.initial_values: Values = {}
        for node in [*map(self._outer_node, unit.shader.globals.values()), *self.nodes.values()]:
            if isinstance(node, n.RegisterDecl):
                self._define(
                    node.name, Shape(node.bit_size, node.num_components, node.length), node, UNDEFINED
                )
            for dest in _dests(node):
                self._define(dest.name, Shape(dest.bit_size, dest.num_components), node, UNKNOWN)

    def _outer_node(self, row: int) -> n.Node:
        return self.unit.shader.lines[row].node

    def _define(self, name: str, shape: Shape, node: n.Node, missing: Missing) -> None:
        if shape.is_sound and name not in self.shapes:
            self.shapes[name], self.producers[name] = shape, node
            self.initial_values[name] = shape.filled(missing)

    @cached_property
    def _kinds(self) -> Kinds:
        widths = {name: shape.num_components for name, shape in self.shapes.items()}
        return infer_kinds(list(self.nodes.values()), widths, self.unit.opinfo)

    @cached_property
    def zero_extends(self) -> bool:
        return any(isinstance(node, n.Alu) and node.op.startswith("u2u") for node in self.nodes.values())

    def kinds(self, name: str, default: Kind | None = None) -> list[Kind]:
        """For each channel of a value."""
        return [
            self._kinds.get((name, at), default or "float") for at in range(self.shape(name).num_components)
        ]

    def display_kinds(self, name: str) -> list[Kind]:
        """Like `kinds`, but what made the value counts for more than what uses it."""
        producer = self.producers.get(name)
        kind = None
        if isinstance(producer, n.Alu) and (opcode := self.unit.opinfo.opcode(producer.op)):
            is_copy = passes_through(opcode, len(opcode.input_types) - 1)
            kind = None if is_copy else kind_of_type(opcode.output_type.base)
        elif isinstance(producer, n.Texture):
            kind = kind_of_type(producer.type)
        elif isinstance(producer, n.Intrinsic) and producer.op == "load_deref" and producer.sources:
            deref = self.producers.get(producer.sources[0].name)
            pointee = layout(deref.type) if isinstance(deref, n.Deref) else None
            kind = pointee.kind if pointee else None
        elif isinstance(producer, n.Intrinsic):
            return self.kinds(name, kind_of_type(producer.named("dest_type")) or "int")
        return [kind] * self.shape(name).num_components if kind else self.kinds(name, "int")

    def port(self, space: str, name: str = "") -> Port:
        """Note that the current instruction uses a part of the interface."""
        port = Port(space, name)
        self.unit.accesses.append((self.row, port))
        return port

    def shape(self, name: str) -> Shape:
        if name not in self.shapes:
            raise Unmodelled(f"needs {name}, which has no sound definition")
        return self.shapes[name]

    def result_shape(self, node: n.Instruction) -> Shape:
        if node.dest is None:
            raise Unmodelled("lacks its result")
        shape = self.shape(node.dest.name)
        if isinstance(node.dest, n.Def) and shape[:2] != (node.dest.bit_size, node.dest.num_components):
            raise Unmodelled(f"defines {node.dest.name} a second time")
        return shape

    def num_components(self, source: n.Source) -> int:
        return len(source.swizzle) if source.swizzle else self.shape(source.name).num_components

    def constant(self, source: n.Source) -> int | None:
        producer = self.producers.get(source.name)
        return producer.values[0] if isinstance(producer, n.Constant) else None

    def reader(self, source: n.Source) -> Reader:
        """Gives a source's channels through its swizzle, without modifiers."""
        name, shape, swizzle = source.name, self.shape(source.name), source.swizzle
        whole: Reader = self._element_reader(source) if shape.length else itemgetter(name)
        if swizzle is None:
            return whole
        if max(swizzle) >= shape.num_components:
            raise Unmodelled(f"reads a channel that {name} does not have")
        pick = itemgetter(*swizzle) if len(swizzle) > 1 else itemgetter(slice(swizzle[0], swizzle[0] + 1))
        return lambda values: pick(whole(values))

    def readers(self, node: n.Intrinsic, count: int) -> list[Reader]:
        if len(node.sources) < count:
            raise Unmodelled("has too few sources")
        return [self.reader(source) for source in node.sources[:count]]

    def _element_reader(self, source: n.Source) -> Reader:
        shape, index = self.shape(source.name), self.element_index(source.element)
        return lambda values: read_element(values[source.name], shape, index(values))

    def element_index(self, element: n.Element | None) -> Callable[[Values], int | Missing]:
        offset, indirect = element or (0, None)
        if indirect is None:
            return lambda _: offset
        read = self.reader(n.Source(indirect))
        return lambda values: add_index(offset, read(values)[0])


def add_index(base: int, index: object) -> int | Missing:
    if type(index) is int:
        return base + index
    return UNDEFINED if index is UNDEFINED else UNKNOWN


def read_element(register: Vector, shape: Shape, index: int | Missing) -> Vector:
    if isinstance(index, Missing):
        return (index,) * shape.num_components
    return (
        register[index * shape.num_components : (index + 1) * shape.num_components]
        or (UNDEFINED,) * shape.num_components
    )


def with_element(register: Vector, shape: Shape, index: int | Missing, channels: dict[int, object]) -> Vector:
    """A register after a write."""
    if isinstance(index, Missing) or not 0 <= index < max(shape.length, 1):
        raise Stop.lacking(index if isinstance(index, Missing) else UNDEFINED, "the element that is written")
    written = list(register)
    for at, channel in channels.items():
        written[index * shape.num_components + at] = channel
    return tuple(written)


def write_mask(node: n.Intrinsic, num_components: int) -> list[int]:
    printed = node.named("write_mask")
    if printed is None:
        return list(range(num_components))
    channels = [n.CHANNELS.get(letter, num_components) for letter in printed]
    if any(channel >= num_components for channel in channels):
        raise Unmodelled("writes a channel that its value does not have")
    return channels


def _dests(node: n.Node) -> list[n.Def]:
    dests = (
        [dest for dest, _ in node.copies]
        if isinstance(node, n.ParallelCopy)
        else [getattr(node, "dest", None)]
    )
    return [dest for dest in dests if isinstance(dest, n.Def)]
