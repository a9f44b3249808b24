"""Instructions. Change them through a `Builder` or `Src.rewrite`, so that the write-back sees it."""

from __future__ import annotations

from collections.abc import Hashable
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from nirls_ir.glsl_types import GlslType, describe_type
from nirls_ir.model.defs import Def, Register, RegisterWrite, Src
from nirls_ir.opinfo import signatures, traits
from nirls_ir.opinfo.indices import Indices, alu_type_number
from nirls_ir.opinfo.signatures import AluType, Opcode
from nirls_ir.text.refusal import Refusal

if TYPE_CHECKING:
    from nirls_ir.model.control_flow import Block
    from nirls_ir.model.variables import Variable

NO_FLAGS: frozenset[str] = frozenset()
_NO_INDICES = Indices()
_READ_ONLY_MODES = frozenset(("shader_in", "uniform", "ubo", "constant"))
DerefType = Literal["var", "array", "wildcard", "ptr_as_array", "struct", "cast"]


class Instr:
    __slots__ = (
        "block", "dest", "is_changed", "is_new", "next", "op", "prev", "reg_write", "row", "srcs", "values",
    )  # fmt: skip
    op: str  # as printed: `fadd`, `load_ubo`, `txf`, `deref_var`, `load_const`, `phi`, `break`
    _own_attributes: ClassVar[attrgetter[Hashable]] = attrgetter("op")

    def __init__(self, dest: Def | None, srcs: list[Src]) -> None:
        self.dest = dest
        self.srcs = srcs
        self.row = -1  # in the dump; a new instruction has the row of the one that it was made for
        self.block: Block | None = None  # None once it is removed
        self.prev: Instr | None = None
        self.next: Instr | None = None
        self.values: tuple[int, ...] = ()  # the bits of each channel of a `load_const`
        self.reg_write: RegisterWrite | None = None  # where `dest`, which then has no uses, is copied to
        self.is_new = self.is_changed = False
        if dest:
            dest.parent = self
        for src in srcs:
            src.link(self)

    @property
    def defs(self) -> list[Def]:
        """The SSA values that it defines."""
        return [self.dest] if self.dest and not self.reg_write else []

    @property
    def all_srcs(self) -> list[Src]:
        """With those that index a register array."""
        srcs = self.srcs
        for each in (*srcs, self.reg_write):
            if each and each.element and each.element.indirect:
                srcs = [*srcs, each.element.indirect]
        return srcs

    @property
    def touches_registers(self) -> bool:
        return bool(self.reg_write) or Register in [type(src.ssa) for src in self.srcs]

    @property
    def can_eliminate(self) -> bool:
        """Whether it may go when nothing uses its result."""
        return self.dest is not None and self.reg_write is None

    @property
    def can_reorder(self) -> bool:
        """Whether its result depends on its sources alone."""
        return self.can_eliminate and not self.touches_registers

    @property
    def attributes(self) -> Hashable:
        """All but its sources that decides what it computes."""
        size = self.dest and (self.dest.bit_size, self.dest.num_components)
        return self.op, size, self._own_attributes(self)

    def dominates(self, later: Instr) -> bool:
        """Of one that stands below it in the text. Where the CFG is in doubt, only within a block."""
        above, below = self.block, later.block
        if not (above and below) or above is below:
            return above is not None
        function = above.function
        return function.has_sound_cfg and function.parsed.cfg.dominance.dominates(above.index, below.index)

    def check_changeable(self) -> None:
        """Raises Refusal if its line could not be written back."""

    def write_to(self, write: RegisterWrite) -> None:
        self.reg_write = write
        write.register.writes.append(self)
        if write.element and write.element.indirect:
            write.element.indirect.link(self)

    def remove(self) -> None:
        """Take it out of its block and out of the use lists of its sources."""
        for src in self.all_srcs if self.reg_write else self.srcs:
            src.unlink()
        if self.reg_write:
            self.reg_write.register.writes.remove(self)
        if self.block:
            self.block.unlink(self)

    def release(self) -> None:
        del self.srcs, self.prev, self.next

    def __repr__(self) -> str:
        return f"<{f'{self.dest} = ' if self.dest else ''}{self.op} at row {self.row}>"


