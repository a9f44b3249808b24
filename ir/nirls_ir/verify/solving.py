"""Works backwards from the number that an operand should have to an input that gives it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from nirls_ir.constants import as_signed
from nirls_ir.run.channels import FLOATS
from nirls_ir.run.interpreter import Executed, Outcome
from nirls_ir.run.meaning.floats import divide
from nirls_ir.run.numbers import spell_number, to_bits
from nirls_ir.run.program import Program
from nirls_ir.run.world import World, spell_location
from nirls_ir.syntax import nodes as n

_Inverse = Callable[..., Any]
"""From the result that is wanted and the present operands, to what one operand must be."""

_INVERSES: dict[str, tuple[_Inverse, ...]] = {
    **{f"{kind}add": (lambda result, _, b: result - b, lambda result, a, _: result - a) for kind in "fi"},
    **{f"{kind}sub": (lambda result, _, b: result + b, lambda result, a, _: a - result) for kind in "fi"},
    **{f"{kind}neg": (lambda result, _: -result,) for kind in "fi"},
    **{
        op: (lambda result, _: result,) for op in ("fabs", "iabs", "fsat", "f2f16", "f2fmp", "f2f32", "f2f64")
    },
    "fmul": (lambda result, _, b: divide(result, b), lambda result, a, _: divide(result, a)),
    "ffma": (
        lambda result, _, b, c: divide(result - c, b),
        lambda result, a, _, c: divide(result - c, a),
        lambda result, a, b, _: result - a * b,
    ),
}
_MAX_GOALS = 32
"""How far back it looks."""


class Operand(NamedTuple):
    """One channel, as an instruction read it."""

    word: int
    bit_size: int
    is_float: bool

    @property
    def number(self) -> Any:
        return (
            FLOATS[self.bit_size].decode(self.word) if self.is_float else as_signed(self.word, self.bit_size)
        )


class Solver:
    """For one traced run. Values are followed by their bits, so copies and memory need no handling."""

    def __init__(self, program: Program, outcome: Outcome, world: World) -> None:
        self._program = program
        self.first_runs = {executed.row: executed for executed in reversed(outcome.trace)}
        self._makers = {
            word: (executed, channel)
            for executed in reversed(outcome.trace)
            for channel, word in enumerate(executed.result)
            if type(word) is int
        }
        self._inputs: defaultdict[Operand, list[str]] = defaultdict(list)
        for location, number in world.answers.items():
            # A boolean may be only true or false.
            for bit_size in (
                () if isinstance(number, bool) else FLOATS if type(number) is float else (8, *FLOATS)
            ):
                operand = Operand(to_bits(number, bit_size), bit_size, type(number) is float)
                self._inputs[operand].append(spell_location(location))

    def operands(self, executed: Executed, is_float: bool) -> list[tuple[Operand, ...]]:
        """Of an ALU instruction, for each channel that has them all."""
        scope = self._program.routine_at(executed.row).scope
        node = scope.nodes[executed.row]
        if not isinstance(node, n.Alu) or executed.row in self._program.unmodelled:
            return []
        sizes = [scope.shape(source.name).bit_size for source in node.sources]
        if len(executed.operands) != len(sizes):  # a register is indexed
            return []
        sources = [
            [whole[at] for at in source.swizzle or range(len(whole)) if at < len(whole)]
            for source, whole in zip(node.sources, executed.operands, strict=False)
        ]
        return [
            tuple(Operand(word, bit_size, is_float) for word, bit_size in zip(words, sizes, strict=True))
            if all(type(word) is int for word in words)
            else ()
            for words in zip(*sources, strict=False)
        ]

    def settings(self, operand: Operand, wanted: float) -> dict[str, str]:
        """Inputs that are likely to give the operand that number; none if it finds no way."""
        goals = [(operand, wanted)]
        for each, number in goals:
            if names := self._inputs.get(each):
                return dict.fromkeys(names, spell_number(number))
            if len(goals) < _MAX_GOALS:
                goals += self._earlier_goals(each, number)
        return {}

    def _earlier_goals(self, result: Operand, wanted: float) -> Iterator[tuple[Operand, float]]:
        if result.word not in self._makers:
            return
        executed, channel = self._makers[result.word]
        op = getattr(self._program.shader.lines[executed.row].template.node, "op", "")
        if op not in _INVERSES or op.startswith("f") != result.is_float:
            return
        for operands in self.operands(executed, result.is_float)[channel : channel + 1]:
            for operand, inverse in zip(operands, _INVERSES[op], strict=False):
                number = inverse(wanted, *[each.number for each in operands])
                if math.isfinite(number) or math.isnan(wanted):
                    yield operand, number
