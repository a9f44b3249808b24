"""Builds a rule's replacement in the place of what its search expression matched."""

from collections.abc import Iterable

from nirls_ir.model.builder import Builder
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.opinfo.indices import PARTS_OF_EXACT
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import Constant, Expression, Value, Variable, constant_bits
from nirls_passes.algebraic.matching import Match
from nirls_passes.cleanups.constant_folding import folded
from nirls_passes.lowering import builder_before

_MOST_CHANNELS = 16
_ADDED_CONTROLS = {
    "preserve_sz": {"sz"},
    "preserve_nan_inf": {"nan", "inf"},
    "preserve_nan_inf_sz": {"nan", "inf", "sz"},
}


def replace(context: Context, match: Match, replacement: Value) -> tuple[Def, list[Instr]]:
    """What the root's users now read, and the new instructions in order. Raises Refusal."""
    root = match.root
    block, before, after = root.block, root.prev, root.next
    assert block
    b = builder_before(root)
    value = _Construction(context, match, b).value(replacement, root.dest.num_components)
    result = _rewrite_uses(context, b, root, value)
    made, instr = [], before.next if before else block.first
    while instr and instr is not after:
        made.append(instr)
        instr = instr.next
    return result, made


def _rewrite_uses(context: Context, b: Builder, root: Alu, value: Src) -> Def:
    ssa = value.ssa
    # A fragment's users may be out of sight, so there the root's name must stay.
    may_go = b.function.is_complete
    is_whole = value.channels == tuple(range(ssa.num_components))
    if is_whole and (may_go or (ssa.parent and ssa.parent is root.prev and ssa.parent.is_new)):
        made = ssa.parent
        b.replace(root, ssa)
        return made.dest if made and made.dest else ssa
    swizzles_directly = may_go and not context.controls.is_before_26
    for use in root.dest.uses if swizzles_directly else ():
        if isinstance(use.parent, Alu):
            use.rewrite(value.swizzled(use.channels))
    if swizzles_directly and not root.dest.uses:
        root.remove()
    else:
        b.replace(root, value)
    return ssa if swizzles_directly else root.dest


class _Construction:
    def __init__(self, context: Context, match: Match, b: Builder) -> None:
        self._context, self._match, self._b = context, match, b
        # Nothing says which new instruction stands for which old one, so each keeps what any of them did.
        kept = (alu.fp_math_ctrl for node, alu in match.instrs.items() if not node.ignores_exact)
        self._controls: frozenset[str] = frozenset().union(*kept)

    def value(self, node: Value, num_components: int) -> Src:
        if isinstance(node, Variable):
            bound = self._match.variables[node.name]
            matched = _padded(bound.channels, _MOST_CHANNELS)
            return bound.ssa.swizzled(
                matched[at] for at in _padded(node.swizzle or range(num_components), num_components)
            )
        bit_size = self._match.bit_sizes.get(node)
        if bit_size is None:
            raise self._b.refusal(f"this text does not show the size that {node} must have")
        if isinstance(node, Constant):
            return self._b.imm([constant_bits(node.value, bit_size)], bit_size).swizzled([0] * num_components)
        channels = range(num_components) if node.channel is None else [node.channel] * num_components
        return self._expression(node, num_components, bit_size).swizzled(channels)

    def _expression(self, node: Expression, num_components: int, bit_size: int) -> Def:
        b, shader = self._b, self._context.shader
        info = node.signature(shader.opinfo, bit_size)
        num_components = info.output_size or max(num_components, (node.channel or 0) + 1)
        sized = zip(node.sources, info.input_sizes, strict=True)
        sources = [self.value(source, size or num_components) for source, size in sized]
        b.fp_math_ctrl = self._controls_of(node)
        ssa = b.alu(info.name, *sources, bit_size=bit_size, num_components=num_components)
        alu = ssa.parent
        # Since Mesa 26, what is constant is folded as it is built.
        is_constant = all(source.constant for source in sources) and not self._context.controls.is_before_26
        if is_constant and isinstance(alu, Alu) and (values := folded(shader, alu)):
            alu.remove()
            return b.imm(values, bit_size)
        return ssa

    def _controls_of(self, node: Expression) -> frozenset[str]:
        controls = self._controls.union(*(_ADDED_CONTROLS.get(flag, ()) for flag in node.flags))
        if node.exact or "exact" in controls or {"no-contract", "no-reassoc"} <= controls:
            controls = controls - PARTS_OF_EXACT | {"exact"}
        elif len(controls & PARTS_OF_EXACT) > 1:  # each of the others implies it
            controls -= {"no-transform"}
        if controls and not self._context.controls.is_before_26:
            self._b.function.style.prints_float_controls = True  # even if no line has shown them yet
        return controls


def _padded(channels: Iterable[int], num_components: int) -> list[int]:
    """A swizzle that is too short goes on with the first channel."""
    return [*channels, *[0] * num_components][:num_components]
