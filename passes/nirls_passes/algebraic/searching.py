"""Finds a search expression in dumps. Only the lines whose opcodes fit it are read into the IR."""

from typing import NamedTuple

from nirls_ir.history.log import Entry, Log
from nirls_ir.model.defs import Src
from nirls_ir.model.excerpt import read_rows
from nirls_ir.model.instrs import Alu
from nirls_ir.model.reader import read_shader
from nirls_ir.model.rows import is_constant_at, op_at, producer_rows, rows_with_ops, user_rows
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.algebraic.context import Context
from nirls_passes.algebraic.expressions import Constant, Expression, Variable, expressions
from nirls_passes.algebraic.matching import Pattern, pattern_for
from nirls_passes.algebraic.rules import parse_search
from nirls_passes.algebraic.source_conditions import CONSTANT_CONDITIONS
from nirls_passes.algebraic.use_conditions import DIRECT_USE_CONDITIONS, FLAG_CONDITIONS

_LOCAL_CONDITIONS = {*CONSTANT_CONDITIONS, *DIRECT_USE_CONDITIONS, *FLAG_CONDITIONS}


class Found(NamedTuple):
    row: int  # in the dump
    variables: dict[str, str]  # what each stands for, such as `%7.xy`


class Search:
    """For a search expression or a whole rule. Raises RuleError, also for a condition that is unknown."""

    def __init__(self, text: str, opinfo: OpInfo | None) -> None:
        self._opinfo = opinfo
        self._search, self._replace, self._condition = parse_search(text)
        self._pattern(opinfo or for_dialect(old=False)).require_known_conditions()
        self._matched = {op for node in expressions(self._search) for op in node.opcodes}
        self._opcodes = {node.opcode for node in expressions(self._search)}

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
        rows: set[int] = set().union(*trees.values())
        if pattern.conditions <= _LOCAL_CONDITIONS:
            counts_uses = pattern.conditions & DIRECT_USE_CONDITIONS.keys()
            computed = [row for row in rows if op_at(parsed, row) in self._matched] if counts_uses else []
            shader = read_rows(parsed, opinfo, rows.union(*(user_rows(parsed, row) for row in computed)))
        else:
            shader = read_shader(parsed, opinfo)
        context, found = Context(shader), []
        for row in trees if self._condition.holds(context.answer) is not False else ():
            if isinstance(alu := shader.instr_at(row), Alu) and (match := pattern.match(context, alu)):
                found.append(Found(row, {name: _spelt(src) for name, src in match.variables.items()}))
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


def _spelt(src: Src) -> str:
    num_components = src.ssa.num_components or max(src.channels) + 1
    return src.ssa.name + (
        "" if src.channels == tuple(range(num_components)) else swizzle_text(src.channels, num_components)
    )
