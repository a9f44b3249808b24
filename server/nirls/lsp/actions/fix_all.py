"""`source.fixAll`: what `nirls lint --fix` does. Editors run it on saving."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.fixing import Outcome, fix, is_fixable
from nirls.lsp.offers import FIX_ALL, Offer, Selection
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot


def register(server: Server) -> None:
    server.offer(FIX_ALL, _fix_all)


def _fix_all(selection: Selection) -> Iterator[Offer]:
    snapshot, progress = selection.snapshot, selection.progress
    # Unless it is asked for by name, a move of the cursor must not check a whole log.
    if (
        next(_fixable_sections(snapshot, progress), None) is not None
        if selection.kinds
        else is_fixable(snapshot.analysis, snapshot.document.section_number(selection.dump.row))
    ):
        yield Offer("Fix all in this file", partial(_edits, snapshot, progress))


def _fixable_sections(snapshot: Snapshot, progress: Progress) -> Iterator[int]:
    numbers = range(len(snapshot.document.sections))
    return (number for number in progress.over(numbers) if is_fixable(snapshot.analysis, number))


def _edits(snapshot: Snapshot, progress: Progress) -> list[lsp.TextEdit]:
    def in_this_thread(mend: Callable[[int], Outcome], numbers: list[int], _size: int) -> Iterator[Outcome]:
        return map(mend, progress.over(numbers))

    document = snapshot.document
    analysis, refusals = fix(snapshot.analysis, _fixable_sections(snapshot, progress), in_this_thread)
    fixed = analysis.document
    for row, reason in refusals[:1]:
        if analysis is snapshot.analysis:
            raise UserError(f"Cannot fix line {row + 1}: {reason}")
    return [
        _difference(snapshot, row, old.rows, new.rows)
        for row, old, new in zip(document.section_rows, document.sections, fixed.sections, strict=False)
        if old is not new
    ]


def _difference(snapshot: Snapshot, first_row: int, old: list[str], new: list[str]) -> lsp.TextEdit:
    """One edit, from the first row that differs to the last."""
    head = _rows_in_common(old[:-1], new)
    tail = _rows_in_common(old[head + 1 :][::-1], new[head:][::-1])
    return snapshot.replacement(first_row + head, len(old) - head - tail, new[head : len(new) - tail])


def _rows_in_common(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
