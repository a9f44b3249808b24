"""Numbers each function's values from 0, in the order of their definitions."""

from itertools import count

from nirls_ir.diagnostics import Edit
from nirls_ir.model.defs import Register
from nirls_ir.model.shader import Function, Shader
from nirls_ir.syntax.spelling import spliced
from nirls_ir.text.renaming import renamed_values


def renumber(shader: Shader) -> list[Edit]:
    """As edits of the text, so that the names in comments follow."""
    edits = []
    for function in shader.functions:
        names = _new_names(function)
        for row in function.rows if names else ():
            line = shader.parsed.lines[row]
            if replacements := renamed_values(line, names):
                edits.append(Edit(row, (spliced(line.text, [(*span, new) for span, new in replacements]),)))
    return edits


def _new_names(function: Function) -> dict[str, str]:
    """Of the values whose name changes. A fragment has none: the rest of it may use any number."""
    if not function.is_complete:
        return {}
    # A name that is used but not defined keeps its number, and stays undefined.
    reserved = {name for name, ssa in function.defs.items() if ssa.parent is None}
    prefix = "ssa_" if function.style.is_old_dialect else "%"
    fresh = (name for index in count() if (name := f"{prefix}{index}") not in reserved)
    defined = {
        ssa.name: None for each in function.instrs for ssa in each.defs if not isinstance(ssa, Register)
    }
    return {old: new for old, new in zip(defined, fresh, strict=False) if new != old}
