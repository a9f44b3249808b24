from pathlib import Path

from pygls.uris import to_fs_path


async def lenses_of(editor, text):
    lenses = await editor.open(text).ask("codeLens") or []
    return [await editor.request("codeLens/resolve", lens) for lens in lenses if "dump" in lens["data"]]


async def test_each_dump_names_its_pass_and_change(editor, passes):
    lenses = await lenses_of(editor, passes)
    assert all(passes.splitlines()[lens["range"]["start"]["line"]].startswith("shader:") for lens in lenses)
    assert [lenses[at]["command"]["title"] for at in (0, 2, 3, 7)] == [
        "glsl_to_nir · 10 instructions · shader 1, dump 1",
        "nir_copy_prop · 9 instructions (-1) · shader 1, dump 3",
        "nir_index_ssa_defs · no real change · shader 1, dump 4",
        "nir_opt_shrink_vectors · 9 instructions · 1 error · shader 1, dump 8",
    ]
    assert [lens["command"]["command"] for lens in lenses[:3]] == ["", "", "nirls.diffDump"]


async def test_no_lens_on_a_lone_shader_or_when_switched_off(editor, passes, fog):
    assert await lenses_of(editor, fog) == []
    editor.configure(codeLens=False)
    assert await lenses_of(editor, passes) == []


async def test_a_code_action_opens_the_diff(editor, choose, passes):
    await choose(editor.open(passes.replace("fneg", "$0fneg", 1)), "Show what nir_opt_algebraic changed")
    path = Path(to_fs_path((await editor.wait_for("window/showDocument"))["uri"]))
    lines = path.read_text().splitlines()
    path.unlink()
    assert lines[:2] == ["--- dump 4", "+++ dump 6 nir_opt_algebraic"]
    assert sorted(line[0] + line.split()[4] for line in lines[2:] if line[0] in "+-") == [
        "+fadd",
        "+fneg",
        "-fsub",
    ]


async def test_a_first_dump_offers_no_diff(editor, passes):
    actions = await editor.open(passes.replace("fabs", "$0fabs")).actions("source")
    assert not any(title.endswith(" changed") for title in actions)
