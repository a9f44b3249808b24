"""What has been written inside one variable."""

from collections import defaultdict
from typing import Generic, TypeVar

from nirls_ir.run.world import Location

_Entry = TypeVar("_Entry")


class PathMap(Generic[_Entry]):
    """Entries by path. Finding those under a path takes no look at the others."""

    def __init__(self) -> None:
        self.entries: dict[Location, _Entry] = {}
        # Only a copy of a struct needs this, so it is built when first asked for.
        self._below: defaultdict[Location, dict[Location, None]] | None = None

    def put(self, path: Location, entry: _Entry) -> None:
        self.entries[path] = entry
        if self._below is not None:
            for length in range(len(path) + 1):
                self._below[path[:length]][path] = None

    def under(self, path: Location) -> dict[Location, _Entry]:
        """By the rest of their paths."""
        if self._below is None:
            self._below = defaultdict(dict)
            for each, entry in self.entries.items():
                self.put(each, entry)
        return {each[len(path) :]: self.entries[each] for each in self._below[path] if each in self.entries}

    def clear(self, path: Location) -> None:
        for rest in self.under(path):
            del self.entries[path + rest]
