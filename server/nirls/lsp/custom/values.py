"""What to show beside a dump's lines: the values of a run, or of a counterexample."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from nirls.printable import printable
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.verify.verdict import Counterexample, Mismatch

if TYPE_CHECKING:
    from nirls_ir.run.report import ConcreteValue, Report

Side = Literal["before", "after"]

_MOST_EFFECTS = 4  # a store in a loop may have thousands


def labels_of(report: Report) -> dict[int, str]:
    """By row of the dump."""
    labels = {
        value.row: f"=> {value.text}"
        + " (set)" * value.is_set
        + f" (last of {value.times})" * (value.times > 1)
        for value in report.values
    }
    effects: dict[int, list[str]] = {}
    for effect in report.effects:
        effects.setdefault(effect.row, []).append(f"{effect.name} = {effect.text}")
    for row, texts in effects.items():
        shown = ", ".join(texts[:_MOST_EFFECTS]) + (", …" if texts[_MOST_EFFECTS:] else "")
        labels[row] = printable(f"{labels.get(row, '')} → {shown}".lstrip())
    return labels


def counterexample_labels(
    shader: ParsedShader,
    opinfo: OpInfo | None,
    example: Counterexample,
    side: Side,
    elsewhere: str,
    poll: Callable[[], None],
) -> dict[int, str]:
    """`elsewhere` names the other side, as in "in good.nir"."""
    from nirls_ir.run.report import run_shader  # it loads NumPy

    report = run_shader(shader, opinfo, example.seed, example.settings, poll=poll)
    labels = labels_of(report._replace(values=[each._replace(is_set=False) for each in report.values]))
    ours, theirs = _seen_from(example, side)
    if ours:
        there = theirs.text if theirs else "not written"
        labels[ours.row] = printable(f"→ {example.location} = {ours.text}, but {there} {elsewhere}")
    ours, theirs = _seen_from(example.first_mismatch, side)
    if ours:
        there = theirs.text if theirs else "never computed"
        labels[ours.row] = printable(f"=> {ours.text}, but {there} {elsewhere}")
    return labels


def mismatch_row(example: Counterexample, side: Side) -> int | None:
    """Of the first value that differs, or else of the effect."""
    value = _seen_from(example.first_mismatch, side)[0] or _seen_from(example, side)[0]
    return value.row if value else None


def _seen_from(
    pair: Counterexample | Mismatch | None, side: Side
) -> tuple[ConcreteValue | None, ConcreteValue | None]:
    if pair is None:
        return None, None
    return (pair.before, pair.after) if side == "before" else (pair.after, pair.before)
