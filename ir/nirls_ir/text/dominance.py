"""The dominator tree of a control-flow graph whose entry is block 0."""

from collections.abc import Sequence
from itertools import islice

from nirls_ir.memo import lazy

Graph = Sequence[Sequence[int]]


class Dominance:
    """As in Mesa, every block dominates one that cannot be reached."""

    def __init__(self, predecessors: Graph, order: Sequence[int] | None = None) -> None:
        """`order` is a reverse post-order. Structured control flow needs none: its text stands in one."""
        self.parents = _immediate_dominators(predecessors, order)  # of the reachable blocks, in that order

    def is_reachable(self, block: int) -> bool:
        return block in self.parents

    def dominates(self, above: int, below: int) -> bool:
        if below not in self.parents or above not in self.parents:
            return below not in self.parents
        starts, stops = self._subtrees
        return starts[above] <= starts[below] < stops[above]

    @lazy
    def preorder(self) -> list[tuple[int, int]]:
        """Each reachable block, with its depth."""
        depths = {0: -1}
        for block, parent in self.parents.items():
            depths[block] = depths[parent] + 1
        return [(block, depths[block]) for block in sorted(depths, key=self._subtrees[0].__getitem__)]

    @lazy
    def _subtrees(self) -> tuple[dict[int, int], dict[int, int]]:
        """Where each block's descendants start and stop in the preorder."""
        sizes = dict.fromkeys(self.parents, 1)
        for block, parent in reversed(self.parents.items()):
            sizes[parent] += sizes[block]
        starts, stops = {0: 0}, {0: 1}
        for block, parent in islice(self.parents.items(), 1, None):
            starts[block] = start = stops[parent]
            stops[block], stops[parent] = start + 1, start + sizes[block]
        return starts, stops


def postorder(successors: Graph) -> list[int]:
    order, seen, path = [], {0}, [(0, iter(successors[0]))]
    while path:
        for block in path[-1][1]:
            if block not in seen:
                seen.add(block)
                path.append((block, iter(successors[block])))
                break
        else:
            order.append(path.pop()[0])
    return order


def _immediate_dominators(predecessors: Graph, order: Sequence[int] | None) -> dict[int, int]:
    """The algorithm of Cooper, Harvey and Kennedy. One round is enough for structured control flow."""
    blocks = order or range(len(predecessors))
    rank = {block: at for at, block in enumerate(order)} if order else blocks
    parents = {0: 0}
    while True:
        before = parents.copy()
        for block in blocks[1:]:
            common = None
            # From the last predecessor up, so that many breaks from one loop climb the tree only once.
            for other in reversed(predecessors[block]):
                if other in parents:
                    common = other if common is None else common
                    while other != common:
                        if rank[other] > rank[common]:
                            other = parents[other]
                        else:
                            common = parents[common]
            if common is not None:
                parents[block] = common
        if not order or parents == before:
            return parents
