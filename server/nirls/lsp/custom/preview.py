"""`nirls/passes` and `nirls/previewPass`: what a lowering would do, with the document left alone."""

from typing import NamedTuple

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.actions.algebraic import pass_of, rules_at
from nirls.lsp.custom.places import Choice, CursorParams, Place, Sides
from nirls.lsp.offers import lower_dump
from nirls.lsp.server import Job, Server
from nirls.printable import printable
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.driver import would_change


@attrs.frozen
class PreviewParams(CursorParams):
    name: str


@attrs.frozen
class Preview(Sides):
    edits: list[lsp.TextEdit]


class _Pipeline(NamedTuple):
    description: str
    passes: tuple[Pass, ...]
    rows: tuple[int, ...] | None = None  # of a rule, the one that it matches at


def register(server: Server) -> None:
    server.handle_in_thread(server.declared("nirls/passes", CursorParams), "Trying the passes", _passes)
    server.handle_in_thread(server.declared("nirls/previewPass", PreviewParams), "Running the pass", _preview)


def _choices(place: Place) -> dict[str, _Pipeline]:
    """Each rule that matches at the cursor, all that the dump's target needs, then each pass on its own."""
    row = place.row - place.dump().row
    rules = {
        f"rule {each.index} of {each.pass_name}": _Pipeline(
            printable(str(each.rule)), (pass_of(each, row),), (row,)
        )
        for each in rules_at(place.snapshot, place.dump(), row)
    }
    single = {name: _Pipeline(each.summary.replace("`", ""), (each,)) for name, each in PASSES.items()}
    target, _ = place.snapshot.analysis.target(place.dump())
    if target is None:
        return rules | single
    passes = passes_for(target)
    return rules | {
        f"all for {target.name}": _Pipeline(", ".join(each.name for each in passes), passes),
        **single,
    }


def _passes(job: Job, params: CursorParams) -> list[Choice]:
    place = Place(job.snapshot, params.position.line)
    shader, opinfo = place.dump().shader, job.snapshot.analysis.config.opinfo
    return [
        Choice(name, choice.description)
        for name, choice in _choices(place).items()
        if choice.rows or would_change(shader, choice.passes, opinfo)
    ]


def _preview(job: Job, params: PreviewParams) -> Preview:
    place = Place(job.snapshot, params.position.line)
    dump, choice = place.dump(), _choices(place).get(params.name)
    if choice is None:
        raise UserError(f"There is no pass {params.name}.")
    lowered = lower_dump(job.snapshot, dump, choice.passes, choice.rows)
    edits = job.snapshot.text_edits(dump, lowered.edits)
    return Preview(printable(dump.shader.code), printable(lowered.shader.code), edits)
