"""`lint --fix` and `source.fixAll`: the safe fixes of what is reported, then the target's passes."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from nirls.analysis import Analysis
from nirls.checking import Task, check_section
from nirls.located import LocatedDiagnostic
from nirls_ir.diagnostics import Edit
from nirls_ir.text.document import Document, Dump
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.refusal import Refusal
from nirls_ir.text.section import Section
from nirls_passes.catalogue import passes_for
from nirls_passes.checks import MENDABLE_RULES
from nirls_passes.checks import RULES as TARGET_RULES
from nirls_passes.driver import lower

_MOST_ROUNDS = 10  # a fix can uncover another, or have to wait for one on the same row


class Fixed(NamedTuple):
    analysis: Analysis  # the one that went in, if nothing changed
    refusals: list[tuple[int, str]]  # the document's row, and why it was not changed


class Outcome(NamedTuple):
    """Of one round on one section."""

    text: str | None  # None if it stays
    refusals: list[tuple[int, str]]  # in the section's rows


# Like `ordered_map`: a function, its items, and their size in characters.
Spread = Callable[[Callable[[int], Outcome], list[int], int], Iterable[Outcome]]


def fix(analysis: Analysis, numbers: Iterable[int], spread: Spread) -> Fixed:
    """The sections with these numbers."""
    outcomes: dict[int, Outcome] = {}
    pending, may_lower = list(numbers), _may_lower(analysis)
    for _ in range(_MOST_ROUNDS):
        sections = analysis.document.sections.copy()
        size = sum(len(sections[number].text) for number in pending)
        mend = partial(_fix_section, analysis.document, analysis.tasks, may_lower)
        outcomes.update(zip(pending, spread(mend, pending, size), strict=True))
        changed = {number: text for number in pending if (text := outcomes[number].text) is not None}
        if not changed:
            break
        for number, text in changed.items():
            sections[number] = Section(text, sections[number].headed)
        analysis, pending = analysis.updated(Document(sections)), list(changed)
    first_rows = analysis.document.section_rows
    return Fixed(
        analysis, [(first_rows[at] + row, why) for at, each in outcomes.items() for row, why in each.refusals]
    )


def is_fixable(analysis: Analysis, number: int) -> bool:
    """Whether `fix` has work in a section, as far as its diagnostics tell."""
    found = analysis.check(number)
    if any(each.fix and each.fix.safe for each in found):
        return True
    is_flagged = any(each.code in MENDABLE_RULES for each in found)
    is_invalid = any(each.severity == "error" and each.code not in TARGET_RULES for each in found)
    has_target = any(aim.target for aim in analysis.tasks[number].aims)
    return is_flagged and has_target and not is_invalid and _may_lower(analysis)


def _may_lower(analysis: Analysis) -> bool:
    """After a misspelt comment, a dump would be lowered for another target."""
    known = analysis.config.targets
    return not any(task.directives.unknown_targets(known) for task in analysis.tasks)


def _fix_section(document: Document, tasks: list[Task], may_lower: bool, number: int) -> Outcome:
    section, task = document.sections[number], tasks[number]
    diagnostics = check_section(section, task)
    shaders, refusals = {}, list[tuple[int, str]]()
    for dump in document.dumps_in(number) if diagnostics else ():
        extent = section.extents[dump.nth]
        own = [each.shifted(-extent.start) for each in diagnostics if each.location.row in extent]
        edits, refused = _safe_edits(dump.shader, own)
        try:
            if shader := dump.shader.apply(edits) if edits else may_lower and _lowered(dump, own, task):
                shaders[dump] = shader
        except Refusal as refusal:
            refused.append(refusal)
        first_rows = {each.reason: extent.start + each.row for each in reversed(refused)}
        refusals += sorted((row, reason) for reason, row in first_rows.items())
    text = Document([section]).with_shaders(shaders).text
    return Outcome(None if text == section.text else text, refusals)


def _safe_edits(
    shader: ParsedShader, diagnostics: list[LocatedDiagnostic]
) -> tuple[list[Edit], list[Refusal]]:
    edits: dict[int, Edit] = {}
    refusals = []
    for fix in (each.fix for each in diagnostics if each.fix and each.fix.safe):
        try:
            for edit in fix.edits:
                shader.render(edit)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            if not any(edit.row in edits for edit in fix.edits):
                edits |= {edit.row: edit for edit in fix.edits}
    return list(edits.values()), refusals


def _lowered(dump: Dump, diagnostics: list[LocatedDiagnostic], task: Task) -> ParsedShader | None:
    target, config = task.aims[dump.nth].target, task.config
    if target is None or not any(each.code in MENDABLE_RULES for each in diagnostics):
        return None
    if not task.directives.ignored and all(map(config.reports, MENDABLE_RULES)):
        return lower(dump.shader, passes_for(target), config.opinfo).shader
    # A line may be flagged by one rule and silenced for another: one pass a round, on its own diagnostics.
    start = dump.row - dump.section_row
    silenced = {row - start for row, code in task.directives.ignored if code in TARGET_RULES}
    for which in passes_for(target):
        rows = {each.location.row for each in diagnostics if each.code in which.rules}
        if "vector-op" in which.rules:  # the pieces of a split line would lack its comment
            rows -= silenced
        if rows and (lowered := lower(dump.shader, [which], config.opinfo, rows)).edits:
            return lowered.shader
    return None
