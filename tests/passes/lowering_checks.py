"""What every lowering must hold to, and the helpers that the snippet tests call."""

from textwrap import dedent

import pytest

from nirls_ir.text.document import Document
from nirls_ir.validate.driver import opinfo_for, validate
from nirls_ir.verify.search import verify
from nirls_ir.verify.verdict import Outcome
from nirls_passes.catalogue import PASSES, alu_to_scalar, passes_for
from nirls_passes.checks import MENDABLE_RULES, check_target
from nirls_passes.driver import Refusal, fixing_pass, lower, would_change
from nirls_passes.targets import TARGETS

PLANS = {name: [each] for name, each in PASSES.items()}
PLANS |= {name: passes_for(target) for name, target in TARGETS.items()}
PLANS["lower-packs"] = [alu_to_scalar(lower_packs=True)]


def tidy(snippet):
    return dedent(snippet).lstrip("\n").rstrip(" ")


def read(text):
    (dump,) = Document(text).dumps
    return dump.shader


def text_of(shader):
    return "".join(shader.rows)


def findings_on(shader, target):
    """Those that a pass can mend."""
    return [each for each in check_target(shader, opinfo_for(shader), target) if each.code in MENDABLE_RULES]


def quick_fix(shader, row, code, target):
    return lower(shader, [fixing_pass(shader, row, code, target)], rows=[row])


def check_sound(shader, plan):
    """The result, read afresh, is as valid as the input, clean, final, and what the edits give."""
    lowered = lower(shader, PLANS[plan])
    assert shader.apply(lowered.edits).rows == lowered.shader.rows
    assert bool(lowered.edits) == would_change(shader, PLANS[plan])
    result = read(text_of(lowered.shader))
    assert [each.message for each in validate(result).diagnostics] == [
        each.message for each in validate(shader).diagnostics
    ]
    assert not lower(result, PLANS[plan]).edits
    assert plan not in TARGETS or findings_on(result, TARGETS[plan]) == []
    return result


def check_same_meaning(before, after):
    verdict = verify(before, after, inputs=6)
    assert verdict.outcome is not Outcome.DIFFERENT, verdict.summary
    return verdict.outcome


def check_lowering(plan, snippet):
    """The snippet is a patch: lines that start with `-` go, and those with `+` come."""
    rows = tidy(snippet).splitlines(keepends=True)
    before, after = ("".join(row[2:] or "\n" for row in rows if row[0] != other) for other in "+-")
    assert text_of(check_sound(read(before), plan)) == after


def check_unchanged(plan, snippet):
    assert lower(read(tidy(snippet)), PLANS[plan]).edits == ()


def check_refusal(plan, snippet, row, reason, opinfo=None):
    with pytest.raises(Refusal, match=reason) as refusal:
        lower(read(tidy(snippet)), PLANS[plan], opinfo)
    assert refusal.value.row == row
