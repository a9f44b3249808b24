"""`nirls/verify`: whether the dump at the cursor computes what another one does."""

from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import attrs

from nirls.errors import UserError
from nirls.lsp.custom.keys import SEPARATOR
from nirls.lsp.custom.logs import Logs, Query
from nirls.lsp.custom.places import CursorParams, Place
from nirls.lsp.custom.value_hints import ValueHints
from nirls.lsp.custom.values import counterexample_labels, mismatch_row
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.printable import printable
from nirls_ir.diagnostics import counted
from nirls_ir.history.log import Entry
from nirls_ir.verify.verdict import Outcome

_WORDS = {Outcome.NO_DIFFERENCE: "same", Outcome.DIFFERENT: "different", Outcome.NO_VERDICT: "unknown"}


@attrs.frozen
class VerifyParams(CursorParams):
    against: str
    against_dump: int | str | None = None


@attrs.frozen
class VerifyResult:
    verdict: str
    summary: str
    seed: int
    inputs: list[str]
    line: int | None
    other_line: int | None


def register(server: Server, logs: Logs, hints: ValueHints) -> None:
    server.handle(server.declared("nirls/verify", VerifyParams), partial(_verify, logs, hints))


async def _verify(logs: Logs, hints: ValueHints, server: Server, params: VerifyParams) -> VerifyResult:
    place = Place(server.snapshot(params.text_document.uri), params.position.line)
    open_reference = logs.opener(params.against)

    def work(progress: Progress) -> tuple[VerifyResult, dict[int, str]]:
        return _compare(place, open_reference(progress), params)

    result, labels = await server.in_background("Comparing the shaders", work, params.work_done_token)
    hints.show(place.snapshot, place.dump(), labels)
    return result


def _compare(place: Place, query: Query, params: VerifyParams) -> tuple[VerifyResult, dict[int, str]]:
    """The other dump is the reference: this one may refine what that leaves undefined."""
    from nirls_ir.verify.search import verify  # it loads NumPy

    other, own = _names(params.against, place.snapshot.uri)
    if params.against_dump is None:
        entry = _only_entry(query, other)
        other_start = entry.dump.row
    else:
        entry = query.entry(params.against_dump)
        other, other_start = f"{entry.title or 'the log'} (dump {entry.number})", query.first_line(entry)
    dump, opinfo = place.dump(), place.snapshot.analysis.config.opinfo
    verdict = verify(entry.dump.shader, dump.shader, opinfo, poll=query.progress.poll)
    word, summary = (
        _WORDS[verdict.outcome],
        printable(f"{verdict.heading.capitalize()}: {verdict.describe(other, own)}."),
    )
    example = verdict.counterexample
    if example is None:
        return VerifyResult(word, summary, 0, [], None, None), {}
    labels = counterexample_labels(dump.shader, opinfo, example, "after", f"in {other}", query.progress.poll)
    row, other_row = mismatch_row(example, "after"), mismatch_row(example, "before")
    inputs = [f"{key}={value}" for key, value in example.settings.items()]
    line = None if row is None else dump.row + row
    other_line = None if other_row is None else other_start + other_row
    return VerifyResult(word, summary, example.seed, inputs, line, other_line), labels


def _only_entry(query: Query, name: str) -> Entry:
    if len(query.log.entries) != 1:
        raise UserError(f"{name} holds {counted(len(query.log.entries), 'dump')}. Pick one of them.")
    return query.log.entries[0]


def _names(*uris: str) -> list[str]:
    """Files of one name are told apart by their folders. A dump of a log goes by its pass."""
    paths = [PurePosixPath(unquote(urlsplit(uri).path)) for uri in uris]
    depth = 1 if len({path.name for path in paths}) == len(paths) else 2
    return ["/".join(path.parts[-depth:]).partition(SEPARATOR)[0] for path in paths]
