"""`nirls diff`: what changed between two dumps, renumbering aside."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from nirls.cli.logs import describe_shader, pick_entry, read_log
from nirls.cli.options import add_dump
from nirls.cli.output import inert, one_line, remark, wants_colour
from nirls.errors import UserError
from nirls_ir.compare.comparison import Comparison, Fate, compare
from nirls_ir.compare.texts import unified
from nirls_ir.history.log import Entry, Log

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m", "@": "\x1b[36m"}
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"


class _Side(NamedTuple):
    path: str
    log: Log
    entry: Entry

    @property
    def title(self) -> str:
        if len(self.log.entries) == 1:
            return self.path
        title = f"after {self.entry.pass_name}" if self.entry.pass_name else self.entry.title
        return f"{self.path}, dump {self.entry.number}" + (f", {title}" if title else "")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a dump or a log; - for standard input")
    words = "leave it out to compare dump N of a log with the same shader's dump before it"
    parser.add_argument("second", metavar="B", nargs="?", help=words)
    add_dump(parser)
    words = "compare with this dump of A, instead of the previous one or the one of the same number"
    parser.add_argument("--since", type=int, metavar="M", help=words)
    words = "unchanged lines around each change; default: 3"
    parser.add_argument("-U", "--context", type=int, default=3, metavar="LINES", help=words)
    parser.add_argument("--summary", action="store_true", help="print only the changes by opcode")


def run(arguments: Namespace) -> int:
    if arguments.context < 0:
        raise UserError("--context cannot be negative")
    before, after = _in_one_log(arguments) if arguments.second is None else _in_two_files(arguments)
    _warn_of_other_shader(before, after)
    comparison = compare(before.entry.dump.shader, after.entry.dump.shader)
    if not comparison.differs:
        return 0
    titles = [one_line(f"--- {before.title}"), one_line(f"+++ {after.title}")]
    lines = [] if arguments.summary else list(unified(comparison, arguments.context))
    titles, lines = [inert(each) for each in titles], [inert(each) for each in lines]
    if wants_colour(sys.stdout):
        titles = [f"{_BOLD}{each}{_PLAIN}" for each in titles]
        lines = [f"{_COLOURS[each[0]]}{each}{_PLAIN}" if each[0] in _COLOURS else each for each in lines]
    print("\n".join([*titles, *lines, "", *map(inert, _summary(comparison))]))
    return 1


def _in_one_log(arguments: Namespace) -> tuple[_Side, _Side]:
    path = arguments.first
    if arguments.dump is None:
        raise UserError("give a second file, or --dump N to see what the pass before one dump of a log did")
    log = read_log(path)
    after = pick_entry(log, arguments.dump, path)
    before = log.previous(after) if arguments.since is None else pick_entry(log, arguments.since, path)
    if before is None:
        raise UserError(f"dump {after.number} is the first of its shader; --since M compares it with another")
    return _Side(path, log, before), _Side(path, log, after)


def _in_two_files(arguments: Namespace) -> tuple[_Side, _Side]:
    """`--dump` picks from whichever of the two is a log."""
    first = read_log(arguments.first)
    second = first if arguments.second == arguments.first else read_log(arguments.second)
    if arguments.dump is None and len(first.entries) > 1 and len(second.entries) > 1:
        raise UserError(
            "both files are logs; `nirls compare` finds where they part, and --dump N picks a dump"
        )
    has_log = len(first.entries) > 1 or len(second.entries) > 1

    def side(path: str, log: Log, number: int | None) -> _Side:
        return _Side(path, log, pick_entry(log, None if has_log and len(log.entries) == 1 else number, path))

    since = arguments.dump if arguments.since is None else arguments.since
    return side(arguments.first, first, since), side(arguments.second, second, arguments.dump)


def _warn_of_other_shader(before: _Side, after: _Side) -> None:
    old, new = (side.log.history_of(side.entry) for side in (before, after))
    fields = (old.stage, new.stage), (old.source_hash, new.source_hash)
    if any(was and now and was != now for was, now in fields):
        shaders = f"{describe_shader(old)} and {describe_shader(new)}"
        remark(f"{shaders} are not the same shader; `nirls compare` pairs those of two logs")


def _summary(comparison: Comparison) -> Iterator[str]:
    summary = comparison.summary()
    width = max(map(len, summary))
    for name, counts in summary.items():
        fates = ", ".join(f"{counts[fate]} {fate.value}" for fate in Fate if counts[fate])
        yield f"{name:{width}}  {fates}"
