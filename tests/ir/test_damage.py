"""Dumps that are cut off or torn, and text that only looks like a dump."""

import pytest

from ir.test_text import NEW, OLD, prefixed
from nirls_ir.text.document import Document
from nirls_ir.validate.driver import validate

ROWS = NEW.splitlines(True)
BODY = next(at for at, row in enumerate(ROWS) if "= fexp2" in row)
UNDEFINED = NEW.replace("fexp2 %9", "fexp2 %99")


def codes(text):
    return [each.code for dump in Document(text).dumps for each in validate(dump.shader).diagnostics]


@pytest.mark.parametrize("whole", [NEW, OLD], ids=["new", "old"])
@pytest.mark.parametrize(
    "below", ["", "Segmentation fault\n", "nir_opt_dce\n", "GLSL source:\nvoid main()\n{\n   f();\n}\n"]
)
def test_a_dump_that_lost_its_end_says_so_and_nothing_else(whole, below):
    rows = whole.splitlines(True)
    for length in range(1, len(rows) - 1):
        assert codes("".join(rows[:length]) + below) == ["cut-off"], length


def test_a_crash_message_may_be_glued_to_any_character():
    for length in range(NEW.index("\n") + 1, len(NEW) - 2):
        text = f"{NEW[:length]}Segmentation fault (core dumped)\n"
        assert codes(text) == ["cut-off"], text[-100:]


@pytest.mark.parametrize(
    ("faulty", "code"),
    [
        (UNDEFINED, "undefined-value"),
        (NEW.replace("fadd %9,", "fadd %11,"), "dominance"),
        (NEW.replace("block b3:", "block b2:"), "block-structure"),
    ],
    ids=["undefined", "dominance", "structure"],
)
def test_what_is_in_sight_is_checked(faulty, code):
    assert codes(faulty) == [code]
    assert codes(faulty.removesuffix("}\n")) == [code, "cut-off"]
    assert codes(faulty.removesuffix("}\n") + "[...]\n") == [code, "cut-off"]
    assert codes(faulty.removesuffix("\n") + "Segmentation fault\n") == [code]


@pytest.mark.parametrize(
    ("last", "code"),
    [
        ("fadd %1", "cut-off"),
        ("fadd %1,", "cut-off"),
        ("@load_ssbo", "cut-off"),
        ("@load_ssbo (%1 (0x0)", "cut-off"),
        ("@load_ssbo (%1)", "source-count"),
        ("@load_ssbo (1, 16)", "source-count"),
    ],
)
def test_a_faulty_last_line_of_a_fragment_gets_no_all_clear(last, code):
    assert codes(f"32 %1 = fabs %0\n32 %2 = {last}\n") == [code]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "gitlab", "junit"])
def test_every_format_says_that_a_dump_is_cut_off(nirls, write, form):
    result = nirls("lint", "--target", "none", "--format", form, write("a.log", "".join(ROWS[:BODY])))
    assert result.returncode == 0
    assert "is cut off" in result.stdout


@pytest.mark.parametrize(
    "text", ["".join(ROWS[BODY:]), NEW.replace(ROWS[BODY], "...\n")], ids=["no start", "elided"]
)
def test_lint_says_why_control_flow_cannot_be_run(text):
    assert codes(text) == ["fragment"]


@pytest.mark.parametrize("message", ["core dumped", "elapsed: 3 s", '{"exit": 139}'])
def test_any_text_may_be_glued_to_the_last_brace(message):
    assert codes(f"{UNDEFINED.rstrip()}{message}\n") == ["undefined-value"]


def test_a_log_prefix_does_not_hide_that_a_value_is_defined_twice():
    first, use = "32 %1 = fneg %0\n", "32 %2 = fabs %1\n"
    in_log = prefixed("MESA: info: ")
    assert codes(in_log(f"{first}{use}32 %1 = fsat %2\n")) == ["duplicate-value"]
    assert codes(in_log((first + use) * 2)) == []


def test_rust_is_no_dump():
    assert not Document("impl Shader {\n    pub fn lower(&mut self) {\n    }\n}\n").dumps


def test_a_fragment_may_not_define_a_value_twice():
    first, second = "32 %0 = undefined\n32 %1 = fneg %0\n", "32 %2 = undefined\n16 %1 = undefined\n"
    assert codes(first + second) == codes(prefixed("> ")(first + second)) == ["duplicate-value"]
    for between in ("\n", "// becomes\n", "after:\n"):
        assert [len(dump.rows) for dump in Document(first + between + second).dumps] == [2, 2]
    assert codes(prefixed("Unknown instruction: ")(first + second)) == []
    assert codes(prefixed("-")(first) + prefixed("+")(second)) == []


