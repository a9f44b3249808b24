"""Rules as passes: all that some options turn on, or one rule at one instruction."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.model.shader import Shader
from nirls_ir.text.refusal import Refusal
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import RuleError, search_opcode
from nirls_passes.algebraic.matching import Match, Pattern, pattern_for
from nirls_passes.algebraic.options import OptionCondition
from nirls_passes.algebraic.replacing import replace
from nirls_passes.algebraic.rewriting import Rewriter
from nirls_passes.algebraic.table import ListedRule
from nirls_passes.catalogue import Pass

_MOST_RUNS = 16
_MOST_GROWTH = 1000  # new instructions for each old one
_MASK_TEST = re.compile(r"\w+ & (\w+|\(\w+(?: \| \w+)*\))")


def names_in(atom: str) -> list[str]:
    """The options that make it true: its own text, or the flags that it looks for in a mask."""
    found = _MASK_TEST.fullmatch(atom)
    return re.findall(r"\w+", found[1]) if found else [atom]


def is_enabled(
    condition: OptionCondition, options: Collection[str], context: Context | None = None
) -> bool | None:
    """All other options are off. None if it asks about the shader, which is not given or silent."""

    def value_of(atom: str) -> bool | None:
        if "info->" in atom and atom not in options:
            return context.answer(atom) if context else None
        return any(name in options for name in names_in(atom))

    return condition.holds(value_of)


def turned_on_by(options: Collection[str], rules: Iterable[ListedRule]) -> list[ListedRule]:
    """The rules that need these options."""
    return [
        listed
        for listed in rules
        if any(name in listed.text for name in options) and listed.is_readable
        if is_enabled(listed.rule.condition, ()) is False
        if is_enabled(listed.rule.condition, options) is not False
    ]


def rules_pass(rules: Sequence[ListedRule], options: Collection[str], repeats: bool) -> Pass:
    """One run, as of a pass of Mesa's. With `repeats`, as many as it takes until nothing matches."""
    return _as_pass(partial(_run, Rewriter(rules), options, repeats))


def rule_at(listed: ListedRule, row: int) -> Pass:
    """Whatever options it needs, since it was chosen."""
    return _as_pass(partial(_apply_at, listed, row))


def matching_rules(
    shader: Shader, alu: Alu, rules: Iterable[ListedRule]
) -> Iterator[tuple[ListedRule, Match]]:
    """Those that some options would let fire at the instruction."""
    context, opcodes = Context(shader), (alu.op, search_opcode(alu.op))
    for listed in rules:
        with suppress(RuleError):
            if listed.root_opcode in opcodes and listed.rule.condition.holds(context.answer) is not False:
                pattern = pattern_for(listed.rule.search, listed.rule.replace, shader.opinfo)
                if match := pattern.match(context, alu):
                    yield listed, match


def _as_pass(run: Callable[[Shader], bool]) -> Pass:
    return Pass("algebraic", "Apply algebraic rules.", "", (), run)


def _run(rewriter: Rewriter, options: Collection[str], repeats: bool, shader: Shader) -> bool:
    context, room = Context(shader), _MOST_GROWTH * len(shader.parsed.lines)

    def choose(listed: ListedRule, pattern: Pattern, alu: Alu) -> Match | None:
        return pattern.match(context, alu) if is_enabled(listed.rule.condition, options, context) else None

    for runs in range(_MOST_RUNS):
        row = None
        for _, match, made, _ in rewriter.run(context, choose):
            _remove_leftovers(match)
            row, room = match.root.row, room - len(made)
            if room < 0:
                raise Refusal("these rules make the shader grow without end", row)
        if row is None or not repeats:
            return row is not None or runs > 0
    raise Refusal(f"these rules still match after {_MOST_RUNS} runs, so they may undo each other", row or 0)


def _apply_at(listed: ListedRule, row: int, shader: Shader) -> bool:
    alu = shader.instr_at(row)
    for _, match in matching_rules(shader, alu, [listed]) if isinstance(alu, Alu) else ():
        replace(Context(shader), match, listed.rule.replace)
        _remove_leftovers(match)
        return True
    return False


def _remove_leftovers(match: Match) -> None:
    """The matched instructions and constants that have lost their last use."""
    unseen: list[Instr] = [src.ssa.parent for src in match.root.srcs if src.ssa.parent]
    for instr in unseen:
        is_matched = instr.values or instr in match.instrs.values()
        if (
            is_matched
            and instr.block
            and instr.block.function.is_complete
            and instr.dest
            and not instr.dest.uses
        ):
            instr.remove()
            unseen += [src.ssa.parent for src in instr.srcs if src.ssa.parent]
