"""Fixtures for every test: the installed command, and Mesa's own dumps where they are at hand."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


class Command:
    """Runs the `nirls` that is installed beside the Python that runs the tests."""

    path = str(Path(sysconfig.get_path("scripts")) / "nirls")

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, input=None, text=True, env=None, **options):
        """A CompletedProcess, with bytes if `text` is false. A traceback fails the test."""
        plain = {name: value for name, value in os.environ.items() if not name.endswith("_COLOR")}
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            input=input or ("" if text else b""),
            env=plain | (env or {}),
            encoding="utf-8" if text else None,
            **{"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300}
            | options,
        )
        assert "Traceback (most recent call last)" not in str(result.stderr), result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)


@pytest.fixture(scope="session", autouse=True)
def _cached_bytecode(tmp_path_factory):
    """Where Python is told to leave no caches, each run of the command would compile all of it anew."""
    with pytest.MonkeyPatch.context() as patch:
        if os.environ.get("PYTHONDONTWRITEBYTECODE"):
            patch.delenv("PYTHONDONTWRITEBYTECODE")
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture
def nirls(tmp_path):
    """`nirls("lint", path)` or `nirls.json("lint", path)`, run in `tmp_path`."""
    return Command(tmp_path)


@pytest.fixture
def write(tmp_path):
    """`write("a/b.nir", text_or_bytes)` makes a file under `tmp_path` and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def shared():
    """The folder of dumps that Mesa printed. They are not part of the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "mesa").is_dir():
        pytest.skip("needs Mesa's dumps in ../shared/mesa")
    return folder
