"""Runs nirls and its peers side by side, and prints the ratios. See docs/speed.md for the method."""

import argparse
import lzma
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import mlir_inputs
import nir_inputs
from client import Client, replacing

from nirls_ir.syntax import grammar

BIN = Path(sys.executable).parent
NIRLS, XDSL = str(BIN / "nirls"), str(BIN / "xdsl-opt")
MLIR_OPT, MLIR_SERVER = "mlir-opt-19", "mlir-lsp-server-19"
SHADER_LINES, DUMP_LINES = 20_000, 270
ROUNDS_APART = 300  # lines
EDIT_BARS = {
    "edit inside a line": 15,
    "add or delete an instruction": 5,
    "add or delete five instructions": 5,
    "add or delete a blank line": 5,
    "add or delete a half-typed line": 5,
    "add or delete a brace": 5,
    "add or delete an `if`": 5,
    "type or delete the last brace of an `if`": 5,
}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed command has its bytecode


class Row(NamedTuple):
    work: str
    ours: float
    theirs: float
    unit: str
    bar: float  # the least that theirs / ours may be


class Inputs(NamedTuple):
    small: Path
    shader: Path
    log: Path
    mlir_shader: Path
    mlir_log: Path


def make_inputs(folder: Path, log: Path | None, shader: Path | None) -> Inputs:
    def write(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    def read(path: Path) -> str:
        return lzma.decompress(path.read_bytes()).decode() if path.suffix == ".xz" else path.read_text()

    log_text = nir_inputs.with_distinct_lines(read(log), 3) if log else nir_inputs.log(1_000_000)
    shader_text = read(shader) if shader else nir_inputs.shader(SHADER_LINES)
    log_lines, shader_lines = log_text.count("\n"), shader_text.count("\n")
    distinct = len(set(log_text.split("\n")))
    print(f"shader: {shader_lines:,} lines; log: {log_lines:,} lines, {distinct:,} distinct\n")
    return Inputs(
        write("small.nir", nir_inputs.shader(200)),
        write("shader.nir", shader_text),
        write("passes.log", log_text),
        write("shader.mlir", mlir_inputs.module(shader_lines, shader_lines)),
        write("log.mlir", mlir_inputs.module(log_lines, DUMP_LINES)),
    )


def seconds(*command: object, codes: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    done = subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert done.returncode in codes, (command, done.stderr[-500:])
    return time.perf_counter() - start


def best(runs: int, *timers: Callable[[], float]) -> list[float]:
    """In milliseconds. The timers take turns, so that a busy spell slows them alike."""
    return [
        1000 * min(times) for times in zip(*([timer() for timer in timers] for _ in range(runs)), strict=True)
    ]


def middle_instructions(lines: list[str], pattern: str, count: int) -> list[tuple[int, re.Match[str]]]:
    """Far enough apart that no round of edits finds the work of another in a cache."""
    middle = len(lines) // 2
    return [
        next((at, found) for at in range(start, len(lines)) if (found := re.search(pattern, lines[at])))
        for start in range(middle, middle + count * ROUNDS_APART, ROUNDS_APART)
    ]


class Visit(NamedTuple):
    """Milliseconds by kind of work, and the peak memory."""

    times: dict[str, float]
    megabytes: float


class State(NamedTuple):
    lines: list[str]  # in place of one line
    has_error: bool


def edits_at(line: str, found: re.Match[str], is_nir: bool, serial: int) -> dict[str, tuple[State, State]]:
    """For each kind, the text before and after it. None repeats."""

    def instruction(number: int) -> str:
        name = f"{900_000 + 10 * serial + number}"
        return (
            f"    32 %{name} = fneg {found[1]}.x" if is_nir else f"  %v{name} = arith.negf {found[1]} : f32"
        )

    def branch(number: int) -> tuple[list[str], list[str]]:
        """A new `if` up to its last brace, and the rest."""
        name = 900_000 + 10 * serial + number
        if not is_nir:
            return [f"  %v{name} = arith.constant true", f"  scf.if %v{name} {{", instruction(9)], [line]
        then = [f"    1 %{name} = load_const (true)", f"    if %{name} {{", f"block b{name}:", instruction(9)]
        return [*then, "    } else {", f"block b{name + 1}:"], [f"    block b{name + 2}:", line]

    sound, (above, below), (typed, rest) = State([line], False), branch(0), branch(3)
    return {
        "edit inside a line": (sound, State([line.replace(found[0], f"{found[0]}00000{serial}")], True)),
        "add or delete an instruction": (sound, State([instruction(0), line], False)),
        "add or delete five instructions": (sound, State([*map(instruction, range(5)), line], False)),
        "add or delete a blank line": (sound, State([" " * serial, line], False)),
        "add or delete a half-typed line": (sound, State([instruction(0).split("=")[0] + "=", line], True)),
        "add or delete a brace": (sound, State(["  }" + " " * serial, line], True)),
        "add or delete an `if`": (sound, State([*above, "    }", *below], False)),
        "type or delete the last brace of an `if`": (
            State([*typed, "    ", *rest], True),
            State([*typed, "    }", *rest], False),
        ),
    }


def analyses_at(cursor: dict[str, object]) -> dict[str, tuple[str, dict[str, object]]]:
    def command(name: str, **more: str) -> tuple[str, dict[str, object]]:
        return "workspace/executeCommand", {"command": f"nirls.{name}", "arguments": [cursor | more]}

    return {
        "backward slice": command("showSlice", direction="backward"),
        "forward slice": command("showSlice", direction="forward"),
        "register pressure": command("showPeak"),
        "hover on a value": ("hover", cursor),
    }


def visit(path: Path, rounds: int, kinds: int) -> Visit:
    """Opens a file and hovers. Then makes and undoes each of the first few kinds of edit."""
    text, is_nir = path.read_text(), path.suffix != ".mlir"
    lines = text.split("\n")
    places = middle_instructions(lines, r"= fadd (%\d+)" if is_nir else r"= arith\.addf (%v\d+)", rounds + 1)
    row, found = places[-1]
    with Client([NIRLS, "serve"] if is_nir else [MLIR_SERVER], path.as_uri()) as client:
        opening = client.open_and_hover(text, "mesa-nir" if is_nir else "mlir", row, found.start() + 3)
        client.wait_for_diagnostics()
        megabytes = client.peak_megabytes()
        samples: dict[tuple[str, bool], list[float]] = {("open to hover", True): [opening]}

        def replace(old: list[str], new: list[str], has_error: bool = False) -> float:
            lines[row : row + len(old)] = new
            # The MLIR server drops a document after a ranged change.
            took = client.change(replacing(row, len(old), new) if is_nir else {"text": "\n".join(lines)})
            # A new `if` splits a block, so a phi further down may name the wrong half.
            assert bool(client.error_codes() - {"phi"}) == has_error
            return took

        for serial in range(rounds):
            row, found = places[serial]
            sound = [lines[row]]
            for kind, (before, after) in islice(edits_at(*sound, found, is_nir, serial).items(), kinds):
                if before.lines != sound:
                    replace(sound, *before)
                samples.setdefault((kind, True), []).append(replace(before.lines, *after))
                samples.setdefault((kind, False), []).append(replace(after.lines, *before))
                if before.lines != sound:
                    replace(before.lines, sound)
            if is_nir:
                cursor = client.at(row, found.start())["position"]
                wish = {"range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}}
                samples.setdefault(("code actions", True), []).append(client.timed("codeAction", wish))
            if path.suffix == ".nir" and kinds > 1:
                for kind, (method, params) in analyses_at(client.at(row, found.start(1))).items():
                    replace(sound, [sound[0] + " "])  # so that it is the first to need the IR
                    for when in ("first", "again"):
                        samples.setdefault((f"{kind}, {when}", True), []).append(client.timed(method, params))
                    replace(sound, sound)
        if path.suffix == ".log" and rounds:
            options = {"options": {"tabSize": 4, "insertSpaces": True}}
            samples["format log", True] = [client.timed("formatting", options) for _ in range(rounds)]
            client.change({"text": re.sub(r"(?m)^ +", "", text)})
            samples["format log without indentation", True] = [client.timed("formatting", options)]
    # Of making an edit and undoing it, nirls is given the slower and the peer the faster.
    times: dict[str, list[float]] = {}
    for (kind, _), each in samples.items():
        times.setdefault(kind, []).append(1000 * min(each))
    return Visit({kind: (max if is_nir else min)(each) for kind, each in times.items()}, megabytes)


def best_visits(paths: tuple[Path, Path], rounds: list[int], kinds: int) -> Iterator[Visit]:
    """nirls and the peer take turns, with so many rounds of edits in each."""
    for visits in zip(*([visit(path, each, kinds) for path in paths] for each in rounds), strict=True):
        times = {kind: min(each.times.get(kind, inf) for each in visits) for kind in visits[0].times}
        yield Visit(times, min(each.megabytes for each in visits))


def server_rows(inputs: Inputs, runs: int) -> Iterator[Row]:
    shader, peer = best_visits((inputs.shader, inputs.mlir_shader), [runs] * runs, len(EDIT_BARS))
    for kind, bar in EDIT_BARS.items():
        yield Row(f"{kind}, shader / mlir-lsp-server", shader.times[kind], peer.times[kind], "ms", bar)
    for kind in analyses_at({}):
        for when, bar in (("first", 1 / 5), ("again", 0)):
            work = f"{kind}, {when} / mlir-lsp-server's edit of the shader"
            yield Row(work, shader.times[f"{kind}, {when}"], peer.times["edit inside a line"], "ms", bar)
    log, peer_log = best_visits((inputs.log, inputs.mlir_log), [runs] + [0] * (runs - 1), 1)
    edit = "edit inside a line"
    for kind, bar in ((edit, 500), ("open to hover", 12)):
        yield Row(f"{kind}, log / mlir-lsp-server", log.times[kind], peer_log.times[kind], "ms", bar)
    yield Row("peak memory, log checked / mlir-lsp-server", log.megabytes, peer_log.megabytes, "MB", 3)
    for name, ours in (("shader", shader), ("log", log)):
        work = f"list code actions, {name} / mlir-lsp-server's edit of the shader"
        yield Row(work, ours.times["code actions"], peer.times[edit], "ms", 5)
    (lint,) = best(runs, lambda: seconds(NIRLS, "lint", inputs.log))
    for work, bar in (("format log", 1 / 3), ("format log without indentation", 0)):
        yield Row(f"{work} / nirls lint", log.times[work], lint, "ms", bar)


def lark_alone(log: Path) -> float:
    """Seconds for the grammar to parse every line, scaled up from an even sample of one in a hundred."""
    lark, sample = grammar.parser(), log.read_text().split("\n")[::100]
    start = time.perf_counter()
    for line in sample:
        if not line[:1].isalpha() or " " in line:  # not a pass's name
            lark.parse(line.replace(" (finished)", ":"))
    return 100 * (time.perf_counter() - start)


def command_rows(inputs: Inputs, runs: int) -> Iterator[Row]:
    def lint(path: Path) -> Callable[[], float]:
        return lambda: seconds(NIRLS, "lint", path)

    def cold(path: Path) -> Callable[[], float]:
        return lambda: first_run(path)

    ours, mlir_opt, lark = best(
        runs, cold(inputs.log), lambda: seconds(MLIR_OPT, inputs.mlir_log), lambda: lark_alone(inputs.log)
    )
    yield Row("lint log, cold / mlir-opt", ours, mlir_opt, "ms", 3)
    yield Row("lint log, cold / lark alone", ours, lark, "ms", 10)
    lowering, linting = best(
        runs, lambda: seconds(NIRLS, "lower", "--target", "vc4", inputs.shader), lint(inputs.shader)
    )
    yield Row("lower shader for vc4 / nirls lint", lowering, linting, "ms", 1 / 4)
    for work, path, peer, bar in (
        ("lint shader{} / xdsl-opt", inputs.shader, (XDSL, inputs.mlir_shader), 20),
        ("lint 200 lines{} / import lark", inputs.small, (sys.executable, "-c", "import lark"), 1 / 2.5),
    ):
        first, later, theirs = best(runs, cold(path), lint(path), partial(seconds, *peer))
        yield Row(work.format(""), later, theirs, "ms", bar)
        yield Row(work.format(", cold"), first, theirs, "ms", 0)


def first_run(path: Path) -> float:
    """With an empty cache folder, so with only the line shapes that ship."""
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, XDG_CACHE_HOME=empty):
        return seconds(NIRLS, "lint", path)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--log", type=Path, help="a real log, renumbered to three times its distinct lines")
    parser.add_argument("--shader", type=Path, help="a real shader in the `%%N` dialect")
    parser.add_argument("--runs", type=int, default=5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_input_options(parser)
    parser.add_argument("--only", choices=("server", "command"))
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        inputs = make_inputs(Path(folder), options.log, options.shader)
        print("| work / peer | nirls | peer | ratio | bar |\n| --- | --- | --- | --- | --- |")
        for name, rows in (("server", server_rows), ("command", command_rows)):
            for work, ours, theirs, unit, bar in (
                rows(inputs, options.runs) if options.only in (None, name) else ()
            ):
                verdict = "" if theirs / ours >= bar else ", missed"
                missed |= bool(verdict)
                figures = f"{ours:,.1f} {unit} | {theirs:,.1f} {unit} | {theirs / ours:,.2f}"
                print(f"| {work} | {figures} | {round(bar, 2) or ''}{verdict} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
