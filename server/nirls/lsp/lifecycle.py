"""From `initialize` to `exit`."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import NoReturn

from lsprotocol import types as lsp

from nirls.lsp.preferences import Preferences, own_settings
from nirls.lsp.server import Server
from nirls.lsp.stdio import leave

_SECONDS_BETWEEN_LOOKS = 1


def register(server: Server, features: Iterable[Callable[[Server], None]]) -> None:
    def initialize(server: Server, params: lsp.InitializeParams) -> None:
        server.protocol.is_initialized = True
        server.preferences = Preferences.from_json(own_settings(params.initialization_options))
        for register_feature in features:  # only now, since their options depend on the client
            register_feature(server)
        # An editor that cannot be seen from here, as from a container, is not watched.
        if params.process_id and _is_running(params.process_id):
            server.spawn(_leave_with(params.process_id))

    server.handle(lsp.INITIALIZE, initialize)
    server.handle(lsp.SHUTDOWN, _shut_down)
    server.handle(lsp.EXIT, exit_server)


def _shut_down(server: Server, _params: None) -> None:
    server.protocol.is_shut_down = True
    for uri in list(server.documents):
        server.store(uri, None)


def exit_server(server: Server, _params: None = None) -> NoReturn:
    leave(0 if server.protocol.is_shut_down else 1)


async def _leave_with(editor: int) -> None:
    """A closed pipe is not sign enough: another child of the editor may hold it open."""
    while _is_running(editor):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    leave(1)


def _is_running(process: int) -> bool:
    if os.name != "posix" or process <= 0:  # on Windows, `os.kill` would end it
        return False
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