@pytest.mark.parametrize(
    "torn",
    [
        NEW.replace(ROWS[BODY], f"nir_opt_if\n{ROWS[BODY]}"),
        NEW.replace("= fexp2", "= r600_lower_x\nfexp2"),
        NEW.replace("fexp2 %9", "fexp2 %9GENX(pan_nir_lower_x)\n"),
        NEW.replace(ROWS[BODY], f"inputs_read: 15\n{ROWS[BODY]}"),
        NEW.replace(ROWS[BODY], "(sy)(ss)mov.u32u32 r0.x, c0.x\n" * 4 + ROWS[BODY]),
        NEW.replace("= fexp2", "= 32 %70 = fneg fexp2").replace("= flt", "= fabs,\nflt"),
        "".join(ROWS[:BODY] + ROWS[BODY : BODY + 2] + ROWS[BODY:] + ROWS[BODY + 2 :]),
        "".join(ROWS[:BODY]) + NEW[NEW.index("decl_function") :] + "".join(ROWS[BODY:]),
    ],
    ids=[
        "pass",
        "pass in a line",
        "pass after a line",
        "header",
        "assembly",
        "pieces",
        "two ends",
        "two starts",
    ],
)
def test_a_torn_dump_says_so_and_nothing_else(torn):
    assert set(codes(torn)) == set(codes(prefixed("MESA: info: ")(torn))) == {"torn"}
    assert Document(torn).dumps[0].shader.why_read_only


def test_a_header_may_be_torn_by_a_whole_dump():
    assert codes(f"shader: MESA_SHADER_VERTEX\nname: a\n{NEW}" + NEW.split("\n", 1)[1]) == ["cut-off", "torn"]


@pytest.mark.parametrize("slip", ["load_const", "}", "what is this?", "block b9:\n}"])
def test_a_slip_in_an_editor_is_no_tear(slip):
    found = codes(NEW.replace(ROWS[BODY], f"{slip}\n{ROWS[BODY]}"))
    assert found and "torn" not in found


def test_a_brace_too_many_is_an_error_wherever_it_stands():
    first = next(at for at, row in enumerate(ROWS) if "block b0" in row)
    for at in range(first + 1, len(ROWS) - 1):
        found = codes("".join([*ROWS[:at], "    }\n", *ROWS[at:]]))
        assert found[0] == "block-structure", (at, found)


@pytest.mark.parametrize("label", ["a\n(b)", "a\n\n}\nimpl x {\nb c d\ne f g\n`h`"])
def test_a_label_may_have_several_lines(label):
    text = UNDEFINED.replace("name: GLSL7\n", f"name: GLSL7\nlabel: {label}\n")
    assert codes(text) == codes(prefixed("MESA: info: ")(text)) == ["undefined-value"]


@pytest.mark.parametrize(
    "text",
    [
        "| `shader: MESA_SHADER_VERTEX` | the stage |\n| `name: sky` | a label |\n| `a` / `b` | counts |\n",
        "Each dump starts with shader: MESA_SHADER_VERTEX\nand goes on.\n",
        "shader: MESA_SHADER_VERTEX is its first line.\nNote: it has more.\n",
        "/*\n * vec1 32 ssa_1 = fneg ssa_0\n * vec1 32 ssa_2 = fadd ssa_1, 0.5\n */\n",
        " * 32 %1 = undefined\n * 32 %1 = undefined\n",
        "#  decl_var  INTERP_MODE_NONE highp vec4 a\n#  error: var->data.mode (nir_validate.c:1)\n",
    ],
    ids=["table", "sentence", "start of a sentence", "block comment", "two definitions", "quoted failure"],
)
def test_prose_and_pseudo_code_are_no_dumps(text):
    assert Document(text).dumps == []


@pytest.mark.parametrize("rest", [" on Tuesdays", ", which is wrong.", "."])
def test_the_rest_of_a_sentence_is_no_syntax_error(rest):
    (dump,) = Document(f"It stops at 32 %1 = fadd %0, %0.x{rest}\n").dumps
    assert dump.shader.code.strip() == "32 %1 = fadd %0, %0.x"


def test_only_the_lines_near_nir_are_parsed_and_keep_their_rows():
    noise = "frame 7 took 12% longer\n" * 5000
    document = Document(f"{noise}oops: 32 %1 = fneg %0\n{noise}{NEW[NEW.index('impl') :]}{noise}")
    assert [dump.row for dump in document.dumps] == [5000, 10001]
    assert document.dumps[1].shader.functions[0].has_sound_cfg
