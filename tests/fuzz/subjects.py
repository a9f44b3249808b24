"""What is fuzzed, what must hold whatever the text, and how dumps are damaged."""

import re
from contextlib import suppress
from pathlib import Path

from nirls.analysis import Analysis
from nirls.config import Config
from nirls_ir.compare.comparison import compare
from nirls_ir.compare.texts import sides, unified
from nirls_ir.model.reader import read_shader
from nirls_ir.model.renumbering import renumber
from nirls_ir.run.report import CannotRun, run_shader
from nirls_ir.text.document import Document
from nirls_ir.text.formatting import format_shader
from nirls_ir.validate.driver import validate
from nirls_ir.verify.search import verify
from nirls_ir.verify.verdict import Outcome
from nirls_passes.catalogue import PASSES, passes_for
from nirls_passes.driver import Refusal, lower
from nirls_passes.targets import TARGETS
from shaders import generate

ROOT = Path(__file__).resolve().parents[2]
TOKEN = re.compile(r"%?\w+|\S")
ODDITIES = [
    "",
    "0",
    "-1",
    "64",
    "1",
    "x16",
    "9" * 30,
    ".",
    ".p",
    "\0",
    "\r",
    "\x1b[m",
    "\udcff",
    "`",
    "٣",
    "²",
    "...",
]


def seeds():
    written = [
        path.read_text()
        for folder in ("examples", "tests/fixtures")
        for path in (ROOT / folder).glob("*.nir")
    ]
    return sorted(written) + [generate(seed, old=seed % 2 == 0, statements=6) for seed in range(12)]


def damaged(text, rng):
    """With one token, line or stretch changed. A token mostly gives way to its like, to stay near valid."""
    tokens, lines = list(TOKEN.finditer(text)), text.split("\n")
    kind = rng.random()
    if kind < 0.7 and tokens:
        token = rng.choice(tokens)
        alike = [other[0] for other in tokens if other[0][0].isalpha() == token[0][0].isalpha()]
        same_start = [other for other in alike if other[0] == token[0][0]]
        new = rng.choice(rng.choice([ODDITIES, alike, same_start, same_start, same_start]))
        return text[: token.start()] + new + text[token.end() :]
    if kind < 0.95:
        at = rng.randrange(len(lines))
        line = lines.pop(at) if rng.random() < 0.7 else lines[at]
        if rng.random() < 0.7:
            lines.insert(rng.randrange(len(lines) + 1), line)
        return "\n".join(lines)
    cut = rng.randrange(len(text) + 1)
    return rng.choice([text[:cut], text[cut:]])


def shaders_in(text):
    return [dump.shader for dump in Document(text).dumps]


def read(text):
    document = Document(text)
    assert document.text == text
    for target in (None, TARGETS["bifrost"]):
        for diagnostic in Analysis(document, Config(target)).diagnostics():
            row, start, end = diagnostic.location
            assert 0 <= start <= end <= len(document.row(row)), diagnostic
    for dump in document.dumps:
        shader = dump.shader
        assert len(shader.lines) == len(shader.rows) == len(dump.rows)
        for finding in validate(shader).diagnostics:
            with suppress(Refusal):
                shader.apply(finding.fix.edits if finding.fix else ())
        for edits in (format_shader(shader), renumber(read_shader(shader))):
            with suppress(Refusal):
                comparison = compare(shader, shader.apply(edits))
                sides(comparison), list(unified(comparison))


def lower_every_way(text):
    for shader in shaders_in(text):
        for passes in [[each] for each in PASSES.values()] + list(map(passes_for, TARGETS.values())):
            with suppress(Refusal):
                lowered = lower(shader, passes)
                if lowered.edits:
                    assert len(validate(lowered.shader).errors) <= len(validate(shader).errors)
                    assert not lower(lowered.shader, passes).edits


def run(text):
    for shader in shaders_in(text):
        with suppress(CannotRun):
            for value in run_shader(shader, step_limit=2_000).values:
                assert value.text
        assert verify(shader, shader, inputs=2).outcome is not Outcome.DIFFERENT


SUBJECTS = {"parser": read, "passes": lower_every_way, "interpreter": run}
