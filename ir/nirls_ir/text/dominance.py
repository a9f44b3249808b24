"""The dominator tree of a control-flow graph whose entry is block 0."""

from collections.abc import Sequence

Graph = Sequence[Sequence[int]]


class Dominance:
    """As in Mesa, every block dominates one that cannot be reached."""

    def __init__(self, successors: Graph, predecessors: Graph) -> None:
        self.parents = _immediate_dominators(successors, predecessors)
        children: dict[int, list[int]] = {block: [] for block in self.parents}
        for block in sorted(self.parents, reverse=True):
            if block:
                children[self.parents[block]].append(block)
        self.preorder: list[tuple[int, int]] = []  # each reachable block, with its depth
        pending = [(0, 0)]
        while pending:
            block, depth = pending.pop()
            self.preorder.append((block, depth))
            pending += [(child, depth + 1) for child in children[block]]
        self._entered = {block: at for at, (block, _) in enumerate(self.preorder)}
        self._subtree_size = dict.fromkeys(self.parents, 1)
        for block, _ in reversed(self.preorder[1:]):
            self._subtree_size[self.parents[block]] += self._subtree_size[block]

    def is_reachable(self, block: int) -> bool:
        return block in self.parents

    def dominates(self, above: int, below: int) -> bool:
        if below not in self.parents or above not in self.parents:
            return below not in self.parents
        return 0 <= self._entered[below] - self._entered[above] < self._subtree_size[above]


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


def _immediate_dominators(successors: Graph, predecessors: Graph) -> dict[int, int]:
    """The iterative algorithm of Cooper, Harvey and Kennedy."""
    order = postorder(successors)
    rank = {block: at for at, block in enumerate(order)}
    parents = {0: 0}
    changed = True
    while changed:
        changed = False
        for block in reversed(order[:-1]):
            # From the last predecessor up, so that many breaks from one loop climb the tree only once.
            common, *others = [pred for pred in reversed(predecessors[block]) if pred in parents]
            for other in others:
                while other != common:
                    if rank[other] < rank[common]:
                        other = parents[other]
                    else:
                        common = parents[common]
            if parents.get(block) != common:
                parents[block] = common
                changed = True
    return parents
