"""A target, and what each release of its back end takes."""

from functools import lru_cache
from typing import Literal, NamedTuple

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.versions import Version, VersionRange, only
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.targets.cases import Cases, imported_cases
from nirls_passes.targets.names import Names

Booleans = Literal["1-bit", "32-bit", "source-size"]
UNLIMITED = 16  # channels: NIR has no wider vector


class BackEnd(NamedTuple):
    """One release of it. The defaults accept everything, and docs/custom-targets.md has each field."""

    since: Version = Version(0, 0)
    booleans: Booleans = "1-bit"
    sized_selects: bool = False
    scalar: Names = Names()
    vec2_16bit: bool = False
    vec2_except: Names = Names()
    vec4_8bit: Names = Names()
    channels: tuple[tuple[int, Names], ...] = ()
    missing_sizes: tuple[tuple[int, Names], ...] = ()
    swizzles: str = "any"
    cases: Cases | None = None  # None has a case for everything
    accepts: Names = Names()  # beats `cases` either way: what it lacks is there with a `!`
    aborts_on_unknown: bool = True  # intrinsics and texture operations
    is_other_release: bool = False  # the dump is from before or after all whose source was read

    def has_case(self, name: str) -> bool | None:
        """None for a name that this release of Mesa does not have."""
        verdict = self.accepts.verdict(name)
        return verdict if verdict is not None else self.cases is None or self.cases.verdict(name)

    def most_channels(self, op: str, bit_size: int) -> int:
        if op not in self.scalar:
            return min((count for count, ops in self.channels if op in ops), default=UNLIMITED)
        if bit_size == 16 and self.vec2_16bit and op not in self.vec2_except:
            return 2
        return 4 if bit_size == 8 and op in self.vec4_8bit else 1

    def missing_bit_sizes(self, op: str) -> list[int]:
        return [bit_size for bit_size, ops in self.missing_sizes if op in ops]


class Target(NamedTuple):
    name: str
    description: str = ""
    releases: tuple[BackEnd, ...] = (BackEnd(),)  # oldest first; each holds until the next
    base: str = ""  # the built-in target whose cases it takes from an imported table


def back_ends_for(target: Target, opinfo: OpInfo, shader: ParsedShader | None = None) -> tuple[BackEnd, ...]:
    """Those that a dump may be meant for. Of the releases whose source was read, the newest comes first."""
    if len(target.releases) == 1 and not target.base:  # finding the dump's release takes time
        return target.releases
    if opinfo.pinned:
        return _back_ends_in(target, only(opinfo.tables[0].version), opinfo)
    return _back_ends_in(target, shader.releases if shader else VersionRange(), opinfo)


@lru_cache(maxsize=256)
def _back_ends_in(target: Target, releases: VersionRange, opinfo: OpInfo) -> tuple[BackEnd, ...]:
    found: list[BackEnd] = []
    for nth, back_end in enumerate(target.releases):
        following = target.releases[nth + 1] if nth + 1 < len(target.releases) else None
        span = VersionRange(back_end.since if nth else Version(0, 0))
        if following:
            span = span._replace(before=following.since)
        if span.overlaps(releases):
            found.append(back_end)
            # A release between two that were read may have the cases of either.
            if following and min(span.before, releases.before) > only(back_end.since).before:
                found.append(back_end._replace(cases=following.cases))
    if opinfo.pinned and (own := imported_cases(opinfo.tables[0]).get(target.base)):
        return (found[0]._replace(cases=own),)
    read = [each.cases.table.version for each in target.releases if each.cases]
    is_other = bool(read) and (releases.since > max(read) or releases.before <= min(read))
    found.sort(key=lambda each: (bool(each.cases and each.since <= each.cases.table.version), each.since))
    return tuple(each._replace(is_other_release=is_other) for each in reversed(found))
