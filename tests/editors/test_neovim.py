import json
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def neovim(environment, folder, configure):
    """Plays a scenario of neovim.lua and returns what it saw."""
    init = configure("lua", "nvim/init.lua")

    def play(scenario):
        script = Path(__file__).with_name("neovim.lua")
        command = ["nvim", "--headless", "-u", init, "-l", script, scenario]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=180)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return play


def test_diagnostics_hover_and_a_quick_fix(neovim):
    seen = neovim("fix")
    assert seen["codes_before"] == ["unsupported-negate"]
    assert "fexp2" in seen["hover"]
    assert "%3 = fmul %2" in seen["text_after"]
    assert "fneg" not in seen["text_after"]


def test_a_code_action_opens_the_diff_of_a_pass(neovim):
    changed = [line for line in neovim("diff")["lines"] if line.startswith(("- ", "+ "))]
    assert any(line.startswith("-") and "fsub" in line for line in changed)
    assert not any("fsat" in line for line in changed)


def test_a_run_shows_values_as_inlay_hints(neovim):
    assert neovim("run")["hint"] == "=> 3 (last of 3)"


def test_a_slice_fades_the_other_lines(neovim):
    faded = neovim("slice")["faded"]
    assert "fmul" in faded and "store_output" in faded
    assert "ige" not in faded and "break" not in faded
