"""The one judgement: whether the second of two shaders does only what the first allows."""

from collections.abc import Set

import numpy as np

from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.run.control_flow import ROUNDS_BY_DEPTH, Poll, execute
from nirls_ir.run.execution import CannotRun, Execution, terms_for
from nirls_ir.run.layout import ALIASED_BUFFERS, OVERLAPPING_BUFFERS, STRICT_WRAPPING, Layout
from nirls_ir.run.terms import Terms
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.verify.assumptions import new_assumptions
from nirls_ir.verify.comparison import broken_assumption, compare
from nirls_ir.verify.hazards import KNOWN_TO_PASSES, assumptions_for, hazards, moves_barrier
from nirls_ir.verify.initializers import stored_floats
from nirls_ir.verify.layouts import candidate_layouts
from nirls_ir.verify.matching import CanonicalTerms, matched
from nirls_ir.verify.request import Context, Request
from nirls_ir.verify.unmodelled import unmodelled_change
from nirls_ir.verify.verdict import Outcome, Verdict, no_verdict

DEFAULT_INPUTS = 256

_MOST_KEPT_TERMS = 500_000
_OWN_NAMES = Layout()


def verify(
    before: ParsedShader,
    after: ParsedShader,
    opinfo: OpInfo | None = None,
    inputs: int = DEFAULT_INPUTS,
    in_log: bool = False,
    poll: Poll = lambda: None,
) -> Verdict:
    """It tries `inputs` seeded inputs, and more that are steered. `poll` may raise, to cancel."""
    return Verifier(opinfo, poll, inputs).verify(before, after, Context(in_log))


class Verifier:
    """For a series of comparisons in which each second shader is the next first one."""

    def __init__(self, opinfo: OpInfo | None, poll: Poll, inputs: int | None = None) -> None:
        self.opinfo, self._poll, self._inputs = opinfo, poll, inputs or DEFAULT_INPUTS
        self._latest: Execution | None = None

    def verify(self, before: ParsedShader, after: ParsedShader, context: Context) -> Verdict:
        if before.stage and after.stage and before.stage != after.stage:
            return no_verdict(f"the stages differ: {before.stage} and {after.stage}")
        for side, shader in (("first", before), ("second", after)):
            if shader.is_torn or shader.is_cut_off:
                return no_verdict(f"the {side} shader is {'torn' if shader.is_torn else 'cut off'}")
        try:
            with np.errstate(all="ignore"):
                return self._verify(before, after, Request(self._inputs, context, self._poll))
        except CannotRun as error:
            return no_verdict(str(error))

    def _verify(self, before: ParsedShader, after: ParsedShader, request: Request) -> Verdict:
        first, self._latest = self._latest, None
        if first is None or first.shader.parsed is not before or first.terms.count > _MOST_KEPT_TERMS:
            shader = read_shader(before, self.opinfo)
            first = self._executed(shader, terms_for(shader, CanonicalTerms), _OWN_NAMES, "first")
        second = self._executed(read_shader(after, self.opinfo), first.terms, _OWN_NAMES, "second")
        self._latest = None if second.results else second
        verdict = self._compared(first, second, request)
        reason = verdict.outcome is Outcome.NO_DIFFERENCE and unmodelled_change(
            first, second, request.context
        )
        if request.context.in_log:
            first.shader.release()
        return no_verdict(reason) if reason else verdict

    def _compared(self, first: Execution, second: Execution, request: Request) -> Verdict:
        stricter = hazards(first, second)
        assumes_more = not request.context.may_narrow and bool(new_assumptions(first, second))
        verdict = None if stricter or assumes_more else self._matched(first, second)
        if verdict and (verdict.outcome is Outcome.NO_DIFFERENCE or not moves_barrier(first, second)):
            return verdict
        verdicts, usual = [], assumptions_for(first, second)
        for layout in candidate_layouts(first, second, request.context.in_log):
            runs = self._afresh(first.shader, second.shader, layout._replace(assumptions=usual))
            verdict = compare(*runs, request)
            if verdict.outcome is not Outcome.DIFFERENT:
                verdict = self._more_strictly(verdict, *runs, stricter | hazards(*runs), request)
            if verdict.outcome is Outcome.NO_DIFFERENCE:
                return (assumes_more and broken_assumption(*runs, request)) or verdict
            verdicts.append(verdict)
            if verdict.outcome is Outcome.NO_VERDICT:  # no other layout can lead to an accusation now
                request = request.without_accusing()
        return next((each for each in verdicts if each.outcome is Outcome.NO_VERDICT), verdicts[0])

    def _more_strictly(
        self,
        verdict: Verdict,
        first: Execution,
        second: Execution,
        stricter: frozenset[str],
        request: Request,
    ) -> Verdict:
        def compared(assumptions: Set[str], request: Request) -> Verdict:
            layout = first.layout._replace(assumptions=first.layout.assumptions | assumptions)
            return compare(*self._afresh(first.shader, second.shader, layout), request)

        if second.no_wrap:  # a flag that both have may now guard other uses
            stricter |= {STRICT_WRAPPING}
        excused = stricter & KNOWN_TO_PASSES if request.context.in_log else frozenset()
        if stricter - excused and not (strict := compared(stricter - excused, request)).is_proved:
            verdict = strict
        if (
            verdict.outcome is Outcome.NO_VERDICT
            and ALIASED_BUFFERS in stricter
            and not request.context.in_log
        ):
            shifted = compared({OVERLAPPING_BUFFERS}, request)
            verdict = shifted if shifted.outcome is Outcome.DIFFERENT else verdict
        if verdict.outcome is Outcome.NO_DIFFERENCE and excused:
            strict = compared(stricter, request.without_accusing())
            if strict.outcome is Outcome.DIFFERENT:
                reason = f"{strict.summary} under `{min(excused)}`, but the pass may know that it cannot"
                return no_verdict(reason, is_suspect=True)
        return verdict

    def _matched(self, first: Execution, second: Execution) -> Verdict | None:
        verdict = matched(first, second)
        if verdict or not first.has_rounded_initializer or second.has_rounded_initializer:
            return verdict
        layout = Layout(initializers=stored_floats(second.shader))
        verdict = matched(self._executed(first.shader, first.terms, layout, "first"), second)
        if verdict and verdict.outcome is Outcome.NO_DIFFERENCE:
            summary = f"{verdict.summary}, to the six decimals that the dump shows of an initializer"
            return Verdict(verdict.outcome, summary)
        return None

    def _afresh(self, before: Shader, after: Shader, layout: Layout) -> tuple[Execution, Execution]:
        """In a table of their own, so that earlier dumps cannot sway the verdict."""
        terms = terms_for(before)
        first = self._executed(before, terms, layout, "first")
        return first, self._executed(after, terms, layout._replace(shifts_ubos=False), "second")

    def _executed(self, shader: Shader, terms: Terms, layout: Layout, side: str) -> Execution:
        run = Execution(shader, terms, layout)
        try:
            execute(run, self._poll, rounds=(1,) if isinstance(terms, CanonicalTerms) else ROUNDS_BY_DEPTH)
        except CannotRun as error:
            raise CannotRun(f"the {side} shader cannot be run: {error}") from None
        return run
