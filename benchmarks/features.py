"""Times every other feature, through the command and over LSP, and how time grows with size."""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import hard_inputs
from client import Client, framed
from peers import NIRLS, add_input_options, best, make_inputs, middle_instructions, seconds

from nirls_passes.catalogue import PASSES

ANY_RESULT = (0, 1, 3)


def commands(path: Path) -> dict[str, list[object]]:
    is_log = path.suffix == ".log"
    one = ["--dump", 1000] if is_log else []
    changed = path.with_name(f"changed-{path.name}")
    changed.write_text(path.read_text().replace("= fadd ", "= fmul ", 1))
    [(row, _)] = middle_instructions(path.read_text().split("\n"), "= fadd ", 1)
    renumbered = path.with_name(f"renumbered-{path.name}")
    renumbered.write_text(path.read_text().replace("%", "%1"))
    return {
        "lint": ["lint", path],
        "lint --target bifrost": ["lint", path, "--target", "bifrost"],
        **{f"lower --pass {name}": ["lower", path, "--pass", name, *one] for name in PASSES},
        "lower --target vc4": ["lower", path, "--target", "vc4", *one],
        "dumps": ["dumps", path],
        "dumps --format json": ["dumps", path, "--format", "json"],
        "show": ["show", path, *one],
        "diff": ["diff", path, *(one or [changed])],
        "compare": ["compare", path, changed],
        "compare, all renumbered": ["compare", path, renumbered],
        "compare --behaviour": ["compare", path, changed, "--behaviour"],
        "slice": ["slice", path, "--line", row + 1],
        "blame": ["blame", path],
        "run": ["run", path, *one],
        "verify": ["verify", path, changed, *one],
    }


def command_times(path: Path, runs: int) -> Iterator[tuple[str, float]]:
    for name, words in commands(path).items():
        yield f"`{name}`", best(runs, lambda words=words: seconds(NIRLS, *words, codes=ANY_RESULT))[0]


def server_times(path: Path, runs: int) -> Iterator[tuple[str, float]]:
    """Each request is timed just after an edit, so nothing of that version is cached."""
    text = path.read_text()
    lines = text.split("\n")
    row, found = middle_instructions(lines, r"= fadd (%\d+)", 1)[0]
    with Client([NIRLS, "serve"], path.as_uri()) as client:
        client.open_and_hover(text, "mesa-nir", row, found.start() + 3)
        client.wait_for_diagnostics()
        document, value = {"textDocument": {"uri": client.uri}}, client.at(row, found.start(1) + 1)
        start, below = {"line": row, "character": 0}, {"line": row + 1, "character": 0}
        screen = document | {"range": {"start": start, "end": {"line": row + 50, "character": 0}}}
        insertion = {"range": {"start": start, "end": start}, "text": "    32 %999999 = undefined\n"}
        deletion = {"range": {"start": start, "end": below}, "text": ""}
        times = best(runs, lambda: client.change(insertion), lambda: client.change(deletion))
        yield from zip(("insert a line", "delete a line"), times, strict=True)

        def timed(method: str, params: object) -> float:
            client.change({"range": {"start": start, "end": start}, "text": ""})
            return client.timed(method, params)

        requests = {
            "hover": value,
            "completion": value,
            "definition": value,
            "references": value | {"context": {"includeDeclaration": True}},
            "rename": value | {"newName": "%999998"},
            "codeAction": document
            | {"range": {"start": start, "end": start}, "context": {"diagnostics": []}},
            "inlayHint": screen,
            "semanticTokens/range": screen,
            "semanticTokens/full": document,
            "documentSymbol": document,
            "foldingRange": document,
            "codeLens": document,
            "formatting": document | {"options": {"tabSize": 4, "insertSpaces": True}},
        }
        if path.suffix == ".log":
            del requests["semanticTokens/full"]  # a log is coloured by range only
        for method, params in requests.items():
            yield method, best(runs, lambda method=method, params=params: timed(method, params))[0]


def cost(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes, measured from a fresh parent so that the peak is this run's."""
    measured = subprocess.run(
        [sys.executable, __file__, "--measure", *map(str, command)], capture_output=True, check=True
    )
    took, megabytes = map(float, measured.stdout.split())
    return took, megabytes


def print_growth(folder: Path) -> None:
    words = {
        "lint": ["lint"],
        "lower": ["lower", "--target", "vc4"],
        "diff": ["diff"],
        "run": ["run"],
        "verify": ["verify"],
    }
    print(f"\nTime, and peak memory, at ten times the size:\n\n| shape | {' | '.join(words)} |")
    print("| --- " * (len(words) + 1) + "|")
    for name, (write, size) in hard_inputs.SHAPES.items():
        costs = []
        for scale in (size // 10, size):
            path, changed = folder / "hard.nir", folder / "changed.nir"
            path.write_text(write(scale))
            changed.write_text(re.sub("= fadd ", "= fmul ", write(scale), count=1))
            costs.append(
                [
                    cost(NIRLS, *each, path, *[changed] * (key in ("diff", "verify")))
                    for key, each in words.items()
                ]
            )
        cells = (f"{b[0] / a[0]:.1f}x, {b[1] / a[1]:.1f}x" for a, b in zip(*costs, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def print_cancelling(folder: Path) -> None:
    path = folder / "huge.log"
    hard_inputs.write_huge_log(path)
    params, peaks = {"log": path.as_uri()}, []
    for cancels in (False, True):
        with Client([NIRLS, "serve"], path.as_uri()) as client:
            if cancels:
                client.send(framed("nirls/logShaders", params, -1))
                time.sleep(0.5)
                client.send(framed("$/cancelRequest", {"id": -1}))
            assert client.request("nirls/logShaders", params)
            peaks.append(client.peak_megabytes())
    print(
        f"\n`nirls/logShaders` on {hard_inputs.HUGE_LOG_BYTES // 10**6} MB peaks at {peaks[0]:,.0f} MB, ",
        end="",
    )
    print(f"and at {peaks[1]:,.0f} MB if it is cancelled and asked again.")


def main() -> None:
    if sys.argv[1:2] == ["--measure"]:
        took = seconds(*sys.argv[2:], codes=ANY_RESULT)
        print(took, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
        return
    parser = argparse.ArgumentParser(description=__doc__)
    add_input_options(parser)
    parser.add_argument("--only", choices=("server", "command", "growth", "cancel"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, measure in (("command", command_times), ("server", server_times)):
            if options.only in (None, name):
                inputs = make_inputs(Path(folder), options.log, options.shader)
                columns = [
                    dict(measure(path, options.runs)) for path in (inputs.small, inputs.shader, inputs.log)
                ]
                print(f"| {name}, in ms | 200 lines | shader | log |\n| --- | --- | --- | --- |")
                for work in columns[0]:
                    cells = (f"{column[work]:,.1f}" if work in column else "" for column in columns)
                    print(f"| {work} | {' | '.join(cells)} |", flush=True)
        if options.only in (None, "growth"):
            print_growth(Path(folder))
        if options.only in (None, "cancel"):
            print_cancelling(Path(folder))


if __name__ == "__main__":
    main()
