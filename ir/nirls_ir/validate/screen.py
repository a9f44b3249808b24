"""Finds the few rows of a function that may have a fault, at a fraction of a microsecond a line.

It walks the dominator tree with the facts of the names in scope. A line is cleared if all its names
are in scope and a line of its form, with those facts, has passed `check_line` before.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nirls_ir.model.function import Function
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.syntax.lines import Form, Line
from nirls_ir.validate.line import check_line
from nirls_ir.validate.site import Fault, Site

_MAX_CLEARED = 200_000


class _Scope(dict[Any, Fact | None]):
    def __missing__(self, name: str) -> None:
        return None


class Screen:
    def __init__(self, opinfo: OpInfo) -> None:
        self._opinfo = opinfo
        self._cleared: defaultdict[Form, set[object]] = defaultdict(set)
        self._size = 0

    def suspects(self, shader: Shader, function: Function) -> list[int]:
        if self._size + len(self._cleared) > _MAX_CLEARED:
            self._cleared.clear()
            self._size = 0
        lines, cleared = shader.lines, self._cleared
        scope = _Scope({name: lines[row].fact for name, row in shader.globals.items()})
        entered: list[list[Line]] = []
        suspects = []
        for start, stop, depth in _walk(function):
            while len(entered) > depth:
                for line in entered.pop():
                    scope[line.defines] = None
            entered.append(block := lines[start:stop])
            for row, line in enumerate(block, start):
                if line.look_up(scope) not in cleared[line.form] and not self._clears(
                    shader, function, line, scope
                ):
                    suspects.append(row)
                scope[line.defines] = line.fact
        return suspects

    def check(self, site: Site) -> Fault | None:
        """`check_line`, remembering what passes."""
        line = site.line
        facts = tuple(map(site.fact, line.uses))
        key = facts[0] if len(facts) == 1 else facts  # as `Line.look_up` gives it
        if key in self._cleared[line.form]:
            return None
        fault = check_line(site)
        if fault is None and not site.looked_further and not _must_be_placed(line, facts):
            self._cleared[line.form].add(key)
            self._size += 1
        return fault

    def _clears(self, shader: Shader, function: Function, line: Line, scope: _Scope) -> bool:
        node = line.form.node
        if _must_be_placed(line, tuple(map(scope.get, line.uses))):
            return False
        is_broken = isinstance(node, n.Broken)
        return not is_broken and self.check(Site(shader, function, self._opinfo, line, scope.get)) is None


def _must_be_placed(line: Line, facts: tuple[Fact | None, ...]) -> bool:
    """Whether only `check_placement` can clear the line: its place matters, or a name is out of scope."""
    node = line.form.node
    if isinstance(node, n.Phi) or (isinstance(node, n.Intrinsic) and node.op == "decl_reg"):
        return True
    return None in facts and any(
        fact is None and name[0] != "&" for name, fact in zip(line.uses, facts, strict=True)
    )


def _walk(function: Function) -> Iterator[tuple[int, int, int]]:
    """Ranges of rows, each with the number of earlier ranges whose names are in scope there."""
    if not function.has_sound_flow:
        yield function.rows.start, function.rows.stop, 0
        return
    starts, dominance = function.block_starts, function.flow.dominance
    yield function.rows.start, starts[0], 0
    for block, depth in dominance.preorder:
        yield starts[block], starts[block + 1], depth + 1
    if len(dominance.preorder) < len(function.flow.vertices):
        for block in range(len(function.flow.vertices)):
            if not dominance.is_reachable(block):
                yield starts[block], starts[block + 1], 1
