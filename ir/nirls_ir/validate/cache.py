"""Finds the few rows of a function that may have a diagnostic, at a fraction of a microsecond a line.

It walks the dominator tree with the def infos of the names in scope. A line is cleared if all its names
are in scope and its template, with those def infos, has passed `check_line` before.
"""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.lines import Line
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.chains import follows_chain
from nirls_ir.validate.context import CheckContext
from nirls_ir.validate.line import check_line
from nirls_ir.validate.operands import fits_its_value

DefInfos = tuple[DefInfo | None, ...]
_Scope = Mapping[str | None, DefInfo | None]
_MAX_REMEMBERED = 100_000
_ALWAYS_SOUND = frozenset({n.Label, n.Edges, n.Brace, n.Variable, n.Blank, n.Impl})


class ValidationCache:
    def __init__(self, opinfo: OpInfo) -> None:
        self._opinfo = opinfo
        self._passed: set[Hashable] = set()
        # A tree of the same: by template, then by the def info of each use. Looking a line up builds no key.
        self._cleared: dict[object, Any] = {}

    def suspects(self, shader: ParsedShader, function: ParsedFunction) -> list[int]:
        if len(self._passed) + len(self._cleared) > _MAX_REMEMBERED:
            self._passed.clear()
            self._cleared.clear()
        lines, cleared = shader.lines, self._cleared
        templates, names, starts, defines = lines.templates, lines.names, lines.starts, lines.defines
        scope: dict[str | None, DefInfo | None] = {}
        outer = shader.global_def_infos
        entered: list[range] = []
        suspects = []
        for rows, depth in _walk(function):
            while len(entered) > depth:
                for row in entered.pop():
                    scope[defines[row]] = None
            entered.append(rows)
            for row in rows:
                template, at = templates[row], starts[row]
                try:
                    branch = cleared[template]
                    for slot in template.numbered_uses:
                        branch = branch[scope[names[at + slot]]]
                    if template.fixed_uses:
                        for name in template.fixed_uses:
                            branch = branch[scope.get(name) or outer.get(name)]
                except KeyError:
                    if type(template.node) in _ALWAYS_SOUND:
                        cleared[template] = {}
                    elif depends_on_its_place(template.node) or not self._clears(
                        shader, function, template, _def_infos(lines.uses(row), scope, outer)
                    ):
                        suspects.append(row)
                scope[defines[row]] = template.def_info
        function.defined_names = scope.keys()  # which saves it a set of its own
        return suspects

    def passes(
        self, shader: ParsedShader, function: ParsedFunction, template: LineTemplate, def_infos: DefInfos
    ) -> bool:
        """Whether `check_line` finds nothing in any line of this template whose uses have these def infos."""
        return self._passes(shader, function, template, def_infos) is not False

    def _passes(
        self, shader: ParsedShader, function: ParsedFunction, template: LineTemplate, def_infos: DefInfos
    ) -> bool | None:
        """None if it passes here, but may not in another function."""
        likeness = _likeness(template, def_infos)
        if likeness in self._passed:
            return True
        if isinstance(template.node, n.Broken):
            return False
        sample = Line(template.sample, template, template.sample_names)
        context = CheckContext(
            shader, function, self._opinfo, sample, dict(zip(sample.uses, def_infos, strict=True)).get
        )
        if check_line(context):
            return False
        if context.looked_further:
            return None
        self._passed.add(likeness)
        return True

    def _clears(
        self, shader: ParsedShader, function: ParsedFunction, template: LineTemplate, def_infos: DefInfos
    ) -> bool:
        is_variable = (
            len(def_infos) == 1 and isinstance(node := template.node, n.Deref) and node.kind == "var"
        )
        if None in def_infos and not is_variable:  # out of scope, but a variable need not be declared
            return False
        passes = self._passes(shader, function, template, def_infos)
        if passes:
            if template.fixed_uses and template.numbered_uses:
                pairs = sorted(
                    zip(template.uses, def_infos, strict=True), key=lambda pair: isinstance(pair[0], str)
                )
                def_infos = tuple(def_info for _, def_info in pairs)
            branch = self._cleared
            for key in (template, *def_infos):
                branch = branch.setdefault(key, {})
        return passes is not False


def _def_infos(names: tuple[str, ...], scope: _Scope, outer: _Scope) -> DefInfos:
    return tuple([scope.get(name) or outer.get(name) for name in names])


def _likeness(template: LineTemplate, def_infos: DefInfos) -> Hashable:
    """Equal for lines that pass or fail alike, so that the many templates of a kind share verdicts."""
    node = template.node
    if type(node) is n.Phi:  # its blocks are for `check_placement`
        return node.dest, node.sources, def_infos
    if type(node) is n.Deref and not node.indices:  # a variable's def info stands for its name
        return node._replace(name="") if node.kind == "var" else node, def_infos
    if not isinstance(node, n.Alu) or template.fixed_uses or len(def_infos) != len(node.sources):
        return template, def_infos
    likeness: list[object] = [node.dest, node.op, node.flags, node.controls]
    for source, def_info in zip(node.sources, def_infos, strict=True):
        if def_info is None or not fits_its_value(source, def_info):
            return template, def_infos
        likeness += def_info.bit_size, len(source.swizzle) if source.swizzle else def_info.num_components
    return tuple(likeness)


def depends_on_its_place(node: n.Node) -> bool:
    """Whether `check_placement` or `check_chains` must see the line, even with all its names in scope."""
    return type(node) is n.Phi or (type(node) is n.Intrinsic and node.op == "decl_reg") or follows_chain(node)


def _walk(function: ParsedFunction) -> Iterator[tuple[range, int]]:
    """Ranges of rows, each with the number of earlier ranges whose names are in scope there."""
    if not function.has_known_dominance:
        yield function.rows, 0
        return
    starts, dominance = function.block_starts, function.cfg.dominance
    yield range(function.rows.start, starts[0]), 0
    for block, depth in dominance.preorder:
        yield range(starts[block], starts[block + 1]), depth + 1
    if len(dominance.preorder) < len(function.cfg.preds):
        for block in range(len(function.cfg.preds)):
            if not dominance.is_reachable(block):
                yield range(starts[block], starts[block + 1]), 1
