"""Finds each shader of one build in another, whatever the order. It parses no instruction."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from nirls_ir.history.log import Entry, History, Log
from nirls_ir.text.normal_form import anonymous_code, normal_code

Build = Mapping[str, Log]
"""Its logs, by path."""


class Variant:
    """One compilation of a shader."""

    def __init__(self, path: str, log: Log, history: History, entries: list[Entry]) -> None:
        self.path = path
        self.log = log
        self.history = history
        self.entries = entries
        # Mesa's own shaders have a hash of zeros.
        self.has_hash = bool(re.search("[1-9a-f]", history.source_hash or ""))

    @cached_property
    def digests(self) -> tuple[int, ...]:
        return tuple([hash(anonymous_code(entry.dump)) for entry in self.entries])

    @cached_property
    def first(self) -> int:
        """Unlike `digests`, this and `last` survive renumbering."""
        return hash(normal_code(anonymous_code(self.entries[0].dump)))

    @cached_property
    def last(self) -> int:
        return hash(normal_code(anonymous_code(self.entries[-1].dump)))

    @cached_property
    def identity(self) -> Hashable:
        history, printed = self.history, self.entries[-1].dump.identity
        kernel = history.name if history.name != printed.name else None
        return history.stage, self.has_hash and history.source_hash, kernel, history.mda_object

    @cached_property
    def interface(self) -> Hashable:
        """Its header and variables, which tell apart the programs that one source is linked into."""
        return tuple(anonymous_code(self.entries[-1].dump).partition("decl_function")[0].split())


class Pair(NamedTuple):
    """One side is None for a shader that only the other build has."""

    a: Variant | None
    b: Variant | None


# What tells apart variants with one identity, the surest first. None says nothing.
_TRAITS: tuple[Callable[[Variant], Hashable], ...] = (
    lambda each: each.digests,
    lambda each: (each.first, each.last, len(each.entries)),
    lambda each: each.last,
    lambda each: (each.first, each.interface, each.history.name),
    lambda each: (each.first, each.interface),
    lambda each: (each.interface, each.history.name),
    lambda each: each.interface if each.has_hash else each.first,
    lambda each: each.history.name,
    lambda each: each.has_hash or None,
)


def pair_shaders(build_a: Build, build_b: Build) -> list[Pair]:
    """In the order of B, and then those that only A has."""
    in_a, in_b = list(_variants(build_a)), list(_variants(build_b))
    unpaired = dict.fromkeys(in_a)
    partners: dict[Variant, Variant] = {}
    if (
        len(in_a) == len(in_b) == 1
        and in_a[0].history.stage == in_b[0].history.stage
        and not (in_a[0].has_hash and in_b[0].has_hash)
    ):
        return [Pair(in_a[0], in_b[0])]
    for in_same_file in (True, False):
        for trait in _TRAITS:
            waiting = defaultdict[Hashable, deque[Variant]](deque)
            for a in unpaired:
                if key := _key(a, trait, in_same_file):
                    waiting[key].append(a)
            for b in in_b:
                if b not in partners and (candidates := waiting.get(_key(b, trait, in_same_file))):
                    partners[b] = candidates.popleft()
                    del unpaired[partners[b]]
    return [*(Pair(partners.get(b), b) for b in in_b), *(Pair(a, None) for a in unpaired)]


def _key(variant: Variant, trait: Callable[[Variant], Hashable], with_file: bool) -> Hashable:
    value = trait(variant)
    return None if value is None else (variant.identity, value, with_file and os.path.basename(variant.path))


def _variants(build: Build) -> Iterator[Variant]:
    for path, log in build.items():
        for history in log.histories:
            for entries in _compilations(history.entries):
                yield Variant(path, log, history, entries)


def _compilations(entries: list[Entry]) -> Iterator[list[Entry]]:
    """A driver's debug output repeats its headings for each variant. A pass log has no such mark."""
    if any(entry.pass_name for entry in entries):
        yield entries
        return
    has_headings = any(entry.title for entry in entries)
    current: list[Entry] = []
    seen: set[str] = set()
    for entry in entries:
        heading = re.sub(r"\d+", "", entry.title or "")  # programs and variants are numbered as they come
        if heading in seen:
            yield current
            current, seen = [], set()
        current.append(entry)
        if heading or not has_headings:
            seen.add(heading)
    yield current