class Alu(Instr):
    __slots__ = ("flags", "fp_math_ctrl", "info")
    _own_attributes = attrgetter("flags", "fp_math_ctrl")
    dest: Def

    def __init__(
        self,
        dest: Def,
        op: str,
        info: Opcode,
        srcs: list[Src],
        flags: frozenset[str] = NO_FLAGS,
        fp_math_ctrl: frozenset[str] = NO_FLAGS,
    ) -> None:
        Instr.__init__(self, dest, srcs)
        self.op = op
        self.info = info
        self.flags = flags  # sat, nsw, nuw; pair, for a Vivante pair whose sources are printed as scalars
        self.fp_math_ctrl = fp_math_ctrl  # exact (also spelt `!`), no-contract, no-reassoc, sz, inf, nan…

    @property
    def exact(self) -> bool:
        return "exact" in self.fp_math_ctrl

    @property
    def is_copy(self) -> bool:
        return self.info.is_move or self.info.is_vec

    def copied(self, channel: int) -> Src:
        """The scalar that a `mov` or a `vecN` puts in a channel."""
        return self.srcs[channel] if self.info.is_vec else self.srcs[0].channel(channel)


class LoadConst(Instr):
    __slots__ = ()
    _own_attributes = attrgetter("values")
    op = "load_const"
    dest: Def

    def __init__(self, dest: Def, values: tuple[int, ...]) -> None:
        Instr.__init__(self, dest, [])
        self.values = values


class Undef(Instr):
    op = "undefined"
    dest: Def


class Intrinsic(Instr):
    __slots__ = ("indices", "info", "positional", "printed_indices")
    _own_attributes = attrgetter("printed_indices", "positional")

    def __init__(
        self,
        dest: Def | None,
        op: str,
        info: signatures.Intrinsic | None,
        srcs: list[Src],
        indices: Indices,
        printed_indices: tuple[tuple[str, str], ...] = (),
        positional: tuple[int, ...] = (),
    ) -> None:
        Instr.__init__(self, dest, srcs)
        self.op = op
        self.info = info  # None if no table has it
        self.indices = indices  # shared with other instructions, so only `set_index` may change it
        self.printed_indices = printed_indices  # as this release spells them, for the printer
        self.positional = positional  # the bare numbers that Mesa 21 and older print too

    def set_index(self, name: str, value: int | AluType) -> None:
        self.indices = Indices({**self.indices, name: value})
        printed = self.printed_indices
        self.printed_indices = tuple((key, str(value) if key == name else text) for key, text in printed)
        if self.info and len(self.positional) == len(self.info.indices):
            numbers = dict(zip(self.info.indices, self.positional, strict=True))
            numbers[name] = value if isinstance(value, int) else alu_type_number(value)
            self.positional = tuple(numbers.values())
        self.is_changed = True

    @property
    def memory_use(self) -> traits.MemoryUse:
        """Known even if no table has the intrinsic."""
        return traits.memory_use(self.op)

    @property
    def can_eliminate(self) -> bool:
        is_volatile = "volatile" in self.indices.flags("access")
        return super().can_eliminate and bool(self.info and self.info.can_eliminate) and not is_volatile

    @property
    def can_reorder(self) -> bool:
        """By its signature, by its access, or because it loads what nothing can write."""
        deref = self.srcs[0].producer if self.op == "load_deref" and self.srcs else None
        return super().can_reorder and (
            bool(self.info and self.info.can_reorder)
            or "reorderable" in self.indices.flags("access")
            or (isinstance(deref, Deref) and _READ_ONLY_MODES.issuperset(deref.modes))
        )


class Tex(Instr):
    _own_attributes = attrgetter("src_types", "dest_type", "fields")
    dest: Def

    def __init__(
        self,
        dest: Def,
        op: str,
        srcs: list[Src],
        src_types: tuple[str, ...],
        dest_type: AluType | None,
        fields: tuple[tuple[str, str], ...],
    ) -> None:
        Instr.__init__(self, dest, srcs)
        self.op = op
        self.src_types = src_types  # one for each source: coord, lod, texture_deref…
        self.dest_type = dest_type  # Mesa 19 prints none
        self.fields = fields  # ("texture", "3"), ("gather_component", "1"), ("", "sparse")

    def src(self, src_type: str) -> Src | None:
        return self.srcs[self.src_types.index(src_type)] if src_type in self.src_types else None


