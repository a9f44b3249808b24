"""Passes as code actions: on a finding, on a selection, and on the whole shader."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from nirls.errors import UserError
from nirls.lsp.caching import while_parsed
from nirls.lsp.offers import REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls_ir.text.document import Dump
from nirls_passes.checks import RULES
from nirls_passes.driver import PASSES, Pass, Refusal, fix_title, lower, passes_for, quick_fix, would_change

_would_change = while_parsed(would_change)


def register(server: Server) -> None:
    server.action_providers += [_quick_fixes, _passes]


def _quick_fixes(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants("quickfix"):
        return
    snapshot, dump = selection.snapshot, selection.dump
    target, _ = snapshot.analysis.target(dump)

    def edits(row: int, code: str) -> list[Json]:
        with _refusal_explained(dump):
            fix = quick_fix(dump.shader, row, code, target, snapshot.analysis.opinfo(dump))
        return snapshot.text_edits(dump, fix.edits)

    for diagnostic in selection.to_fix(lambda each: each.code in RULES):
        row, code = diagnostic.location.row - dump.row, diagnostic.code
        title = fix_title(dump.shader, row, code, target)
        yield selection.quick_fix(diagnostic, title, partial(edits, row, code), is_preferred=True)


def _passes(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(REWRITE):
        return
    analysis, dump = selection.snapshot.analysis, selection.dump
    target, _ = analysis.target(dump)
    pipelines = {f"for {target.name}": tuple(passes_for(target))} if target else {}
    pipelines |= {f"with `{name}`": (each,) for name, each in PASSES.items()}
    opinfo = analysis.opinfo(dump)
    useful = {
        how: passes for how, passes in pipelines.items() if _would_change(dump.shader, passes, opinfo, None)
    }
    is_everything = len(selection.rows) == len(dump.shader.lines)
    part = "the selection" if len(selection.rows) > 1 else "this instruction"
    for how, passes in () if is_everything else useful.items():
        if would_change(dump.shader, passes, opinfo, selection.rows):
            yield Offer(f"Lower {part} {how}", REWRITE, partial(_lowered, selection, passes, selection.rows))
    for how, passes in useful.items():
        yield Offer(f"Lower the shader {how}", REWRITE, partial(_lowered, selection, passes, None))


def _lowered(selection: Selection, passes: tuple[Pass, ...], rows: range | None) -> list[Json]:
    snapshot, dump = selection.snapshot, selection.dump
    with _refusal_explained(dump):
        return snapshot.text_edits(
            dump, lower(dump.shader, passes, snapshot.analysis.opinfo(dump), rows).edits
        )


@contextmanager
def _refusal_explained(dump: Dump) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise UserError(f"cannot lower line {dump.row + refusal.row + 1}: {refusal.reason}") from None
