import pytest
from pygls.exceptions import JsonRpcException

from logs.builders import passes, program

SUM = program("32 %3 = fadd %1, %2")
GOOD = passes(nir_first=SUM, nir_fold=SUM)
BAD = passes(nir_first=SUM.replace("%3", "%9"), nir_fold=program("32 %8 = fneg %1", "32 %9 = fadd %8, %2"))


@pytest.mark.parametrize("named", ["x.log", ""], ids=["files", "folders"])
async def test_two_builds_open_side_by_side_where_they_part(editor, write, named):
    a, b = (
        (write(f"{side}/x.log", text).parent / named).as_uri() for side, text in (("a", GOOD), ("b", BAD))
    )
    answer = await editor.request("nirls/compareLogs", {"a": a, "b": b, "behaviour": True})
    (shader,) = answer["shaders"]
    assert (shader["dump"], shader["behaviour"]["verdict"]) == (2, "different")
    assert answer["totals"]["alu"] == {
        "a": 1,
        "b": 2,
        "affected_a": 1,
        "affected_b": 2,
        "helped": 0,
        "hurt": 1,
    }
    dumps = {side: {"log": shader[side]["path"], "dump": shader["difference"][side]} for side in "ab"}
    shown = await editor.request("nirls/compareDumps", dumps)
    assert "%9 = fadd %1, %2" in shown["before"]
    assert "%9 = fadd %8, %2" in shown["after"]


async def test_a_build_without_nir_is_refused(editor, write):
    builds = {"a": write("a.log", GOOD).as_uri(), "b": write("b.log", "Hello\n").as_uri()}
    with pytest.raises(JsonRpcException, match="holds no Mesa NIR"):
        await editor.request("nirls/compareLogs", builds)


async def test_an_unpacked_archive_is_a_log(editor, write):
    write("x.mda/FS/NIR0/001-nir_opt_dce", passes(nir_a=SUM).partition("\n")[2])
    folder = write("x.mda/mesa.txt", "Mesa").parent
    (shader,) = await editor.request("nirls/logShaders", {"log": folder.as_uri()})
    assert shader["dumps"][0]["pass"] == "nir_opt_dce"
