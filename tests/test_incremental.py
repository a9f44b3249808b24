"""The quick ways to a dump's diagnostics give what the slow way gives."""

import random
import re
from itertools import accumulate

import pytest

from cli.samples import shader
from nirls.analysis import Analysis
from nirls.config import Config
from nirls_ir.text.change import change_between
from nirls_ir.text.document import Document, Position
from nirls_ir.validate import driver
from nirls_ir.validate.cache import ValidationCache
from nirls_passes.targets import TARGETS
from shaders import generate

CONTAINERS = {
    "plain": "{}",
    "prefixed": "{}",
    "fenced": "See:\n```\n{}```\n32 %0 = undefined\n1 %1 = flt %0, %0\n",
    "log": "nir_opt_dce\n{}\nnir_opt_cse\n",
}
OTHER_LINES = ["\n", "   \n", "// nirls: ignore[one-bit-bool]\n", "+ 32 %1 = undefined\n"]
CONTROL_FLOW = [
    "  }\n",
    "}\n",
    "  } else {\n",
    "  loop {\n",
    "  block b1:\n",
    "  break\n",
    "  return\n",
    "  goto b1\n",
]
SIZES = ["1", "16", "32", "16x2", "32x4"]
OPCODES = ["fadd", "fexp2", "mov", "vec2", "undefined"]


def mutation(rows, rng):
    """The rows to replace, and what takes their place: a slip, or a step of typing."""
    at, other = rng.randrange(1, len(rows)), rng.randrange(len(rows))
    row, names = rows[at], re.findall(r"(?:%|ssa_)\d+", "".join(rows))
    name = rng.choice(names)

    def changed(pattern, new):
        found = rng.choice([*re.finditer(pattern, row), re.search("$", row)])
        return row[: found.start()] + new + row[found.end() :]

    return rng.choice([
        (range(at, at + rng.choice([1, 1, 3])), []),
        (range(at, at), rows[other : other + rng.choice([1, 1, 3])]),
        (range(at, at), [row]),
        (range(at, at), [rng.choice(OTHER_LINES)]),
        (range(at, at + rng.randrange(2)), [rng.choice(CONTROL_FLOW)]),
        (range(at, at), [rows[other][: rng.randrange(len(rows[other]))] + "\n"]),
        (range(at, at + 2), rows[at : at + 2][::-1]),
        (range(at, at + 1), [changed(r"(?:%|ssa_)\d+", name)]),
        (range(at, at + 1), [changed(r"\b(?:1|16|32)(?:x\d)?\b", rng.choice(SIZES))]),
        (range(at, at + 1), [changed(r"(?<== )\w+", rng.choice(OPCODES))]),
        (range(at, at + 1), [changed(r"0x\w+|\.[xyzw]+", rng.choice(["0x1", ".yx", ".w"]))]),
    ])  # fmt: skip


def with_debug_names(text):
    return re.sub(r"%(\d*[05])\b", r"%\1.x", text)


