"""Values as a person sees them."""

from enum import Enum
from typing import NamedTuple

from nirls_ir.analysis.type_inference import infer_type
from nirls_ir.run.evaluation import Evaluation
from nirls_ir.run.execution import Effect, Executed, Execution
from nirls_ir.run.handlers.pointers import Pointer
from nirls_ir.run.numbers import spell_number
from nirls_ir.run.places import spell
from nirls_ir.run.terms import FLOAT_KINDS, Term, cone


class Missing(Enum):
    UNDEFINED = "undefined"
    """NIR allows any value."""
    UNKNOWN = "unknown"
    """nirls does not model it."""


class ConcreteValue(NamedTuple):
    """The channels of a value, with what is needed to show them."""

    name: str
    row: int
    """In the dump, from 0."""
    bit_size: int
    channels: tuple[int | Missing | str, ...]
    """Text stands for what a deref points to."""
    kinds: tuple[str | None, ...]
    times: int = 1
    """How often the instruction ran. The channels are those of the last time."""
    is_set: bool = False
    """Whether a setting gave it."""

    @property
    def hex(self) -> list[str | None]:
        """None for a channel that is undefined or unknown, and for a deref."""
        digits = (self.bit_size + 3) // 4
        return [f"{each:0{digits}x}" if isinstance(each, int) else None for each in self.channels]

    @property
    def text(self) -> str:
        """Such as `1.5` or `(1.0, undefined)`."""
        words = [
            spell_number(each, self.bit_size, kind) if isinstance(each, int) else getattr(each, "value", each)
            for each, kind in zip(self.channels, self.kinds, strict=True)
        ]
        return str(words[0]) if len(words) == 1 else f"({', '.join(map(str, words))})"


class Reader:
    """Reads one lane of an evaluation."""

    def __init__(self, evaluation: Evaluation, lane: int) -> None:
        self.evaluation = evaluation
        self.lane = lane
        self._unknown: dict[Term, bool] = {}

    def holds(self, condition: Term) -> bool:
        return bool(self.evaluation.bits(condition)[self.lane])

    def channel(self, term: Term) -> int | Missing | str:
        if isinstance(term, Pointer):
            name = (term.variable.name,) if term.variable else term.region.name
            return "&" + spell(self.evaluation.key_at(name + term.path, self.lane))
        if self.evaluation.undefined(term)[self.lane]:
            return Missing.UNDEFINED
        return Missing.UNKNOWN if self._is_unknown(term) else int(self.evaluation.bits(term)[self.lane])

    def value(self, executed: Executed) -> ConcreteValue:
        instr, _, result = executed
        dest = instr.dest
        assert dest
        kinds = tuple(infer_type(dest, at) or kind_of(term) for at, term in enumerate(result))
        return ConcreteValue(
            dest.name, instr.row, result[0].bit_size, tuple(map(self.channel, result)), kinds
        )

    def effect(self, run: Execution, effect: Effect) -> ConcreteValue | None:
        """None if the shader leaves the place alone."""
        region, key = run.regions.get(effect.region.name), self.evaluation.key_at(effect.key, self.lane)
        stores = [
            store
            for store in run.stores.get(region, ())
            if self.evaluation.key_at(store.key, self.lane) == key and self.holds(store.guard)
        ]
        if not stores:
            return None
        term, name = run.final(effect), spell([*self.evaluation.key_at(effect.region.name, self.lane), *key])
        if region is run.events:  # a flag is shown as a count
            return ConcreteValue(name, stores[-1].row, 32, (self.channel(term),), ("int",))
        return ConcreteValue(
            name, stores[-1].row, term.bit_size, (self.channel(term),), (stores[-1].kind or kind_of(term),)
        )

    def _is_unknown(self, root: Term) -> bool:
        for term in cone([root], self._unknown):
            args = term.args
            if term.op == "select":
                args = args[0], args[1 if self.holds(args[0]) else 2]
            is_source = term.op == "input" and term.detail.port.space == "unknown"
            self._unknown[term] = is_source or any(map(self._unknown.__getitem__, args))
        return self._unknown[root]


def kind_of(term: Term) -> str | None:
    return "float" if term.kind in FLOAT_KINDS else term.kind
