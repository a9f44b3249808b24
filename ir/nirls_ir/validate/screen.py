"""Finds the few rows of a function that may have a fault, at a fraction of a microsecond a line.

It walks the dominator tree with the facts of the names in scope. A line is cleared if all its names
are in scope and its form, with those facts, has passed `check_line` before.
"""

from collections.abc import Iterator
from typing import Any

from nirls_ir.model.function import Function
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.syntax.lines import Form, Line
from nirls_ir.validate.line import check_line
from nirls_ir.validate.site import Site

Facts = tuple[Fact | None, ...]
_MAX_REMEMBERED = 100_000
_ALWAYS_SOUND = (n.Label, n.Edges, n.Brace, n.Variable, n.Blank, n.Impl)


class Screen:
    def __init__(self, opinfo: OpInfo) -> None:
        self._opinfo = opinfo
        self._passed: set[tuple[Form, Facts]] = set()
        # A tree of the same: by form, then by the fact of each use. Looking a line up builds no key.
        self._cleared: dict[object, Any] = {}

    def suspects(self, shader: Shader, function: Function) -> list[int]:
        if len(self._passed) + len(self._cleared) > _MAX_REMEMBERED:
            self._passed.clear()
            self._cleared.clear()
        lines, cleared = shader.lines, self._cleared
        forms, names, starts, defines = lines.forms, lines.names, lines.starts, lines.defines
        scope = {defines[row]: forms[row].fact for row in shader.outer_rows}
        entered: list[range] = []
        suspects = []
        for rows, depth in _walk(function):
            while len(entered) > depth:
                for row in entered.pop():
                    scope[defines[row]] = None
            entered.append(rows)
            for row in rows:
                form, at = forms[row], starts[row]
                try:
                    branch = cleared[form]
                    for slot in form.numbered_uses:
                        branch = branch[scope[names[at + slot]]]
                    if form.fixed_uses:
                        for name in form.fixed_uses:
                            branch = branch[scope.get(name)]
                except KeyError:
                    if not self._clears(shader, function, form, tuple(map(scope.get, lines.uses(row)))):
                        suspects.append(row)
                scope[defines[row]] = form.fact
        return suspects

    def passes(self, shader: Shader, function: Function, form: Form, facts: Facts) -> bool:
        """Whether `check_line` finds nothing in any line of this form whose uses have these facts."""
        if (form, facts) in self._passed:
            return True
        if isinstance(form.node, n.Broken):
            return False
        sample = Line(form.sample, form, form.sample_names)
        site = Site(shader, function, self._opinfo, sample, dict(zip(sample.uses, facts, strict=True)).get)
        if check_line(site):
            return False
        if not site.looked_further:
            self._passed.add((form, facts))
        return True

    def _clears(self, shader: Shader, function: Function, form: Form, facts: Facts) -> bool:
        if isinstance(form.node, _ALWAYS_SOUND):
            self._cleared[form] = {}
            return True
        if _must_be_placed(form, facts) or not self.passes(shader, function, form, facts):
            return False
        if (form, facts) in self._passed:
            if form.fixed_uses and form.numbered_uses:
                pairs = sorted(zip(form.uses, facts, strict=True), key=lambda pair: isinstance(pair[0], str))
                facts = tuple(fact for _, fact in pairs)
            branch = self._cleared
            for key in (form, *facts):
                branch = branch.setdefault(key, {})
        return True


def _must_be_placed(form: Form, facts: Facts) -> bool:
    """Whether only `check_placement` can clear the line: its place matters, or a name is out of scope."""
    node = form.node
    if isinstance(node, n.Phi) or (isinstance(node, n.Intrinsic) and node.op == "decl_reg"):
        return True
    # A variable need not be declared.
    return None in facts and not (isinstance(node, n.Deref) and node.kind == "var" and len(facts) == 1)


def _walk(function: Function) -> Iterator[tuple[range, int]]:
    """Ranges of rows, each with the number of earlier ranges whose names are in scope there."""
    if not function.has_sound_flow:
        yield function.rows, 0
        return
    starts, dominance = function.block_starts, function.flow.dominance
    yield range(function.rows.start, starts[0]), 0
    for block, depth in dominance.preorder:
        yield range(starts[block], starts[block + 1]), depth + 1
    if len(dominance.preorder) < len(function.flow.vertices):
        for block in range(len(function.flow.vertices)):
            if not dominance.is_reachable(block):
                yield range(starts[block], starts[block + 1]), 1
