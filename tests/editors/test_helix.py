import subprocess
import time

import pytest


class Terminal:
    """A tmux server of the test's own, to type into and read from."""

    def __init__(self, socket, environment):
        self._socket = socket
        self._environment = environment

    def tmux(self, *arguments):
        command = ["tmux", "-S", self._socket, *arguments]
        return subprocess.check_output(command, env=self._environment, text=True)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def wait_for(self, text):
        for _ in range(600):
            if text in (screen := self.tmux("capture-pane", "-p")):
                return screen
            time.sleep(0.1)
        pytest.fail(f"{text!r} never showed:\n{screen}")


@pytest.fixture
def helix(environment, folder, configure, tmp_path):
    configure("toml", "helix/languages.toml")
    terminal = Terminal(tmp_path / "tmux", environment)
    terminal.tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", folder, "hx", "fog.nir:13:17")
    yield terminal
    terminal.tmux("kill-server")


def test_diagnostics_hover_and_a_quick_fix(helix):
    helix.wait_for("unsupported-negate")

    helix.press("Space", "k")
    helix.wait_for("fneg(a: float)")

    helix.press("Space", "a")
    helix.wait_for("Lower this with `alu-to-scalar`")
    helix.press("Enter")
    assert helix.wait_for("%3 = vec2").count("= fneg %2.") == 2
