"""What a provider of code actions is asked, and what it answers."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from nirls.checking import Diagnostic
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json
from nirls_ir.text.document import Dump


class Selection(NamedTuple):
    snapshot: Snapshot
    dump: Dump  # the first that is touched
    rows: range  # in the dump; one row for a bare cursor
    kinds: tuple[str, ...] = ()  # the client's `only`

    def wants(self, kind: str) -> bool:
        """Other kinds are dropped anyway. Ask in order to save work."""
        return not self.kinds or any(f"{kind}.".startswith(f"{each}.") for each in self.kinds)

    def diagnostics(self, rows: range) -> list[Diagnostic]:
        """Of these rows of the dump, in the document's rows. None is left out, as published ones may be."""
        dump = self.dump
        number, first = self.snapshot.document.section_number(dump.row), dump.row - dump.section_row
        found = self.snapshot.analysis.check(number, remember=True)
        start, stop = (
            bisect_left(found, first + row, key=lambda each: each.location.row)
            for row in (rows.start, rows.stop)
        )
        return [each.shifted(dump.section_row) for each in found[start:stop]]


class Offer(NamedTuple):
    """A code action. Its title tells it from the others of its provider."""

    title: str
    kind: str
    edits: Callable[[], list[Json]] | None = None  # text edits, worked out in a thread once it is chosen
    command: Json | None = None
    fixes: tuple[Json, ...] = ()  # diagnostics
    is_preferred: bool = False
