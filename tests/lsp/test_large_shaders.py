"""Slices, register pressure, and what a hover says of a value's range and divergence."""

from ast import literal_eval

import pytest

from lsp.editor import CAPABILITIES, Editor, shader
from lsp.samples import BRANCHES, at, prefixed

MARKED = """
    div 32 %0 = @load_subgroup_invocation
    con 32x4 %1 = @load_workgroup_size
    con 32 %2 = load_const (0x000000fc)
    div 32 %3 = iand %0, %2
    div 32 %4 = iadd %3, %1.x
    @store_shared (%4, %0)
"""


async def choose(buffer, title):
    # lsprotocol takes an action with a command for a bare command, and makes a string of the real one.
    command = literal_eval(str((await buffer.actions("source"))[title]["command"]))
    return await buffer.editor.request("workspace/executeCommand", command)


async def faded(buffer):
    found = await buffer.diagnostics(lambda found: any(each["code"] == "slice" for each in found))
    ranges = [each["range"] for each in found if each.get("tags") == [1]]
    return {row for each in ranges for row in range(each["start"]["line"], each["end"]["line"] + 1)}


@pytest.mark.parametrize(
    ("marked", "title", "shown", "summary"),
    [
        ("$0fneg", "depends on", [*range(7, 17), 19, 23], "%5 depends on 5 other instructions."),
        ("fneg %$03", "depends on", [7, 8, 9, 10, 11], "%3 depends on 3 other instructions."),
        ("%$06 =", "affects", [*range(21, 26), 27, 28, 29], "%6 affects 2 other instructions."),
    ],
)
async def test_a_slice_fades_the_rest_of_its_function(editor, marked, title, shown, summary):
    buffer = editor.open(prefixed(at(BRANCHES, marked)))
    await choose(buffer, f"Show what this {title}")
    assert set(range(7, 30)) - await faded(buffer) == set(shown)
    assert (await editor.wait_for("window/showMessage"))["message"] == summary


async def test_a_slice_goes_when_asked_and_at_an_edit(editor):
    def has_none(found):
        return all(each["code"] != "slice" for each in found)

    buffer = editor.open(at(BRANCHES, "$0fneg"))
    await choose(buffer, "Show what this affects")
    await faded(buffer)
    editor.received.clear()
    await choose(buffer, "Show all lines again")
    await buffer.diagnostics(has_none)
    await choose(buffer, "Show what this affects")
    buffer.replace("fabs", "fsat")
    assert has_none(await buffer.diagnostics())
    assert "Show all lines again" not in await buffer.actions("source")


async def test_pressure_hints_can_be_switched_on(editor):
    buffer = editor.open(shader(at(MARKED, "$0iand")))
    assert not any("uniform" in each["label"] for each in await buffer.hints())
    await choose(buffer, "Show register pressure")
    await editor.wait_for("workspace/inlayHint/refresh")
    labels = [each["label"] for each in await buffer.hints() if "uniform" in each["label"]]
    assert labels == [
        f"{u} uniform, {d} divergent" for u, d in [(0, 1), (4, 1), (4, 1), (4, 2), (0, 2), (0, 0)]
    ]
    assert "Hide register pressure" in await buffer.actions("source")
    assert not editor.received["workspace/codeLens/refresh"]


async def test_a_dump_without_marks_has_one_figure_and_a_fragment_none(editor):
    editor.configure(inlayHints={"pressure": True})
    body = "32x2 %0 = @load_frag_coord\n32 %1 = fadd %0.x, %0.y\n@store_shared (%1, %1)\n"
    assert [each["label"] for each in await editor.open(shader(body)).hints()] == [
        "2 live",
        "1 live",
        "0 live",
    ]
    assert await editor.open(body).hints() == []


async def test_the_lens_of_a_function_leads_to_its_peak(editor):
    buffer = editor.open(shader(MARKED))
    [lens] = await buffer.ask("codeLens")
    command = (await editor.request("codeLens/resolve", lens))["command"]
    assert (lens["range"]["start"]["line"], command["title"]) == (
        3,
        "peak: 6 registers (4 uniform, 2 divergent)",
    )
    await editor.request("workspace/executeCommand", command)
    assert (
        buffer.text_in((await editor.wait_for("window/showDocument"))["selection"])
        == "div 32 %3 = iand %0, %2"
    )
    assert (await editor.wait_for("window/showMessage"))["message"].endswith("): %0, %1 (4), %3.")


async def test_a_client_that_draws_results_is_only_given_them():
    async with Editor.started({**CAPABILITIES, "experimental": {"nirlsDrawsResults": True}}) as editor:
        buffer = editor.open(shader(at(MARKED, "$0iand")))
        hidden = (await choose(buffer, "Show what this depends on"))["hidden"]
        assert [(each["startLine"], each["endLine"]) for each in hidden] == [(6, 6), (9, 12)]
        peak = await choose(buffer, "Go to the peak of register pressure")
        assert [buffer.text_in(each["range"]) for each in peak["live"]] == ["%0", "%1", "%3"]
        assert "Show all lines again" not in await buffer.actions("source")
        assert not editor.received["window/showMessage"] and not editor.received["window/showDocument"]


async def hover(editor, snippet):
    return (await editor.open(snippet).ask("hover"))["contents"]["value"]


async def test_a_hover_gives_the_range_and_the_known_bits(editor):
    assert "a multiple of 4" in await hover(editor, shader(at(MARKED, "%$03 =")))
    assert r"**Range:** in \[0, 1\]" in await hover(editor, shader("32 %0 = undefined\n32 %$01 = fsat %0"))
    assert "Range" not in await hover(editor, shader("32 %0 = @load_shared (%0)\n32 %$01 = fneg %0"))


async def test_a_hover_calls_no_constant_a_source_of_divergence(editor):
    found = await hover(editor, shader("div 32 %0 = load_const (0x00000001)\ndiv 32 %$01 = ineg %0"))
    assert "its `div` may be out of date" in found
    assert "Divergent because" not in found


@pytest.mark.parametrize("length", [3, 1500], ids=["small", "large"])
async def test_a_hover_follows_divergence_to_its_source(editor, length):
    steps = "".join(f"div 32 %{at + 1} = ineg %{at}\n" for at in range(length))
    text = shader(f"div 32 %0 = @load_subgroup_invocation\n{steps}")
    for number in (2, length):
        found = await hover(editor, at(text, f"%$0{number} ="))
        chain = found.partition("**Divergent because of**")[2].split("```")[1].splitlines()[1:]
        assert chain[0].startswith(f"div 32 %{number - 1} = ineg")
        assert chain[-1] == "div 32 %0 = @load_subgroup_invocation  // line 6"
        assert len(chain) == min(number, 7)
    assert "a source of divergence" in await hover(editor, at(text, "%$00 ="))
