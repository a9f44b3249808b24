"""The traces of two threads that printed at once, as they may up to Mesa 25.0 and through `mesa_log`.

A torn dump is not checked, so each trace must be one that no slip in an editor leaves.
"""

import re
from itertools import pairwise

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Lines
from nirls_ir.text.outline import DumpOutline, is_foreign

# Mesa prints an instruction in many pieces, so another thread's line may start anywhere in it.
_PASS_NAME = re.compile(r"(?:nir|_lower|_opt)_\w+\)?(?: \(finished\))?\s*$|^(?:skipping )?\w+_\w+_\w+\s*$")
_TWO_LINES = re.compile(r"(?:[=@{:]|decl_).*(?:(?:%|ssa_)\d+ = |decl_|block \w+:|(?:succs|loop|impl)\b)")
_FOREIGN_RUN = 4  # fewer may be one line that was wrapped
_IMPL = re.compile(r"\n[^\S\n]?impl ")
_END_BLOCK = re.compile(r"\n[ \t]+(?:con |div )?block \w+:[ \t]*$(?!\s*/\* preds)", re.MULTILINE)
_LAST_BRACE = re.compile(r"\n\}[ \t]*$", re.MULTILINE)


def intruding_row(lines: Lines, body: int) -> int | None:
    """The first row of a dump that another thread wrote to. Its first function starts at `body`."""
    templates = lines.templates
    rows = [row for row in lines.odd_rows if row > body or isinstance(templates[row].node, n.Broken)]
    for at, row in enumerate(rows):
        node, text = templates[row].node, lines[row].text[-400:]
        if isinstance(node, n.Field):
            if node.value and ("_" in node.key or node.value.isdigit()):
                return row
        elif _PASS_NAME.search(text) or (len(rows) > 2 and _TWO_LINES.search(text)):
            return row
        run = range(row, row + _FOREIGN_RUN)
        if (
            row > body
            and rows[at : at + _FOREIGN_RUN] == [*run]
            and all(is_foreign(lines[each]) for each in run)
        ):
            return row
    return None


def has_surplus_end(lines: Lines) -> bool:
    """Whether more functions end in these lines than start there."""
    code = "\n".join(["", *map(lines.texts.__getitem__, lines.notable)]).partition("```")[0]
    starts = len(_IMPL.findall(code))
    return "preds:" in code and all(len(end.findall(code)) > starts for end in (_LAST_BRACE, _END_BLOCK))


def torn_dumps(lines: Lines, dumps: list[DumpOutline], has_header: bool) -> list[DumpOutline]:
    """Those of a section's dumps that the text between them shows to be pieces."""
    if has_header and len(dumps) > 1:
        starts_again = any(
            above.functions
            and not above.functions[-1].closed
            and _starts_function(lines, above.end, below.start)
            for above, below in pairwise(dumps)
        )
        if starts_again or has_surplus_end(lines):
            return dumps
    return [dump for dump in dumps if _follows_half_a_header(lines, dump.start)]


def _starts_function(lines: Lines, above_end: int, row: int) -> bool:
    return row - above_end <= 1 and isinstance(lines.templates[row].node, (n.Impl, n.FunctionDecl))


def _follows_half_a_header(lines: Lines, row: int) -> bool:
    above, node = lines.templates[max(0, row - 1)].node, lines.templates[row].node
    is_field = isinstance(above, n.Field) and re.fullmatch(r"[a-z]+_\w+|\w+puts|uniforms|shared", above.key)
    return bool(is_field) and isinstance(node, (n.Variable, n.FunctionDecl))
