import random
import re
from itertools import cycle
from pathlib import Path

import pytest

from ir.marked import findings_of
from nirls_ir.diagnostics import Edit
from nirls_ir.history.pass_names import caption
from nirls_ir.text.document import Document, Position

FIXTURES = Path(__file__).parent.parent / "fixtures"
NEW, OLD = ((FIXTURES / name).read_text() for name in ("new.nir", "old.nir"))
FAULTY = {NEW.replace("%9.x", "%1.y"): "%1.y", OLD.replace("ssa_1.wwww", "ssa_0.wwww"): "ssa_0.wwww"}


def prefixed(prefix):
    return lambda text: "".join(
        prefix.format(row * 7) + line for row, line in enumerate(text.splitlines(True))
    )


def alternating(*prefixes):
    return lambda text: "".join(map(str.__add__, cycle(prefixes), text.splitlines(True)))


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "unindented": lambda text: re.sub(r"(?m)^\s+", "", text),
    "no-break spaces": lambda text: text.replace("  ", "\xa0 "),
    "form feed above": lambda text: f"a\x0cb\u2028c\n{text}",
    "headless": lambda text: text[text.index("impl") :],
    "glued": lambda text: f"compiling 3 shaders...{text}",
    "fenced": lambda text: f"See:\n```nir\n{text}```\nif only: it worked {{\n",
    "raw string": lambda text: f'check(R"({text})");\n}}\n',
    "indented raw string": lambda text: (
        f'TEST(a, b)\n{{\n   check(R"(\n{prefixed("      ")(text)}   )");\n}}\n'
    ),
    "colour": lambda text: re.sub(r"(?m)^.+$", "\x1b[1;32m\\g<0>\x1b[0m", text),
    "grep colour": lambda text: text.replace("=", "\x1b[01m\x1b[K=\x1b[m\x1b[K"),
    "mesa": prefixed("MESA: info: "),
    "numbered": prefixed("{0:3}\t"),
    "grep -n": prefixed("log.txt:{0}:"),
    "mail": prefixed("> > "),
    "patch": prefixed("+"),
    "comment": prefixed(" * "),
    "line comment": prefixed("// "),
    "dmesg": prefixed("[{0:5}.000123] "),
    "unheard-of logger": prefixed("<{0}|é> [gpu/{0:x}0] ~ "),
    "headless with prefix": lambda text: prefixed("10:00:{0:03} I app: ")(text[text.index("impl") :]),
    "changing level": alternating("MESA: info: ", "MESA: warning: "),
    "changing width": alternating("[main/INFO]: ", "[Render thread/INFO]: "),
    "hashes": alternating("deadbeef | ", "0123abcd | "),
    "blame": alternating("(Al Bee       2020) ", "(Christopher  2021) "),
    "grep -C": alternating("12:", "13-", "14-"),
    "patch with context": lambda text: " " + alternating(" ", " ", "+")(text)[1:],
    "string literals": lambda text: re.sub(r"(?m)^.*\n", lambda line: f'"{line[0][:-1]}\\n"\n', text),
    "named raw string": lambda text: f'R"nir({text.rstrip()})nir";\n',
    "table": lambda text: re.sub(r"(?m)^.*(?=\n)", lambda line: f"| {line[0]:130} |", text),
    "line breaks of HTML": lambda text: text.replace("\n", "<br>\n"),
    "stray bytes": lambda text: text.replace("\n", "\udce9\n\0").replace("\udce9", "", 1),
    "glued with prefix": lambda text: "busy..." + prefixed("MESA: info: ")(text),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("clean", FAULTY, ids=["new", "old"])
def test_every_form_gives_the_finding_at_its_own_columns(clean, form):
    text = FORMS[form](clean)
    ((row, start, end, finding),) = findings_of(text)
    assert (finding.code, Document(text).row(row)[start:end]) == ("swizzle-range", FAULTY[clean])
    (dump,) = Document(text).dumps
    assert dump.shader.functions[0].has_sound_cfg


@pytest.mark.parametrize(
    "form",
    sorted(FORMS.keys() - {"grep colour", "double spaced", "no-break spaces", "patch", "patch with context"}),
)
def test_an_edit_keeps_the_form(form):
    document = Document(FORMS[form](NEW))
    (dump,) = document.dumps
    row = dump.shader.functions[0].definitions["%11"]
    code = dump.shader.lines[row].text
    edit = Edit(row, (code.replace("%11", "%77"), code.replace("fexp2 %9", "flog2 %77")))
    edited = document.with_shaders({dump: dump.shader.apply([edit])})
    old = document.row(dump.row + row)
    assert edited.text == document.text.replace(
        old, old.replace("%11", "%77") + old.replace("fexp2 %9", "flog2 %77")
    )
    assert findings_of(edited.text) == []


