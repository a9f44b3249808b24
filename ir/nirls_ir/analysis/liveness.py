"""Which values are live after each instruction, and how many 32-bit registers they take.

Constants, undefined values and derefs of variables take none, since a back end makes them where they are
used. Anything else takes whole registers, and a boolean takes one for each channel.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from nirls_ir.memo import Memo
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block
from nirls_ir.model.defs import Def, Register, Src
from nirls_ir.model.shader import Function, Shader

_Unit = Def | tuple[Def, int]
"""What lives and dies as one: an SSA value, or one channel of a register."""
_Access = tuple[ir.Instr | None, Sequence[_Unit], Sequence[_Unit]]
"""An instruction, what it overwrites, and what it reads."""


class Pressure(NamedTuple):
    """In 32-bit registers. A value counts as divergent unless the dump marks it `con`."""

    uniform: int = 0
    divergent: int = 0

    @property
    def total(self) -> int:
        return self.uniform + self.divergent


# Both counts are kept in one integer, which makes a sum one addition.
_UNIFORM = 1 << 64
_pressures = Memo[int, Pressure](lambda size: Pressure(*divmod(size, _UNIFORM)), 10_000)


class Liveness:
    def __init__(self, function: Function) -> None:
        self._blocks = function.blocks
        self._registers = {each for each in function.defs.values() if _is_register(each)}
        self._sizes = Memo[_Unit, int](_size)
        self._accesses = {block: self._accesses_in(block) for block in self._blocks}
        # A set of units is an integer, with a bit for each one that is read outside its own block.
        self._bits: dict[_Unit, int] = {}
        self._touched: dict[Block, set[_Unit]] = {}
        self._live_out = self._solve()

    @cached_property
    def pressure(self) -> dict[ir.Instr, Pressure]:
        """After each instruction, in the order of the text."""
        sizes, bits, masks = self._sizes, self._bits, defaultdict[int, int](int)
        for unit, bit in bits.items():
            masks[sizes[unit]] |= bit
        masks.pop(0, None)
        pressure: dict[ir.Instr, Pressure] = {}
        for block in (each for each in reversed(self._blocks) if each.first):
            live_out = self._live_out[block]
            total = sum([size * (live_out & mask).bit_count() for size, mask in masks.items()])
            live = {unit for unit in self._touched[block] if unit in bits and bits[unit] & live_out}
            for instr, writes, reads in reversed(self._accesses[block]):
                if instr:
                    pressure[instr] = _pressures[total]
                for unit in writes:
                    if unit in live:
                        live.remove(unit)
                        total -= sizes[unit]
                for unit in reads:
                    if unit not in live:
                        live.add(unit)
                        total += sizes[unit]
        return dict(reversed(pressure.items()))

    @cached_property
    def peak(self) -> tuple[ir.Instr, Pressure] | None:
        """The first instruction after which the most are live. None in an empty function."""
        return max(self.pressure.items(), key=lambda each: each[1].total, default=None)

    def live_after(self, instr: ir.Instr) -> dict[Def, Pressure]:
        """The values and registers that make up its pressure, in the order of their definitions."""
        assert instr.block, "the instruction was removed"
        live = {unit for unit, bit in self._bits.items() if bit & self._live_out[instr.block]}
        for each, writes, reads in reversed(self._accesses[instr.block]):
            if each is instr:
                break
            live.difference_update(writes)
            live.update(reads)
        found = Counter[Def]()
        for unit in live:
            found[unit if isinstance(unit, Def) else unit[0]] += self._sizes[unit]
        in_order = sorted(+found, key=lambda each: each.parent.row if each.parent else -1)
        return {value: _pressures[found[value]] for value in in_order}

    def _solve(self) -> dict[Block, int]:
        bits, exposed, written = self._bits, {}, {}
        for block in self._blocks:
            own: set[_Unit] = set()
            incoming: set[_Unit] = set()
            for _, writes, reads in reversed(self._accesses[block]):
                incoming.difference_update(writes)
                incoming.update(reads)
                own.update(writes)
            written[block], self._touched[block] = own, own | incoming
            exposed[block] = sum([bits.setdefault(unit, 1 << len(bits)) for unit in incoming])
        killed = {block: sum([bits[unit] for unit in own if unit in bits]) for block, own in written.items()}
        live_out = dict.fromkeys(self._blocks, 0)
        pending = dict.fromkeys(self._blocks)  # an ordered set, taken from its end
        while pending:
            block, _ = pending.popitem()
            live_in = exposed[block] | (live_out[block] & ~killed[block])
            for predecessor in block.predecessors:
                if (grown := live_out[predecessor] | live_in) != live_out[predecessor]:
                    live_out[predecessor] = grown
                    pending[predecessor] = None
        return live_out

    def _accesses_in(self, block: Block) -> list[_Access]:
        """A branch's condition and the sources of the next block's phis are read at its end."""
        at_end = list(block.following_if.srcs) if block.following_if else []
        for phi in (phi for successor in block.successors for phi in successor.phis):
            at_end += [src for src, pred in zip(phi.srcs, phi.preds, strict=False) if pred is block]
        return [*map(self._access, block.instrs), (None, (), self._units_read(at_end))]

    def _access(self, instr: ir.Instr) -> _Access:
        if not self._registers:
            return instr, instr.defs, () if type(instr) is ir.Phi else [src.ssa for src in instr.srcs]
        reads = () if type(instr) is ir.Phi else self._units_read(instr.all_srcs)
        if write := instr.reg_write:
            return instr, () if write.element else _channels(write.register, write.write_mask), reads
        if isinstance(instr, ir.Intrinsic) and instr.op.startswith("store_reg") and len(instr.srcs) > 1:
            register, mask = instr.srcs[1].ssa, instr.indices.number("write_mask") or -1
            _, num_components, length = _shape(register)
            channels = tuple([each for each in range(num_components) if mask >> each & 1])
            reads = self._units_read([instr.srcs[0], *instr.srcs[2:]])
            return instr, () if length > 1 else _channels(register, channels), reads
        return (
            instr,
            _channels(instr.dest) if instr.dest and instr.dest in self._registers else instr.defs,
            reads,
        )

    def _units_read(self, srcs: list[Src]) -> list[_Unit]:
        units: list[_Unit] = []
        for src in srcs:
            units += _channels(src.ssa, src.swizzle) if src.ssa in self._registers else [src.ssa]
        return units


def peak_pressure(shader: Shader) -> int:
    """The most registers that are live at once in any of its functions."""
    peaks = (Liveness(function).peak for function in shader.functions)
    return max((peak[1].total for peak in peaks if peak), default=0)


def _is_register(value: Def) -> bool:
    return type(value) is Register or (value.parent is not None and value.parent.op == "decl_reg")


def _channels(register: Def, channels: tuple[int, ...] | None = None) -> list[_Unit]:
    return [(register, channel) for channel in channels or range(_shape(register)[1])]


def _shape(value: Def) -> tuple[int, int, int]:
    """The bit size, components and array length of a register."""
    if isinstance(declaration := value.parent, ir.Intrinsic) and declaration.op == "decl_reg":
        bit_size, count, length = map(
            declaration.indices.number, ("bit_size", "num_components", "num_array_elems")
        )
        return bit_size or 32, min(count or 1, 16), length or 1
    return (
        value.bit_size or 32,
        min(value.num_components or 1, 16),
        (isinstance(value, Register) and value.num_array_elems) or 1,
    )


def _size(unit: _Unit) -> int:
    value = unit if isinstance(unit, Def) else unit[0]
    parent, is_uniform = value.parent, value.divergent is False
    if type(parent) in (ir.LoadConst, ir.Undef) or (
        type(parent) is ir.Deref and "global" not in parent.modes
    ):
        return 0
    if unit is value:
        bit_size, num_components, length = value.bit_size or 32, value.num_components or 1, 1
    else:
        (bit_size, _, length), num_components = _shape(value), 1
        if isinstance(parent, ir.Intrinsic):  # the handle of a register is always `con`
            is_uniform = not parent.indices.get("divergent", True)
    registers = -(-(32 if bit_size == 1 else bit_size) * num_components // 32) * length
    return registers * _UNIFORM if is_uniform else registers
