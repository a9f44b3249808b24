"""Files in the user's cache folder, with a line for each entry: its key, a tab and its value.

A cache that cannot be read or written is an empty one.
"""

import os
from contextlib import suppress


def path_of(name: str) -> str:
    """Empty, which no file is called, if there is no home."""
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(folder, "nirls", name) if os.path.isabs(folder) else ""


def read_entries(path: str, max_bytes: int) -> dict[str, str]:
    with suppress(OSError), open(path, encoding="ascii", errors="replace") as file:
        lines = file.read(2 * max_bytes).split("\n")
        return {key: value for key, _, value in (line.rpartition("\t") for line in lines) if value}
    return {}


def append_entry(path: str, entry: str, max_bytes: int) -> None:
    """One appending write, so that processes need no lock. A full cache starts again."""
    own_folder = os.path.dirname(path)
    for folder in (os.path.dirname(own_folder), own_folder):  # but never a missing home
        with suppress(OSError):
            os.mkdir(folder, 0o700)
    with suppress(OSError), open(path, "ab", buffering=0) as file:
        if file.tell() > max_bytes:
            file.truncate(0)
        file.write(f"\n{entry}".encode())  # the last entry may have been cut short
