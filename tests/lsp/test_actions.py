"""Quick fixes and passes as code actions."""

import re
from ast import literal_eval

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import shader
from lsp.samples import BRANCHES, at, chain, prefixed

HEADLINES = shader("""
    32x2  %0 = undefined
    32x2  %1 = fexp2 %0
    1     %2 = flt %1.x, %1.y
    16x2  %3 = f2f16 %0
    16x2  %4 = iand %3.yx, %3
""")
NEGATIONS = "// nirls: target=vc4\n" + shader("""
    32    %0 = undefined
    32    %1 = fneg %0
    32    %2 = fneg %1
    32    %3 = fneg %2
""")
STALE = shader("32 %0 = load_const (0x00000001)\n32 %1 = iadd %0 (0x2), %0 (0x1)")


async def check_action(editor, snippet, title, *, leaves):
    """`leaves` is how many findings remain."""
    buffer = editor.open(snippet)
    action = (await buffer.actions())[title]
    assert "edit" not in action
    await buffer.perform(action)
    assert len(await buffer.diagnostics()) == leaves
    return buffer.text


@pytest.mark.parametrize("dress", [str, lambda text: prefixed(text, end="\r\n")], ids=["plain", "log"])
async def test_each_headline_finding_goes_with_its_quick_fix(editor, dress):
    buffer = editor.open(dress(HEADLINES))
    for code in ("vector-transcendental", "one-bit-bool", "illegal-swizzle"):
        finding = (await buffer.diagnostics())[0]
        assert finding["code"] == code
        buffer.selection = finding["range"]
        action, _ = (await buffer.actions("quickfix")).values()
        assert action["diagnostics"] == [finding]
        await buffer.perform(action)
    assert await buffer.diagnostics() == []
    assert dress(buffer.text.replace("MESA: info: ", "").replace("\r", "")) == buffer.text


async def test_one_instruction_a_selection_and_the_whole_shader(editor):
    await check_action(editor, at(NEGATIONS, "$0%1 ="), "Lower this with `fneg`", leaves=2)
    selected = at(at(NEGATIONS, "$0%1 ="), "fneg %1$0")
    assert "fneg %2" in await check_action(editor, selected, "Lower the selection for vc4", leaves=1)
    await check_action(editor, at(NEGATIONS, "$0impl"), "Lower the shader with `fneg`", leaves=0)
    await check_action(editor, at(NEGATIONS, "$0impl"), "Lower the shader for vc4", leaves=0)


async def test_only_passes_that_would_change_the_shader_are_offered(editor):
    offered = await editor.open(at(NEGATIONS, "$0impl")).actions("refactor")
    assert [title for title in offered if title.startswith("Lower")] == [
        "Lower the shader for vc4",
        "Lower the shader with `fneg`",
    ]


async def test_in_a_large_shader_a_pass_is_offered_untried(editor):
    actions = await editor.open(shader(chain(2000))).actions("refactor")
    assert "edit" not in await editor.request("codeAction/resolve", actions["Lower the shader with `fneg`"])
    assert "nothing to change" in (await editor.wait_for("window/showMessage"))["message"]


async def test_with_no_target_each_that_would_change_the_shader_is_offered(editor):
    untargeted = NEGATIONS.partition("\n")[2]
    offered = await editor.open(at(untargeted, "$0%1 =")).actions("refactor")
    assert [title for title in offered if " for " in title] == [
        "Lower the shader for vc4",
        "Lower the shader for dxil",
    ]
    await check_action(editor, HEADLINES, "Lower the shader for bifrost", leaves=0)


async def test_the_line_above_a_dump_stands_for_the_whole_of_it(editor):
    await check_action(editor, NEGATIONS, "Lower the shader for vc4", leaves=0)
    assert await editor.open(NEGATIONS).actions("quickfix") == {}


async def test_one_fix_for_two_findings_is_listed_once(editor):
    buffer = editor.open(at(HEADLINES.replace("%3.yx, %3", "%3.yx, %3.yx"), "$0iand"))
    found = [each for each in await buffer.diagnostics() if each["code"] == "illegal-swizzle"]
    context = {"diagnostics": found, "only": ["quickfix"]}
    action, _ = await buffer.ask("codeAction", range=buffer.selection, context=context)
    assert action["diagnostics"] == found


async def test_nothing_is_offered_outside_a_dump(editor):
    assert await editor.open(HEADLINES + "\nsome $0prose\n").actions() == {}


async def test_a_pass_that_refuses_says_why(editor):
    buffer = editor.open(at(NEGATIONS.replace("fneg %2", "fneg %9"), "$0impl"))
    action = await editor.request("codeAction/resolve", (await buffer.actions())["Lower the shader for vc4"])
    assert "edit" not in action
    assert re.match(r"Cannot change line 10: .*%9", (await editor.wait_for("window/showMessage"))["message"])


async def test_an_action_is_never_applied_to_another_text(editor, tmp_path):
    buffer = editor.open(HEADLINES, tmp_path / "a.nir")
    action = (await buffer.actions())["Lower the shader with `bool-to-int32`"]
    buffer.replace("flt", "fge")
    with pytest.raises(JsonRpcException, match="has changed"):
        await buffer.perform(action)
    buffer.close()
    with pytest.raises(JsonRpcException, match="has changed"):
        await editor.open(BRANCHES, tmp_path / "a.nir").perform(action)  # at the same version


