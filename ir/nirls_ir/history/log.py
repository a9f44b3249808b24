"""A document as the history of each of its shaders. Listing them parses no instruction."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nirls_ir.history.grouping import fingerprint, number_shaders
from nirls_ir.history.pass_names import PASS_NAME
from nirls_ir.text.document import Document, Dump
from nirls_ir.text.prefixes import without_prefix
from nirls_ir.text.rows import visible
from nirls_ir.text.section import Section


class Entry(NamedTuple):
    """One dump of a log."""

    number: int  # from 1
    dump: Dump
    pass_name: str | None
    shader_number: int
    previous: int | None  # the number of the same shader's dump before this one

    @property
    def is_cut_off(self) -> bool:
        """Whether Mesa's output stops in the middle of it, as after a crash. This parses the dump."""
        functions = self.dump.shader.functions
        return self.dump.is_headed and not (functions and functions[-1].outline.closed)


class History(NamedTuple):
    """One shader of a log."""

    number: int  # from 1
    stage: str | None  # `MESA_SHADER_FRAGMENT`, say
    name: str | None  # its latest, since early dumps may have none
    source_hash: str | None
    entries: list[Entry]


class Log:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._fingerprints = [fingerprint(dump) for dump in document.dumps]

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        latest: dict[int, int] = {}
        dumps = zip(self.document.dumps, self._fingerprints, number_shaders(self._fingerprints), strict=True)
        for number, (dump, marks, shader) in enumerate(dumps, 1):
            entries.append(
                Entry(number, dump, marks.pass_name if marks else None, shader, latest.get(shader))
            )
            latest[shader] = number
        return entries

    @cached_property
    def histories(self) -> list[History]:
        by_shader: dict[int, list[Entry]] = {}
        for entry in self.entries:
            by_shader.setdefault(entry.shader_number, []).append(entry)
        histories = []
        for number, entries in by_shader.items():
            stage, source_hash, name, _ = entries[-1].dump.identity
            histories.append(History(number, stage, name, source_hash, entries))
        return histories

    def entry(self, number: int) -> Entry | None:
        return self.entries[number - 1] if 1 <= number <= len(self.entries) else None

    def entry_at(self, row: int) -> Entry | None:
        """Of the dump that holds a row of the document."""
        dump = self.document.dump_at(row)
        return self.entries[self.document.dumps.index(dump)] if dump else None

    def previous(self, entry: Entry) -> Entry | None:
        return self.entry(entry.previous) if entry.previous else None

    def history_of(self, entry: Entry) -> History:
        return self.histories[entry.shader_number - 1]

    def history(self, number: int) -> History | None:
        return self.histories[number - 1] if 1 <= number <= len(self.histories) else None

    def passes_run(self) -> Iterator[str]:
        """Every pass that the log names, in order. Most made no progress, and so have no dump."""
        for section in self.document.sections:
            yield from _passes_named(section)

    def passes_at_end(self) -> list[str]:
        """Those named below the last dump. If the program crashed in a pass, it is the last of these."""
        return list(_passes_named(self.document.sections[-1]))


def _passes_named(section: Section) -> Iterator[str]:
    end_of_dumps = section.extents[-1].stop if section.extents else 0
    for row in visible(section.text).split("\n")[end_of_dumps:]:
        found = PASS_NAME.fullmatch(without_prefix(section.prefix, row))
        # A pass that runs others is named again when it ends, and a lone word may be the program's own.
        if found and "(finished)" not in row and "_" in found[1]:
            yield found[1]
