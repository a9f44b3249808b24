"""`nirls/targets`: the targets on offer, and the one that holds at the cursor."""

from collections.abc import Awaitable

from nirls.lsp.custom.places import Place
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.wire import Json


def register(server: Server) -> None:
    server.handle("nirls/targets", _targets)


def _targets(server: Server, params: Json) -> Awaitable[Json]:
    place = Place.of(server, params)
    analysis, config = place.snapshot.analysis, place.snapshot.analysis.config

    def work(_: Progress) -> Json:
        dump = place.nearest_dump()
        target, origin = analysis.target(dump) if dump else (config.target, config.target_origin)
        return {
            "targets": [
                {"name": each.name, "description": each.description} for each in config.targets.values()
            ],
            "current": target and target.name,
            "origin": target and origin,
        }

    return server.in_background("Finding the target", work, params)
