"""`nirls/passRules` and `nirls/grep`: the rules behind a pass, and where a search expression matches."""

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.actions.algebraic import location_of
from nirls.lsp.custom.logs import DumpLabel, DumpRef, LogParams, Logs, Query
from nirls.mesa_rules import MesaRules, rules_by_row
from nirls.printable import printable
from nirls_ir.compare.texts import rows_after
from nirls_ir.history.steps import pass_comparison
from nirls_passes.algebraic.expressions import RuleError

_MOST_MATCHES = 5000


@attrs.frozen
class FiredRule:
    line: int  # in the dump's text
    index: int | None
    rule: str
    place: str
    location: lsp.Location | None


@attrs.frozen
class GrepParams(LogParams):
    pattern: str
    all: bool = False


@attrs.frozen
class GrepMatch(DumpLabel):
    line: int  # in the log
    dump_line: int
    text: str


@attrs.frozen
class GrepResult:
    matches: list[GrepMatch]
    complete: bool


def register(logs: Logs) -> None:
    logs.handle("nirls/passRules", DumpRef, "Replaying the pass", _pass_rules)
    logs.handle("nirls/grep", GrepParams, "Searching", _grep)


def _pass_rules(query: Query, params: DumpRef) -> list[FiredRule]:
    entry, rules = query.entry(params.dump), MesaRules.of(query.config.opinfo)
    by_row = rules_by_row(rules, query.log, entry, query.progress.poll)
    comparison = pass_comparison(query.log, entry) if by_row else None
    if not (rules and comparison):
        return []
    moved, first = rows_after(comparison), query.first_line(entry)
    beside = {
        (first + moved[row], listed): None for row in sorted(by_row) if row in moved for listed in by_row[row]
    }
    return [
        FiredRule(
            line,
            listed.index,
            printable(str(listed.rule)),
            printable(f"{listed.path}:{listed.line}"),
            location_of(rules, listed),
        )
        for line, listed in beside
    ]


def _grep(query: Query, params: GrepParams) -> GrepResult:
    from nirls_passes.algebraic.searching import Search, entries_to_search  # not needed at start-up

    entries, matches = entries_to_search(query.log, params.all), []
    try:
        search = Search(params.pattern, query.config.opinfo)
        for entry in query.progress.over(entries):
            found = search.in_dump(entry.dump)
            first = query.first_line(entry) if found else 0
            for row, _ in found:
                text = printable(" ".join(entry.dump.shader.lines[row].text.split()))
                matches.append(GrepMatch(*query.label(entry), entry.dump.row + row, first + row, text))
            if len(matches) > _MOST_MATCHES:
                break
    except RuleError as error:
        raise UserError(f"Cannot read the pattern: {error}.") from None
    return GrepResult(matches[:_MOST_MATCHES], len(matches) <= _MOST_MATCHES)
