"""The requests behind a view of two builds: their pairs of shaders, and two dumps side by side."""

import os
from pathlib import Path

import attrs
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from nirls.builds import as_json, read_build
from nirls.errors import UserError
from nirls.lsp.configuration import config_of
from nirls.lsp.custom.logs import DumpRef, LogParams, Logs
from nirls.lsp.custom.places import Sides
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.printable import printable
from nirls_ir.compare.comparison import compare
from nirls_ir.compare.statistics import totals
from nirls_ir.compare.texts import sides
from nirls_ir.history.builds import compare_pair
from nirls_ir.history.pairing import Build, pair_shaders

_READING = "Reading the log"


@attrs.frozen
class BuildsParams:
    a: str
    b: str
    behaviour: bool = False
    work_done_token: lsp.ProgressToken | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class DumpsParams:
    a: DumpRef
    b: DumpRef


@attrs.frozen
class BuildComparison:
    shaders: list[dict[str, object]]  # as `nirls compare --format json` gives them
    totals: dict[str, dict[str, int]]


def register(server: Server, logs: Logs) -> None:
    async def compare_logs(server: Server, params: BuildsParams) -> BuildComparison:
        builds = [await _build(server, logs, uri) for uri in (params.a, params.b)]
        opinfo = config_of(server, params.b).opinfo

        def work(progress: Progress) -> BuildComparison:
            pairs = pair_shaders(*builds)
            results = [compare_pair(pair, params.behaviour, opinfo) for pair in progress.over(pairs)]
            sums = totals([each.statistics for each in results if each.statistics])
            return BuildComparison(
                list(map(as_json, pairs, results)), {name: each._asdict() for name, each in sums.items()}
            )

        return await server.in_background("Comparing the builds", work, params.work_done_token)

    async def compare_dumps(server: Server, params: DumpsParams) -> Sides:
        open_a, open_b = logs.opener(params.a.log), logs.opener(params.b.log)

        def work(progress: Progress) -> Sides:
            a, query = open_a(progress).entry(params.a.dump), open_b(progress)
            b = query.entry(params.b.dump)
            texts = sides(compare(a.dump.shader, b.dump.shader))
            return Sides(
                printable(query.preface(b) + texts.before), printable(query.preface(b) + texts.after)
            )

        return await server.in_background("Comparing the dumps", work)

    server.handle(server.declared("nirls/compareLogs", BuildsParams), compare_logs)
    server.handle(server.declared("nirls/compareDumps", DumpsParams), compare_dumps)


async def _build(server: Server, logs: Logs, uri: str) -> Build:
    """Its logs, by URI."""
    if (path := to_fs_path(uri)) and os.path.isdir(path):
        found = await server.in_background(
            _READING, lambda progress: read_build(path, lambda _: progress.poll())
        )
        return {Path(each).absolute().as_uri(): log for each, log in found.items()}
    log, entries = await logs.answer(
        _READING, lambda query, _: (query.log, query.log.entries), LogParams(uri)
    )
    if not entries:
        raise UserError(f"{path or uri} holds no Mesa NIR.")
    return {uri: log}
