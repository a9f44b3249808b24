"""A document as the history of each of its shaders. Listing them parses no instruction."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nirls_ir.history.grouping import fingerprint, number_shaders
from nirls_ir.history.pass_names import Caption, is_surely_a_pass, passes_named
from nirls_ir.text.document import Document, Dump, Identity
from nirls_ir.text.skimming import count_values

_TEAR_REACH = 100  # how many dumps one thread may print while another waits


class Entry(NamedTuple):
    """One dump of a log."""

    number: int  # from 1
    dump: Dump
    caption: Caption
    shader_number: int
    previous: int | None  # the number of the same shader's dump before this one

    @property
    def pass_name(self) -> str | None:
        return self.caption.pass_name

    @property
    def title(self) -> str | None:
        """Its pass, or else the heading that a driver printed above it."""
        return self.caption.text

    def count_values(self) -> int:
        return count_values(self.dump, self.pass_name is not None)

    @property
    def is_cut_off(self) -> bool:
        """Whether Mesa's output stops in the middle of it, as after a crash. This parses the dump."""
        return self.dump.shader.is_cut_off

    @property
    def damage(self) -> str | None:
        """Why its text is not the shader that Mesa had, so that it says nothing about a pass."""
        return "torn" if self.dump.shader.is_torn else "cut off" if self.is_cut_off else None


class History(NamedTuple):
    """One shader of a log."""

    number: int  # from 1
    stage: str | None  # `MESA_SHADER_FRAGMENT`, say
    name: str | None  # its latest, since early dumps may have none
    source_hash: str | None
    entries: list[Entry]

    @property
    def mda_object(self) -> str | None:
        """Its stage and SIMD width in an Intel archive, such as `CS/NIR16`."""
        path = self.entries[0].caption.mda_object
        return path and "/".join(path.split("/")[-2:])


class Log:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._fingerprints = [fingerprint(dump) for dump in document.dumps]

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        latest: dict[int, int] = {}
        dumps = zip(self.document.dumps, self._fingerprints, number_shaders(self._fingerprints), strict=True)
        for number, (dump, found, shader) in enumerate(dumps, 1):
            caption = found.caption if found else Caption()
            if caption.is_pass and not (self._passes_with_dumps or caption.mda_object):
                caption = Caption()
            entries.append(Entry(number, dump, caption, shader, latest.get(shader)))
            latest[shader] = number
        return entries

    @cached_property
    def histories(self) -> list[History]:
        by_shader: dict[int, list[Entry]] = {}
        for entry in self.entries:
            by_shader.setdefault(entry.shader_number, []).append(entry)
        histories = []
        for number, entries in by_shader.items():
            last = self._fingerprints[entries[-1].number - 1]
            stage, source_hash, name, _ = last.identity if last else Identity()
            histories.append(History(number, stage, name, source_hash and source_hash.strip(), entries))
        return histories

    def entry(self, number: int) -> Entry | None:
        return self.entries[number - 1] if 1 <= number <= len(self.entries) else None

    def entry_at(self, row: int) -> Entry | None:
        """Of the dump that holds a row of the document."""
        dump = self.document.dump_at(row)
        return self.entries[self.document.dumps.index(dump)] if dump else None

    def previous(self, entry: Entry) -> Entry | None:
        return self.entry(entry.previous) if entry.previous else None

    def is_among_tears(self, entry: Entry) -> bool:
        """Whether its end may be that of an interrupted dump above. Its own end then turns up below."""
        at = entry.number - 1
        above, below = self.entries[max(0, at - _TEAR_REACH) : at], self.entries[at + 1 : at + _TEAR_REACH]
        if above and above[-1].damage:
            return True
        return any(each.damage for each in reversed(above)) and (
            not entry.dump.is_headed or any(each.damage or not each.dump.is_headed for each in below)
        )

    def history_of(self, entry: Entry) -> History:
        return self.histories[entry.shader_number - 1]

    def history(self, number: int) -> History | None:
        return self.histories[number - 1] if 1 <= number <= len(self.histories) else None

    def passes_run(self) -> Iterator[str]:
        """Every pass that the log names, in order. Most made no progress, and so have no dump."""
        for section in self.document.sections if self._passes_with_dumps else []:
            yield from passes_named(section)

    def passes_at_end(self) -> list[str]:
        """Those named below the last dump. If the program crashed in a pass, it is the last of these."""
        names = passes_named(self.document.sections[-1])
        return [name for name in names if is_surely_a_pass(name) or name in self._passes_with_dumps]

    @cached_property
    def _passes_with_dumps(self) -> set[str]:
        """Empty where the only name is more likely a word that the program itself prints."""
        names = {each.pass_name for each in self._fingerprints if each and each.pass_name}
        return names if len(names) > 1 or any(map(is_surely_a_pass, names)) else set()


def short_stage(stage: str | None) -> str:
    return stage.removeprefix("MESA_SHADER_").lower() if stage else "-"
