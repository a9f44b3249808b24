"""`nirls verify`: whether the second of two shaders does only what the first allows."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from nirls.cli import options
from nirls.cli.logs import Side, add_dump_and_since, pick_sides
from nirls.cli.run import effect_as_json
from nirls.errors import UserError
from nirls.printable import printable
from nirls.settings import config_for
from nirls_ir.history.blame import pass_judge
from nirls_ir.run.report import ConcreteValue
from nirls_ir.text.document import Dump
from nirls_ir.verify.search import DEFAULT_INPUTS, verify
from nirls_ir.verify.verdict import Counterexample, Outcome, Verdict

_EXIT_CODES = {Outcome.NO_DIFFERENCE: 0, Outcome.DIFFERENT: 1, Outcome.NO_VERDICT: 3}
_MOST_INPUTS = 65_536


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, "first", "BEFORE")
    words = "leave it out to compare dump N of a log with the same shader's dump before it"
    parser.add_argument("second", metavar="AFTER", nargs="?", help=words)
    words = f"how many seeded inputs to try; default: {DEFAULT_INPUTS}"
    parser.add_argument("--inputs", type=int, default=DEFAULT_INPUTS, metavar="N", help=words)
    add_dump_and_since(parser)
    options.add_mesa(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    if not 1 <= arguments.inputs <= _MOST_INPUTS:
        raise UserError(f"--inputs must be at least 1, and at most {_MOST_INPUTS:,}")
    opinfo = config_for(arguments.first, mesa=arguments.mesa).opinfo
    before, after = pick_sides(arguments)
    if arguments.second is None and arguments.since is None:
        verdict = pass_judge(after.log, opinfo, inputs=arguments.inputs)(after.entry)
    else:
        verdict = verify(before.entry.dump.shader, after.entry.dump.shader, opinfo, arguments.inputs)
    if arguments.format == "json":
        print(json.dumps(_as_json(verdict, before, after)))
    else:
        print(printable("\n".join(_as_text(verdict, before, after, arguments.mesa))))
    return _EXIT_CODES[verdict.outcome]


def _as_text(verdict: Verdict, before: Side, after: Side, mesa: str | None) -> Iterator[str]:
    yield f"{verdict.heading}: {verdict.summary}"
    example = verdict.counterexample
    if example is None:
        return
    if example.first_mismatch:
        yield "\nthe first values that differ:"
        for side, value in zip((before, after), example.first_mismatch, strict=True):
            if value:
                dump = side.entry.dump
                code = " ".join(dump.shader.lines[value.row].text.split())
                yield f"  {side.path}:{dump.row + value.row + 1}: {code}  => {value.text}"
            else:
                yield f"  {side.title} has no matching value"
    yield "\nto replay:"
    for side in (before, after):
        words = ["nirls", "run", side.path]
        words += ["--dump", str(side.entry.number)] if len(side.log.entries) > 1 else []
        words += ["--mesa", mesa] if mesa else []
        yield f"  {shlex.join(words + example.options)}"


def _as_json(verdict: Verdict, before: Side, after: Side) -> dict[str, Any]:
    example = verdict.counterexample
    return {
        "verdict": verdict.outcome.value,
        "proved": verdict.is_proved,
        "message": verdict.summary,
        "inputs": verdict.inputs,
        "rounded": verdict.rounded,
        "blocks": verdict.blocks,
        "blocks_reached": verdict.blocks_reached,
        "counterexample": example and _counterexample_as_json(example, before.entry.dump, after.entry.dump),
    }


def _counterexample_as_json(example: Counterexample, before: Dump, after: Dump) -> dict[str, Any]:
    def as_json(dump: Dump, value: ConcreteValue | None) -> dict[str, Any] | None:
        return value and {"name": value.name, "bits": value.hex, "line": dump.row + value.row + 1}

    mismatch = example.first_mismatch
    return {
        "seed": example.seed,
        "set": example.settings,
        "location": example.location,
        "before": example.before and effect_as_json(before, example.before),
        "after": example.after and effect_as_json(after, example.after),
        "parting": mismatch
        and {"before": as_json(before, mismatch.before), "after": as_json(after, mismatch.after)},
    }
