"""`nirls dumps`: the shaders in a log, or the passes of some of them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from nirls.cli.logs import (
    add_log,
    add_shader,
    describe_shader,
    pick_histories,
    print_table,
    read_log,
    size_of,
)
from nirls.cli.options import add_format, add_mesa
from nirls.cli.output import inert, one_line, remark, write_json
from nirls.parallel import ordered_map
from nirls_ir.diagnostics import counted
from nirls_ir.history.log import Entry, History, Log, short_stage

if TYPE_CHECKING:
    from nirls_ir.history.steps import Step

_STAGES = {
    "vs": "vertex",
    "tcs": "tess_ctrl",
    "tes": "tess_eval",
    "gs": "geometry",
    "fs": "fragment",
    "cs": "compute",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_log(parser)
    add_shader(parser, "list the passes of this shader")
    parser.add_argument("--stage", help="only shaders of this stage, such as vertex or fs")
    parser.add_argument("--name", metavar="TEXT", help="only shaders with this in their name or source hash")
    parser.add_argument(
        "--pass", dest="pass_name", metavar="TEXT", help="only passes with this in their name"
    )
    parser.add_argument("--changed", action="store_true", help="leave out passes that changed nothing real")
    add_mesa(parser)
    add_format(parser)


def run(arguments: Namespace) -> int:
    log = read_log(arguments.log)
    histories = [
        each for each in pick_histories(log, arguments.shader, arguments.log) if _is_wanted(each, arguments)
    ]
    if arguments.format == "json":
        entries = [entry for each in histories for entry in _wanted_entries(each, arguments)]
        write_json(list(_as_json(log, sorted(entries))))
    elif not histories:
        remark("no shader matches")
    elif arguments.shader or arguments.pass_name or arguments.changed or len(histories) == 1:
        _print_passes(log, histories, arguments)
    else:
        _print_shaders(histories)
        sys.stdout.flush()
        remark(f"{counted(len(histories), 'shader')}; --shader N lists the passes of one")
    return 0


def _is_wanted(history: History, arguments: Namespace) -> bool:
    stage = arguments.stage and _STAGES.get(arguments.stage.lower(), arguments.stage)
    return _contains(short_stage(history.stage), stage and short_stage(stage.upper())) and (
        _contains(history.name, arguments.name) or _contains(history.source_hash, arguments.name)
    )


def _wanted_entries(history: History, arguments: Namespace) -> list[Entry]:
    if arguments.changed:
        return [step.entry for step in _wanted_steps(history, arguments)]
    return [entry for entry in history.entries if _contains(entry.title, arguments.pass_name)]


def _wanted_steps(history: History, arguments: Namespace) -> Iterator["Step"]:
    # Only now is there something to parse, and these take as long to import as a log takes to list.
    from nirls.settings import config_for
    from nirls_ir.history.steps import steps

    opinfo = config_for(arguments.log, mesa=arguments.mesa).opinfo
    found = steps(history, opinfo, lambda entry: _contains(entry.title, arguments.pass_name))
    return (step for step in found if step.changed or not arguments.changed)


def _contains(text: str | None, wanted: str | None) -> bool:
    return wanted is None or wanted.lower() in (text or "").lower()


def _as_json(log: Log, entries: list[Entry]) -> Iterator[dict[str, object]]:
    # Counting is about ten times as quick as the checking that shares are measured in.
    size = size_of(entries) // 10
    for entry, values in zip(entries, ordered_map(Entry.count_values, entries, size), strict=True):
        history, rows = log.history_of(entry), entry.dump.rows
        yield {
            "index": entry.number,
            "line": rows.start + 1,
            "end_line": rows.stop,
            "shader": history.number,
            "stage": history.stage,
            "name": history.name,
            "pass": entry.title,
            "values": values,
        }


def _print_shaders(histories: list[History]) -> None:
    rows = [
        (
            each.number,
            short_stage(each.stage),
            " ".join(filter(None, (each.name, each.mda_object))) or "-",
            (each.source_hash or "-").removeprefix("{0x")[:8],
            len(each.entries),
            each.entries[0].number,
            each.entries[-1].number,
            each.entries[-1].count_values(),
        )
        for each in histories
    ]
    print_table(("shader", "stage", "name", "source", "dumps", "first", "last", "values"), "><<<>>>>", rows)


def _print_passes(log: Log, histories: list[History], arguments: Namespace) -> None:
    gap = ""
    titles = ("dump", "line", "pass", "instructions", "change", "registers" * (len(histories) == 1), "")

    def describe(history: History) -> list[tuple[object, ...]]:
        return [_describe_step(step, len(histories) == 1) for step in _wanted_steps(history, arguments)]

    size = sum(size_of(history.entries) for history in histories)
    for history, rows in zip(histories, ordered_map(describe, histories, size), strict=True):
        if rows:
            print(inert(gap + one_line(describe_shader(history))))
            print_table(titles, ">><>>><", rows)
            gap = "\n"
    if not gap:
        idle = [name for name in log.passes_run() if _contains(name, arguments.pass_name)]
        why = f"the log names it {counted(len(idle), 'time')}, but it changed none of these shaders"
        remark(f"no dump for `{arguments.pass_name}`: {why if idle else 'the log names no such pass'}")


def _describe_step(step: "Step", with_pressure: bool) -> tuple[object, ...]:
    entry = step.entry
    notes = {
        f"invalid: {counted(step.errors, 'error')}": step.errors,
        str(entry.damage): entry.damage,
        "no real change": not step.changed,
    }
    delta = f"{step.delta:+}" if step.delta else "" if step.delta is None else "0"
    noted = ", ".join(words for words, applies in notes.items() if applies)
    return (
        entry.number,
        entry.dump.row + 1,
        entry.title or "-",
        step.instructions,
        delta,
        step.peak_pressure if with_pressure else "",
        noted,
    )
