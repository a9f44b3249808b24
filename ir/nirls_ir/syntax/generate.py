"""Rewrites `tables/` after a change to the grammar or its builders: `python -m nirls_ir.syntax.generate`.

The shapes of any parse caches that are named as arguments join those that ship.
"""

import json
import sys
from pathlib import Path

from lark.grammar import Rule
from lark.lexer import TerminalDef

from nirls_ir.syntax.grammar import TABLES_VERSION, parse_shape, parser
from nirls_ir.syntax.parse_cache import SHIPPED_PARSER, SHIPPED_SHAPES, entries_in, entry_for


def _main(caches: list[str]) -> None:
    data, memo = parser().memo_serialize([TerminalDef, Rule])
    tables = {"version": TABLES_VERSION, "data": data, "memo": memo}
    Path(SHIPPED_PARSER).write_text(json.dumps(tables, separators=(",", ":")) + "\n", encoding="ascii")
    shapes = sorted({shape for path in (SHIPPED_SHAPES, *caches) for shape in entries_in(path)})
    entries = (entry_for(shape, parse_shape(tuple(shape.split("\t")) if shape else ())) for shape in shapes)
    Path(SHIPPED_SHAPES).write_text("".join(entries), encoding="ascii")


if __name__ == "__main__":
    _main(sys.argv[1:])
