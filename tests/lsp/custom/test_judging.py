import asyncio
from itertools import cycle
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import shader
from nirls_ir.history.blame import judge_passes
from nirls_ir.history.log import Log
from nirls_ir.text.document import Document

TINT = Path(__file__).parents[3] / "examples/broken-tint.log"


async def test_each_pass_has_a_verdict_and_the_wrong_one_a_line(editor):
    found = await editor.request("nirls/judgePasses", {"log": TINT.as_uri(), "shader": 2})
    (wrong,) = [each for each in found if each["verdict"] == "wrong"]
    assert len(found) == 5
    assert {each["verdict"] for each in found if each is not wrong} <= {"proved", "tested"}
    text = (await editor.request("nirls/dumpText", {"log": TINT.as_uri(), "dump": wrong["key"]}))["text"]
    assert wrong["key"].startswith("acme_fuse_ffma")
    assert "= ffma" in text.splitlines()[wrong["line"]]


async def test_edits_and_hovers_are_answered_while_passes_are_judged(editor, write):
    tint = TINT.read_text()
    start, stop = tint.index("nir_opt_algebraic"), tint.index("acme_fuse_ffma")
    text = tint[start:stop] * 600 + tint[stop:]
    params = {"log": write("long.log", text).as_uri(), "shader": 1}
    work = asyncio.ensure_future(editor.request("nirls/judgePasses", params))
    document = editor.open(shader("32 %0 = undefined\n32 %1 = f$0neg %0\n32 %2 = fabs %1"))
    for old, new in cycle([("fabs", "fsat"), ("fsat", "fabs")]):
        document.replace(old, new)
        assert "fneg" in (await document.ask("hover"))["contents"]["value"]
        if work.done():
            break
    log = Log(Document(text))
    assert [(each["dump"], each["verdict"], each["summary"]) for each in await work] == [
        (entry.number, verdict.status, verdict.summary)
        for entry, verdict in judge_passes(log, log.histories[0])
    ]


async def test_a_counterexample_is_in_the_lines_of_both_sides_of_the_diff(editor):
    # A comment that only the earlier dump has moves its rows.
    log = editor.open(TINT.read_text().replace("    32x4  %6 = fadd", "    // a remark\n    32x4  %6 = fadd"))
    ref = {"log": log.uri, "dump": "acme_fuse_ffma · fragment GLSL3 5e6f7a8b"}
    sides, found = [await editor.request(f"nirls/{each}", ref) for each in ("passDiff", "counterexample")]
    for side, opcode in (("before", "= fadd"), ("after", "= ffma")):
        lines, labels = (
            sides[side].splitlines(),
            {each["line"]: each["text"] for each in found[side]["labels"]},
        )
        assert opcode in lines[found[side]["line"]]
        assert ", but " in labels[found[side]["line"]]
        assert [labels[at] for at, line in enumerate(lines) if "(0x3e8" in line] == ["=> 0.25"]


async def test_a_right_pass_has_no_counterexample(editor):
    with pytest.raises(JsonRpcException, match="No input is known"):
        await editor.request("nirls/counterexample", {"log": TINT.as_uri(), "dump": 4})


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it reads the server's CPU time")
async def test_a_cancel_stops_the_work(editor, write):
    tint = TINT.read_text()
    right, wrong = tint.index("nir_opt_algebraic"), tint.index("nir_opt_dce\nshader")
    params = {"log": write("long.log", tint[right:wrong] * 3000).as_uri(), "shader": 1, "workDoneToken": "j"}
    await editor.request("nirls/logShaders", {"log": params["log"]})
    work = asyncio.ensure_future(
        editor.client.protocol.send_request_async("nirls/judgePasses", params, msg_id="j")
    )
    await editor.wait_for(
        "$/progress", lambda each: (each["token"], each["value"]["kind"]) == ("j", "report")
    )
    editor.notify("$/cancelRequest", {"id": "j"})
    with pytest.raises(JsonRpcException):
        await work

    server = Path(f"/proc/{editor.client._server.pid}")

    def ticks():
        return (server / "stat").read_text().split()[13:15]

    for _ in range(10):  # judging all of it would take far longer
        earlier = ticks()
        await asyncio.sleep(0.3)
        if ticks() == earlier and not any(each.read_text() for each in server.glob("task/*/children")):
            return
    pytest.fail("the server is still working")
