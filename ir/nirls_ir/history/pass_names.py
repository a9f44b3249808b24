"""Reads what Mesa prints between the dumps of a log: the names of passes, and drivers' headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nirls_ir.text.document import Dump
from nirls_ir.text.prefixes import without_prefix
from nirls_ir.text.rows import visible
from nirls_ir.text.section import Section

# NIR_PASS prints its argument as the caller spelt it: `nir_opt_dce`, `r600::split_io`, `GENX(pan_lower_x)`.
_FUNCTION = r"(?:\w+(?:::|->|\.))*[a-z][a-zA-Z0-9]*_\w+"
_PASS = rf"\w+\({_FUNCTION}\)|{_FUNCTION}"
_PASS_LINE = re.compile(rf"({_PASS})( \(finished\))?")
_FAILURE = re.compile(rf"NIR validation failed(?: (?:after|in) ({_PASS})(?: in \S+)?|.*)\n.*\berrors:$")
_COMPILER_WORD = re.compile(r"nir|lower|(?<![a-z])opt")
_HEADING = re.compile(
    r"(?i)(?=.*\bnir\d*\b|shader from |.*\b(?:shader|before|after)\b.*:$)[-=#* ]*(.{3,120}?)[-=#*.: ]*"
)
# As `mda logfull` prints it: the object, then the version.
_MDA = re.compile(r"^# (.+)/\n# \d+-(\S+)\n#+\s*\Z", re.MULTILINE)
_MDA_SNAPSHOT = re.compile(r"[a-z]+|(?:before|after)_\w+")


class Caption(NamedTuple):
    """What stands above a dump."""

    text: str | None = None
    is_pass: bool = False  # otherwise it is a heading
    mda_object: str | None = None  # such as `x.mda/FS/NIR16`
    is_failure: bool = False  # Mesa's validator printed the dump, and then gave up

    @property
    def pass_name(self) -> str | None:
        return self.text if self.is_pass else None


def caption(dump: Dump) -> Caption:
    if not dump.is_headed or dump.above is None:
        return Caption()
    above = dump.without_prefixes(dump.above.text[-2000:]).split("\n")[:-1]
    rows = (row for row in map(str.strip, reversed(above)) if not row.startswith("skipping "))
    last = next(rows, "")
    if found := _PASS_LINE.fullmatch(last):
        return Caption(found[1], is_pass=True)
    nearest = [last, *(next(rows, "") for _ in range(4))]
    text = "\n".join(reversed(nearest))
    if found := _FAILURE.search(text):
        return Caption(found[1], is_pass=bool(found[1]), is_failure=True)
    if found := _MDA.search(text):
        return Caption(found[2], not _MDA_SNAPSHOT.fullmatch(found[2]), found[1])
    words = next((row for row in nearest if any(map(str.isalpha, row))), "")  # past rulers and blank lines
    return Caption(found[1]) if (found := _HEADING.fullmatch(words)) else Caption()


def passes_named(section: Section) -> Iterator[str]:
    """The passes that start below a section's dumps."""
    end_of_dumps = section.extents[-1].stop if section.extents else 0
    for row in visible(section.text).split("\n")[end_of_dumps:]:
        found = _PASS_LINE.fullmatch(without_prefix(section.prefix, row).strip())
        if found and not found[2]:
            yield found[1]


def is_surely_a_pass(name: str) -> bool:
    """By its spelling alone, `split_bitfields` could be a program's own output, like `test_passed`."""
    return _COMPILER_WORD.search(name) is not None
