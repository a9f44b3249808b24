"""Splits an ALU operation into one instruction for each channel."""

from nirls_ir.syntax import nodes as n
from nirls_passes import opcodes
from nirls_passes.builder import Builder
from nirls_passes.lowering import Lowering
from nirls_passes.operation import Operation


class Scalarise(Lowering):
    def rewrite(self, b: Builder) -> None:
        operation = b.operation()
        node, op = operation.node, operation.op
        if op in opcodes.REDUCTIONS:
            _reduce(b, operation)
        elif op == "pack_half_2x16":
            _finish_scalar(
                b, operation, "pack_half_2x16_split", operation.channel(0, 0), operation.channel(0, 1)
            )
        elif op == "unpack_half_2x16":
            halves = [f"{op}_split_{'xy'[at > 0]}" for at in getattr(node.dest, "mask", None) or (0, 1)]
            _gather(b, operation, [b.alu(half, 32, 1, operation.source(0), like=node) for half in halves])
        elif op in opcodes.SPLITTABLE_PACKS:
            _pack_integers(b, operation)
        else:
            each_channel = (_sources_at(operation, at) for at in range(operation.num_components))
            _gather(
                b, operation, [b.alu(op, operation.bit_size, 1, *each, like=node) for each in each_channel]
            )


def _sources_at(operation: Operation, at: int) -> list[n.Source]:
    return [operation.channel(nth, at) for nth in range(len(operation.node.sources))]


def _reduce(b: Builder, operation: Operation) -> None:
    """From the first channel to the last, which is the order that an exact one must keep."""
    each, join = opcodes.REDUCTIONS[operation.op]
    bit_size, inner = operation.bit_size, operation.node._replace(flags=())  # saturate only the whole
    terms = [
        b.alu(each, bit_size, 1, *_sources_at(operation, at), like=inner)
        if each
        else operation.channel(0, at)
        for at in range(operation.opcode.input_sizes[0])
    ]
    if operation.op in opcodes.HOMOGENEOUS_DOTS:
        terms.append(operation.channel(1, 3))
    _join(b, operation, join, terms)


def _pack_integers(b: Builder, operation: Operation) -> None:
    count = operation.opcode.input_sizes[0]
    size, lowest = 32 // count, b.constant(32, (0,), "uint")
    fields = [b.alu(f"extract_u{size}", 32, 1, operation.channel(0, at), lowest) for at in range(count)]
    for at in range(1, count):
        fields[at] = b.alu("ishl", 32, 1, fields[at], b.constant(32, (at * size,), "uint"))
    _join(b, operation, "ior", fields)


def _join(b: Builder, operation: Operation, op: str, terms: list[n.Source]) -> None:
    total = terms[0]
    for term in terms[1:-1]:
        total = b.alu(op, operation.bit_size, 1, total, term, like=operation.node._replace(flags=()))
    _finish_scalar(b, operation, op, total, terms[-1])


def _finish_scalar(b: Builder, operation: Operation, op: str, *sources: n.Source) -> None:
    """The one result goes to every written channel, as a replicated dot product has it."""
    if operation.num_components == 1:
        b.finish(op, *sources, like=operation.node)
    else:
        _gather(
            b,
            operation,
            [b.alu(op, operation.bit_size, 1, *sources, like=operation.node)] * operation.num_components,
        )


def _gather(b: Builder, operation: Operation, channels: list[n.Source]) -> None:
    """A register is written only here, so an instruction that also reads it sees its old value throughout."""
    dest = operation.node.dest
    if isinstance(dest, n.Register) and dest.mask:
        # A mask picks from a vector as wide as the register. What stands in the gaps is not written.
        written, register = dict(zip(dest.mask, channels, strict=True)), b.def_info(dest.name)
        channels = [written.get(at, channels[0]) for at in range(register.num_components if register else 0)]
    b.finish(f"vec{len(channels)}" if channels[1:] else "mov", *channels)
