import pytest
from pygls.exceptions import JsonRpcException


async def offered(editor, text):
    return [each["name"] for each in await editor.request("nirls/passes", editor.open(text).cursor)]


async def preview(editor, text, name):
    return await editor.request("nirls/previewPass", {**editor.open(text).cursor, "name": name})


async def test_only_passes_that_would_change_something_are_offered(editor, fog):
    names = await offered(editor, fog)
    assert {"fneg", "bool-to-int32", "alu-to-scalar"} <= set(names)
    assert {"ineg", "swizzles"}.isdisjoint(names)


async def test_a_preview_is_the_dump_without_and_with_the_pass(editor, fog):
    sides = await preview(editor, f"other output\n{fog}", "exp2-log2-to-scalar")
    assert sides["before"] == fog
    assert sides["after"].count("fexp2") == 2


async def test_a_previews_edits_give_its_text(editor, fog):
    buffer = editor.open(fog)
    found = await editor.request("nirls/previewPass", {**buffer.cursor, "name": "alu-to-scalar"})
    buffer.apply(found["edits"])
    assert buffer.text == found["after"] != fog


async def test_the_target_offers_all_its_passes_at_once(editor, fog):
    editor.configure(target="vc4")
    assert (await offered(editor, fog))[0] == "all for vc4"
    left = await editor.open((await preview(editor, fog, "all for vc4"))["after"]).diagnostics()
    assert {each["code"] for each in left} == {"unsupported-opcode"}  # no pass mends it


async def test_a_refusal_says_why(editor, fog):
    with pytest.raises(JsonRpcException, match=r"line 38: .*not valid"):
        await preview(editor, "other output\n" + fog.replace("fsat %8", "fsat %88"), "fneg")
    with pytest.raises(JsonRpcException, match="no pass"):
        await preview(editor, fog, "unroll")
