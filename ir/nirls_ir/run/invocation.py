"""The state of one run: its values, its memory and what it has done to the world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from nirls_ir.run.channels import UNDEFINED, UNKNOWN, Channel, Missing, mask
from nirls_ir.run.numbers import Kind, Number, to_bits
from nirls_ir.run.paths import PathMap
from nirls_ir.run.world import Location, Port, World, spell_location

Vector: TypeAlias = tuple[Any, ...]
"""The channels of a value. A deref has one, which holds a `Pointer`."""

Values: TypeAlias = dict[str, Vector]
Step: TypeAlias = Callable[["Invocation", Values], Vector]
"""Executes one instruction and gives its result, which is empty if it has none."""


class Role(Enum):
    LOCAL = "local"
    INPUT = "input"
    OUTPUT = "output"
    MEMORY = "memory"
    EVENT = "event"
    """Something that happened, such as a discard. If it is absent, it is zero."""
    OPAQUE = "opaque"
    """A source of an intrinsic whose effect is not modelled."""


class Region(NamedTuple):
    """A variable, a buffer, or the inputs or outputs of a shader whose I/O is lowered."""

    prefix: Location
    role: Role
    port: Port
    initializer: Callable[[Location], Number | Missing] | None = None


class Pointer(NamedTuple):
    region: Region
    path: Location
    type: str

    def __str__(self) -> str:
        return f"&{spell_location(self.region.prefix + self.path)}"


class Cell(NamedTuple):
    """One channel that was written."""

    channel: Channel
    bit_size: int
    kind: Kind
    row: int
    region: Region


class Ending(Enum):
    FINISHED = "finished"
    DISCARDED = "discarded"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"
    STEP_LIMIT = "step-limit"


class Stop(Exception):
    """Ends the run."""

    def __init__(self, ending: Ending, reason: str = "") -> None:
        self.ending = ending
        self.reason = reason

    @classmethod
    def lacking(cls, channel: object, what: str) -> Stop:
        ending = Ending.UNDEFINED if channel is UNDEFINED else Ending.UNKNOWN
        return cls(ending, f"{what} is {ending.value}")


_EVENTS = Region((), Role.EVENT, Port("events"))


class Invocation:
    def __init__(self, world: World) -> None:
        self.world = world
        self.arguments: list[Vector] = []
        self.is_discarded = False
        self.has_untracked_writes = False
        self.opaque_calls = 0
        self._cells: defaultdict[Location, PathMap[Cell]] = defaultdict(PathMap)
        # Where the unwritten parts of a copied struct come from. A dump does not list a struct's members.
        self._origins: defaultdict[Location, PathMap[tuple[Region, Location]]] = defaultdict(PathMap)
        self._events: dict[Location, Cell] = {}
        # Once a write may have gone anywhere, only the memory that was written since is known.
        self._trusted: set[Location] | None = None

    def read(self, region: Region, path: Location, kind: Kind, bit_size: int) -> Channel:
        is_doubtful = self._trusted is not None and region.prefix + path not in self._trusted
        if is_doubtful and region.role is Role.MEMORY:
            return UNKNOWN
        cells = self._cells.get(region.prefix)
        if cells and (cell := cells.entries.get(path)):
            return cell.channel if cell.bit_size == bit_size else _resized(cell, kind, bit_size)
        if self._origins:
            region, path = self._origin(region, path)
        if region.initializer:
            number = region.initializer(path)
            if isinstance(number, Missing):
                return number
            return to_bits(
                self.world.printed_float(number) if isinstance(number, float) else number, bit_size
            )
        if region.role in (Role.LOCAL, Role.OUTPUT):
            return UNDEFINED
        return self.world.read(region.port, region.prefix + path, kind, bit_size)

    def write(self, path: Location, cell: Cell) -> None:
        region = cell.region
        if region.role is Role.MEMORY:
            if self.is_discarded:  # a helper invocation writes no memory
                return
            if region.port in self.world.hidden:  # it may be another name for any other memory
                self.distrust_memory()
            if self._trusted is not None:
                self._trusted.add(region.prefix + path)
        self._cells[region.prefix].put(path, cell)

    def distrust_memory(self) -> None:
        self._trusted = set()

    def copy(self, target: Pointer, source: Pointer, row: int) -> None:
        """Copy all that lies under a pointer, whatever its type."""
        cells = self._cells[source.region.prefix].under(source.path)
        origins = self._origins[source.region.prefix].under(source.path)
        origins[()] = self._origin(source.region, source.path)
        self._cells[target.region.prefix].clear(target.path)
        self._origins[target.region.prefix].clear(target.path)
        for rest, cell in cells.items():
            self.write(target.path + rest, cell._replace(region=target.region, row=row))
        for rest, origin in origins.items():
            self._origins[target.region.prefix].put(target.path + rest, origin)
            is_blank = origin[0].role in (Role.LOCAL, Role.OUTPUT) and not origin[0].initializer
            self.has_untracked_writes |= target.region.role is not Role.LOCAL and not is_blank

    def forget(self, region: Region) -> None:
        self._cells.pop(region.prefix, None)
        self._origins.pop(region.prefix, None)

    def _origin(self, region: Region, path: Location) -> tuple[Region, Location]:
        origins = self._origins.get(region.prefix)
        if origins:
            for length in range(len(path), -1, -1):
                if origin := origins.entries.get(path[:length]):
                    return origin[0], origin[1] + path[length:]
        return region, path

    def count(self, event: Location, row: int) -> int:
        """Note that something happened. Gives the number of times that it had happened before."""
        earlier = self.times(event)
        self._events[event] = Cell(earlier + 1, 32, "int", row, _EVENTS)
        return earlier

    def times(self, event: Location) -> int:
        cell = self._events.get(event)
        return cell.channel if cell and isinstance(cell.channel, int) else 0

    def record(self, location: Location, cell: Cell) -> None:
        self._events[location] = cell

    def emit_outputs(self, block: Location) -> None:
        """Make the outputs so far those of a vertex, and start again."""
        for location, cell in self._written(Role.OUTPUT).items():
            self._events[block + location] = cell
            self._cells.pop(cell.region.prefix, None)

    def effects(self, keeps_outputs: bool) -> dict[Location, Cell]:
        outputs = self._written(Role.OUTPUT) if keeps_outputs and not self.is_discarded else {}
        return self._events | outputs | self._written(Role.MEMORY)

    def _written(self, role: Role) -> dict[Location, Cell]:
        return {
            prefix + path: cell
            for prefix, cells in self._cells.items()
            for path, cell in cells.entries.items()
            if cell.region.role is role
        }


def _resized(cell: Cell, kind: Kind, bit_size: int) -> Channel:
    """Only a boolean may be read at another size than it was written."""
    if isinstance(cell.channel, Missing):
        return cell.channel
    if kind == "bool" and cell.channel in (0, mask(cell.bit_size)):
        return cell.channel and mask(bit_size)
    return UNKNOWN
