"""Snippets that carry their own expectations: `^^^ code: words` under each span that is flagged."""

import re
from textwrap import dedent

from nirls_ir.text.document import Document
from nirls_ir.validate.driver import validate

MARK = re.compile(r" *(\^+) ([\w-]+)(?:: (.*))?")


def findings_of(text, opinfo=None, allowed=("cut-off", "fragment")):
    """(row, start, end, finding) in the text's own rows and columns."""
    return [
        (dump.row + finding.place.row, *dump.shader.span(finding.place), finding)
        for dump in Document(text).dumps
        for finding in validate(dump.shader, opinfo).diagnostics
        if finding.code not in allowed  # a snippet is seldom a whole shader
    ]


def unmarked(snippet):
    lines, marks = [], []
    for line in dedent(snippet).strip("\n").split("\n"):
        if mark := MARK.fullmatch(line):
            marks.append((len(lines) - 1, *mark.span(1), mark[2], mark[3] or ""))
        else:
            lines.append(line)
    return "\n".join(lines) + "\n", marks


def check(snippet, opinfo=None):
    text, marks = unmarked(snippet)
    assert Document(text).dumps
    found = findings_of(text, opinfo)
    assert [(*place, finding.code) for *place, finding in found] == [mark[:4] for mark in marks], found
    for (*_, finding), mark in zip(found, marks, strict=True):
        assert mark[4] in finding.message
    return [finding for *_, finding in found]


def in_main(body):
    return f"impl main {{\nblock b0:\n{dedent(body).strip(chr(10))}\nblock b99:\n}}\n"


def check_main(body):
    return check(in_main(body))


def check_fix(before, after):
    (dump,) = Document(dedent(before).lstrip("\n")).dumps
    edits = [edit for finding in validate(dump.shader).diagnostics for edit in finding.fix.edits]
    fixed = dump.shader.apply(edits)
    assert "".join(fixed.rows) == dedent(after).lstrip("\n")
    assert validate(fixed).diagnostics == []
