"""An ALU instruction together with its signature and the size of what it writes."""

from typing import NamedTuple

from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.validate.operands import WIDTHS


class Operation(NamedTuple):
    node: n.Alu
    opcode: Opcode
    bit_size: int  # 0 for a register that the text does not declare
    num_components: int  # the number of channels written

    @property
    def op(self) -> str:
        return self.node.op

    def channels(self, nth: int) -> tuple[int, ...]:
        """Those that the `nth` source reads, in order."""
        return self.node.sources[nth].swizzle or tuple(
            range(self.opcode.input_sizes[nth] or self.num_components)
        )

    def source(self, nth: int) -> n.Source:
        """With its swizzle spelt out."""
        return self.node.sources[nth]._replace(swizzle=self.channels(nth))

    def channel(self, nth: int, at: int) -> n.Source:
        """What the `nth` source gives to one channel. A source of fixed size 1 gives the same to all."""
        channels = self.channels(nth)
        return self.node.sources[nth]._replace(swizzle=(channels[at if len(channels) > 1 else 0],))


def is_per_channel(opcode: Opcode) -> bool:
    return not opcode.output_size and all(size < 2 for size in opcode.input_sizes)


def operation_of(node: n.Node, opinfo: OpInfo, register: DefInfo | None = None) -> Operation | None:
    """None unless it is a known opcode whose sources fit it. `register` is the one it writes, if any."""
    if not isinstance(node, n.Alu) or (opcode := opinfo.opcode(node.op)) is None:
        return None
    if len(opcode.input_sizes) != len(node.sources):
        fitting = (each for each in opinfo.opcodes(node.op) if len(each.input_sizes) == len(node.sources))
        if (opcode := next(fitting, None)) is None:
            return None
    if isinstance(node.dest, n.Def):
        bit_size, num_components = node.dest.bit_size, node.dest.num_components
    elif register:
        bit_size, num_components = register.bit_size, len(node.dest.mask or ()) or register.num_components
    else:
        swizzle = node.sources[0].swizzle if is_per_channel(opcode) else None
        bit_size, num_components = 0, len(node.dest.mask or swizzle or (0,))
    # The old dialect prints one channel for the source of a Vivante pair.
    also_fits = 1 if node.op in VIVANTE_PAIRS and num_components == 2 else 0
    for source, size in zip(node.sources, opcode.input_sizes, strict=True):
        if source.swizzle and len(source.swizzle) not in (size or num_components, also_fits):
            return None
    return Operation(node, opcode, bit_size, num_components) if 0 < num_components <= max(WIDTHS) else None
