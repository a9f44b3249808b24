"""Makes instructions at a cursor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from nirls_ir.constants import float_bits
from nirls_ir.model.control_flow import Block, If
from nirls_ir.model.defs import Def, Src, identity_swizzle
from nirls_ir.model.instrs import NO_FLAGS, Alu, Instr, LoadConst, Undef
from nirls_ir.model.shader import Function
from nirls_ir.opinfo.indices import PARTS_OF_EXACT
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.text.refusal import Refusal

Operand = Def | Src

_MESA_19_SPELLING = {"mov": "imov", "fneu": "fne", "fneu32": "fne32"}


class Builder:
    """`b.fmul(x, y)` makes any ALU opcode. New instructions go before the one that `before` named, and
    take its float controls and its divergence."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._opinfo = function.shader.opinfo
        self._style = function.style
        self._prefix = "ssa_" if function.style.is_old_dialect else "%"
        self._block = function.blocks[0]
        self._cursor: Instr | None = self._block.first
        self._newest: Instr | None = None
        self._row = function.rows.start
        self._divergent: bool | None = None
        self.fp_math_ctrl = NO_FLAGS

    # ---- The cursor

    def before(self, instr: Instr | If) -> Self:
        """Refuses if the instruction, or one that it reads or feeds, is invalid."""
        assert instr.block, "the instruction was removed"
        if self.function.has_invalid:
            _refuse_if_invalid_nearby(instr)
        dest = getattr(instr, "dest", None)
        self._block, self._row, self._newest = instr.block, instr.row, None
        self._cursor = instr if isinstance(instr, Instr) else None
        self._divergent = dest.divergent if dest else None
        self.fp_math_ctrl = instr.fp_math_ctrl if isinstance(instr, Alu) else NO_FLAGS
        return self

    def at_end(self, block: Block) -> Self:
        """Before its jump, if it has one."""
        if block.index < 0:
            raise self.refusal(f"an instruction must go into {block.name}, which is not in this text")
        self._block, self._cursor, self._newest = block, block.jump, None
        self._divergent, self.fp_math_ctrl = None, NO_FLAGS
        return self

    def refusal(self, reason: str) -> Refusal:
        return Refusal(reason, self._row)

    # ---- New instructions

    def alu(
        self,
        op: str,
        *operands: Operand,
        bit_size: int = 0,
        num_components: int = 0,
        flags: frozenset[str] = NO_FLAGS,
    ) -> Def:
        """Sizes follow from the opcode and the operands. A scalar operand serves every channel.

        A source that no instruction has yet becomes this one's. Any other is copied.
        """
        op, info = self._opcode(op, len(operands))
        srcs: list[Src] = []
        for each in operands:
            if isinstance(each, Def):
                each = Src(each, identity_swizzle(each.num_components or 1))
            elif each.parent or each.element or not each.swizzle or each in srcs:
                each = each.copy(each.channels)
            srcs.append(each)
        num_components = info.output_size or (
            1 if num_components == 1 else _broadcast(info, srcs, num_components)
        )
        bit_size = info.output_type.bit_size or bit_size or self._unsized_bit_size(info, srcs)
        divergent = self._divergent
        if divergent is None and self._style.marks_divergence:
            divergent = any(src.ssa.divergent is not False for src in srcs)
        dest = self._new_def(bit_size, num_components, divergent)
        self.insert(Alu(dest, op, info, srcs, flags, self.fp_math_ctrl and self._controls_for(info)))
        return dest

    def __getattr__(self, op: str) -> Callable[..., Def]:
        if op.startswith("_"):
            raise AttributeError(op)
        return partial(self.alu, op)

    def vec(self, channels: Sequence[Operand], bit_size: int = 0) -> Def:
        controls, self.fp_math_ctrl = self.fp_math_ctrl, NO_FLAGS
        vector = self.alu(f"vec{len(channels)}" if len(channels) > 1 else "mov", *channels, bit_size=bit_size)
        self.fp_math_ctrl = controls
        return vector

    def imm(self, values: Sequence[int], bit_size: int) -> Def:
        """A constant with these bits in its channels."""
        dest = self._new_def(bit_size, len(values), False if self._style.marks_divergence else None)
        self.insert(LoadConst(dest, tuple([value % (1 << bit_size) for value in values])))
        return dest

    def imm_int(self, value: int, bit_size: int = 32, num_components: int = 1) -> Def:
        return self.imm([value] * num_components, bit_size)

    def imm_float(self, value: float, bit_size: int = 32, num_components: int = 1) -> Def:
        return self.imm([float_bits(value, bit_size)] * num_components, bit_size)

    def undef(self, bit_size: int, num_components: int) -> Def:
        dest = self._new_def(bit_size, num_components, False if self._style.marks_divergence else None)
        self.insert(Undef(dest, []))
        return dest

    def insert(self, instr: Instr) -> None:
        instr.row, instr.is_new, instr.is_changed = self._row, True, True
        self._block.insert(instr, self._cursor)
        self._newest = instr

    # ---- Replacing

    def replace(self, old: Instr, new: Operand) -> None:
        """Have the users of `old` read `new`, and remove it.

        If `new` was just made for that, it takes over the old name and line, so the users stay as they are.
        """
        assert old.dest
        made = self._newest
        is_made_for_it = made is not None and made.dest is new and made.next is old and not new.uses
        if isinstance(new, Src) or (old.reg_write and not (is_made_for_it and isinstance(made, Alu))):
            self.before(old).replace(old, self.vec([new], old.dest.bit_size))
        elif made and is_made_for_it:
            self._take_over(old, made)
        else:
            old.dest.rewrite_uses(new)
            old.remove()

    def _take_over(self, old: Instr, new: Instr) -> None:
        assert old.dest and new.dest
        if new.dest.name == f"{self._prefix}{self.function.ssa_alloc - 1}":
            self.function.ssa_alloc -= 1
        if new.values or old.values:  # its users show the constant
            old.dest.rewrite_uses(old.dest)
        old.dest.bit_size, old.dest.num_components = new.dest.bit_size, new.dest.num_components
        if new.values:
            old.dest.divergent = new.dest.divergent
        new.dest, old.dest.parent = old.dest, new
        new.is_new, old.is_new = old.is_new, True
        old.remove()
        if old.reg_write:
            new.write_to(old.reg_write)
        self._cursor, self._newest = new, None

    # ---- Details

    def _new_def(self, bit_size: int, num_components: int, divergent: bool | None) -> Def:
        index = self.function.ssa_alloc
        self.function.ssa_alloc = index + 1
        return Def(f"{self._prefix}{index}", bit_size, num_components, divergent)

    def _opcode(self, op: str, num_srcs: int) -> tuple[str, Opcode]:
        if op in _MESA_19_SPELLING and (
            self._opinfo.opcode("mov") is None if self._opinfo.pinned else self._style.has_mesa_19_opcodes
        ):
            op = _MESA_19_SPELLING[op]
        info = self._opinfo.opcode_for(op, num_srcs)
        if info is None and self._opinfo.opcode(op):
            raise self.refusal(f"`{op}` takes another number of sources than {num_srcs}")
        if info is None:
            raise self.refusal(f"it needs `{op}`, which this release of Mesa does not have")
        return op, info

    def _unsized_bit_size(self, info: Opcode, srcs: list[Src]) -> int:
        for src, kind in zip(srcs, info.input_types, strict=True):
            if not kind.bit_size and (bit_size := src.ssa.bit_size):
                return bit_size
        dest = self._cursor and self._cursor.dest
        if dest and dest.bit_size:  # a fragment does not show the size of what it only uses
            return dest.bit_size
        raise self.refusal(f"the size of {(dest or srcs[0].ssa).name} is not declared in this text")

    def _controls_for(self, info: Opcode) -> frozenset[str]:
        """Mesa 26 allows each opcode only some. Before it, any instruction could be exact."""
        allowed = info.float_controls
        if allowed is None or not self._style.prints_float_controls:
            return self.fp_math_ctrl
        return self.fp_math_ctrl & (allowed.union(PARTS_OF_EXACT) if "exact" in allowed else allowed)


def _broadcast(info: Opcode, srcs: list[Src], num_components: int) -> int:
    """Widens the scalar per-channel sources to `num_components`, or else to the widest, and gives that."""
    counts = {nth: srcs[nth].num_components for nth, size in enumerate(info.input_sizes) if not size}
    num_components = num_components or max(counts.values())
    for nth, count in counts.items():
        if count == 1 != num_components:
            srcs[nth] = srcs[nth].copy(srcs[nth].channels * num_components)
    return num_components


def _refuse_if_invalid_nearby(instr: Instr | If) -> None:
    defs = instr.defs if isinstance(instr, Instr) else []
    users = [use.parent for each in defs for use in each.uses]
    for each in (instr, *(src.ssa.parent for src in instr.srcs), *users):
        if each:
            each.check_changeable()
