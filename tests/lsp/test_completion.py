"""Completion and signature help, in lines that do not parse yet."""

import pytest

from lsp.editor import Editor, shader
from lsp.samples import BRANCHES, OLD, at


def typing(line, over="32    %10 = load_const (0x00000000)"):
    return BRANCHES.replace(over, line)


async def items(editor, snippet):
    found = await editor.open(snippet).ask("completion")
    return {each["label"]: each for each in found["items"]} if found else {}


async def check_signature(editor, snippet, label, active):
    help = await editor.open(snippet).ask("signatureHelp")
    [signature] = help["signatures"]
    start, end = signature["parameters"][help["activeParameter"]]["label"]
    assert signature["label"].startswith(label)
    assert signature["label"][start:end] == active


async def test_opcodes_come_with_their_op_info(editor):
    buffer = editor.open(typing("32 %10 = ff$0"))
    found = {each["label"]: each for each in (await buffer.ask("completion"))["items"]}
    assert "load_const" in found and "load_ubo" not in found
    assert found["ffma"]["detail"] == "ffma(a: float, b: float, c: float) -> float"
    resolved = await editor.request("completionItem/resolve", found["ffma"])
    assert "first two sources may be swapped" in resolved["documentation"]["value"]
    buffer.apply([found["ffma"]["textEdit"]])
    assert "32 %10 = ffma\n" in buffer.text


async def test_intrinsics_fit_whether_there_is_a_result(editor):
    names = {"load_ubo", "store_output", "fadd"}
    assert names & (await items(editor, typing("32 %10 = @lo$0"))).keys() == {"load_ubo"}
    assert names & (await items(editor, OLD.replace("r0 = fmul ssa_4, ssa_1.yx", "intrinsic $0"))).keys() == {
        "store_output"
    }


@pytest.mark.parametrize(
    ("snippet", "expected"),
    [
        (typing("32 %10 = fadd %7, %$0"), "%7 %4 %3 %2 %1 %0"),
        (typing("32 %6 = fabs $0", over="32     %6 = fabs %3.w"), "%4 %3 %2 %1 %0"),
        (typing("@store_output (%3$0"), "%3"),
        (typing("b2: %$0", over="b2: %6"), "%6 %4 %3 %2 %1 %0"),
        (typing("phi $0", over="phi b1: %5, b2: %6"), "b1: b2:"),
        (at(BRANCHES, "if %$04"), "%4 %3 %2 %1 %0"),
        (OLD.replace("ssa_1.yx", "ssa$0"), "ssa_4 ssa_1 ssa_0"),
        (typing("32 %10 = fneg %3.$0"), "x y z w"),
        (typing("32x2 %10 = fadd %3.xy, %3.w$0"), "wx wy wz ww"),
        (typing("32 %10 = fdot3 %3.xy$0"), "xyx xyy xyz xyw"),
        (typing("32x2 %10 = fneg %7.$0"), "xx"),
        ("// nirls: target=bifrost\n" + shader("16x4 %0 = undefined\n16x2 %1 = iadd %0.$0"), "xy yx zw wz"),
        (OLD.replace("ssa_1.yx", "ssa_1.$0"), "xx xy yx yy"),
        (shader("32x8 %0 = undefined\n32x8 %1 = fneg %0.h$0"), "ha hb hc hd he hf hg hh"),
        (typing("32 %10 = @load_ssbo (%0, %0) (align_mul=4, $0"), "access= align_offset= offset_shift="),
        (typing("32 %10 = @load_barycentric_pixel ($0"), "interp_mode="),
        (typing("32 %10 = fneg %3.xy$0"), ""),
        (typing("32 %10 = fneg %99.$0"), ""),
        (typing("@store_output (%3.$0"), ""),
        (typing("32 %10 = @load_uniform (%0) (base=$0"), ""),
        (typing("32 %10 = fneg %7 // like %$0"), ""),
        (typing("32 %$0"), ""),
        (typing("32 %10 = load_const ($0"), ""),
        (at(BRANCHES, "name: $0"), ""),
    ],
    ids=lambda each: each.partition("$0")[0].rpartition("\n")[2].strip(),
)
async def test_what_may_stand_here(editor, snippet, expected):
    assert list(await items(editor, snippet)) == expected.split()


async def test_signature_help(editor):
    await check_signature(editor, typing("32 %10 = ffma! %7, $0"), "ffma(", "b: float")
    await check_signature(editor, typing("32 %10 = ldexp %0 (1.0, 2.0), $0"), "ldexp(", "b: int32")
    await check_signature(editor, typing("@store_output (%7 (0x0), $0"), "store_output(", "offset[1]")
    await check_signature(editor, at(OLD, "(3, $01"), "load_uniform(base, range", "range")


@pytest.mark.parametrize(
    ("indices", "active"),
    [
        ("src_type=fl$0oat32, base=0)", "src_type"),
        ("base=0, wr$0mask=x, component=0)", "write_mask"),
        ("base=0, io location=FRAG_RESULT_DATA0 slots=$01)", "io_semantics"),
        ("base=0, xfb(components=0..1 buffer=0, offset=$0", "io_xfb"),
        ("wrmask=x, comp$0", "component"),
        ("wrmask=x, $0", "base"),
        ("base=0, io location=FRAG_RESULT_DATA0 slots=1, wr$0", "write_mask"),
    ],
)
async def test_signature_help_goes_by_the_name_of_an_index(editor, indices, active):
    await check_signature(editor, typing(f"@store_output (%7, %7) ({indices}"), "store_output(", active)


@pytest.mark.parametrize(
    "line",
    [
        "32 %10 = ff$0",
        "@store_output (%7, %7) (nothing=$0",
        "32 %10 = nothing $0",
        "@store_output (%7, %7) $0",
    ],
)
async def test_no_signature_help(editor, line):
    assert await editor.open(typing(line)).ask("signatureHelp") is None


async def test_a_plain_client_gets_no_markdown_and_no_offsets():
    async with Editor.started({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}) as editor:
        ffma = (await items(editor, typing("32 %10 = ff$0")))["ffma"]
        assert "\nProperties\n" in (await editor.request("completionItem/resolve", ffma))["documentation"]
        [signature] = (await editor.open(typing("32 %10 = fadd $0")).ask("signatureHelp"))["signatures"]
        assert [each["label"] for each in signature["parameters"]] == ["a: float", "b: float"]
        assert isinstance(signature["documentation"], str)
        contents = (await editor.open(at(BRANCHES, "fneg $0%3")).ask("hover"))["contents"]
        assert contents["kind"] == "plaintext"
        assert contents["value"].startswith("32x4 %3 = @load_deref (%2) (access=none)\n\n")


async def test_indices_are_offered_as_mesa_prints_them(editor):
    offered = await items(editor, typing("@barrier ($0"))
    assert set(offered) == {"execution_scope=", "memory_scope=", "mem_semantics=", "mem_modes="}
