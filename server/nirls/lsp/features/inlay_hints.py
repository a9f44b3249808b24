"""What an old dump does not show inline, and the hints of every other provider."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.constant_formats import beside_use
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.model.control_flow import If
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import Instr, Intrinsic
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.syntax.spelling import with_role
from nirls_ir.text.document import Dump


def register(server: Server) -> None:
    server.handle_in_thread(lsp.TEXT_DOCUMENT_INLAY_HINT, "Finding inlay hints", _inlay_hints)


def _inlay_hints(job: Job, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    snapshot, preferences = job.snapshot, job.server.preferences
    rows = snapshot.rows(params.range)
    hints: list[lsp.InlayHint] = []
    for dump, own in snapshot.dumps_in(rows):
        job.progress.report(dump.row - rows.start, len(rows))
        shader = read_excerpt(dump.shader, snapshot.analysis.opinfo(dump), own, with_users=False)
        for instr in filter(None, map(shader.instr_at, own)):
            if preferences.constant_hints:
                hints += _constants(snapshot, dump, instr)
            if preferences.index_name_hints and isinstance(instr, Intrinsic) and instr.positional:
                hints += _index_names(snapshot, dump, instr)
    return hints + [hint for provider in job.server.hint_providers for hint in provider(job, rows)]


def _constants(snapshot: Snapshot, dump: Dump, instr: Instr | If) -> Iterator[lsp.InlayHint]:
    for nth, src in enumerate(instr.srcs):
        if src.inline is None and (label := beside_use(src)):
            # A deref's constant index has no such token, and shows its value already.
            for token in with_role(dump.shader.lines[instr.row].tokens, "source")[nth : nth + 1]:
                where = snapshot.code_range(dump, instr.row, Span(token.start, token.end))
                yield lsp.InlayHint(where.end, f"({label})", padding_left=True)


def _index_names(snapshot: Snapshot, dump: Dump, instr: Intrinsic) -> Iterator[lsp.InlayHint]:
    for span, name in positional_indices(dump.shader.lines[instr.row], instr).items():
        where = snapshot.code_range(dump, instr.row, span)
        yield lsp.InlayHint(where.start, f"{name}=", lsp.InlayHintKind.Parameter)


def positional_indices(line: Line, instr: Intrinsic) -> dict[Span, str]:
    """The names of the bare numbers that Mesa 21 and older print. None unless a release has as many."""
    names = instr.info.indices if instr.info else ()
    if not names or len(names) != len(instr.positional):
        return {}
    spans = [Span(start, end) for _, start, end in with_role(line.tokens, "index")]
    return dict(zip(spans[-len(names) :], names, strict=False))
