"""Passes as code actions: on a diagnostic, on a selection, and on the whole shader."""

from collections.abc import Iterator
from functools import partial

from nirls.located import LocatedDiagnostic
from nirls.lsp.caching import while_parsed
from nirls.lsp.offers import QUICK_FIX, REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.checks import MENDABLE_RULES
from nirls_passes.driver import MOST_ROWS_TRIED, fixing_pass, would_change


@while_parsed
def may_change(shader: ParsedShader, passes: tuple[Pass, ...], opinfo: OpInfo) -> bool:
    """Trying every pass on a large shader would keep the menu waiting, and most would change it anyway."""
    return len(shader.lines) > MOST_ROWS_TRIED or would_change(shader, passes, opinfo)


def register(server: Server) -> None:
    server.offer(QUICK_FIX, _quick_fixes)
    server.offer(REWRITE, _passes)


def _quick_fixes(selection: Selection) -> Iterator[Offer]:
    dump, (target, _) = selection.dump, selection.snapshot.analysis.target(selection.dump)
    # One fix may take several of a row's diagnostics.
    fixed_by: dict[tuple[int, str], tuple[Pass, list[LocatedDiagnostic]]] = {}
    for diagnostic in selection.to_fix(lambda each: each.code in MENDABLE_RULES):
        row = diagnostic.location.row - dump.row
        which = fixing_pass(dump.shader, row, diagnostic.code, target)
        fixed_by.setdefault((row, which.name), (which, []))[1].append(diagnostic)
    for (row, name), (which, found) in fixed_by.items():
        edits = partial(selection.lowered, [which], [row])
        yield selection.quick_fix(found, f"Lower this with `{name}`", edits, is_preferred=True)


def _passes(selection: Selection) -> Iterator[Offer]:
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
            yield Offer(f"Lower {part} {how}", partial(selection.lowered, passes, rows))
    for how, passes in useful.items():
        yield Offer(f"Lower the shader {how}", partial(selection.lowered, passes, None))
