"""Rules as code actions, beside a pass's diff, and as a search."""

from ast import literal_eval

import pytest
from pygls.exceptions import JsonRpcException

from algebraic.tables import SOURCE, write_table
from logs.builders import passes, program
from lsp.editor import shader

RULES = [
    "(('fmod', a, b), ('frem', ('fabs', a), b), 'options->by_rem')",
    "(('fmod', a, b), ('fmul', b, ('ffract', ('fmul', a, ('frcp', b)))), 'options->by_fract')",
    "(('fmod', ('fneg', a), b), ('fmod', ('fsub', b, a), b))",
    "(('fmod', a, a), 0.0)",
    "(('fmod(is_lucky)', a, b), a)",
]
FMOD = shader("32 %0 = undefined\n32 %1 = fneg %0\n32 %2 = $0fmod %1, %0\n32 %3 = fabs %2")
BY_FRACT = "`('fmul', b, ('ffract', ('fmul', a, ('frcp', b))))` if `by_fract`"


@pytest.fixture
def folder(tmp_path, write):
    write_table(tmp_path, nir_opt_algebraic=RULES)
    write("nirls.toml", 'mesa = "table.json"\n')
    return tmp_path


async def test_each_matching_rule_is_offered_with_its_line(editor, folder):
    buffer = editor.open(FMOD, folder / "a.nir")
    actions = await buffer.actions("refactor")
    assert [title for title in actions if title.startswith("Rewrite as")] == [
        "Rewrite as `('frem', ('fabs', a), b)` if `by_rem`",
        f"Rewrite as {BY_FRACT}",
        "Rewrite as `('fmod', ('fsub', b, a), b)`",
    ]
    command = actions[f"Open rules.py:2, the rule for {BY_FRACT}"]["command"]
    await editor.request("workspace/executeCommand", literal_eval(str(command)))
    shown = await editor.wait_for("window/showDocument")
    assert (shown["uri"], shown["selection"]["start"]["line"]) == ((folder / "mesa" / SOURCE).as_uri(), 1)
    await buffer.perform(actions["Rewrite as `('fmod', ('fsub', b, a), b)`"])
    assert buffer.text == shader(
        "32 %0 = undefined\n32 %4 = fsub %0, %0\n32 %2 = fmod %4, %0\n32 %3 = fabs %2"
    )


async def test_without_a_table_no_rule_is_offered(editor):
    assert not [title for title in await editor.open(FMOD).actions() if "rule" in title or "Rewrite" in title]


async def test_a_rule_can_be_previewed(editor, folder):
    buffer = editor.open(FMOD, folder / "a.nir")
    choice = (await editor.request("nirls/passes", buffer.cursor))[0]
    preview = await editor.request("nirls/previewPass", {**buffer.cursor, "name": choice["name"]})
    assert "frem" in choice["description"]
    assert "%2 = frem" in preview["after"]


async def test_the_quick_fix_for_a_missing_opcode_avoids_other_missing_ones(editor, folder):
    buffer = editor.open("// nirls: target=aco\n" + FMOD, folder / "a.nir")
    assert [each["code"] for each in await buffer.diagnostics()].count("unsupported-opcode") == 1
    fixes = {title: each for title, each in (await buffer.actions("quickfix")).items() if "Mesa" in title}
    assert [bool(each.get("isPreferred")) for each in fixes.values()] == [True, False]
    await buffer.perform(fixes[f"Lower as Mesa does, to {BY_FRACT}"])
    assert "unsupported-opcode" not in [each["code"] for each in await buffer.diagnostics()]


@pytest.fixture
def log(folder, write):
    before = program("32 %3 = fmod %1, %2", "32 %4 = fsin %3")
    after = program("32 %5 = fabs %1", "32 %6 = frem %5, %2", "32 %4 = fsin %6")
    return write("a.log", passes(nir_first=before, nir_opt_algebraic=after))


async def test_the_rules_of_a_pass_stand_beside_what_they_built(editor, folder, log):
    where = {"log": log.as_uri(), "dump": 2}
    (fired,) = await editor.request("nirls/passRules", where)
    after = (await editor.request("nirls/passDiff", where))["after"].splitlines()
    assert after[fired["line"]].split()[3] in ("fabs", "frem")
    assert (fired["index"], fired["place"]) == (0, f"{SOURCE}:1")
    assert fired["location"]["uri"] == (folder / "mesa" / SOURCE).as_uri()
    assert await editor.request("nirls/passRules", {**where, "dump": 1}) == []


async def test_grep(editor, log):
    params = {"log": log.as_uri(), "pattern": "('fsin', ('fmod', a, b))"}
    assert (await editor.request("nirls/grep", params))["matches"] == []
    (match,) = (await editor.request("nirls/grep", {**params, "all": True}))["matches"]
    own = (await editor.request("nirls/dumpText", {"log": log.as_uri(), "dump": match["key"]}))["text"]
    lines = log.read_text().splitlines()[match["line"]], own.splitlines()[match["dumpLine"]]
    assert {line.strip() for line in lines} == {match["text"]} == {"32 %4 = fsin %3"}
    with pytest.raises(JsonRpcException, match="no opcode `fsinn`"):
        await editor.request("nirls/grep", {**params, "pattern": "('fsinn', a)"})
