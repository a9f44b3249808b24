"""`nirls why`: the algebraic rules behind what a pass did."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from nirls.cli.logs import add_log, add_shader, pick_entry, pick_histories, read_log, size_of
from nirls.cli.options import add_dump, add_format, add_mesa
from nirls.cli.output import inert, one_line, remark, write_json
from nirls.cli.progress import Progress
from nirls.errors import UserError
from nirls.mesa_rules import MesaRules, rule_as_json
from nirls.parallel import ordered_map
from nirls.settings import config_for
from nirls.spelling import no_such
from nirls_ir.diagnostics import counted
from nirls_ir.history.log import Entry, Log
from nirls_passes.algebraic.replay import Explanation, Fired, twins
from nirls_passes.algebraic.table import ListedRule

_COST_OF_REPLAYING = 50  # times that of validating a dump
_MOST_PLACES = 3


def add_arguments(parser: ArgumentParser) -> None:
    add_log(parser)
    add_dump(parser)
    add_shader(parser, "without --dump, take the algebraic passes of this shader only")
    words = "this pass's rules; with --dump, for a pass that the log knows by a wrapper's name"
    parser.add_argument("--pass", dest="pass_name", metavar="NAME", help=words)
    parser.add_argument(
        "--all", action="store_true", help=f"list all places of a rule, not just {_MOST_PLACES}"
    )
    add_mesa(parser)
    add_format(parser)


def run(arguments: Namespace) -> int:
    rules = MesaRules.required(config_for(arguments.log, mesa=arguments.mesa).opinfo)
    if arguments.pass_name not in (None, *rules.passes):
        raise UserError(no_such("algebraic pass", arguments.pass_name, rules.passes))
    log = read_log(arguments.log)
    entries = _entries(log, rules, arguments)

    def explain(entry: Entry) -> Explanation | str:
        try:
            return rules.explain(log, entry, arguments.pass_name or entry.pass_name or "")
        except UserError as error:
            if arguments.dump is not None:
                raise
            return str(error)

    with Progress("replaying passes", len(entries)) as progress:
        found = ordered_map(explain, entries, size_of(entries) * _COST_OF_REPLAYING, progress)
    explained = [
        (entry, each) for entry, each in zip(entries, found, strict=True) if not isinstance(each, str)
    ]
    if arguments.format == "json":
        write_json([row for entry, each in explained for row in _as_json(log, entry, each)])
    elif explained:
        texts = (map(one_line, _as_text(log, *each, rules, arguments)) for each in explained)
        print(inert("\n\n".join(map("\n".join, texts))))
    doubts = [each for each in found if isinstance(each, str)] + [
        f"dump {entry.number}: no rule explains about {counted(each.unexplained, 'instruction')}; "
        "is the table from the checkout that printed the log?"
        for entry, each in explained
        if each.unexplained
    ]
    for doubt in doubts:
        remark(doubt)
    return 3 if doubts and not any(each.fired for _, each in explained) else 0


def _entries(log: Log, rules: MesaRules, arguments: Namespace) -> list[Entry]:
    if arguments.dump is not None:
        entry = pick_entry(log, arguments.dump, arguments.log)
        if not arguments.pass_name and entry.pass_name not in rules.passes:
            raise UserError(
                f"dump {entry.number} follows {entry.pass_name or 'no named pass'}, "
                "which is no algebraic pass of this table; if it calls one, name that with --pass"
            )
        return [entry]
    names = [arguments.pass_name] if arguments.pass_name else rules.passes
    histories = pick_histories(log, arguments.shader, arguments.log)
    entries = [each for history in histories for each in history.entries[1:] if each.pass_name in names]
    if not entries:
        raise UserError(f"{arguments.log} shows no change by {arguments.pass_name or 'an algebraic pass'}")
    return entries


def _by_rule(explanation: Explanation) -> dict[ListedRule, list[Fired]]:
    """The rules in the order in which they first fired, and each one's places from the top."""
    grouped: dict[ListedRule, list[Fired]] = {}
    for fired in explanation.fired:
        grouped.setdefault(fired.listed, []).append(fired)
    return {listed: sorted(places, key=lambda each: each.row) for listed, places in grouped.items()}


def _as_json(log: Log, entry: Entry, explanation: Explanation) -> Iterator[dict[str, object]]:
    first_row = (log.previous(entry) or entry).dump.row
    for listed, places in _by_rule(explanation).items():
        yield {
            **rule_as_json(listed),
            "dump": entry.number,
            "replaced": [first_row + each.row + 1 for each in places],
            "after": list(dict.fromkeys(earlier.index for each in places for earlier in each.after)),
        }


def _as_text(
    log: Log, entry: Entry, explanation: Explanation, rules: MesaRules, arguments: Namespace
) -> Iterator[str]:
    before, grouped = (log.previous(entry) or entry).dump, _by_rule(explanation)

    def place(row: int) -> str:
        return f"{arguments.log}:{before.row + row + 1}: {' '.join(before.shader.lines[row].text.split())}"

    options = f", with {', '.join(explanation.options)}" if explanation.options else ""
    name = arguments.pass_name or entry.pass_name
    yield f"dump {entry.number}, {name}: {counted(len(grouped), 'rule')}{options}"
    for listed, places in grouped.items():
        yield f"{rules.place(listed)}: rule {listed.index} fired {counted(len(places), 'time')}"
        yield f"  {listed.rule}"
        for twin in twins(listed, rules.passes[listed.pass_name or ""]):
            yield f"  (rule {twin.index}, at line {twin.line}, does the same if {twin.rule.condition})"
        shown = places if arguments.all else places[:_MOST_PLACES]
        for _, row, earlier, differs, _ in shown:
            chain = "".join(f", after rule {each.index}" for each in earlier)
            doubt = ", but Mesa built something else" if differs else ""
            yield f"  {place(row)}{chain}{doubt}"
        if len(places) > len(shown):
            yield f"  and {len(places) - len(shown)} more"
    if rows := explanation.unexplained_rows:
        yield "no rule of the table explains what became of:"
        for row in rows if arguments.all else rows[:_MOST_PLACES]:
            yield f"  {place(row)}"
