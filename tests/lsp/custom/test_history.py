import asyncio
import difflib
import gzip
import lzma
import os
import shutil
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException


async def outline(editor, log):
    shaders = await editor.request("nirls/logShaders", {"log": log})
    return [(each["stage"], each["name"], [dump["dump"] for dump in each["dumps"]]) for each in shaders]


async def text_of(editor, log, dump):
    return (await editor.request("nirls/dumpText", {"log": log, "dump": dump}))["text"]


def line_of(text, part):
    return text[: text.rindex(part)].count("\n")


@pytest.mark.parametrize(
    ("name", "pack"), [("a.log", bytes), ("a b.gz", gzip.compress), ("é.xz", lzma.compress)]
)
async def test_a_log_is_read_from_disk(editor, passes, tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(passes.encode()))
    assert await outline(editor, (tmp_path / name).as_uri()) == [
        ("fragment", "glow", [1, 3, 4, 6, 7, 8]),
        ("vertex", "quad", [2, 5]),
    ]


async def test_the_newest_text_counts_and_an_open_document_wins(editor, passes, log, tmp_path):
    assert (await outline(editor, log))[0][1] == "glow"
    (tmp_path / "passes.log").write_text(passes.replace("glow", "saved"))
    assert (await outline(editor, log))[0][1] == "saved"
    buffer = editor.open(passes.replace("glow", "typed"), tmp_path / "passes.log")
    assert (await outline(editor, log))[0][1] == "typed"
    buffer.replace(buffer.text, "")
    assert await outline(editor, log) == []


async def test_a_key_names_the_same_dump_after_the_log_is_written_again(editor, passes, fog, log, tmp_path):
    key = (await editor.request("nirls/logShaders", {"log": log}))[0]["dumps"][1]["key"]
    assert key == "nir_copy_prop · fragment glow"
    text = await text_of(editor, log, 3)
    (tmp_path / "passes.log").write_text(f"nir_copy_prop\n{fog}\n{passes}")
    assert await text_of(editor, log, key) == text != await text_of(editor, log, 3)
    (tmp_path / "passes.log").write_text(fog)
    with pytest.raises(JsonRpcException, match="no longer has the dump"):
        await text_of(editor, log, key)
    (tmp_path / "passes.log").unlink()
    with pytest.raises(JsonRpcException, match=r"passes\.log no longer exists"):
        await text_of(editor, log, key)


async def test_keys_tell_hashes_and_repeated_passes_apart(editor):
    tint = (Path(__file__).parents[3] / "examples/broken-tint.log").read_text()
    log = editor.open(tint.replace("nir_opt_sink", "nir_opt_dce")).uri
    vertex, fragment = await editor.request("nirls/logShaders", {"log": log})
    assert (vertex["hash"], fragment["hash"]) == ("1a2b3c4d", "5e6f7a8b")
    assert fragment["dumps"][-1]["key"] == "nir_opt_dce (2) · fragment GLSL3 5e6f7a8b"


async def test_an_archive_is_a_log_packed_or_not(editor, fog, tmp_path):
    folder = tmp_path / "x.mda"
    (folder / "FS/NIR16").mkdir(parents=True)
    (folder / "mesa.txt").write_text("Mesa 26.1")
    for name in ("000-first", "001-nir_opt_dce"):
        (folder / "FS/NIR16" / name).write_text(fog)
    shutil.make_archive(str(folder), "tar", tmp_path, "x.mda")
    for path in (folder, tmp_path / "x.mda.tar"):
        assert await outline(editor, path.as_uri()) == [("fragment", "fog FS/NIR16", [1, 2])]
    (folder / "FS/NIR16/001-nir_opt_dce").write_text(fog.replace("fsat", "fsign"))
    assert "fsign" in await text_of(editor, folder.as_uri(), 2)


async def test_a_summary_has_the_last_size_and_the_first_invalid_dump(editor, log):
    glow, quad = await editor.request("nirls/shaderSummaries", {"log": log})
    assert (glow["instructions"], glow["invalid"]["pass"]) == (9, "nir_opt_shrink_vectors")
    assert quad == {"id": 2, "instructions": 3, "invalid": None}


async def test_pressure_is_given_for_each_dump(editor, log):
    # The vertex shader only passes a vec4 on.
    assert await editor.request("nirls/shaderPressure", {"log": log, "shader": 2}) == [4, 4]


async def test_an_instruction_has_a_history(editor, log):
    line = line_of(await text_of(editor, log, 3), "fsub")
    history = (await editor.request("nirls/introducedBy", {"log": log, "dump": 3, "line": line}))["history"]
    assert [(each["dump"], each["change"], each["text"]) for each in history] == [
        (1, "there from the first dump", "32x4 %5 = fsub %3, %2"),
        (3, "operands changed", "32x4 %5 = fsub %1, %2"),
    ]


