"""A function: its blocks, and where each name is defined and used. Rows count from the dump's start."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from copy import copy
from itertools import compress, count, filterfalse, repeat
from operator import contains, ne
from typing import Any, NamedTuple

from nirls_ir.memo import lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo, plain_def_info
from nirls_ir.syntax.lines import Line, Lines, read_line
from nirls_ir.text.cfg import Cfg, cfgs
from nirls_ir.text.outline import FunctionOutline, is_abridged
from nirls_ir.text.splice import Splice

# All that is lazy, but for the CFG.
_OUTDATED_BY_A_SPLICE = (
    "has_known_dominance", "has_broken_control_flow", "has_broken_register", "block_starts", "blocks",
    "regions", "definitions", "defined_names", "redefinitions", "_copied_values",
)  # fmt: skip
_MOST_NAMES_SEARCHED = 8  # for more, it is quicker to ask each row what it uses


class Region(NamedTuple):
    """A pair of braces."""

    kind: str  # if, else, loop, continue
    opens: int
    closes: int


class ParsedBlock(NamedTuple):
    number: int  # its place in `Function.blocks`, which is what `preds` and `succs` hold
    name: str | None  # None if the text has no label for it
    rows: range  # from its label up to the next block, so with its `if` and any brace that follows
    preds: list[int]
    succs: list[int]  # for a branch: if true, if false
    jump: int | None  # row
    branch: int | None  # row of the `if` that follows it


class ParsedFunction:
    def __init__(self, lines: Lines, outline: FunctionOutline) -> None:
        self.lines = lines  # of the whole dump
        self.outline = outline
        self.rows = range(outline.start, outline.end)
        templates = lines.templates
        head = templates[outline.start].node
        self.name = head.name if isinstance(head, n.Impl) else ""  # a fragment has none
        self._unusual_rows = [row for row in outline.notable if not templates[row].is_control_flow]
        inner = filterfalse(set(self._unusual_rows).__contains__, outline.notable)
        self.control_flow_rows = [outline.start - (not self.name), *inner, outline.end - outline.closed]
        self.debug_names = {
            name: dest.debug_name
            for row in self._unusual_rows
            if isinstance(dest := getattr(templates[row].node, "dest", None), n.Def)
            and dest.debug_name
            and (name := lines.defines[row])
        }
        self.is_cut_off = bool(self.name) and not outline.closed
        # An unclosed function may end in `...` and still have all the lines above that.
        elisions = [row for row in self._unusual_rows if self._elides(row) and row < outline.end - 1]
        # Whether every line from `impl` on is there. If not, what it lacks is no error.
        self.is_unabridged = bool(self.name) and not elisions
        self.is_complete = self.is_unabridged and outline.closed

    def _elides(self, row: int) -> bool:
        node = self.lines.templates[row].node
        if isinstance(node, n.Broken):
            return is_abridged(self.lines[row])
        return isinstance(node, n.Aside) and node.kind == "elision"

    @lazy
    def cfg(self) -> Cfg:
        first, last = read_line("").template, read_line("..." if self.is_cut_off else "").template
        return cfgs[(first, *map(self.lines.templates.__getitem__, self.control_flow_rows[1:-1]), last)]

    @lazy
    def has_known_dominance(self) -> bool:
        """The lines that a cut-off function has lost cannot make one block dominate another."""
        return self.is_unabridged and not self.has_broken_control_flow and not self.cfg.errors

    @property
    def has_sound_cfg(self) -> bool:
        """Whether every edge is known too."""
        return self.outline.closed and self.has_known_dominance

    def has_known_preds(self, row: int) -> bool:
        """Whether every way into the row's block is in sight."""
        if not self.is_cut_off:
            return self.is_complete
        return self.has_known_dominance and self.block_number(row) not in self.cfg.open_blocks

    @lazy
    def has_broken_control_flow(self) -> bool:
        """Whether a line that cannot be read may have been a label, a brace or a jump."""
        if self.cfg.errors and any(
            isinstance(self.lines.templates[row].node, n.Field)
            for row in self.lines.odd_rows
            if row in self.rows
        ):
            return True  # `blok b1:` reads as a header's field
        return any(map(self._may_be_control_flow, self._unusual_rows))

    @lazy
    def has_broken_register(self) -> bool:
        """Whether a line that cannot be read may have been a `decl_reg`."""
        lines = map(self.lines.__getitem__, self._unusual_rows)
        return any(isinstance(line.template.node, n.Broken) and "_reg" in line.text for line in lines)

    def _may_be_control_flow(self, row: int) -> bool:
        line = self.lines[row]
        if not isinstance(line.template.node, n.Broken) or line.defines or "decl_" in line.text:
            return False
        # A lost label or brace spoils the CFG. A lost jump does not, but no instruction follows one.
        return (
            bool(self.cfg.errors) or not self.lines.templates[min(row + 1, self.rows.stop - 1)].is_instruction
        )

    @lazy
    def block_starts(self) -> list[int]:
        """The first row of each block, then the end of the function."""
        rows = self.control_flow_rows
        starts = [
            rows[first] + (name is None)
            for first, name in zip(self.cfg.firsts, self.cfg.block_names, strict=True)
        ]
        return [*starts[:-1], min(starts[-1], self.rows.stop), self.rows.stop]

    @lazy
    def blocks(self) -> list[ParsedBlock]:
        """In the order of the text. The last is the end block, which holds no instruction."""
        starts, rows, cfg = self.block_starts, self.control_flow_rows, self.cfg
        return [
            ParsedBlock(
                at,
                name,
                range(starts[at], starts[at + 1]),
                cfg.preds[at],
                cfg.succs[at],
                rows[cfg.jumps[at]] if at in cfg.jumps else None,
                rows[cfg.branches[at]] if at in cfg.branches else None,
            )
            for at, name in enumerate(cfg.block_names)
        ]

    @lazy
    def regions(self) -> list[Region]:
        """Each pair of braces inside the function, in rows."""
        return [
            Region(kind, self.control_flow_rows[opens], self.control_flow_rows[closes])
            for kind, opens, closes in self.cfg.regions
        ]

    def block_number(self, row: int) -> int:
        """Of the block that holds a row. Declarations count to the first."""
        return max(0, bisect_right(self.block_starts, row, hi=len(self.cfg.preds)) - 1)

    def block_named(self, name: str) -> ParsedBlock | None:
        number = self.cfg.index_of.get(name)
        return None if number is None else self.blocks[number]

    @lazy
    def definitions(self) -> dict[str, int]:
        """The first row that defines each value, register and local `&variable`."""
        names = reversed(self.lines.defines[self.rows.start : self.rows.stop])
        rows: dict[Any, int] = dict(zip(names, reversed(self.rows), strict=True))
        rows.pop(None, None)
        for name, (row, _) in self._copied_values.items():
            rows.setdefault(name, row)
        return rows

    @lazy
    def defined_names(self) -> Collection[str | None]:
        """With None for the lines that define nothing."""
        return set(self.lines.defines[self.rows.start : self.rows.stop])

    @lazy
    def redefinitions(self) -> list[int]:
        """The rows that define a name again."""
        defines = self.lines.defines[self.rows.start : self.rows.stop]
        names = list(filter(None, defines))
        if len(names) == len(self.defined_names) - (None in self.defined_names):
            return []
        rows = list(compress(self.rows, defines))
        return list(compress(rows, map(ne, map(self.definitions.get, names), rows)))

    def rows_using(self, *names: str | None) -> list[int]:
        """A constant deref index is no use here, since its name is not printed."""
        if not (wanted := set(filter(None, names))):
            return []
        rows: Iterable[int] = self.rows
        if len(wanted) == 1:
            rows = compress(rows, map(contains, self._texts, repeat(*wanted)))
        elif len(wanted) <= _MOST_NAMES_SEARCHED:
            rows = compress(rows, map(re.compile("|".join(map(re.escape, wanted))).search, self._texts))
        return [row for row in rows if not wanted.isdisjoint(self.lines.uses(row))]

    @property
    def _texts(self) -> list[str]:
        return self.lines.texts[self.rows.start : self.rows.stop]

    @lazy
    def _copied_values(self) -> dict[str, tuple[int, DefInfo]]:
        """A parallel copy is the one instruction that may define several values."""
        return {
            dest.name: (row, plain_def_info(dest))
            for row in self._unusual_rows
            if isinstance(self.lines.templates[row].node, n.ParallelCopy)
            and isinstance(node := self.lines[row].node, n.ParallelCopy)
            for dest, _ in node.copies
            if isinstance(dest, n.Def)
        }

    def def_info(self, name: str) -> DefInfo | None:
        """None if the name is undefined, or defined by a line that cannot be read."""
        if name in self._copied_values:
            return self._copied_values[name][1]
        row = self.definitions.get(name)
        return None if row is None else self.lines.templates[row].def_info

    def producer(self, name: str) -> n.Node | None:
        row = self.definitions.get(name)
        return None if row is None else self.lines[row].node

    def dominates(self, definition: int, use: int) -> bool:
        """Whether every path to the row `use` passes the row `definition` first."""
        above, below = self.block_number(definition), self.block_number(use)
        if above == below or not self.cfg.dominance.is_reachable(below):
            return definition < use
        return self.cfg.dominance.dominates(above, below)

    # ---- New versions

    def encloses(self, rows: range) -> bool:
        """Whether these rows lie between its braces, and are plain lines or control flow."""
        is_inside = self.is_complete and self.rows.start < rows.start and rows.stop < self.rows.stop
        return is_inside and all(is_body_line(self.lines[row]) for row in rows)

    def is_plain(self, rows: range) -> bool:
        """Whether these rows lie inside one block of a well-formed function, and shape nothing else."""
        if not self.is_complete or self.cfg.errors or len(self.control_flow_rows) < 3:
            return False
        is_inside = self.control_flow_rows[1] < rows.start and rows.stop <= self.control_flow_rows[-2]
        return is_inside and all(is_plain_line(self.lines[row]) for row in rows)

    def spliced(self, lines: Lines, splice: Splice) -> "ParsedFunction":
        """This function among `lines`, which differ in plain rows only. It keeps what still holds."""
        later = copy(self)
        later.lines = lines
        for stale in _OUTDATED_BY_A_SPLICE:
            vars(later).pop(stale, None)
        notable = [row for row in splice.new if lines.templates[row].notable and splice.start in self.rows]
        later.rows = rows = range(splice.moved(self.rows.start), splice.moved(self.rows.stop))
        later.outline = FunctionOutline(
            rows.start, rows.stop, splice.all_moved(self.outline.notable, notable), self.outline.closed
        )
        later.control_flow_rows = splice.all_moved(self.control_flow_rows)
        later._unusual_rows = splice.all_moved(self._unusual_rows, notable)
        if splice.start in self.rows:
            later.block_starts = splice.all_moved(self.block_starts)
        return later

    def inherit_definitions(self, earlier: "ParsedFunction", splice: Splice) -> None:
        """Saves working them out, if each name has one definition before a splice and after it."""
        if earlier.redefinitions or earlier._copied_values:
            return
        defines = self.lines.defines
        old, new = (
            list(filter(None, earlier.lines.defines[splice.start : splice.old_stop])),
            list(filter(None, defines[splice.start : splice.new_stop])),
        )
        rows: dict[Any, int] = earlier.definitions
        if splice.growth or old != new or len(splice.new) > 1:
            rows = rows.copy()
            for name in old:
                del rows[name]
            stop = self.rows.stop if splice.growth else splice.new_stop
            rows.update(zip(defines[splice.start : stop], count(splice.start)))
            rows.pop(None, None)
        if len(rows) == len(earlier.definitions) - len(old) + len(new):
            self.definitions, self.redefinitions = rows, []


def is_body_line(line: Line) -> bool:
    """A plain line, a label, a brace or a jump."""
    return is_plain_line(line) or (line.template.is_control_flow and not line.template.note)


def is_plain_line(line: Line) -> bool:
    """An instruction that is no jump, a blank line, or a line that is still being typed."""
    template = line.template
    if isinstance(template.node, n.Broken):
        return not is_abridged(line)
    return not template.notable and (template.is_instruction or isinstance(template.node, n.Blank))
