import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import shader
from lsp.samples import BRANCHES, OLD, at, prefixed


def lines_of(places):
    return [each["range"]["start"]["line"] for each in places]


async def check_symbol(editor, snippet, name, definition, references):
    buffer = editor.open(snippet)
    found = await buffer.ask("definition")
    everywhere = await buffer.ask("references", context={"includeDeclaration": True})
    uses = await buffer.ask("references", context={"includeDeclaration": False})
    assert lines_of([found]) == [definition]
    assert lines_of(uses) == references
    assert (
        lines_of(everywhere)
        == lines_of(await buffer.ask("documentHighlight"))
        == sorted([definition, *references])
    )
    assert {buffer.text_in(each["range"]) for each in [found, *everywhere]} == {name}


async def check_rename(editor, snippet, name, replacements):
    buffer = editor.open(snippet)
    expected = buffer.text
    for old, new in replacements.items():
        expected = expected.replace(old, new)
    prepared = await buffer.ask("prepareRename")
    assert buffer.text_in(prepared["range"]) == prepared["placeholder"]
    buffer.apply(await buffer.ask("rename", newName=name))
    assert buffer.text == expected


@pytest.mark.parametrize(
    "dress", [str, lambda text: prefixed(text, "\x1b[1mMESA:\x1b[0m é: ", "\r\n")], ids=["plain", "log"]
)
@pytest.mark.parametrize(
    ("text", "marked", "name", "definition", "references"),
    [
        (BRANCHES, "fneg %$03", "%3", 11, [12, 12, 16, 21]),
        (BRANCHES, "%3$0 = undefined", "%3", 34, []),
        (BRANCHES, "(*%$01)", "%1", 9, [10]),
        (BRANCHES, "phi b$01", "b1", 15, [13, 24, 25]),
        (BRANCHES, "vec4[2] t$0int", "tint", 2, [9, 10]),
        (BRANCHES, "call $0helper", "helper", 32, [4, 17]),
        (OLD, "fadd $0r0", "r0", 4, [10, 11, 11]),
        (OLD, "(ssa$0_0)", "ssa_0", 7, [9]),
    ],
    ids=["value", "other function", "not %10", "block", "variable", "function", "register", "old value"],
)
async def test_symbols(editor, dress, text, marked, name, definition, references):
    await check_symbol(editor, dress(at(text, marked)), name, definition, references)


@pytest.mark.parametrize("padding", [0, 2000], ids=["small", "large"])
async def test_a_constant_index_is_a_use_of_its_constant(editor, padding):
    text = BRANCHES.replace("    if %4", "    @nop\n" * padding + "    if %4")
    buffer = editor.open(at(text, "%$00 ="))
    [use] = await buffer.ask("references", context={"includeDeclaration": False})
    assert (use["range"]["start"]["line"], buffer.text_in(use["range"])) == (10, "1")
    buffer.position = use["range"]["start"]
    assert lines_of([await buffer.ask("definition")]) == [8]
    await check_rename(editor, at(text, "%$00 ="), "9", {"%0 =": "%9 ="})


async def test_it_stays_within_the_dump(editor):
    above = BRANCHES.count("\n")
    await check_symbol(editor, BRANCHES + at(BRANCHES, "if %$04") + BRANCHES, "%4", above + 12, [above + 14])


async def test_a_broken_line_still_defines_and_uses(editor):
    await check_symbol(editor, shader("32 %1 = fadd (\n32 %2 = fmul %$01, ,"), "%1", 5, [6])


async def test_a_local_variable_hides_a_global_one(editor):
    text = BRANCHES.replace(
        "impl main {\n", "impl main {\n    decl_var  INTERP_MODE_NONE none vec4[2] tint\n"
    )
    await check_symbol(editor, at(text, "vec4[2] t$0int ("), "tint", 2, [])


async def test_highlights_tell_writes_from_reads(editor):
    highlights = await editor.open(at(OLD, "fadd $0r0")).ask("documentHighlight")
    assert [each["kind"] for each in highlights] == [3, 3, 3, 2]


async def test_an_opcode_is_no_symbol(editor):
    buffer = editor.open(at(BRANCHES, "fn$0eg"))
    assert await buffer.ask("definition") is None
    assert await buffer.ask("prepareRename") is None
    assert await buffer.ask("documentHighlight") == []


@pytest.mark.parametrize(
    ("text", "marked", "name", "replacements"),
    [
        (BRANCHES, "if %$04", "%44", {" %4 =": "%44 =", "if %4": "if %44"}),
        (BRANCHES, "%1$00 =", "8", {"%10 =": " %8 =", "%10": "%8"}),
        (BRANCHES, "block b$03", "b9", {"b3": "b9"}),
        (BRANCHES, "&t$0int", "shade", {"tint": "shade"}),
        (BRANCHES, "impl h$0elper", "aid", {"helper": "aid"}),
        (OLD, "$0r0.y", "r12", {"r0": "r12"}),
        (prefixed(OLD), "$0ssa_4,", "ssa_20", {"ssa_4": "ssa_20"}),
    ],
    ids=["longer", "bare number", "block", "variable", "function", "register", "prefixed"],
)
async def test_rename(editor, text, marked, name, replacements):
    await check_rename(editor, at(text, marked), name, replacements)


@pytest.mark.parametrize(
    ("text", "marked", "name", "reason"),
    [
        (BRANCHES, "if %$04", "%5", "already a value"),
        (BRANCHES.replace("fabs %3", "fabs %99"), "if %$04", "%99", "already a value"),
        (BRANCHES, "if %$04", "ssa_9", "`%` and a number"),
        (BRANCHES, "if %$04", "%05", "`%` and a number"),
        (OLD, "$0ssa_4", "%9", "`ssa_` and a number"),
        (BRANCHES, "block b$03", "b2", "already a block"),
        (BRANCHES, "impl h$0elper", "main", "already a function"),
        (BRANCHES, "&t$0int", "two words", "cannot be the name"),
        (BRANCHES, "fn$0eg", "x", "nothing to rename"),
    ],
    ids=lambda each: each[:12],
)
async def test_rename_is_refused(editor, text, marked, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await editor.open(at(text, marked)).ask("rename", newName=name)


@pytest.mark.parametrize("comment", ["// tint", "/* tint */"])
async def test_rename_follows_a_variable_into_the_comment_on_its_load(editor, comment):
    text = BRANCHES.replace("(access=none)", f"(access=none)  {comment}")
    buffer = editor.open(at(text, "&$0tint"))
    buffer.apply(await buffer.ask("rename", newName="hue"))
    assert buffer.text == text.replace("tint", "hue")


@pytest.mark.parametrize(
    ("text", "marked", "old", "new"),
    [
        (BRANCHES.replace("&tint (uniform vec4[2])", "&tint (uni"), "t$0int (0", "tint", "hue"),
        (BRANCHES.replace("b2: %6", "b2:"), "block b$01", "b1", "b9"),
        (OLD.replace("r0.y, ssa_1.x", "r0.y,"), "32 r$00", "r0", "r9"),
    ],
    ids=["variable", "block", "register"],
)
async def test_rename_reaches_a_half_typed_line(editor, text, marked, old, new):
    buffer = editor.open(at(text, marked))
    buffer.apply(await buffer.ask("rename", newName=new))
    renamed, helper, rest = text.partition("impl helper")
    assert buffer.text == renamed.replace(old, new) + helper + rest