async def test_passes_have_their_size_change_and_errors(editor, log):
    steps = await editor.request("nirls/shaderPasses", {"log": log, "shader": 1})
    assert [(s["pass"], s["instructions"], s["delta"], s["changed"], s["errors"]) for s in steps] == [
        ("glsl_to_nir", 10, None, True, 0),
        ("nir_copy_prop", 9, -1, True, 0),
        ("nir_index_ssa_defs", 9, 0, False, 0),
        ("nir_opt_algebraic", 10, 1, True, 0),
        ("nir_opt_algebraic_late", 9, -1, True, 0),
        ("nir_opt_shrink_vectors", 9, 0, True, 1),
    ]


@pytest.mark.parametrize(("dump", "changed"), [(4, []), (6, ["fadd", "fneg", "fsub"])])
async def test_a_diff_has_no_renumbering_noise(editor, log, dump, changed):
    sides = await editor.request("nirls/passDiff", {"log": log, "dump": dump})
    lines = difflib.ndiff(sides["before"].splitlines(), sides["after"].splitlines())
    assert sorted(line.split()[4] for line in lines if line[0] in "+-") == changed
    assert sides["after"] == await text_of(editor, log, dump)


async def test_a_dump_is_free_of_prefixes(editor, passes, log):
    prefixed = editor.open("".join(f"MESA: info: {line}\n" for line in passes.splitlines()))
    assert await text_of(editor, prefixed.uri, 3) == await text_of(editor, log, 3)


async def test_a_dump_on_its_own_keeps_the_target_rules_of_its_log(editor, log, tmp_path):
    (tmp_path / "nirls.toml").write_text('target = "vc4"\n')
    midway, last = [editor.open(await text_of(editor, log, dump)) for dump in (6, 8)]
    assert await midway.diagnostics() == []
    assert "vector-op" in {each["code"] for each in await last.diagnostics()}


@pytest.mark.parametrize(
    ("opcode", "dump", "first"), [("ffma", 7, False), ("fneg", 6, False), ("0x3f0", 1, True)]
)
async def test_an_instruction_leads_to_its_pass(editor, passes, log, opcode, dump, first):
    in_dump = {"dump": 7, "line": line_of(await text_of(editor, log, 7), opcode)}
    in_log = {"line": line_of(passes[: passes.index("nir_opt_shrink")], opcode)}
    for place in (in_dump, in_log):
        origin = await editor.request("nirls/introducedBy", {"log": log, **place})
        assert (origin["dump"], origin["first"]) == (dump, first)
        assert origin["line"] == line_of(await text_of(editor, log, dump), opcode)


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("dumpText", {"dump": 9}, "no dump 9"),
        ("passDiff", {"dump": -1}, "no dump -1"),
        ("shaderPasses", {"shader": 3}, "no shader 3"),
        ("introducedBy", {"line": 0}, "on an instruction"),
        ("logShaders", {"log": "untitled:closed"}, "neither an open document nor a file"),
    ],
)
async def test_what_is_not_there_is_refused(editor, log, method, params, message):
    with pytest.raises(JsonRpcException, match=message):
        await editor.request(f"nirls/{method}", {"log": log, **params})


async def test_a_pipe_and_a_damaged_archive_are_refused(editor, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "cut.xz").write_bytes(b"not xz")
    for name, message in (("pipe", "nor a file"), ("cut.xz", "cannot read")):
        with pytest.raises(JsonRpcException, match=message):
            await outline(editor, (tmp_path / name).as_uri())


async def test_long_work_reports_progress_lets_a_hover_by_and_can_be_cancelled(editor, passes, fog, tmp_path):
    (tmp_path / "long.log").write_text(passes[passes.rindex("nir_opt_algebraic_late") :] * 5000)
    params = {"log": (tmp_path / "long.log").as_uri(), "shader": 1, "workDoneToken": "long"}
    work = asyncio.ensure_future(
        editor.client.protocol.send_request_async("nirls/shaderPasses", params, msg_id="long")
    )
    await editor.wait_for(
        "$/progress", lambda each: (each["token"], each["value"]["kind"]) == ("long", "report")
    )

    assert await editor.open(fog.replace("fexp2", "$0fexp2")).ask("hover")
    assert not work.done()
    editor.notify("$/cancelRequest", {"id": "long"})
    with pytest.raises(JsonRpcException) as refusal:
        await work
    assert refusal.value.code == -32800
