from ast import literal_eval
from pathlib import Path

import pytest
from lsprotocol.types import ExecuteCommandParams

FIXTURES = Path(__file__).parents[2] / "editors/fixtures"


@pytest.fixture
def fog():
    """One shader, with a loop."""
    return (FIXTURES / "fog.nir").read_text()


@pytest.fixture
def passes():
    """A log of two interleaved shaders. The last pass breaks the first of them."""
    return (FIXTURES / "passes.log").read_text()


@pytest.fixture
def log(passes, tmp_path):
    """The URI of that log, on disk and not open."""
    (tmp_path / "passes.log").write_text(passes)
    return (tmp_path / "passes.log").as_uri()


@pytest.fixture
def choose(editor):
    """Runs the command of the code action with a title."""

    async def run(buffer, title):
        # lsprotocol takes an action with a command for a bare command, and makes a string of the real one.
        command = literal_eval(str((await buffer.actions("source"))[title]["command"]))
        params = ExecuteCommandParams(command=command["command"], arguments=command["arguments"])
        await editor.request("workspace/executeCommand", params)

    return run
