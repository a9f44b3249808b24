"""A dump as a list of items that refer to each other by position, so that no name is left."""

from collections.abc import Callable, Iterator
from functools import cached_property

from nirls_ir.compare.essence import essences, kind
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_shader import ParsedShader

Scope = int
"""The number of a function, or `GLOBAL`."""
GLOBAL = -1


class Listing:
    """An item is a line that says something. Each list has one entry for each."""

    def __init__(self, shader: ParsedShader) -> None:
        self.shader = shader
        said = essences(shader.lines)
        self.rows = [row for row, each in enumerate(said) if each]
        self.nodes = [shader.lines.templates[row].node for row in self.rows]  # right in all but value names
        self.essences = [said[row] for row in self.rows]
        # The item that defines each name used. A name that nothing defines has a negative number.
        self.sources: list[tuple[int, ...]] = []
        self.names: dict[Scope, dict[str, int]] = {
            scope: {} for scope in range(GLOBAL, len(shader.functions))
        }
        self._undefined = 0
        self._resolve_names()

    def __len__(self) -> int:
        return len(self.rows)

    def line(self, item: int) -> Line:
        return self.shader.lines[self.rows[item]]

    @cached_property
    def kinds(self) -> list[str]:
        return self._for_each_form(kind)

    @cached_property
    def scopes(self) -> list[Scope]:
        by_row = [GLOBAL] * len(self.shader.lines)
        for scope, function in enumerate(self.shader.functions):
            by_row[function.rows.start : function.rows.stop] = [scope] * len(function.rows)
        return [by_row[row] for row in self.rows]

    @cached_property
    def computations(self) -> list[int]:
        """For each item, a hash of all that goes into it. What comes round a loop is left out."""
        hashes: list[int] = []
        for at, (said, sources) in enumerate(zip(self.essences, self.sources, strict=True)):
            hashes.append(hash((said, *[hashes[source] for source in sources if 0 <= source < at])))
        return hashes

    @cached_property
    def uses(self) -> list[list[tuple[int, int]]]:
        """For each item, its users, each with the place of this item among its sources."""
        uses: list[list[tuple[int, int]]] = [[] for _ in self.rows]
        for user, sources in enumerate(self.sources):
            for slot, source in enumerate(sources):
                if source >= 0:
                    uses[source].append((user, slot))
        return uses

    @cached_property
    def divergences(self) -> list[str]:
        """`con`, `div` or nothing. Mesa prints them only while its analysis is up to date."""
        return self._for_each_form(_divergence)

    def _for_each_form(self, describe: Callable[[n.Node], str]) -> list[str]:
        templates = self.shader.lines.templates
        known = {template: describe(template.node) for template in set(templates)}
        return [known[templates[row]] for row in self.rows]

    def _resolve_names(self) -> None:
        lines = self.shader.lines
        defined = [
            node.name if type(node) is n.Label else lines.defines[row]
            for row, node in zip(self.rows, self.nodes, strict=True)
        ]
        for at, (scope, name) in enumerate(zip(self.scopes, defined, strict=True)):
            if name:
                self.names[scope].setdefault(name, at)
        for at, (scope, name, row) in enumerate(zip(self.scopes, defined, self.rows, strict=True)):
            names = self.names[scope]
            used = (
                tuple(_used_names(lines[row], names))
                if type(self.nodes[at]) in _NAMING_MORE
                else lines.uses(row)
            )
            if name and names[name] != at:  # defining a name again is not the same as defining a new one
                used = (*used, name)
            try:
                self.sources.append(tuple(map(names.__getitem__, used)))
            except KeyError:
                self.sources.append(tuple([self._look_further(names, each) for each in used]))

    def _look_further(self, names: dict[str, int], name: str) -> int:
        found = names.get(name, self.names[GLOBAL].get(name))
        if found is None:
            self._undefined += 1
            found = names[name] = -self._undefined
        return found


_NAMING_MORE = (n.Phi, n.Jump, n.ParallelCopy)


def _used_names(line: Line, names: dict[str, int]) -> Iterator[str]:
    node = line.template.node
    if isinstance(node, n.Phi):
        # The order in which a phi lists its sources means nothing.
        for block, name in sorted(
            zip(node.blocks, line.uses, strict=False), key=lambda by: names.get(by[0], -1)
        ):
            yield from (block, name)
        yield from line.uses[len(node.blocks) :]
        return
    yield from line.uses
    if isinstance(node, n.Jump):
        yield from node.targets
    elif isinstance(node := line.node, n.ParallelCopy):
        yield from (dest.name for dest, _ in node.copies if isinstance(dest, n.Def))


def _divergence(node: n.Node) -> str:
    return getattr(getattr(node, "dest", node), "divergence", "")
