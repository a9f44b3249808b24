"""`nirls/judgePasses` and `nirls/counterexample`: which pass changed what a shader computes, and how."""

import attrs

from nirls.errors import UserError
from nirls.lsp.custom.history import ShaderParams
from nirls.lsp.custom.logs import DumpLabel, DumpRef, Logs, Query
from nirls.lsp.custom.values import counterexample_labels, mismatch_row
from nirls.printable import printable
from nirls_ir.compare.texts import lines_before
from nirls_ir.history.blame import judge_passes, pass_judge
from nirls_ir.history.steps import pass_comparison


@attrs.frozen
class Judgement(DumpLabel):
    verdict: str
    suspect: bool
    summary: str
    line: int | None


@attrs.frozen
class Label:
    line: int
    text: str


@attrs.frozen
class Side:
    labels: list[Label]
    line: int | None  # of the first mismatch


@attrs.frozen
class Evidence:
    before: Side
    after: Side


def register(logs: Logs) -> None:
    logs.handle("nirls/judgePasses", ShaderParams, "Judging the passes", _judge)
    logs.handle("nirls/counterexample", DumpRef, "Replaying the counterexample", _counterexample)


def _judge(query: Query, params: ShaderParams) -> list[Judgement]:
    history = query.history(params.shader)
    found: list[Judgement] = []

    def poll() -> None:
        query.progress.report(len(found), len(history.entries) - 1)

    for entry, verdict in judge_passes(query.log, history, query.config.opinfo, poll):
        row = mismatch_row(verdict.counterexample, "after") if verdict.counterexample else None
        line = None if row is None else query.first_line(entry) + row
        summary = printable(verdict.summary)
        found.append(Judgement(*query.label(entry), verdict.status, verdict.is_suspect, summary, line))
    return found


def _counterexample(query: Query, params: DumpRef) -> Evidence:
    """In the lines of the two sides of `nirls/passDiff`."""
    entry, opinfo, poll = query.entry(params.dump), query.config.opinfo, query.progress.poll
    example = pass_judge(query.log, opinfo, poll)(entry).counterexample
    comparison = pass_comparison(query.log, entry)
    if example is None or comparison is None:
        raise UserError(f"No input is known on which the pass of dump {entry.number} is wrong.")
    first = query.first_line(entry)

    def side(labels: dict[int, str], mismatch: int | None, lines: dict[int, int]) -> Side:
        shown = [Label(first + lines[row], text) for row, text in labels.items() if row in lines]
        return Side(shown, first + lines[mismatch] if mismatch in lines else None)

    before = counterexample_labels(comparison.old.parsed, opinfo, example, "before", "after the pass", poll)
    after = counterexample_labels(comparison.new.parsed, opinfo, example, "after", "before the pass", poll)
    return Evidence(
        side(before, mismatch_row(example, "before"), lines_before(comparison)),
        side(after, mismatch_row(example, "after"), {row: row for row in after}),
    )
