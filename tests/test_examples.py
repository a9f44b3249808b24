import json
import subprocess
import sys
from pathlib import Path

from nirls_ir.validate.rules import RULES as VALIDITY_RULES
from nirls_passes.checks import RULES as TARGET_RULES

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_the_examples_show_every_finding():
    done = subprocess.run(
        [sys.executable, "-m", "nirls", "lint", "--format", "json", EXAMPLES], capture_output=True
    )
    assert done.returncode == 1
    assert {finding["code"] for finding in json.loads(done.stdout)} == {*VALIDITY_RULES, *TARGET_RULES}


def test_the_architecture_page_shows_the_pass_as_it_is():
    root = Path(__file__).parent.parent
    shown = (root / "docs/architecture.md").read_text().split("```python\n")[1].split("```")[0]
    assert (root / "passes/nirls_passes/cleanups/cse.py").read_text().endswith(shown)
