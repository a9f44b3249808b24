"""What each pass did to a shader."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from nirls_ir.analysis.liveness import peak_pressure
from nirls_ir.compare.comparison import Comparison, compare, differ
from nirls_ir.compare.texts import Sides, sides
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.model.reader import read_shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.skimming import count_instructions
from nirls_ir.validate.driver import validate


class Step(NamedTuple):
    entry: Entry
    instructions: int
    delta: int | None  # against the previous dump; None for the first
    changed: bool  # False if only numbers, padding or comments differ
    errors: int  # of validity

    @property
    def peak_pressure(self) -> int:
        """In 32-bit registers. It takes the dump's IR, which the rest mostly does without."""
        return peak_pressure(read_shader(self.entry.dump.shader))


def steps(
    history: History, opinfo: OpInfo | None = None, wanted: Callable[[Entry], bool] = lambda _: True
) -> Iterator[Step]:
    """One for each wanted dump. Each is parsed only when its turn comes, so a caller can pause or stop."""
    for previous, entry in zip([None, *history.entries], history.entries, strict=False):
        if wanted(entry):
            before, after = previous and previous.dump.shader, entry.dump.shader
            count, errors = count_instructions(after), len(validate(after, opinfo).errors)
            delta = None if before is None else count - count_instructions(before)
            yield Step(entry, count, delta, before is None or differ(before, after), errors)


def pass_comparison(log: Log, entry: Entry) -> Comparison | None:
    """With the shader's previous dump. None for its first."""
    previous = log.previous(entry)
    return compare(previous.dump.shader, entry.dump.shader) if previous else None


def pass_sides(log: Log, entry: Entry) -> Sides:
    """For a diff view. Before a shader's first dump there is nothing."""
    comparison = pass_comparison(log, entry)
    return sides(comparison) if comparison else Sides("", entry.dump.shader.code)
