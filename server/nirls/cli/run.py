"""`nirls run`: one invocation of a shader, with each value beside its line."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from nirls.cli import options
from nirls.errors import UserError
from nirls.printable import printable
from nirls.settings import config_for
from nirls_ir.diagnostics import counted
from nirls_ir.run.report import (
    DEFAULT_STEP_LIMIT,
    BadSetting,
    CannotRun,
    ConcreteValue,
    Ending,
    Report,
    run_shader,
)
from nirls_ir.text.document import Dump

_WIDEST_ALIGNED_LINE = 72


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the inputs; default: 0")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=NUMBERS",
        help="give a value (%%3=1.0,2.0), an input (in.VAR0=1,0) or one channel of it (in.VAR0.x=0.5)",
    )
    words = f"stop after this many instructions; default: {DEFAULT_STEP_LIMIT:,}"
    parser.add_argument("--max-steps", type=int, default=DEFAULT_STEP_LIMIT, metavar="N", help=words)
    options.add_dump(parser)
    options.add_mesa(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    opinfo = config_for(arguments.file, mesa=arguments.mesa).opinfo
    dump = options.pick_dump(options.read_document(arguments.file)[1], arguments.dump, arguments.file)
    settings = dict(map(_setting, arguments.set))
    try:
        report = run_shader(dump.shader, opinfo, arguments.seed, settings, arguments.max_steps)
    except CannotRun as error:
        raise UserError(f"cannot run {arguments.file}: {error}") from None
    except BadSetting as error:
        raise UserError(str(error)) from None
    if arguments.format == "json":
        print(json.dumps(_as_json(dump, report)))
    else:
        print(printable("\n".join(_as_text(dump, report))))
    for remark in _remarks(dump, report):
        print(f"nirls: {printable(remark)}", file=sys.stderr)
    return 0


def _setting(text: str) -> tuple[str, str]:
    name, _, numbers = text.rpartition("=")
    if not name or not numbers:
        raise UserError(f"--set takes NAME=NUMBERS, such as %3=1.0,2.0, not `{text}`")
    return name.strip(), numbers


def _as_json(dump: Dump, report: Report) -> dict[str, Any]:
    def key(value: ConcreteValue) -> str:
        function = dump.shader.function_at(value.row)
        return (
            value.name if value.row in report.entry_rows or not function else f"{function.name}:{value.name}"
        )

    return {
        "values": {key(value): value.hex for value in report.values},
        "effects": [effect_as_json(dump, effect) for effect in report.effects],
        "inputs": report.inputs,
        "ending": report.ending.value,
        "errors": report.errors,
    }


def effect_as_json(dump: Dump, effect: ConcreteValue) -> dict[str, Any]:
    return {
        "location": effect.name,
        "bits": effect.hex[0],
        "text": effect.text,
        "line": dump.row + effect.row + 1,
    }


def _as_text(dump: Dump, report: Report) -> Iterator[str]:
    values = {value.row: value for value in report.values}
    code = [line.text.rstrip().expandtabs(4) for line in dump.shader.lines]
    width = min(max((len(code[row]) for row in values), default=0), _WIDEST_ALIGNED_LINE)
    for function in dump.shader.functions:
        for row in function.rows:
            if value := values.get(row):
                times = f"  (last of {value.times})" if value.times > 1 else ""
                yield f"{code[row]:{width}}  => {value.text}{times}{'  (set)' * value.is_set}"
            else:
                yield code[row]
    yield from _section("inputs", [f"{name} = {number}" for name, number in report.inputs.items()])
    yield from _section("effects", [f"{effect.name} = {effect.text}" for effect in report.effects])


def _section(title: str, entries: list[str]) -> list[str]:
    return ["", f"{title}:" if entries else f"{title}: none", *(f"  {entry}" for entry in entries)]


def _remarks(dump: Dump, report: Report) -> Iterator[str]:
    if report.errors:
        yield f"the shader is invalid, so values may mislead; lint finds {counted(report.errors, 'error')}"
    for name in report.unused_settings:
        yield f"{name} was set, but this run never read it"
    first_rows = {reason: row for row, reason in reversed(report.unmodelled.items())}
    for reason, row in reversed(first_rows.items()):
        yield f"line {dump.row + row + 1}: {reason}"
    if report.ending not in (Ending.FINISHED, Ending.DISCARDED):
        yield f"stopped at line {dump.row + report.last_row + 1}: {report.reason}"
