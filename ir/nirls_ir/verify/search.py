"""The search for a difference. It is testing: finding none proves nothing."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.run.booleans import PARTLY_TRUE
from nirls_ir.run.program import CannotRun, Program
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.verify.counterexample import build_counterexample
from nirls_ir.verify.judge import Input, Judge, Trial, describe_stop
from nirls_ir.verify.steering import Steering
from nirls_ir.verify.verdict import Counterexample, Outcome, Verdict

DEFAULT_INPUTS = 64
_TRACED_SEEDS = 8
"""One for each sort of number that the world draws."""
_DISTINCT_SEED = 2
"""Its numbers seldom repeat, so an operand's bits tell which input it is."""
_STEPS_PER_INPUT = 2
"""For each instruction. Loops that take more leave room for fewer inputs, so time stays in line with size."""
_SPARE_STEPS = 30_000


def verify(
    before: ParsedShader,
    after: ParsedShader,
    opinfo: OpInfo | None = None,
    inputs: int = DEFAULT_INPUTS,
    in_log: bool = False,
) -> Verdict:
    """Look for an input on which `after` does something that `before` does not allow.

    It tries up to `inputs` seeded inputs, and as many again that are steered toward untaken branches.
    `in_log` is for `verify_logged_pass`.
    """
    if before.stage and after.stage and before.stage != after.stage:
        return Verdict(Outcome.NO_VERDICT, f"the interfaces differ: {before.stage} and {after.stage}")
    programs = []
    for side, shader in (("first", before), ("second", after)):
        try:
            programs.append(Program(shader, opinfo))
        except CannotRun as error:
            return Verdict(Outcome.NO_VERDICT, f"the {side} shader cannot be run: {error}")
    judge = Judge(programs[0], programs[1], in_log)
    tally = _Tally(judge)
    for trial in _trials(judge, inputs):
        tally.add(trial)
        if trial.difference:
            return tally.different(build_counterexample(judge, trial, trial.difference))
    return tally.conclusion()


def _trials(judge: Judge, inputs: int) -> Iterator[Trial]:
    """Seeded inputs of every sort first, then steered ones, then more seeded ones."""
    budget = _SPARE_STEPS + _STEPS_PER_INPUT * inputs * (judge.before.size + judge.after.size)
    steering = Steering(judge.before, judge.after)
    traced: deque[Trial] = deque()

    def steered() -> Iterator[Input]:
        distinct = traced[min(len(traced) - 1, _DISTINCT_SEED)]
        # The queue grows meanwhile, so a branch inside a newly reached one gets its turn.
        while traced:
            yield from steering.proposals(traced.popleft())
        yield from steering.edges(distinct)

    seeded = (Input(seed, {}) for seed in range(inputs))
    for given in chain(islice(seeded, _TRACED_SEEDS), islice(steered(), inputs)):
        traced.append(judge.try_input(given, traced=True))
        steering.observe(traced[-1])
        yield traced[-1]
        if judge.steps > budget * 2 // 3:
            break
    for given in seeded:
        if judge.steps > budget:
            break
        yield judge.try_input(given)


class _Tally:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._completed = 0
        self._rounded = 0
        self._unstable = 0
        self._doubt = ""
        self._stop = ""
        self._reached: tuple[set[int], set[int]] = set(), set()

    def add(self, trial: Trial) -> None:
        self._doubt = self._doubt or trial.doubt
        if trial.is_complete:
            self._completed += 1
            self._rounded += trial.is_rounded
            self._unstable += trial.is_unstable
            self._reached[0].update(trial.before.blocks)
            self._reached[1].update(trial.after.blocks)
        elif not self._stop:
            self._stop = describe_stop(trial.before, "first")

    def different(self, example: Counterexample) -> Verdict:
        old, new = (side.text if side else "left alone" for side in (example.before, example.after))
        summary = f"{example.location} is {old} before and {new} after"
        if (example.location,) == PARTLY_TRUE:
            summary = "the second shader tests a boolean that was widened without sign extension"
        return self._verdict(Outcome.DIFFERENT, summary)._replace(counterexample=example)

    def conclusion(self) -> Verdict:
        if self._doubt or not self._completed:
            return self._verdict(Outcome.NO_VERDICT, self._reason())
        if 2 * self._unstable > self._completed:
            reason = "the results differ on most inputs, but rounding or a NaN could account for it each time"
            return self._verdict(Outcome.NO_VERDICT, reason)
        verdict = self._verdict(Outcome.NO_DIFFERENCE, "")
        summary = f"{verdict.inputs} inputs reached {verdict.blocks_reached} of {verdict.blocks} blocks"
        summary += f" ({100 * verdict.blocks_reached // verdict.blocks}%)"
        if self._rounded:
            summary += (
                f"; on {self._rounded} the results differ only by rounding or other freedom that NIR allows"
            )
        return verdict._replace(summary=summary)

    def _reason(self) -> str:
        judge = self._judge
        if not self._doubt:
            return f"no input ran to the end; on the first, {self._stop}"
        if judge.interfaces.ports:
            return judge.interfaces.description
        for side, program in (("first", judge.before), ("second", judge.after)):
            for row, why in program.unmodelled.items() if "unknown" in self._doubt else ():
                return f"{self._doubt}; {why} (line {row + 1} of the {side} dump)"
        return self._doubt

    def _verdict(self, outcome: Outcome, summary: str) -> Verdict:
        reached = total = 0
        for program, rows in zip((self._judge.before, self._judge.after), self._reached, strict=True):
            # The end block holds nothing, and a discard never gets there.
            blocks = [
                block for routine in program.routines.values() for block in routine.function.blocks[:-1]
            ]
            total += len(blocks)
            reached += sum(block.rows.start in rows for block in blocks)
        return Verdict(outcome, summary, self._completed, reached, total, self._rounded)
