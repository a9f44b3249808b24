"""Finds a search expression in dumps. Only the lines whose opcodes fit it are read into the IR."""

from collections.abc import Hashable
from typing import NamedTuple

from nirls_ir.history.log import Entry, Log
from nirls_ir.model.defs import Src
from nirls_ir.model.excerpt import read_rows
from nirls_ir.model.instrs import Alu
from nirls_ir.model.reader import read_shader
from nirls_ir.model.rows import is_constant_at, op_at, producer_rows, rows_with_ops, shape_of, user_rows
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import Constant, Expression, Variable, expressions
from nirls_passes.algebraic.matching import Match, Pattern, pattern_for
from nirls_passes.algebraic.rules import parse_search
from nirls_passes.algebraic.source_conditions import CONSTANT_CONDITIONS
from nirls_passes.algebraic.use_conditions import DIRECT_USE_CONDITIONS, FLAG_CONDITIONS

_LOCAL_CONDITIONS = {*CONSTANT_CONDITIONS, *DIRECT_USE_CONDITIONS, *FLAG_CONDITIONS}

# Each variable, with the position of its value among a shape's names, and its swizzle.
_Bindings = list[tuple[str, int, str]]


class Found(NamedTuple):
    row: int  # in the dump
    variables: dict[str, str]  # what each stands for, such as `%7.xy`


class Search:
    """For a search expression or a whole rule. Raises RuleError, also for a condition that is unknown."""

    def __init__(self, text: str, opinfo: OpInfo | None) -> None:
        self._opinfo = opinfo
        self._search, self._replace, self._condition = parse_search(text)
        self._pattern(opinfo or for_dialect(old=False)).require_known_conditions()
        counted = (node for node in expressions(self._search) if node.condition in DIRECT_USE_CONDITIONS)
        self._opcodes_with_users = {op for node in counted for op in node.opcodes}
        self._opcodes = {node.opcode for node in expressions(self._search)}
        self._by_shape: dict[Hashable, dict[Hashable, _Bindings | None]] = {}

    def in_dump(self, dump: Dump) -> list[Found]:
        if not all(op in dump.section.text for op in self._opcodes):
            return []
        parsed = dump.shader
        roots = rows_with_ops(parsed, self._search.opcodes)
        trees = {row: tree for row in roots if (tree := _fitting(parsed, row, self._search))}
        if not trees:
            return []
        opinfo = self._opinfo or for_dialect(parsed.is_old_dialect)
        pattern = self._pattern(opinfo)
        context = Context(read_shader(parsed, opinfo))
        if self._condition.holds(context.answer) is False:
            return []
        if pattern.conditions <= _LOCAL_CONDITIONS:
            return self._match_locally(pattern, context, trees)
        matches = ((row, _match_at(pattern, context, row)) for row in trees)
        return [
            Found(row, {name: src.ssa.name + _swizzle(src) for name, src in match.variables.items()})
            for row, match in matches
            if match
        ]

    def _match_locally(self, pattern: Pattern, whole: Context, trees: dict[int, set[int]]) -> list[Found]:
        """A log repeats its instructions under other names, so each shape is read and matched once."""
        parsed, opinfo = whole.shader.parsed, whole.shader.opinfo
        known = self._by_shape.setdefault((opinfo, whole.controls), {})
        found = []
        counted = {
            each
            for rows in trees.values()
            for each in rows
            if op_at(parsed, each) in self._opcodes_with_users
        }
        users = user_rows(parsed, counted)
        for row, rows in trees.items():
            rows.update(*map(users.__getitem__, rows & counted))
            shape, names = shape_of(parsed, [row, *sorted(rows)])
            key = shape, (function := parsed.function_at(row)) and function.is_complete
            if key not in known:
                match = _match_at(pattern, Context(read_rows(parsed, opinfo, rows)), row)
                known[key] = match and [
                    (name, names.index(src.ssa.name), _swizzle(src)) for name, src in match.variables.items()
                ]
            if (bound := known[key]) is not None:
                found.append(Found(row, {name: f"{names[at]}{swizzle}" for name, at, swizzle in bound}))
        return found

    def _pattern(self, opinfo: OpInfo) -> Pattern:
        return pattern_for(self._search, self._replace, opinfo)


def entries_to_search(log: Log, in_all: bool) -> list[Entry]:
    """Each shader's last dump, or all dumps."""
    last = {history.entries[-1].number for history in log.histories}
    return [entry for entry in log.entries if in_all or entry.number in last]


def _fitting(parsed: ParsedShader, row: int, node: Expression) -> set[int] | None:
    """The rows that a match here might look at. None if the opcodes and constants already rule it out."""
    if op_at(parsed, row) not in node.opcodes:
        return None
    producers, rows = producer_rows(parsed, row), {row}
    rows.update(each for each in producers if each is not None)
    for at, source in enumerate(node.sources):
        # Whether the opcode is commutative is left to the real match.
        candidates = [
            each for each in (producers[:2] if at < 2 else producers[at : at + 1]) if each is not None
        ]
        if isinstance(source, Expression):
            below = [tree for each in candidates if (tree := _fitting(parsed, each, source))]
            if not below:
                return None
            rows.update(*below)
        elif _is_constant(source) and not any(is_constant_at(parsed, each) for each in candidates):
            return None
    return rows


def _is_constant(node: Constant | Variable) -> bool:
    return isinstance(node, Constant) or node.is_constant


def _match_at(pattern: Pattern, context: Context, row: int) -> Match | None:
    alu = context.shader.instr_at(row)
    return pattern.match(context, alu) if isinstance(alu, Alu) else None


def _swizzle(src: Src) -> str:
    count = src.ssa.num_components or max(src.channels) + 1
    return "" if src.channels == tuple(range(count)) else swizzle_text(src.channels, count)
