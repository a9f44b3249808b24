"""What the commands that read a pass log share."""

import gc
from argparse import ArgumentParser
from collections.abc import Sequence

from nirls.cli.options import pick_dump, read_document
from nirls.cli.output import inert, one_line
from nirls.errors import UserError
from nirls_ir.history.log import Entry, History, Log, short_stage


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
    gc.set_threshold(200_000)
    gc.enable()


def pick_entry(log: Log, number: int | None, path: str) -> Entry:
    pick_dump(log.document, number, path)
    return log.entries[(number or 1) - 1]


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
