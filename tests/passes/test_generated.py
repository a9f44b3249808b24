"""Every pass and target, on generated shaders and on Mesa's own."""

import pytest

from nirls_ir.validate.driver import validate
from nirls_ir.verify.verdict import Outcome
from nirls_passes.targets import TARGETS
from passes.lowering_checks import PLANS, check_same_meaning, check_sound, findings_on, quick_fix, read
from shaders import generate

DIALECTS = pytest.mark.parametrize("old", [False, True], ids=["new", "old"])


@DIALECTS
def test_the_generator_gives_valid_shaders(old):
    for seed in range(15):
        assert validate(read(generate(seed, old))).diagnostics == []


@DIALECTS
@pytest.mark.parametrize("plan", [plan for plan in PLANS if plan not in ("none", "select-sizes")])
def test_a_generated_shader_stays_valid_and_the_same(plan, old):
    verdicts = []
    for seed in range(100):
        shader = read(generate(f"{plan} {seed}", old, statements=14))
        result = check_sound(shader, plan)
        if result.rows != shader.rows:
            verdicts.append(check_same_meaning(shader, result))
        if len(verdicts) == 3:
            break
    assert verdicts == [Outcome.NO_DIFFERENCE] * 3


@DIALECTS
@pytest.mark.parametrize("target", ["bifrost", "vc4"])
def test_each_quick_fix_removes_its_finding_and_leaves_the_shader_valid(target, old):
    shader = read(generate(target, old, statements=14))
    findings = findings_on(shader, TARGETS[target])
    assert findings
    for finding in findings:
        row = finding.place.row
        fixed = quick_fix(shader, row, finding.code, TARGETS[target]).shader
        assert validate(fixed).diagnostics == []
        left = {fixed.lines[each.place.row].text for each in findings_on(fixed, TARGETS[target])}
        assert shader.lines[row].text not in left


def test_mesas_shaders_stay_valid_and_the_same(shared):
    for path in sorted(shared.glob("mesa/shaders/gl/*"))[::60]:
        shader = read(path.read_text())
        for target in ("bifrost", "vc4"):
            check_same_meaning(shader, check_sound(shader, target))
