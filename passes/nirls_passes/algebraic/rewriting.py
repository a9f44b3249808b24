"""One run of a list of rules over a shader, in the order in which Mesa's generated passes work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.model.shader import Function
from nirls_passes.algebraic.automaton import CONSTANT_STATE, OTHER_STATE, Automaton, State
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.matching import Match, Pattern, pattern_for
from nirls_passes.algebraic.replacing import replace
from nirls_passes.algebraic.table import ListedRule

Choose = Callable[[ListedRule, Pattern, Alu], Match | None]
"""Gives a match if the rule is to fire at the instruction."""


class Firing(NamedTuple):
    listed: ListedRule
    match: Match
    made: list[Instr]
    users: list[Alu]  # of what it replaced


class Rewriter:
    """A rule that cannot be read, or that has an opcode which the shader's release lacks, never fires."""

    def __init__(self, rules: Iterable[ListedRule]) -> None:
        self.rules = [listed for listed in rules if listed.is_readable]
        self._automaton = Automaton([listed.rule.search for listed in self.rules])

    def run(self, context: Context, choose: Choose) -> Iterator[Firing]:
        """From the last instruction up, so that the largest pattern wins. Raises Refusal.

        The first rule that matches fires. An instruction gets another turn only if a change to its sources
        has changed its state, so what a rule builds mostly waits for the next run.
        """
        for function in context.shader.functions:
            yield from self._run_on(function, context, choose)

    def _run_on(self, function: Function, context: Context, choose: Choose) -> Iterator[Firing]:
        states: dict[Instr | None, State] = {}
        instrs = function.instrs
        for instr in instrs:
            self._update(states, instr)
        worklist = deque(reversed(instrs))
        while worklist:
            alu = worklist.popleft()
            if not (alu.block and isinstance(alu, Alu)):
                continue
            for listed, pattern in self._candidates(context, states[alu]):
                if match := choose(listed, pattern, alu):
                    users = [use.parent for use in alu.dest.uses if isinstance(use.parent, Alu)]
                    result, made = replace(context, match, listed.rule.replace)
                    for instr in made:
                        self._update(states, instr)
                    worklist += self._update_users(states, result)
                    yield Firing(listed, match, made, users)
                    break

    def _candidates(self, context: Context, state: State) -> Iterator[tuple[ListedRule, Pattern]]:
        for position in self._automaton.candidates[state]:
            listed, pattern = self.rules[position], None
            with suppress(RuleError):
                pattern = pattern_for(listed.rule.search, listed.rule.replace, context.shader.opinfo)
            if pattern:
                yield listed, pattern

    def _update(self, states: dict[Instr | None, State], instr: Instr) -> bool:
        """Whether its state changes."""
        if isinstance(instr, Alu):
            sources = tuple([states.get(src.ssa.parent, OTHER_STATE) for src in instr.srcs])
            state = self._automaton.state(instr, sources)
        else:
            state = CONSTANT_STATE if instr.values else OTHER_STATE
        before, states[instr] = states.get(instr), state
        return state != before

    def _update_users(self, states: dict[Instr | None, State], result: Def) -> list[Alu]:
        """Those whose states change, nearest first."""
        changed: list[Alu] = []
        defs = [result]
        for ssa in defs:
            for use in ssa.uses:
                if isinstance(use.parent, Alu) and self._update(states, use.parent):
                    changed.append(use.parent)
                    defs.append(use.parent.dest)
        return changed
