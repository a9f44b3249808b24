"""Finds the first pass after which a shader is invalid, or does something else."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from nirls_ir.diagnostics import Diagnostic
from nirls_ir.history.log import Entry, History, Log
from nirls_ir.history.pass_names import passes_named
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.driver import validate
from nirls_ir.verify.verdict import Verdict, no_verdict

if TYPE_CHECKING:
    from nirls_ir.verify.search import Verifier

_MIXED = "mixed with other output"
_ROUND = {"nir_opt_dce", "nir_opt_cse"}
"""Every optimisation loop has these."""


class Invalid(NamedTuple):
    dump: int
    errors: list[Diagnostic]


def first_invalid(
    log: Log,
    history: History,
    opinfo: OpInfo | None = None,
    visit: Callable[[Entry], None] = lambda entry: None,
) -> tuple[Invalid | None, dict[int, str]]:
    """Also the damage of each dump before it that could not be judged.

    Each of those dumps is visited while it is still parsed.
    """
    damaged = {}
    for entry in history.entries:
        if entry.damage:
            damaged[entry.number] = entry.damage
        elif errors := _errors(entry.dump.shader, opinfo):
            if not _is_mixed(log, entry, errors):
                return Invalid(entry.number, errors), damaged
            damaged[entry.number] = _MIXED
        visit(entry)
    return None, damaged


def _is_mixed(log: Log, entry: Entry, errors: list[Diagnostic]) -> bool:
    """Mesa prints sound lines and balanced braces, so any other is not its own."""
    if entry.dump.shader.note_rows:  # Mesa's validator says so itself
        return False
    is_garbled = any(each.code in ("syntax", "block-structure") for each in errors)
    return is_garbled or log.is_among_tears(entry)


def judge_passes(
    log: Log, history: History, opinfo: OpInfo | None = None, poll: Callable[[], None] = lambda: None
) -> Iterator[tuple[Entry, Verdict]]:
    """Each dump of a shader but its first, with the verdict on its pass. `poll` may raise, to cancel."""
    judge = pass_judge(log, opinfo, poll)
    for entry in history.entries[1:]:
        poll()
        yield entry, judge(entry)


def pass_judge(
    log: Log, opinfo: OpInfo | None = None, poll: Callable[[], None] = lambda: None, inputs: int | None = None
) -> Callable[[Entry], Verdict]:
    """It judges a dump's pass alike in any order, but fastest in the order of the shader's dumps."""
    from nirls_ir.verify.search import Verifier  # it loads NumPy

    return partial(_judged, log, Verifier(opinfo, poll, inputs))


def _judged(log: Log, verifier: "Verifier", entry: Entry) -> Verdict:
    from nirls_ir.verify.logged import LoggedPass, Step, judge

    previous = log.previous(entry)
    if previous is None:
        return no_verdict("it is the first dump of its shader")
    for each in (previous, entry):
        if each.damage:
            return no_verdict(f"dump {each.number} is {each.damage}")
        if errors := _errors(each.dump.shader, verifier.opinfo):
            return no_verdict(
                f"dump {each.number} is {_MIXED if _is_mixed(log, each, errors) else 'invalid'}"
            )

    def earlier() -> list[Step]:
        entries = log.history_of(entry).entries
        return [Step(each.pass_name, each.dump) for each in entries if each.number < entry.number]

    follows_pause = partial(_follows_pause, log, previous, entry)
    return judge(
        verifier, LoggedPass(entry.pass_name, previous.dump.shader, entry.dump.shader, follows_pause, earlier)
    )


@lru_cache(maxsize=2)  # each dump is the second of one pair, and the first of the next
def _errors(shader: ParsedShader, opinfo: OpInfo | None) -> list[Diagnostic]:
    return validate(shader, opinfo).errors


def _follows_pause(log: Log, previous: Entry, entry: Entry) -> bool:
    """The linker runs between two stages, each of which has been optimised until no pass made progress."""
    between = log.entries[previous.number - 1 : entry.number - 1]
    if any(log.history_of(each).stage != log.history_of(entry).stage for each in between):
        return True
    # The last name below a dump is that of the next dump's pass.
    return _ROUND.issubset(name for each in between for name in [*passes_named(each.dump.section)][:-1])
