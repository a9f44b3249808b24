"""`nirls/targets`: the targets on offer, and the one that holds at the cursor."""

import attrs

from nirls.lsp.custom.places import Choice, CursorParams, Place
from nirls.lsp.server import Job, Server


@attrs.frozen
class Targets:
    targets: list[Choice]
    current: str | None
    origin: str | None
    guess: str | None


def register(server: Server) -> None:
    server.handle_in_thread(server.declared("nirls/targets", CursorParams), "Finding the target", _targets)


def _targets(job: Job, params: CursorParams) -> Targets:
    analysis, config = job.snapshot.analysis, job.snapshot.analysis.config
    dump = Place(job.snapshot, params.position.line).nearest_dump()
    target, origin = analysis.target(dump) if dump else (config.target, config.target_origin)
    choices = [Choice(each.name, each.description) for each in analysis.targets_on_offer(dump)]
    guess = found.target if (found := analysis.guess(dump)) else None
    return Targets(choices, target.name, origin, guess) if target else Targets(choices, None, None, guess)