@pytest.mark.parametrize("target", [None, "bifrost", "etnaviv"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_incremental_equals_fresh(container, target):
    rng, config, spliced = random.Random(f"{container}{target}"), Config(TARGETS.get(target)), 0
    prefix = "MESA: info: " * (container == "prefixed")
    for seed in range(4):
        shader = generate(rng.randrange(10_000), old=seed % 4 == 3, statements=10)
        rows = (
            CONTAINERS[container].format(with_debug_names(shader) if seed == 1 else shader).splitlines(True)
        )
        analysis = Analysis(Document("".join(prefix + row for row in rows)), config)
        for _ in range(12):
            old, new = mutation(rows, rng)
            undo = range(old.start, old.start + len(new)), rows[old.start : old.stop]
            for rows_gone, rows_come in [(old, new), undo][: rng.choice([1, 2, 2])]:
                rows[rows_gone.start : rows_gone.stop] = rows_come
                ends = Position(rows_gone.start, 0), Position(rows_gone.stop, 0)
                document = analysis.document.edited(*ends, "".join(prefix + row for row in rows_come))
                analysis, text = analysis.updated(document), "".join(prefix + row for row in rows)
                spliced += any(section.is_spliced for section in document.sections)
                if rng.random() < 0.9:
                    for number in analysis.unchecked():
                        analysis.check(number, remember=True)
                    fresh = Analysis(Document(text), config)
                    assert [(each.rows, each.shader.code) for each in document.dumps] == [
                        (each.rows, each.shader.code) for each in fresh.document.dumps
                    ], text
                    assert list(analysis.diagnostics()) == list(fresh.diagnostics()), text
    assert spliced


@pytest.mark.parametrize(
    "new", ["", "\n", "32 %9", "32 %9000 = fadd %0,\n", "32 %9000 = undefined\n32 %9001 = fneg %9000\n"]
)
def test_an_edit_among_instructions_checks_no_function_in_full(new, monkeypatch):
    text = generate(1)
    row = next(at for at, each in enumerate(text.split("\n")) if "= load_const" in each) + 1
    analysis = Analysis(Document(text), Config())
    analysis.check(0, remember=True)
    monkeypatch.delattr(ValidationCache, "suspects")
    document = analysis.document.edited(Position(row, 0), Position(row + 1, 0), new)
    analysis.updated(document).check(0, remember=True)
    assert document.sections[0].is_spliced


def test_an_edit_that_adds_a_vendor_intrinsic_changes_the_guess():
    text = generate(1, statements=100)
    row = max(at for at, each in enumerate(text.split("\n")) if " = " in each)
    analysis = Analysis(Document(text), Config())
    for line, hardware in [("32 %9000 = undefined\n", None), ("32 %9001 = @load_sm_id_nv\n", "NVIDIA")]:
        analysis.check(0, remember=True)
        analysis = analysis.updated(analysis.document.edited(Position(row, 0), Position(row, 0), line))
        assert getattr(analysis.guess(), "hardware", None) == hardware


def test_a_stray_brace_and_its_removal_check_no_function_in_full(monkeypatch):
    text = generate(1)
    row = max(at for at, each in enumerate(text.split("\n")) if " = " in each)
    analysis = Analysis(Document(text), Config())
    sound = list(analysis.check(0, remember=True))
    monkeypatch.delattr(ValidationCache, "suspects")
    analysis = analysis.updated(analysis.document.edited(Position(row, 0), Position(row, 0), "    }\n"))
    assert "block-structure" in [each.code for each in analysis.check(0, remember=True)]
    analysis = analysis.updated(analysis.document.edited(Position(row, 0), Position(row + 1, 0), ""))
    assert list(analysis.check(0, remember=True)) == sound
    assert analysis.document.sections[0].is_spliced


def new_control_flow(rows, rng):
    """A place, and a sound `if` or loop to put there."""
    names = re.findall(r"%\d+", "".join(rows))
    first = rng.randrange(1000, 100_000)

    def block(nth):
        jump = rng.choice([[], [], [], [], ["break"], ["continue"], ["return"]]) if nth < 2 else []
        uses = [f"32 %{first + nth} = fneg {rng.choice(names)}.x"] * rng.randrange(2)
        return [f"block b{first + nth}:", *uses, *jump]

    branch = [f"if {rng.choice(names)} {{", *block(0), "} else {", *block(1), "}", *block(2)]
    loop = ["loop {", *block(0), *rng.choice([[], ["break"]]), "}", *block(2)]
    at = rng.choice([at for at, row in enumerate(rows) if " = " in row or "succs" in row])
    return at, [f"    {line}\n" for line in rng.choice([branch, branch, loop])]


def sound_deletion(rows, rng):
    """The rows of an `if` or a loop, with the label after it."""
    start = rng.choice(
        [at for at, row in enumerate(rows) if row.lstrip().startswith(("if ", "loop ", "impl "))]
    )
    depths = accumulate(row.count("{") - row.count("}") for row in rows[start:])
    return range(start, start + list(depths).index(0) + 2)


@pytest.mark.parametrize("seed", range(4))
def test_incremental_equals_fresh_as_sound_control_flow_changes(seed):
    rng, kept = random.Random(seed), []

    def edit(gone, come):
        nonlocal analysis
        rows[gone.start : gone.stop] = come
        document = analysis.document.edited(Position(gone.start, 0), Position(gone.stop, 0), "".join(come))
        change = change_between(analysis.document.dumps[0].shader, document.dumps[0].shader)
        kept.append(bool(change and not change.keeps_control_flow and change.keeps_dominance))
        analysis, text = analysis.updated(document), "".join(rows)
        assert list(analysis.check(0, remember=True)) == list(Analysis(Document(text), Config()).check(0)), (
            text
        )

    for _ in range(10):
        rows = generate(rng.randrange(10_000), statements=12).splitlines(True)
        analysis = Analysis(Document("".join(rows)), Config())
        analysis.check(0, remember=True)
        for _ in range(4):
            at, new = new_control_flow(rows, rng)
            for part in rng.choice([[new], [new], [new[:2], new[2:-2], new[-2:]]]):
                edit(range(at, at), part)
                at += len(part)
            gone = sound_deletion(rows, rng)
            if not rows[gone.start].startswith("impl"):
                edit(gone, rng.choice([[], [], new]))
    assert any(kept)


def test_a_new_if_checks_no_function_in_full(monkeypatch):
    text = shader("1 %0 = undefined", "1 %1 = inot %0")
    row = text.split("\n").index("    1 %1 = inot %0")
    analysis = Analysis(Document(text), Config())
    analysis.check(0, remember=True)
    monkeypatch.delattr(ValidationCache, "suspects")
    for typed in ("if %9000 {", "block b901:", "} else {", "block b902:", "}", "block b903:"):
        analysis = analysis.updated(
            analysis.document.edited(Position(row, 0), Position(row, 0), f" {typed}\n")
        )
        errors = [each.code for each in analysis.check(0, remember=True) if each.severity == "error"]
        row += 1
    assert errors == ["undefined-value"]


class NoCache(ValidationCache):
    def suspects(self, shader, function):
        return list(function.rows)

    def passes(self, *_):
        return False


@pytest.mark.parametrize("old", [False, True], ids=["new", "old"])
def test_cached_validation_equals_uncached(old, monkeypatch):
    rng, codes = random.Random(old), set()
    for _ in range(30):
        whole = generate(rng.randrange(10_000), old=old, statements=10).splitlines(True)
        for _ in range(8):
            rows = whole.copy()
            for _ in range(rng.choice([1, 1, 3])):
                gone, new = mutation(rows, rng)
                rows[gone.start : gone.stop] = new
            text = "".join(rows[: rng.choice([None, None, None, len(rows) * 3 // 4])])
            cached = [driver.validate(dump.shader).diagnostics for dump in Document(text).dumps]
            with monkeypatch.context() as patch:
                patch.setattr(driver, "_cache_for", NoCache)
                assert [
                    driver.validate(dump.shader).diagnostics for dump in Document(text).dumps
                ] == cached, text
            codes.update(each.code for found in cached for each in found)
    assert codes > {
        "bit-size",
        "dominance",
        "duplicate-value",
        "undefined-value",
        "block-structure",
        "cut-off",
    }
