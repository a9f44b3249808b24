"""What became of the attempt to prove a rule. It is plain data, and needs neither NumPy nor z3."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

Outcome = Literal["proved", "tested", "wrong", "unknown"]


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str
    """How it was proved or tested, why it is unknown, or how the two sides differ."""
    counterexample: dict[str, str] | None = None
    """Each variable, as `a@32`, with its value."""
    shielded_by: int | None = None
    """If earlier rules take every wrong case that was found: which of them takes the counterexample."""
    notes: Sequence[str] = ()
    is_expected_to_fail: bool = False
    is_malformed: bool = False

    @property
    def summary(self) -> str:
        given = ", ".join(f"{name} = {value}" for name, value in (self.counterexample or {}).items())
        return f"for {given}, {self.reason}" if given else self.reason
