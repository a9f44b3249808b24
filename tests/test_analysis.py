import random
import re
from pathlib import Path

import pytest

from nirls.analysis import Analysis
from nirls.config import Config
from nirls_ir.text.document import Document, Position
from nirls_passes.targets import TARGETS

FIXTURES = Path(__file__).parent / "fixtures"
NEW, OLD = ((FIXTURES / name).read_text() for name in ("new.nir", "old.nir"))
LOG = f"nir_opt_cse\n{NEW}\nnir_opt_dce\n{NEW}\n{OLD}"
REPLACEMENTS = {
    r"%\d+": ["%1", "%5", "%9", "%12", "%99", "%3.y", "%1.name"],
    r"ssa_\d+": ["ssa_0", "ssa_1", "ssa_9", "r0"],
    r"\b32(x\d)?\b": ["16", "32", "16x2", "32x4", "1"],
    r"\bf[a-z]+2?\b": ["fadd", "fexp2", "iand", "fneg", "phi b0:", "fnord"],
    r"0x\w+": ["0x00000001", "0x3f000000", "0x2"],
    r"\[\d\]": ["[0]", "[1]", "[2]"],
    r"\bb\d\b": ["b1", "b4"],
    r"[,=(){}]": ["", ",", "="],
    r"\n": [
        "",
        "\n\n",
        " // nirls: ignore[one-bit-bool]\n",
        " // exact\n",
        "\n// nirls: target=vc4\n",
        "\nbreak\n",
    ],
    r"GLSL\d|nir_\w+": ["GLSL2", "glsl_to_nir"],
    r"shader: ": ["", "x: shader: "],
}


def flagged(text, target=None):
    analysis = Analysis(Document(text), Config(TARGETS.get(target)))
    return [(each.location.row, each.code, each.severity) for each in analysis.diagnostics()]


def test_target_rules_apply_to_a_shaders_last_dump_and_validity_to_all():
    broken = LOG.replace("%8.wzyx", "%1.wzyx", 1)
    rows = broken.split("\n")
    last_flt, last_fexp2 = (
        max(at for at, row in enumerate(rows) if part in row) for part in ("= flt %", "= fexp2")
    )
    found = [each for each in flagged(broken, "etnaviv") if each[1] != "unsupported-intrinsic"]
    assert [each for each in found if each[0] < len(rows) - OLD.count("\n")] == [
        (next(at for at, row in enumerate(rows) if "%1.wzyx" in row), "swizzle-range", "error"),
        (last_flt, "one-bit-bool", "error"),
        (last_fexp2, "vector-transcendental", "error"),
    ]


def test_with_no_target_the_first_finding_is_information_and_the_rest_are_hints():
    text = "32 %0 = undefined\n1 %1 = flt %0, %0\n1 %2 = inot %1\n"
    assert flagged(text) == [(1, "one-bit-bool", "info"), (2, "one-bit-bool", "hint")]
    (summary,) = Analysis(Document(text), Config(), hints=False).diagnostics()
    assert "a 1-bit value, and this shader has 2;" in summary.message


def test_a_comment_picks_the_target_for_what_follows_and_beats_the_setting():
    assert {code for _, code, _ in flagged(f"{NEW}\n// nirls: target=dxil\n{OLD}", "etnaviv")} == {
        "one-bit-bool", "vector-transcendental", "vector-op", "unsupported-intrinsic",
    }  # fmt: skip
    assert flagged(f"// nirls: target=none\n{NEW}", "etnaviv") == []
    assert flagged(f"// nirls: target=vivante\n{NEW}", "none") == [(0, "unknown-target", "error")]


def test_an_unknown_target_obeys_the_settings():
    document = Document("// nirls: target=vivante\n32 %0 = undefined\n")
    (softened,) = Analysis(document, Config(severities=(("unknown-target", "warning"),))).diagnostics()
    assert softened.severity == "warning"
    assert list(Analysis(document, Config(ignore=frozenset({"unknown-target"}))).diagnostics()) == []


@pytest.mark.parametrize("prefix", ["", "MESA: info: "])
@pytest.mark.parametrize("target", [None, "bifrost", "etnaviv"])
def test_any_series_of_edits_gives_the_findings_of_the_final_text(target, prefix):
    rng, config = random.Random(f"{target}{prefix}"), Config(TARGETS.get(target))
    for _ in range(15):
        text = "".join(prefix + row for row in LOG.splitlines(True))
        analysis = Analysis(Document(text), config)
        for _ in range(12):
            pattern, choices = rng.choice(list(REPLACEMENTS.items()))
            found, new = rng.choice([*re.finditer(pattern, text), re.match("", text)]), rng.choice(choices)
            start, end = (
                Position(text.count("\n", 0, at), at - text.rfind("\n", 0, at) - 1) for at in found.span()
            )
            text = text[: found.start()] + new + text[found.end() :]
            analysis = analysis.updated(analysis.document.edited(start, end, new))
            if rng.random() < 0.8:
                for number in analysis.unchecked():
                    analysis.check(number, remember=True)
                assert list(analysis.diagnostics()) == list(Analysis(Document(text), config).diagnostics()), (
                    text
                )
