"""A dump as a list of items that refer to each other by position, so that no name is left."""

from collections.abc import Hashable
from functools import cached_property

from nirls_ir.analysis.value_numbering import operands, operation, value_numbers
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Function
from nirls_ir.text.normal_form import normal_line
from nirls_ir.text.parsed_shader import ParsedShader


class Listing:
    """An item is a line that says something. Each list has one entry for each."""

    def __init__(self, parsed: ParsedShader) -> None:
        self.parsed = parsed
        self.shader = read_shader(parsed)
        self.rows: list[int] = []
        self.instrs: list[ir.Instr | If | None] = []
        self.kinds: list[str] = []  # an opcode, or the sort of any other line
        self.operations: list[Hashable] = []
        self.divergences: list[bool | None] = []  # Mesa prints them only while its analysis is up to date
        self._add_items()
        self.item_at = {row: item for item, row in enumerate(self.rows)}
        # The item that defines each name. A name that nothing defines gets a negative number.
        self.names: dict[Function | None, dict[str, int]] = {None: {}}
        self.sources: list[tuple[int, ...]] = [()] * len(self.rows)
        self._resolve_names()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def functions(self) -> list[Function | None]:
        at_row = {row: function for function in self.shader.functions for row in function.rows}
        return list(map(at_row.get, self.rows))

    def num_components(self, item: int) -> int:
        instr = self.instrs[item]
        return instr.dest.num_components if isinstance(instr, ir.Instr) and instr.dest else 0

    @cached_property
    def value_numbers(self) -> list[Hashable]:
        pairs = list(zip(self.instrs, self.operations, strict=True))
        numbers = value_numbers({instr: each for instr, each in pairs if instr})
        return [numbers[instr] if instr else each for instr, each in pairs]

    @cached_property
    def uses(self) -> list[list[tuple[int, int]]]:
        """For each item, its users, each with the place of this item among its sources."""
        uses: list[list[tuple[int, int]]] = [[] for _ in self.rows]
        for user, sources in enumerate(self.sources):
            for slot, source in enumerate(sources):
                if source >= 0:
                    uses[source].append((user, slot))
        return uses

    def _add_items(self) -> None:
        by_row = {row: instr for each in self.shader.functions for row, instr in each.by_row.items()}
        for row in range(len(self.parsed.lines)):
            instr = by_row.get(row)
            if isinstance(instr, ir.Instr) and not isinstance(instr, ir.Unknown):
                kind, said = instr.op, operation(instr)
                divergent = instr.dest.divergent if instr.dest else None
            elif line := normal_line(self.parsed.lines[row]):
                kind, said, divergent = line.kind, (line.kind, line.words), line.divergent
            else:
                continue
            self.rows.append(row)
            self.instrs.append(instr)
            self.kinds.append(kind)
            self.operations.append(said)
            self.divergences.append(divergent)

    def _resolve_names(self) -> None:
        item_at, undefined = self.item_at, 0
        shared = self.names[None]
        shared.update((f"&{name}", item_at[var.row or 0]) for name, var in self.shader.variables.items())
        for function in self.shader.functions:
            names = self.names[function] = {}
            for name, row in _definitions(function):
                if (first := names.setdefault(name, item_at[row])) != item_at[row]:
                    self.sources[item_at[row]] = (first,)  # defining a name again is not defining a new one
            for row, instr in function.by_row.items():
                sources = []
                for name in _names_used(instr, names):
                    if (item := names.get(name)) is None and (item := shared.get(name)) is None:
                        item = names[name] = undefined = undefined - 1
                    sources.append(item)
                self.sources[item_at[row]] += tuple(sources)


def _definitions(function: Function) -> list[tuple[str, int]]:
    return [
        *[(f"&{name}", var.row or 0) for name, var in function.locals.items()],
        *[(block.name, block.rows.start) for block in function.blocks if block.name],
        *[(each.dest.name, each.row) for each in function.instrs if each.dest and not each.reg_write],
    ]


def _names_used(instr: ir.Instr | If, names: dict[str, int]) -> list[str]:
    used = [src.ssa.name for src in operands(instr)]
    match instr:
        case ir.Alu() if not instr.reg_write:  # the commonest
            pass
        case ir.Phi():  # the order in which it lists its sources means nothing
            pairs = zip([block.name or "" for block in instr.preds], used, strict=False)
            return [name for pair in sorted(pairs, key=lambda pair: names.get(pair[0], -1)) for name in pair]
        case ir.Instr(reg_write=write) if write:
            used.append(write.register.name)
        case ir.Deref(var=var) if var:
            used.append(f"&{var.name}")
        case ir.Jump():
            used += [block.name or "" for block in instr.targets]
        case ir.ParallelCopy():
            used += [copy.dest.name for copy in instr.copies if isinstance(copy.dest, Def)]
    return used
