"""Which operations one release of a back end has a case for."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.opinfo.table import Table

SECTION = "backends"
"""Of a table from `import-mesa`. It has the lists under each target's name."""
LISTS = ("opcodes", "intrinsics", "texture-ops", "missing-texture-ops")
"""Each is a text of names. No table lists a release's texture operations, so the missing ones are here."""


class Cases(NamedTuple):
    table: Table  # of the same release or checkout
    handled: frozenset[str]  # an intrinsic has its `@`
    missing_texture_ops: frozenset[str]

    @classmethod
    def from_lists(cls, table: Table, lists: Mapping[str, str]) -> "Cases":
        opcodes, intrinsics, texture_ops, missing = (lists[key].split() for key in LISTS)
        handled = frozenset([*opcodes, *(f"@{name}" for name in intrinsics), *texture_ops])
        return cls(table, handled, frozenset(missing))

    def verdict(self, name: str) -> bool | None:
        """Whether it has a case. None if the release has no such name."""
        if name in self.handled:
            return True
        is_known = (
            name[1:] in self.table.intrinsic_names if name[0] == "@" else name in self.table.opcode_names
        )
        return False if is_known or name in self.missing_texture_ops else None


@lru_cache(maxsize=16)
def imported_cases(table: Table) -> dict[str, Cases]:
    """By target. Raises ValueError if they are malformed."""
    try:
        return {name: Cases.from_lists(table, lists) for name, lists in table.section(SECTION).items()}
    except (AttributeError, KeyError, TypeError):
        raise ValueError(
            f"{table.release}: `{SECTION}` is malformed; run `nirls import-mesa` again"
        ) from None
