"""Formatting, dead code and renumbering."""

import re

import pytest

from lsp.editor import shader
from lsp.samples import BRANCHES, OLD, at, prefixed

OPTIONS = {"tabSize": 2, "insertSpaces": True}
MARKED = """\
impl main {
    con block b0:       // preds:
    div 32x16  %0 = undefined
    con 1     %10 = undefined
                    // succs: b1
    div loop {
        con block b1:  // preds: b0 b1, succs: b1
    }
    con block b2:  // preds: , succs: b3
    block b3:
}
"""


def squeezed(text):
    return re.sub(" +", " ", re.sub(r"(?m)^[ \t]+", "", text))


async def check_formatting(editor, text, expected):
    buffer = editor.open(text)
    buffer.apply(await buffer.ask("formatting", options=OPTIONS))
    assert buffer.text == expected
    assert await buffer.ask("formatting", options=OPTIONS) == []


async def check_action(editor, title, text, expected):
    """With no `expected`, the action must not be offered."""
    buffer = editor.open(text)
    offered = [action for name, action in (await buffer.actions()).items() if name.startswith(title)]
    assert len(offered) == (expected is not None)
    if offered:
        await buffer.perform(offered[0])
        assert buffer.text == expected
        assert not any(name.startswith(title) for name in await buffer.actions())


@pytest.mark.parametrize("text", [BRANCHES, OLD, MARKED], ids=["new", "old", "divergence"])
async def test_formatting_restores_mesas_layout(editor, text):
    await check_formatting(editor, squeezed(text), text)
    await check_formatting(editor, prefixed(squeezed(text), end="\r\n"), prefixed(text, end="\r\n"))


async def test_formatting_keeps_the_room_that_mesa_left_for_higher_numbers(editor):
    wide = MARKED.replace("  %", "    %").replace("       // ", "         // ")
    await check_formatting(editor, wide.replace("1       %10 =", "1 %10="), wide)


async def test_formatting_leaves_a_function_with_a_missing_brace(editor):
    text = squeezed(MARKED).replace("}\n", "", 1)
    await check_formatting(editor, text, text)


async def test_formatting_a_range(editor):
    buffer = editor.open(BRANCHES.replace("    1      %4", "$01 %4$0").replace("    if", "if"))
    buffer.apply(await buffer.ask("rangeFormatting", range=buffer.selection, options=OPTIONS))
    assert buffer.text == BRANCHES.replace("    if", "if")


async def test_dead_code_goes_with_all_that_only_it_needed(editor):
    live = "32 %0 = undefined\n32 %1 = @ssbo_atomic (%0, %0, %0)\n"
    live += "32 %2 = @load_ssbo (%0, %0) (access=volatile)\n"
    dead = "32 %3 = @load_ubo (%0, %1)\n32 %4 = fneg %3\n"
    await check_action(editor, "Remove dead code", shader(live + dead), shader(live))


async def test_dead_code_goes_from_around_an_error(editor):
    live = "32 %0 = undefined\n32 %1 = fneg %0.y\n"
    await check_action(editor, "Remove dead", shader(live + "32 %2 = undefined\n"), shader(live))


async def test_a_constant_index_is_not_dead(editor):
    await check_action(editor, "Remove dead", BRANCHES, BRANCHES.replace("    32    %3 = undefined\n", ""))


@pytest.mark.parametrize("title", ["Remove dead", "Renumber"])
async def test_a_fragment_is_left_alone(editor, title):
    await check_action(editor, title, "32 %7 = undefined\n32 %9 = fneg %7\n", None)


async def test_renumbering_keeps_columns_and_starts_again_in_each_function(editor):
    expected = BRANCHES.replace("%10 =", " %8 =").replace("%10", "%8").replace("%3 = undef", "%0 = undef")
    await check_action(editor, "Renumber", BRANCHES, expected)
    await check_action(editor, "Renumber", prefixed(OLD), prefixed(OLD.replace("ssa_4", "ssa_2")))


async def test_renumbering_follows_deref_chains_and_captures_no_undefined_name(editor):
    body = "32 %{0} = deref_var &%5 (uniform int[2])\n"
    body += "32 %{1} = deref_array &(*%{0})[%1] (uniform int)  // &a[%{0}]"
    await check_action(editor, "Renumber", shader(body.format(5, 7)), shader(body.format(0, 2)))


@pytest.mark.parametrize(
    ("title", "gone"),
    [
        ("Propagate copies with `copy-prop`", "mov"),
        ("Fold constants with `constant-folding`", "iadd"),
        ("Merge common subexpressions with `cse`", "%4"),
        ("Remove dead code with `dce`", "imul"),
        ("Optimize the shader with `optimize`", "mov"),
    ],
)
async def test_each_clean_up_works_in_a_log_and_is_then_no_longer_offered(editor, title, gone):
    text = shader("""
        32    %0 = load_const (0x00000001)
        32    %1 = iadd %0 (0x1), %0 (0x1)
        32    %2 = mov %1
        32    %3 = ineg %2
        32    %4 = ineg %2
        32    %5 = imul %3, %3
                   @store_shared (%3, %4) (base=0, wrmask=x, align_mul=4, align_offset=0)
    """)
    buffer = editor.open(prefixed(at(text, "$0%0 ="), end="\r\n"))
    await buffer.perform((await buffer.actions())[title])
    assert gone not in buffer.text and "@store_shared" in buffer.text
    assert await buffer.diagnostics() == []
    assert title not in await buffer.actions()
