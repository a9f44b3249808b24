"""What a provider of code actions is asked, and what it answers."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import NamedTuple

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.located import LocatedDiagnostic
from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.progress import Progress
from nirls.lsp.snapshot import Snapshot
from nirls_ir.text.document import Dump
from nirls_ir.text.refusal import Refusal
from nirls_passes.catalogue import Pass
from nirls_passes.driver import Lowered, lower

QUICK_FIX = "quickfix"
REWRITE = "refactor.rewrite"
SOURCE = "source"
FIX_ALL = "source.fixAll"

_MOST_QUICK_FIXES = 20


@attrs.frozen
class DocumentArgument:
    """Of a command."""

    text_document: lsp.TextDocumentIdentifier


@attrs.frozen
class CursorArgument(DocumentArgument):
    position: lsp.Position


class Offer(NamedTuple):
    """A code action. Asked again about the same text, its provider must offer the same, in order."""

    title: str
    edits: Callable[[], list[lsp.TextEdit]] | None = None  # worked out in a thread once it is chosen
    command: lsp.Command | None = None
    fixes: tuple[LocatedDiagnostic, ...] = ()  # in the document's rows
    is_preferred: bool = False

    @staticmethod
    def of_command(title: str, command: str, argument: object) -> "Offer":
        return Offer(title, command=lsp.Command(title, command, arguments=[argument]))


class Selection(NamedTuple):
    snapshot: Snapshot
    dump: Dump  # the first that is touched
    rows: range  # in the dump; one row for a bare cursor, and none for one outside it
    kinds: tuple[str, ...]  # the client's `only`
    progress: Progress
    position: lsp.Position | None = None  # where it starts. Only an offer without edits may depend on it.

    @property
    def cursor(self) -> Cursor | None:
        return cursor_at(self.snapshot, self.position) if self.position else None

    def wants(self, kind: str) -> bool:
        return not self.kinds or any(f"{kind}.".startswith(f"{each}.") for each in self.kinds)

    def to_fix(self, is_fixable: Callable[[LocatedDiagnostic], bool]) -> list[LocatedDiagnostic]:
        """The first few in the selection, whether they were published or not. In the document's rows."""
        found = filter(is_fixable, self.snapshot.diagnostics(self.dump, self.rows))
        return [each.shifted(self.dump.section_row) for each in islice(found, _MOST_QUICK_FIXES)]

    def lowered(self, passes: Iterable[Pass], rows: Collection[int] | None) -> list[lsp.TextEdit]:
        """The edits by which passes change these rows of the dump, or all of it."""
        return self.snapshot.text_edits(self.dump, lower_dump(self.snapshot, self.dump, passes, rows).edits)

    def quick_fix(
        self,
        diagnostics: list[LocatedDiagnostic],
        title: str,
        edits: Callable[[], list[lsp.TextEdit]],
        is_preferred: bool,
    ) -> Offer:
        where = f" (line {diagnostics[0].location.row + 1})" if len(self.rows) > 1 else ""
        return Offer(title + where, edits, fixes=tuple(diagnostics), is_preferred=is_preferred)


def lower_dump(
    snapshot: Snapshot, dump: Dump, passes: Iterable[Pass], rows: Collection[int] | None
) -> Lowered:
    try:
        return lower(dump.shader, passes, snapshot.analysis.opinfo(dump), rows)
    except Refusal as refusal:
        raise UserError(f"Cannot change line {dump.row + refusal.row + 1}: {refusal.reason}") from None
