"""A document as the history of each of its shaders. Nothing here parses an instruction."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nirls_ir.history.grouping import fingerprint, number_shaders
from nirls_ir.text.document import PASS_NAME, Document, Dump
from nirls_ir.text.margins import without_margin
from nirls_ir.text.rows import visible


class Entry(NamedTuple):
    """One dump of a log."""

    number: int  # from 1
    dump: Dump
    pass_name: str | None
    shader_number: int
    previous: int | None  # the number of the same shader's dump before this one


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
            entries.append(Entry(number, dump, marks.pass_name if marks else None, shader, latest.get(shader)))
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

    def history(self, number: int) -> History | None:
        return self.histories[number - 1] if 1 <= number <= len(self.histories) else None

    def passes_run(self) -> Iterator[str]:
        """Every pass that the log names, in order. Most made no progress, and so have no dump."""
        for section in self.document.sections:
            after_dumps = visible(section.text).split("\n")[section.extents[-1].stop if section.extents else 0 :]
            for row in after_dumps:
                if "(finished)" not in row and (found := PASS_NAME.fullmatch(without_margin(section.margin, row))):
                    yield found[1]
