"""Lines that were shortened or wrapped on their way from Mesa, which are not faults of the shader."""

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines, read_line
from nirls_ir.text.outline import is_abridged
from nirls_ir.validate.context import Fault

_WRAPPED = Fault("syntax", "this is the end of the line above, which was wrapped; join the two")


def allowing_for_transport(lines: Lines, by_row: dict[int, Fault]) -> dict[int, Fault]:
    faults = dict(by_row)
    for row, fault in sorted(by_row.items()):
        if fault.code in ("syntax", "source-count") and is_abridged(lines[row]):
            del faults[row]
        elif fault.code == "syntax" and _continues_the_line_above(lines, row):
            faults.pop(row - 1, None)
            faults[row] = _WRAPPED
    return faults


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
