"""Finds the few rows of a function that may have a fault, at a fraction of a microsecond a line.

It walks the dominator tree with the facts of the names in scope. A line is cleared if all its names
are in scope and its form, with those facts, has passed `check_line` before.
"""

from collections.abc import Hashable, Iterator
from typing import Any

from nirls_ir.model.function import Function
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.syntax.lines import Form, Line
from nirls_ir.validate.line import check_line
from nirls_ir.validate.operands import fits_its_value
from nirls_ir.validate.site import Site

Facts = tuple[Fact | None, ...]
_MAX_REMEMBERED = 100_000
_ALWAYS_SOUND = (n.Label, n.Edges, n.Brace, n.Variable, n.Blank, n.Impl)


class Screen:
    def __init__(self, opinfo: OpInfo) -> None:
        self._opinfo = opinfo
        self._passed: set[Hashable] = set()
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
        return self._passes(shader, function, form, facts) is not False

    def _passes(self, shader: Shader, function: Function, form: Form, facts: Facts) -> bool | None:
        """None if it passes here, but may not in another function."""
        likeness = _likeness(form, facts)
        if likeness in self._passed:
            return True
        if isinstance(form.node, n.Broken):
            return False
        sample = Line(form.sample, form, form.sample_names)
        site = Site(shader, function, self._opinfo, sample, dict(zip(sample.uses, facts, strict=True)).get)
        if check_line(site):
            return False
        if site.looked_further:
            return None
        self._passed.add(likeness)
        return True

    def _clears(self, shader: Shader, function: Function, form: Form, facts: Facts) -> bool:
        if isinstance(form.node, _ALWAYS_SOUND):
            self._cleared[form] = {}
            return True
        passes = False if _must_be_placed(form, facts) else self._passes(shader, function, form, facts)
        if passes:
            if form.fixed_uses and form.numbered_uses:
                pairs = sorted(zip(form.uses, facts, strict=True), key=lambda pair: isinstance(pair[0], str))
                facts = tuple(fact for _, fact in pairs)
            branch = self._cleared
            for key in (form, *facts):
                branch = branch.setdefault(key, {})
        return passes is not False


def _likeness(form: Form, facts: Facts) -> Hashable:
    """Equal for lines that pass or fail alike, so that the many forms of ALU instruction share verdicts."""
    node = form.node
    if not isinstance(node, n.Alu) or form.fixed_uses or len(facts) != len(node.sources):
        return form, facts
    likeness: list[object] = [node.dest, node.op, node.flags, node.controls]
    for source, fact in zip(node.sources, facts, strict=True):
        if fact is None or not fits_its_value(source, fact):
            return form, facts
        likeness += fact.bits, len(source.swizzle) if source.swizzle else fact.width
    return tuple(likeness)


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
