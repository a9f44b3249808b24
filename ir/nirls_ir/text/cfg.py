"""A function's control-flow graph, from its labels, braces and jumps alone.

Those lines are the function's marks. A graph counts in marks, not in rows, so the many dumps of a
shader whose instructions change but whose control flow does not share one.
"""

from typing import NamedTuple

from nirls_ir.analysis.dominance import Dominance
from nirls_ir.limits import MAX_NESTING
from nirls_ir.memo import Memo, lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import LineTemplate


class Flaw(NamedTuple):
    mark: int
    code: str
    message: str


class Region(NamedTuple):
    """A pair of braces."""

    kind: str  # if, else, loop, continue
    opens: int
    closes: int


class CfgBlock:
    """A block. Mark 0 is the `impl` line, and the last is the brace that closes it."""

    __slots__ = ("branch", "first", "jump", "name", "preds", "succs")

    def __init__(self, name: str | None, first: int) -> None:
        self.name = name
        self.first = first  # its label; with no name, the mark that it follows
        self.jump: int | None = None
        self.branch: int | None = None  # the `if` that follows it
        self.preds: list[int] = []
        self.succs: list[int] = []


class Cfg:
    def __init__(self, marks: tuple[LineTemplate, ...]) -> None:
        self.marks = [template.node for template in marks]
        builder = _Builder(self.marks)
        self.blocks = builder.blocks  # in the order of the text; the last is the end block
        self._names = [block.name for block in self.blocks]
        self.regions = builder.regions
        self.flaws = builder.flaws
        self.edge_comments = builder.edge_comments  # mark -> block
        self.index_of = builder.index_of

    @lazy
    def dominance(self) -> Dominance:
        return Dominance([block.succs for block in self.blocks], [block.preds for block in self.blocks])

    def names(self, blocks: list[int]) -> tuple[str | None, ...]:
        return tuple(map(self._names.__getitem__, blocks))


class _Construct:
    """An `if` or a loop whose closing brace is still to come."""

    def __init__(self, kind: str, mark: int, head: int, loop: "_Construct | None") -> None:
        self.kind = kind
        self.mark = mark
        self.head = head  # the block before an `if`; the first block of a loop
        self.loop = self if kind == "loop" else loop
        self.exits: list[int] = []
        self.continues: list[int] = []


