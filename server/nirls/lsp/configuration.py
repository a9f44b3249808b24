"""Follows the editor's settings and `nirls.toml`."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from nirls.analysis import Analysis
from nirls.config import Config
from nirls.errors import UserError
from nirls.lsp.preferences import Preferences, own_settings
from nirls.lsp.server import Server
from nirls.settings import SETTINGS_FILE, config_for, files_behind, forget_settings

_SECONDS_BETWEEN_LOOKS = 1


def register(server: Server) -> None:
    server.handle(lsp.INITIALIZED, _start)
    server.handle(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION, _settings_changed)
    server.handle(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda server, _: _reconfigure(server))


def config_of(server: Server, uri: str, shown: set[str] | None = None) -> Config:
    """What is wrong is shown to the user, unless it is in `shown`, and the rest still applies."""
    shown = set() if shown is None else shown
    path, target, mesa = _path_of(uri), server.preferences.target, server.preferences.mesa
    for attempt, arguments in enumerate(product((path, None), (target, None), (mesa, None))):
        try:
            return config_for(*arguments)
        except UserError as error:
            if not attempt and str(error) not in shown:
                shown.add(str(error))
                server.show(f"nirls: {error}")
    return Config()


def _path_of(uri: str) -> str | None:
    """A dump that the extension opened from a log has the log's settings."""
    with suppress(ValueError, LookupError, TypeError):
        if uri.startswith("nir-dump:"):
            uri = str(json.loads(unquote(urlsplit(uri).query))["log"])
        path = to_fs_path(uri) if uri.startswith("file:") else None
        return None if path is None or "\0" in path else path
    return None


def _settings_changed(server: Server, params: lsp.DidChangeConfigurationParams) -> None:
    if (settings := own_settings(params.settings)) is not None:
        adopt(server, Preferences.from_json(settings))
    else:
        server.spawn(_fetch_settings(server, lambda: True))


async def _fetch_settings(server: Server, is_still_wanted: Callable[[], bool]) -> None:
    if server.capability("workspace.configuration"):
        params = lsp.ConfigurationParams([lsp.ConfigurationItem(section="nirls")])
        with suppress(JsonRpcException):  # a refusal leaves them as they are
            match await server.workspace_configuration_async(params):
                case [dict(settings)] if is_still_wanted():
                    adopt(server, Preferences.from_json(settings))


def adopt(server: Server, preferences: Preferences) -> None:
    old, server.preferences = server.preferences, preferences
    if old != server.preferences:
        _reconfigure(server, republish=old.max_diagnostics != server.preferences.max_diagnostics)
    if old.code_lens != preferences.code_lens:
        server.refresh_code_lenses()


def _reconfigure(server: Server, republish: bool = False) -> None:
    forget_settings()
    shown: set[str] = set()
    has_changed = False
    for uri, snapshot in list(server.documents.items()):
        config = config_of(server, uri, shown)
        if config != snapshot.analysis.config:
            has_changed = True
            server.store(uri, replace(snapshot, analysis=Analysis(snapshot.document, config)))
        elif republish:
            server.store(uri, snapshot)
    server.refresh_inlay_hints()
    if has_changed:  # VS Code drops a click on a lens while it refreshes them
        server.refresh_code_lenses()


def _start(server: Server, _params: lsp.InitializedParams) -> None:
    # Some editors give their settings only when asked. Others gave them already, and answer with none.
    server.spawn(_fetch_settings(server, lambda: server.preferences == Preferences()))
    if server.capability("workspace.did_change_watched_files.dynamic_registration"):
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(f"**/{SETTINGS_FILE}")])
        watcher = lsp.Registration(SETTINGS_FILE, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([watcher]))
    server.spawn(_poll(server))


async def _poll(server: Server) -> None:
    """Not every editor watches files, and none watches above its workspace."""
    # Kept after a document is closed, because the settings that were read for it are kept too.
    seen: dict[Path, tuple[int, ...]] = {}
    watched: set[str] = set()

    def watch(server: Server, uri: str) -> None:
        if uri not in server.documents:
            watched.discard(uri)
        elif uri not in watched:
            watched.add(uri)
            seen.update({file: _stamp(file) for file in _settings_files(uri) if file not in seen})

    server.document_listeners.append(watch)
    while True:
        for uri in server.documents:
            watch(server, uri)
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        if any(_stamp(file) != stamp for file, stamp in seen.items()):
            seen.clear()
            watched.clear()
            _reconfigure(server)


def _settings_files(uri: str) -> list[Path]:
    """Those that apply to a document, and those that would if they were made."""
    path = _path_of(uri)
    if path is None:
        return []
    return [*map(Path, files_behind(path)), *(folder / SETTINGS_FILE for folder in Path(path).parents)]


def _stamp(file: Path) -> tuple[int, ...]:
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()
