"""Turns `fneg` and `ineg` into a subtraction where they feed an addition, and spells out the rest."""

from nirls_ir.constants import float_bits
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.builder import Builder
from nirls_passes.lowering import Lowering
from nirls_passes.operation import Operation
from nirls_passes.targets import Target

_ADDITION_OF = {"fneg": "fadd", "ineg": "iadd"}
_SUBTRACTION_FOR = {"fadd": "fsub", "iadd": "isub"}


class Negations(Lowering):
    def __init__(self, shader: ParsedShader, opinfo: OpInfo, target: Target, flagged: list[int]) -> None:
        super().__init__(shader, opinfo, target, flagged)
        self._fused: dict[int, int] = {}  # an addition's row, and which of its sources it absorbs
        self._unused: set[int] = set()
        negations = [(row, function) for row in flagged if (function := shader.function_at(row))]
        for row, function in negations:
            self._fuse(function, row)
        for row, function in negations:
            # Where the text is cut off, there may be users out of sight.
            if function.is_complete and self._is_absorbed(function, row):
                self._unused.add(row)
        self.rows.update(self._fused)

    def _fuse(self, function: ParsedFunction, row: int) -> None:
        negation = self.shader.lines[row].node
        assert isinstance(negation, n.Alu)
        # A register may hold something else by the time of the addition.
        if any(each.name[0] == "r" for each in (negation.dest, *negation.sources)) or "sat" in negation.flags:
            return
        for user in function.users.get(negation.dest.name, ()):
            node = self.shader.lines[user].node
            if isinstance(node, n.Alu) and node.op == _ADDITION_OF[negation.op]:
                for nth, source in enumerate(node.sources):
                    if source.name == negation.dest.name and not (source.negate or source.absolute):
                        self._fused[user] = max(nth, self._fused.get(user, 0))

    def _is_absorbed(self, function: ParsedFunction, row: int) -> bool:
        """Whether it had uses, and fusing takes them all."""
        lines, name = self.shader.lines, self.shader.lines[row].defines
        users = function.users.get(name or "", ())
        return bool(users) and all(
            user in self._fused
            and lines[user].uses[self._fused[user]] == name
            and lines[user].uses.count(name) == 1
            for user in users
        )

    def rewrite(self, b: Builder) -> None:
        if b.row in self._unused:
            b.remove()
        elif b.row in self._fused:
            _subtract(b, b.operation(), self._fused[b.row])
        else:
            _spell_out(b, b.operation())


def _subtract(b: Builder, addition: Operation, nth: int) -> None:
    node = addition.node
    negation = b.operation(b.function.definitions[node.sources[nth].name])
    inner = negation.channels(0)
    subtrahend = negation.source(0)._replace(swizzle=tuple(inner[at] for at in addition.channels(nth)))
    # That `a + -b` does not wrap says nothing of `a - b`.
    like = node._replace(flags=tuple(flag for flag in node.flags if flag == "sat"))
    b.finish(_SUBTRACTION_FOR[node.op], node.sources[1 - nth], subtrahend, like=like)


def _spell_out(b: Builder, negation: Operation) -> None:
    node, bit_size, num_components = negation.node, negation.bit_size, negation.num_components

    def splat(value: int, base: str) -> n.Source:
        if isinstance(node.dest, n.Register):  # a mask may have a number of channels that no value can have
            return b.constant(bit_size, (value,), base)._replace(swizzle=(0,) * num_components)
        return b.constant(bit_size, (value,) * num_components, base)

    if node.op == "fneg":  # never `0 - x`, which gives +0 for +0
        b.finish("fmul", node.sources[0], splat(float_bits(-1.0, bit_size), "float"), like=node)
    else:
        b.finish("isub", splat(0, "int"), node.sources[0], like=node)
