import gzip
import lzma

import pytest

from logs.builders import dump, passes, program

SUM = program("32 %3 = fadd %1, %2")
LOG = "".join(
    [
        dump("nir_first", stage="VERTEX", source=0xA1),
        dump("nir_first", program("32 %3 = mov %1", "32 %4 = fadd %3, %2"), source=0xB2),
        dump("nir_copy_prop", SUM, source=0xB2, name="sky"),
        dump("nir_idle\nnir_renumber", program("32 %9 = fadd %1, %2"), source=0xB2, name="sky"),
        dump("nir_last", stage="VERTEX", source=0xA1),
    ]
)


@pytest.mark.parametrize(
    ("name", "pack"), [("a.log", bytes), ("a.gz", gzip.compress), ("a.xz", lzma.compress)]
)
def test_dumps_as_json(nirls, write, name, pack):
    dumps = nirls.json("dumps", write(name, pack(LOG.encode())))
    assert [each["shader"] for each in dumps] == [1, 2, 2, 2, 1]
    assert dumps[1] == {
        "index": 2,
        "line": 13,
        "end_line": 26,
        "shader": 2,
        "stage": "MESA_SHADER_FRAGMENT",
        "name": "sky",
        "pass": "nir_first",
        "values": 5,
    }


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ("--stage vert", [1, 5]),
        ("--stage VS", [1, 5]),
        ("--stage MESA_SHADER_VERTEX", [1, 5]),
        ("--name SKY", [2, 3, 4]),
        ("--name 000000a1", [1, 5]),
        ("--pass first", [1, 2]),
        ("--shader 2 --changed", [2, 3]),
    ],
)
def test_dumps_filters(nirls, options, indices):
    assert [each["index"] for each in nirls.json("dumps", "-", *options.split(), input=LOG)] == indices


def test_dumps_says_what_became_of_a_pass_with_no_dump(nirls):
    assert "names it 1 time" in nirls("dumps", "-", "--pass", "nir_idle", input=LOG).stderr
    assert "no such pass" in nirls("dumps", "-", "--pass", "nir_other", input=LOG).stderr


def test_show_takes_off_prefixes(nirls):
    prefixed = "".join(f"MESA: info: {row}\n" for row in LOG.splitlines())
    shown = nirls("show", "-", "--dump", 3, input=prefixed).stdout
    assert shown == dump(body=SUM, source=0xB2, name="sky").strip() + "\n"


def test_diff_exit_codes(nirls, write):
    log, single = write("a.log", LOG), write("b.nir", dump(body=SUM, source=0xB2, name="sky"))
    same = nirls("diff", log, "--dump", 4)
    assert (same.returncode, same.stdout) == (0, "")
    assert nirls("diff", log, "--dump", 4, "--since", 2).returncode == 1
    assert nirls("diff", log, "--dump", 5).returncode == 0
    assert nirls("diff", log, single, "--dump", 4).returncode == 0
    assert nirls("diff", single, log, "--dump", 2).returncode == 1


def test_diff_has_colour_only_where_it_is_wanted(nirls):
    assert "\x1b" not in nirls("diff", "-", "--dump", 3, input=LOG).stdout
    assert "\x1b[31m-" in nirls("diff", "-", "--dump", 3, input=LOG, env={"FORCE_COLOR": "1"}).stdout


@pytest.mark.parametrize("command", ["dumps -", "show - --dump 2", "diff - --dump 2", "blame -"])
def test_a_name_cannot_drive_the_terminal(nirls, command):
    name = "a\x1b]0;title\x07b"
    log = dump("nir_a", source=1) + dump("nir_b", "32 %1 = fneg %0", source=1, name=name)
    printed = nirls(*command.split(), input=log).stdout
    assert "a\ufffd]0;title\ufffdb" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("dumps - --shader 3", "its shaders are 1 to 2"),
        ("show - --dump 0", "its dumps are 1 to 5"),
        ("show -", "--dump N"),
        ("diff -", "second file"),
        ("diff - --dump 2", "first of its shader"),
        ("diff - --dump 3 -U -1", "negative"),
        ("blame - --code one-bit-bol", "one-bit-bool"),
        ("blame - --code vector-op", "--target"),
        ("blame missing.log", "missing.log"),
    ],
)
def test_bad_usage(nirls, command, words):
    result = nirls(*command.split(), input=LOG)
    assert result.returncode == 2
    assert words in result.stderr


