"""The state of a shader that is being turned into terms, which the handlers of instructions act on."""

import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from nirls_ir.analysis.type_inference import infer_type
from nirls_ir.memo import lazy
from nirls_ir.model.control_flow import Block
from nirls_ir.model.defs import Def, Element, Register, RegisterWrite, Src
from nirls_ir.model.instrs import Instr
from nirls_ir.model.shader import Shader
from nirls_ir.model.variables import Variable
from nirls_ir.run.accesses import Access, memory_kind
from nirls_ir.run.float_controls import FloatControls, float_controls
from nirls_ir.run.layout import VISIBLE_WRITES, Layout
from nirls_ir.run.memory import Memory, Region, Role, Write
from nirls_ir.run.numbers import parse_number, to_bits
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Term, Terms, Vector, hint, key_part

DISCARD, TERMINATED, PARTLY_TRUE = ("discard",), ("terminated",), ("partly_true_condition",)
_LOCAL = Port("local", "")


class CannotRun(Exception):
    """The message says why."""


class Unmodelled(Exception):
    """A handler cannot say what its instruction does."""


Executed = tuple[Instr, Term, Vector]
"""An instruction, its guard and its result. A named tuple would take a tenth of a run's time to make."""


class Read(NamedTuple):
    """A read from outside, under the name that the shader's own text gives the place, if it gives one."""

    name: Key
    guard: Term
    term: Term


class Store(NamedTuple):
    key: Key
    guard: Term
    row: int
    kind: str | None


class Effect(NamedTuple):
    region: Region
    key: Key
    bit_size: int


def as_index(term: Term) -> Term:
    if not term.index:
        raise ValueError("a pointer is not a number")
    return hint(term, "index")


def terms_for(shader: Shader, sort: type[Terms] = Terms) -> Terms:
    return sort(shader.semantics_version)


