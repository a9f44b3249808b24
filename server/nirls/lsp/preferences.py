"""The editor's settings. `docs/protocol.md` describes them."""

from typing import NamedTuple, TypeVar

T = TypeVar("T")

_KEYS = {"target", "mesa", "maxFindings", "inlayHints", "codeLens"}


class Preferences(NamedTuple):
    target: str | None = None
    mesa: str | None = None
    max_diagnostics: int = 1000
    constant_hints: bool = True
    index_name_hints: bool = True
    value_hints: bool = True
    pressure_hints: bool = False
    code_lens: bool = True

    @classmethod
    def from_json(cls, settings: object) -> "Preferences":
        """What is missing or of the wrong type keeps its default."""
        mesa = _setting(settings, "mesa", str) or _setting(settings, "mesa", float)
        limit = _setting(settings, "maxFindings", int)
        return cls(
            target=_setting(settings, "target", str) or None,
            mesa=str(mesa) if mesa else None,
            max_diagnostics=cls().max_diagnostics if limit is None else max(0, limit),
            constant_hints=_setting(settings, "inlayHints.constants", bool) is not False,
            index_name_hints=_setting(settings, "inlayHints.indexNames", bool) is not False,
            value_hints=_setting(settings, "inlayHints.values", bool) is not False,
            pressure_hints=_setting(settings, "inlayHints.pressure", bool) is True,
            code_lens=_setting(settings, "codeLens", bool) is not False,
        )


def own_settings(sent: object) -> dict[str, object] | None:
    """Some editors send them under `nirls`, and some bare. None if they are not there."""
    if isinstance(sent, dict) and not _KEYS.isdisjoint(sent) and "nirls" not in sent:
        return sent
    return _setting(sent, "nirls", dict)


def _setting(settings: object, path: str, kind: type[T]) -> T | None:
    """What stands at a dotted path, if it is of this kind."""
    for key in path.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if type(settings) is kind else None
