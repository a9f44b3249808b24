"""The editor's settings. `docs/protocol.md` describes them."""

from typing import NamedTuple

from nirls.lsp.wire import Json, optional

_KEYS = {"target", "mesa", "maxFindings", "inlayHints", "codeLens"}


class Preferences(NamedTuple):
    target: str | None = None
    mesa: str | None = None
    max_findings: int = 1000
    constant_hints: bool = True
    index_name_hints: bool = True
    value_hints: bool = True
    code_lens: bool = True

    @classmethod
    def from_json(cls, settings: object) -> "Preferences":
        """What is missing or of the wrong type keeps its default."""
        mesa = optional(settings, "mesa", str) or optional(settings, "mesa", float)
        limit = optional(settings, "maxFindings", int)
        return cls(
            target=optional(settings, "target", str) or None,
            mesa=str(mesa) if mesa else None,
            max_findings=cls().max_findings if limit is None else max(0, limit),
            constant_hints=optional(settings, "inlayHints.constants", bool) is not False,
            index_name_hints=optional(settings, "inlayHints.indexNames", bool) is not False,
            value_hints=optional(settings, "inlayHints.values", bool) is not False,
            code_lens=optional(settings, "codeLens", bool) is not False,
        )


def own_settings(sent: object) -> Json | None:
    """Some editors send them under `nirls`, and some bare. None if they are not there."""
    if isinstance(sent, dict) and not _KEYS.isdisjoint(sent) and "nirls" not in sent:
        return sent
    return optional(sent, "nirls", dict)
