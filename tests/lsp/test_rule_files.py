RULES = """a = 'a'
rules = [
    (('ineg', ('ineg', a)), a),
    (('iabs', ('ineg', a)),
     a),
]
"""


def marks(buffer, diagnostics):
    return [(each["code"], each["severity"], buffer.text_in(each["range"])) for each in diagnostics]


async def test_a_wrong_rule_is_marked_until_it_is_mended(editor, tmp_path):
    buffer = editor.open(RULES, tmp_path / "rules.py")
    [wrong] = await buffer.diagnostics(bool)
    assert marks(buffer, [wrong]) == [("wrong-rule", 1, "(('iabs', ('ineg', a)),\n     a)")]
    assert wrong["message"] == "wrong: for a@32 = -1, the 32-bit result changes from 1 to -1"
    buffer.replace("     a)", "     ('iabs', a))")
    [proved] = await buffer.diagnostics(bool)
    assert (proved["severity"], proved["message"]) == (3, "proved: it holds at 8, 16, 32 and 64 bits")
    buffer.replace("('iabs', a)", "('iabz', a)")
    [malformed] = await buffer.diagnostics(bool)
    assert (malformed["code"], malformed["message"]) == ("malformed-rule", "there is no opcode `iabz`")


async def test_columns_count_the_clients_units(editor, tmp_path):
    buffer = editor.open("x = '𝄞é'; rules = [(('inot', a), a)]\n", tmp_path / "wide.py")
    assert marks(buffer, await buffer.diagnostics(bool)) == [("wrong-rule", 1, "(('inot', a), a)")]


async def test_half_typed_python_keeps_the_marks_and_closing_clears_them(editor, tmp_path):
    buffer = editor.open(RULES, tmp_path / "typed.py")
    await buffer.diagnostics(bool)
    buffer.replace("]", "(('iadd', a")
    buffer.replace("(('iadd', a", "]")
    assert len(await buffer.diagnostics(bool)) == 1
    buffer.close()
    await editor.wait_for(
        "textDocument/publishDiagnostics", lambda each: each == {"uri": buffer.uri, "diagnostics": []}
    )


async def test_other_python_is_left_alone(editor, tmp_path):
    buffer = editor.open("pairs = [(('left', 1), 2), (('right', 3), 4)]\n", tmp_path / "other.py")
    assert await buffer.diagnostics() == []
