"""Names the rules behind what an algebraic pass did, by running the pass again.

A log does not say which options the driver set. So the first run takes none, and each further one changes
the few that would put right what came out wrong, until the result is the dump that Mesa printed.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, count
from typing import NamedTuple

from nirls_ir.analysis.value_numbering import operands, operation
from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.matching import Match, Pattern
from nirls_passes.algebraic.options import ALWAYS
from nirls_passes.algebraic.rewriting import Firing, Rewriter
from nirls_passes.algebraic.source_conditions import RANGE_CONDITIONS
from nirls_passes.algebraic.table import ListedRule

# The search ends after so many runs in a row that come no nearer: fewer, the larger the shader.
_MOST_IDLE_RUNS, _FEWEST_IDLE_RUNS, _MOST_IDLE_ROWS = 40, 4, 60_000
_MOST_CHANGES_AT_ONCE = 3
_DEPTH = 3

Guess = frozenset[str | ListedRule]
"""The options and unknown conditions that are taken to hold, and the rules whose ranges Mesa did not see."""


class Fired(NamedTuple):
    listed: ListedRule
    row: int  # in the dump before the pass, of the instruction that it replaced or that led to it
    after: tuple[ListedRule, ...]  # the rules that built what it matched, or changed its sources
    differs: bool  # Mesa replaced the instruction too, but its dump lacks part of what this rule builds
    shapes: frozenset[int]  # of what it built, or else of the users that it changed


class Explanation(NamedTuple):
    fired: list[Fired]  # in order
    options: list[str]  # that must have been set; others may have been too
    unexplained: int  # the instructions in which the replay differs from Mesa's dump
    unexplained_rows: list[int]  # of those that Mesa replaced, though no rule does


def explain(
    before: ParsedShader,
    after: ParsedShader,
    rules: Sequence[ListedRule],
    opinfo: OpInfo,
    options: Iterable[str] = (),
    check_in: Callable[[], None] = lambda: None,
) -> Explanation:
    """`options` are the first guess. `check_in` is called before each run, and may raise. Raises Refusal."""
    rewriter, wanted = _rewriter(tuple(rules)), _census(_shapes(read_shader(after, opinfo)))
    original = {instr.row: shapes for instr, shapes in _shapes(read_shader(before, opinfo)).items()}
    patience = max(_FEWEST_IDLE_RUNS, min(_MOST_IDLE_RUNS, _MOST_IDLE_ROWS // (len(before.lines) or 1)))
    order = count()
    queue: list[tuple[int, int, Guess]] = [(0, next(order), frozenset(options))]
    tried: set[Guess] = set()
    best, idle = None, 0
    while queue and idle < patience and not (best and best.distance == 0):
        guess = heapq.heappop(queue)[2]
        if guess not in tried:
            check_in()
            tried.add(guess)
            run = _Run(rewriter, read_shader(before, opinfo), guess, wanted, original)
            best, idle = (run, 0) if best is None or run.distance < best.distance else (best, idle + 1)
            for other in run.better_guesses():
                heapq.heappush(queue, (run.distance, next(order), other))
    assert best
    return best.explanation()


def rules_behind(explanation: Explanation, after: Shader, row: int | None) -> list[ListedRule]:
    """Those that built the instruction at a row of the later dump, or else its nearest sources."""
    shapes, start = _shapes(after), None if row is None else after.instr_at(row)
    level = {start} if isinstance(start, Instr) else set()
    found = [fired for fired in explanation.fired if fired.differs]
    while level and not found:
        here = {shapes.pop(instr)[-1] for instr in level}
        found = [fired for fired in explanation.fired if fired.shapes & here]
        # Where something is unexplained, a rule further up may well be innocent.
        sources = (src.producer for instr in level for src in instr.srcs if not explanation.unexplained)
        level = {source for source in sources if source in shapes}
    if not found and not explanation.unexplained:
        found = explanation.fired
    return list(dict.fromkeys(listed for fired in found for listed in (*fired.after, fired.listed)))


def twins(listed: ListedRule, rules: Sequence[ListedRule]) -> list[ListedRule]:
    """Those that do the same under other options, so that one dump may not tell which of them fired."""

    def effect(each: ListedRule) -> str:
        return f"{each.rule.search} {each.rule.replace}".replace("~", "")

    if listed.rule.condition == ALWAYS:
        return []
    others = (each for each in rules if each.root_opcode == listed.root_opcode and each.is_readable)
    return [each for each in others if each != listed and effect(each) == effect(listed)]


_rewriter = lru_cache(maxsize=8)(Rewriter)


def _shapes(shader: Shader) -> dict[Instr, list[int]]:
    """For each instruction, a hash of itself, one with its sources, and so on. Names play no part."""
    shapes = {instr: [hash(_label(instr))] for instr in shader.instrs}
    sources = {
        instr: [shapes[each] for src in operands(instr) if (each := src.producer) in shapes]
        for instr in shapes
    }
    for depth in range(_DEPTH - 1):
        for instr, own in shapes.items():
            own.append(hash((own[0], *[source[depth] for source in sources[instr]])))
    return shapes


def _label(instr: Instr) -> object:
    if isinstance(instr, Alu):
        return instr.op, instr.dest.bit_size, *[src.swizzle for src in instr.srcs]
    return operation(instr)


def _census(shapes: dict[Instr, list[int]]) -> Counter[int]:
    return Counter([shape for own in shapes.values() for shape in own])


class _Run:
    """The pass under one guess, and how its result differs from Mesa's."""

    def __init__(
        self,
        rewriter: Rewriter,
        shader: Shader,
        guess: Guess,
        wanted: Counter[int],
        original: dict[int, list[int]],
    ) -> None:
        self._context, self._guess, self._original = Context(shader), guess, original
        self._passed_over: list[tuple[ListedRule, Pattern, Alu]] = []
        self._patterns: dict[ListedRule, Pattern] = {}
        self._firings = list(rewriter.run(self._context, self._choose))
        self._shapes = _shapes(shader)
        found = _census(self._shapes)
        self._surplus, self._missing = found - wanted, wanted - found
        self.distance = self._surplus.total() + self._missing.total()

    def _choose(self, listed: ListedRule, pattern: Pattern, alu: Alu) -> Match | None:
        match = pattern.match_known(self._context, alu)
        if match and not self._is_enabled(listed, pattern, self._guess):
            self._passed_over.append((listed, pattern, alu))
            return None
        self._patterns[listed] = pattern
        return match

    def _is_enabled(self, listed: ListedRule, pattern: Pattern, guess: Guess) -> bool:
        def value_of(atom: str) -> bool:
            answer = self._context.answer(atom)
            return atom in guess if answer is None else answer

        is_possible = listed not in guess and guess.issuperset(pattern.unknown_conditions)
        return is_possible and bool(listed.rule.condition.holds(value_of))

    def better_guesses(self) -> Iterator[Guess]:
        """Each turns on or off a rule that mostly matched where the result is wrong. The likeliest first."""
        wrong_roots = {each.match.root for each in self._firings if self._is_doubtful(each)}
        votes: dict[tuple[ListedRule, Pattern], list[bool]] = {}
        for firing in self._firings:
            key = firing.listed, self._patterns[firing.listed]
            votes.setdefault(key, []).append(firing.match.root in wrong_roots)
        for listed, pattern, alu in self._passed_over:
            votes.setdefault((listed, pattern), []).append(alu in wrong_roots or self._is_surplus(alu))
        for (listed, pattern), cast in sorted(
            votes.items(), key=lambda each: -(sum(each[1]) ** 2) / len(each[1])
        ):
            if any(cast):
                yield from self._switching(listed, pattern)

    def _switching(self, listed: ListedRule, pattern: Pattern) -> list[Guess]:
        """The nearest guesses under which a rule that is on is off, or the other way round."""
        was = self._is_enabled(listed, pattern, self._guess)
        atoms = list(dict.fromkeys([*listed.rule.condition.atoms(), *pattern.unknown_conditions]))
        guesses: list[Guess] = []
        for size in range(1, _MOST_CHANGES_AT_ONCE + 1):
            changed = (self._guess.symmetric_difference(each) for each in combinations(atoms, size))
            guesses = guesses or [each for each in changed if self._is_enabled(listed, pattern, each) != was]
        if was and pattern.conditions & RANGE_CONDITIONS.keys():
            guesses.append(self._guess | {listed})
        return guesses

    def _is_surplus(self, instr: Instr) -> bool:
        return any(shape in self._surplus for shape in self._shapes.get(instr, ()))

    def _is_doubtful(self, firing: Firing) -> bool:
        return any(map(self._is_surplus, firing.made)) or self._root_is_missed(firing)

    def _root_is_missed(self, firing: Firing) -> bool:
        return any(shape in self._missing for shape in self._original.get(firing.match.root.row, ()))

    def explanation(self) -> Explanation:
        fired = list(self._borne_out())
        asked = {atom for each in fired for atom in each.listed.rule.condition.atoms()}
        # A wrong instruction is a surplus shape and a missing one at each depth.
        unexplained = math.ceil(self.distance / (2 * _DEPTH))
        rows = [
            instr.row
            for instr, shapes in self._shapes.items()
            if isinstance(instr, Alu) and not instr.is_changed and self._surplus.keys() >= set(shapes)
        ]
        return Explanation(fired, sorted(asked.intersection(self._guess)), unexplained, rows)

    def _borne_out(self) -> Iterator[Fired]:
        """All firings but those where Mesa's dump still has what was replaced, and lacks what was built."""
        makers: dict[Instr, ListedRule] = {}
        for firing in self._firings:
            listed, match, made, users = firing
            if not (self._root_is_missed(firing) and all(map(self._is_surplus, made))):
                earlier = dict.fromkeys(makers[alu] for alu in match.instrs.values() if alu in makers)
                differs = any(self._shapes[instr][0] in self._surplus for instr in made if instr.block)
                shapes = frozenset(self._shapes[instr][-1] for instr in made or users if instr.block)
                yield Fired(listed, match.root.row, tuple(earlier), differs, shapes)
            makers |= dict.fromkeys([*made, *users], listed)
