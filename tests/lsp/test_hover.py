from lsp.editor import shader


async def test_opcode(editor):
    buffer = editor.open(shader("32 %0 = undefined\n32 %1 = fa$0dd %0, %9"))
    assert "fadd(a: float, b: float)" in (await buffer.ask("hover"))["contents"]["value"]
    assert [each["code"] for each in await buffer.diagnostics()] == ["undefined-value"]
    buffer.replace("%9", "%0")
    assert await buffer.diagnostics() == []
    assert await buffer.actions() == {}
