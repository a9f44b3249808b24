"""A rule, and reading one from text that is spelt as in `nir_opt_algebraic.py`."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from nirls_passes.algebraic.expressions import (
    Constant,
    Expression,
    RuleError,
    Value,
    Variable,
    variables,
)
from nirls_passes.algebraic.literals import IgnoreExact, NotLiteralError, evaluate, parse_python
from nirls_passes.algebraic.options import ALWAYS, OptionCondition, parse_condition

_DEEPEST_NESTING = 64
_MOST_NODES = 20_000


@dataclass(frozen=True, eq=False)
class Rule:
    search: Expression
    replace: Value
    condition: OptionCondition = ALWAYS
    is_expected_to_fail: bool = False
    """Marked `TestStatus.XFAIL`: Mesa's authors know that it is wrong."""

    def __str__(self) -> str:
        condition = "" if self.condition == ALWAYS else f" if {self.condition}"
        return f"{self.search} -> {self.replace}{condition}"


def parse_rule(text: str) -> Rule:
    """Raises RuleError. Opcodes and sizes are checked by `BitSizes`, which needs their signatures."""
    return rule_from(_literal(text))


def parse_search(text: str) -> tuple[Expression, Value | None, OptionCondition]:
    """A search expression alone, or a whole rule, whose other parts can narrow what it matches."""
    items = _literal(text)
    if isinstance(items, tuple) and items and isinstance(items[0], tuple):
        rule = rule_from(items)
        return rule.search, rule.replace, rule.condition
    return _search_from(items), None, ALWAYS


def rule_from(items: object) -> Rule:
    """From the tuple that Mesa's generator would be given."""
    if not isinstance(items, tuple) or not 2 <= len(items) <= 4 or isinstance(items[0], str):
        raise RuleError("a rule is (search, replacement) or (search, replacement, 'condition')")
    search, replace = _search_from(items[0]), _Reader().value(items[1])
    bound = {variable.name for variable in variables(search)}
    for variable in variables(replace):
        if variable.name not in bound:
            raise RuleError(f"the replacement uses `{variable.name}`, which the search does not bind")
    condition = items[2] if len(items) > 2 else "true"
    if not isinstance(condition, str):
        raise RuleError("a rule's third item is its condition, as a string of C")
    try:
        return Rule(search, replace, parse_condition(condition), items[3:] == ("XFAIL",))
    except RecursionError:
        raise RuleError("the condition is nested too deeply") from None


def _literal(text: str) -> object:
    try:
        # The brackets let the text be indented, span lines, and end in a comma and a comment as in a list.
        match parse_python(f"[{text}\n]").body:
            case [ast.Expr(ast.List([item]))]:
                return evaluate(item)
            case [ast.Expr(ast.List(items))]:
                return evaluate(ast.Tuple(items))
    except SyntaxError as error:
        is_unbalanced = text.count("(") != text.count(")")
        raise RuleError(
            "its brackets do not match" if is_unbalanced else f"it is not Python: {error.msg}"
        ) from None
    except NotLiteralError as error:
        raise RuleError(f"{error}; an opcode, or a variable other than a to e, needs quotes") from None
    except RecursionError:
        raise RuleError("it is nested too deeply") from None
    raise RuleError("it is not a tuple")


def _search_from(item: object) -> Expression:
    search = _Reader().value(item)
    if not isinstance(search, Expression):
        raise RuleError("a search expression is a tuple that starts with an opcode, such as ('fneg', a)")
    return search


class _Reader:
    """Counts what it reads, since a file's names can share subexpressions without bound."""

    def __init__(self) -> None:
        self._count = 0

    def value(self, item: object, depth: int = 0) -> Value:
        self._count += 1
        if depth > _DEEPEST_NESTING or self._count > _MOST_NODES:
            raise RuleError(f"it is over {_DEEPEST_NESTING} levels deep, or has over {_MOST_NODES:,} nodes")
        if isinstance(item, str):
            return Variable.parse(item)
        if isinstance(item, int) and not -(1 << 63) <= item < 1 << 64:
            raise RuleError("a constant does not fit in 64 bits")
        if isinstance(item, int | float):
            return Constant(item)
        if not (isinstance(item, tuple) and item and isinstance(item[0], str)):
            raise RuleError("a value is a number, a variable, or a tuple that starts with an opcode")
        sources = tuple(self.value(source, depth + 1) for source in item[1:])
        return Expression.parse(item[0], sources, isinstance(item, IgnoreExact))
