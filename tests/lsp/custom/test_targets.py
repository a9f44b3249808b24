async def current(editor, buffer):
    found = await editor.request("nirls/targets", buffer.cursor)
    return found["current"], found["origin"]


async def test_the_nearer_origin_wins(editor, fog, tmp_path):
    (tmp_path / "nirls.toml").write_text('target = "dxil"\n')
    assert await current(editor, editor.open(fog)) == (None, None)
    buffer = editor.open(fog, tmp_path / "fog.nir")
    assert await current(editor, buffer) == ("dxil", "nirls.toml")
    editor.configure(target="vc4")
    assert await current(editor, buffer) == ("vc4", "setting")
    buffer.replace("shader:", "// nirls: target=bifrost\nshader:")
    assert await current(editor, buffer) == ("bifrost", "comment")


async def test_targets_are_described_even_where_there_is_no_dump(editor):
    found = await editor.request("nirls/targets", editor.open("").cursor)
    assert {"etnaviv", "none"} <= {each["name"] for each in found["targets"] if each["description"]}


async def test_the_guessed_target_comes_first(editor):
    found = await editor.request("nirls/targets", editor.open("32 %0 = @load_sm_id_nv\n").cursor)
    assert (found["guess"], found["targets"][0]["name"], found["current"]) == ("nak", "nak", None)
