"""The clean-up passes, and renumbering, as code actions on the whole shader."""

from collections.abc import Iterator
from functools import partial

from nirls.lsp.actions.lowering import may_change
from nirls.lsp.caching import while_parsed
from nirls.lsp.offers import REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls_ir.diagnostics import Edit
from nirls_ir.model.reader import read_shader
from nirls_ir.model.renumbering import renumber
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.catalogue import PASSES
from nirls_passes.driver import MOST_ROWS_TRIED

_TITLES = {
    "dce": "Remove dead code",
    "copy-prop": "Propagate copies",
    "constant-folding": "Fold constants",
    "cse": "Merge common subexpressions",
    "optimize": "Optimize the shader",
}


def register(server: Server) -> None:
    server.offer(REWRITE, _cleanups)


@while_parsed
def _renumbered(shader: ParsedShader) -> list[Edit]:
    return renumber(read_shader(shader))


def _cleanups(selection: Selection) -> Iterator[Offer]:
    snapshot, dump, shader = selection.snapshot, selection.dump, selection.dump.shader
    opinfo = snapshot.analysis.opinfo(dump)
    # Trying each takes an IR of its own, which is too slow for every dump that the cursor visits in a log.
    is_untried = snapshot.is_large or len(shader.lines) > MOST_ROWS_TRIED
    for name, title in _TITLES.items():
        if is_untried or may_change(shader, (PASSES[name],), opinfo):
            # Given rows, even none, the pass works around the lines that have errors.
            yield Offer(f"{title} with `{name}`", partial(selection.lowered, [PASSES[name]], ()))
    if is_untried or _renumbered(shader):
        yield Offer("Renumber values", lambda: snapshot.text_edits(dump, _renumbered(shader)))
