"""Takes off whatever stands before the NIR on a line: a logger's tag, a line number, a mail quote.

There is one rule. Where a line ends in unmistakable NIR, what stands before it is a prefix, and
lines around it that begin alike, give or take their numbers, have that prefix too. A line that does
not is still read if NIR follows as many words and marks, or as many columns.
"""

import re
from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import read_line
from nirls_ir.text.outline import is_header, is_unmistakable

Prefix = re.Pattern[str]

# Where NIR may start. The grammar then decides whether it does.
NIR_START = (
    r"(?:\b(?:con|div)\s+)?(?:(?<![\w.%])(?:1|8|16|32|64)(?:x\d+)?\s+%\d+\S*\s*=|\bblock\s+(?:b|block_)\d+:)"
    r"|\bvec\d+\s+(?:\d+\s+)?(?:(?:con|div)\s+)?(?:/\*[^*]*\*/\s*)?ssa_\d"
    r"|@\w+\s\((?:%\d|\w+=)|\bintrinsic\s\w+\s\((?:ssa_|\)|r\d)|\bif\s(?:%|ssa_)\d+[^{\n]{0,60}\{"
    r"|\bimpl\s\S+\s\{|\bdecl_(?:var|function|reg)\s|shader:\s+MESA_SHADER_"
)
# The end of a quotation, a string, a table cell or an element, or a colour code that lost its escape.
_CLOSER = (
    r"`|(?:\\n)?[\"']|\\n\\$|\)(?=\w*\")|(?:(?<=[\w)])\s+\|.*)?\|\s*$|\]\]>|</|<br"
    r"|(?:\^\[|\u241b|\ufffd)?\[[\d;]*m"
)
# By the last character of a prefix.
_CLOSER_OF = {'"': r'(?:\\n)?"', "'": r"(?:\\n)?'", "`": "`", ">": r"</\w+>", "": r'\)\w*"[,);]|\]\]>|\\n\\$'}
_MAX_CLOSERS = 4
_PREFIXES_REMEMBERED = 4
_MAX_PREFIX = 400


def prefix_like(sample: str) -> Prefix | None:
    """A pattern for the prefixes that look like this one. None if it is only indentation."""
    is_spaced = _ends_in_space(sample)
    sample = sample.strip()
    if not sample or len(sample) > _MAX_PREFIX:
        return None
    return _compile_prefix(re.sub(r"\w*\d\w*", "0", sample), is_spaced)


def _ends_in_space(sample: str) -> bool:
    """Whether a space parts the prefix from the code. After a quote or a patch's mark it is indentation."""
    prefix = sample.rstrip()
    return sample.startswith(" ", len(prefix)) and not prefix.endswith(('"', "'", "+"))


@lru_cache(maxsize=64)
def _compile_prefix(sample: str, is_spaced: bool) -> Prefix:
    # A number may be of any length and padded. A word may be another as long: a month, a log level.
    parts = [
        r"[^\S\n]*+(?=[^\W\d]*\d)\w++" if piece == "0"
        else rf"[^\S\n]*+[^\W\d]{{{len(piece)}}}" if piece[0].isalpha() or piece[0] == "_"
        else rf"[^\S\n]*+{re.escape(piece)}"
        for piece in re.findall(r"\w+|\S", sample)
    ]  # fmt: skip
    return re.compile(f"^{''.join(parts)}{' ?' * is_spaced}", re.MULTILINE)


def without_prefix(prefix: Prefix | None, row: str) -> str:
    found = prefix and prefix.match(row)
    return row[found.end() :] if found else row


def cut_prefixes(rows: list[str]) -> list[str]:
    """The code of each row."""
    codes: list[str] = []
    prefix: Prefix | None = None
    samples: deque[str] = deque(maxlen=_PREFIXES_REMEMBERED)
    for at, row in enumerate(rows):
        code = _code(prefix, row)
        is_plain = _is_plain_nir(code)
        if not (is_plain or prefix) and at and _is_patched(row, rows[at - 1], codes[-1]):
            code = row.lstrip()[1:] if row.lstrip()[0] == "+" else ""
        elif not is_plain and (found := _find_nir(row)) and not _is_between_nir(rows, codes, prefix):
            sample, code = found
            prefix = prefix_like(sample)
            samples.appendleft(sample.rstrip())
            _recut_above(rows, codes, prefix)
        elif prefix and code is row and not prefix.match(row):
            if is_unmistakable(read_line(row)):
                prefix = None
            elif not is_plain and (recut := _recut(row, samples, codes[-1])) is not None:
                code = recut
            elif not is_plain and at + 1 < len(rows) and prefix.match(rows[at + 1]) and "```" not in row:
                code = ""  # another program wrote it into the middle of the dump
        if not is_plain and at and _is_glued_to_last_brace(code, codes[-1]):
            code = code[: code.index("}") + 1].ljust(len(code))
        codes.append(code)
    return _without_swallowed_closers(rows, codes)


def _without_swallowed_closers(rows: list[str], codes: list[str]) -> list[str]:
    """A comment or a field is sound with a closer too. Its prefix or the line above foretells that."""
    above = ""
    for at, (row, code) in enumerate(zip(rows, codes, strict=True)):
        kept, prefix = code.rstrip(), row[: len(row) - len(code)].rstrip()
        if blanked := row[len(row) - len(code) + len(kept) :].strip():
            above = blanked
        elif closer := re.search(_CLOSER_OF.get(prefix[-1:], _CLOSER_OF[""]), kept):
            codes[at] = kept[: closer.start()].ljust(len(code))
        elif above and kept.endswith(above):
            codes[at] = kept.removesuffix(above).ljust(len(code))
    return codes


