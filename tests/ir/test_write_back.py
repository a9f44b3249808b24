"""An edit leaves the text around the NIR once and in order, or is refused."""

import difflib
import random
import re

import pytest

from ir.test_text import FORMS, NEW, prefixed
from nirls_ir.diagnostics import Edit
from nirls_ir.text.document import Document
from nirls_ir.text.refusal import Refusal
from shaders import generate

FRAGMENT = "32x2 %1 = undefined\n32x2 %2 = fexp2 %1\n32x2 %3 = flog2 %2 // exact\n"


def each_line(form):
    """Text outside the NIR has words in capitals, each with its line's letters, so none comes twice."""
    return lambda text: "".join(
        form.replace("#", chr(65 + at // 26) + chr(65 + at % 26)).replace("{}", line) + "\n"
        for at, line in enumerate(text.splitlines())
    )


def c_string(text):
    return "OUT_OPEN = " + "\n   ".join(f'"{line}\\n"' for line in text.splitlines()) + "; OUT_CLOSE();\n"


def patch(text, context, quote=""):
    """One line of the text is changed by it."""
    lines = text.splitlines(True)
    hunks = difflib.unified_diff(
        [*lines[:-1], "32 %77 = undefined\n", lines[-1]], lines, "a/OUT_A", "b/OUT_B", n=context
    )
    return prefixed(quote)("".join(hunks))


EDITABLE = {name: form for name, form in FORMS.items() if "patch" not in name} | {
    "C string": c_string,
    "C string in a call": lambda text: c_string(text).replace(" = ", "(x, ", 1).replace("; OUT", "); OUT"),
    "C macro": each_line('   "{}\\n" \\'),
    "C string with escaped line ends": each_line("{}\\n\\"),
    "Python strings": each_line("    '{}\\n'"),
    "notebook": each_line('  "{}\\n",'),
    "bullets": each_line("  - `{}`"),
    "raw string with code": lambda text: f'OUT_OPEN(R"({text.rstrip()})", OUT_CLOSE);\n',
    "XML": lambda text: f"<OUT_OPEN><![CDATA[{text}]]></OUT_CLOSE>\n",
    "crash": lambda text: f"{text.rstrip()}OUT_CRASH\n" if text.endswith("}\n") else text,
}
SHARED_LINES = {
    "assertion": each_line('EXPECT_EQ(OUT_#, "{}");'),
    "call": each_line('puts("{}\\n"); OUT_#;'),
    "stream": each_line('OUT_# << "{}\\n"'),
    "sentence": each_line("OUT_# has `{}`, which is OUT_#X."),
    "end of a sentence": each_line("We see OUT_# in {}"),
    "table with remarks": each_line("| `{}` | OUT_# |"),
    "table with keys": each_line("| OUT_# | {} |"),
    "HTML table": each_line("<tr><td>{}</td><td>OUT_#</td></tr>"),
}
PATCHES = {
    "added": FORMS["patch"],
    "mixed": FORMS["patch with context"],
    "hunk": lambda text: patch(text, 1000),
    "mailed": lambda text: patch(text, 1000, "> "),
    "context alone": lambda text: patch(f"{text}a\nb\n", 1000),
    "indented": lambda text: patch(text, 1000, "   "),
    "of a test": lambda text: patch(prefixed("      ")(f"{text}a\nb\n"), 1000),
    "of a C string": lambda text: patch(c_string(text), 1000),
    "of plain diff": lambda text: "3,9d2\n" + prefixed("< ")(text),
}


def instructions(document):
    lines = (line for dump in document.dumps for line in dump.shader.lines)
    return [" ".join(line.text.split()) for line in lines if line.template.is_instruction]


def random_edits(text, rng):
    """Each edited document with the instructions that it should have, or None if the edit was refused."""
    document = Document(text)
    places = [
        (dump, row)
        for dump in document.dumps
        for row, line in enumerate(dump.shader.lines)
        if line.template.is_instruction
    ]
    assert places
    for at in {0, len(places) - 1, rng.randrange(len(places))}:
        dump, row = places[at]
        for count in range(4):
            new = [f"32 %{900 + each} = undefined" for each in range(count)]
            expected = instructions(document)
            expected[at : at + 1] = new
            try:
                shader = dump.shader.apply([Edit(row, tuple(f"  {line}" for line in new))])
            except Refusal:
                yield count, None, expected
            else:
                yield count, document.with_shaders({dump: shader}), expected


@pytest.mark.parametrize("container", EDITABLE | SHARED_LINES)
def test_the_text_around_the_nir_survives_once_and_in_order(container):
    rng, form = random.Random(container), (EDITABLE | SHARED_LINES)[container]
    whole = [NEW, generate(rng.randrange(1000), statements=6)]
    for clean in [*whole, *[FRAGMENT] * (not re.search("headless|line comment", container))]:
        text = f"OUT_ABOVE.\n\n{form(clean)}\n\nOUT_BELOW.\n"
        for count, edited, expected in random_edits(text, rng):
            if edited is None:
                assert count != 1
                assert container in SHARED_LINES or clean is FRAGMENT
                continue
            assert re.findall(r"OUT_\w+", edited.text) == re.findall(r"OUT_\w+", text)
            assert edited.text.count('"') % 2 == edited.text.count("`") % 2 == 0
            assert instructions(Document(edited.text)) == expected


@pytest.mark.parametrize("container", PATCHES)
@pytest.mark.parametrize("clean", [NEW, FRAGMENT], ids=["whole", "fragment"])
def test_a_patch_is_never_edited(container, clean):
    text = PATCHES[container](clean)
    assert {edited for _, edited, _ in random_edits(text, random.Random(0))} == {None}
    assert "patch" in Document(text).dumps[0].shader.why_read_only


@pytest.mark.parametrize("above", ["@@ -1,8 +1,9 @@\n+a\n\n", "@@@ -1,3 -1,3 +1,4 @@@\n", "3a4,6\n"])
def test_the_start_of_a_hunk_shows_a_patch(above):
    text = above + prefixed("> " if "a4" in above else "  ")(FRAGMENT)
    assert "patch" in Document(text).dumps[0].shader.why_read_only


@pytest.mark.parametrize(
    "form",
    [
        "In frame {0} we get {1}",
        "f(); // {1}",
        "case{0}: {1}",
        "{0},{1}",
        "{0}. {1}",
        "## {1}",
        "| {0} | {1} |",
    ],
)
def test_lines_that_begin_alike_have_no_prefix_for_that(form):
    rows = (form.format(*each) + "\n" for each in enumerate(FRAGMENT.splitlines()[:2]))
    edits = random_edits("".join(rows), random.Random(0))
    assert {count for count, edited, _ in edits if edited} == {1}


@pytest.mark.parametrize("prefix", ["MESA: info: ", "Jan 2 10:11:07 my host app[12]: ", "[gpu] a.log:{0}:"])
def test_a_fragment_in_a_log_may_grow(prefix):
    assert all(edited for _, edited, _ in random_edits(prefixed(prefix)(FRAGMENT), random.Random(0)))


def test_a_string_opens_and_closes_once_around_new_lines():
    document = Document(c_string("32 %1 = undefined\n32 %2 = fneg %1\n32 %3 = fneg %2\n"))
    (dump,) = document.dumps
    lines = ("32 %7 = undefined", "32 %8 = undefined")
    assert dump.shader.render(Edit(0, lines)) == [
        'OUT_OPEN = "32 %7 = undefined\\n"\n', '   "32 %8 = undefined\\n"\n',
    ]  # fmt: skip
    assert dump.shader.render(Edit(2, lines)) == [
        '   "32 %7 = undefined\\n"\n', '   "32 %8 = undefined\\n"; OUT_CLOSE();\n',
    ]  # fmt: skip


def test_new_code_does_not_end_the_comment_around_it():
    (dump,) = Document("/*\n * vec1 32 ssa_1 = fneg ssa_0\n */\n").dumps
    with pytest.raises(Refusal, match="comment"):
        dump.shader.render(Edit(0, ("vec1 32 ssa_1 = load_const (0x00000000 /* 0.000000 */)",)))


@pytest.mark.parametrize("form", [c_string, prefixed("{0}:"), prefixed("> ")])
def test_indentation_is_no_part_of_a_prefix(form):
    (dump,) = Document(form(NEW)).dumps
    assert [text.rstrip() for text in dump.shader.lines.texts] == [each.rstrip() for each in NEW.splitlines()]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PATCHES["hunk"](NEW), "patch"),
        ("We have `32x2 %2 = fexp2 %1`, alas.\n", "other text shares this line"),
    ],
    ids=["patch", "sentence"],
)
def test_the_command_gives_the_reason_and_changes_nothing(nirls, write, text, reason):
    path = write("a.txt", text)
    for arguments in (["lint", "--fix"], ["lower", "--in-place"]):
        result = nirls(*arguments, "--target", "etnaviv", path)
        assert (result.returncode, path.read_text()) == (1, text)
        assert reason in result.stderr
