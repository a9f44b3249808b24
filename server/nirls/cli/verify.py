"""`nirls verify`: looks for an input on which two shaders differ."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from nirls.cli import options
from nirls.cli.logs import pick_entry, read_log
from nirls.cli.run import effect_as_json
from nirls.errors import UserError
from nirls.printable import printable
from nirls.settings import config_for
from nirls_ir.run.report import Reading
from nirls_ir.text.document import Dump
from nirls_ir.verify.search import DEFAULT_INPUTS, verify
from nirls_ir.verify.verdict import Counterexample, Outcome, Verdict

_EXIT_CODES = {Outcome.NO_DIFFERENCE: 0, Outcome.DIFFERENT: 1, Outcome.NO_VERDICT: 3}


class _Side(NamedTuple):
    path: str
    dump: Dump
    number: int | None
    """Of the dump, if the file has several."""

    def place(self, reading: Reading) -> str:
        return f"{self.path}:{self.dump.row + reading.row + 1}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE")
    words = "leave it out to compare dump N of a log with the same shader's dump before it"
    parser.add_argument("after", metavar="AFTER", nargs="?", help=words)
    words = f"how many seeded inputs to try; default: {DEFAULT_INPUTS}"
    parser.add_argument("--inputs", type=int, default=DEFAULT_INPUTS, metavar="N", help=words)
    options.add_dump(parser)
    options.add_mesa(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    if arguments.inputs < 1:
        raise UserError("--inputs must be at least 1")
    opinfo = config_for(arguments.before, mesa=arguments.mesa).opinfo
    if arguments.after is None:
        before, after = _around_pass(arguments.before, arguments.dump)
    else:
        before, after = _side(arguments.before, arguments.dump), _side(arguments.after, arguments.dump)
    verdict = verify(
        before.dump.shader, after.dump.shader, opinfo, arguments.inputs, in_log=arguments.after is None
    )
    if arguments.format == "json":
        print(json.dumps(_as_json(verdict, before, after)))
    else:
        print(printable("\n".join(_as_text(verdict, before, after, arguments.mesa))))
    return _EXIT_CODES[verdict.outcome]


def _side(path: str, number: int | None) -> _Side:
    document = options.read_document(path)[1]
    number = number if len(document.dumps) > 1 else None
    return _Side(path, options.pick_dump(document, number, path), number)


def _around_pass(path: str, number: int | None) -> tuple[_Side, _Side]:
    if number is None:
        raise UserError("give a second file, or --dump N to check the pass before one dump of a log")
    log = read_log(path)
    after = pick_entry(log, number, path)
    if before := log.previous(after):
        return _Side(path, before.dump, before.number), _Side(path, after.dump, number)
    raise UserError(f"dump {number} is the first of its shader, so there is nothing to compare it with")


def _as_text(verdict: Verdict, before: _Side, after: _Side, mesa: str | None) -> Iterator[str]:
    yield f"{verdict.outcome.value.replace('-', ' ')}: {verdict.summary}"
    example = verdict.counterexample
    if example is None:
        return
    if example.parting:
        yield "\nthey first part at:"
        for side, reading in zip((before, after), example.parting, strict=True):
            if reading:
                code = " ".join(side.dump.shader.lines[reading.row].text.split())
                yield f"  {side.place(reading)}: {code}  => {reading.text}"
            else:
                yield f"  {side.path} has no matching value"
    yield "\nto replay:"
    for side in (before, after):
        yield f"  {_replay_command(side, example, mesa)}"


def _replay_command(side: _Side, example: Counterexample, mesa: str | None) -> str:
    words = ["nirls", "run", side.path]
    words += ["--dump", str(side.number)] if side.number else []
    words += ["--mesa", mesa] if mesa else []
    words += ["--seed", str(example.seed)]
    for name, number in example.settings.items():
        words += ["--set", f"{name}={number}"]
    return shlex.join(words)


def _as_json(verdict: Verdict, before: _Side, after: _Side) -> dict[str, Any]:
    example = verdict.counterexample
    return {
        "verdict": verdict.outcome.value,
        "message": verdict.summary,
        "inputs": verdict.inputs,
        "rounded": verdict.rounded,
        "blocks": verdict.blocks,
        "blocks_reached": verdict.blocks_reached,
        "counterexample": example and _counterexample_as_json(example, before.dump, after.dump),
    }


def _counterexample_as_json(example: Counterexample, before: Dump, after: Dump) -> dict[str, Any]:
    def value(dump: Dump, reading: Reading | None) -> dict[str, Any] | None:
        return reading and {"name": reading.name, "bits": reading.hex, "line": dump.row + reading.row + 1}

    parting = example.parting
    return {
        "seed": example.seed,
        "set": example.settings,
        "location": example.location,
        "before": example.before and effect_as_json(before, example.before),
        "after": example.after and effect_as_json(after, example.after),
        "parting": parting
        and {"before": value(before, parting.before), "after": value(after, parting.after)},
    }
