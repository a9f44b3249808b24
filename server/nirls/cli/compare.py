"""`nirls compare`: where two builds part, and what got better or worse."""

import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from textwrap import indent
from typing import NamedTuple

from nirls.builds import as_json, read_build
from nirls.cli.logs import collect_cycles, describe_shader, print_table, size_of
from nirls.cli.options import add_format, add_mesa
from nirls.cli.output import inert, one_line, remark, write_json
from nirls.cli.progress import Progress
from nirls.errors import UserError
from nirls.files import STANDARD_INPUT
from nirls.parallel import ordered_map
from nirls.settings import config_for
from nirls_ir.compare.statistics import opcode_changes, totals
from nirls_ir.diagnostics import counted
from nirls_ir.history.builds import Difference, Result, compare_pair
from nirls_ir.history.pairing import Pair, Variant, pair_shaders

_OPCODES_SHOWN = 10
_COST_OF_RUNNING = 20  # how many times as long it takes to run dumps as to compare them

_Compared = list[tuple[Pair, Result]]


class _Table(NamedTuple):
    titles: Sequence[str]
    alignments: str
    rows: list[Sequence[object]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "a", metavar="A", help="the reference build: a log, an mda archive, or a folder of them"
    )
    parser.add_argument("b", metavar="B", help="the build to judge")
    words = "also verify the final dumps; if B behaves differently, name the pass where that starts"
    parser.add_argument("--behaviour", "--behavior", action="store_true", help=words)
    add_mesa(parser)
    add_format(parser, "markdown")


def run(arguments: Namespace) -> int:
    if arguments.a == arguments.b == STANDARD_INPUT:
        raise UserError("only one of the builds can come from standard input")
    opinfo = config_for(arguments.b, mesa=arguments.mesa).opinfo
    with ThreadPoolExecutor() as threads:  # reading and decompressing do not hold the interpreter's lock
        pairs = pair_shaders(*threads.map(read_build, (arguments.a, arguments.b)))
    collect_cycles()
    size = sum(size_of(b.entries) for _, b in pairs if b) * (_COST_OF_RUNNING if arguments.behaviour else 1)
    with Progress("shaders", len(pairs), size) as progress:
        results = ordered_map(
            partial(compare_pair, behaviour=arguments.behaviour, opinfo=opinfo), pairs, size, progress
        )
    compared = list(zip(pairs, results, strict=True))
    if arguments.format == "json":
        write_json([as_json(*each) for each in compared])
    else:
        (_print_text if arguments.format == "text" else _print_markdown)(compared, arguments)
    remark(_summary(compared))
    return _exit_code(compared, arguments.behaviour)


def _exit_code(compared: _Compared, behaviour: bool) -> int:
    if behaviour:
        outcomes = {result.behaviour and result.behaviour.outcome for _, result in compared}
        return 1 if "different" in outcomes else 0 if outcomes == {"no-difference-found"} else 3
    if any(result.difference or (None in pair and not result.damage) for pair, result in compared):
        return 1
    return 3 if any(result.damage for _, result in compared) else 0


def _print_text(compared: _Compared, arguments: Namespace) -> None:
    for report in _reports(compared, arguments):
        print(report, end="\n\n")
    for number, table in enumerate(_statistics(compared)):
        print(end="\n" * bool(number))
        print_table(*table)


def _print_markdown(compared: _Compared, arguments: Namespace) -> None:
    """Text from a dump is set as code, since a forge finds links and mentions even behind a backslash."""
    print(f"{_summary(compared)}.\n")
    for titles, alignments, rows in _statistics(compared):
        rules = ["---:" if each == ">" else "---" for each in alignments]
        for row in (titles, rules, *((f"`{name}`", *figures) for name, *figures in rows)):
            print(f"| {' | '.join(map(str, row))} |")
        print()
    if reports := list(_reports(compared, arguments)):
        print(f"<details><summary>{counted(len(reports), 'shader')} in detail</summary>\n")
        print(indent("\n\n".join(reports), "    "), end="\n\n</details>\n")


# ---- Each shader


def _reports(compared: _Compared, arguments: Namespace) -> Iterator[str]:
    for pair, result in compared:
        if differences := list(_differences(pair, result)):
            lines = (_title(pair, arguments), *differences, *_commands(pair, result))
            yield inert("\n  ".join(map(one_line, lines)))


