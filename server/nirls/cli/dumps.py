"""`nirls dumps`: the shaders in a log, or the passes of some of them."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from nirls.cli.logs import counted, describe_shader, read_log, remark, short_stage
from nirls.cli.options import add_format
from nirls.cli.output import printable
from nirls.errors import UserError
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.history.sizes import count_values


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a log, plain or as .gz or .xz; - for standard input")
    parser.add_argument("--shader", type=int, metavar="N", help="list the passes of this shader")
    parser.add_argument("--stage", help="only shaders of this stage, such as vertex or frag")
    parser.add_argument("--name", metavar="TEXT", help="only shaders with this in their name or source hash")
    parser.add_argument("--pass", dest="pass_name", metavar="TEXT", help="only passes with this in their name")
    add_format(parser)


def run(arguments: Namespace) -> int:
    log = read_log(arguments.file)
    histories = [each for each in _candidates(log, arguments) if _is_wanted(each, arguments)]
    entries = [
        entry for each in histories for entry in each.entries if _contains(entry.pass_name, arguments.pass_name)
    ]
    if arguments.format == "json":
        print(json.dumps([_as_json(log, entry) for entry in sorted(entries)]))
    else:
        _print_shaders(histories)
    return 0


def _candidates(log: Log, arguments: Namespace) -> list[History]:
    if arguments.shader is None:
        return log.histories
    if history := log.history(arguments.shader):
        return [history]
    last = len(log.histories)
    raise UserError(f"{arguments.file} has no shader {arguments.shader}; its shaders are 1 to {last}")


def _is_wanted(history: History, arguments: Namespace) -> bool:
    return _contains(history.stage, arguments.stage) and (
        _contains(history.name, arguments.name) or _contains(history.source_hash, arguments.name)
    )


def _contains(text: str | None, wanted: str | None) -> bool:
    return wanted is None or wanted.lower() in (text or "").lower()


def _as_json(log: Log, entry: Entry) -> dict[str, object]:
    history, rows = log.histories[entry.shader_number - 1], entry.dump.rows
    return {
        "index": entry.number,
        "line": rows.start + 1,
        "end_line": rows.stop,
        "shader": history.number,
        "stage": history.stage,
        "name": history.name,
        "pass": entry.pass_name,
        "values": count_values(entry),
    }


def _print_shaders(histories: list[History]) -> None:
    rows = [
        (
            each.number,
            short_stage(each.stage),
            each.name or "-",
            (each.source_hash or "-").removeprefix("{0x")[:8],
            len(each.entries),
            each.entries[0].number,
            each.entries[-1].number,
            count_values(each.entries[-1]),
        )
        for each in histories
    ]
    _print_table(("shader", "stage", "name", "source", "dumps", "first", "last", "values"), "><<<>>>>", rows)


def _print_table(titles: Sequence[str], alignments: str, rows: Sequence[Sequence[object]]) -> None:
    table = [[printable(str(cell)) for cell in row] for row in (titles, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = zip(row, alignments, widths, strict=True)
        print("  ".join(f"{cell:{alignment}{width}}" for cell, alignment, width in cells).rstrip())