class Deref(Instr):
    _own_attributes = attrgetter(
        "deref_type", "modes", "type_name", "var", "member", "in_bounds", "printed_indices"
    )
    __slots__ = (
        "deref_type", "in_bounds", "indices", "member", "modes", "precision", "printed_indices", "type_name",
        "var",
    )  # fmt: skip
    dest: Def

    def __init__(
        self, dest: Def, deref_type: DerefType, srcs: list[Src], modes: tuple[str, ...], type_name: str
    ) -> None:
        """The sources are the parent, then an array's index."""
        Instr.__init__(self, dest, srcs)
        self.op = "deref_array" if deref_type == "wildcard" else f"deref_{deref_type}"
        self.deref_type = deref_type
        self.modes = modes
        self.type_name = type_name
        self.var: Variable | None = None  # of a `deref_var`, even if the dump no longer declares it
        self.precision = ""  # of its variable: highp, mediump or lowp
        self.in_bounds = False  # of an array's index
        self.member = ""  # of a `deref_struct`
        self.printed_indices: tuple[tuple[str, str], ...] = ()
        self.indices = _NO_INDICES  # a cast's `ptr_stride`, `align_mul` and `align_offset`

    @property
    def type(self) -> GlslType:
        return describe_type(self.type_name)

    @property
    def parent(self) -> Deref | None:
        parent = self.srcs[0].producer if self.srcs else None
        return parent if isinstance(parent, Deref) else None

    @property
    def index(self) -> Src | None:
        return self.srcs[1] if len(self.srcs) > 1 else None


class Phi(Instr):
    __slots__ = ("preds",)
    _own_attributes = attrgetter("block", "preds")
    op = "phi"
    dest: Def

    def __init__(self, dest: Def, srcs: list[Src], preds: tuple[Block, ...]) -> None:
        Instr.__init__(self, dest, srcs)
        self.preds = preds  # one for each source


class Call(Instr):
    _own_attributes = attrgetter("callee", "is_indirect")

    def __init__(self, op: str, callee: str, srcs: list[Src], is_indirect: bool) -> None:
        """An indirect call's first source is the callee's address."""
        Instr.__init__(self, None, srcs)
        self.op = op
        self.callee = callee
        self.is_indirect = is_indirect


class Jump(Instr):
    def __init__(self, op: str, srcs: list[Src], targets: list[Block]) -> None:
        """Only a `goto` has targets: if true, then if false."""
        Instr.__init__(self, None, srcs)
        self.op = op
        self.targets = targets


class Copy(NamedTuple):
    dest: Def | Src  # a source here is `*%3`, the handle of a `@decl_reg`
    src: Src
    src_is_reg: bool  # whether `src` is such a handle too


class ParallelCopy(Instr):
    op = "parallel_copy"

    def __init__(self, copies: list[Copy]) -> None:
        Instr.__init__(self, None, [side for copy in copies for side in copy[:2] if isinstance(side, Src)])
        self.copies = copies
        for dest in self.defs:
            dest.parent = self

    @property
    def defs(self) -> list[Def]:
        return [copy.dest for copy in self.copies if type(copy.dest) is Def]


class DeclReg(Instr):
    """The old dialect's `decl_reg`. It counts to the function's first block."""

    op = "decl_reg"
    dest: Register
    can_eliminate = False


class Unknown(Instr):
    """An ALU instruction that fits no known signature. Its def and its uses still count."""

    can_eliminate = False

    def __init__(self, dest: Def | None, op: str, srcs: list[Src], reason: str) -> None:
        Instr.__init__(self, dest, srcs)
        self.op = op
        self.reason = reason


class Invalid(Unknown):
    """A line that cannot be read, or that has an error. Only the names in it are known."""

    def check_changeable(self) -> None:
        raise Refusal(self.reason, self.row)
