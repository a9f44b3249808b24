"""What a comparison of two shaders concludes."""

from enum import Enum
from typing import NamedTuple

from nirls_ir.run.report import Reading


class Outcome(Enum):
    NO_DIFFERENCE = "no-difference-found"
    DIFFERENT = "different"
    NO_VERDICT = "no-verdict"


class Parting(NamedTuple):
    """The first instruction at which the two runs part."""

    before: Reading
    after: Reading | None
    """None if names do not line up, and the second shader never computes the first one's value."""


class Counterexample(NamedTuple):
    seed: int
    settings: dict[str, str]
    """With `seed`, what `run_shader` needs to show the difference in either shader."""
    location: str
    before: Reading | None
    after: Reading | None
    """The effect at `location`; None where a shader leaves it alone."""
    parting: Parting | None


class Verdict(NamedTuple):
    outcome: Outcome
    summary: str
    """One sentence for a person, without the finding's name."""
    inputs: int = 0
    """How many inputs both shaders ran to the end."""
    blocks_reached: int = 0
    blocks: int = 0
    """In both shaders together."""
    rounded: int = 0
    """How many inputs gave results that differ only in ways that NIR allows."""
    counterexample: Counterexample | None = None
