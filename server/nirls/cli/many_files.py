"""Shares the files of a command line among the cores."""

from collections.abc import Callable, Collection
from itertools import groupby
from typing import TypeVar

from nirls.cli.progress import Progress
from nirls.discovery import Candidate
from nirls.parallel import SMALLEST_SHARE, ordered_map, usable_cores

T = TypeVar("T")

_FILE_OVERHEAD = 5_000  # opening a file takes about as long as checking this many characters


def map_files(
    work: Callable[[Candidate], T], files: Collection[Candidate], title: str, writes: bool = False
) -> list[T]:
    """In the order given. Small files are shared among the cores; a large one has them all to itself."""
    large = max(2 * SMALLEST_SHARE, sum(each.size for each in files) // (2 * usable_cores()))

    def goes_alone(candidate: Candidate) -> bool:
        # A worker may repeat an item, and that must not read a pipe or write a file twice.
        return candidate.size >= large or candidate.is_stream or writes

    results = []
    for alone, group in groupby(files, goes_alone):
        candidates = list(group)
        size = sum(each.size + _FILE_OVERHEAD for each in candidates)
        with Progress(title, len(candidates), size) as progress:
            results += ordered_map(work, candidates, 0 if alone else size, progress)
    return results
