"""A client gets only what it has announced, and may announce what we have never heard of."""

import pytest

from lsp.editor import ACTION_LITERALS, SEMANTIC_TOKENS, Editor, shader
from lsp.pipe import DOCUMENT, place, started
from lsp.samples import BRANCHES, at, chain

NEGATION = "// nirls: target=vc4\n" + shader("32 %0 = load_const (0x00000001)\n32 $0%1 = fneg %0")
LAST_KIND_OF_LSP_1 = 18
SERVER_CANCELLED = -32802


async def test_one_that_announces_next_to_nothing():
    async with Editor.started({"workspace": {"applyEdit": True}}) as editor:
        assert editor.capabilities["codeActionProvider"] is True
        assert editor.capabilities["renameProvider"] is True

        buffer = editor.open(NEGATION)
        symbols = await buffer.ask("documentSymbol")
        assert [each["containerName"] for each in symbols] == ["", "fragment", "main", "main"]
        assert max(each["kind"] for each in symbols) <= LAST_KIND_OF_LSP_1
        assert isinstance((await buffer.ask("hover"))["contents"], str)

        command = (await buffer.actions())["Lower the shader for vc4"]
        assert set(command) == {"title", "command", "arguments"}
        await editor.request("workspace/executeCommand", command)
        buffer.apply((await editor.wait_for("workspace/applyEdit"))["edit"])
        assert await buffer.diagnostics() == []

        typed = editor.open(at(NEGATION.replace("$0", ""), "fneg %$0"))
        [constant] = (await typed.ask("completion"))["items"]
        assert constant["kind"] <= LAST_KIND_OF_LSP_1
        [twice] = await editor.open(shader("32 %0 = undefined\n32 %0 = undefined")).diagnostics()
        assert "relatedInformation" not in twice


async def test_one_that_can_neither_resolve_nor_apply_gets_edits_at_once():
    async with Editor.started({"textDocument": {"codeAction": ACTION_LITERALS}}) as editor:
        buffer = editor.open(NEGATION)
        [action] = (await buffer.actions("quickfix")).values()
        assert not {"data", "isPreferred"} & set(action)
        buffer.apply(action["edit"])
        assert await buffer.diagnostics() == []


@pytest.mark.parametrize("can_be_cancelled", [False, True])
def test_the_server_cancels_only_where_it_may(can_be_cancelled):
    tokens = {**SEMANTIC_TOKENS, "serverCancelSupport": can_be_cancelled}
    capabilities = {"textDocument": {"semanticTokens": tokens}}
    with started(capabilities=capabilities) as pipe:
        pipe.open(BRANCHES + "other output\n" * 100_000)
        answer = pipe.ask("textDocument/semanticTokens/full", {"textDocument": DOCUMENT})
        assert answer["error"]["code"] == SERVER_CANCELLED if can_be_cancelled else answer["result"] is None


@pytest.mark.parametrize("reply", [{"result": None}, {"error": {"code": -32603, "message": "no"}}])
def test_progress_is_reported_only_under_a_token_that_the_client_took(reply):
    with started(capabilities={"window": {"workDoneProgress": True}}) as pipe:
        pipe.open("".join(shader(chain(300 + extra)) for extra in range(300)))
        asked = pipe.until(lambda message: message.get("method") == "window/workDoneProgress/create")
        pipe.send({"id": asked["id"], **reply})
        pipe.checked(1)
        assert any(each.get("method") == "$/progress" for each in pipe.passed_over) == ("result" in reply)


def test_one_from_a_later_version_of_the_protocol():
    hover = {"contentFormat": ["hologram", "markdown"]}
    capabilities = {"textDocument": {"hover": hover, "documentSymbol": {"symbolKind": {"valueSet": [99]}}}}
    with started(capabilities={**capabilities, "telepathy": True}) as pipe:
        pipe.open("")
        whole = {
            "textDocument": {**DOCUMENT, "version": 2},
            "contentChanges": [{"range": None, "text": BRANCHES}],
        }
        pipe.send({"method": "textDocument/didChange", "params": whole})
        answer = pipe.ask("textDocument/hover", {"textDocument": DOCUMENT, "position": place(12, 17)})
        assert answer["result"]["contents"]["kind"] == "markdown"
