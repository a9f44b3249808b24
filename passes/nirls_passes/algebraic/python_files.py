"""Finds the rules that are written out in a Python file. The file is parsed, never run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.literals import KNOWN_NAMES, evaluate, parse_python
from nirls_passes.algebraic.rules import rule_from
from nirls_passes.algebraic.table import ListedRule

_Names = dict[str, object]


class WrittenRule(NamedTuple):
    listed: ListedRule
    node: ast.expr
    error: RuleError | None
    """A `NotLiteralError` if code builds a part of it."""


def written_rules(source: str, path: str) -> dict[str, list[WrittenRule]]:
    """The rules of each list, by the name of its variable. Raises SyntaxError."""
    finder = _Finder()
    try:
        finder.read_block(parse_python(source).body, dict(KNOWN_NAMES), is_top_level=True)
    except RecursionError:
        raise SyntaxError("it is nested too deeply") from None
    return {name: list(finder.placed(name, path)) for name in finder.lists}


def _without_bound(names: _Names, node: ast.AST) -> _Names:
    """The names that keep their value throughout a statement or a comprehension."""
    bound = {
        each.arg if isinstance(each, ast.arg) else each.id
        for each in ast.walk(node)
        if isinstance(each, ast.arg) or (isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load))
    }
    return {name: value for name, value in names.items() if name not in bound}


def _is_rule(node: ast.expr) -> bool:
    """Whether it has the shape `((opcode, source, …), replacement, …)`."""
    match node:
        case ast.Tuple([ast.Tuple([opcode, _, *_]), _, *rest]):
            is_number = isinstance(opcode, ast.Constant) and not isinstance(opcode.value, str)
            return len(rest) <= 2 and not is_number and not isinstance(opcode, ast.Tuple)
    return False


class _Finder:
    def __init__(self) -> None:
        self.lists: dict[str, list[WrittenRule]] = {}
        self._first_lengths: dict[str, int] = {}
        """How many rules a list starts with. What is added later has no index that can be told."""
        self._added_to: dict[str, str] = {}
        """For a list, the list or the pass that takes its rules."""
        self._passes: dict[str, str | None] = {}
        """For a pass, its list if it takes just one."""

    def placed(self, name: str, path: str) -> Iterator[WrittenRule]:
        owner, seen = name, set()
        while owner in self._added_to and owner not in seen:
            seen.add(owner)
            owner = self._added_to[owner]
        pass_name = owner.removeprefix("pass ") if owner in self._passes else None
        is_whole = name not in self._added_to or self._passes.get(owner) == name
        for index, (listed, node, error) in enumerate(self.lists[name]):
            has_index = is_whole and index < self._first_lengths.get(name, 0)
            yield WrittenRule(
                ListedRule(listed.text, pass_name, index if has_index else None, path, node.lineno),
                node,
                error,
            )

    def read_block(self, statements: list[ast.stmt], names: _Names, is_top_level: bool = False) -> None:
        for statement in statements:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    if is_top_level and isinstance(value, ast.List) and name not in self._first_lengths:
                        plain = takewhile(lambda item: not isinstance(item, ast.Starred), value.elts)
                        self._first_lengths[name] = len(list(plain))
                    self._add(name, value, names)
                    self._assign(name, value, names, names)
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                    before = dict(names)
                    for target, value in zip(targets, values, strict=True):
                        self._assign(ast.unparse(target), value, before, names)
                case ast.AugAssign(ast.Name(name), _, value):
                    self._add(name, value, names)
                    names.pop(name, None)
                case ast.Expr(
                    ast.Call(ast.Attribute(ast.Name(name), "extend" | "append" as method), [value])
                ):
                    self._add(name, value if method == "extend" else ast.List([value]), names)
                case ast.Expr(value) | ast.Return(ast.expr() as value):
                    self._add(
                        f"line {statement.lineno}", ast.List([value]) if _is_rule(value) else value, names
                    )
                case _:
                    self._read_compound(statement, names)

    def _read_compound(self, statement: ast.stmt, names: _Names) -> None:
        unchanged = _without_bound(names, statement)
        for block in ("body", "orelse"):
            self.read_block(getattr(statement, block, []), dict(unchanged))
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
            for name in names.keys() - unchanged.keys():
                del names[name]

    def _assign(self, name: str, value: ast.expr, before: _Names, names: _Names) -> None:
        try:
            names[name] = evaluate(value, before)
        except RuleError:
            names.pop(name, None)

    def _add(self, name: str, value: ast.expr, names: _Names) -> None:
        match value:
            case ast.Call(
                ast.Name("AlgebraicPass") | ast.Attribute(attr="AlgebraicPass"),
                [ast.Constant(str(pass_name)), rules, *_],
            ):
                self._passes[f"pass {pass_name}"] = rules.id if isinstance(rules, ast.Name) else None
                self._add(f"pass {pass_name}", rules, names)
            case ast.Name(other) if other != name and (
                other in self.lists or other in self._added_to.values()
            ):
                self._added_to.setdefault(other, name)
            case ast.List(items) if any(map(_is_rule, items)) or name in self.lists:
                for item in items:
                    self._add_rule(name, item, names)
            case ast.Tuple(items) if items and all(map(_is_rule, items)):
                self._add(name, ast.List(items), names)
            case ast.ListComp(item) | ast.GeneratorExp(item) if _is_rule(item):
                self._add_rule(name, item, _without_bound(names, value))
            case ast.Call(_, arguments) if name in self.lists or any(map(_is_rule, arguments)):
                self._add_rule(name, value, names)
            case ast.Call() | ast.Attribute() | ast.BinOp() | ast.List():
                for part in ast.iter_child_nodes(value):
                    if isinstance(part, ast.expr):
                        self._add(name, part, names)

    def _add_rule(self, name: str, node: ast.expr, names: _Names) -> None:
        text, error = "", None
        try:
            items = evaluate(node, names)
            rule_from(items)
            text = repr(items)
        except RuleError as raised:
            error = raised.with_traceback(None)
        self.lists.setdefault(name, []).append(WrittenRule(ListedRule(text), node, error))
