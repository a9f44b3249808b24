"""`nirls/passes` and `nirls/previewPass`: what a lowering would do, with the document left alone."""

from collections.abc import Awaitable
from typing import NamedTuple

from nirls.errors import UserError
from nirls.lsp.actions.lowering import refusal_explained
from nirls.lsp.custom.places import Place
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.wire import Json, required
from nirls.printable import printable
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.driver import lower, would_change


class _Choice(NamedTuple):
    description: str
    passes: list[Pass]


def register(server: Server) -> None:
    server.handle("nirls/passes", _passes)
    server.handle("nirls/previewPass", _preview)


def _choices(place: Place) -> dict[str, _Choice]:
    """All that the dump's target needs, then each pass on its own."""
    single = {name: _Choice(each.summary.replace("`", ""), [each]) for name, each in PASSES.items()}
    target, _ = place.snapshot.analysis.target(place.dump())
    if target is None:
        return single
    passes = passes_for(target)
    return {f"all for {target.name}": _Choice(", ".join(each.name for each in passes), passes), **single}


def _passes(server: Server, params: Json) -> Awaitable[list[Json]]:
    place = Place.of(server, params)

    def work(_: Progress) -> list[Json]:
        shader, opinfo = place.dump().shader, place.snapshot.analysis.config.opinfo
        return [
            {"name": name, "description": choice.description}
            for name, choice in _choices(place).items()
            if would_change(shader, choice.passes, opinfo)
        ]

    return server.in_background("Trying the passes", work, params)


def _preview(server: Server, params: Json) -> Awaitable[Json]:
    place, name = Place.of(server, params), required(params, "name", str)

    def work(_: Progress) -> Json:
        dump, choice = place.dump(), _choices(place).get(name)
        if choice is None:
            raise UserError(f"There is no pass {name}.")
        with refusal_explained(dump):
            lowered = lower(dump.shader, choice.passes, place.snapshot.analysis.config.opinfo)
        return {"before": printable(dump.shader.code), "after": printable(lowered.shader.code)}

    return server.in_background("Running the pass", work, params)
