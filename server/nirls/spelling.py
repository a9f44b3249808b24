"""What to say about a name that is not among the known ones."""

from collections.abc import Collection

from nirls_ir.validate.context import nearest

_MOST_LISTED = 12


def no_such(kind: str, name: str, known: Collection[str]) -> str:
    message = f"there is no {kind} `{name}`"
    if guess := nearest(name, known):
        return f"{message}; did you mean `{guess}`?"
    return f"{message}; there are {', '.join(known)}" if len(known) <= _MOST_LISTED else message
