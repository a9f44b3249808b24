"""What one `nirls.toml` says. It is data alone: nothing in it is ever run."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, get_args

from nirls.config import Config
from nirls.errors import UserError
from nirls.rules import RULES
from nirls.spelling import no_such
from nirls_ir.diagnostics import Severity
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.table import RELEASES
from nirls_passes.targets import Target
from nirls_passes.targets.loading import target_from_settings

KEYS = ("target", "path-targets", "targets", "mesa", "select", "ignore", "severities", "exclude")
_TYPE_NAMES: dict[type, str] = {str: "a string", list: "a list", dict: "a table"}

_Value = TypeVar("_Value")
_Matcher = Callable[[str], bool]


class Project:
    """Raises UserError for a mistake anywhere in the text, whichever file it would concern."""

    def __init__(self, folder: str, text: str, load_table: Callable[[str], OpInfo]) -> None:
        self._folder = folder
        try:
            values = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UserError(f"it is not valid TOML: {error}") from None
        for key in values:
            _one_of(key, KEYS, "key")

        def read(key: str, parse: Callable[[Any], _Value], default: _Value) -> _Value:
            with _inside(key):
                return parse(values[key]) if key in values else default

        def user_targets(tables: object) -> tuple[Target, ...]:
            return _user_targets(tables, load_table(self.mesa) if self.mesa else None)

        self.mesa = read("mesa", self._release_or_table, None)
        config = Config(
            user_targets=read("targets", user_targets, ()),
            severities=read("severities", _severities, ()),
            select=read("select", _rule_codes, None),
            ignore=read("ignore", _rule_codes, frozenset()),
        )

        def aimed_at(name: object) -> Config:
            target = config.targets[_one_of(name, config.targets, "target")]
            return config._replace(target=target, target_origin="nirls.toml")

        def path_configs(table: object) -> list[tuple[_Matcher, Config]]:
            return [(_selector(pattern), aimed_at(name)) for pattern, name in _typed(table, dict).items()]

        self._config = read("target", aimed_at, config)
        self._path_configs: list[tuple[_Matcher, Config]] = read("path-targets", path_configs, [])
        self._is_excluded = read("exclude", _matcher, None)

    def config_for(self, path: str) -> Config:
        """As in `.gitignore`, the last pattern that matches wins."""
        matching = [config for matches, config in self._path_configs if matches(self._relative(path))]
        return matching[-1] if matching else self._config

    def excludes(self, path: str) -> bool:
        return self._is_excluded is not None and self._is_excluded(self._relative(path))

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._folder) + ("/" if os.path.isdir(path) else "")

    def _release_or_table(self, value: object) -> str:
        name = str(value) if isinstance(value, float) else _typed(value, str)  # 25.0, without quotes
        if name in RELEASES:
            return name
        if not os.path.isfile(table := os.path.join(self._folder, name)):
            raise UserError(f"`{name}` is neither one of {', '.join(RELEASES)} nor a file")
        return table


def _one_of(value: object, known: Collection[str], kind: str) -> str:
    name = _typed(value, str)
    if name not in known:
        raise UserError(no_such(kind, name, known))
    return name


def _rule_codes(value: object) -> frozenset[str]:
    return frozenset(_one_of(code, RULES, "rule") for code in _typed(value, list))


def _severities(value: object) -> tuple[tuple[str, Severity], ...]:
    table = _typed(value, dict)
    for code, severity in table.items():
        _one_of(code, RULES, "rule")
        _one_of(severity, get_args(Severity), "severity")
    return tuple(table.items())


def _user_targets(value: object, branch: OpInfo | None) -> tuple[Target, ...]:
    targets = []
    for name, table in _typed(value, dict).items():
        try:
            targets.append(target_from_settings(name, _typed(table, dict), branch))
        except ValueError as error:
            raise UserError(str(error)) from None
    return tuple(targets)


def _selector(pattern: str) -> _Matcher:
    """A pattern that stands alone, so that a negation or a comment could only match nothing."""
    if not pattern.strip() or pattern[0] in "!#":
        raise UserError(f'`{pattern}` matches no file; to make an exception, give it the target "none"')
    return _matcher([pattern])


def _matcher(patterns: object) -> _Matcher:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(map(_as_git_has_it, _typed(patterns, list))).match_file
    except (ValueError, re.error) as error:
        raise UserError(f"a pattern is malformed: {error}") from None


def _as_git_has_it(value: object) -> str:
    """Git would match nothing with `./` or `../`, and say nothing."""
    pattern = re.sub(r"^(!?)\./", r"\1/", _typed(value, str))
    if ".." in pattern.removeprefix("!").split("/"):
        raise UserError(f"`{pattern}` has `..`; these settings hold only in their own folder and below it")
    return pattern


def _typed(value: object, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise UserError(f"expected {_TYPE_NAMES[kind]}, not {value!r}")
    return value


@contextmanager
def _inside(key: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"in `{key}`: {error}") from None