class Execution:
    def __init__(self, shader: Shader, terms: Terms, layout: Layout, set_names: Collection[str] = ()) -> None:
        """The places in `set_names` are plain inputs, even if they otherwise follow from others."""
        self.shader = shader
        self.terms = terms
        self.layout = layout
        self.set_names = set_names
        self.stage = (shader.stage or "").removeprefix("MESA_SHADER_")
        self.header = layout.header or shader.header
        self.memory = Memory(terms)
        self.regions: dict[Key, Region] = {}
        self.variables: dict[Variable, Region] = {}  # those outside functions that it uses
        self.guard = terms.true  # where the current instruction is reached
        self.row = 0
        self.steps = 0

        # Each call has its own of these.
        self.values: dict[Def, Vector] = {}
        self.locals: dict[object, Region] = {}
        self.arguments: list[Vector] = []

        # Where the shader does what NIR forbids, is still in a loop when nirls leaves it, or never ends.
        self.invalid = self.overrun = self.endless = terms.false
        self.forbidden: set[Term] = set()  # the cases of `invalid`
        self.overrun_row = 0
        self.left_in_loops: set[Term] = set()  # what loops carried where nirls left them
        self.trace: list[Executed] = []
        self.blocks: list[tuple[Block, Term]] = []  # each time that one is entered, with the guard
        self.reads: list[Read] = []
        self.stores: dict[Region | None, list[Store]] = {}  # but for those to private regions
        self.unpublished: list[tuple[str, Region, Write]] = []  # since the last barrier on their kind
        self.barriers: Counter[str] = Counter()  # by what they order
        self.accesses: list[Access] = []
        self.volatile: list[tuple[Term, int]] = []  # the guard of each access, and the channels loaded
        self.clock_reads = self.interpolated_loads = 0
        self.no_wrap: set[Term] = set()  # the results of instructions with `nsw` or `nuw`
        self.slots_read: set[tuple[Key, bool]] = set()  # of inputs, and whether each is interpolated
        self.derivatives: Counter[str] = Counter()  # by how fine they are
        self.samples: set[tuple[Term, Term]] = set()  # with implicit derivatives, and where each is taken
        self.invocations = 1  # how many must run together
        self.calls: dict[Port, None] = {}  # of intrinsics with effects that are not modelled
        self.unmodelled: dict[int, str] = {}  # by row
        self.results: dict[str, Vector] = {}  # of a fragment: what nothing in it uses
        self.doubt = ""  # why the effects may not be all that it does
        self.may_terminate = self.copies_structs = False
        self.zero_extends_boolean = self.has_rounded_initializer = False
        self.cache: dict[Any, Any] = {}
        float_mode = self.float_controls if "float_controls_execution_mode" in shader.header else None
        self.shared_cache = terms.caches[shader.opinfo, layout.assumptions, float_mode]
        """For what any shader with the same terms and settings would work out alike."""
        self.weakly: Execution = weakref.proxy(self)  # for its regions: a cycle would wait for the collector
        self._undefined = self._usual_contents((), Role.PRIVATE, _LOCAL)
        self.events = self.region((), Role.EVENT, Port("event", ""))

    @lazy
    def float_controls(self) -> FloatControls:
        return float_controls(self.shader)

    # ---- Operands

    def read(self, src: Src, bit_size: int = 32) -> Vector:
        """`bit_size` is for a value whose definition is out of sight."""
        vector = self.values.get(src.ssa)
        if vector is None:
            vector = self._register(src) if isinstance(src.ssa, Register) else self._unseen(src, bit_size)
        swizzle = src.swizzle
        if swizzle is None:
            return vector
        return (vector[swizzle[0]],) if len(swizzle) == 1 else tuple([vector[at] for at in swizzle])

    def scalar(self, src: Src) -> Term:
        return self.read(src)[0]

    def index(self, src: Src) -> Term:
        return self.terms.resized(as_index(self.scalar(src)), 32, "i")

    def condition(self, term: Term) -> Term:
        """Mesa's evaluator takes a boolean that was widened with zeros as true, but hardware may not."""
        terms = self.terms
        if self.zero_extends_boolean and term.bit_size > 8:
            found = self.memory.load(self.events, PARTLY_TRUE, 1)
            for partial in (0xFF, ~0xFF, 0xFFFF, ~0xFFFF)[: term.bit_size // 8 & ~1]:
                found = terms.either(found, terms.alu("ieq", term, terms.const(partial, term.bit_size)))
            self.store(self.events, PARTLY_TRUE, found)
        return terms.truth(term)

    def named_value(self, ssa: Def, bit_size: int, num_components: int) -> Vector:
        """An SSA value that comes from outside: it is set, or out of sight."""
        port = Port("value", ssa.name, is_varying=True)
        return tuple(
            self.input(port, (ssa.name, CHANNEL, at), bit_size, infer_type(ssa, at))
            for at in range(num_components)
        )

    def _unseen(self, src: Src, bit_size: int) -> Vector:
        bit_size, used = src.bit_size or bit_size, max(src.channels, default=0) + 1
        if (maker := src.ssa.parent) and maker.values:
            return tuple(self.terms.const(value, bit_size) for value in maker.values)
        if src.inline and len(src.inline) >= used:
            return tuple(
                self.terms.const(to_bits(parse_number(word, "int"), bit_size), bit_size)
                for word in src.inline
            )
        return self.named_value(src.ssa, bit_size, max(used, src.ssa.num_components))

    def _register(self, src: Src) -> Vector:
        register, element = src.ssa, self._element(src.element)
        if register.parent is None:
            self.locals.setdefault(register, self._unseen_register(register))
        count = register.num_components or max(src.channels, default=0) + 1
        region = self.local(register)
        return tuple(self.memory.load(region, (element, at), register.bit_size or 32) for at in range(count))

    def _unseen_register(self, register: Def) -> Region:
        port = Port("value", register.name, is_varying=True)
        return Region(
            (), Role.PRIVATE, port, lambda key, size: self.input(port, (register.name, CHANNEL, key[1]), size)
        )

    def write_register(self, write: RegisterWrite, result: Vector, is_packed: bool) -> None:
        if write.register.parent is None:
            self.locals.setdefault(write.register, self._unseen_register(write.register))
        region, element = self.local(write.register), self._element(write.element)
        for position, channel in enumerate(write.write_mask or range(len(result))):
            self.store(region, (element, channel), result[position if is_packed else channel % len(result)])

    def _element(self, element: Element | None) -> int | Term:
        if element is None or element.indirect is None:
            return element.base_offset if element else 0
        return key_part(self.terms.offset(self.index(element.indirect), element.base_offset))

    # ---- The outside

    def input(self, port: Port, key: Key, bit_size: int, kind: str | None = None, name: Key = ()) -> Term:
        """`name` is the shader's own for the place, if the layout gave it another."""
        if bit_size == 1:
            return self.terms.truth(self.input(port, key, 32, "bool", name))
        term = self.terms.input(port, key, bit_size)
        self.reads.append(Read(name or key, self.guard, term))
        return hint(term, kind.removeprefix("u")) if kind and term.kind is None else term

    def rename_reads(self, start: int, name: Key, term: Term) -> None:
        """To a person, the reads from `start` on are one read, which gave the term."""
        self.reads[start:] = [read._replace(name=()) for read in self.reads[start:]]
        self.reads.append(Read(name, self.guard, term))

    def unknown(self, what: str, bit_size: int, *operands: str | int | Term) -> Term:
        self.unmodelled.setdefault(self.row, f"{what} is not modelled, so its result is unknown")
        term = self.terms.input(Port("unknown", what), (what, *operands), bit_size)
        self.reads.append(Read((), self.guard, term))
        return term

    def region(
        self, name: Key, role: Role, port: Port, initial: Callable[[Key, int], Term] | None = None
    ) -> Region:
        if name not in self.regions:
            self.regions[name] = Region(name, role, port, initial or self._usual_contents(name, role, port))
        return self.regions[name]

    def _usual_contents(self, name: Key, role: Role, port: Port) -> Callable[[Key, int], Term]:
        run, terms = self.weakly, self.terms
        if role in (Role.INPUT, Role.MEMORY):
            return lambda key, bit_size: run.input(port, name + key, bit_size)
        return lambda _, bit_size: terms.const(0, bit_size) if role is Role.EVENT else terms.undef(bit_size)

    def local(self, owner: object, initial: Callable[[Key, int], Term] | None = None) -> Region:
        if owner not in self.locals:
            self.locals[owner] = Region((), Role.PRIVATE, _LOCAL, initial or self._undefined)
        return self.locals[owner]

    # ---- Effects

    def store(self, region: Region, key: Key, value: Term, kind: str | None = None) -> None:
        terms, condition = self.terms, self.terms.true
        if not value.index:
            raise Unmodelled
        if region.role is not Role.PRIVATE:
            self.stores.setdefault(region, []).append(Store(key, self.guard, self.row, kind))
            if value.bit_size == 1 and region.role is not Role.EVENT:
                value = terms.resized(value, 32)
        if region.role is Role.MEMORY:
            condition = terms.negation(self.flag(DISCARD))
            ordered = memory_kind(region.port)
            if ordered and (ordered == "shared" or VISIBLE_WRITES in self.layout.assumptions):
                self.unpublished.append((ordered, region, Write(self.guard, key, value)))
        self.memory.store(region, Write(self.guard, key, value), condition)

    def flag(self, key: Key) -> Term:
        return self.memory.load(self.events if key == DISCARD else self.bookkeeping, key, 1)

    @lazy
    def bookkeeping(self) -> Region:
        return Region((), Role.PRIVATE, _LOCAL, self._usual_contents((), Role.EVENT, _LOCAL))

    def count(self, region: Region, key: Key) -> Term:
        """Add one, and give the number before that."""
        earlier = self.memory.load(region, key, 32)
        self.store(region, key, self.terms.offset(earlier, 1), "int")
        return earlier

    @property
    def active(self) -> Term:
        """Where the invocation takes part in derivatives and subgroup operations. A helper does."""
        return self.terms.both(self.guard, self.terms.negation(self.flag(TERMINATED)))

    def forbid(self, condition: Term) -> None:
        """Where it holds, NIR says nothing of what the shader does."""
        if condition is not self.terms.false:
            self.forbidden.add(case := self.terms.both(self.guard, condition))
            self.invalid = self.terms.either(self.invalid, case)

    def effects(self) -> Iterator[Effect]:
        for region in self.regions.values():
            is_emitted = self.stage == "GEOMETRY" and region.port.name != "emitted"
            if region.role is not Role.PRIVATE and not (region.role is Role.OUTPUT and is_emitted):
                yield from (Effect(region, *each) for each in self.memory.written(region).items())

    def final(self, effect: Effect) -> Term:
        """What this shader leaves at a place that it, or another, writes."""
        region = self.regions.get(effect.region.name)
        if region is None:
            return effect.region.initial(effect.key, effect.bit_size)
        cell = self.memory.cells.get(region, {}).get(effect.key)
        return cell or self.memory.load(region, effect.key, effect.bit_size)
