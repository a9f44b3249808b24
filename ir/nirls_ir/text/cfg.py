"""A function's control-flow graph, from its labels, braces and jumps alone.

A CFG knows a line by its number among those control-flow lines, not by its row, so the many dumps of a
shader whose instructions change but whose control flow does not share one.
"""

from bisect import insort

from nirls_ir.diagnostics import Diagnostic, Place
from nirls_ir.limits import MAX_NESTING
from nirls_ir.memo import Memo, lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.dominance import Dominance, postorder

Names = tuple[str | None, ...]
_OPENER_OF = {"else": "if", "continue": "loop"}


class Cfg:
    """Blocks are numbered in the order of the text, and the last is the end block.

    Line 0 is the `impl` line, and the last is the brace that closes it.
    """

    def __init__(self, templates: tuple[LineTemplate, ...]) -> None:
        self.nodes = [template.node for template in templates]
        builder = _Builder(self.nodes)
        self.block_names = builder.names  # None where a label is missing
        self.firsts = builder.firsts  # each block's label; with no name, the line that it follows
        self.preds = builder.preds
        self.jumps = builder.jumps  # block -> line
        self.branches = builder.branches  # block -> the `if` that follows it
        self.regions = builder.regions  # each pair of braces: its kind, and the lines that open and close it
        self.errors = builder.errors  # their rows count control-flow lines
        self.edge_comments = builder.edge_comments  # line -> block
        self.index_of = builder.index_of
        self.is_unstructured = builder.is_unstructured
        # In a function that is cut off, the blocks that its lost end may lead to.
        self.open_blocks = builder.open_blocks
        self._goto_targets = builder.goto_targets

    @lazy
    def succs(self) -> list[list[int]]:
        """For a branch: if true, if false."""
        succs: list[list[int]] = [[] for _ in self.preds]
        for block, preds in enumerate(self.preds):
            for pred in preds:
                succs[pred].append(block)
        for block, targets in self._goto_targets.items():
            succs[block] = targets
        return succs

    @lazy
    def dominance(self) -> Dominance:
        return Dominance(self.preds, postorder(self.succs)[::-1] if self.is_unstructured else None)

    @lazy
    def pred_names(self) -> list[Names]:
        """For each block, as a phi and a comment list them."""
        return self._named(self.preds)

    @lazy
    def succ_names(self) -> list[Names]:
        return self._named(self.succs)

    def _named(self, graph: list[list[int]]) -> list[Names]:
        names = self.block_names
        return [(names[each[0]],) if len(each) == 1 else tuple([names[at] for at in each]) for each in graph]


class _Construct:
    """An `if` or a loop whose closing brace is still to come."""

    __slots__ = ("continues", "exits", "head", "kind", "line", "loop")

    def __init__(self, kind: str, line: int, head: int, loop: "_Construct | None") -> None:
        self.kind = kind
        self.line = line
        self.head = head  # the block before an `if`; the first block of a loop
        self.loop = self if kind == "loop" else loop
        self.exits: list[int] = []
        self.continues: list[int] = []


