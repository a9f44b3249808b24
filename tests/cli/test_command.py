"""The frame around every subcommand: help, exit codes, and endings that nobody planned."""

import gzip
import json
import lzma
import os
import signal
import subprocess
from contextlib import suppress
from importlib.metadata import version

import pytest

from cli.samples import STALE_CONSTANT, UNDEFINED, VALID, codes, long_log
from nirls import files
from nirls.cli.main import COMMANDS
from nirls.errors import UserError
from nirls_ir.limits import MAX_FILE_SIZE

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def limited(name, amount):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (amount, amount))


def test_version(nirls):
    assert nirls("--version").stdout == f"nirls {version('nirls')}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(nirls, command):
    result = nirls(command, "--help")
    assert result.returncode == 0
    assert result.stdout.startswith(f"usage: nirls {command}")


def test_help_lists_the_commands(nirls):
    text = nirls("--help").stdout
    assert all(f"    {command}" in text for command in COMMANDS)


@pytest.mark.parametrize("words", [[], ["lnit"], ["lint"], ["lint", "-", "--format", "yaml"]])
def test_bad_usage_exits_2(nirls, words):
    result = nirls(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert "usage: nirls" in result.stderr


@pytest.mark.parametrize(
    "words",
    [["lint"], ["lint", "gone"], ["dumps", "gone"], ["blame", "gone"], ["run", "gone"], ["explain", "gone"]],
)
def test_json_is_printed_whatever_the_exit_code(nirls, words):
    result = nirls(*words, "--format", "json")
    printed = json.loads(result.stdout)
    assert result.returncode == 2
    assert printed == [] or "gone" in printed["error"]


def test_a_small_lint_imports_nothing_that_it_does_not_use(nirls):
    imports = nirls("lint", "-", input=VALID, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "nirls.analysis" in names
    assert names.isdisjoint({"pygls", "tomllib", "pathspec", "multiprocessing", "gzip", "xml", "mmap"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gone.nir", None),
        ("cut.log.gz", gzip.compress(VALID.encode())[:-20]),
        ("cut.log.xz", lzma.compress(VALID.encode())[:-20]),
        ("plain.log.gz", VALID.encode()),
        ("plain.log.xz", VALID.encode()),
        ("odd.log", VALID.encode("utf-16") + b"x"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_does_not_hide_the_others(nirls, write, name, content):
    if content:
        write(name, content)
    result = nirls("lint", name, write("good.nir", UNDEFINED), "--format", "json")
    assert result.returncode == 2
    assert f"cannot read {name}: " in result.stderr
    assert codes(json.loads(result.stdout)) == ["undefined-value"]


@posix
def test_a_file_past_the_limit_is_refused_unread(nirls, write):
    os.truncate(path := write("sparse.log", VALID), MAX_FILE_SIZE + 1)
    result = nirls("lint", path, preexec_fn=limited("RLIMIT_AS", 300 * 10**6))
    assert result.returncode == 2
    assert "larger than the limit" in result.stderr


def test_the_limit_bounds_decompression(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_SIZE", 100_000)  # the real one takes seconds to reach
    with pytest.raises(UserError, match="larger than the limit"):
        files.read_file(str(write("bomb.log.gz", gzip.compress(bytes(200_000)))))


@posix
def test_running_out_of_memory_is_said_plainly(nirls, write):
    path = write("bomb.log.gz", gzip.compress(b"x\n" * 500_000) * 400)
    result = nirls("lint", path, preexec_fn=limited("RLIMIT_AS", 200 * 10**6))
    assert (result.returncode, result.stderr) == (2, "nirls: out of memory\n")


@posix
def test_a_full_disk_loses_nothing(nirls, write, tmp_path):
    path = write("a.nir", STALE_CONSTANT)
    no_caches = {"PYTHONDONTWRITEBYTECODE": "1"}  # they would be cut short too
    result = nirls("lint", "--fix", path, env=no_caches, preexec_fn=limited("RLIMIT_FSIZE", 50))
    assert result.returncode == 2
    assert "left as it is" in result.stderr
    assert "a.nir:8:" in result.stdout
    assert path.read_text() == STALE_CONSTANT
    assert list(tmp_path.iterdir()) == [path]


def test_a_log_that_is_still_growing_is_not_replaced(write):
    file = files.read_file(str(path := write("a.log", VALID)))
    write("a.log", VALID * 2)
    with pytest.raises(UserError, match="another program"):
        files.write_in_place(file, UNDEFINED)
    assert path.read_text() == VALID * 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_exits_2(nirls):
    with open("/dev/full", "w") as full:
        result = nirls("lint", "-", input=UNDEFINED, stdout=full)
    assert result.returncode == 2
    assert "cannot write the output" in result.stderr


@posix
def test_a_reader_that_leaves_ends_the_command_quietly(nirls):
    reader, writer = os.pipe()
    os.close(reader)
    result = nirls("lint", "-", input=UNDEFINED, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


@posix
def test_ctrl_c_ends_the_command_quietly(nirls):
    with subprocess.Popen(
        [nirls.path, "lint", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"x\n" * 200_000)  # more than a pipe holds, so it has begun to read
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
        assert process.returncode == 130


def on_a_terminal(nirls, stream, *arguments):
    screen, terminal = os.openpty()
    nirls(*arguments, **{stream: terminal})
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, suppress(OSError):
        while block := file.read(4096):
            shown += block
    return shown


@posix
def test_progress_shows_on_a_terminal_and_is_erased(nirls, write):
    write("a.log", long_log(150))
    shown = on_a_terminal(nirls, "stderr", "lint", "a.log")
    assert b"/151" in shown
    assert shown.rpartition(b"\r\x1b[K")[2].startswith(b"nirls: ")
    assert b"\r" not in nirls("lint", "a.log", text=False).stderr


@posix
def test_a_terminal_is_spared_the_escapes_that_a_pipe_gets(nirls, write):
    text = b"\x1b]0;title\x07\n" + VALID.encode()
    arguments = "lower", write("a.nir", text), "--pass", "fneg"
    assert nirls(*arguments, text=False).stdout == text
    shown = on_a_terminal(nirls, "stdout", *arguments)
    assert b"fadd" in shown
    assert b"\x1b" not in shown


@posix
def test_remarks_stay_out_of_the_results_when_standard_error_is_closed(nirls):
    assert nirls.json("lint", "gone.nir", preexec_fn=lambda: os.close(2)) == []
