"""From the paths on a command line to the files that may hold NIR."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nirls import compression, mda
from nirls.files import STANDARD_INPUT
from nirls.settings import is_excluded

SUFFIXES = (".nir", ".log", ".txt", ".md", ".cpp", ".cc", ".cxx", ".hpp", ".h")
_USUAL_COMPRESSION = 20


class Candidate(NamedTuple):
    path: str
    is_named: bool  # then it must hold NIR

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.path == STANDARD_INPUT or (os.path.exists(self.path) and not os.path.isfile(self.path))

    @property
    def size(self) -> int:
        """A guess at the length of its text, for sharing out work."""
        try:
            size = os.path.getsize(self.path)
        except OSError:
            return 0
        return size * _USUAL_COMPRESSION if self.path.endswith(compression.SUFFIXES) else size


def find_files(paths: Iterable[str]) -> list[Candidate]:
    """Each file once: in the order given, and by name within a folder."""
    found: dict[str, Candidate] = {}
    for path in paths:
        is_folder = path != STANDARD_INPUT and os.path.isdir(path) and not mda.is_unpacked(path)
        for candidate in _walk(path) if is_folder else [Candidate(path, True)]:
            first = found.setdefault(key := os.path.realpath(candidate.path), candidate)
            if candidate.is_named:
                found[key] = first._replace(is_named=True)
    return list(found.values())


def _walk(folder: str) -> Iterator[Candidate]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Candidate(folder, True)  # reading it fails too, and is reported among the rest
        return
    for entry in entries:
        path = entry.path.removeprefix(os.curdir + os.sep)
        if entry.is_dir(follow_symlinks=False):
            if not entry.name.startswith(".") and not is_excluded(path):
                yield from [Candidate(path, False)] if mda.is_unpacked(path) else _walk(entry.path)
        elif _has_likely_name(entry.name) and os.path.isfile(path) and not is_excluded(path):
            yield Candidate(path, False)


def _has_likely_name(name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    if suffix in compression.SUFFIXES:
        return "." not in stem or _has_likely_name(stem)
    return suffix.lower() in SUFFIXES or name.endswith(".mda.tar")
