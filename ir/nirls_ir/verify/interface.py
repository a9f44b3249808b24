"""Which parts of two shaders' interfaces cannot be compared.

A pass may read the same data under another name, with nothing in the text to tie the two together.
In a log, the linker also changes what passes between stages, and prints nothing.
"""

import re
from collections.abc import Iterable

from nirls_ir.glsl_types import same_type
from nirls_ir.run.execution import DISCARD, Effect, Execution
from nirls_ir.run.handlers.slots import INTERPOLATED
from nirls_ir.run.memory import Role
from nirls_ir.run.places import Place, Port
from nirls_ir.run.terms import Term, place_of, split_key
from nirls_ir.verify import linker
from nirls_ir.verify.request import Context

# No pass may replace one of these system values by another.
_INDEPENDENT = re.compile(
    r"(vertex|instance|primitive|invocation|workgroup|sample|draw)_id|front_face|quad_(origin|start)"
    r"|barycentric.*|tess_coord|frag_coord|view_index|helper_invocation|first_vertex|base_instance"
)
_REPACKED = "the halves of a 16-bit slot are packed in another way"
_LENGTH = re.compile(r"\[\d*\]")


def places_read(run: Execution) -> set[Place]:
    return {place for term in {read.term for read in run.reads} if (place := place_of(term))}


def places_written(run: Execution) -> set[Place]:
    return {split_key(each.region.port, each.region.name + each.key)[0] for each in run.effects()}


def ports_of(run: Execution) -> set[Port]:
    return {place.port for place in places_read(run)} | {region.port for region in run.stores if region}


class Interface:
    def __init__(
        self, before: Execution, after: Execution, old: Iterable[Term], new: Iterable[Term], context: Context
    ) -> None:
        """`old` and `new` are the terms that the effects of each shader depend on."""
        self._before, self._after, self._context = before, after, context
        old_reads, new_reads = places_read(before), places_read(after)
        self._old = {place for term in old if (place := place_of(term))} & old_reads
        self._new = {place for term in new if (place := place_of(term))} & new_reads
        self._old_ports, self._new_ports = ports_of(before), ports_of(after)
        self._newly_read = self._new - old_reads
        self._newly_written = places_written(after) - places_written(before)
        self._calls_differ = list(before.calls) != list(after.calls)
        self.is_linked = context.in_log and linker.may_be_linked(
            before, after, (self._old, self._new), context.follows_pause()
        )
        old_memory, new_memory = (
            {each.port for each in run.stores if each and each.role is Role.MEMORY} for run in (before, after)
        )
        self._lost_memory = old_memory - new_memory
        moved = (old_reads ^ new_reads) | (places_written(before) ^ places_written(after))
        self._repacked = {place.port for place in moved if "high_16bits" in place.parts}
        self._retyped = retyped_variables(before, after)
        self.unknown: dict[Port, str] = {}
        """Why what is read through a port is not the same in both."""
        for port in sorted({place.port for place in self._old | self._new}):
            if reason := self._why_unknown(port):
                self.unknown[port] = reason

    def _why_unknown(self, port: Port) -> str:
        context, is_new = self._context, port not in self._old_ports
        is_gone = all(place.port != port for place in self._new)
        alone = f"only the {'second' if is_new else 'first'} shader reads {port}"
        if port.space == "unknown":
            return f"{port} is not modelled"
        if port in self._retyped:
            return f"{port} has another type"
        if port in self._repacked:
            return _REPACKED
        if port in self._lost_memory and (self._calls_differ or self._newly_written):
            return f"only the first shader writes {port}, and the second may call it something else"
        if port.space == "intrinsic":
            family = port.name.split()[0]
            old, new = (
                {place for place in places if place.port.name.split()[:1] == [family]}
                for places in (self._old, self._new)
            )
            is_changed = {place.port for place in old} != {place.port for place in new} or (
                context.in_log and old != new
            )
            return (
                f"{port} is not modelled, and its use has changed" if is_changed or self._calls_differ else ""
            )
        if self.is_linked and linker.is_varying_input(self._before, port):
            return "the linker may have changed the inputs"
        if (
            port.space == "system"
            and (is_new or is_gone)
            and (context.in_log or not _INDEPENDENT.fullmatch(port.name))
        ):
            return alone
        if context.in_log and is_new:
            return alone
        replaced = {place.port for place in self._old - self._new}
        if (
            context.in_log
            and replaced
            and port not in replaced
            and any(place.port == port for place in self._newly_read)
        ):
            return f"the second shader reads {port} in place of {min(replaced)}"
        if is_gone and port != INTERPOLATED and port.space != "system":
            successors = {place.port.space for place in self._newly_read} - {"system"}
            if successors - (set() if context.in_log else {port.space}):
                return f"{alone}, and the second may call it something else"
        if context.may_move_data and any(place.port == port for place in self._newly_read):
            return f"the pass may have laid out the {port} afresh"
        return ""

    def why_incomparable(self, effect: Effect) -> str:
        """Why a difference in this effect would prove nothing."""
        context, port, role = self._context, effect.region.port, effect.region.role
        if self._calls_differ and (
            role is not Role.OUTPUT or port not in self._new_ports or not self._is_written(effect)
        ):
            changed = [
                each
                for each in (*self._before.calls, *self._after.calls)
                if (each in self._before.calls) != (each in self._after.calls)
            ]
            return (
                f"they differ in calls of {(changed or list(self._before.calls))[0]}, which is not modelled"
            )
        if self.is_linked and linker.is_varying_output(self._after, effect):
            return "the linker may have changed the outputs"
        if port in self._retyped:
            return f"{port} has another type"
        if port in self._repacked:
            return _REPACKED
        if port in self.unknown:
            return self.unknown[port]
        moved_to = {place.port for place in self._newly_written if place.port.space != "event"}
        if port not in self._new_ports and effect.key != DISCARD:
            if any(context.in_log or each.space != port.space for each in moved_to):
                return f"only the first shader writes {port}, and the second may call it something else"
            if "shared" in port[:2] and context.in_log:
                return "a pass may drop writes to shared memory that nothing reads"
        has_lost_ports = self._lost_memory or self._old_ports - self._new_ports
        if port not in self._old_ports and port.space != "event" and has_lost_ports:
            return f"only the second shader writes {port}"
        if context.may_move_data and port in moved_to:
            return f"the pass may have laid out the {port} afresh"
        return ""

    def _is_written(self, effect: Effect) -> bool:
        return self._after.final(effect).op != "undef"


def retyped_variables(before: Execution, after: Execution) -> set[Port]:
    """The linker may give an array another length, which moves nothing."""
    old, new = (
        {region.port: _LENGTH.sub("[]", variable.type_name, 1) for variable, region in run.variables.items()}
        for run in (before, after)
    )
    return {port for port in old.keys() & new.keys() if not same_type(old[port], new[port])}
