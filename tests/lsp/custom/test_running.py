import re
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException


async def values(buffer):
    """Each hint, by the name of its line's result or else by the line's first word."""
    rows = buffer.text.splitlines()
    words = {}
    for hint in await buffer.hints():
        first, second, *_ = rows[hint["position"]["line"]].split()
        words[first if first.startswith("@") else second] = hint["label"]
    return words


async def run(editor, buffer, **options):
    return (await editor.request("nirls/run", {**buffer.cursor, **options}))["summary"]


async def verify(editor, buffer, against):
    return await editor.request("nirls/verify", {**buffer.cursor, "against": against})


async def test_a_run_shows_values_and_effects(editor, fog):
    buffer = editor.open(f"some other output\n{fog}")
    assert await run(editor, buffer, inputs=["%1=4.0", "%2=1.0,2.0"]) == "Seed 0: 13 values, 4 effects."
    await editor.wait_for("workspace/inlayHint/refresh")
    shown = await values(buffer)
    assert shown["%4"] == "=> (0.5, 0.25)"
    assert shown["%11"] == "=> 3 (last of 3)"
    assert shown["@store_output"].endswith("w = 0.0625")


async def test_the_seed_decides_the_inputs(editor, fog):
    buffer, seen = editor.open(fog), []
    for seed in (1, 2, 1):
        await run(editor, buffer, seed=seed)
        seen.append(await values(buffer))
    assert seen[0] == seen[2] != seen[1]


async def test_values_go_with_an_edit_and_with_their_switch(editor, fog):
    buffer = editor.open(fog)
    await run(editor, buffer)
    editor.configure(inlayHints={"values": False})
    assert await values(buffer) == {}
    editor.configure()
    assert await values(buffer)
    buffer.replace("fsat", "fabs")
    assert await values(buffer) == {}


async def test_code_actions_run_and_hide(editor, choose, fog):
    buffer = editor.open(fog.replace("impl", "$0impl"))
    assert "Hide values" not in await buffer.actions()
    for title, is_shown in (("Run shader", True), ("Hide values", False)):
        await choose(buffer, title)
        assert bool(await values(buffer)) is is_shown


async def test_the_summary_says_why_a_run_fell_short(editor, fog):
    summary = await run(editor, editor.open(fog.replace("ige %7, %5 (0x3)", "undefined")), inputs=["typo=1"])
    assert "Stopped at line" in summary
    assert "never read: typo" in summary


@pytest.mark.parametrize(
    ("setting", "message"), [("%2", "looks like"), ("%99=1", "%99"), ("%2=1,2,3", "channels")]
)
async def test_a_bad_input_is_explained(editor, fog, setting, message):
    with pytest.raises(JsonRpcException, match=message):
        await run(editor, editor.open(fog), inputs=[setting])


async def test_inputs_must_be_an_array(editor, fog):
    with pytest.raises(JsonRpcException, match=r"expected list.*inputs"):
        await run(editor, editor.open(fog), inputs="%2=1")


async def test_a_counterexample_is_shown_and_can_be_replayed(editor, fog, tmp_path):
    (tmp_path / "good.nir").write_text(fog)
    buffer = editor.open(fog.replace("fneg", "fabs"))
    found = await verify(editor, buffer, (tmp_path / "good.nir").as_uri())
    assert found["verdict"] == "different"
    assert "fabs" in buffer.text.splitlines()[found["line"]]
    ours, theirs = (await values(buffer))["%3"].split(", but ")
    assert theirs.endswith("in good.nir")

    await run(editor, buffer, seed=found["seed"], inputs=found["inputs"])
    assert (await values(buffer))["%3"] == ours


@pytest.mark.parametrize(
    ("old", "new", "verdict"), [("%12", "%40", "same"), ("FRAGMENT", "VERTEX", "unknown")]
)
async def test_other_verdicts_show_no_values(editor, fog, old, new, verdict):
    buffer = editor.open(fog)
    await run(editor, buffer)
    assert (await verify(editor, buffer, editor.open(fog.replace(old, new)).uri))["verdict"] == verdict
    assert await values(buffer) == {}


async def test_a_difference_names_both_files_and_a_line_in_each(editor, fog, tmp_path):
    before = editor.open(f"a remark\n{fog}", tmp_path / "good/fog.nir")
    found = await verify(
        editor, editor.open(fog.replace("fneg", "fabs"), tmp_path / "bad/fog.nir"), before.uri
    )
    assert re.fullmatch(r"Different: .* in good/fog\.nir and .* in bad/fog\.nir\.", found["summary"])
    assert "fneg" in before.text.splitlines()[found["otherLine"]]


async def test_a_whole_input_is_set_by_its_name(editor, fog):
    buffer = editor.open(fog)
    assert (await editor.request("nirls/inputs", buffer.cursor))["examples"] == ["%1=0,1,2,3", "in.0=0,1,2,3"]
    await run(editor, buffer, inputs=["in.1=1,2"])
    shown = await values(buffer)
    assert (shown["%2"], shown["%3"]) == ("=> (1.0, 2.0) (set)", "=> (-1.0, -2.0)")


async def test_an_invalid_shader_says_so(editor, fog):
    assert "invalid" in await run(editor, editor.open(fog.replace("32x4  %12", "16x4  %12")))


@pytest.mark.parametrize("example", ["bifrost.nir", "vc4-old-dialect.nir"])
async def test_the_example_inputs_are_taken_and_marked(editor, example):
    buffer = editor.open((Path(__file__).parents[3] / "examples" / example).read_text())
    examples = (await editor.request("nirls/inputs", buffer.cursor))["examples"]
    assert "never read" not in await run(editor, buffer, inputs=examples)
    assert any("(set)" in str(hint["label"]) for hint in await buffer.hints())


async def test_a_log_is_a_reference_only_by_one_of_its_dumps(editor, fog, log):
    last = editor.open((await editor.request("nirls/dumpText", {"log": log, "dump": 3}))["text"])
    found = await editor.request("nirls/verify", {**last.cursor, "against": log, "againstDump": 1})
    assert found["verdict"] == "same"
    with pytest.raises(JsonRpcException, match="holds 8 dumps"):
        await verify(editor, editor.open(fog), log)
