"""`nirls blame`: for each shader in a log, the pass that broke it or brought something in."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from nirls.analysis import Analysis
from nirls.cli.logs import add_log, add_shader, describe_shader, pick_histories, read_log
from nirls.cli.options import add_format, add_mesa, add_target
from nirls.cli.output import inert, one_line, remark, write_json
from nirls.cli.progress import Progress
from nirls.config import Config
from nirls.errors import UserError
from nirls.mesa_rules import MesaRules, guilty_rules, rule_as_json
from nirls.parallel import largest_first_map
from nirls.rules import RULES
from nirls.settings import config_for
from nirls.spelling import no_such
from nirls_ir.diagnostics import counted
from nirls_ir.history.blame import first_invalid, judge_passes
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.history.origins import Selector, brought_in_by, rows_with_op
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.driver import opinfo_for, validate
from nirls_ir.verify.verdict import Counterexample, Verdict
from nirls_passes.algebraic.table import ListedRule
from nirls_passes.checks import ADVICE, check_target
from nirls_passes.checks import RULES as TARGET_RULES

_COST_OF_FOLLOWING = 20
"""How many times as long it takes to run or compare dumps as to validate them."""


class _Accusation(NamedTuple):
    dump: int
    kind: str  # invalid, behaviour, code or op
    message: str
    row: int | None  # in the dump
    example: Counterexample | None = None
    rules: list[ListedRule] | None = None  # if the pass is algebraic and a table has its rules


class _Report(NamedTuple):
    """On one shader."""

    accusations: list[_Accusation]
    verdicts: tuple[tuple[int, Verdict], ...] = ()  # by the number of the dump
    damaged: tuple[str, ...] = ()  # such as "dump 3 is torn"


def add_arguments(parser: ArgumentParser) -> None:
    add_log(parser)
    question = parser.add_mutually_exclusive_group()
    words = "also run each dump, and name the first pass that changes what the shader does"
    question.add_argument("--behaviour", "--behavior", action="store_true", help=words)
    words = "instead, name the pass that brought in what this rule still finds in the last dump"
    question.add_argument("--code", metavar="RULE", help=words)
    words = "instead, name the pass that brought in this opcode or intrinsic, if the last dump still has it"
    question.add_argument("--op", metavar="NAME", help=words)
    add_shader(parser, "look at this shader only")
    add_target(parser, "the target whose rules --code applies")
    add_mesa(parser)
    add_format(parser)


def run(arguments: Namespace) -> int:
    config = config_for(arguments.log, arguments.target, arguments.mesa)
    if arguments.code is not None and arguments.code not in RULES:
        raise UserError(no_such("rule", arguments.code, RULES))
    log = read_log(arguments.log)
    histories = pick_histories(log, arguments.shader, arguments.log)
    cost = _COST_OF_FOLLOWING if arguments.behaviour or arguments.code or arguments.op else 1
    sizes = [cost * sum(len(entry.dump.section.text) for entry in each.entries) for each in histories]
    with Progress("shaders", len(histories)) as progress:
        reports = largest_first_map(_inquiry(log, config, arguments), histories, sizes, progress)
    mesa = MesaRules.of(config.opinfo)
    accusations = [
        each._replace(rules=guilty_rules(mesa, log, log.entries[each.dump - 1], each.row))
        for report in reports
        for each in report.accusations
    ]
    if arguments.format == "json":
        write_json([_as_json(log, each) for each in accusations])
    elif accusations:
        print(
            inert(
                "\n\n".join(
                    "\n".join(map(one_line, _as_text(log, each, mesa, arguments))) for each in accusations
                )
            )
        )
    sys.stdout.flush()
    for words in _summary(log, histories, reports, arguments):
        remark(words)
    verdicts = [verdict for report in reports for _, verdict in report.verdicts]
    judged_nothing = arguments.behaviour and all(each.status == "unjudged" for each in verdicts)
    return 1 if accusations else 3 if judged_nothing or any(report.damaged for report in reports) else 0


# ---- The questions


def _inquiry(log: Log, config: Config, arguments: Namespace) -> Callable[[History], _Report]:
    if arguments.op is not None:
        op = arguments.op.removeprefix("@")
        return lambda history: _origin(log, history, "op", op, partial(rows_with_op, op))
    if arguments.code is not None:
        analysis, code = Analysis(log.document, config), arguments.code
        return lambda history: _origin(log, history, "code", code, _flagged_by(code, analysis, history))
    return partial(_faults, log, config, arguments.behaviour)


def _faults(log: Log, config: Config, behaviour: bool, history: History) -> _Report:
    judged = judge_passes(log, history, config.opinfo)
    accusations: list[_Accusation] = []
    verdicts: list[tuple[int, Verdict]] = []

    def judge(entry: Entry) -> None:
        if behaviour and (previous := log.previous(entry)) and not accusations:
            _, verdict = next(judged)
            if previous.dump.section is not entry.dump.section:
                previous.dump.section.release()
            verdicts.append((entry.number, verdict))
            if example := verdict.counterexample:
                culprit = (example.first_mismatch and example.first_mismatch.after) or example.after
                accusations.append(
                    _Accusation(
                        entry.number, "behaviour", verdict.summary, culprit.row if culprit else None, example
                    )
                )

    invalid, damaged = first_invalid(log, history, config.opinfo, judge)
    valid = [entry for entry in history.entries if invalid is None or entry.number < invalid.dump]
    if invalid:
        first, *others = invalid.errors
        more = f", and {counted(len(others), 'more error')}" if others else ""
        message = f"{first.message} [{first.code}]{more}"
        if valid and (damage := damaged.get(valid[-1].number)):
            message += f"; dump {valid[-1].number} is {damage}, so the fault may be older"
        accusations.append(_Accusation(invalid.dump, "invalid", message, first.place.row))
    return _Report(
        accusations, tuple(verdicts), tuple(f"dump {number} is {why}" for number, why in damaged.items())
    )


def _origin(log: Log, history: History, question: str, name: str, select: Selector) -> _Report:
    last = next((each for each in reversed(history.entries) if not each.damage), history.entries[0])
    origins = brought_in_by(log, last, select)
    if not origins:
        return _Report([])
    oldest, *later = origins
    since = "is there from the shader's first dump" if oldest.is_first else "comes in here"
    message = f"`{name}` {since}, and the last dump ({last.number}) has {len(select(last.dump.shader))}"
    if later:
        message += f"; more come from {', '.join(_describe_pass(each.entry) for each in later)}"
    return _Report([_Accusation(oldest.entry.number, question, message, oldest.row)])


def _flagged_by(code: str, analysis: Analysis, history: History) -> Selector:
    target, _ = analysis.target(history.entries[-1].dump)
    if target is None and code in TARGET_RULES.keys() - ADVICE:
        raise UserError(f"what `{code}` finds depends on the back end; name one with --target")

    def select(shader: ParsedShader) -> set[int]:
        opinfo = opinfo_for(shader, analysis.config.opinfo)
        diagnostics = (
            check_target(shader, opinfo, target)
            if code in TARGET_RULES
            else validate(shader, opinfo).diagnostics
        )
        return {diagnostic.place.row for diagnostic in diagnostics if diagnostic.code == code}

    return select


# ---- The answers


def _describe_pass(entry: Entry) -> str:
    unnamed = f'a pass before "{entry.title}"' if entry.title else "a pass with no name"
    return f"{entry.pass_name or unnamed} (dump {entry.number})"


def _as_json(log: Log, accusation: _Accusation) -> dict[str, object]:
    entry, example = log.entries[accusation.dump - 1], accusation.example
    return {
        "shader": entry.shader_number,
        "dump": entry.number,
        "pass": entry.pass_name,
        "kind": accusation.kind,
        "message": accusation.message + (f"; replay with {shlex.join(example.options)}" if example else ""),
    } | ({} if accusation.rules is None else {"rules": list(map(rule_as_json, accusation.rules))})


def _as_text(
    log: Log, accusation: _Accusation, rules: MesaRules | None, arguments: Namespace
) -> Iterator[str]:
    entry, path = log.entries[accusation.dump - 1], shlex.quote(arguments.log)
    headlines = {"invalid": "is invalid after", "behaviour": "behaves differently after"}
    verb = headlines.get(accusation.kind, f"has had `{arguments.code or arguments.op}` since")
    yield f"{describe_shader(log.history_of(entry))} {verb} {_describe_pass(entry)}"
    yield f"  {accusation.message}"
    if accusation.row is not None:
        code = " ".join(entry.dump.shader.lines[accusation.row].text.split())
        yield f"  {arguments.log}:{entry.dump.row + accusation.row + 1}: {code}"
    if rules and accusation.rules is not None:
        yield from (f"  {rules.describe(each)}" for each in accusation.rules)
        if not accusation.rules:
            yield "  no rule of the table makes this change; is it from the checkout that printed the log?"
    mesa = f" --mesa {shlex.quote(arguments.mesa)}" if arguments.mesa else ""
    if entry.previous:
        table = mesa if accusation.rules else ""
        yield f"  to see the change: nirls diff {path} --dump {entry.number}{table}"
    if accusation.example:
        inputs = shlex.join(accusation.example.options)
        for when, number in (("before", entry.previous), ("after", entry.number)):
            yield f"  to run it {when}: nirls run {path} --dump {number}{mesa} {inputs}"


def _summary(
    log: Log, histories: Sequence[History], reports: list[_Report], arguments: Namespace
) -> Iterator[str]:
    accused, shaders = sum(bool(report.accusations) for report in reports), counted(len(reports), "shader")
    if wanted := arguments.code or arguments.op:
        yield f"`{wanted}` is in the last dump of {accused} of {shaders}"
        return
    yield f"a pass broke {accused} of {shaders}" if accused else f"no pass is accused in {shaders}"
    if arguments.behaviour:
        yield from _tally(log, [each for report in reports for each in report.verdicts])
        firsts = dict.fromkeys(filter(None, (each.entries[0].pass_name for each in histories)))
        if firsts and not accused:
            yield f"not judged, for lack of an earlier dump of the shader: {', '.join(firsts)}"
    if damaged := [words for report in reports for words in report.damaged]:
        more = f", and {len(damaged) - 3} more" if len(damaged) > 3 else ""
        yield f"not judged: {', '.join(damaged[:3])}{more}"
    if log.entries[-1].is_cut_off:
        advice = "under `stdbuf -oL`, a crash loses no output"
        yield f"the log stops in the middle of dump {len(log.entries)}; {advice}"
    elif not accused and (unfinished := log.passes_at_end()):
        yield f"if the program crashed: the last pass that it began is {unfinished[-1]}"


def _tally(log: Log, verdicts: list[tuple[int, Verdict]]) -> Iterator[str]:
    counts = Counter(verdict.status for _, verdict in verdicts)
    yield "passes: " + ", ".join(
        f"{counts[status]} {status}" for status in ("wrong", "proved", "tested", "unjudged")
    )
    unjudged = [(number, verdict) for number, verdict in verdicts if verdict.status == "unjudged"]
    for number, verdict in sorted(unjudged, key=lambda each: (not each[1].is_suspect, each[0])):
        heading = "unjudged, and a value changed" if verdict.is_suspect else "unjudged"
        yield f"{heading}: {_describe_pass(log.entries[number - 1])}: {verdict.summary}"
