"""Turns a difference into what a person needs: inputs that replay it, and where the two runs first part."""

from contextlib import suppress

from nirls_ir.run.control_flow import Poll
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import CannotRun, Executed, Execution
from nirls_ir.run.places import spell
from nirls_ir.run.report import INVOCATION, BadSetting, inputs_read, run_shader
from nirls_ir.run.terms import Term, cone, place_of
from nirls_ir.run.values import ConcreteValue, Reader
from nirls_ir.verify.effects import Pair
from nirls_ir.verify.verdict import Counterexample, Mismatch

_FEW_SETTINGS = 8
_REPLAYED_STEPS = 100_000


def counterexample(
    before: Execution, after: Execution, pair: Pair, evaluation: Evaluation, lane: int, poll: Poll
) -> Counterexample:
    reader, effect = Reader(evaluation, lane), pair.effect
    seed = int(evaluation.inputs.seeds[lane])
    return Counterexample(
        seed,
        _settings(
            (before, after),
            reader,
            [pair.before, pair.after, pair.when, *(part for part in effect.key if isinstance(part, Term))],
            seed,
            poll,
        ),
        spell(evaluation.key_at(effect.region.name + effect.key, lane)),
        reader.effect(before, effect),
        reader.effect(after, effect),
        _first_mismatch(before, after, pair, reader),
    )


def endless_example(
    before: Execution, after: Execution, evaluation: Evaluation, lane: int, poll: Poll
) -> Counterexample:
    reader, seed = Reader(evaluation, lane), int(evaluation.inputs.seeds[lane])
    loop = ConcreteValue("loop", after.overrun_row, 1, ("still running",), (None,))
    return Counterexample(
        seed,
        _settings((before, after), reader, [before.overrun, after.overrun], seed, poll),
        "loop",
        None,
        loop,
        None,
    )


def _settings(
    runs: tuple[Execution, ...], reader: Reader, roots: list[Term], seed: int, poll: Poll
) -> dict[str, str]:
    """The inputs that matter. If they are many, only those that the seed does not give each shader anyway."""
    inputs, relevant = reader.evaluation.inputs, set(cone(roots))
    if not (runs[0].layout.io or runs[0].layout.binds_resources):  # a set texture ignores its coordinates
        relevant = {term for term in relevant if term.op != "field"}
    if any(run.invocations > 1 for run in runs):  # a setting would make all invocations alike
        steered = {term for term, override in inputs.overrides.items() if override.where.any()}
        relevant = {
            term
            for term in relevant
            if (place := place_of(term)) and (not place.port.is_varying or term in steered)
        }
    general = {INVOCATION: str(invocation)} if (invocation := inputs.invocations[reader.lane]) else {}
    general |= dict.fromkeys(sorted(runs[0].layout.assumptions), "true")
    wanted = [inputs_read(run, reader, relevant) for run in runs]
    if len(everything := wanted[1] | wanted[0]) <= _FEW_SETTINGS:
        return general | everything
    needed: dict[str, str] = {}
    for run, own in zip(runs, wanted, strict=True):
        drawn = {}
        with suppress(CannotRun, BadSetting):
            drawn = run_shader(
                run.shader.parsed, run.shader.opinfo, seed, general, _REPLAYED_STEPS, poll
            ).inputs
        needed |= {name: text for name, text in own.items() if drawn.get(name) != text}
    return general | needed


def _first_mismatch(before: Execution, after: Execution, pair: Pair, reader: Reader) -> Mismatch | None:
    """Walk back from the effect for as long as both shaders do the same with operands that differ."""
    old_makers, new_makers = _makers(before, reader), _makers(after, reader)
    old, new, found = pair.before, pair.after, None
    while True:
        makers = old_makers.get(old), new_makers.get(new)
        if found and old in new_makers and new in old_makers:  # both have both, so one took the wrong operand
            break
        if makers[1] or (makers[0] and not found):
            found = makers
        if old.op != new.op or len(old.args) != len(new.args):
            break
        if old.op == "select" and (holds := reader.holds(old.args[0])) == reader.holds(new.args[0]):
            old, new = old.args[2 - holds], new.args[2 - holds]
            continue
        ours, theirs = ([reader.channel(arg) for arg in term.args] for term in (old, new))
        differing = [
            [arg for arg, value in zip(term.args, values, strict=True) if value not in others]
            for term, values, others in ((old, ours, theirs), (new, theirs, ours))
        ]
        if not all(differing):
            break
        old, new = differing[0][0], differing[1][0]
    return found and Mismatch(*(maker and reader.value(maker) for maker in found))


def _makers(run: Execution, reader: Reader) -> dict[Term, Executed]:
    """The first instruction that gave each term in this run."""
    return {
        term: (instr, guard, result)
        for instr, guard, result in reversed(run.trace)
        if reader.holds(guard)
        for term in result
    }
