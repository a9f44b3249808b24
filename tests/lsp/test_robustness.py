"""Malformed and untimely messages, half-typed text, long work, and the end of a session."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import FORMATTING, PATIENCE, shader
from lsp.pipe import DOCUMENT, change, place, started
from lsp.samples import BRANCHES, OLD, chain

ANY_REQUEST = {
    "textDocument": DOCUMENT,
    "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1, "isRetrigger": False},
    "options": FORMATTING,
}
LOOP = re.sub(
    r"(?m)^( +)(?=\d)", r"\1div ", (Path(__file__).parents[1] / "editors/fixtures/fog.nir").read_text()
)
AT_CURSOR = [
    "hover",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "completion",
    "signatureHelp",
]
OF_RANGE = ["codeAction", "inlayHint", "semanticTokens/range", "rangeFormatting"]
OF_DOCUMENT = ["documentSymbol", "foldingRange", "semanticTokens/full", "formatting"]
INVALID_PARAMS, REQUEST_FAILED, CANCELLED, CONTENT_MODIFIED = -32602, -32803, -32800, -32801


@pytest.fixture(scope="module")
def pipe():
    with started() as pipe:
        yield pipe


def test_malformed_messages_are_refused_one_by_one(pipe):
    for body, code in [
        (b"{", -32700),
        (b"\xff", -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b"{}", -32600),
    ]:
        pipe.write(body)
        assert pipe.answer(None)["error"]["code"] == code
    pipe.process.stdin.write(b"Content-Length: many\r\n\r\n")
    for method in ("textDocument/didOpen", "textDocument/didChange", "$/cancelRequest", "no/such"):
        pipe.send({"method": method, "params": [1]}, {"id": "never asked", "result": 1})
    assert pipe.ask("no/such", {})["error"]["code"] == -32601
    pipe.open(BRANCHES)
    for feature in AT_CURSOR + OF_RANGE:
        for params in (None, {"textDocument": DOCUMENT, "position": place("one", 0), "range": []}):
            assert pipe.ask(f"textDocument/{feature}", params)["error"]["code"] == INVALID_PARAMS
    unopened = {"textDocument": {"uri": "b"}, "position": place(0, 0)}
    assert pipe.ask("textDocument/hover", unopened)["error"]["code"] == REQUEST_FAILED
    assert pipe.ask("textDocument/hover", {"textDocument": DOCUMENT, "position": place(12, 17)})["result"]


def test_positions_out_of_range(pipe):
    pipe.open(BRANCHES + "é")
    for where in (place(10**12, 0), place(12, 10**12), place(38, 99), place(-1, -1)):
        params = {**ANY_REQUEST, "position": where, "range": {"start": where, "end": place(3, 0)}}
        for feature in AT_CURSOR + OF_RANGE:
            assert "result" in pipe.ask(f"textDocument/{feature}", params)
    pipe.send(
        change(7, place(16, 10**6), place(16, 10**6), " ,"), change(8, place(999, 0), place(1000, 0), "x")
    )
    assert [each["range"]["start"]["line"] for each in pipe.checked(8) if each["code"] == "syntax"] == [16]


@pytest.mark.parametrize("text", [BRANCHES, OLD, LOOP], ids=["new", "old", "divergent loop"])
def test_every_feature_works_in_a_half_typed_shader(pipe, text):
    generator = random.Random(2)
    for _ in range(60):
        cut = generator.randrange(len(text))
        pipe.open(text[:cut] + generator.choice(["", "\n" + text[cut:].partition("\n")[2], text[cut + 3 :]]))
        where = place(text.count("\n", 0, cut), cut - text.rfind("\n", 0, cut) - 1)
        params = {**ANY_REQUEST, "position": where, "range": {"start": place(0, 0), "end": where}}
        for feature in AT_CURSOR + OF_RANGE + OF_DOCUMENT:
            assert pipe.ask(f"textDocument/{feature}", params).get("error") is None
        for name, direction in [("showSlice", "backward"), ("showSlice", "forward"), ("showPeak", None)]:
            command = {"command": f"nirls.{name}", "arguments": [{**params, "direction": direction}]}
            assert pipe.ask("workspace/executeCommand", command).get("error", {}).get("code") in (
                None,
                REQUEST_FAILED,
            )


def test_long_work_reports_progress_lets_a_hover_pass_and_can_be_cancelled(pipe):
    pipe.open(shader(chain(300)) * 1000)
    formatting = {
        "method": "textDocument/formatting",
        "params": {**ANY_REQUEST, "workDoneToken": "t"},
    }
    pipe.send({"id": 1, **formatting})
    pipe.until(
        lambda message: (
            message.get("method") == "$/progress" and message["params"]["value"]["kind"] == "report"
        )
    )
    assert pipe.ask("textDocument/hover", {"textDocument": DOCUMENT, "position": place(6, 13)})["result"]
    pipe.send({"method": "$/cancelRequest", "params": {"id": 1}})
    assert pipe.answer(1)["error"]["code"] == CANCELLED
    assert pipe.passed_over[-1]["params"] == {"token": "t", "value": {"kind": "end"}}


def test_edits_for_a_text_that_changed_meanwhile_are_not_sent(pipe):
    pipe.open(shader(chain(300)) * 40)
    formatting = {"id": 1, "method": "textDocument/formatting", "params": ANY_REQUEST}
    pipe.send(formatting, change(2, place(0, 0), place(0, 0), "\n"))
    assert pipe.answer(1)["error"]["code"] == CONTENT_MODIFIED


async def test_a_failed_request_leaves_the_server_running(editor):
    with pytest.raises(JsonRpcException, match="not defined"):
        await editor.request("workspace/executeCommand", {"command": "nirls.nothing"})
    assert await editor.open(OLD).diagnostics() == []


def test_it_exits_when_told():
    with started() as pipe:
        assert pipe.ask("shutdown", None)["result"] is None
        assert pipe.ask("textDocument/hover", {})["error"]["code"] == -32600
        pipe.send({"method": "exit"})
        assert pipe.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("end", ["stdin", "stdout"])
def test_it_exits_when_a_pipe_closes(end):
    with started() as pipe:
        if end == "stdout":
            pipe.process.stdout.close()
        pipe.open(BRANCHES)
        getattr(pipe.process, end).close()
        assert pipe.process.wait(PATIENCE) == 1


@pytest.mark.skipif(os.name != "posix", reason="elsewhere only the pipe is watched")
def test_it_exits_when_its_editor_does():
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        started(processId=editor.pid) as pipe,
    ):
        editor.communicate(b"\n")
        assert pipe.process.wait(PATIENCE) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_is_flat_over_edits_and_after_closing():
    def resident_kilobytes():
        return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pipe.process.pid}/status").read_text())[1])

    def work(rounds):
        for _ in range(rounds):
            pipe.open(shader(chain(200)) + "other output\n" * 100_000 + shader(chain(200)))
            for version in range(2, 202):
                pipe.send(
                    change(version, place(100_221, 12), place(100_221, 16), ["fmul", "fmax"][version % 2])
                )
                assert pipe.checked(version) == []
            pipe.send({"method": "textDocument/didClose", "params": {"textDocument": DOCUMENT}})
        pipe.ask("no/such", {})
        return resident_kilobytes()

    with started() as pipe:
        warm = work(3)
        assert work(10) - warm < 6_000
