"""Which blocks the inputs have reached, and whether a change lies in one that they have not."""

from nirls_ir.model.control_flow import Block
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Execution
from nirls_ir.run.terms import Term


class Coverage:
    def __init__(self, runs: tuple[Execution, Execution], rewritten: set[Term]) -> None:
        self._runs = runs
        self._open = {guard for run in runs for _, guard in run.blocks}
        self._changes: dict[Term, tuple[int, set[Term]]] = {}
        for run in runs:
            for instr, guard, result in run.trace:
                for term in rewritten.intersection(result):
                    self._changes.setdefault(term, (instr.row, set()))[1].add(guard)

    def add(self, evaluation: Evaluation) -> None:
        evaluation.evaluate(self._open)
        self._open = {guard for guard in self._open if not evaluation.bits(guard).any()}

    def unreached_row(self) -> int | None:
        """Of a rewritten instruction that no input has run, in any round of a loop."""
        reached = {row for row, guards in self._changes.values() if not guards <= self._open}
        return min({row for row, _ in self._changes.values()} - reached, default=None)

    def blocks(self) -> tuple[int, int]:
        """How many were reached, and how many there are. The end block holds nothing."""
        entered = [each for run in self._runs for each in run.blocks]
        blocks: set[Block] = {
            each
            for function in {block.function for block, _ in entered}
            for each in function.blocks[:-1] or function.blocks
        }
        return len(blocks & {block for block, guard in entered if guard not in self._open}), len(blocks)
