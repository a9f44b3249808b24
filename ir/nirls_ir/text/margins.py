"""Takes off whatever stands before the NIR on a line: a logger's tag, a line number, a mail quote.

There is one rule. Where a line ends in unmistakable NIR, what stands before it is a margin, and
lines around it that begin alike, give or take their numbers, have that margin too.
"""

import re
from functools import lru_cache

from nirls_ir.model.outline import is_header, is_unmistakable
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import read_line

Margin = re.Pattern[str]

# Where NIR may start. The grammar then decides whether it does.
_START = re.compile(
    r"(?:\b(?:con|div)\s+)?(?:(?<![\w.%])(?:1|8|16|32|64)(?:x\d+)?\s+%\d+\S*\s*=|\bblock\s+(?:b|block_)\d+:)"
    r"|\bvec\d+\s+(?:\d+\s+)?(?:(?:con|div)\s+)?(?:/\*[^*]*\*/\s*)?ssa_\d"
    r"|@\w+\s\((?:%\d|\w+=)|\bintrinsic\s\w+\s\((?:ssa_|\)|r\d)|\bif\s(?:%|ssa_)\d+[^{\n]{0,60}\{"
    r"|\bimpl\s\S+\s\{|\bdecl_(?:var|function|reg)\s|shader:\s+MESA_SHADER_"
)
_HINTS = ("%", "ssa_", "@", "impl", "block", "decl_", "intrinsic", "MESA_SHADER_")
_CLOSER = re.compile(r"`|(?:\\n)?\"|'\s*$|\]\]>|</")
_MAX_MARGIN = 400


def may_hold_nir(text: str) -> bool:
    return any(hint in text for hint in _HINTS) and _START.search(text) is not None


def margin_like(sample: str) -> Margin | None:
    """A pattern for the margins that look like this one. None if it is only indentation."""
    sample = sample.strip()
    if not sample or len(sample) > _MAX_MARGIN:
        return None
    return _compile_margin(re.sub(r"\w*\d\w*", "0", sample))


@lru_cache(maxsize=64)
def _compile_margin(sample: str) -> Margin:
    # A number may be of any length and padded. A word may be another as long: a month, a log level.
    parts = [
        r"[^\S\n]*+(?=[^\W\d]*\d)\w++" if piece == "0"
        else rf"[^\S\n]*+[^\W\d]{{{len(piece)}}}" if piece[0].isalpha() or piece[0] == "_"
        else rf"[^\S\n]*+{re.escape(piece)}"
        for piece in re.findall(r"\w+|\S", sample)
    ]  # fmt: skip
    return re.compile(f"^{''.join(parts)} ?", re.MULTILINE)


def without_margin(margin: Margin | None, row: str) -> str:
    found = margin and margin.match(row)
    return row[found.end() :] if found else row


def cut_margins(rows: list[str]) -> list[str]:
    """The code of each row."""
    codes: list[str] = []
    margin: Margin | None = None
    for at, row in enumerate(rows):
        code = _code(margin, row)
        if not _is_plain_nir(code) and (found := _find_nir(row)) and not _is_between_nir(rows, codes, margin):
            sample, code = found
            margin = margin_like(sample)
            _recut_above(rows, codes, margin)
        elif margin and code is row and not margin.match(row):
            if is_unmistakable(read_line(row)):
                margin = None
            elif (
                not _is_plain_nir(row)
                and at + 1 < len(rows)
                and margin.match(rows[at + 1])
                and "```" not in row
            ):
                code = ""  # another program wrote it into the middle of the dump
        codes.append(code)
    return codes


def _is_broken(code: str) -> bool:
    return isinstance(read_line(code).form.node, n.Broken)


def _is_plain_nir(code: str) -> bool:
    """`NIR: 32 %1 = …` parses as a header field, and `error: 32 %1 = …` as a note, but have a margin."""
    line = read_line(code)
    node = line.form.node
    if isinstance(node, n.Blank):
        return not line.form.note
    return is_header(line) or not isinstance(node, (n.Broken, n.Field))


def _code(margin: Margin | None, row: str) -> str:
    code = without_margin(margin, row)
    if code is not row and not _is_plain_nir(code) and _is_plain_nir(row):
        return row
    return _without_closer(code) if _is_broken(code) else code


def _without_closer(code: str) -> str:
    """Blanks the end of a quotation, a string or an XML element, if the line is sound without it."""
    closer = _CLOSER.search(code)
    inner = (
        code[: closer.start()].removesuffix(")" if closer[0] == '"' and "(" not in code else "")
        if closer
        else ""
    )
    return inner.ljust(len(code)) if inner.strip() and not _is_broken(inner) else code


def _find_nir(row: str) -> tuple[str, str] | None:
    """A row's margin and its code."""
    start = _START.search(row)
    if start is None:
        return None
    sample = row[: start.start()].rstrip()
    if not sample:
        return None
    code = row[len(sample) :].removeprefix(" ")
    # A comment or a field would swallow the closer.
    if sample[-1] in "`\"'" or _is_broken(code):
        code = _without_closer(code)
    return (sample, code) if is_unmistakable(read_line(code)) else None


def _is_between_nir(rows: list[str], codes: list[str], margin: Margin | None) -> bool:
    """Inside a dump, stray text before an instruction is a mistake, not a new margin."""
    at = len(codes)
    if not 0 < at < len(rows) - 1:
        return False
    neighbours = read_line(codes[-1]), read_line(without_margin(margin, rows[at + 1]))
    return (
        all(line.form.in_body or is_unmistakable(line) for line in neighbours)
        and "MESA_SHADER_" not in rows[at]
    )


def _recut_above(rows: list[str], codes: list[str], margin: Margin | None) -> None:
    """The lines above the first unmistakable one may have had its margin already."""
    for at in reversed(range(len(codes))):
        code = without_margin(margin, rows[at])
        if code is rows[at] or _is_broken(code) or (codes[at].strip() and _is_plain_nir(codes[at])):
            break
        codes[at] = code
