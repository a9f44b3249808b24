"""What a check reports. Rows count from the start of the dump; columns are found only when asked for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info", "hint"]


class Edit(NamedTuple):
    """Replaces one row by any number of lines of code, each with its indentation but no log prefix."""

    row: int
    lines: tuple[str, ...]


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool = True  # False for a guess, which a person must choose


class Place(NamedTuple):
    """The `nth` part of a row that has this role in `Line.tokens`; with no role, the whole line."""

    row: int
    role: str = ""
    nth: int = 0


class Related(NamedTuple):
    place: Place
    message: str


class Diagnostic(NamedTuple):
    place: Place
    code: str
    message: str
    severity: Severity = "error"
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    # The names whose definition could be the real mistake. Diagnostics that share one are merged.
    suspects: tuple[str, ...] = ()

    def at(self, row: int) -> "Diagnostic":
        """A check of one line does not know its row. This puts its diagnostic, and the fix, there."""
        fix = self.fix and self.fix._replace(edits=tuple(edit._replace(row=row) for edit in self.fix.edits))
        return self._replace(place=self.place._replace(row=row), fix=fix)


def error(
    code: str,
    message: str,
    role: str = "",
    nth: int = 0,
    suspects: tuple[str, ...] = (),
    severity: Severity = "error",
    fix: Fix | None = None,
    related: tuple[Related, ...] = (),
) -> Diagnostic:
    """About a part of one line, which `Diagnostic.at` then names."""
    return Diagnostic(Place(0, role, nth), code, message, severity, related, fix, suspects)


def line_fix(title: str, code: str, safe: bool = True) -> Fix:
    """Replaces the line of its diagnostic."""
    return Fix(title, (Edit(0, (code,)),), safe)


class Rule(NamedTuple):
    """The single source of a rule's manual entry and of `nirls explain`."""

    code: str
    summary: str
    why: str
    example: str  # NIR that the rule flags
    fix: str
    severity: Severity = "error"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def size_text(bit_size: int, num_components: int) -> str:
    return f"{bit_size}x{num_components}" if num_components != 1 else f"{bit_size}-bit scalar"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
