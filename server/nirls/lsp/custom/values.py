"""What to show beside a dump's lines: the values of a run, or of a counterexample."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from nirls.printable import printable
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.run.report import Report, run_shader
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.verify.verdict import Counterexample

_MOST_EFFECTS = 4  # a store in a loop may have thousands


class Evidence(NamedTuple):
    """One side of a counterexample, in the rows of its dump."""

    labels: dict[int, str]
    mismatch: int | None


def labels_of(report: Report, settings: Collection[str] = ()) -> dict[int, str]:
    """By row of the dump."""
    labels = {
        value.row: f"=> {value.text}"
        + " (set)" * (value.name in settings)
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


def evidence(
    shader: ParsedShader,
    opinfo: OpInfo | None,
    example: Counterexample,
    side: Literal["before", "after"],
    other: str,
) -> Evidence:
    """`other` names the shader on the opposite side."""
    labels = labels_of(run_shader(shader, opinfo, example.seed, example.settings))
    order = 1 if side == "before" else -1
    mismatch = None
    ours, theirs = (example.before, example.after)[::order]
    if ours:
        mismatch, there = ours.row, theirs.text if theirs else "not written"
        labels[ours.row] = printable(f"→ {example.location} = {ours.text}, but {there} in {other}")
    if first := example.first_mismatch:
        ours, theirs = (first.before, first.after)[::order]
        if ours:
            mismatch, there = ours.row, theirs.text if theirs else "never computed"
            labels[ours.row] = printable(f"=> {ours.text}, but {there} in {other}")
    return Evidence(labels, mismatch)
