"""Values and their uses."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from nirls_ir.model.control_flow import If
    from nirls_ir.model.instrs import Instr

Swizzle = tuple[int, ...]


@lru_cache
def identity_swizzle(num_components: int) -> Swizzle:
    return tuple(range(num_components))


class Def:
    """An SSA value. One that a fragment uses but does not define has no parent, and 0 for unknown sizes."""

    __slots__ = ("_last_use", "bit_size", "debug_name", "divergent", "name", "num_components", "parent")

    def __init__(
        self,
        name: str,
        bit_size: int = 0,
        num_components: int = 0,
        divergent: bool | None = None,
        debug_name: str = "",
    ) -> None:
        self.name = name  # `%7` or `ssa_7`
        self.bit_size = bit_size
        self.num_components = num_components
        self.divergent = divergent  # None where the dump has no `con` and `div` marks
        self.debug_name = debug_name
        self.parent: Instr | None = None
        self._last_use: Src | None = None  # the uses are linked to each other, as in Mesa

    @property
    def index(self) -> int:
        return int(self.name.lstrip("%sar_"))

    @property
    def uses(self) -> list[Src]:
        """Every source that reads it, a deref's constant index included."""
        uses, use = [], self._last_use
        while use:
            uses.append(use)
            use = use._prev_use
        uses.reverse()
        return uses

    def rewrite_uses(self, new: Def) -> None:
        for use in self.uses:
            use.rewrite(new)

    def resize(self, bit_size: int) -> None:
        """The caller must then mend its parent and its users."""
        self.bit_size = bit_size
        if self.parent:
            self.parent.is_changed = True

    def release(self) -> None:
        use, self._last_use, self.parent = self._last_use, None, None
        while use:
            use._next_use, use = None, use._prev_use

    def swizzled(self, channels: Iterable[int]) -> Src:
        return Src(self, tuple(channels))

    def channel(self, channel: int) -> Src:
        return Src(self, (channel,))

    def __repr__(self) -> str:
        return self.name


class Register(Def):
    """A register of the old dialect. Its parent is its `decl_reg`, and its uses only read it."""

    __slots__ = ("num_array_elems", "writes")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.num_array_elems = 0
        self.writes: list[Instr] = []


class Element(NamedTuple):
    """Which element of a register array is meant: `[base_offset + indirect]`."""

    base_offset: int
    indirect: Src | None = None


class RegisterWrite(NamedTuple):
    register: Register
    write_mask: Swizzle | None = None  # None writes every channel
    element: Element | None = None


class Src:
    """A use of a def. Until an instruction takes it, it has no parent and is in no use list."""

    __slots__ = (
        "_next_use",
        "_prev_use",
        "absolute",
        "element",
        "inline",
        "negate",
        "parent",
        "ssa",
        "swizzle",
    )

    _prev_use: Src | None  # these two are set once it has a parent
    _next_use: Src | None

    def __init__(
        self,
        ssa: Def,
        swizzle: Swizzle | None = None,
        negate: bool = False,
        absolute: bool = False,
        element: Element | None = None,
        inline: tuple[str, ...] | None = None,
    ) -> None:
        self.ssa = ssa
        self.swizzle = swizzle  # an ALU instruction's sources always have one
        self.negate = negate  # applied after `absolute`; only the old dialect has either
        self.absolute = absolute
        self.element = element
        self.inline = inline  # the constant as it was printed beside the name
        self.parent: Instr | If | None = None

    @property
    def bit_size(self) -> int:
        return self.ssa.bit_size

    @property
    def channels(self) -> Swizzle:
        """Those of its def that it reads, in order."""
        return self.swizzle or identity_swizzle(self.ssa.num_components)

    @property
    def num_components(self) -> int:
        return len(self.swizzle) if self.swizzle else self.ssa.num_components

    @property
    def modifiers(self) -> tuple[Swizzle | None, bool, bool]:
        """All that it does to the value that it reads."""
        return self.swizzle, self.negate, self.absolute

    @property
    def has_modifiers(self) -> bool:
        return self.negate or self.absolute

    @property
    def producer(self) -> Instr | None:
        """The instruction that computes it. None for a register, and for a def that is out of sight."""
        return None if isinstance(self.ssa, Register) else self.ssa.parent

    @property
    def constant(self) -> tuple[int, ...] | None:
        """The bits of the channels that it reads, if it plainly reads a `load_const`."""
        values = self.ssa.parent and self.ssa.parent.values
        if not values or self.has_modifiers or max(self.channels, default=0) >= len(values):
            return None
        return tuple([values[channel] for channel in self.channels])

    def copy(self, swizzle: Swizzle | None = None) -> Src:
        """Without a parent. `swizzle` replaces its own."""
        element = self.element
        if element and element.indirect:
            element = element._replace(indirect=element.indirect.copy())
        return Src(self.ssa, swizzle or self.swizzle, self.negate, self.absolute, element, self.inline)

    def swizzled(self, channels: Iterable[int]) -> Src:
        """`%1.zw` swizzled by `yx` is `%1.wz`."""
        own = self.channels
        return self.copy(tuple([own[channel] for channel in channels]))

    def channel(self, channel: int) -> Src:
        return self.copy((self.channels[channel],))

    def rewrite(self, new: Def | Src) -> None:
        """Read another def through the same swizzle, or read what another source reads."""
        # The source of a removed instruction is no use, and must not become one again.
        parent = self.parent if self.parent and (self._next_use or self.ssa._last_use is self) else None
        if parent:
            parent.check_changeable()
            self.unlink()
        if isinstance(new, Def):
            self.ssa, self.element, self.inline = new, None, None
        else:
            new = new.copy()
            self.ssa, self.element, self.inline = new.ssa, new.element, new.inline
            self.swizzle = new.channels if self.swizzle else None
        if parent:
            self.link(parent)
            parent.is_changed = True

    def link(self, parent: Instr | If) -> None:
        ssa = self.ssa
        self.parent, self._next_use = parent, None
        self._prev_use = last = ssa._last_use
        if last:
            last._next_use = self
        ssa._last_use = self
        if self.element and self.element.indirect:
            self.element.indirect.link(parent)

    def unlink(self) -> None:
        before, after = self._prev_use, self._next_use
        if before:
            before._next_use = after
        if after:
            after._prev_use = before
        elif self.ssa._last_use is self:
            self.ssa._last_use = before
        self._prev_use = self._next_use = None
        if self.element and self.element.indirect:
            self.element.indirect.unlink()

    def __repr__(self) -> str:
        return f"Src({self.ssa}, {self.swizzle})" if self.swizzle else f"Src({self.ssa})"
