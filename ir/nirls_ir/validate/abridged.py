"""Lines that were shortened or wrapped on their way from Mesa, which are not errors in the shader."""

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines, read_line
from nirls_ir.text.outline import is_abridged
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.rows import line_end

_WRAPPED = error("syntax", "this is the end of the line above, which was wrapped; join the two")


def allowing_for_transport(shader: ParsedShader, by_row: dict[int, Diagnostic]) -> dict[int, Diagnostic]:
    lines, diagnostics = shader.lines, dict(by_row)
    for row, diagnostic in sorted(by_row.items()):
        if diagnostic.code in ("syntax", "source-count") and is_abridged(lines[row]):
            del diagnostics[row]
        elif row == len(lines) - 1 and _stops_early(shader, diagnostic):
            if shader.is_cut_off:  # that has a warning of its own
                del diagnostics[row]
            else:
                message = f"this line is cut off, or else wrong: {diagnostic.message}"
                diagnostics[row] = Diagnostic(diagnostic.place, "cut-off", message, "warning")
        elif diagnostic.code == "syntax" and _continues_the_line_above(lines, row):
            diagnostics.pop(row - 1, None)
            diagnostics[row] = _WRAPPED
    return diagnostics


def _stops_early(shader: ParsedShader, diagnostic: Diagnostic) -> bool:
    """Whether a diagnostic on the dump's last line may only be that the line stops early."""
    function, line = shader.function_at(len(shader.lines) - 1), shader.lines[-1]
    if function and function.outline.closed:
        return False
    if function and function.name:  # a crash's message may be glued to it
        return not line_end(shader.rows[-1]) or diagnostic.code in ("syntax", "source-count")
    is_unbalanced = any(line.text.count(a) > line.text.count(b) for a, b in (("(", ")"), ("/*", "*/")))
    if diagnostic.code == "syntax":
        return is_unbalanced or not line.text[line.span("error").end :].strip()
    has_all_sources = isinstance(line.node, n.Intrinsic) and "(" in line.text and not is_unbalanced
    return diagnostic.code == "source-count" and len(shader.lines) > 1 and not has_all_sources


def _continues_the_line_above(lines: Lines, row: int) -> bool:
    if row == 0 or lines.templates[row].is_instruction:
        return False
    above, rest = lines[row - 1], lines[row].text.strip()
    # These take in any words at their end, so a sound one proves nothing.
    if above.statement.comment or isinstance(above.node, (n.Blank, n.Field, n.Aside, n.Variable, n.Texture)):
        return False
    # A terminal wraps in the middle of a word, and a mail program between two.
    spaces = (" ", "") if isinstance(above.node, n.Broken) else (" ",)
    return any(not isinstance(read_line(above.text + space + rest).node, n.Broken) for space in spaces)
