"""Finds the first pass after which a shader is invalid, or does something else."""

from collections import Counter
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from nirls_ir.diagnostics import Diagnostic
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.validate.driver import validate
from nirls_ir.verify import verdict as verdicts
from nirls_ir.verify.logged import verify_logged_pass


class Invalid(NamedTuple):
    dump: int
    errors: list[Diagnostic]


class Behaviour(NamedTuple):
    """The verdicts on a shader's passes, up to the first that it accuses."""

    tally: Counter[verdicts.Outcome]
    accused: tuple[int, verdicts.Verdict] | None  # with the number of the dump


def first_invalid(
    log: Log, history: History, opinfo: OpInfo | None = None
) -> tuple[Invalid | None, dict[int, str]]:
    """Also the damage of each dump before it that could not be judged."""
    damaged = {}
    for entry in history.entries:
        if entry.damage:
            damaged[entry.number] = entry.damage
        elif errors := validate(entry.dump.shader, opinfo).errors:
            if not _is_mixed(log, entry, errors):
                return Invalid(entry.number, errors), damaged
            damaged[entry.number] = "mixed with other output"
    return None, damaged


def _is_mixed(log: Log, entry: Entry, errors: list[Diagnostic]) -> bool:
    """Mesa prints sound lines and balanced braces, and the rest of an interrupted dump lands in the next."""
    if entry.dump.shader.note_rows:  # Mesa's validator says so itself
        return False
    above = log.entry(entry.number - 1)
    is_garbled = any(each.code in ("syntax", "block-structure") for each in errors)
    return is_garbled or bool(above and above.damage)


def first_different(entries: list[Entry], damaged: Container[int], opinfo: OpInfo | None = None) -> Behaviour:
    """Among consecutive, valid dumps of one shader."""
    tally: Counter[verdicts.Outcome] = Counter()
    for before, after in pairwise(entries):
        if before.number in damaged or after.number in damaged:
            tally[verdicts.Outcome.NO_VERDICT] += 1
            continue
        if before.dump.shader.lines.texts == after.dump.shader.lines.texts:  # some passes print even if idle
            tally[verdicts.Outcome.NO_DIFFERENCE] += 1
            continue
        is_adjacent = after.number == before.number + 1
        verdict = verify_logged_pass(
            before.dump.shader, after.dump.shader, after.pass_name, is_adjacent, opinfo
        )
        tally[verdict.outcome] += 1
        if verdict.counterexample:
            return Behaviour(tally, (after.number, verdict))
    return Behaviour(tally, None)
