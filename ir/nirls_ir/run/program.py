"""A shader with each instruction turned into a step, so that it can be run many times."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from nirls_ir.opinfo.signatures import OpInfo, for_dialect
from nirls_ir.run.booleans import condition_check
from nirls_ir.run.channels import UNDEFINED, UNKNOWN, mask
from nirls_ir.run.invocation import Ending, Invocation, Region, Role, Step, Stop, Values, Vector
from nirls_ir.run.scope import Adapter, Reader, Scope, Unit, Unmodelled
from nirls_ir.run.steps.alu import alu_step
from nirls_ir.run.steps.intrinsics import has_side_effects, intrinsic_step, opaque_step
from nirls_ir.run.steps.registers import into_old_register, simultaneous_copies
from nirls_ir.run.steps.textures import texture_step
from nirls_ir.run.steps.variables import declared_region, deref_step
from nirls_ir.run.world import Port
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import LineTemplate
from nirls_ir.text.parsed_function import ParsedBlock, ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.tidy.dead_code import is_removable, unneeded_rows


class CannotRun(Exception):
    """The dump has no function whose control flow is known. The message says why."""


class Operation(NamedTuple):
    """An instruction, ready to run."""

    row: int
    target: str
    """The value that takes the result; empty if there is none, or if the step writes a register itself."""
    step: Step | n.Call
    uses: tuple[str, ...]


class Segment(NamedTuple):
    """A block, ready to run."""

    block: ParsedBlock
    phis: dict[int, Step]
    """What the phis do on arrival from each predecessor."""
    phi_names: dict[int, str]
    """By row."""
    operations: list[Operation]
    condition: Reader | None
    halts: bool


class Routine:
    """A function, ready to run."""

    def __init__(self, unit: Unit, function: ParsedFunction) -> None:
        self.function = function
        self.scope = scope = Scope(unit, function)
        self.unmodelled: dict[int, str] = {}
        """For each row whose result or effect is unknown, the reason."""
        self.locals: list[Region] = [
            declared_region(unit, row, node)
            for row, node in scope.nodes.items()
            if isinstance(node, n.Variable)
        ]
        self.segments = [self._segment(block) for block in function.blocks]

    def _segment(self, block: ParsedBlock) -> Segment:
        nodes = {row: self.scope.nodes[row] for row in block.rows if row in self.scope.nodes}
        phis = {
            row: node
            for row, node in nodes.items()
            if isinstance(node, n.Phi) and node.dest.name in self.scope.shapes
        }
        operations = []
        for row, node in nodes.items():
            if check := condition_check(self.scope, row, node):
                operations.append(Operation(row, "", check, ()))
            if operation := self._operation(row, node):
                operations.append(operation)
        last = nodes.get(block.jump if block.jump is not None else block.branch or -1)
        condition = None
        if len(block.succs) > 1 and isinstance(last, n.If | n.Jump):
            try:
                condition = self.scope.reader(last.sources[0])
            except Unmodelled:
                condition = _unknown_condition
        arrivals = {pred: self._phi_step(list(phis.values()), pred) for pred in block.preds} if phis else {}
        halts = isinstance(last, n.Jump) and last.op == "halt"
        names = {row: phi.dest.name for row, phi in phis.items()}
        return Segment(block, arrivals, names, operations, condition, halts)

    def _phi_step(self, phis: list[n.Phi], predecessor: int) -> Step:
        name = self.function.blocks[predecessor].name
        absent = n.Source("")
        return simultaneous_copies(
            self.scope,
            [
                (phi.dest, dict(zip(phi.blocks, phi.sources, strict=True)).get(name or "", absent))
                for phi in phis
            ],
        )

    def _operation(self, row: int, node: n.Node) -> Operation | None:
        if isinstance(node, n.Phi | n.Jump) or not isinstance(node, n.Instruction | n.Broken):
            return None
        dest, self.scope.row, uses = node.dest, row, self.function.lines.uses(row)
        if isinstance(node, n.Call):
            return Operation(row, "", node, uses)
        target = dest.name if dest and dest.name in self.scope.shapes else ""
        try:
            step = _step(self.scope, row, node)
            if isinstance(dest, n.Register):
                target, step = "", into_old_register(self.scope, dest, step)
        except Unmodelled as error:
            subject = f"`{op}`" if (op := getattr(node, "op", None)) else "this line"
            self.unmodelled[row] = reason = f"{subject} {error}"
            step = self._fallback(row, node, reason)
        return Operation(row, target, step, uses)

    def _fallback(self, row: int, node: n.Instruction | n.Broken, reason: str) -> Step:
        """An unknown result. If there may be an effect too, it is recorded, or else it ends the run."""
        shape = self.scope.shapes.get(node.dest.name) if node.dest else None
        result = shape.filled(UNKNOWN) if shape else ()
        if isinstance(node, n.Intrinsic) and has_side_effects(self.scope, node):
            try:
                if reason.endswith("is not modelled"):
                    return opaque_step(self.scope, row, node, result)
            except Unmodelled:
                pass
        elif node.dest:
            return lambda _run, _values: result

        def stop(_run: Invocation, _values: Values) -> Vector:
            raise Stop(Ending.UNKNOWN, reason)

        return stop


def _unknown_condition(_: Values) -> Vector:
    return (UNKNOWN,)


def _step(scope: Scope, row: int, node: n.Instruction | n.Broken) -> Step:
    match node:
        case n.Alu():
            return alu_step(scope, row, node)
        case n.Intrinsic():
            return intrinsic_step(scope, row, node)
        case n.Deref():
            return deref_step(scope, node)
        case n.Texture():
            return texture_step(scope, node)
        case n.ParallelCopy():
            return simultaneous_copies(scope, list(node.copies))
        case n.Constant() | n.Undefined():
            channels = fixed_channels(scope, node)
            return lambda _run, _values: channels
    raise Unmodelled("cannot be read")


def fixed_channels(scope: Scope, node: n.Constant | n.Undefined) -> Vector:
    shape = scope.result_shape(node)
    if isinstance(node, n.Undefined):
        return shape.filled(UNDEFINED)
    if len(node.values) != shape.num_components:
        raise Unmodelled("has the wrong number of channels")
    return tuple([word & mask(shape.bit_size) for word in node.values])


class Program:
    def __init__(
        self, shader: ParsedShader, opinfo: OpInfo | None = None, adapter: Adapter | None = None
    ) -> None:
        """Raises CannotRun if the entry point's control flow is not known."""
        self.shader = shader
        self.unit = Unit(shader, opinfo or for_dialect(shader.is_old_dialect), adapter)
        for row in shader.globals.values():
            if isinstance(node := shader.lines[row].node, n.Variable):
                declared_region(self.unit, row, node)
        entry = _entry_point(shader)
        if not _has_known_flow(entry):
            raise CannotRun("its control flow is cut short or broken; `nirls lint` shows where")
        self.entry = Routine(self.unit, entry)
        self.routines = {entry.name: self.entry}
        # A call does not say which of several functions of one name it means.
        namesakes = Counter(function.name for function in shader.functions)
        functions = {each.name: each for each in shader.functions if namesakes[each.name] == 1}
        pending = [self.entry]
        while pending:
            for node in pending.pop().scope.nodes.values():
                if isinstance(node, n.Call) and node.callee not in self.routines:
                    callee = functions.get(node.callee)
                    if callee and _has_known_flow(callee):
                        self.routines[node.callee] = Routine(self.unit, callee)
                        pending.append(self.routines[node.callee])

    def routine_at(self, row: int) -> Routine:
        function = self.shader.function_at(row)
        return self.routines[function.name] if function else self.entry

    @cached_property
    def size(self) -> int:
        """The number of instructions that a run can reach."""
        return sum(
            len(segment.operations) + 1 for routine in self.routines.values() for segment in routine.segments
        )

    @cached_property
    def live_rows(self) -> set[int]:
        """Those that an effect or a branch may depend on. A pass leaves what it replaced in the text."""
        return self._rows_without_unneeded(lambda template: is_removable(template, self.unit.opinfo))

    def _rows_without_unneeded(self, may_go: Callable[[LineTemplate], bool]) -> set[int]:
        functions = [routine.function for routine in self.routines.values()]
        return set().union(*(set(each.rows) - unneeded_rows(each, may_go) for each in functions))

    def accesses(self, live_only: bool = False) -> Counter[Port]:
        """How many instructions use each port."""
        rows = self.live_rows if live_only else self._rows_without_unneeded(_is_deref)
        return Counter(port for row, port in self.unit.accesses if row in rows)

    @cached_property
    def declared_ports(self) -> set[Port]:
        return {region.port for region in self.unit.regions.values() if region.role is not Role.LOCAL}

    @cached_property
    def unmodelled(self) -> dict[int, str]:
        return {
            row: reason for routine in self.routines.values() for row, reason in routine.unmodelled.items()
        }


def _is_deref(template: LineTemplate) -> bool:
    return isinstance(template.node, n.Deref)


def _has_known_flow(function: ParsedFunction) -> bool:
    """A few lines without any control flow can be run too, though they have no `impl` or label."""
    return function.has_sound_cfg or (
        not function.name and len(function.control_flow_rows) == 2 and not function.has_broken_control_flow
    )


def _entry_point(shader: ParsedShader) -> ParsedFunction:
    if not shader.functions:
        raise CannotRun("it has no function with a body")
    nodes = (line.template.node for line in shader.lines)
    helpers = {node.callee for node in nodes if isinstance(node, n.Call)}

    def rank(function: ParsedFunction) -> tuple[bool, bool, bool]:
        declaration = shader.declaration(function.name)
        is_marked = bool(declaration and "entrypoint" in declaration.attributes)
        return is_marked, function.name == "main", function.name not in helpers

    return max(shader.functions, key=rank)
