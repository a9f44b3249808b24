"""Runs a shader once, for a person: every value, every input that was read, and the effects."""

from collections import ChainMap, Counter
from collections.abc import Collection, Container, Iterator, Mapping
from enum import Enum
from functools import cache
from typing import NamedTuple

from nirls_ir.model.control_flow import Loop
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Alu
from nirls_ir.model.reader import read_shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.run.control_flow import Poll, execute
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import DISCARD, CannotRun, Execution, terms_for
from nirls_ir.run.induction import outlasts
from nirls_ir.run.inputs import SUBGROUP, Inputs
from nirls_ir.run.layout import ASSUMPTIONS, Layout
from nirls_ir.run.lowered_inputs import slot_settings
from nirls_ir.run.memory import Role
from nirls_ir.run.numbers import parse_number, spell_setting
from nirls_ir.run.places import spell
from nirls_ir.run.terms import Term
from nirls_ir.run.values import ConcreteValue, Missing, Reader, kind_of
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.driver import validate

__all__ = ["DEFAULT_STEP_LIMIT", "BadSetting", "CannotRun", "ConcreteValue", "Ending", "Report", "run_shader"]

DEFAULT_STEP_LIMIT = 1_000_000
INVOCATION = "invocation"
"""A setting that is not a place, as the assumptions of a layout are not."""

_ROUNDS_BEFORE_LOOKING_AHEAD = 256
_STEPS_WORTH_SAVING = 50_000


class BadSetting(ValueError):
    """A setting names nothing in the shader, or gives no fitting numbers. The message says which."""


class Ending(Enum):
    FINISHED = "finished"
    DISCARDED = "discarded"
    STEP_LIMIT = "step-limit"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"


class Report(NamedTuple):
    values: list[ConcreteValue]
    """One for each line that ran and has a result, in the order of the text."""
    entry_rows: range
    """The rows of the entry point. Other functions reuse its names."""
    inputs: dict[str, str]
    """What was read from outside, in the form that `settings` takes."""
    effects: list[ConcreteValue]
    """One channel each, named by its location."""
    ending: Ending
    reason: str
    """Why it ended early, at `last_row`."""
    last_row: int
    unmodelled: dict[int, str]
    """Why the results of some rows are unknown or made up."""
    unused_settings: list[str]
    """Locations that were set but never read: misspelt, or on a path that was not taken."""
    errors: int
    """How many errors the validator finds in the shader."""


class _Stop(Exception):
    def __init__(self, ending: Ending, reason: str) -> None:
        self.ending, self.reason = ending, reason


class _FollowSubgroup:
    """Follows the paths that some invocation of the subgroup takes."""

    def __init__(self, run: Execution, reader: Reader, step_limit: int, pinned: Collection[Def]) -> None:
        self._run, self._reader, self._step_limit, self._pinned = run, reader, step_limit, pinned
        self._looked_ahead: set[Loop] = set()

    def settled(self, condition: Term) -> Term:
        evaluation = self._reader.evaluation
        if condition.value is not None or not isinstance(bit := self._reader.channel(condition), int):
            return condition
        bits, undefined = evaluation.values[condition]
        return self._run.terms.const(bit, 1) if undefined is None and (bits == bit).all() else condition

    def is_reached(self, guard: Term) -> bool:
        if guard.value is not None:
            return bool(guard.value)
        if isinstance(missing := self._reader.channel(guard), Missing) and self._reader.holds(
            self._run.active
        ):
            raise _Stop(Ending(missing.value), f"the condition is {missing.value}")
        return bool(self._reader.evaluation.bits(guard).any())

    def goes_on(self, guard: Term, entered: Term, rounds: int, loop: Loop | None = None) -> bool:
        evaluation, steps_left = self._reader.evaluation, self._step_limit - self._run.steps
        if steps_left <= 0 or not (guard.value or evaluation.bits(guard).any()):
            return False
        is_long = rounds == _ROUNDS_BEFORE_LOOKING_AHEAD and steps_left > _STEPS_WORTH_SAVING
        if not (loop and is_long) or loop in self._looked_ahead:
            return True
        self._looked_ahead.add(loop)  # an inner loop would pay for it again and again
        return not outlasts(self._run, evaluation, loop, self._pinned, steps_left)


