"""What an instruction depends on, and what it affects, through data, control and memory.

A slice stays within its function. Where it cannot tell, it takes more: whatever is left out of a backward
slice cannot change the instruction's result, nor how often it runs.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from nirls_ir.analysis.aliasing import PRIVATE_SPACES, Access, accesses
from nirls_ir.model.control_flow import If, Loop, enclosing
from nirls_ir.model.defs import Register
from nirls_ir.model.instrs import Alu, Call, Instr, Jump, LoadConst, Phi
from nirls_ir.model.shader import Function
from nirls_ir.opinfo.traits import DISCARDS

Node = Instr | If | Loop

_EXITS = DISCARDS | {
    f"{op}{condition}"
    for op in ("return", "halt", "goto", "terminate_ray", "ignore_ray_intersection")
    for condition in ("", "_if")
}
_MOST_WRITES_SEARCHED = 50  # for one that hides those before it


class _Touch(NamedTuple):
    instr: Instr
    access: Access


class _Pending:
    """The reads or the writes that a slice has not reached yet."""

    def __init__(self, touches: Iterable[_Touch]) -> None:
        self._by_base: dict[str, dict[object, list[_Touch]]] = defaultdict(lambda: defaultdict(list))
        for touch in touches:
            self._by_base[touch.access.space][touch.access.base].append(touch)

    def take(self, access: Access, is_reached: Callable[[_Touch], bool]) -> Iterator[Instr]:
        by_base = self._by_base[access.space]
        for base in list(by_base) if access.base is None else (access.base, None):
            touches, by_base[base] = by_base[base], []
            for touch in touches:
                if is_reached(touch) and access.overlaps(touch.access):
                    yield touch.instr
                else:
                    by_base[base].append(touch)


class Dependences:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._instrs = function.instrs
        has_registers = Register in map(type, function.defs.values())
        self._accesses = {
            each: found
            for each in self._instrs
            if (has_registers or type(each) not in (Alu, LoadConst, Phi)) and any(found := accesses(each))
        }
        self._reads = [_Touch(each, read) for each, (reads, _) in self._accesses.items() for read in reads]
        self._writes = [
            _Touch(each, write) for each, (_, writes) in self._accesses.items() for write in writes
        ]
        self._windows: dict[_Touch, range] = {}
        self._exits = [
            each
            for each in self._instrs
            if each.op in _EXITS or (type(each) is Call and self._others_may_halt)
        ]
        self._has_gotos = any(isinstance(each, Jump) and each.targets for each in self._exits)
        self._ends = {each: block.rows.stop for block in function.blocks for each in enclosing(block)}
        jumps = (block.jump for block in function.blocks)
        self._loop_left_by = {
            jump: loop for jump in jumps if jump and (loop := next(_loops_around(jump), None))
        }

    def backward(self, root: Node) -> set[Node]:
        """The root, and all that it depends on."""
        writes, exits = _Pending(self._writes), self._exits[::-1]
        jumps_of: dict[Node, list[Jump]] = defaultdict(list)
        for jump, loop in self._loop_left_by.items():
            jumps_of[loop].append(jump)

        def needs(node: Node) -> list[Node | None]:
            found = _controllers(node)
            while exits and exits[-1].row < self._last_row_before(node):
                found.append(exits.pop())
            if isinstance(node, Loop):
                return [*found, *jumps_of[node]]
            if isinstance(node, If) or node not in self._accesses:
                return found + [src.ssa.parent for src in node.srcs]
            found += [src.ssa.parent for src in node.all_srcs]
            found.append(node.reg_write and node.reg_write.register.parent)
            for read in self._accesses[node][0]:
                found += writes.take(read, partial(self._may_see, _Touch(node, read)))
            return found

        return _closure(root, needs)

    def forward(self, root: Node) -> set[Node]:
        """The root, and all that depends on it."""
        reads, exits = _Pending(self._reads), set(self._exits)
        unreached = sorted([*self._instrs, *self._ends], key=self._last_row_before) if exits else []

        def affects(node: Node) -> Iterator[Node | None]:
            if not isinstance(node, Instr):
                yield from self._controlled[node]
                return
            for value in node.defs:
                yield from (use.parent for use in value.uses)
                yield from value.writes if isinstance(value, Register) else ()
            yield self._loop_left_by.get(node) if isinstance(node, Jump) else None
            while node in exits and unreached and node.row < self._last_row_before(unreached[-1]):
                yield unreached.pop()
            for write in self._accesses[node][1] if node in self._accesses else ():
                yield from reads.take(write, partial(self._may_see, write=_Touch(node, write)))

        return _closure(root, affects)

    # ---- Control

    @cached_property
    def _controlled(self) -> dict[Node | None, list[Node]]:
        controlled: dict[Node | None, list[Node]] = defaultdict(list)
        for node in (*self._instrs, *self._ends):
            for controller in _controllers(node):
                controlled[controller].append(node)
        return controlled

    def _last_row_before(self, node: Node) -> int:
        """An exit above this row may keep the node from running."""
        if self._has_gotos:
            return self._function.rows.stop
        return self._ends.get(node, node.row) if isinstance(node, Loop) else node.row

    @cached_property
    def _others_may_halt(self) -> bool:
        others = (each for each in self._function.shader.functions if each is not self._function)
        return any(
            instr.op in _EXITS - {"return", "goto", "goto_if"} for each in others for instr in each.instrs
        )

    # ---- Memory

    def _may_see(self, read: _Touch, write: _Touch) -> bool:
        if (window := self._windows.get(read)) is None:
            window = self._windows[read] = self._window(read)
        return write.instr.row in window

    def _window(self, read: _Touch) -> range:
        """The rows of the writes that a read may see: those since the last that surely replaced all of it,
        and those below it in a loop that comes round without passing that one."""
        if self._has_gotos:
            return self._function.rows
        start = self._covering_row(read)
        ends = [self._ends[loop] for loop in _loops_around(read.instr) if loop.row > start]
        return range(start, max(ends, default=read.instr.row))

    def _covering_row(self, read: _Touch) -> int:
        row, parsed = read.instr.row, self._function.parsed
        if read.access.space not in PRIVATE_SPACES or not parsed.has_sound_cfg:
            return -1
        writes = self._writes_by_base[read.access.base]
        above = bisect_left(writes, row, key=lambda write: write.instr.row)
        for instr, access in reversed(writes[max(0, above - _MOST_WRITES_SEARCHED) : above]):
            if access.covers(read.access) and parsed.dominates(instr.row, row):
                return instr.row
        return -1

    @cached_property
    def _writes_by_base(self) -> dict[object, list[_Touch]]:
        writes: dict[object, list[_Touch]] = defaultdict(list)
        for write in self._writes:
            writes[write.access.base].append(write)
        return writes


def rows_of(function: Function, nodes: Iterable[Node]) -> set[int]:
    """Where they stand in the dump, with the braces of the ifs and loops among them."""
    closers = {region.opens: region.closes for region in function.parsed.regions}
    rows = set()
    for node in nodes:
        rows.add(row := node.row)
        while closers.get(row, row) > row:
            rows.add(row := closers[row])
    return rows & set(function.rows)


def _closure(root: Node, step: Callable[[Node], Iterable[Node | None]]) -> set[Node]:
    found, pending = {root}, [root]
    while pending:
        for node in step(pending.pop()):
            if node is not None and node not in found:
                found.add(node)
                pending.append(node)
    return found


def _controllers(node: Node) -> list[Node | None]:
    """The construct that decides whether it runs, and for a phi those that decide which source it takes."""
    if not isinstance(node, Instr):
        return [node.parent]
    parent = node.block.parent if node.block else None
    return [parent, *(pred.parent for pred in node.preds)] if type(node) is Phi else [parent]


def _loops_around(instr: Instr) -> Iterator[Loop]:
    """Innermost first."""
    return (each for each in enclosing(instr.block) if isinstance(each, Loop)) if instr.block else iter(())