def accused(nirls, log, *options):
    return [(each["pass"], each["kind"]) for each in nirls.json("blame", "-", *options, input=log)]


def test_blame_accuses_nothing_in_a_healthy_log_even_if_it_is_cut_off(nirls):
    result = nirls("blame", "-", "--behaviour", input=LOG[: LOG.rindex("fadd") + 6])
    assert (result.returncode, result.stdout) == (3, "")
    assert "1 proved" in result.stderr
    assert "middle of dump 4" in result.stderr


def test_blame_names_the_first_wrong_and_the_first_invalid_pass(nirls):
    invalid = program("32 %3 = fmul %1, %7")
    log = passes(nir_a=SUM, nir_b=program("32 %3 = fmul %1, %2"), nir_c=SUM, nir_d=invalid, nir_e=invalid)
    assert accused(nirls, log) == [("nir_d", "invalid")]
    assert accused(nirls, log, "--behaviour") == [("nir_b", "behaviour"), ("nir_d", "invalid")]


def test_blame_names_the_pass_that_brought_something_in(nirls):
    select = program("1 %3 = flt %1, %2", "32 %4 = bcsel %3, %1, %2")
    log = passes(nir_a=program("32 %3 = fmin %1, %2"), nir_b=select, nir_c=select)
    assert accused(nirls, log, "--code", "one-bit-bool") == [("nir_b", "code")]
    assert accused(nirls, log, "--op", "bcsel") == [("nir_b", "op")]
    assert accused(nirls, log, "--op", "fmin") == []


def test_in_fragments_a_removed_value_keeps_its_name(nirls, write):
    write("a.nir", "32x2 %91 = @load_interpolated_input (%90, %80) ...\n32x2 %92 = vec2 %91.y, %91.x\n")
    write("b.nir", "32 %10 = fsin %8\n32 %11 = fcos %9\n32x2 %12 = vec2 %10, %11\n")
    output = nirls("diff", "a.nir", "b.nir").stdout
    assert "%91 = @load_interpolated_input (%90, %80)" in output
    assert "broken" not in output


def test_a_torn_dump_accuses_no_pass(nirls):
    torn = SUM.replace("32 %3", "nir_opt_if\n32 %3").replace("%1, %2", "%1, %7")
    log = passes(nir_a=SUM, nir_b=torn, nir_c=SUM)
    result = nirls("blame", "-", input=log)
    assert (result.returncode, result.stdout) == (3, "")
    assert "dump 2 is torn" in result.stderr
    assert "torn" in nirls("dumps", "-", input=log).stdout


def test_two_threads_that_exchange_the_ends_of_their_dumps_accuse_no_pass(nirls):
    first, second = (
        dump("nir_a", program("32 %4 = fneg %1").replace("%3", "%4"), source=2),
        dump("nir_c", SUM),
    )
    (start, _, end), (other_start, _, other_end) = first.partition("@store"), second.partition("@store")
    log = f"{start}\n{dump('nir_b', SUM)}{other_start}@store{end}"
    assert nirls("blame", "-", input=log).returncode == 1  # as after a crash, and a second run
    result = nirls("blame", "-", input=f"{log}@store{other_end}")
    assert (result.returncode, result.stdout) == (3, "")


def test_diff_says_that_a_dump_is_cut_off(nirls):
    log = passes(nir_a=SUM, nir_b=SUM).rpartition("@store")[0]
    assert "dump 2, after nir_b is cut off" in nirls("diff", "-", "--dump=2", input=log).stderr


def test_another_threads_output_accuses_no_pass(nirls):
    garbled = passes(nir_a=SUM, nir_b=SUM.replace("32 %3", "0012: add.f r0.x, r0.y\n32 %3"))
    interrupted = dump("nir_a", SUM, source=2).partition("@store")[0] + "\n"
    for log in (garbled, interrupted + passes(nir_b=program("32 %3 = fadd %1, %7"))):
        result = nirls("blame", "-", input=log)
        assert (result.returncode, result.stdout) == (3, "")
