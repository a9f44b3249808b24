"""The docs: links lead somewhere, transcripts are what the command prints, and every option is named."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from nirls.cli.main import COMMANDS

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "vscode-extension/README.md"]
TEXTS = {page: page.read_text("utf-8") for page in sorted(PAGES)}
TRANSCRIPTS = [
    each for text in TEXTS.values() for each in re.findall(r"(?ms)^\$ nirls (.*?)\n(.*?)(?=^```)", text)
]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", TEXTS[page])


def anchors(page):
    """As GitLab and GitHub make them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path if path else page).resolve(), anchor


@pytest.mark.parametrize("page", TEXTS, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


@pytest.mark.parametrize(("command", "shown"), TRANSCRIPTS, ids=[command for command, _ in TRANSCRIPTS])
def test_a_transcript_is_what_the_command_prints(nirls, tmp_path, command, shown):
    fresh = {"XDG_CACHE_HOME": str(tmp_path)}
    assert nirls(*shlex.split(command), cwd=ROOT, env=fresh, stderr=subprocess.STDOUT).stdout == shown


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(nirls, command):
    options = set(re.findall(r"--[a-z-]+", nirls(command, "--help").stdout)) - {"--help"}
    overview = ROOT / "docs/command.md"
    page = re.search(rf"(?m)^\|.*`{command}`.*\]\(([\w-]+\.md)", TEXTS[overview])
    text = TEXTS[overview] + (TEXTS[ROOT / "docs" / page[1]] if page else "")
    assert options <= set(re.findall(r"--[a-z-]+", text))
