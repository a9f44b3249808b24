"""Outline, folding, semantic tokens and inlay hints."""

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import shader
from lsp.samples import BRANCHES, OLD, prefixed

LOG = f"{BRANCHES}nir_opt_dce\n{BRANCHES}{OLD}"


def tree(symbols):
    return [
        (each["name"], tree(each["children"])) if each.get("children") else each["name"] for each in symbols
    ]


async def tokens(buffer, feature="full", **params):
    """Each one's line, text, type and modifiers."""
    legend = buffer.editor.capabilities["semanticTokensProvider"]["legend"]
    data = (await buffer.ask(f"semanticTokens/{feature}", **params))["data"]
    found, line, start = [], 0, 0
    for down, right, length, kind, bits in zip(*[iter(data)] * 5, strict=True):
        line, start = line + down, right if down else start + right
        where = {
            "start": {"line": line, "character": start},
            "end": {"line": line, "character": start + length},
        }
        modifiers = [name for at, name in enumerate(legend["tokenModifiers"]) if bits >> at & 1]
        found.append((line, buffer.text_in(where), legend["tokenTypes"][kind], *modifiers))
    return found


async def with_hints(buffer):
    text = buffer.text
    for hint in sorted(await buffer.hints(), key=lambda each: -buffer.offset_of(each["position"])):
        offset = buffer.offset_of(hint["position"])
        text = f"{text[:offset]}«{hint['label']}»{text[offset:]}"
    return text


async def test_outline_of_a_log(editor):
    functions = [("main", ["b0", "b1", "b2", "b3", "b4"]), ("helper", ["b0", "b1"])]
    assert tree(await editor.open(LOG).ask("documentSymbol")) == [
        ("fog", [("dump 1", functions), ("nir_opt_dce", functions)]),
        ("vertex", [("main", ["block_0", "block_1"])]),
    ]


async def test_a_symbol_covers_its_lines_and_no_more(editor):
    buffer = editor.open(BRANCHES)
    [fog] = await buffer.ask("documentSymbol")
    assert buffer.text_in(fog["range"]) == BRANCHES.rstrip()
    assert buffer.text_in(fog["children"][0]["selectionRange"]) == "impl main {"


async def test_folding(editor):
    folds = {(each["startLine"], each["endLine"]) for each in await editor.open(BRANCHES).ask("foldingRange")}
    dump, functions, branches = {(0, 37)}, {(6, 29), (32, 36)}, {(14, 18), (19, 22)}
    assert folds == dump | functions | branches | {(7, 13), (15, 18), (20, 22), (24, 28), (33, 35)}


async def test_prose_has_no_structure(editor):
    buffer = editor.open("Nothing to see.\n")
    assert (
        await buffer.ask("documentSymbol") == await buffer.ask("foldingRange") == await tokens(buffer) == []
    )


async def test_a_very_long_log_is_outlined_by_dump_and_coloured_by_range(editor):
    buffer = editor.open(LOG + "\n" * 100_000)
    assert tree(await buffer.ask("documentSymbol")) == [("fog", ["dump 1", "nir_opt_dce"]), "vertex"]
    assert len(await buffer.ask("foldingRange")) == 3
    with pytest.raises(JsonRpcException, match="by range"):
        await tokens(buffer)
    rows = {"start": {"line": 53, "character": 0}, "end": {"line": 54, "character": 0}}
    assert await tokens(buffer, "range", range=rows) == [(53, "%4", "typeParameter", "boolean")]


@pytest.mark.parametrize("dress", [str, lambda text: prefixed(text, "😀 log: ")], ids=["plain", "log"])
async def test_tokens_tell_values_apart(editor, dress):
    body = "con 32 %0 = load_const (0x00000000)\ndiv 32 %1 = @load_sample_id\ndiv 1 %2 = ieq %1, %0"
    found = await tokens(editor.open(dress(shader(body))))
    assert [each[1:] for each in found if each[0] == 7] == [
        ("div", "keyword"),
        ("1", "type"),
        ("%2", "typeParameter", "declaration", "boolean", "divergent", "unused"),
        ("ieq", "function"),
        ("%1", "variable", "divergent"),
        ("%0", "enumMember", "readonly"),
    ]


async def test_every_line_of_a_long_function_is_coloured_once(editor):
    chain = [f"32 %{at + 1} = fneg %{at}" for at in range(4500)]
    found = await tokens(editor.open(shader("\n".join(["32 %0 = undefined", *chain]))))
    assert [each[1] for each in found if "declaration" in each] == [f"%{at}" for at in range(4501)]
    assert [each[1] for each in found if "unused" in each] == ["%4500"]


async def test_a_constant_index_is_not_faded(editor):
    buffer = editor.open(BRANCHES)
    assert [each[:2] for each in await tokens(buffer) if "unused" in each] == [(34, "%3")]
    buffer.replace("(*%1)[1]", "(*%1)[0]")
    assert [each[:2] for each in await tokens(buffer) if "unused" in each] == [(8, "%0"), (34, "%3")]


async def test_an_old_dump_gets_constants_and_index_names(editor):
    text = await with_hints(editor.open(OLD))
    assert "(ssa_0«(0)») («base=»3, «range=»1, «dest_type=»160)" in text
    assert "fmul ssa_4, ssa_1.yx«(-0.1, 0.5)»\n" in text


async def test_each_kind_of_hint_has_a_switch(editor):
    buffer = editor.open(OLD)
    editor.configure(inlayHints={"constants": False})
    assert {each["label"][-1] for each in await buffer.hints()} == {"="}
    editor.configure(inlayHints={"indexNames": False})
    assert {each["label"][-1] for each in await buffer.hints()} == {")"}
    await editor.wait_for("workspace/inlayHint/refresh")


async def test_no_hint_for_what_the_dump_shows(editor):
    assert await editor.open(BRANCHES).hints() == []
