import pytest

from lsp.editor import shader
from lsp.samples import BRANCHES, OLD, at, prefixed

CONSTANT = "32 %0 = load_const (0xbdcccccd)\n"


async def check_hover(editor, snippet, *parts, on=None):
    buffer = editor.open(snippet)
    hover = await buffer.ask("hover")
    text = hover["contents"]["value"]
    for part in parts:
        assert part in text
    assert on is None or buffer.text_in(hover["range"]) == on
    return text


async def test_an_opcode_has_its_signature_properties_and_legality_on_each_target(editor):
    snippet = shader("32 %1 = fa$0dd %0, %0")
    parts = "fadd(a: float, b: float) -> float", "per channel", "may be swapped", "`vc4`: scalar only"
    await check_hover(editor, snippet, *parts, "`ir3`, `etnaviv`: up to vec4", on="fadd")


async def test_with_a_target_only_its_legality_is_given(editor):
    snippet = "// nirls: target=vc4\n" + shader("32 %1 = $0fneg %0")
    assert "etnaviv" not in await check_hover(editor, snippet, "`vc4`: not supported")


@pytest.mark.parametrize(
    ("text", "marked", "parts"),
    [
        (BRANCHES, "@load_$0deref", ["**Flags**", "can_eliminate", "**Indices**", "`access`"]),
        (BRANCHES, "p$0hi", ["block from which control came"]),
        (BRANCHES, "deref_$0var", ["Points at a variable"]),
        (shader("32 %1 = fadd %0,"), "fa$0dd", ["fadd(a: float"]),
        (shader("32 %1 = @load_ubo (%0,"), "load_$0ubo", ["load_ubo("]),
        (BRANCHES, "wr$0mask", ["channels of the value that are written"]),
        (
            BRANCHES,
            "%3$0.z",
            ["32x4 %3 = @load_deref", "32x4 · `float` · line 12 in `b0`", "**3 uses**", "// line 22"],
        ),
        (BRANCHES, "if %$04", ["1-bit scalar · `bool`"]),
        (BRANCHES, "%$05 =", ["32-bit scalar · `float`"]),
        (BRANCHES, "%$02 =", ["points to `uniform vec4`"]),
        (BRANCHES, "%$00 =", ["**1 use**", "deref_array &(*%1)[1]"]),
        (BRANCHES, "(*%1)[$01]", ["32 %0 = load_const (0x00000001)"]),
        (BRANCHES, "%$03 = undefined", ["Unused."]),
        (BRANCHES, "b$01: %5", ["Predecessors: `b0`", "Successors: `b3`"]),
        (BRANCHES, "&ti$0nt", ["decl_var uniform"]),
        (BRANCHES, "call he$0lper", ["decl_function helper ()"]),
        (OLD, "(3, $01, 160)", ["range: index"]),
        (OLD, "fadd r$00", ["decl_reg vec2 32 r0", "32x2"]),
        (prefixed(BRANCHES), "f$0lt", ["flt(a: float, b: float) -> bool1"]),
    ],
    ids=lambda each: each if isinstance(each, str) and "$0" in each else "",
)
async def test_each_part_of_a_line(editor, text, marked, parts):
    await check_hover(editor, at(text, marked), *parts)


async def test_a_constant_has_each_format(editor):
    formats = "       hex   float           int         uint\n0xbdcccccd    -0.1   -1110651699   3184315597"
    await check_hover(editor, shader(CONSTANT + "32 %1 = fneg %$00"), formats)
    await check_hover(editor, shader(at(CONSTANT, "0xbd$0")), formats)
    await check_hover(
        editor, shader("16x2 %$00 = load_const (0xffff, 0x0000)"), "x   0xffff     nan    -1   65535    true"
    )


@pytest.mark.parametrize("padding", [0, 2000], ids=["small", "large"])
async def test_a_vector_has_the_type_of_what_it_gathers(editor, padding):
    body = "32 %1 = fneg %0\n32 %2 = ineg %0\n32 %3 = mov %1\n" + "@nop\n" * padding
    await check_hover(editor, shader(CONSTANT + body + "32x4 %$04 = vec4 %1, %3, %0, %1"), "32x4 · `float` ·")
    await check_hover(editor, shader(CONSTANT + body + "32x2 %$04 = vec2 %3, %2"), "`float, int`")
    await check_hover(editor, shader(CONSTANT + at(body, "%$01 =")), "**1 use**", "fneg(-0.1)")


async def test_the_expression_goes_a_few_levels_deep(editor):
    body = "32x2 %1 = undefined\n32 %2 = fabs %1.x\n32 %3 = fneg %2\n"
    body += "32 %4 = fmul %3, %0\n32 %$05 = fadd %4, %1.y"
    text = await check_hover(editor, shader(CONSTANT + body), "fadd(fmul(fneg(%2), -0.1), %1.y)")
    assert "Always" not in text


async def test_a_value_that_depends_only_on_constants_has_its_result(editor):
    body = "32 %0 = load_const (0x3fc00000)\n32 %1 = fmul %0, %0\n32 %$02 = fadd %1, %0"
    await check_hover(editor, shader(body), "Always `3.75`", "0x40700000")


async def test_a_value_that_uses_itself(editor):
    await check_hover(editor, shader("32 %$01 = fneg %1"), "fneg(fneg(fneg(%1)))")


async def test_a_half_typed_line_leaves_the_rest_alone(editor):
    await check_hover(editor, shader(CONSTANT + "32 %1 = fadd %$00, "), "-0.1")


async def test_names_that_look_like_markup_stay_text(editor):
    name = "```<img/src=x>[a]\x1b]8"
    text = await check_hover(editor, shader(f"32 %$00 = deref_var &{name} (uniform <b>`x`)"))
    assert text.startswith(
        "````mesa-nir\n32 %0 = deref_var &```<img/src=x>[a]\ufffd]8 (uniform <b>`x`)\n````"
    )
    assert "points to `` uniform <b>`x` ``" in text


@pytest.mark.parametrize(
    "snippet",
    [
        "fa$0dd is an opcode\n" + BRANCHES,
        shader("32 %1 = no_such$0_opcode %0"),
        shader("32 %1 = fneg %$09"),
        at(BRANCHES, "$0    if %4"),
        at(prefixed(BRANCHES), "ME$0SA: info:     32     %0"),
    ],
    ids=["prose", "unknown opcode", "undefined value", "indentation", "prefix"],
)
async def test_nothing_to_say(editor, snippet):
    assert await editor.open(snippet).ask("hover") is None
