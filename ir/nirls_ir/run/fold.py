"""Works out a value that depends only on constants."""

from nirls_ir.opinfo.signatures import OpInfo, for_dialect
from nirls_ir.run.channels import UNKNOWN
from nirls_ir.run.invocation import Invocation, Values
from nirls_ir.run.program import fixed_channels
from nirls_ir.run.report import Reading, value_reading
from nirls_ir.run.scope import Scope, Unit, Unmodelled
from nirls_ir.run.steps.alu import alu_step
from nirls_ir.run.world import World
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_MAX_INSTRUCTIONS = 2_000


def fold(
    shader: ParsedShader, function: ParsedFunction, name: str, opinfo: OpInfo | None = None
) -> Reading | None:
    """The value of `name` if it is a constant, or ALU work on constants alone. It reads only those lines."""
    rows = _constant_rows(function, name)
    if not rows:
        return None
    scope = Scope(Unit(shader, opinfo or for_dialect(shader.is_old_dialect), None), function, rows)
    run = Invocation(World())
    values: Values = scope.initial_values.copy()
    try:
        for row, node in scope.nodes.items():
            if isinstance(node, n.Constant):
                values[node.dest.name] = fixed_channels(scope, node)
            elif isinstance(node, n.Alu):
                values[node.dest.name] = alu_step(scope, row, node)(run, values)
    except Unmodelled:
        return None
    return None if UNKNOWN in values[name] else value_reading(scope, function.definitions[name], values[name])


def _constant_rows(function: ParsedFunction, name: str) -> list[int]:
    """The rows that the value depends on, in order; none if any of them is not constant."""
    rows: set[int] = set()
    pending = [name]
    while pending:
        row = function.definitions.get(pending.pop())
        if row in rows:
            continue
        node = None if row is None else function.lines[row].node
        is_pure = isinstance(node, n.Constant) or (isinstance(node, n.Alu) and not node.op.startswith("fdd"))
        if row is None or not is_pure or len(rows) == _MAX_INSTRUCTIONS:
            return []
        rows.add(row)
        pending += function.lines[row].uses
    return sorted(rows)
