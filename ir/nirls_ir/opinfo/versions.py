"""Mesa's release numbers, in order."""

import re
from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> "Version":
        """From `26.1`, or from what a checkout's VERSION file holds, such as `26.2.0-devel`."""
        found = re.match(r"(\d{1,3})\.(\d{1,3})\b", text.strip())
        if not found:
            raise ValueError(f"{text.strip()[:30]!r} is no version of Mesa")
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class VersionRange(NamedTuple):
    """The releases from `since` up to, but without, `before`. By default, all of them."""

    since: Version = Version(0, 0)
    before: Version = Version(1000, 0)

    def narrowed(self, other: "VersionRange") -> "VersionRange":
        """The releases in both. Evidence that contradicts what is known is left out."""
        since, before = max(self.since, other.since), min(self.before, other.before)
        return VersionRange(since, before) if since < before else self

    def overlaps(self, other: "VersionRange") -> bool:
        return self.since < other.before and other.since < self.before


def only(version: Version) -> VersionRange:
    return VersionRange(version, Version(version.major, version.minor + 1))
