"""Real editors, set up as docs/editors.md says. `.ci/editors` installs them and sets NIRLS_TOOLS."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def environment(tmp_path):
    """A new user's environment: an empty home, with the editors and `nirls` on PATH."""
    tools = os.environ.get("NIRLS_TOOLS") or pytest.skip("NIRLS_TOOLS is not set; see .ci/editors")
    path = [sysconfig.get_path("scripts"), f"{tools}/bin", os.environ["PATH"]]
    return {"HOME": str(tmp_path), "PATH": os.pathsep.join(path), "LANG": "C.UTF-8"}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "fixtures", tmp_path / "shaders")


@pytest.fixture
def configure(tmp_path):
    """Copies the manual's code block in a language to a file under ~/.config."""

    def copy(language, name):
        manual = (HERE.parents[1] / "docs/editors.md").read_text()
        path = tmp_path / ".config" / name
        path.parent.mkdir(parents=True)
        path.write_text(re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1])
        return path

    return copy
