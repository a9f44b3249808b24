"""One channel of an ALU opcode, at one size and under one set of controls."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from nirls_ir.opinfo.float_traits import float_traits
from nirls_ir.opinfo.signatures import AluType, Opcode
from nirls_ir.opinfo.versions import Version
from nirls_ir.semantics.definition import DEFAULT_MODE, FloatMode
from nirls_ir.semantics.evaluate import Kernel, Lanes, kernel, stack

NO_CONTROLS: frozenset[str] = frozenset()
WRAP_FLAGS = frozenset({"nsw", "nuw"})


class Operation:
    """It takes the channels of its sources as one flat list of operands."""

    def __init__(
        self,
        opcode: Opcode,
        bit_size: int,
        compute: Kernel,
        controls: frozenset[str],
        channel: int,
        mode: FloatMode,
        version: Version | None,
    ) -> None:
        self.opcode, self.bit_size, self.mode, self.version = opcode, bit_size, mode, version
        self.name = opcode.name
        self.kernel = compute
        self.controls = controls  # float controls, and `nsw` or `nuw`
        self.channel = channel
        self.result = AluType(opcode.output_type.base, opcode.output_type.bit_size or bit_size)
        widths = [size or 1 for size in opcode.input_sizes]
        self.operands = [
            AluType(type_.base, type_.bit_size or bit_size)
            for type_, width in zip(opcode.input_types, widths, strict=True)
            for _ in range(width)
        ]
        self.operand_sizes = [type_.bit_size for type_ in self.operands]
        self.sources = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        self.is_float = has_floats(opcode)
        self.float_traits = float_traits(opcode.name)
        self.is_commutative = opcode.is_commutative and max(widths) == 1
        self._takes_scalars = max(widths) == 1
        self.is_per_channel = not (opcode.output_size or any(opcode.input_sizes))

    def __call__(self, operands: Sequence[Lanes]) -> Lanes:
        sources = operands if self._takes_scalars else [stacked(operands[each]) for each in self.sources]
        result = self.kernel(*sources)
        if self.is_per_channel or len(result.bits) == 1:
            return result
        row = slice(self.channel, self.channel + 1)
        return Lanes(result.bits[row], None if result.undefined is None else result.undefined[row])


def has_floats(opcode: Opcode) -> bool:
    return any(type_.base == "float" for type_ in (*opcode.input_types, opcode.output_type))


def operations(
    opcode: Opcode,
    bit_size: int,
    version: Version | None,
    controls: frozenset[str] = NO_CONTROLS,
    mode: FloatMode = DEFAULT_MODE,
) -> tuple[Operation, ...]:
    """One for each channel of a result of fixed size, or else one for all. None if it is not modelled."""
    # Releases describe an opcode differently, yet equal work must give the same object.
    properties = ("commutative",) if opcode.is_commutative else ()
    return _operations(
        opcode._replace(properties=properties, float_controls=None), bit_size, version, controls, mode
    )


@cache
def _operations(
    opcode: Opcode, bit_size: int, version: Version | None, controls: frozenset[str], mode: FloatMode
) -> tuple[Operation, ...]:
    compute = kernel(opcode, bit_size, mode, version)
    if compute is None:
        return ()
    return tuple(
        Operation(opcode, bit_size, compute, controls, at, mode, version)
        for at in range(opcode.output_size or 1)
    )


def stacked(channels: Sequence[Lanes]) -> Lanes:
    bits = stack([each.bits for each in channels])
    undefined = None
    for channel, each in enumerate(channels):
        if each.undefined is not None:
            undefined = np.zeros(bits.shape, bool) if undefined is None else undefined
            undefined[channel] = each.undefined[0]
    return Lanes(bits, undefined)
