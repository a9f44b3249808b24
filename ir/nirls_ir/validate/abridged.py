"""Lines that were shortened or wrapped on their way from Mesa, which are not errors in the shader."""

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines, read_line
from nirls_ir.text.outline import is_abridged

_WRAPPED = error("syntax", "this is the end of the line above, which was wrapped; join the two")


def allowing_for_transport(lines: Lines, by_row: dict[int, Diagnostic]) -> dict[int, Diagnostic]:
    diagnostics = dict(by_row)
    for row, diagnostic in sorted(by_row.items()):
        if diagnostic.code in ("syntax", "source-count") and is_abridged(lines[row]):
            del diagnostics[row]
        elif diagnostic.code == "syntax" and _continues_the_line_above(lines, row):
            diagnostics.pop(row - 1, None)
            diagnostics[row] = _WRAPPED
    return diagnostics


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
