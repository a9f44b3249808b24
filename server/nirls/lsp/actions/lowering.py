"""Passes as code actions: on a diagnostic, on a selection, and on the whole shader."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.located import LocatedDiagnostic
from nirls.lsp.caching import while_parsed
from nirls.lsp.offers import QUICK_FIX, REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.checks import MENDABLE_RULES
from nirls_passes.driver import MOST_ROWS_TRIED, fix_title, lower, quick_fix, would_change


@while_parsed
def may_change(shader: ParsedShader, passes: tuple[Pass, ...], opinfo: OpInfo) -> bool:
    """Trying every pass on a large shader would keep the menu waiting, and most would change it anyway."""
    return len(shader.lines) > MOST_ROWS_TRIED or would_change(shader, passes, opinfo)


def register(server: Server) -> None:
    server.action_providers += [_quick_fixes, _passes]


def _quick_fixes(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(QUICK_FIX):
        return
    snapshot, dump = selection.snapshot, selection.dump
    target, _ = snapshot.analysis.target(dump)

    def edits(row: int, code: str) -> list[lsp.TextEdit]:
        with refusal_explained(dump):
            fix = quick_fix(dump.shader, row, code, target, snapshot.analysis.opinfo(dump))
        return snapshot.text_edits(dump, fix.edits)

    # One fix may take several of a row's diagnostics.
    fixed_by: dict[tuple[int, str], list[LocatedDiagnostic]] = {}
    for diagnostic in selection.to_fix(lambda each: each.code in MENDABLE_RULES):
        row = diagnostic.location.row - dump.row
        fixed_by.setdefault((row, fix_title(dump.shader, row, diagnostic.code, target)), []).append(
            diagnostic
        )
    for (row, title), found in fixed_by.items():
        yield selection.quick_fix(found, title, partial(edits, row, found[0].code), is_preferred=True)


def _passes(_server: Server, selection: Selection) -> Iterator[Offer]:
    if not selection.wants(REWRITE):
        return
    analysis, shader, rows = selection.snapshot.analysis, selection.dump.shader, selection.rows
    chosen, _ = analysis.target(selection.dump)
    guess = analysis.guess(selection.dump)
    likely = chosen or (guess and guess.target and analysis.config.targets[guess.target])
    targets = [likely] if likely else analysis.config.targets.values()
    for_targets = {f"for {target.name}": passes_for(target) for target in targets}
    alone = {f"with `{name}`": (each,) for name, each in PASSES.items() if each.rules}
    opinfo = analysis.opinfo(selection.dump)
    pipelines = selection.progress.over([*for_targets.items(), *alone.items()])
    useful = {how: passes for how, passes in pipelines if passes and may_change(shader, passes, opinfo)}
    part = "the selection" if len(rows) > 1 else "this instruction"
    for how, passes in useful.items() if 0 < len(rows) < len(shader.lines) else ():
        # Each target twice would crowd the menu.
        if (chosen or how in alone) and would_change(shader, passes, opinfo, rows):
            yield Offer(f"Lower {part} {how}", REWRITE, partial(_lowered, selection, passes, rows))
    for how, passes in useful.items():
        yield Offer(f"Lower the shader {how}", REWRITE, partial(_lowered, selection, passes, None))


def _lowered(selection: Selection, passes: tuple[Pass, ...], rows: range | None) -> list[lsp.TextEdit]:
    snapshot, dump = selection.snapshot, selection.dump
    with refusal_explained(dump):
        return snapshot.text_edits(
            dump, lower(dump.shader, passes, snapshot.analysis.opinfo(dump), rows).edits
        )


@contextmanager
def refusal_explained(dump: Dump) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise UserError(f"Cannot change line {dump.row + refusal.row + 1}: {refusal.reason}") from None
