"""What a request points at: the dump near the cursor."""

from typing import NamedTuple

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.offers import CursorArgument
from nirls.lsp.snapshot import Snapshot
from nirls_ir.text.document import Dump


@attrs.frozen
class CursorParams(CursorArgument):
    work_done_token: lsp.ProgressToken | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class Choice:
    name: str
    description: str


@attrs.frozen
class Sides:
    """Of a diff."""

    before: str
    after: str


class Place(NamedTuple):
    snapshot: Snapshot
    row: int  # in the document

    def nearest_dump(self) -> Dump | None:
        """A command should work from a pass's name, or from the blank line below a shader."""
        document = self.snapshot.document
        return document.dump_at(self.row) or min(
            document.dumps, key=lambda dump: distance(self.row, dump.rows), default=None
        )

    def dump(self) -> Dump:
        if dump := self.nearest_dump():
            return dump
        raise UserError("This document holds no NIR dump.")


def distance(row: int, rows: range) -> int:
    return max(rows.start - row, row - rows.stop + 1, 0)
