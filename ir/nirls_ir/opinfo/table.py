"""The signatures of one Mesa release or checkout.

Every command imports this module, so it loads a table only when a name is first looked up in it,
and builds only the signatures that are asked for.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import KeysView
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any

from nirls_ir.opinfo.signatures import AluType, Intrinsic, Opcode
from nirls_ir.opinfo.versions import Version, VersionRange, only

RELEASES = ("19.1", "21.0", "22.3", "25.0", "26.1", "26.2")
"""The releases whose tables ship with nirls, oldest first."""
_ROW = re.compile(r'\n"(\w+)":(\{.+\})')


def _opcode(name: str, row: dict[str, Any]) -> Opcode:
    controls = row.get("float_controls")
    opcode = Opcode(
        name,
        int(row["output_size"]),
        AluType.parse(row["output_type"]),
        tuple(map(int, row["input_sizes"])),
        tuple(map(AluType.parse, row["input_types"])),
        tuple(map(str, row["properties"])),
        bool(row["conversion"]),
        None if controls is None else frozenset(controls),
    )
    if len(opcode.input_sizes) != len(opcode.input_types):
        raise ValueError("`input_sizes` and `input_types` differ in length")
    return opcode


def _intrinsic(name: str, row: dict[str, Any]) -> Intrinsic:
    num_components, size_source = row["dest_components"], row["bit_size_src"]
    intrinsic = Intrinsic(
        name,
        tuple(map(int, row["src_components"])),
        None if num_components is None else int(num_components),
        tuple("write_mask" if index == "wrmask" else str(index) for index in row["indices"]),
        tuple(map(str, row["flags"])),
        tuple(map(int, row["bit_sizes"])),
        None if size_source is None else int(size_source),
    )
    if intrinsic.bit_size_src not in (None, *range(len(intrinsic.src_components))):
        raise ValueError("`bit_size_src` names no source")
    return intrinsic


class Table:
    """The opcodes and intrinsics of one release or checkout of Mesa."""

    def __init__(self, release: str, text: str | None = None) -> None:
        """Use `shipped` or `from_json`. Without `text`, the shipped table is read when first needed."""
        self.release = release
        self._text = text

    @classmethod
    def from_json(cls, release: str, text: str) -> Table:
        """Read a table that `nirls import-mesa` wrote. Raises ValueError if it is malformed."""
        table = cls(release, text)
        try:
            rows = table._rows
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{release} is not an op-info table: it is not JSON ({error})") from None
        for section, build in (("alu", _opcode), ("intrinsics", _intrinsic)):
            if not isinstance(rows, dict) or not isinstance(rows.get(section), dict):
                raise ValueError(f"{release} is not an op-info table: it has no `{section}` object")
            for name, row in rows[section].items():
                try:
                    build(name, row)
                except KeyError as error:
                    raise ValueError(f"{release}: `{name}` lacks the field {error}") from None
                except (AttributeError, OverflowError, TypeError, ValueError) as error:
                    raise ValueError(f"{release}: `{name}` is malformed: {error}") from None
        try:
            Version.parse(str(rows.get("version", RELEASES[0])))
        except ValueError as error:
            raise ValueError(f"{release}: {error}") from None
        return table

    @cached_property
    def version(self) -> Version:
        """The one stored in it; failing that, the newest release nearly all of whose additions it has."""
        if self._text is None:
            return Version.parse(self.release)
        if "version" in self._rows:
            return Version.parse(str(self._rows["version"]))
        for newer, older in pairwise(map(shipped, reversed(RELEASES))):
            added = newer.intrinsic_names - older.intrinsic_names
            if len(added & self.intrinsic_names) >= 0.9 * len(added):
                return newer.version
        return Version.parse(RELEASES[0])

    @cached_property
    def _rows(self) -> dict[str, dict[str, Any]]:
        if self._text is not None:
            rows: dict[str, dict[str, Any]] = json.loads(self._text)
            return rows
        # `format_table` gives each name a line, which is parsed only if it is asked for.
        with open(os.path.join(os.path.dirname(__file__), "tables", f"{self.release}.json"), "rb") as file:
            alu, intrinsics = file.read().decode().split('\n"intrinsics":{')
        return {"alu": dict(_ROW.findall(alu)), "intrinsics": dict(_ROW.findall(intrinsics))}

    def _row(self, section: str, name: str) -> Any:
        row = self._rows[section].get(name)
        return json.loads(row) if row and self._text is None else row

    def section(self, name: str) -> dict[str, Any]:
        """What an import stored beside the signatures, unchecked. Empty if the table has no such section."""
        rows = self._rows.get(name)
        return rows if isinstance(rows, dict) else {}

    def opcode(self, name: str) -> Opcode | None:
        row = self._row("alu", name)
        return None if row is None else _opcode(name, row)

    def intrinsic(self, name: str) -> Intrinsic | None:
        row = self._row("intrinsics", name)
        return None if row is None else _intrinsic(name, row)

    @property
    def opcode_names(self) -> KeysView[str]:
        return self._rows["alu"].keys()

    @property
    def intrinsic_names(self) -> KeysView[str]:
        return self._rows["intrinsics"].keys()

    def __reduce__(self) -> tuple[Any, ...]:
        return (shipped, (self.release,)) if self._text is None else (Table, (self.release, self._text))

    def __repr__(self) -> str:
        return f"Table({self.release!r})"


@cache
def shipped(release: str) -> Table:
    if release not in RELEASES:
        raise ValueError(f"no op-info table for Mesa {release}; there are {', '.join(RELEASES)}")
    return Table(release)


@lru_cache(maxsize=2048)
def releases_with(section: str, name: str) -> VersionRange:
    """The releases that may have a name of `alu` or `intrinsics`: those between the tables that lack it."""
    tables = list(map(shipped, RELEASES))
    having = [at for at, table in enumerate(tables) if name in table._rows[section]]
    releases = VersionRange()
    if having and having[0] > 0:
        releases = releases._replace(since=only(tables[having[0] - 1].version).before)
    if having and having[-1] < len(tables) - 1:
        releases = releases._replace(before=tables[having[-1] + 1].version)
    return releases