class _Builder:
    def __init__(self, marks: list[n.Node]) -> None:
        self.blocks: list[CfgBlock] = []
        self.regions: list[Region] = []
        self.flaws: list[Flaw] = []
        self.edge_comments: dict[int, int] = {}
        self.index_of: dict[str, int] = {}
        self._open: list[_Construct] = []
        self._incoming: list[int] = []  # the blocks that lead to the next one
        self._awaited: int | None = 0  # the mark after which a label is due
        self._returns: list[int] = []
        self._gotos: list[tuple[int, int, str]] = []
        self._unstructured = any(isinstance(node, n.Jump) and node.op == "goto" for node in marks)
        self._last_label = max((at for at, node in enumerate(marks) if isinstance(node, n.Label)), default=0)
        self._ends_with_label = all(isinstance(node, n.Edges) for node in marks[self._last_label + 1 : -1])
        self._has_end_block = False
        for mark in range(1, len(marks) - 1):
            self._read(mark, marks[mark])
        self._finish(len(marks) - 1)

    def _read(self, mark: int, node: n.Node) -> None:
        if isinstance(node, n.Label):
            self._label(mark, node)
            return
        self._ensure_block()
        if isinstance(node, n.Edges):
            self.edge_comments[mark] = len(self.blocks) - 1
        elif isinstance(node, n.Jump):
            self._jump(mark, node)
        elif isinstance(node, n.If):
            self.blocks[-1].branch = mark
            self._enter(mark, "if", len(self.blocks) - 1)
        elif isinstance(node, n.Brace) and node.kind == "loop":
            self._enter(mark, "loop", len(self.blocks))
        elif isinstance(node, n.Brace):
            self._leave(mark, node.kind)

    def _flaw(self, mark: int, message: str, code: str = "block-structure") -> None:
        self.flaws.append(Flaw(mark, code, message))

    def _link(self, sources: list[int], target: int) -> None:
        for source in sources:
            if target not in self.blocks[source].succs:
                self.blocks[source].succs.append(target)
                self.blocks[target].preds.append(source)

    def _unless_it_jumps(self, block: int) -> list[int]:
        return [block] if self.blocks[block].jump is None else []

    def _falling_through(self) -> list[int]:
        return self._unless_it_jumps(len(self.blocks) - 1)

    def _add_block(self, name: str | None, first: int) -> None:
        self.blocks.append(CfgBlock(name, first))
        self._link(self._incoming, len(self.blocks) - 1)
        self._incoming, self._awaited = [], None

    def _ensure_block(self) -> None:
        if self._awaited is not None:
            self._flaw(self._awaited, "a block must follow this line; add its `block` label")
            self._add_block(None, self._awaited)

    def _label(self, mark: int, label: n.Label) -> None:
        if self._awaited is None:
            self._incoming = self._falling_through()
            self._has_end_block = mark == self._last_label and self._ends_with_label
            if self._unstructured and self._incoming:
                self._flaw(mark, "the block above must end in a jump, as this function uses `goto`")
            elif not self._unstructured and not self._has_end_block:
                self._flaw(
                    mark, f"{label.name} directly follows another block; only an `if` or a loop parts two"
                )
        # Until 2017 the end block was always printed as block_0.
        if label.name in self.index_of and not self._has_end_block:
            self._flaw(mark, f"there is already a block {label.name}; give this one another number")
        self.index_of.setdefault(label.name, len(self.blocks))
        if label.edges:
            self.edge_comments[mark] = len(self.blocks)
        self._add_block(label.name, mark)

    def _jump(self, mark: int, jump: n.Jump) -> None:
        block = len(self.blocks) - 1
        loop = self._open[-1].loop if self._open else None
        if self.blocks[block].jump is not None:
            return
        if jump.op in ("break", "continue") and loop is None:
            self._flaw(mark, f"`{jump.op}` stands outside every loop; remove it", "misplaced-jump")
            return
        if loop and loop.kind == "continue" and jump.op != "break":
            self._flaw(mark, f"a loop's continue construct cannot `{jump.op}`", "misplaced-jump")
        self.blocks[block].jump = mark
        if jump.op == "goto":
            self._gotos += [(mark, block, target) for target in jump.targets]
            if len(set(jump.targets)) < len(jump.targets):
                self._flaw(mark, "both ways lead to one block; use a plain `goto`", "misplaced-jump")
            if self._open or self.regions:
                self._flaw(mark, "a function with `if` or `loop` cannot use `goto`", "misplaced-jump")
        elif loop and jump.op in ("break", "continue"):
            (loop.exits if jump.op == "break" else loop.continues).append(block)
        else:
            self._returns.append(block)

    def _enter(self, mark: int, kind: str, head: int) -> None:
        if len(self._open) == MAX_NESTING:
            self._flaw(mark, f"nirls reads ifs and loops nested at most {MAX_NESTING:,} deep")
        self._open.append(_Construct(kind, mark, head, self._open[-1].loop if self._open else None))
        self._incoming, self._awaited = self._falling_through(), mark

    def _leave(self, mark: int, brace: str) -> None:
        opener = {"else": "if", "continue": "loop"}.get(brace)
        if not self._open or (opener and self._open[-1].kind != opener):
            self._flaw(
                mark, f"this `{brace}` belongs to no `{opener}`" if opener else "this `}` closes nothing"
            )
            return
        construct, falling = self._open[-1], self._falling_through()
        self.regions.append(Region(construct.kind, construct.mark, mark))
        self._awaited = mark
        if brace == "else":
            construct.exits, self._incoming = falling, self._unless_it_jumps(construct.head)
        elif brace == "continue":
            construct.continues, self._incoming = [], construct.continues + falling
        elif construct.loop is construct:
            self._link(construct.continues + falling, construct.head)
            self._incoming = construct.exits
        elif construct.kind == "if":
            self._flaw(construct.mark, "this `if` has no `} else {`; NIR always has both branches")
            self._incoming = self._unless_it_jumps(construct.head) + falling
        else:
            self._incoming = construct.exits + falling
        if opener:
            construct.kind, construct.mark = brace, mark
        else:
            self._open.pop()

    def _finish(self, mark: int) -> None:
        self._ensure_block()
        if self._open:
            self._flaw(self._open[-1].mark, "this `{` is never closed")
        if not self._has_end_block:
            self._incoming = self._falling_through()
            self._add_block(None, mark)
        self._link(self._returns, len(self.blocks) - 1)
        for goto, block, target in self._gotos:
            if target in self.index_of:
                self._link([block], self.index_of[target])
            else:
                self._flaw(goto, f"there is no block {target} to go to", "misplaced-jump")
        for each in self.blocks:
            each.preds.sort()
        if self.blocks[0].preds:
            self._flaw(self.blocks[0].first, "nothing may jump to a function's first block")


cfgs: Memo[tuple[LineTemplate, ...], Cfg] = Memo(Cfg, 64)
