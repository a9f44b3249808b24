"""From `initialize` to `exit`."""

import asyncio
import os
from typing import Any, NoReturn

from pygls.exceptions import JsonRpcInvalidParams, JsonRpcInvalidRequest

from nirls import __version__
from nirls.lsp.encoding import Encoding
from nirls.lsp.preferences import Preferences, own_settings
from nirls.lsp.server import Server
from nirls.lsp.stdio import leave
from nirls.lsp.wire import Json, optional, required

_SECONDS_BETWEEN_LOOKS = 1


def register(server: Server) -> None:
    server.handle("initialize", _initialize)
    server.handle("shutdown", _shut_down)
    server.handle("exit", exit_server)
    server.handle("workspace/executeCommand", _execute_command)
    server.handle("window/workDoneProgress/cancel", _cancel_progress)


def _initialize(server: Server, params: Json) -> Json:
    if server.protocol.is_initialized:
        raise JsonRpcInvalidRequest("the server is initialized already")
    server.client_capabilities = required(params, "capabilities", dict)
    server.encoding = Encoding.agreed(optional(params, "capabilities.general.positionEncodings", list) or [])
    server.preferences = Preferences.from_json(own_settings(params.get("initializationOptions")))
    server.protocol.is_initialized = True
    # An editor that cannot be seen from here, as from a container, is not watched.
    if (editor := optional(params, "processId", int)) and _is_running(editor):
        server.spawn(_leave_with(editor))
    capabilities = {
        **server.capabilities,
        "positionEncoding": server.encoding.value,
        "executeCommandProvider": {"commands": list(server.commands)},
    }
    return {"capabilities": capabilities, "serverInfo": {"name": "nirls", "version": __version__}}


def _shut_down(server: Server, _params: Json) -> None:
    server.protocol.is_shut_down = True
    for progress in server.progresses.values():
        progress.cancel()


def exit_server(server: Server, _params: Json | None = None) -> NoReturn:
    leave(0 if server.protocol.is_shut_down else 1)


def _execute_command(server: Server, params: Json) -> Any:
    name = required(params, "command", str)
    if name not in server.commands:
        raise JsonRpcInvalidParams(f"there is no command `{name}`")
    match params.get("arguments"):
        case [dict(argument), *_]:
            return server.commands[name](server, {"workDoneToken": params.get("workDoneToken"), **argument})
    raise JsonRpcInvalidParams(f"`{name}` takes one object as its argument")


def _cancel_progress(server: Server, params: Json) -> None:
    if progress := server.progresses.get(optional(params, "token", str) or required(params, "token", int)):
        progress.cancel()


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
