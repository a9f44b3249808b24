"""Runs a shader once, for a person: every value, every input that was read, and the effects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.run.interpreter import DEFAULT_STEP_LIMIT, Executed, execute
from nirls_ir.run.invocation import Cell, Ending, Vector
from nirls_ir.run.numbers import Kind, parse_number, spell_bits, spell_channel, spell_number, to_bits
from nirls_ir.run.program import Program
from nirls_ir.run.scope import Scope
from nirls_ir.run.world import Location, World, spell_location
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_shader import ParsedShader


class BadSetting(ValueError):
    """A setting names nothing in the shader, or gives no fitting numbers. The message says which."""


class Reading(NamedTuple):
    """The channels of a value, with what is needed to show them."""

    name: str
    row: int
    """In the dump, from 0."""
    bit_size: int
    channels: Vector
    kinds: tuple[Kind, ...]
    times: int = 1
    """How often the instruction ran. The channels are those of the last time."""

    @property
    def hex(self) -> list[str | None]:
        """None for a channel that is undefined or unknown, and for a deref."""
        return [spell_bits(channel, self.bit_size) for channel in self.channels]

    @property
    def text(self) -> str:
        """Such as `1.5` or `(1.0, undefined)`."""
        words = [
            spell_channel(channel, self.bit_size, kind)
            for channel, kind in zip(self.channels, self.kinds, strict=False)
        ]
        return words[0] if len(words) == 1 else f"({', '.join(words)})"


class Report(NamedTuple):
    values: list[Reading]
    """One for each line that ran and has a result, in the order of the text."""
    entry_rows: range
    """The rows of the entry point. Other functions reuse its names."""
    inputs: dict[str, str]
    """What was read from the world, in the form that `settings` takes."""
    effects: list[Reading]
    """One channel each, named by its location."""
    ending: Ending
    reason: str
    """Why it ended early, at `last_row`."""
    last_row: int
    unmodelled: dict[int, str]
    """Why the results of some rows are unknown."""
    unused_settings: list[str]
    """Locations that were set but never read: misspelt, or on a path that was not taken."""


def run_shader(
    shader: ParsedShader,
    opinfo: OpInfo | None = None,
    seed: int = 0,
    settings: Mapping[str, str] | None = None,
    step_limit: int = DEFAULT_STEP_LIMIT,
) -> Report:
    """`settings` maps a value (`%3`) to its channels (`1.0,2.0`), or a location (`in.VAR0.x`) to a number.

    Raises CannotRun or BadSetting.
    """
    program = Program(shader, opinfo)
    pinned, locations = _split_settings(program, settings or {})
    world = World(seed, locations)
    outcome = execute(program, world, step_limit, traced=True, pinned=pinned)
    last = {executed.row: executed for executed in outcome.trace}
    times = Counter(executed.row for executed in outcome.trace)
    inputs = {spell_location(location): spell_number(number) for location, number in world.answers.items()}
    return Report(
        [reading_of(program, last[row])._replace(times=times[row]) for row in sorted(last)],
        program.entry.function.rows,
        inputs,
        [effect_reading(location, cell) for location, cell in outcome.effects.items()],
        outcome.ending,
        outcome.reason,
        outcome.last_row,
        {row: reason for row, reason in program.unmodelled.items() if row in last},
        [name for name in locations if name not in inputs],
    )


def effect_reading(location: Location, cell: Cell) -> Reading:
    return Reading(spell_location(location), cell.row, cell.bit_size, (cell.channel,), (cell.kind,))


def reading_of(program: Program, executed: Executed) -> Reading:
    scope = program.routine_at(executed.row).scope
    return value_reading(scope, executed.row, executed.result)


def value_reading(scope: Scope, row: int, channels: Vector) -> Reading:
    dest: n.Dest = scope.nodes[row].dest  # type: ignore[union-attr, assignment]
    return Reading(
        dest.name, row, scope.shape(dest.name).bit_size, channels, tuple(scope.display_kinds(dest.name))
    )


def _split_settings(
    program: Program, settings: Mapping[str, str]
) -> tuple[dict[int, Vector], dict[str, str]]:
    scope = program.entry.scope
    pinned, locations = {}, {}
    for name, text in settings.items():
        try:
            if name.startswith(("%", "ssa_")):
                pinned[_row_of(scope, name)] = _channels(scope, name, text)
            else:
                parse_number(text, "float")
                locations[name] = text
        except ValueError as error:
            raise BadSetting(f"cannot set {name}: {error}") from None
    return pinned, locations


def _row_of(scope: Scope, name: str) -> int:
    if name not in scope.shapes or name not in scope.function.definitions:
        raise ValueError("the entry point has no such value")
    return scope.function.definitions[name]


def _channels(scope: Scope, name: str, text: str) -> Vector:
    """One number fills every channel."""
    _row_of(scope, name)
    (bit_size, num_components, _), words = scope.shape(name), text.strip("() ").split(",")
    if len(words) not in (1, num_components):
        raise ValueError(
            f"it has {num_components} channel{'s' * (num_components > 1)}, "
            f"but {len(words)} numbers were given"
        )
    kinds = scope.display_kinds(name)
    return tuple(
        [to_bits(parse_number(words[at % len(words)], kinds[at]), bit_size) for at in range(num_components)]
    )
