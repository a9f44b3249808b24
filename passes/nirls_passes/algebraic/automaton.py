"""Narrows thousands of rules to the few whose opcodes fit an instruction.

An item is a subexpression of some rule, cut down to its opcodes. An instruction's state is the set of
items that it fits, and follows from its opcode and the states of its sources. Mesa tabulates all
transitions when it is built; here each is worked out when it is first met.
"""

from collections import defaultdict
from collections.abc import Sequence

from nirls_ir.memo import Memo
from nirls_ir.model.instrs import Alu
from nirls_passes.algebraic.expressions import Constant, Expression, Value, search_opcode

State = frozenset[int]

_ANYTHING, _CONSTANT = 0, 1
OTHER_STATE: State = frozenset((_ANYTHING,))
CONSTANT_STATE: State = frozenset((_ANYTHING, _CONSTANT))


class Automaton:
    def __init__(self, searches: Sequence[Expression]) -> None:
        self._items: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)  # by opcode and sources
        self._item_count = 2
        self._searches: dict[int, list[int]] = defaultdict(list)
        for position, search in enumerate(searches):
            self._searches[self._item(search)].append(position)
        self._transitions = Memo(self._transition)
        self.candidates = Memo(self._candidates)
        """For a state, the positions of the search expressions that may match, in order."""

    def state(self, alu: Alu, sources: tuple[State, ...]) -> State:
        return self._transitions[alu.op, alu.info.is_commutative, sources]

    def _item(self, node: Value) -> int:
        if not isinstance(node, Expression):
            return _CONSTANT if isinstance(node, Constant) or node.is_constant else _ANYTHING
        sources = tuple(map(self._item, node.sources))
        self._item_count += 1
        return self._items[search_opcode(node.opcode)].setdefault(sources, self._item_count)

    def _transition(self, key: tuple[str, bool, tuple[State, ...]]) -> State:
        op, is_commutative, sources = key
        orders = [sources, (sources[1], sources[0], *sources[2:])] if is_commutative else [sources]
        return OTHER_STATE.union(
            item
            for order in orders
            for wanted, item in self._items[search_opcode(op)].items()
            if all(map(frozenset.__contains__, order, wanted))
        )

    def _candidates(self, state: State) -> list[int]:
        return sorted(position for item in state for position in self._searches.get(item, ()))