async def test_a_validity_finding_has_its_fix(editor):
    buffer = editor.open(BRANCHES + at(STALE, "$0iadd"))
    [action] = (await buffer.actions("quickfix")).values()
    assert action["isPreferred"]
    await buffer.perform(action)
    assert buffer.text == BRANCHES + STALE.replace("0x2", "0x1")


async def test_a_guess_is_offered_but_left_out_of_fix_all(editor):
    buffer = editor.open(shader("32 %0 = undefined\n32 %1 = $0fmull %0, %0"))
    assert "isPreferred" not in (await buffer.actions("quickfix"))["Change to `fmul`"]
    assert await buffer.actions("source.fixAll") == {}


async def test_fix_all_repairs_and_lowers_each_dump_but_follows_no_advice(editor):
    ignoring = NEGATIONS.replace("fneg %2", "fneg %2 // nirls: ignore[unsupported-negate]")
    above = HEADLINES.replace("FRAGMENT", "VERTEX") + STALE.replace("FRAGMENT", "COMPUTE") + "\nprose\n"
    buffer = editor.open(above + ignoring)
    [action] = (await buffer.actions("source.fixAll")).values()
    await buffer.perform(action)
    assert buffer.text.startswith(above.replace("0x2", "0x1"))
    assert buffer.text.count("fneg") == 1
    assert {each["severity"] for each in await buffer.diagnostics()} == {3}


async def test_fix_all_works_from_outside_a_dump_and_goes_on_until_nothing_is_left(editor):
    stale = NEGATIONS.replace("undefined", "load_const (0x00000001)").replace("fneg %0", "ineg %0 (0x2)")
    buffer = editor.open(prefixed(f"prose\n\n{stale}", end="\r\n").rstrip())
    [action] = (await buffer.actions("source.fixAll")).values()
    await buffer.perform(action)
    assert await buffer.diagnostics() == []
    assert prefixed(buffer.text.replace("MESA: info: ", ""), end="\r\n").rstrip() == buffer.text


async def test_fix_all_leaves_a_silenced_rule_alone(editor):
    kept = "32x2 %1 = fneg %0 // nirls: ignore[unsupported-negate]"
    buffer = editor.open("// nirls: target=vc4\n" + shader(f"32x2 %0 = undefined\n{kept}\n32x2 %2 = fneg %1"))
    [action] = (await buffer.actions("source.fixAll")).values()
    await buffer.perform(action)
    assert kept in buffer.text
    assert buffer.text.count("fneg") == 1


@pytest.mark.parametrize(("old", "new"), [("=vc4", "=etnavv"), ("fneg %2", "fneg %")])
async def test_fix_all_lowers_neither_after_a_misspelt_target_nor_in_a_broken_shader(editor, old, new):
    editor.configure(target="vc4")
    assert await editor.open(NEGATIONS.replace(old, new)).actions("source.fixAll") == {}


async def test_the_advice_about_targets_leads_to_a_choice(editor):
    buffer = editor.open(at(HEADLINES, "$0flt"))
    # lsprotocol takes an action with a command for a bare command, and makes a string of the real one.
    command = literal_eval(str((await buffer.actions("quickfix"))["Pick a target…"]["command"]))
    await editor.request("workspace/executeCommand", command)
    assert {"title": "vc4"} in (await editor.wait_for("window/showMessageRequest"))["actions"]
    await buffer.diagnostics(
        lambda found: any("vc4" in each["message"] and each["severity"] == 1 for each in found)
    )
    assert "Pick a target…" not in await buffer.actions("quickfix")


PATCH = "@@ -0,0 +1,12 @@\n" + prefixed(NEGATIONS, "+")


@pytest.mark.parametrize(
    ("text", "title", "reason"),
    [
        (at(PATCH, "$0%1 ="), "Lower this with `fneg`", "part of a patch"),
        (at(PATCH, "$0%1 ="), "Remove dead code with `dce`", "part of a patch"),
        (at(PATCH, "$0%1 ="), "Fix all in this file", "part of a patch"),
        (
            "We emit `32x2 %1 = $0fexp2 %0` here.\n",
            "Lower this with `transcendentals-to-scalar`",
            "other text",
        ),
    ],
)
async def test_an_action_that_would_damage_other_text_says_so(editor, text, title, reason):
    action = await editor.request("codeAction/resolve", (await editor.open(text).actions())[title])
    assert "edit" not in action
    assert reason in (await editor.wait_for("window/showMessage"))["message"]


async def test_a_patch_is_neither_renamed_in_nor_formatted(editor):
    loose = BRANCHES.replace("    if", "if")
    buffer = editor.open(f"{loose}\nprose\n{at(PATCH, '%$01 =').replace('    %2 =', ' %2 =')}")
    for request in ("prepareRename", "rename"):
        with pytest.raises(JsonRpcException, match="part of a patch"):
            await buffer.ask(request, newName="9")
    expected = buffer.text.replace(loose, BRANCHES)
    buffer.apply(await buffer.ask("formatting"))
    assert buffer.text == expected
    assert "part of a patch" in (await editor.wait_for("window/showMessage"))["message"]
