"""From `nirls.toml` and the choices of a front end to the configuration of one file.

Settings are read once. A server watches `SETTINGS_FILE` and `files_behind`, and calls `forget_settings`.
"""

import os
from functools import lru_cache
from typing import TYPE_CHECKING

import webencodings

from nirls.config import Config
from nirls.errors import UserError, reason
from nirls.spelling import no_such
from nirls_ir.opinfo.lookup import OpInfo, pinned
from nirls_ir.opinfo.table import RELEASES, Table, shipped
from nirls_passes.targets import Target
from nirls_passes.targets.cases import imported_cases

if TYPE_CHECKING:
    from nirls.project import Project

SETTINGS_FILE = "nirls.toml"
_LARGEST_FILE = 20_000_000  # of settings or of a table; one that Mesa gives is a hundredth of it


def config_for(path: str | None, target: str | None = None, mesa: str | None = None) -> Config:
    """`target` and `mesa` come from the command line or the editor. Raises UserError for bad settings."""
    project = _project_of(path) if path else None
    config = project.config_for(path) if project and path else Config()
    if target:
        config = config._replace(target=target_named(target, config), target_origin="setting")
    if mesa or (project and (mesa := project.mesa)):
        config = config._replace(opinfo=_opinfo(mesa))
    return config


def target_named(name: str, config: Config) -> Target:
    if name not in config.targets:
        raise UserError(no_such("target", name, config.targets))
    return config.targets[name]


def is_excluded(path: str) -> bool:
    project = _project_of(path)
    return project is not None and project.excludes(path)


def files_behind(path: str) -> list[str]:
    """The files that the configuration of `path` was read from: its `nirls.toml`, and a table named there."""
    settings = _nearest_settings(_folder_of(path))
    try:
        table = _project(settings).mesa if settings else None
    except UserError:
        table = None
    return [each for each in (settings, table) if each and each not in RELEASES]


def forget_settings() -> None:
    for cached in (_nearest_settings, _project, _opinfo):
        cached.cache_clear()


def _folder_of(path: str) -> str:
    """For standard input, `-`, it is the working directory."""
    return os.path.dirname(os.path.abspath(path))


def _project_of(path: str) -> "Project | None":
    settings = _nearest_settings(_folder_of(path))
    return _project(settings) if settings else None


@lru_cache(maxsize=1024)
def _nearest_settings(folder: str) -> str | None:
    while not os.path.isfile(path := os.path.join(folder, SETTINGS_FILE)):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return path


@lru_cache(maxsize=64)
def _project(path: str) -> "Project":
    from nirls.project import Project

    text = _read(path)
    try:
        return Project(os.path.dirname(path), text, _opinfo)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


@lru_cache(maxsize=16)
def _opinfo(mesa: str) -> OpInfo:
    if mesa in RELEASES:
        return pinned(shipped(mesa))
    if not os.path.isfile(mesa):
        raise UserError(
            f"`{mesa}` is neither a release with an op-info table ({', '.join(RELEASES)}) "
            "nor a file from `nirls import-mesa`"
        )
    try:
        table = Table.from_json(mesa, _read(mesa))
        imported_cases(table)  # so that malformed ones are reported now
        return pinned(table)
    except ValueError as error:
        raise UserError(str(error)) from None


def _read(path: str) -> str:
    try:
        if os.path.getsize(path) > _LARGEST_FILE:
            raise OSError(f"it is larger than the limit of {_LARGEST_FILE // 10**6} MB")
        with open(path, "rb") as file:
            return webencodings.decode(file.read(), webencodings.UTF8)[0]
    except OSError as error:
        raise UserError(f"cannot read {path}: {reason(error)}") from None
