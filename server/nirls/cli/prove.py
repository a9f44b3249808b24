"""`nirls prove`: whether algebraic rules are right."""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from nirls.cli.formats import proofs
from nirls.cli.options import add_format, add_mesa
from nirls.cli.progress import Progress
from nirls.errors import UserError
from nirls.files import read_file
from nirls.parallel import SMALLEST_SHARE, ordered_map
from nirls.proving import Proof, Prover, Question, questions_about, questions_in_python
from nirls.settings import config_for
from nirls.spelling import no_such
from nirls_ir.opinfo.lookup import OpInfo, for_dialect, pinned
from nirls_ir.opinfo.table import Table
from nirls_passes.algebraic.bit_sizes import BitSizes
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.table import ListedRule, rules_of

_RULES_IN_A_SHARE = 8


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "path",
        nargs="?",
        metavar="FILE",
        help="a table from `nirls import-mesa`, or a Python file of rules, which is parsed and never run",
    )
    what.add_argument(
        "--rule",
        action="append",
        metavar="TEXT",
        help="a rule such as \"(('fneg', a), ('fmul', a, -1.0))\"; may be repeated",
    )
    parser.add_argument(
        "--pass", dest="passes", action="append", metavar="NAME", help="only this pass's rules"
    )
    parser.add_argument("--all", action="store_true", help="also list proved, tested and XFAIL rules")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor store earlier verdicts")
    add_mesa(parser)
    add_format(parser, "junit", "sarif")


def run(arguments: Namespace) -> int:
    gc.enable()  # a long run, in which each solver holds megabytes
    rules: Sequence[Question | Proof]
    if arguments.rule:
        opinfo = _opinfo(None, arguments.mesa)
        rules = [Question(_checked(text, opinfo)) for text in arguments.rule]
    else:
        opinfo, rules = _read(arguments.path, arguments.mesa)
    if arguments.passes:
        known = {rule.listed.pass_name for rule in rules if rule.listed.pass_name}
        for name in set(arguments.passes) - known:
            raise UserError(no_such("pass", name, known))
        rules = [rule for rule in rules if rule.listed.pass_name in arguments.passes]
    found = _prove(rules, Prover(opinfo, uses_cache=not (arguments.no_cache or arguments.rule)))
    proofs.write(found, arguments.format, lists_all=arguments.all or bool(arguments.rule))
    if any(proof.is_failure for proof in found):
        return 1
    if any(proof.verdict.is_malformed for proof in found):
        return 2
    return 3 if all(proof.verdict.outcome == "unknown" for proof in found) else 0


def _opinfo(path: str | None, mesa: str | None) -> OpInfo:
    return config_for(path, mesa=mesa).opinfo or for_dialect(False)


def _checked(text: str, opinfo: OpInfo) -> ListedRule:
    listed = ListedRule(text)
    try:
        BitSizes(listed.rule.search, listed.rule.replace, opinfo)
    except RuleError as error:
        raise UserError(f"cannot read the rule: {error}") from None
    return listed


def _read(path: str, mesa: str | None) -> tuple[OpInfo, Sequence[Question | Proof]]:
    text = read_file(path).text
    if text.lstrip().startswith("{"):
        return _read_table(path, text)
    try:
        rules = [rule for _, rule in questions_in_python(text, path)]
    except SyntaxError as error:
        place = f"{path}:{error.lineno}" if error.lineno else path
        raise UserError(f"{place}: neither a table nor Python: {error.msg}") from None
    if not rules:
        raise UserError(f"{path} holds no list of rules")
    return _opinfo(path, mesa), rules


def _read_table(path: str, text: str) -> tuple[OpInfo, list[Question]]:
    try:
        table = Table.from_json(path, text)
        questions = [question for rules in rules_of(table).values() for question in questions_about(rules)]
    except (RuleError, ValueError) as error:
        raise UserError(str(error)) from None
    if not questions:
        raise UserError(f"{path} holds no rules; make it again with `nirls import-mesa`")
    return pinned(table), questions


def _prove(rules: Sequence[Question | Proof], prover: Prover) -> list[Proof]:
    known = [rule if isinstance(rule, Proof) else prover.recall(rule) for rule in rules]
    new = [
        rule for rule, proof in zip(rules, known, strict=True) if proof is None and isinstance(rule, Question)
    ]
    size = len(new) * SMALLEST_SHARE // _RULES_IN_A_SHARE
    with Progress("proving rules", len(new), size) as progress:
        verdicts = ordered_map(prover.verdict, new, size, progress)
    judged = map(Proof.of, new, verdicts)
    return [proof or next(judged) for proof in known]
