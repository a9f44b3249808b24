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
from nirls_ir.model.defs import Def, Register, Src, Swizzle
from nirls_ir.model.shader import Function, Shader
from nirls_ir.opinfo.traits import REGISTER_STORES

_Access = tuple[ir.Instr | None, Sequence[Def], Sequence[Src]]
"""An instruction, what it overwrites, and what it reads."""
_TAKE_NONE = frozenset((ir.LoadConst, ir.Undef))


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


class _Channel(Def):
    """Each channel of a register lives and dies as a value of its own."""

    __slots__ = ("register",)
    register: Def


class Liveness:
    def __init__(self, function: Function) -> None:
        self._blocks = function.blocks
        self._channels = {each: _channels(each) for each in function.defs.values() if _is_register(each)}
        self._accesses = {block: self._accesses_in(block) for block in self._blocks}  # last first
        # A set of values is an integer, with a bit for each one that is read outside its own block.
        self._bits: dict[Def, int] = {}
        self._touched: dict[Block, set[Def]] = {}  # those of them that it reads or writes
        self._live_out = self._solve()

    @cached_property
    def pressure(self) -> dict[ir.Instr, Pressure]:
        """After each instruction, in the order of the text."""
        bits, masks = self._bits, defaultdict[int, int](int)
        sizes = {value: _size(value) for value in bits}
        for value, bit in bits.items():
            masks[sizes[value]] |= bit
        masks.pop(0, None)
        pressure: dict[ir.Instr, Pressure] = {}
        for block in (each for each in reversed(self._blocks) if each.first):
            live_out = self._live_out[block]
            total = sum([size * (live_out & mask).bit_count() for size, mask in masks.items()])
            live = {value: sizes[value] for value in self._touched[block] if bits[value] & live_out}
            for instr, writes, reads in self._accesses[block]:
                if instr:
                    pressure[instr] = _pressures[total]
                for value in writes:
                    total -= live.pop(value, 0)
                for src in reads:
                    if src.ssa not in live:
                        live[src.ssa] = size = _size(src.ssa)
                        total += size
        return dict(reversed(pressure.items()))

    @cached_property
    def peak(self) -> tuple[ir.Instr, Pressure] | None:
        """The first instruction after which the most are live. None in an empty function."""
        return max(self.pressure.items(), key=lambda each: each[1].total, default=None)

    def live_after(self, instr: ir.Instr) -> dict[Def, Pressure]:
        """The values and registers that make up its pressure, in the order of their definitions."""
        assert instr.block, "the instruction was removed"
        live = {value for value, bit in self._bits.items() if bit & self._live_out[instr.block]}
        for each, writes, reads in self._accesses[instr.block]:
            if each is instr:
                break
            live.difference_update(writes)
            live.update(src.ssa for src in reads)
        found = Counter[Def]()
        for value in live:
            found[value.register if isinstance(value, _Channel) else value] += _size(value)
        in_order = sorted(+found, key=lambda each: (each.parent.row if each.parent else -1, each.name))
        return {value: _pressures[found[value]] for value in in_order}

    def _solve(self) -> dict[Block, int]:
        bits, exposed, written = self._bits, {}, {}
        for block in self._blocks:
            own = written[block] = set[Def]()
            incoming = self._touched[block] = set[Def]()
            for _, writes, reads in reversed(self._accesses[block]):
                for src in reads:
                    if src.ssa not in own:
                        incoming.add(src.ssa)
                own.update(writes)
            exposed[block] = sum([bits.setdefault(value, 1 << len(bits)) for value in incoming])
        killed = {}
        for block, own in written.items():
            self._touched[block].update(leaving := [value for value in own if value in bits])
            killed[block] = sum(map(bits.__getitem__, leaving))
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
        for successor in block.successors:
            for phi in successor.phis:
                at_end += [src for nth, src in enumerate(phi.srcs) if phi.preds[nth] is block]
        accesses: list[_Access] = [(None, (), at_end)]
        accesses += [
            (each, each.defs, () if type(each) is ir.Phi else each.srcs) for each in reversed(block.instrs)
        ]
        return [self._by_channel(*each) for each in accesses] if self._channels else accesses

    def _by_channel(self, instr: ir.Instr | None, writes: Sequence[Def], reads: Sequence[Src]) -> _Access:
        """With channels in place of registers. A write to an array leaves its other elements live."""
        if instr and type(instr) is not ir.Phi:
            reads = instr.all_srcs
        if instr and (write := instr.reg_write):
            writes = () if write.element else self._picked(write.register, write.write_mask)
        elif isinstance(instr, ir.Intrinsic) and instr.op in REGISTER_STORES and len(reads) > 1:
            register, mask = reads[1].ssa, instr.indices.number("write_mask") or -1
            channels = self._picked(register) if _shape(register)[2] == 1 else ()
            writes, reads = (
                [each for at, each in enumerate(channels) if mask >> at & 1],
                [reads[0], *reads[2:]],
            )
        else:
            writes = [channel for value in writes for channel in self._picked(value)]
        return (
            instr,
            writes,
            [Src(channel) for src in reads for channel in self._picked(src.ssa, src.swizzle)],
        )

    def _picked(self, value: Def, swizzle: Swizzle | None = None) -> Sequence[Def]:
        if (channels := self._channels.get(value)) is None:
            return [value]
        return [channels[at] for at in swizzle if at < len(channels)] if swizzle else channels


def peak_pressure(shader: Shader) -> int:
    """The most registers that are live at once in any of its functions."""
    peaks = (Liveness(function).peak for function in shader.functions)
    return max((peak[1].total for peak in peaks if peak), default=0)


def _is_register(value: Def) -> bool:
    return type(value) is Register or (value.parent is not None and value.parent.op == "decl_reg")


def _channels(register: Def) -> list[_Channel]:
    bit_size, num_components, length = _shape(register)
    divergent = register.divergent
    if isinstance(declaration := register.parent, ir.Intrinsic):  # its handle is always `con`
        divergent = bool(declaration.indices.get("divergent", True))
    channels = [_Channel("", max(32, bit_size), length, divergent) for _ in range(num_components)]
    for channel in channels:
        channel.register = register
    return channels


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


def _size(value: Def) -> int:
    parent, bit_size = value.parent, value.bit_size
    if type(parent) in _TAKE_NONE or (type(parent) is ir.Deref and "global" not in parent.modes):
        return 0
    registers = ((bit_size if bit_size > 1 else 32) * (value.num_components or 1) + 31) // 32
    return registers * _UNIFORM if value.divergent is False else registers
