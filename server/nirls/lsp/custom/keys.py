"""Names for a log's shaders and dumps that still mean the same after the program has run again."""

from collections import Counter
from collections.abc import Iterable, Iterator

from nirls.printable import printable
from nirls_ir.history.log import History, Log, short_stage

SEPARATOR = " · "


class Keys:
    """Such as `nir_opt_dce (2) · fragment GLSL1 5e6f7a8b`, for the second dump after that pass."""

    def __init__(self, log: Log) -> None:
        self.shaders = dict(enumerate(_numbered(map(_shader_name, log.histories)), 1))
        self.dumps: dict[int, str] = {}
        for history in log.histories:
            titles = _numbered(printable(entry.title or "dump") for entry in history.entries)
            for entry, title in zip(history.entries, titles, strict=True):
                self.dumps[entry.number] = title + SEPARATOR + self.shaders[history.number]


def number_of(wanted: int | str, keys: dict[int, str]) -> int:
    """0 if nothing has that key."""
    if isinstance(wanted, int):
        return wanted
    return next((number for number, key in keys.items() if key == wanted), 0)


def short_hash(history: History) -> str | None:
    """Its first word, which is how people quote it."""
    return history.source_hash and history.source_hash.strip("{ ").removeprefix("0x")[:8]


def _shader_name(history: History) -> str:
    parts = short_stage(history.stage), history.name, history.mda_object, short_hash(history)
    return printable(" ".join(filter(None, parts)))


def _numbered(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"
