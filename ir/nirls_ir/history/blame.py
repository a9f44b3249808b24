"""Finds the first pass after which a shader is invalid, or does something else."""

from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from nirls_ir.findings import Finding
from nirls_ir.history.log import Entry, History
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.validate.driver import validate

if TYPE_CHECKING:
    from nirls_ir.verify.verdict import Verdict


class Invalid(NamedTuple):
    dump: int
    errors: list[Finding]


class Behaviour(NamedTuple):
    """The verdicts on a shader's passes, up to the first that it accuses."""

    tally: Counter[str]  # by the value of a verdict's finding
    accused: "tuple[int, Verdict] | None"  # with the number of the dump


def first_invalid(history: History, opinfo: OpInfo | None = None) -> Invalid | None:
    for entry in history.entries:
        if errors := validate(entry.dump.shader, opinfo).errors:
            return Invalid(entry.number, errors)
    return None


def first_different(entries: list[Entry], opinfo: OpInfo | None = None) -> Behaviour:
    """Among consecutive, valid dumps of one shader."""
    from nirls_ir.verify.logged import verify_logged_pass  # the interpreter is slow to import

    tally: Counter[str] = Counter()
    for before, after in pairwise(entries):
        is_adjacent = after.number == before.number + 1
        verdict = verify_logged_pass(
            before.dump.shader, after.dump.shader, after.pass_name, is_adjacent, opinfo
        )
        tally[verdict.finding.value] += 1
        if verdict.counterexample:
            return Behaviour(tally, (after.number, verdict))
    return Behaviour(tally, None)
