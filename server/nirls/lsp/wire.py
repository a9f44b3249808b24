"""Messages as plain JSON. Building pygls's typed objects would cost more than most requests do."""

from typing import Any, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

Json = dict[str, Any]
T = TypeVar("T")


def optional(message: object, path: str, kind: type[T]) -> T | None:
    """What stands at a dotted path, if it is of this kind."""
    for key in path.split("."):
        message = message.get(key) if isinstance(message, dict) else None
    return message if type(message) is kind else None


def required(message: object, path: str, kind: type[T]) -> T:
    """Like `optional`, but without it the request fails as malformed."""
    found = optional(message, path, kind)
    if found is None:
        raise JsonRpcInvalidParams(f"`{path}` is missing, or is no {kind.__name__}")
    return found


def lsp_range(row: int, start: int, end_row: int, end: int) -> Json:
    """Of columns that are already in the client's encoding."""
    return {"start": {"line": row, "character": start}, "end": {"line": end_row, "character": end}}
