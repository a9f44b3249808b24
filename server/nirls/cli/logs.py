"""What the commands that read a pass log share."""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import NamedTuple

from nirls.cli.options import add_dump, pick_dump, read_document
from nirls.cli.output import inert, one_line
from nirls.errors import UserError
from nirls_ir.history.log import Entry, History, Log, short_stage


class Side(NamedTuple):
    path: str
    log: Log
    entry: Entry

    @property
    def title(self) -> str:
        if len(self.log.entries) == 1:
            return self.path
        title = f"after {self.entry.pass_name}" if self.entry.pass_name else self.entry.title
        return f"{self.path}, dump {self.entry.number}" + (f", {title}" if title else "")


def add_dump_and_since(parser: ArgumentParser) -> None:
    add_dump(parser)
    words = "compare with dump M of the first file; the default is the previous dump, or N for two logs"
    parser.add_argument("--since", type=int, metavar="M", help=words)


def add_shader(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--shader", type=int, metavar="N", help=f"{purpose}, as `nirls dumps` numbers them")


def add_log(parser: ArgumentParser) -> None:
    words = "a log, plain or as .gz or .xz, or an mda archive; - for standard input"
    parser.add_argument("log", metavar="LOG", help=words)


def read_log(path: str) -> Log:
    collect_cycles()
    return Log(read_document(path)[1])


def collect_cycles() -> None:
    """A short run does without, but the IR of each dump is a cycle, and a log has thousands."""
    gc.set_threshold(30_000, 3, 1000)  # often enough that the garbage is still in the processor's cache
    gc.enable()


def pick_entry(log: Log, number: int | None, path: str) -> Entry:
    pick_dump(log.document, number, path)
    return log.entries[(number or 1) - 1]


def pick_sides(arguments: Namespace) -> tuple[Side, Side]:
    """The two dumps that `first`, `second`, `--dump` and `--since` name."""
    return _in_one_log(arguments) if arguments.second is None else _in_two_files(arguments)


def _in_one_log(arguments: Namespace) -> tuple[Side, Side]:
    path = arguments.first
    if arguments.dump is None:
        raise UserError("give a second file, or --dump N for the pass before one dump of a log")
    log = read_log(path)
    after = pick_entry(log, arguments.dump, path)
    before = log.previous(after) if arguments.since is None else pick_entry(log, arguments.since, path)
    if before is None:
        raise UserError(f"dump {after.number} is the first of its shader; --since M compares it with another")
    return Side(path, log, before), Side(path, log, after)


def _in_two_files(arguments: Namespace) -> tuple[Side, Side]:
    """`--dump` picks from whichever of the two is a log."""
    first = read_log(arguments.first)
    second = first if arguments.second == arguments.first else read_log(arguments.second)
    if arguments.dump is None and len(first.entries) > 1 and len(second.entries) > 1:
        raise UserError(
            "both files are logs; `nirls compare` finds where they differ, and --dump N picks a dump"
        )
    has_log = len(first.entries) > 1 or len(second.entries) > 1

    def side(path: str, log: Log, number: int | None) -> Side:
        return Side(path, log, pick_entry(log, None if has_log and len(log.entries) == 1 else number, path))

    since = arguments.dump if arguments.since is None else arguments.since
    return side(arguments.first, first, since), side(arguments.second, second, arguments.dump)


def pick_histories(log: Log, number: int | None, path: str) -> list[History]:
    """One shader, or all."""
    if number is None:
        return log.histories
    if history := log.history(number):
        return [history]
    raise UserError(f"{path} has no shader {number}; its shaders are 1 to {len(log.histories)}")


def describe_shader(history: History) -> str:
    """`shader 2 (fragment, GLSL1)`."""
    stage = history.stage and short_stage(history.stage)
    known = [each for each in (stage, history.name, history.mda_object) if each]
    return f"shader {history.number}" + (f" ({', '.join(known)})" if known else "")


def size_of(entries: list[Entry]) -> int:
    """In characters, for sharing out work."""
    return sum(len(entry.dump.section.text) for entry in entries)


def print_table(titles: Sequence[str], alignments: str, rows: Sequence[Sequence[object]]) -> None:
    table = [[inert(one_line(str(cell))) for cell in row] for row in (titles, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = zip(row, alignments, widths, strict=True)
        print("  ".join(f"{cell:{alignment}{width}}" for cell, alignment, width in cells).rstrip())
