"""Which instructions matter. A pass leaves what it has replaced in the text until `nir_opt_dce` runs."""

from collections.abc import Iterable

from nirls_ir.run.scope import Scope
from nirls_ir.run.steps.intrinsics import has_side_effects
from nirls_ir.syntax import nodes as n


def live_rows(scope: Scope) -> set[int]:
    """The rows that an effect or a branch may depend on."""
    return _needed_by(scope, (row for row, node in scope.nodes.items() if not _is_removable(scope, node)))


def rows_but_unused_derefs(scope: Scope) -> set[int]:
    return _needed_by(scope, (row for row, node in scope.nodes.items() if not isinstance(node, n.Deref)))


def _is_removable(scope: Scope, node: n.Node) -> bool:
    if not isinstance(getattr(node, "dest", None), n.Value):
        return False
    return not (isinstance(node, n.Intrinsic) and has_side_effects(scope, node))


def _needed_by(scope: Scope, roots: Iterable[int]) -> set[int]:
    lines, definitions = scope.function.lines, scope.function.definitions
    needed = set(roots)
    pending = list(needed)
    while pending:
        for name in lines[pending.pop()].uses:
            row = definitions.get(name)
            if row is not None and row not in needed:
                needed.add(row)
                pending.append(row)
    return needed
