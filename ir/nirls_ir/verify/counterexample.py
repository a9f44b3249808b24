"""Turns an input on which two shaders differ into a small one that `nirls run` replays."""

from nirls_ir.run.numbers import spell_number
from nirls_ir.run.report import effect_reading
from nirls_ir.run.world import Location, spell_location
from nirls_ir.verify.judge import Input, Judge, Trial
from nirls_ir.verify.parting import find_parting
from nirls_ir.verify.verdict import Counterexample

_MAX_SHOWN = 6
"""The seed gives the rest, however many more matter."""
_MAX_ATTEMPTS = 32


def build_counterexample(judge: Judge, found: Trial, location: Location) -> Counterexample:
    # With every number spelt out, the two shaders need not share a world.
    answers = {spell_location(place): spell_number(number) for place, number in found.world.answers.items()}
    given = _shrunk(judge, Input(found.input.seed, answers), found.input.settings, location)
    trial = judge.run_both(given, traced=True)
    old, new = trial.before.effects.get(location), trial.after.effects.get(location)
    return Counterexample(
        given.seed,
        given.settings,
        spell_location(location),
        old and effect_reading(location, old),
        new and effect_reading(location, new),
        find_parting(judge.before, judge.after, trial.before, trial.after, old.channel if old else None),
    )


def _shrunk(judge: Judge, given: Input, steered: dict[str, str], location: Location) -> Input:
    """Keep a few numbers that the effect depends on, and any that the seed alone would not give."""

    def effects(trial: Trial) -> list[object]:
        cells = (trial.before.effects.get(location), trial.after.effects.get(location))
        return [trial.is_complete, *(cell and cell.channel for cell in cells)]

    def keeps_effect(candidate: Input) -> bool:
        return effects(judge.run_both(candidate)) == expected

    expected = effects(judge.run_both(given))
    # Halve the numbers into those that the effect ignores and those that it may depend on.
    needed: dict[str, str] = {}
    groups, attempts = [list(given.settings)], 0
    while groups and attempts < _MAX_ATTEMPTS and len(needed) < _MAX_SHOWN:
        group = groups.pop()
        attempts += 1
        if keeps_effect(given.changed({name: _another(given.settings[name]) for name in group})):
            continue
        if len(group) == 1:
            needed[group[0]] = given.settings[group[0]]
        else:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return next(filter(keeps_effect, (Input(given.seed, each) for each in (needed, needed | steered))), given)


def _another(spelling: str) -> str:
    if spelling in ("true", "false"):
        return "false" if spelling == "true" else "true"
    return hex(int(spelling, 16) ^ 1) if "0x" in spelling else "0.3" if spelling != "0.3" else "0.7"
