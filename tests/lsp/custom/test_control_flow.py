import pytest
from pygls.exceptions import JsonRpcException


async def graph_of(editor, text):
    return await editor.request("nirls/controlFlow", editor.open(text).cursor)


async def test_a_loop_with_a_break(editor, fog):
    graph = await graph_of(editor, fog)
    assert graph["function"] == "main"
    assert ["{source} {kind} {target}".format(**edge) for edge in graph["edges"]] == [
        "b0 next b1",
        "b1 then b2",
        "b1 else b3",
        "b2 next b5",
        "b3 next b4",
        "b4 back b1",
        "b5 next b6",
    ]
    assert [block["depth"] for block in graph["blocks"]] == [0, 1, 2, 2, 1, 0, 0]
    assert graph["blocks"][1]["instructions"][-2:] == ["%9 = ige %7, %5 (0x3)", "if %9"]


async def test_lines_are_those_of_the_document(editor, passes, fog):
    graph = await graph_of(editor, f"{passes}\n{fog}$0")
    rows = f"{passes}\n{fog}".splitlines()
    assert [rows[block["line"]].split()[1] for block in graph["blocks"]] == [f"b{n}:" for n in range(7)]


@pytest.mark.parametrize("label", ["block b2:", ""])
async def test_blocks_stay_apart_when_a_label_is_repeated_or_missing(editor, fog, label):
    graph = await graph_of(editor, fog.replace("block b4:", label))
    names = [block["name"] for block in graph["blocks"]]
    assert len(set(names)) == len(names) == 7
    assert all(edge["source"] in names and edge["target"] in names for edge in graph["edges"])


async def test_a_document_without_nir_is_refused(editor):
    with pytest.raises(JsonRpcException, match="no NIR dump"):
        await graph_of(editor, "only words")
