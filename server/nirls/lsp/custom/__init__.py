"""What nirls adds to LSP: the `nirls/…` requests and the commands of `docs/protocol.md`."""

from nirls.lsp.custom import (
    algebraic,
    compare_logs,
    control_flow,
    history,
    judging,
    lenses,
    preview,
    running,
    targets,
    verifying,
)
from nirls.lsp.custom.logs import Logs
from nirls.lsp.custom.value_hints import ValueHints
from nirls.lsp.server import Server


def register(server: Server) -> None:
    logs, hints = Logs(server), ValueHints(server)
    targets.register(server)
    preview.register(server)
    control_flow.register(server)
    history.register(logs)
    algebraic.register(logs)
    compare_logs.register(server, logs)
    judging.register(logs)
    lenses.register(server, logs)
    running.register(server, hints)
    verifying.register(server, logs, hints)
