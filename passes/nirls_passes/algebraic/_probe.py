"""Prints the rules of a Mesa checkout as JSON. `extract` runs this file in a process of its own.

It runs the checkout's generators, with a recorder in place of `AlgebraicPass`, and imports nothing
of nirls. The arguments are the checkout's NIR folder and the generators.
"""

import argparse
import ast
import contextlib
import importlib
import json
import os
import sys
import types
from typing import Any


class _Located(tuple[Any, ...]):
    """A tuple that knows the line on which it is written."""

    line: int

    def __add__(self, other: Any) -> Any:
        return _locate(tuple(self) + other, self.line)


def _locate(items: Any, line: int) -> _Located:
    located = _Located(items)
    located.line = line
    return located


def _locate_copies(result: Any, line: int) -> Any:
    """A function that was given a rule may give back a list of variants of it."""
    if type(result) is list:
        result[:] = [_locate(item, line) if type(item) is tuple else item for item in result]
    return result


def _may_be_rule(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Load) and 2 <= len(node.elts) <= 4):
        return False
    return not isinstance(node.elts[0], ast.Constant | ast.JoinedStr)


class _AddLines(ast.NodeTransformer):
    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        if _may_be_rule(node):
            return self._wrapped(node, "_locate", node.lineno)
        # An expression holds no rule, and expressions are most of a file.
        return node if node.elts and isinstance(node.elts[0], ast.Constant) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        rule = next(filter(_may_be_rule, node.args), None)
        return self._wrapped(node, "_locate_copies", rule.lineno) if rule else self.generic_visit(node)

    def _wrapped(self, node: ast.expr, function: str, line: int) -> ast.AST:
        self.generic_visit(node)
        name, number = ast.Name(function, ast.Load()), ast.Constant(line)
        call = ast.Call(name, [node, number], [])
        for new in (name, number, call):
            ast.copy_location(new, node)
        return call


def _spell(value: Any) -> str:
    """As Python, in the words that `literals.evaluate` knows."""
    if getattr(value, "ignore_exact", False):
        return "ignore_exact" + _spell((value.opcode, *value.sources))
    if isinstance(value, tuple):
        return f"({', '.join(map(_spell, value))})"
    if isinstance(value, str):
        return repr(" ".join(value.split()))
    return str(value)


class _Anything(types.ModuleType):
    """Stands in for Mako and for a finished pass, whose output nobody reads."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_args: Any, **_options: Any) -> Any:
        return self

    def render(self, *_args: Any, **_options: Any) -> str:
        return ""


def _run(script: str, nir_folder: str) -> list[tuple[str, list[tuple[int, str]]]]:
    passes = []

    def record(pass_name: str, transforms: Any, *_args: Any, **_options: Any) -> Any:
        line = sys._getframe(1).f_lineno
        passes.append(
            (pass_name, [(getattr(rule, "line", line), _spell(tuple(rule))) for rule in transforms])
        )
        return _Anything("pass")

    def parse_args(parser: argparse.ArgumentParser, *_args: Any) -> argparse.Namespace:
        """Every argument that a generator requires is the folder to import from, or a file to write."""
        values = {each.dest: os.devnull if each.required else each.default for each in parser._actions}
        return argparse.Namespace(**values | {"import_path": nir_folder})

    vars(importlib.import_module("nir_algebraic"))["AlgebraicPass"] = record
    argparse.ArgumentParser.parse_args = parse_args  # type: ignore[method-assign, assignment]
    sys.path.insert(0, os.path.dirname(script))
    with open(script, "rb") as file:
        code = compile(_AddLines().visit(ast.parse(file.read(), script)), script, "exec")
    exec(
        code,
        {"__name__": "__main__", "__file__": script, "_locate": _locate, "_locate_copies": _locate_copies},
    )
    return passes


def _main(nir_folder: str, *scripts: str) -> None:
    sys.path.insert(0, nir_folder)
    sys.modules["mako"] = sys.modules["mako.template"] = _Anything("mako")
    results: list[dict[str, Any]] = []
    with open(os.devnull, "w", encoding="utf-8") as nowhere, contextlib.redirect_stdout(nowhere):
        for script in scripts:
            try:
                results.append({"passes": _run(script, nir_folder)})
            except (Exception, SystemExit) as error:
                results.append({"error": f"{type(error).__name__}: {error}"})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    sys.dont_write_bytecode = True  # leave no __pycache__ in the checkout
    _main(*sys.argv[1:])
