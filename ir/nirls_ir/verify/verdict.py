"""What a comparison of two shaders concludes."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from nirls_ir.run.values import ConcreteValue


class Outcome(Enum):
    NO_DIFFERENCE = "no-difference-found"
    DIFFERENT = "different"
    NO_VERDICT = "no-verdict"


class Mismatch(NamedTuple):
    """The first instructions at which the two runs part. None where a shader has no counterpart."""

    before: ConcreteValue | None
    after: ConcreteValue | None


class Counterexample(NamedTuple):
    seed: int
    settings: dict[str, str]
    """With `seed`, what `run_shader` needs to show the difference in either shader."""
    location: str
    before: ConcreteValue | None
    after: ConcreteValue | None
    """The effect at `location`; None where a shader leaves it alone."""
    first_mismatch: Mismatch | None

    @property
    def options(self) -> list[str]:
        """Those of `nirls run` that replay it."""
        settings = (word for name, text in self.settings.items() for word in ("--set", f"{name}={text}"))
        return ["--seed", str(self.seed), *settings]


class Verdict(NamedTuple):
    outcome: Outcome
    summary: str
    """One sentence for a person, without the outcome's name."""
    inputs: int = 0
    """How many inputs both shaders ran to the end."""
    blocks_reached: int = 0
    blocks: int = 0
    """In both shaders together."""
    rounded: int = 0
    """How many inputs gave results that differ only in ways that NIR allows."""
    counterexample: Counterexample | None = None
    is_proved: bool = False
    is_suspect: bool = False
    """Whether a result visibly changed, although there is no verdict."""

    @property
    def status(self) -> str:
        """`proved`, `tested`, `wrong` or `unjudged`."""
        if self.outcome is Outcome.NO_DIFFERENCE:
            return "proved" if self.is_proved else "tested"
        return "wrong" if self.outcome is Outcome.DIFFERENT else "unjudged"

    @property
    def heading(self) -> str:
        return "proved" if self.is_proved else self.outcome.value.replace("-", " ")

    def describe(self, before: str, after: str) -> str:
        """The summary, with names for the two shaders."""
        example = self.counterexample
        if example is None or " before and " not in self.summary:
            return self.summary.replace("the first shader", before).replace("the second shader", after)
        return describe_values(example, f"in {before}", f"in {after}")


def describe_values(example: Counterexample, before: str = "before", after: str = "after") -> str:
    old, new = (side.text if side else "left alone" for side in (example.before, example.after))
    return f"{example.location} is {old} {before} and {new} {after}"


def no_verdict(reason: str, is_suspect: bool = False) -> Verdict:
    return Verdict(Outcome.NO_VERDICT, reason, is_suspect=is_suspect)


def proved(how: str) -> Verdict:
    return Verdict(Outcome.NO_DIFFERENCE, how, is_proved=True)
