"""A line on the terminal that says how far a long job has come."""

import sys
from time import monotonic

from nirls.cli.output import one_line
from nirls.parallel import is_sharing

_SMALLEST_JOB = 1_000_000  # characters of NIR; less is over before anyone wonders
_INTERVAL = 0.1  # seconds
_LONGEST_LABEL = 50  # a line that wraps cannot be redrawn
_ERASE = "\r\x1b[K"


class Progress:
    """A context manager. Call it with the number of steps done."""

    def __init__(self, label: str, total: int, size: int = _SMALLEST_JOB) -> None:
        self._label = one_line(label)[:_LONGEST_LABEL]
        self._total = total
        self._is_wanted = total > 1 and size >= _SMALLEST_JOB and not is_sharing() and sys.stderr.isatty()
        self._is_shown = False
        self._due = monotonic()

    def __call__(self, done: int) -> None:
        if self._is_wanted and monotonic() >= self._due:
            print(f"{_ERASE}{self._label}: {done}/{self._total}", end="", file=sys.stderr, flush=True)
            self._is_shown, self._due = True, monotonic() + _INTERVAL

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_shown:
            print(_ERASE, end="", file=sys.stderr, flush=True)
