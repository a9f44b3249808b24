"""Compares the effects of two runs, bit for bit."""

import math
from typing import NamedTuple

from nirls_ir.run.booleans import PARTLY_TRUE
from nirls_ir.run.channels import FLOATS, UNDEFINED, UNKNOWN, Channel, mask
from nirls_ir.run.interpreter import Outcome
from nirls_ir.run.invocation import Cell, Role
from nirls_ir.run.world import Location, World, spell_location

_GAP_BETWEEN_ZEROS = 2.0**-10
"""Small, yet more than rounding can explain."""


class Comparison(NamedTuple):
    mismatches: dict[Location, Cell]
    """Each location that differs, with what one of the runs wrote there."""
    doubt: str
    """Why some effect could not be compared; empty if all could."""


def compare_effects(before: Outcome, after: Outcome, world: World) -> Comparison:
    mismatches, doubt, may_have_moved = {}, "", False
    if before.has_untracked_writes or after.has_untracked_writes:
        doubt = "a struct is copied whole to an output or to memory, and a dump does not list its members"
    for location, cell in (after.effects | before.effects).items():
        old, new = effect_at(before, location, cell, world), effect_at(after, location, cell, world)
        role, is_hidden = cell.region.role, cell.region.port in world.hidden
        may_have_moved |= (is_hidden and role is not Role.OUTPUT) or (role is Role.OPAQUE and old != new)
        if old is UNDEFINED or (old is None and not before.has_untracked_writes):
            continue
        if location == PARTLY_TRUE and old:  # a pass may mend that
            continue
        if UNKNOWN in (old, new) or is_hidden:
            doubt = doubt or f"{spell_location(location)} depends on something unknown"
        elif new is UNDEFINED:
            doubt = doubt or f"the second shader can leave {spell_location(location)} undefined"
        elif not is_same(old, new, cell.bit_size):
            if role is Role.OPAQUE:
                doubt = doubt or f"they differ in a call of `{location[1]}`, whose effect is not modelled"
            else:
                mismatches[location] = cell
    if may_have_moved and doubt:
        # A store or a discard that one run lacks may be among what cannot be compared.
        mismatches = {
            location: cell
            for location, cell in mismatches.items()
            if cell.region.role is Role.OUTPUT and location in after.effects
        }
    return Comparison(mismatches, doubt)


def effect_at(outcome: Outcome, location: Location, like: Cell, world: World) -> Channel | None:
    """What a run left at a location, at the size of `like`. None for an output that it did not write."""
    cell = outcome.effects.get(location)
    if cell is not None:
        return _at_size(cell, like)
    role = like.region.role
    if outcome.has_untracked_writes and role is not Role.EVENT:
        return UNKNOWN
    if role is Role.MEMORY:
        return world.read(like.region.port, location, like.kind, like.bit_size)
    return None if role is Role.OUTPUT else -1 if role is Role.OPAQUE else 0


def _at_size(cell: Cell, like: Cell) -> Channel:
    """Booleans compare by truth across sizes. One that is neither zero nor all ones equals no other."""
    if cell.bit_size == like.bit_size or not isinstance(cell.channel, int):
        return cell.channel
    if 1 not in (cell.bit_size, like.bit_size) and cell.kind != "bool":
        return UNKNOWN
    return {0: 0, mask(cell.bit_size): mask(like.bit_size)}.get(cell.channel, -1)


def is_same(old: Channel | None, new: Channel | None, bit_size: int) -> bool:
    """The sign of the NaN that arithmetic gives is of no account."""
    if old == new:
        return True
    layout = FLOATS.get(bit_size)
    if layout is None or not isinstance(old, int) or not isinstance(new, int):
        return False
    return old & ~layout.sign == new & ~layout.sign == layout.nan


def float_gap(old: Channel | None, new: Channel | None, like: Cell) -> float:
    """How far apart two floats are, relative to the larger; infinite for anything else."""
    layout = FLOATS.get(like.bit_size)
    if layout is None or like.kind != "float" or not isinstance(old, int) or not isinstance(new, int):
        return math.inf
    a, b = layout.decode(old & mask(like.bit_size)), layout.decode(new & mask(like.bit_size))
    if not math.isfinite(a - b):
        return math.inf
    return abs(a - b) / max(abs(a), abs(b)) if a != b else _GAP_BETWEEN_ZEROS
