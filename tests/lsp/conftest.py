"""Tests that use `editor` share one server, and so one event loop."""

import inspect
from pathlib import Path

import pytest
import pytest_asyncio

from lsp.editor import Editor


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector, obj):
    if inspect.iscoroutinefunction(obj) and collector.path.is_relative_to(Path(__file__).parent):
        pytest.mark.asyncio(loop_scope="session")(obj)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_editor():
    async with Editor.started() as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="session")
async def editor(shared_editor):
    yield shared_editor
    await shared_editor.reset()