def _recut(row: str, samples: Iterable[str], code_above: str) -> str | None:
    """The code of a row that alone proves nothing, and whose prefix is only roughly like a recent one."""
    in_header = isinstance(read_line(code_above).template.node, n.Field)
    for sample in samples:
        for head in (_as_many_pieces(row, sample), row[: len(sample)]):
            if not head.strip() or head.rstrip()[-1].isalnum() != sample[-1].isalnum():
                continue
            code = _code(None, row[len(head) :])
            template = read_line(code).template
            is_field = in_header and isinstance(template.node, n.Field)
            if is_field or (template.in_body and not _is_broken(code)):
                return code
    return None


def _as_many_pieces(row: str, sample: str) -> str:
    """The start of a row, with as many words and marks as the sample has."""
    wanted = len(re.findall(r"\w+|\S", sample))
    last = next(islice(re.finditer(r"(?:\w+|\S) ?", row), wanted - 1, None), None)
    return row[: last.end()] if last else ""


def _is_patched(row: str, row_above: str, code_above: str) -> bool:
    """Whether a patch adds or removes the row among lines that it leaves alone."""
    marked = row.lstrip()
    mark_above = row_above[: len(row) - len(marked) + 1]
    is_in_hunk = mark_above.lstrip() in ("+", "-") or (mark_above.isspace() and code_above.strip() != "")
    return (
        is_in_hunk
        and marked.startswith(("+", "-"))
        and not (_is_broken(code_above) or _is_broken(marked[1:]))
    )


def _is_glued_to_last_brace(code: str, code_above: str) -> bool:
    """As in `}Segmentation fault`, when the line end was never flushed."""
    above = read_line(code_above).template.node
    is_end_block = isinstance(above, n.Label) and not above.edges
    is_glued = re.match(r"\s*\}(?!\s*(?:else\b|continue\b|\}|\w*\s*\{\s*$))", code) is not None
    return is_end_block and is_glued and _is_broken(code)


def _is_broken(code: str) -> bool:
    return isinstance(read_line(code).template.node, n.Broken)


def _is_plain_nir(code: str) -> bool:
    """`NIR: 32 %1 = …` parses as a header field, and `error: 32 %1 = …` as a note, but have a prefix."""
    line = read_line(code)
    node = line.template.node
    if isinstance(node, n.Blank):
        return not line.template.note and "shader: MESA_SHADER_" not in code
    return is_header(line) or not isinstance(node, (n.Broken, n.Field))


def _code(prefix: Prefix | None, row: str) -> str:
    code = without_prefix(prefix, row)
    if code is not row and not _is_plain_nir(code) and _is_plain_nir(row):
        return row
    return _without_closer(code) if _is_broken(code) else code


def _without_closer(code: str) -> str:
    """Blanks what closes the line, if it is sound without that."""
    for closer in islice(re.finditer(_CLOSER, code), _MAX_CLOSERS):
        inner = code[: closer.start()]
        ends_each_line = closer[0].startswith(("\\", "|", "<br"))  # so a blank line has it too
        if (inner.strip() or ends_each_line) and not _is_broken(inner):
            return inner.ljust(len(code))
    return code


def _without_rest_of_sentence(code: str) -> str:
    """As in `it stops at 32 %1 = fneg %0 on Tuesdays`."""
    for rest in islice(re.finditer(r"[,.;:]? +[A-Za-z]{2}|\.$", code), 2 * _MAX_CLOSERS):
        if (
            is_unmistakable(line := read_line(code[: rest.start()]))
            and line.uses
            and not _is_broken(line.text)
        ):
            return line.text.ljust(len(code))
    return code


def _find_nir(row: str) -> tuple[str, str] | None:
    """A row's prefix and its code."""
    start = re.search(NIR_START, row)
    if start is None:
        return None
    sample = row[: start.start()]
    if not sample.strip():
        return None
    code = row[len(sample.rstrip()) + _ends_in_space(sample) :]
    # A comment or a field would swallow the closer.
    if sample.rstrip()[-1] in "`\"'" or _is_broken(code):
        code = _without_closer(code)
    if _is_broken(code) and re.search(r"[a-z] [a-z]", sample):
        code = _without_rest_of_sentence(code)
    return (sample, code) if is_unmistakable(read_line(code)) else None


def _is_between_nir(rows: list[str], codes: list[str], prefix: Prefix | None) -> bool:
    """Inside a dump, stray text before an instruction is a mistake, not a new prefix."""
    at = len(codes)
    if not 0 < at < len(rows) - 1 or (prefix and not prefix.match(rows[at])):
        return False
    neighbours = read_line(codes[-1]), read_line(without_prefix(prefix, rows[at + 1]))
    return (
        all(line.template.in_body or is_unmistakable(line) for line in neighbours)
        and "MESA_SHADER_" not in rows[at]
    )


def _recut_above(rows: list[str], codes: list[str], prefix: Prefix | None) -> None:
    """The lines above the first unmistakable one may have had its prefix already."""
    for at in reversed(range(len(codes))):
        code = without_prefix(prefix, rows[at])
        if code is rows[at] or _is_broken(code) or (codes[at].strip() and _is_plain_nir(codes[at])):
            break
        codes[at] = code
