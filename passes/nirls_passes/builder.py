"""What a rewrite emits through. It hands out fresh names, and turns instructions into edits of rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

from nirls_ir.constants import inline_text
from nirls_ir.diagnostics import Edit
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.printing import Printer
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_ir.validate.alu import FAMILY_OF_CONTROL
from nirls_passes.operation import Operation, operation_of
from nirls_passes.predicates import written_register

_MESA_19_SPELLING = {"mov": "imov", "fneu": "fne", "fneu32": "fne32"}
_MESA_19_ONLY = frozenset(("fmov", *_MESA_19_SPELLING.values()))


class Builder:
    """For one function. `row` is the instruction at hand: new ones go above it."""

    def __init__(self, shader: ParsedShader, function: ParsedFunction, opinfo: OpInfo) -> None:
        self.shader = shader
        self.function = function
        self.opinfo = opinfo
        self.row = function.rows.start
        self._printer = Printer(shader, function)
        self._above: dict[int, list[str]] = defaultdict(list)
        self._instead: dict[int, list[str]] = {}
        self._below: dict[int, list[str]] = defaultdict(list)
        self._closing: dict[int, list[str]] = {}

    # ---- Reading

    def def_info(self, name: str) -> DefInfo | None:
        """As it was before the pass."""
        return self.shader.def_info(self.function, name)

    def operation(self, row: int | None = None) -> Operation:
        """At a row, or else the one at hand. It refuses if the signature or the size is unknown."""
        row = self.row if row is None else row
        node = self.shader.lines[row].node
        operation = operation_of(node, self.opinfo, written_register(self.shader, row))
        if operation is None:
            op = getattr(node, "op", "")
            is_known = self.opinfo.opcode(op) is not None
            raise self.refusal(
                f"the sources do not fit `{op}`" if is_known else f"no op-info table has `{op}`"
            )
        if not operation.bit_size:
            raise self.refusal(f"the size of {operation.node.dest.name} is not declared in this text")
        return operation

    def refusal(self, reason: str) -> Refusal:
        return Refusal(reason, self.row)

    # ---- Emitting

    def alu(
        self, op: str, bit_size: int, num_components: int, *sources: n.Source, like: n.Alu | None = None
    ) -> n.Source:
        """`like` lends its exactness, float controls and flags."""
        node = self._alu(self._fresh(bit_size, num_components, self._divergence(sources)), op, sources, like)
        self._above[self.row].append(self._printer.new_line(node, self.row))
        return n.Source(node.dest.name)

    def constant(self, bit_size: int, values: tuple[int, ...], base: str) -> n.Source:
        """`base` is the type in which it is used: float, int, uint or bool."""
        node = n.Constant(self._fresh(bit_size, len(values), "con"), values)
        self._above[self.row].append(self._printer.new_line(node, self.row, base))
        inline = tuple(inline_text(value, bit_size, base) for value in values)
        return n.Source(node.dest.name, inline=inline if self._printer.prints_inline_constants else None)

    def alu_at_end_of(
        self, label: str, op: str, bit_size: int, num_components: int, source: n.Source
    ) -> n.Source:
        """In another block, before any jump."""
        block, lines = self.function.block_named(label), self.shader.lines
        if block is None:
            raise self.refusal(f"{source.name} must be converted in {label}, which is not in this text")
        node = self._alu(
            self._fresh(bit_size, num_components, self._divergence([source])), op, (source,), None
        )
        if block.jump is not None:
            self._above[block.jump].append(self._printer.new_line(node, block.jump))
            return n.Source(node.dest.name)
        last = next(row for row in reversed(block.rows) if _can_precede_instruction(lines[row].template.node))
        if isinstance(lines[last].template.node, n.Label):
            opening, self._closing[last] = self._printer.opened_block(last)
            self._instead[last] = [opening]
        self._below[last].append(self._printer.new_line(node, last))
        return n.Source(node.dest.name)

    def finish(
        self, op: str, *sources: n.Source, like: n.Alu | None = None, dest: n.Dest | None = None
    ) -> None:
        """Replace the ALU instruction at hand. Its name stays, so its users need no edit."""
        old = self.shader.lines[self.row].node
        assert isinstance(old, n.Alu)
        self.replace(self._alu(dest or old.dest, op, sources, like))

    def replace(self, node: n.Instruction | n.If) -> None:
        """By another of the same kind."""
        self.replace_code(self.code_of(node))

    def code_of(self, node: n.Instruction | n.If) -> str:
        """The text that `replace` would write."""
        return self._printer.rewritten(self.row, node)

    def replace_code(self, code: str) -> None:
        self._instead[self.row] = [code]

    def remove(self) -> None:
        self._instead[self.row] = []

    def edits(self) -> Iterator[Edit]:
        for row in sorted({*self._above, *self._instead, *self._below}):
            old = self.shader.lines[row].text
            new = [
                *self._above[row],
                *self._instead.get(row, [old]),
                *self._below[row],
                *self._closing.get(row, ()),
            ]
            if new != [old]:
                yield Edit(row, tuple(new))

    # ---- Details

    def _alu(self, dest: n.Dest, op: str, sources: tuple[n.Source, ...], like: n.Alu | None) -> n.Alu:
        if op in _MESA_19_SPELLING and self._is_mesa_19:
            op = _MESA_19_SPELLING[op]
        opcode = self.opinfo.opcode(op)
        if opcode is None:
            raise self.refusal(f"it needs `{op}`, which this release of Mesa does not have")
        if like is None:
            return n.Alu(dest, op, sources)
        allowed = opcode.float_controls
        controls = (
            each for each in like.controls if allowed is None or FAMILY_OF_CONTROL.get(each, each) in allowed
        )
        return n.Alu(dest, op, sources, like.exact, like.flags, tuple(controls))

    @cached_property
    def _is_mesa_19(self) -> bool:
        if self.opinfo.pinned:
            return self.opinfo.opcode("mov") is None
        return any(
            getattr(template.node, "op", None) in _MESA_19_ONLY
            for template in set(self.shader.lines.templates)
        )

    def _fresh(self, bit_size: int, num_components: int, divergence: str) -> n.Def:
        name = f"{'ssa_' if self.shader.is_old_dialect else '%'}{next(self._numbers)}"
        return n.Def(name, bit_size, num_components, divergence if self._marks_divergence else "")

    @cached_property
    def _numbers(self) -> Iterator[int]:
        """Past those that are only used too: a fragment does not show every definition."""
        lines = self.shader.lines
        names = {
            name for row in self.function.rows for name in lines.uses(row)
        } | self.function.definitions.keys()
        digits = (name.lstrip("%sa_") for name in names if name[0] in "%s")
        return count(
            1 + max((int(each) for each in digits if each.isdecimal() and len(each) < 20), default=-1)
        )

    @cached_property
    def _marks_divergence(self) -> bool:
        return any(map(self._divergence_at, self.function.rows))

    def _divergence_at(self, row: int | None) -> str:
        dest = None if row is None else getattr(self.shader.lines.templates[row].node, "dest", None)
        return dest.divergence if isinstance(dest, n.Def) else ""

    def _divergence(self, sources: Iterable[n.Source]) -> str:
        """That of the instruction at hand, or failing that, convergent only if all the sources are."""
        marks = (self._divergence_at(self.function.definitions.get(source.name)) for source in sources)
        return self._divergence_at(self.row) or ("con" if all(mark == "con" for mark in marks) else "div")


def _can_precede_instruction(node: n.Node) -> bool:
    return isinstance(node, (n.Instruction, n.Label)) or (isinstance(node, n.Edges) and node.succs is None)
