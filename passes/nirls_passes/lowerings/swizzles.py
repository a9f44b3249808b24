"""Takes out the swizzles that Bifrost cannot encode, each by the cheapest means."""

from collections.abc import Hashable, Sequence

from nirls_ir.memo import Memo
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes import bifrost, opcodes
from nirls_passes.builder import Builder
from nirls_passes.lowering import Lowering
from nirls_passes.operation import Operation, is_per_channel, operation_of
from nirls_passes.predicates import objections
from nirls_passes.targets import Target

_ZERO_THE_UPPER_HALF = ("frcp", "frsq")

Likeness = dict[str, Sequence[Hashable]]
"""For a value, a label for each channel. Channels with one label are equal."""


class Swizzles(Lowering):
    def __init__(self, shader: ParsedShader, opinfo: OpInfo, target: Target, flagged: list[int]) -> None:
        super().__init__(shader, opinfo, target, flagged)
        self._likeness: Memo[ParsedFunction, Likeness] = Memo(lambda function: _likeness(function, opinfo), 1)

    def rewrite(self, b: Builder) -> None:
        operation = b.operation()
        node, sources = operation.node, list(operation.node.sources)
        moves: dict[n.Source, n.Source] = {}
        for _, objection in objections(self.shader, self.opinfo, self.target, [b.row]):
            nth = objection.nth
            source = operation.source(nth)
            bare = source._replace(negate=False, absolute=False)
            fixed = moves.get(bare) or _folded(b, operation, nth) or self._dropped(b, bare)
            if fixed is None and self._moved_after_clamp(b, operation):
                return
            moves[bare] = fixed = fixed or b.alu("mov", 16, len(operation.channels(nth)), bare)
            sources[nth] = fixed._replace(negate=source.negate, absolute=source.absolute)
        b.finish(node.op, *sources, like=node)

    def _dropped(self, b: Builder, source: n.Source) -> n.Source | None:
        """The register as it lies, if it holds the same as the swizzle would pick."""
        labels, channels = self._likeness[b.function].get(source.name, ()), source.swizzle or ()
        in_order = _register_of(channels[0])[: len(channels)]
        if max(*channels, *in_order) < len(labels) and all(
            labels[picked] == labels[lying] for picked, lying in zip(channels, in_order, strict=True)
        ):
            return source._replace(swizzle=in_order)
        return None

    def _moved_after_clamp(self, b: Builder, operation: Operation) -> bool:
        """Clamp the register as it lies, and swizzle the result, so that the clamp can join its producer."""
        channels = operation.channels(0)
        if operation.op not in bifrost.CLAMPS or bifrost.movement(channels) == bifrost.TWO_REGISTERS:
            return False
        halves = tuple(channel % 2 for channel in channels)
        in_order = _register_of(channels[0])[: max(halves) + 1]
        if in_order[1:] and not self.target.allows_16bit_pair(operation.op):
            return False
        whole = operation.source(0)._replace(swizzle=in_order)
        clamped = b.alu(operation.op, 16, len(in_order), whole, like=operation.node)
        b.finish("mov", clamped._replace(swizzle=halves))
        return True


def _register_of(channel: int) -> tuple[int, ...]:
    return channel & ~1, channel | 1


def _folded(b: Builder, operation: Operation, nth: int) -> n.Source | None:
    """The old constant stays: a deref may use it as an index without naming it."""
    def_info = b.def_info(operation.node.sources[nth].name)
    if def_info is None or def_info.kind != "constant":
        return None
    values = tuple(def_info.values[channel] for channel in operation.channels(nth))
    return b.constant(16, values, operation.opcode.input_types[nth].base)


def _likeness(function: ParsedFunction, opinfo: OpInfo) -> Likeness:
    """One sweep is enough, since only phis use values from further down, and they are never alike."""
    likeness: Likeness = {}

    def label(source: n.Source) -> Hashable:
        """Of a source that reads one channel."""
        (channel,), labels = source.swizzle or (0,), likeness.get(source.name, ())
        return source._replace(swizzle=None), labels[channel] if channel < len(labels) else channel

    for line in map(function.lines.__getitem__, function.rows):
        def_info, name = line.def_info, line.defines
        if def_info is None or name is None or def_info.num_components < 2:
            continue
        if def_info.kind == "constant":
            likeness[name] = def_info.values
        elif def_info.bit_size == 16 and (operation := operation_of(line.node, opinfo)):
            sources = range(len(operation.node.sources))
            if operation.op in opcodes.VECTORS:
                keys = [label(operation.channel(nth, 0)) for nth in sources]
            elif is_per_channel(operation.opcode) and operation.op not in _ZERO_THE_UPPER_HALF:
                keys = [
                    tuple(label(operation.channel(nth, at)) for nth in sources)
                    for at in range(def_info.num_components)
                ]
            else:
                continue
            likeness[name] = [keys.index(key) for key in keys]
    return likeness