def run_shader(
    shader: ParsedShader,
    opinfo: OpInfo | None = None,
    seed: int = 0,
    settings: Mapping[str, str] | None = None,
    step_limit: int = DEFAULT_STEP_LIMIT,
    poll: Poll = lambda: None,
) -> Report:
    """`settings` maps a value (`%3`), a variable or a location (`in.VAR0.x`) to its numbers (`1.0,2.0`).

    Raises CannotRun or BadSetting.
    """
    ir, settings = read_shader(shader, opinfo), dict(settings or {})
    if ir.entrypoint is None:
        raise CannotRun("it has no function with a body")
    pinned = set(_pinned_defs(ir.entrypoint.defs, settings))
    invocation = _invocation(settings.pop(INVOCATION, "0"))
    assumed = (name for name in ASSUMPTIONS if parse_number(settings.pop(name, "0").split(",")[0], "int"))
    layout = Layout(assumptions=frozenset(assumed))
    run = Execution(ir, terms_for(ir), layout, settings)
    slots = {name: slot_settings(ir, name, settings[name]) for name in sorted(settings, reverse=True)}
    inputs = Inputs.seeded([seed], SUBGROUP, ChainMap(settings, *slots.values()))
    reader = Reader(Evaluation(inputs, poll), invocation)
    try:
        execute(run, poll, _FollowSubgroup(run, reader, step_limit, pinned), pinned)
        ending, reason = Ending.DISCARDED if reader.holds(run.flag(DISCARD)) else Ending.FINISHED, ""
        if reader.holds(run.overrun):
            run.row, ending, reason = (
                run.overrun_row,
                Ending.STEP_LIMIT,
                _why_overrun(run, reader, step_limit),
            )
    except _Stop as stop:
        ending, reason = stop.ending, stop.reason
    values, read = _values(run, reader), inputs_read(run, reader)
    ran = {value.row for value in values}
    return Report(
        values,
        ir.entrypoint.rows,
        read,
        list(_effects(run, reader)),
        ending,
        reason,
        run.row,
        {row: why for row, why in run.unmodelled.items() if row in ran},
        [name for name in settings if inputs.used_settings.isdisjoint((name, *slots[name]))],
        len(validate(shader, opinfo).errors),
    )


def _why_overrun(run: Execution, reader: Reader, step_limit: int) -> str:
    if reader.holds(run.endless):
        return "the loop never ends"
    return (
        f"it {'would still be' if run.steps < step_limit else 'is still'} running after {step_limit:,} steps"
    )


def _invocation(text: str) -> int:
    if text.strip() not in map(str, range(SUBGROUP)):
        raise BadSetting(f"cannot set {INVOCATION}: it is a number from 0 to {SUBGROUP - 1}")
    return int(text)


def _pinned_defs(defs: Mapping[str, Def], settings: Mapping[str, str]) -> Iterator[Def]:
    """It checks the other settings as well."""
    for name, text in settings.items():
        words = text.strip("() ").split(",")
        try:
            for word in words:
                parse_number(word, "float")
            if not name.startswith(("%", "ssa_")):
                continue
            ssa = defs.get(name.partition(".")[0])
            if ssa is None:
                raise ValueError("the entry point has no such value")
            if ssa.parent and len(words) not in (1, count := ssa.num_components):
                raise ValueError(
                    f"it has {count} channel{'s' * (count > 1)}, but {len(words)} numbers were given"
                )
            yield ssa
        except ValueError as error:
            raise BadSetting(f"cannot set {name}: {error}") from None


def _values(run: Execution, reader: Reader) -> list[ConcreteValue]:
    holds = cache(reader.holds)
    ran = [(instr, guard, result) for instr, guard, result in run.trace if holds(guard)]
    times, last = Counter(instr.row for instr, _, _ in ran), {each[0].row: each for each in ran}
    reader.evaluation.evaluate(term for _, _, result in last.values() for term in result)
    set_terms = reader.evaluation.inputs.set_terms
    return [
        reader.value((instr, guard, result))._replace(
            times=times[instr.row], is_set=not isinstance(instr, Alu) and not set_terms.isdisjoint(result)
        )
        for instr, guard, result in map(last.__getitem__, sorted(last))
    ]


def inputs_read(run: Execution, reader: Reader, among: Container[Term] | None = None) -> dict[str, str]:
    """A texture counts only if it gave the same each time."""
    found: dict[str, set[str]] = {}
    for name, guard, term in dict.fromkeys(run.reads):
        if name and (among is None or term in among) and reader.holds(guard):
            bits = int(reader.evaluation.bits(term)[reader.lane])
            text = spell_setting(bits, term.bit_size, kind_of(term))
            found.setdefault(spell(reader.evaluation.key_at(name, reader.lane)), set()).add(text)
    return {name: min(texts) for name, texts in found.items() if len(texts) == 1}


def _effects(run: Execution, reader: Reader) -> Iterator[ConcreteValue]:
    is_discarded, seen = reader.holds(run.flag(DISCARD)), set()
    for effect in run.effects():
        role = effect.region.role
        value = None if role is Role.OUTPUT and is_discarded else reader.effect(run, effect)
        if value and value.name not in seen and not (effect.region is run.events and value.channels == (0,)):
            seen.add(value.name)
            yield value
