"""`nirls diff`: what changed between two dumps, renumbering aside."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from nirls.cli.logs import Side, add_dump_and_since, describe_shader, pick_sides
from nirls.cli.output import inert, one_line, remark, wants_colour
from nirls.errors import UserError
from nirls.settings import config_for
from nirls_ir.compare.comparison import Comparison, Fate, compare
from nirls_ir.compare.texts import unified

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m", "@": "\x1b[36m"}
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a dump or a log; - for standard input")
    words = "leave it out to compare dump N of a log with the same shader's dump before it"
    parser.add_argument("second", metavar="B", nargs="?", help=words)
    add_dump_and_since(parser)
    words = "unchanged lines around each change; default: 3"
    parser.add_argument("-U", "--context", type=int, default=3, metavar="LINES", help=words)
    parser.add_argument("--summary", action="store_true", help="print only the changes by opcode")
    words = "a table from `nirls import-mesa`, to show the rules of an algebraic pass beside its changes"
    parser.add_argument("--mesa", metavar="TABLE", help=words)


def run(arguments: Namespace) -> int:
    if arguments.context < 0:
        raise UserError("--context cannot be negative")
    before, after = pick_sides(arguments)
    _warn_of_other_shader(before, after)
    for side in (before, after):
        if side.entry.damage:
            remark(f"{side.title} is {side.entry.damage}, so not every change is the compiler's")
    comparison = compare(before.entry.dump.shader, after.entry.dump.shader)
    if not comparison.differs:
        return 0
    titles = [one_line(f"--- {before.title}"), one_line(f"+++ {after.title}")]
    notes, legend = _rules_behind(before, after, arguments.mesa)
    lines = [] if arguments.summary else list(unified(comparison, arguments.context, notes))
    titles, lines = [inert(each) for each in titles], [inert(each) for each in lines]
    if wants_colour(sys.stdout):
        titles = [f"{_BOLD}{each}{_PLAIN}" for each in titles]
        lines = [f"{_COLOURS[each[0]]}{each}{_PLAIN}" if each[0] in _COLOURS else each for each in lines]
    print("\n".join([*titles, *lines, "", *map(inert, [*_summary(comparison), *legend])]))
    return 1


def _rules_behind(before: Side, after: Side, mesa: str | None) -> tuple[dict[int, str], list[str]]:
    """Of one algebraic pass: a note for each row that a rule replaced, and the lines that give the rules."""
    is_one_pass = before.log is after.log and after.entry.previous == before.entry.number
    opinfo = config_for(after.path, mesa=mesa).opinfo if is_one_pass else None
    if opinfo is None:
        return {}, []
    from nirls.mesa_rules import MesaRules, rules_by_row  # most diffs have no table

    rules = MesaRules.of(opinfo)
    by_row = rules_by_row(rules, after.log, after.entry)
    if not (rules and by_row):
        return {}, []
    notes = {row: "  // " + ", then ".join(f"rule {each.index}" for each in by_row[row]) for row in by_row}
    fired = sorted({each for listed in by_row.values() for each in listed}, key=lambda each: each.index or 0)
    return notes, ["", *(one_line(rules.describe(each)) for each in fired)]


def _warn_of_other_shader(before: Side, after: Side) -> None:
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
