"""Numbers each function's values from 0, in the order of their definitions."""

from nirls_ir.diagnostics import Edit
from nirls_ir.syntax.lines import VALUE_NAME
from nirls_ir.syntax.spelling import spliced
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.tidy.names import renamed_values


def renumber(shader: ParsedShader) -> list[Edit]:
    edits = []
    for function in shader.functions:
        names = new_names(function)
        for row in function.rows if names else ():
            line = shader.lines[row]
            if replacements := renamed_values(line, names):
                code = spliced(line.text, [(*span, name) for span, name in replacements])
                edits.append(Edit(row, (code,)))
    return edits


def new_names(function: ParsedFunction) -> dict[str, str]:
    """Of the values whose name changes. A fragment has none: the rest of it may use any number."""
    if not function.is_complete:
        return {}
    definitions = function.definitions
    # A name that is used but not defined keeps its number, and stays undefined.
    reserved = {name for row in function.rows for name in function.lines[row].uses} - definitions.keys()
    names, number = {}, 0
    for old in sorted(filter(VALUE_NAME.fullmatch, definitions), key=definitions.__getitem__):
        stem = old.rstrip("0123456789")
        while (new := f"{stem}{number}") in reserved:
            number += 1
        if new != old:
            names[old] = new
        number += 1
    return names