def test_a_patch_is_read_as_its_new_side():
    text = "  32 %1 = fneg %0\n- 32 %2 = fneg %1.y\n+ 32 %2 = fneg %1.z\n@@ -9,1 +9,1 @@\n  32 %9 = fneg %8\n"
    assert [(row, finding.code) for row, *_, finding in findings_of(text)] == [(2, "swizzle-range")]


def test_a_raw_string_opens_and_closes_once_around_new_lines():
    (dump,) = Document('check(R"(32 %1 = fneg %0)");').dumps
    rows = dump.shader.render(Edit(0, ("32 %2 = fabs %0", "32 %1 = fneg %2")))
    assert rows == ['check(R"(32 %2 = fabs %0\n', '32 %1 = fneg %2)");']


def test_a_row_with_fewer_pieces_than_a_long_prefix_is_other_text():
    prefix, long_words = "a-" * 60, "abcdefghijklmnop " * 40
    (dump,) = Document(f"{prefix} 32 %1 = fneg %0\n{long_words}\n").dumps
    assert dump.rows == range(1)


def test_dumps_are_found_between_other_text():
    document = Document(
        f"starting\nnir_opt_dce\n{NEW}\nv1: %3 = v_mul %1, %2\nnir_lower_io (finished)\n{OLD}\n{OLD}"
    )
    assert [(caption(dump).text, dump.identity.name, len(dump.rows)) for dump in document.dumps] == [
        ("nir_opt_dce", "GLSL7", NEW.count("\n")),
        ("nir_lower_io", "GLSL2", OLD.count("\n")),
        (None, "GLSL2", OLD.count("\n")),
    ]
    assert [dump.shader.code for dump in document.dumps] == [NEW, OLD, OLD]


def test_a_dump_is_free_of_its_prefix():
    assert Document(FORMS["dmesg"](NEW)).dumps[0].shader.code == NEW


def test_a_comment_does_not_swallow_the_end_of_its_string():
    code = Document(FORMS["string literals"](NEW)).dumps[0].shader.code
    assert code.split() == NEW.split()


def test_another_programs_line_in_a_prefixed_dump_is_not_an_error():
    rows = FORMS["mesa"](NEW).splitlines(True)
    assert findings_of("".join([*rows[:16], "audio: buffer underrun, 3 frames\n", *rows[16:]])) == []


@pytest.mark.parametrize(
    "text",
    [
        "- `con 32 %1 = fneg %0`, it said",
        "Unknown intrinsic: 32 %1 = @load_x (%0) (base=0)",
        "NIR: vec1 32 ssa_1 = fneg ssa_0",
    ],
)
def test_a_lone_instruction_is_read(text):
    (dump,) = Document(f"prose\n{text}\nmore prose\n").dumps
    assert dump.rows == range(1, 2)
    assert dump.shader.lines[0].def_info.bit_size == 32


@pytest.mark.parametrize(
    "text",
    ["", "if x {\n} else {\n}\nreturn\n", "  %3 = fadd float %1, %2\n", "r0 = mov r1\n", "@alice (thanks)\n"],
)
def test_other_text_is_no_dump(text):
    assert Document(text).dumps == []


@pytest.mark.parametrize("whole", [NEW, OLD], ids=["new", "old"])
def test_a_dump_cut_off_anywhere_has_no_error(whole):
    for length in range(len(whole)):
        errors = [finding for *_, finding in findings_of(whole[:length]) if finding.severity == "error"]
        assert errors == [], whole[:length]


def test_any_series_of_edits_gives_the_document_of_the_final_text():
    rng = random.Random(2)
    insertions = ["", "\n", "\r\n", "x", "}", "%3", "shader: MESA_SHADER_VERTEX\n", "😀", "impl main {\n"]
    text = f"a\n{NEW}b\n{OLD}{NEW}"
    document = Document(text)
    for _ in range(300):
        start = rng.randrange(len(text) + 1)
        end = min(len(text), start + rng.choice([0, 0, 1, 1, 40]))
        if "\r" in (text[start - 1 : start], text[end - 1 : end]):
            continue
        positions = [
            Position(text.count("\n", 0, at), at - text.rfind("\n", 0, at) - 1) for at in (start, end)
        ]
        inserted = rng.choice(insertions)
        text = text[:start] + inserted + text[end:]
        document, fresh = document.edited(*positions, inserted), Document(text)
        assert (document.text, document.section_rows) == (text, fresh.section_rows)
        assert [(d.rows, d.shader.code) for d in document.dumps] == [
            (d.rows, d.shader.code) for d in fresh.dumps
        ]