class _Builder:
    def __init__(self, nodes: list[n.Node]) -> None:
        self.names: list[str | None] = []
        self.firsts: list[int] = []
        self.preds: list[list[int]] = []
        self.jumps: dict[int, int] = {}
        self.branches: dict[int, int] = {}
        self.goto_targets: dict[int, list[int]] = {}
        self.regions: list[tuple[str, int, int]] = []
        self.errors: list[Diagnostic] = []
        self.edge_comments: dict[int, int] = {}
        self.index_of: dict[str, int] = {}
        self.open_blocks: set[int] = set()
        self._block = -1  # the latest
        self._open: list[_Construct] = []
        self._incoming: list[int] = []  # the blocks that lead to the next one
        self._awaited: int | None = 0  # the line after which a label is due
        self._returns: list[int] = []
        self._gotos: dict[int, tuple[str, ...]] = {}
        self.is_unstructured = "goto" in [node.op for node in nodes if type(node) is n.Jump]
        self._last_label = next((at for at in reversed(range(len(nodes))) if type(nodes[at]) is n.Label), 0)
        self._ends_with_label = all(isinstance(node, n.Edges) for node in nodes[self._last_label + 1 : -1])
        self._has_end_block = False
        # Where a function is cut off, its last brace may be half of `} else {`.
        doubtful = len(nodes) - 1 - isinstance(nodes[-2], n.Brace)
        self._read(nodes[1:doubtful], 1)
        certain = len(self.errors)
        self._read(nodes[doubtful:-1], doubtful)
        self._finish(len(nodes) - 1)
        if isinstance(nodes[-1], n.Aside):  # `...` stands for its end
            del self.errors[certain:]
            loops = {each.head for each in self._open if each.loop is each}
            self.open_blocks = set(range(len(self.names))) if self.is_unstructured else loops

    def _read(self, nodes: list[n.Node], first: int) -> None:
        for line, node in enumerate(nodes, first):
            if type(node) is n.Label:  # a failing `isinstance` is slow
                self._label(line, node)
                continue
            if self._awaited is not None:
                self._add_missing_block(self._awaited)
            if type(node) is n.Edges:
                self.edge_comments[line] = self._block
            elif type(node) is n.Brace and node.kind != "loop":
                self._leave(line, node.kind)
            elif type(node) is n.If:
                self.branches[self._block] = line
                self._enter(line, "if", self._block)
            elif type(node) is n.Jump:
                self._jump(line, node)
            else:
                self._enter(line, "loop", self._block + 1)

    def _error(self, line: int, message: str, code: str = "block-structure") -> None:
        self.errors.append(Diagnostic(Place(line), code, message))

    def _unless_it_jumps(self, block: int) -> list[int]:
        return [] if block in self.jumps else [block]

    def _add_block(self, name: str | None, first: int) -> None:
        self.names.append(name)
        self.firsts.append(first)
        self.preds.append(self._incoming)
        self._block, self._awaited = self._block + 1, None

    def _add_missing_block(self, line: int) -> None:
        self._error(line, "a block must follow this line; add its `block` label")
        self._add_block(None, line)

    def _label(self, line: int, label: n.Label) -> None:
        if self._awaited is None:
            self._incoming = self._unless_it_jumps(self._block)
            self._has_end_block = line == self._last_label and self._ends_with_label
            if self.is_unstructured and self._incoming:
                self._error(line, "the block above must end in a jump, as this function uses `goto`")
            elif not self.is_unstructured and not self._has_end_block:
                self._error(
                    line, f"{label.name} directly follows another block; only an `if` or a loop parts two"
                )
        name, number = label.name, self._block + 1
        # Until 2017 the end block was always printed as block_0.
        if self.index_of.setdefault(name, number) != number and not self._has_end_block:
            self._error(line, f"there is already a block {name}; give this one another number")
        if label.edges:
            self.edge_comments[line] = number
        self._add_block(name, line)

    def _jump(self, line: int, jump: n.Jump) -> None:
        block, loop = self._block, self._open[-1].loop if self._open else None
        if block in self.jumps:
            return
        if jump.op in ("break", "continue") and loop is None:
            self._error(line, f"`{jump.op}` stands outside every loop; remove it", "misplaced-jump")
            return
        if loop and loop.kind == "continue" and jump.op != "break":
            self._error(line, f"a loop's continue construct cannot `{jump.op}`", "misplaced-jump")
        self.jumps[block] = line
        if jump.op == "goto":
            self._gotos[block] = jump.targets
            if len(set(jump.targets)) < len(jump.targets):
                self._error(line, "both ways lead to one block; use a plain `goto`", "misplaced-jump")
            if self._open or self.regions:
                self._error(line, "a function with `if` or `loop` cannot use `goto`", "misplaced-jump")
        elif loop and jump.op in ("break", "continue"):
            (loop.exits if jump.op == "break" else loop.continues).append(block)
        else:
            self._returns.append(block)

    def _enter(self, line: int, kind: str, head: int) -> None:
        if len(self._open) == MAX_NESTING:
            self._error(line, f"nirls reads ifs and loops nested at most {MAX_NESTING:,} deep")
        self._open.append(_Construct(kind, line, head, self._open[-1].loop if self._open else None))
        self._incoming, self._awaited = self._unless_it_jumps(self._block), line

    def _leave(self, line: int, brace: str) -> None:
        opener = _OPENER_OF.get(brace)
        if not self._open or (opener and self._open[-1].kind != opener):
            self._error(
                line, f"this `{brace}` belongs to no `{opener}`" if opener else "this `}` closes nothing"
            )
            return
        construct, falling = self._open[-1], self._unless_it_jumps(self._block)
        self.regions.append((construct.kind, construct.line, line))
        self._awaited = line
        if brace == "else":
            construct.exits, self._incoming = falling, self._unless_it_jumps(construct.head)
        elif brace == "continue":
            construct.continues, self._incoming = [], construct.continues + falling
        elif construct.loop is construct:
            self.preds[construct.head] += construct.continues + falling
            self._incoming = construct.exits
        elif construct.kind == "if":
            self._error(construct.line, "this `if` has no `} else {`; NIR always has both branches")
            self._incoming = self._unless_it_jumps(construct.head) + falling
        else:
            self._incoming = construct.exits + falling
        if opener:
            construct.kind, construct.line = brace, line
        else:
            self._open.pop()

    def _finish(self, line: int) -> None:
        if self._awaited is not None:
            self._add_missing_block(self._awaited)
        if self._open:
            self._error(self._open[-1].line, "this `{` is never closed")
        if not self._has_end_block:
            self._incoming = self._unless_it_jumps(self._block)
            self._add_block(None, line)
        self.preds[-1] = sorted(self.preds[-1] + self._returns)
        for block, names in self._gotos.items():
            for name in dict.fromkeys(names):
                if (target := self.index_of.get(name)) is None:
                    self._error(self.jumps[block], f"there is no block {name} to go to", "misplaced-jump")
                else:
                    self.goto_targets.setdefault(block, []).append(target)
                    insort(self.preds[target], block)
        if self.preds[0]:
            self._error(self.firsts[0], "nothing may jump to a function's first block")


cfgs: Memo[tuple[LineTemplate, ...], Cfg] = Memo(Cfg, 64)
