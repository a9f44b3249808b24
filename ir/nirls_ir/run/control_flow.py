"""Walks a shader's control flow: both sides of each branch under a guard, and loops by unrolling them."""

import sys
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from nirls_ir.limits import MAX_NESTING
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block, CfNode, If, Loop
from nirls_ir.model.defs import Def
from nirls_ir.model.shader import Function
from nirls_ir.run.accesses import ALL_KINDS
from nirls_ir.run.execution import TERMINATED, CannotRun, Execution
from nirls_ir.run.gotos import follow_gotos
from nirls_ir.run.handlers.dispatch import result_of
from nirls_ir.run.handlers.subgroups import publish
from nirls_ir.run.layout import VISIBLE_WRITES
from nirls_ir.run.loop_facts import LoopFacts, loop_facts
from nirls_ir.run.paths import Edge, Guide, join, leave
from nirls_ir.run.terms import Term, Vector

Poll = Callable[[], None]
"""Called every few milliseconds of work. It may raise, to cancel."""

ROUNDS_BY_DEPTH = (8, 4, 2, 1)
"""How often a loop is unrolled whose end depends on inputs, by the number of such loops around it."""
_MOST_FIXED_ROUNDS = 256
_GENERIC_ROUNDS = 2
_SPARE_STEPS = 20_000
_MOST_TERMS = 2_500_000
_DEEPEST_NESTING = MAX_NESTING + 1  # the function's own body is a level too
_FRAMES_PER_LEVEL = 6
_STEPS_BETWEEN_POLLS = 500


class _Exits(NamedTuple):
    loop: Loop
    facts: LoopFacts
    breaks: list[Edge]
    continues: list[Edge]


def execute(
    run: Execution,
    poll: Poll,
    guide: Guide | None = None,
    pinned: Collection[Def] = (),
    rounds: Sequence[int] = ROUNDS_BY_DEPTH,
) -> None:
    """Without a guide, loops are unrolled for a few `rounds` whatever the inputs. Raises CannotRun."""
    entry = run.shader.entrypoint
    if entry is None:
        raise CannotRun("it has no function with a body")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * _DEEPEST_NESTING))
    walk = _Walk(run, poll, guide, pinned, rounds)
    with np.errstate(all="ignore"):
        if preamble := run.shader.function_named("@preamble"):
            walk.call(preamble, [])
        values = walk.call(entry, [])
        join(run, walk.halts + leave(run, None))
        if VISIBLE_WRITES in run.layout.assumptions:
            publish(run, ALL_KINDS)
    if not entry.is_complete or not entry.name:
        computed = (each for each in entry.instrs if not isinstance(each, ir.LoadConst | ir.Deref))
        unused = (instr.dest for instr in computed if instr.can_eliminate)
        run.results = {
            ssa.name: values[ssa] for ssa in unused if ssa in values and not ssa.uses and values[ssa][0].index
        }


