"""Sync, findings and settings."""

import random

import pytest

from lsp.editor import CAPABILITIES, Editor, shader
from lsp.samples import BRANCHES, OLD, chain, prefixed

NEGATION = shader("32 %0 = undefined\n32 %1 = fneg %0")


def codes(diagnostics):
    return [each["code"] for each in diagnostics]


async def settles_on(buffer, *expected):
    """Waits, since a change of settings brings no new version."""
    buffer.editor.received.clear()
    assert codes(await buffer.diagnostics(lambda found: codes(found) == list(expected))) == list(expected)


async def test_a_dump_that_is_cut_off_is_checked_and_says_so(editor):
    text = NEGATION.replace("fneg %0", "fneg %7")
    buffer = editor.open(text[: text.rindex("}")])
    assert codes(await buffer.diagnostics()) == ["undefined-value", "cut-off"]


async def test_findings_follow_each_version_and_go_with_the_document(editor):
    buffer = editor.open(NEGATION)
    assert await buffer.diagnostics() == []
    buffer.replace("fneg %0", "fneg %7")
    [finding] = await buffer.diagnostics()
    assert (finding["code"], finding["severity"], buffer.text_in(finding["range"])) == (
        "undefined-value",
        1,
        "%7",
    )
    buffer.close()
    cleared = await editor.wait_for("textDocument/publishDiagnostics", lambda each: "version" not in each)
    assert cleared == {"uri": buffer.uri, "diagnostics": []}


async def test_a_finding_in_a_later_dump_points_to_what_it_relates_to(editor):
    buffer = editor.open(OLD + prefixed(shader("32 %0 = undefined\n32 %0 = undefined")))
    [finding] = await buffer.diagnostics()
    [related] = finding["relatedInformation"]
    assert related["location"]["range"]["start"]["line"] == finding["range"]["start"]["line"] - 1 == 20


async def test_a_change_without_a_range_replaces_the_text(editor):
    buffer = editor.open(shader("32 %1 = fneg %0"))
    buffer.version = 2
    document = {**buffer.id, "version": 2}
    editor.notify(
        "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": NEGATION}]}
    )
    assert await buffer.diagnostics() == []


async def test_any_series_of_edits_gives_the_findings_of_a_fresh_document(editor):
    def summary(found):
        return [(each["range"], each["code"], each["message"]) for each in found]

    generator = random.Random(1)
    buffer = editor.open(f"a\x0cb\u2028c 😀\n{BRANCHES}nir_opt_dce\n{BRANCHES}{OLD}")
    for _ in range(40):
        start = generator.randrange(len(buffer.text))
        ends = (start, min(len(buffer.text), start + generator.choice([0, 1, 2, 60])))
        where = dict(zip(("start", "end"), map(buffer.position_of, ends), strict=True))
        buffer.apply([{"range": where, "newText": generator.choice(["", "1", "\n", "😀", "%3", "}\n"])}])
        assert summary(await buffer.diagnostics()) == summary(await editor.open(buffer.text).diagnostics())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_columns_in_each_encoding(encoding):
    async with Editor.started({**CAPABILITIES, "general": {"positionEncodings": [encoding]}}) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        buffer = editor.open(shader("32 %0 = undefined\n32 %1 = /* é😀 */ fadd %$00, %7"))
        assert [buffer.text_in(each["range"]) for each in await buffer.diagnostics()] == ["%7"]
        assert buffer.text_in((await buffer.ask("hover"))["range"]) == "%0"
        buffer.replace("%7", "%0")
        assert await buffer.diagnostics() == []


async def test_a_flood_is_capped_and_errors_come_before_hints(editor):
    booleans = "".join(f"1 %{at} = undefined\n" for at in range(10))
    editor.configure(maxFindings=3)
    *shown, more = await editor.open(shader(booleans + "32 %20 = fneg %98\n32 %21 = fneg %99")).diagnostics()
    assert [each["severity"] for each in shown] == [1, 1, 3]
    assert more["message"] == "9 more diagnostics are not shown (9 hints)"


async def test_hints_are_those_around_the_latest_edit(editor):
    buffer = editor.open(shader("".join(f"1 %{at} = undefined\n" for at in range(1500))))
    assert len(await buffer.diagnostics()) == 102
    buffer.replace("%1400 = undefined", "%1400 = inot %3")
    assert "%1400" in [each["message"].split()[0] for each in await buffer.diagnostics()]


async def test_a_burst_of_edits_in_a_long_shader_ends_with_the_last_version(editor):
    buffer = editor.open(shader(chain(1500)))
    for number in range(5):
        buffer.replace("32 %1 =", f"32 %900{number} = undefined\n32 %1 =")
    buffer.replace("fadd %1400,", "fadd %7777,")
    assert codes(await buffer.diagnostics()) == ["undefined-value"]


async def test_settings_change_without_a_restart(editor):
    buffer = editor.open(NEGATION)
    await buffer.diagnostics()
    editor.configure(target="vc4")
    await settles_on(buffer, "unsupported-negate")
    editor.settings = {"target": "etnaviv", "maxFindings": "many"}
    editor.notify("workspace/didChangeConfiguration", {"settings": None})
    await settles_on(buffer)


async def test_settings_may_come_without_their_section(editor):
    editor.notify("workspace/didChangeConfiguration", {"settings": {"target": "vc4"}})
    assert codes(await editor.open(NEGATION).diagnostics()) == ["unsupported-negate"]


@pytest.mark.parametrize(
    "given", [{"when_asked": {"target": "vc4"}}, {"settings": {"nirls": {"target": "vc4"}}}]
)
async def test_settings_at_the_start(given):
    async with Editor.started(**given) as editor:
        await editor.wait_for("workspace/configuration")
        await settles_on(editor.open(NEGATION), "unsupported-negate")


async def test_an_unknown_release_does_not_cost_the_target(editor):
    editor.configure(target="vc4", mesa="3.1")
    assert codes(await editor.open(NEGATION).diagnostics()) == ["unsupported-negate"]


async def test_an_unknown_target_is_shown_and_validity_is_still_checked(editor):
    editor.configure(target="vc5")
    assert codes(await editor.open(shader("32 %1 = fneg %0")).diagnostics()) == ["undefined-value"]
    assert "no target `vc5`" in (await editor.wait_for("window/showMessage"))["message"]


async def test_nirls_toml_is_watched(editor, tmp_path):
    settings = tmp_path / "nirls.toml"
    buffer = editor.open(NEGATION, tmp_path / "shaders" / "a.nir")
    assert await buffer.diagnostics() == []
    settings.write_text('target = "vc4"\n')
    await settles_on(buffer, "unsupported-negate")  # with no word from the editor
    settings.write_text("target = \n")
    editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": settings.as_uri(), "type": 2}]})
    await settles_on(buffer)
    assert "nirls.toml" in (await editor.wait_for("window/showMessage"))["message"]


@pytest.mark.parametrize("when", ["after nir_opt_dce in st.c:12", "after a lowering pass", "before RA"])
async def test_a_failed_validation_is_not_held_to_the_target(editor, when):
    editor.configure(target="vc4")
    dump = shader("32 %0 = undefined\n32 %1 = fneg %0\n32 %2 = fabs %9")
    found = await editor.open(f"NIR validation failed {when}\n1 errors:\n{dump}").diagnostics()
    assert [each["range"]["start"]["line"] for each in found] == [9]
