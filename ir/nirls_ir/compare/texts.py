"""A comparison as text: two sides for an editor's diff view, or a unified diff."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nirls_ir.compare.comparison import Change, Comparison, Fate
from nirls_ir.compare.renaming import Renaming


class Sides(NamedTuple):
    before: str  # renumbered and padded, so that a plain text diff shows real changes only
    after: str


def sides(comparison: Comparison) -> Sides:
    return Sides("".join(f"{text}\n" for _, text in _left_side(comparison)), comparison.new.parsed.code)


def lines_before(comparison: Comparison) -> dict[int, int]:
    """For each row of the earlier dump that says something, its line in `Sides.before`."""
    return {row: line for line, (row, _) in enumerate(_left_side(comparison)) if row is not None}


def _left_side(comparison: Comparison) -> Iterator[tuple[int | None, str]]:
    new = comparison.new
    rows, renaming = new.parsed.code.split("\n")[:-1], Renaming(comparison)
    done, is_block_new = 0, False
    for fate, was, now in comparison.changes:
        if now is not None:
            # Comments and blank lines are no change, so both sides have those of the later dump.
            yield from () if is_block_new else ((None, text) for text in rows[done : new.rows[now]])
            done = new.rows[now] + 1
            if new.instrs[now] is None:
                is_block_new = was is None and new.kinds[now] == "block"
        if was is not None:
            yield comparison.old.rows[was], rows[done - 1] if fate is Fate.SAME else renaming.line(was)
    yield from ((None, text) for text in rows[done:])


def rows_after(comparison: Comparison) -> dict[int, int]:
    """For the rows of the earlier dump, the rows of the later one that a diff shows beside or below them."""
    found, row = {}, len(comparison.new.parsed.lines) - 1
    for _, was, now in reversed(comparison.changes):
        row = row if now is None else comparison.new.rows[now]
        if was is not None:
            found[comparison.old.rows[was]] = row
    return found


def unified(comparison: Comparison, context: int = 3, notes: Mapping[int, str] = {}) -> Iterator[str]:
    """The hunks, line by line. Each gives where it starts in the two dumps, and in which function.

    `notes` are written after rows of the earlier dump.
    """
    if not comparison.differs:
        return
    old, new, changes = comparison.old, comparison.new, comparison.changes
    rows, renaming = new.parsed.code.split("\n"), Renaming(comparison)
    for hunk in _hunks(changes, context):
        olds = [old.rows[each.old] for each in hunk if each.old is not None]
        news = [new.rows[each.new] for each in hunk if each.new is not None]
        function = new.parsed.function_at(news[-1]) if news else None
        yield f"@@ -{_extent(olds)} +{_extent(news)} @@ {function.name if function else ''}".rstrip()
        added: list[str] = []
        for fate, was, now in hunk:
            note = "" if was is None else notes.get(old.rows[was], "")
            if fate is Fate.SAME and now is not None:
                yield from added
                added.clear()
                yield f" {rows[new.rows[now]]}{note}"
                continue
            if was is not None:
                yield f"-{renaming.line(was)}{note}"
            if now is not None:
                added.append(f"+{rows[new.rows[now]]}")
        yield from added


def _hunks(changes: list[Change], context: int) -> Iterator[list[Change]]:
    start = stop = 0
    for at, change in enumerate(changes):
        if change.fate is not Fate.SAME:
            if at - context > stop:
                if stop:
                    yield changes[start:stop]
                start = at - context
            stop = at + context + 1
    yield changes[start:stop]


def _extent(rows: list[int]) -> str:
    return f"{rows[0] + 1 if rows else 0},{len(rows)}"