class _Walk:
    def __init__(
        self, run: Execution, poll: Poll, guide: Guide | None, pinned: Collection[Def], rounds: Sequence[int]
    ) -> None:
        self._run, self._terms = run, run.terms
        self._poll, self._guide, self._pinned, self._rounds = poll, guide, pinned, rounds
        self._facts = cache(loop_facts)
        self._first_term, self._next_poll = run.terms.count, 0
        self._depth = self._open_loops = 0
        self._block: Block | None = None
        self._loops: list[_Exits] = []
        self._returns: list[Edge] = []
        self.halts: list[Edge] = []

    def call(self, function: Function, arguments: list[Vector]) -> dict[Def, Vector]:
        run, guard, halts = self._run, self._run.guard, len(self.halts)
        if function.name and not function.has_sound_cfg and len(function.blocks) > 2:
            raise CannotRun("its control flow is cut short or broken; `nirls lint` shows where")
        outer = run.values, run.locals, run.arguments, self._returns, self._loops, self._block
        run.values, run.locals, run.arguments, self._returns, self._loops = {}, {}, arguments, [], []
        if any(block.jump and block.jump.targets for block in function.blocks):
            follow_gotos(run, function, self._guide, lambda block: self._walk([block]))
            self._block = None
        else:
            self._walk([*function.body, function.blocks[-1]])
        join(run, self._returns + leave(run, self._block), guard if len(self.halts) == halts else None)
        values = run.values
        run.values, run.locals, run.arguments, self._returns, self._loops, self._block = outer
        return values

    def _walk(self, nodes: list[CfNode]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            raise CannotRun(f"its calls, branches and loops nest more than {MAX_NESTING:,} deep")
        for node in nodes:
            if self._run.guard is self._terms.false:
                break
            if isinstance(node, Block):
                self._instructions(node)
            elif isinstance(node, If):
                self._if(node)
            else:
                self._loop(node)
        self._depth -= 1

    def _instructions(self, block: Block) -> None:
        run, self._block = self._run, block
        run.steps += 1
        run.blocks.append((block, run.guard))
        for instr in block.instrs:
            run.row, dest = instr.row, instr.dest
            run.steps += 1
            if run.steps > self._next_poll:
                self._check_limits()
            if dest is None:
                if isinstance(instr, ir.Jump):
                    self._jump(instr)
                    break
                if isinstance(instr, ir.Call):
                    self._call(instr)
                else:
                    result_of(run, instr)
                continue
            if not (result := result_of(run, instr)):
                continue
            if dest in self._pinned:
                result = run.named_value(dest, dest.bit_size, dest.num_components)
            if instr.reg_write:
                is_packed = not (isinstance(instr, ir.Alu) and instr.info.output_size)
                run.write_register(instr.reg_write, result, is_packed)
            else:
                run.values[dest] = result
            run.trace.append((instr, run.active if run.may_terminate else run.guard, result))

    def _check_limits(self) -> None:
        self._poll()
        self._next_poll = self._run.steps + _STEPS_BETWEEN_POLLS
        if self._terms.count - self._first_term > _MOST_TERMS or (not self._guide and self._effort > 10):
            raise CannotRun("it does more work than nirls can follow")

    @property
    def _effort(self) -> float:
        """1 where unrolling has cost a few times what the text alone would."""
        steps, terms = self._run.steps, self._terms.count - self._first_term
        return max(steps, terms) / (_SPARE_STEPS + 8 * len(self._run.shader.parsed.lines))

    def _call(self, call: ir.Call) -> None:
        run = self._run
        namesakes = sum(each.name == call.callee for each in run.shader.parsed.functions)
        callee = run.shader.function_named(call.callee)
        if callee is None or namesakes > 1 or call.is_indirect:
            raise CannotRun(f"the dump does not show which function `{call.callee}` is")
        self.call(callee, [run.read(src) for src in call.srcs])

    def _jump(self, jump: ir.Jump) -> None:
        if jump.targets:
            return
        if jump.op == "break" and self._loops:
            self._loops[-1].breaks.extend(leave(self._run, self._block, self._loops[-1].facts.live_out))
        elif jump.op == "continue" and self._loops:
            self._loops[-1].continues.extend(leave(self._run, self._block))
        else:
            (self.halts if jump.op == "halt" else self._returns).extend(leave(self._run, self._block))
        self._run.guard = self._terms.false

    def _if(self, node: If) -> None:
        run, terms = self._run, self._terms
        run.row = node.row
        guard, condition = run.guard, run.condition(run.read(node.condition, 1)[0])
        condition = self._guide.settled(condition) if self._guide else condition
        memory, edges, is_whole = run.memory.snapshot(), [], True
        for side, nodes in ((condition, node.then_list), (terms.negation(condition), node.else_list)):
            run.guard = entered = terms.both(guard, side)
            if entered is terms.false or (self._guide and not self._guide.is_reached(entered)):
                continue
            run.memory.restore(memory)
            self._walk(nodes)
            is_whole &= run.guard is entered
            edges += leave(run, self._block)
        join(run, edges, guard if is_whole else None, condition)

    def _loop(self, loop: Loop) -> None:
        run, terms = self._run, self._terms
        entered, escapes, open_loops = run.guard, len(self._returns) + len(self.halts), self._open_loops
        allowed = self._rounds[min(open_loops, len(self._rounds) - 1)]
        exits, (edge,) = _Exits(loop, self._facts(loop), [], []), leave(run, self._block)
        self._loops.append(exits)
        join(run, [edge])
        open_rounds = generic_rounds = 0
        for rounds in count(1):
            previous, edge = edge, self._round(exits)
            if run.guard is terms.false:
                break
            if edge.guard is not previous.guard:
                open_rounds += 1
                self._open_loops = open_loops + 1
            if edge == previous or exits.facts.has_fixed_path:
                run.endless = terms.either(run.endless, run.active)
                break
            if self._guide:
                if not self._guide.goes_on(run.active, entered, rounds, loop):
                    break
            elif generic_rounds == _GENERIC_ROUNDS:
                run.left_in_loops.update(*edge.values.values())
                for region, cells in edge.memory.items():
                    if cells is not previous.memory.get(region):
                        run.left_in_loops.update(cells.values())
                break
            elif generic_rounds:
                generic_rounds += 1
            elif open_rounds >= allowed or rounds >= _MOST_FIXED_ROUNDS or self._effort > 1:
                generic_rounds = 1
                self._hide_counters(previous, edge)
        if run.guard is not terms.false:
            run.overrun, run.overrun_row = terms.either(run.overrun, run.active), loop.row
            # What a terminated invocation has done so far still counts.
            run.guard = terms.both(run.guard, run.flag(TERMINATED))
            exits.breaks.extend(leave(run, self._block))
        self._loops.pop()
        self._open_loops = open_loops
        join(run, exits.breaks, entered if escapes == len(self._returns) + len(self.halts) else None)

    def _round(self, exits: _Exits) -> Edge:
        """Run a loop's body once, and give the state at the start of the next round."""
        edges: list[Edge] = []
        for nodes in filter(None, (exits.loop.body, exits.loop.continue_list)):
            self._walk(nodes)
            edges = exits.continues + leave(self._run, self._block)
            exits.continues.clear()
            join(self._run, edges)
        carried = {ssa: self._run.values[ssa] for ssa in (edges[0].values if edges else ())}
        return Edge(self._run.guard, self._run.memory.snapshot(), carried)

    def _hide_counters(self, previous: Edge, edge: Edge) -> None:
        """So that the next rounds stand for any: folding would hide the constants that they are tested by."""
        run = self._run

        def hidden(term: Term, earlier: Term | None) -> Term:
            is_counter = term.value is not None and term is not earlier
            return self._terms.make("opaque", term.bit_size, (term,)) if is_counter else term

        for ssa, vector in edge.values.items():
            run.values[ssa] = tuple(map(hidden, vector, previous.values.get(ssa, vector)))
        for region, cells in edge.memory.items():
            if (old := previous.memory.get(region, {})) is not cells:
                run.memory.cells[region] = {key: hidden(term, old.get(key)) for key, term in cells.items()}
