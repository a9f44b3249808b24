"""What a comparison is asked, and what it may assume."""

from collections.abc import Callable
from typing import NamedTuple

from nirls_ir.run.control_flow import Poll
from nirls_ir.run.execution import Execution
from nirls_ir.run.inputs import Inputs


class Context(NamedTuple):
    """What is known about the step from one shader to the other."""

    in_log: bool = False
    follows_pause: Callable[[], bool] = lambda: False
    """Whether the compiler turned to another stage, or ran out of work, so that it may have linked."""
    may_move_data: bool = False
    """Whether the pass may lay out uniforms, inputs and outputs afresh, as a driver's own passes do."""
    may_narrow: bool = False
    """Whether the pass may compute at 16 bits what the source declared `mediump`."""
    may_differ: bool = False
    """Whether a difference would go unaccused, so that it needs neither a second look nor an example."""


class Request(NamedTuple):
    inputs: int
    context: Context
    poll: Poll

    def without_accusing(self) -> "Request":
        return self._replace(context=self.context._replace(may_differ=True))


def invocations_needed(*runs: Execution) -> int:
    return max(run.invocations for run in runs)


def seeded_inputs(count: int, *runs: Execution) -> Inputs:
    return Inputs.seeded(range(count), invocations_needed(*runs))