def _title(pair: Pair, arguments: Namespace) -> str:
    variant = pair.b or pair.a
    assert variant
    where = "" if variant.path in (arguments.a, arguments.b) else f"{variant.path}: "
    is_one_of_many = len(variant.entries) < len(variant.history.entries)
    return (
        where + describe_shader(variant.history) + f", from dump {variant.entries[0].number}" * is_one_of_many
    )


def _differences(pair: Pair, result: Result) -> Iterator[str]:
    a, b = pair
    if a is None or b is None:
        yield f"only in {'A' if a else 'B'}" + f", but {result.damage}" * bool(result.damage)
        return
    if result.difference:
        yield f"the builds first differ at {_describe_place(a, b, result.difference)}"
    if result.damage:
        yield f"not compared to the end: {result.damage}"
    if result.difference and result.statistics:
        before, after = (each.metrics for each in result.statistics)
        changes = [
            f"{name} {before[name]} -> {after[name]}" for name in before if before[name] != after[name]
        ]
        yield ", ".join(changes) or "the final statistics are equal"
    if result.difference and (behaviour := result.behaviour):
        headline = {
            "no-difference-found": "no difference found in behaviour",
            "no-verdict": "no verdict on behaviour",
        }
        when = "since" if behaviour.outcome == "different" else "after"
        since = behaviour.since and f"B behaves differently {when} {_describe_place(a, b, behaviour.since)}"
        yield f"{since or headline[behaviour.outcome]}: {behaviour.summary}"


def _describe_place(a: Variant, b: Variant, place: Difference) -> str:
    old, new = a.entries[place.shown[0]], b.entries[place.shown[1]]
    if place.only_in:
        extra = old if place.only_in == "A" else new
        return f"{extra.title or 'a dump'}, which only {place.only_in} has here (its dump {extra.number})"
    if old.title == new.title:
        return f"{new.title or 'a dump with no name'} (dump {old.number} of A, {new.number} of B)"
    return (
        f"{old.title or 'dump'} in A (dump {old.number}) and {new.title or 'dump'} in B (dump {new.number})"
    )


def _commands(pair: Pair, result: Result) -> Iterator[str]:
    a, b = pair
    since = result.behaviour and result.behaviour.since
    places = {"the difference": result.difference, "where B goes wrong": since != result.difference and since}
    for words, place in places.items():
        if a and b and place:
            old, new = a.entries[place.shown[0]], b.entries[place.shown[1]]
            paths = shlex.join([a.path, b.path])
            yield f"to see {words}: nirls diff {paths} --since {old.number} --dump {new.number}"


# ---- All of them


def _statistics(compared: _Compared) -> Iterator[_Table]:
    pairs = [result.statistics for _, result in compared if result.statistics]
    rows: list[Sequence[object]] = [
        (
            name,
            each.a,
            each.b,
            _percent(each.a, each.b),
            _percent(each.affected_a, each.affected_b),
            each.helped,
            each.hurt,
        )
        for name, each in totals(pairs).items()
    ]
    if pairs:
        yield _Table(("final dumps", "A", "B", "change", "in affected", "helped", "HURT"), "<>>>>>>", rows)
    if opcodes := list(opcode_changes(pairs).items())[:_OPCODES_SHOWN]:
        yield _Table(
            ("opcode", "A", "B", "change"), "<>>>", [(op, a, b, f"{b - a:+}") for op, (a, b) in opcodes]
        )


def _percent(a: int, b: int) -> str:
    return "" if a == b else f"{(b - a) / a:+.2%}" if a else "from 0"


def _summary(compared: _Compared) -> str:
    shared = [result for pair, result in compared if None not in pair]
    outcomes = Counter(result.behaviour and result.behaviour.outcome for result in shared)
    counts = {
        "with a difference in behaviour": outcomes["different"],
        "with no verdict on behaviour": outcomes["no-verdict"],
        "not compared to the end": sum(bool(result.damage) for result in shared),
        "only in A": sum(pair.b is None for pair, _ in compared),
        "only in B": sum(pair.a is None for pair, _ in compared),
    }
    differing = sum(bool(result.difference) for result in shared)
    headline = f"the builds differ in {differing} of {counted(len(shared), 'shared shader')}"
    return "; ".join([headline, *(f"{count} {words}" for words, count in counts.items() if count)])
