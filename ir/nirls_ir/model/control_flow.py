"""Blocks, and the ifs and loops that hold them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nirls_ir.model.defs import Src
from nirls_ir.model.instrs import Instr, Jump, Phi

if TYPE_CHECKING:
    from nirls_ir.model.shader import Function


class Block:
    def __init__(self, function: Function, index: int, name: str | None, rows: range) -> None:
        self.function = function
        self.index = index  # in `Function.blocks`; -1 for one that a fragment names but does not show
        self.name = name  # None if the text has no label for it
        self.rows = rows  # from its label up to the next block
        self.parent: If | Loop | None = None
        self.predecessors: list[Block] = []
        self.successors: list[Block] = []  # before a branch: if true, if false
        self.following_if: If | None = None
        self.first: Instr | None = None
        self.last: Instr | None = None

    @property
    def instrs(self) -> list[Instr]:
        """A copy, so a pass may change the block while it walks it."""
        instrs, instr = [], self.first
        while instr:
            instrs.append(instr)
            instr = instr.next
        return instrs

    @property
    def phis(self) -> list[Phi]:
        phis, instr = [], self.first
        while isinstance(instr, Phi):
            phis.append(instr)
            instr = instr.next
        return phis

    @property
    def jump(self) -> Jump | None:
        return self.last if isinstance(self.last, Jump) else None

    def insert(self, instr: Instr, before: Instr | None = None) -> None:
        """At the end, unless `before` is given."""
        while before and not before.block:  # a cursor may rest on one that has been removed since
            before = before.next
        after = before.prev if before else self.last
        instr.block, instr.prev, instr.next = self, after, before
        if after:
            after.next = instr
        else:
            self.first = instr
        if before:
            before.prev = instr
        else:
            self.last = instr

    def unlink(self, instr: Instr) -> None:
        if instr.prev:
            instr.prev.next = instr.next
        else:
            self.first = instr.next
        if instr.next:
            instr.next.prev = instr.prev
        else:
            self.last = instr.prev
        instr.block = instr.prev = None
        if not instr.is_new:
            self.function.removed_rows.add(instr.row)

    def __repr__(self) -> str:
        return self.name or f"<block {self.index}>"


class If:
    op = "if"
    is_changed = False

    def __init__(self, condition: Src, block: Block, row: int) -> None:
        self.condition = condition
        self.srcs = self.all_srcs = [condition]
        self.block = block  # the one before it
        self.row = row
        self.parent = block.parent
        self.then_list: list[CfNode] = []
        self.else_list: list[CfNode] = []
        block.following_if = self
        condition.link(self)

    def check_changeable(self) -> None:
        pass

    def release(self) -> None:
        vars(self).clear()


class Loop:
    def __init__(self, parent: If | Loop | None, row: int) -> None:
        self.row = row
        self.parent = parent
        self.body: list[CfNode] = []
        self.continue_list: list[CfNode] = []


CfNode = Block | If | Loop


def enclosing(node: CfNode) -> Iterator[If | Loop]:
    """The ifs and loops around a node, innermost first."""
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent
