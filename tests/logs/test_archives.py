import gzip
import io
import tarfile

import pytest

from logs.builders import dump, program

SUM = program("32 %3 = fadd %1, %2")
MEMBERS = {
    "x.mda/mesa.txt": "Mesa 26.1\n",
    "x.mda/CS/NIR8/001-first": dump(body=SUM),
    "x.mda/CS/NIR8/999-nir_opt_cse": dump(body=SUM, source=1),
    "x.mda/CS/NIR8/1000-GENX(brw_break)": dump(body=program("32 %3 = fadd %1, %7"), source=1),
    "x.mda/CS/BRW8/00-00-start": "mov(8) v1:F, v2:F\n",
    "x.mda/CS/NIR16/001-first": dump(body=SUM, source=1),
}


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, text in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture(params=["x.mda.tar", "x.mda.tar.gz", "x.mda"])
def archive(request, write):
    if request.param == "x.mda":
        for name, text in MEMBERS.items():
            write(name, text)
    else:
        write(request.param, (gzip.compress if request.param.endswith("gz") else bytes)(tar(MEMBERS)))
    return request.param


def test_an_archive_is_a_pass_log_and_so_is_its_text(nirls, write, archive):
    write("logfull.txt", nirls("show", archive, "--all").stdout)
    dumps = nirls.json("dumps", archive)
    assert [(each["shader"], each["pass"]) for each in dumps] == [
        (1, "first"),
        (1, "nir_opt_cse"),
        (1, "GENX(brw_break)"),
        (2, "first"),
    ]
    assert nirls.json("dumps", "logfull.txt") == dumps
    assert "CS/NIR16" in nirls("dumps", archive).stdout
    assert [each["pass"] for each in nirls.json("blame", archive)] == ["GENX(brw_break)"]


def test_an_archive_that_was_packed_again_keeps_its_passes_in_order(nirls, write):
    names = list(MEMBERS)
    shuffled = {names[at]: MEMBERS[names[at]] for at in (3, 4, 1, 2, 5, 0)}
    again = write("again.tgz", gzip.compress(tar(shuffled)))
    assert nirls.json("dumps", again) == nirls.json("dumps", write("x.mda.tar", tar(MEMBERS)))


def test_the_archive_of_a_compiler_that_crashed_is_read_as_far_as_it_goes(nirls, write):
    packed = tar(MEMBERS)
    path = write("x.mda.tar", packed[: packed.index(b"fadd", packed.index(b"nir_opt_cse"))])
    assert [each["pass"] for each in nirls.json("dumps", path)] == ["first", "nir_opt_cse"]
    assert "cut-off" in nirls("lint", path).stdout


def test_lint_finds_an_archive_in_a_folder(nirls, archive):
    result = nirls("lint", ".")
    assert result.returncode == 1
    assert result.stdout.startswith(f"{archive}:")
    assert f"nirls show {archive} --all" in result.stderr


def test_an_archive_may_be_piped_and_a_part_of_its_folder_named(nirls, write):
    assert b"nir_opt_cse" in nirls("dumps", "-", "--shader=1", input=tar(MEMBERS), text=False).stdout
    for name, text in MEMBERS.items():
        write(name, text)
    assert len(nirls.json("dumps", "x.mda/CS/NIR8/")) == 3


@pytest.mark.parametrize("command", ["lint --fix --target vc4", "lower --in-place --target vc4"])
def test_an_archive_is_never_written(nirls, write, command):
    vector = dump(body="32x2 %0 = undefined\n32x2 %1 = fsin %0")
    path = write("x.mda.tar", packed := tar({"x.mda/mesa.txt": "Mesa", "x.mda/FS/NIR0/001-first": vector}))
    result = nirls(*command.split(), path)
    assert (result.returncode, path.read_bytes()) == (2, packed)
    assert "it is an archive" in result.stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (tar({name: text for name, text in MEMBERS.items() if "NIR" not in name}), "debug build"),
        (tar({"a.log": dump()}), "not an mda archive"),
        (tar(MEMBERS)[:300], "damaged"),
    ],
    ids=["release", "other", "cut"],
)
def test_an_archive_that_cannot_be_read_says_why(nirls, write, content, words):
    result = nirls("lint", write("x.mda.tar", content))
    assert result.returncode == 2
    assert words in result.stderr
