"""Works out a value that depends only on constants."""

import numpy as np

from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import Alu, Instr, LoadConst
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Execution, terms_for
from nirls_ir.run.handlers.dispatch import result_of
from nirls_ir.run.inputs import Inputs
from nirls_ir.run.layout import Layout
from nirls_ir.run.values import ConcreteValue, Reader
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_MOST_LEVELS = 40


def fold(
    shader: ParsedShader, function: ParsedFunction, name: str, opinfo: OpInfo | None = None
) -> ConcreteValue | None:
    """The value of `name` if it is a constant, or ALU work on constants alone. It reads only lines nearby."""
    if (row := function.definitions.get(name)) is None:
        return None
    row_and_tables = row, opinfo or for_dialect(shader.is_old_dialect)
    # Most values show at once that they are not constant.
    needed = _constant_instrs(shader, *row_and_tables, 2) and _constant_instrs(
        shader, *row_and_tables, _MOST_LEVELS
    )
    if not needed or not all(src.producer for instr in needed for src in instr.srcs):
        return None
    root = next(instr for instr in needed if instr.row == row)
    assert root.block
    excerpt = root.block.function.shader
    run = Execution(excerpt, terms_for(excerpt), Layout())
    with np.errstate(all="ignore"):
        for instr in needed:
            if instr.dest and (result := result_of(run, instr)):
                run.values[instr.dest] = result
    if root.dest is None or root.dest not in run.values or run.reads:
        return None
    return Reader(Evaluation(Inputs.seeded([0], 1)), 0).value((root, run.guard, run.values[root.dest]))


def _constant_instrs(shader: ParsedShader, row: int, opinfo: OpInfo, depth: int) -> list[Instr]:
    """All within reach that a row depends on, in order. None of them if any is not constant."""
    pending = [read_excerpt(shader, opinfo, [row], depth).instr_at(row)]
    found: set[Instr] = set()
    while pending:
        instr = pending.pop()
        if not isinstance(instr, Alu | LoadConst) or instr.touches_registers:
            return []
        if isinstance(instr, Alu) and instr.info.is_derivative:
            return []
        if instr not in found:
            found.add(instr)
            pending += filter(None, (src.producer for src in instr.srcs))
    return sorted(found, key=lambda each: each.row)
