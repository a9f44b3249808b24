import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fsin", ["fsin (opcode)", "fsin(a: float) -> float", "scalar only"]),
        ("@load_ubo", ["load_ubo (intrinsic)", "align_mul"]),
        ("nir_op_fadd", ["fadd (opcode)"]),
        ("nir_intrinsic_load_ubo", ["load_ubo (intrinsic)"]),
        ("etnaviv", ["`transcendentals`, `fdiv`, `imul`", "At most 4 channels"]),
        ("fneg", ["fneg (opcode)", "fneg (pass)"]),
        ("illegal-swizzle", ["illegal-swizzle (rule)", "Example:", "Fix:"]),
        ("vc4", ["vc4 (target)", "`bool-to-int32`"]),
        ("targets", ["etnaviv", "bifrost", "dxil"]),
    ],
)
def test_each_kind_of_name(nirls, name, expected):
    result = nirls("explain", name)
    assert result.returncode == 0
    assert [words for words in expected if words not in result.stdout] == []


def test_json_lists_each_meaning(nirls):
    opcode, lowering = nirls.json("explain", "fneg")
    assert (opcode["kind"], lowering["kind"]) == ("opcode", "pass")
    assert opcode["details"]["Signature"] == "fneg(a: float) -> float"


def test_a_misspelt_name_gets_the_nearest(nirls):
    result = nirls("explain", "fsqtr")
    assert result.returncode == 2
    assert "did you mean `fsqrt`?" in result.stderr


def test_a_pinned_release_knows_only_its_own_names(nirls):
    assert nirls("explain", "load_reg", "--mesa", "25.0").returncode == 0
    assert nirls("explain", "load_reg", "--mesa", "19.1").returncode == 2


def test_the_manual_is_up_to_date():
    generated = subprocess.check_output([sys.executable, "-Xutf8", DOCS / "make_manual.py"], encoding="utf-8")
    assert generated == (DOCS / "manual.md").read_text("utf-8"), "run docs/make_manual.py > docs/manual.md"
