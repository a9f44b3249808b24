"""Which parts of two shaders' interfaces mean the same in both.

A pass that lowers or links I/O reads the same data under another name. Nothing in the text ties the
two names together, so whatever goes through such a port must not be compared.
"""

from collections import Counter
from typing import NamedTuple

from nirls_ir.run.program import Program
from nirls_ir.run.world import Port
from nirls_ir.syntax import nodes as n

_INPUTS, _OUTPUTS, _UNIFORMS = "in slot", "out slot", "uniform slot"
# These are there whether or not the shader declares them.
_PERMANENT_SPACES = ("ssbo bytes", "global bytes", "ubo bytes")
# Reads of these are rewritten by passes that know what another stage or the driver puts there.
_LINKED_SPACES = ("system", "shader_in")
_DERIVATIVES = Port("derivatives")


class Mismatch(NamedTuple):
    ports: frozenset[Port]
    """What goes through these cannot be compared."""
    description: str


def compare_interfaces(before: Program, after: Program, in_log: bool) -> Mismatch:
    """In a log, a pass that printed nothing may have replaced a read and left it behind unused."""
    old, new = before.accesses(live_only=in_log), after.accesses(live_only=in_log)
    added, dropped = new.keys() - old.keys(), old.keys() - new.keys()
    if not in_log and all(_is_offered(port, before) for port in added) and not _spaces(new) - _spaces(old):
        # Nothing can have taken their place, so the second shader really ignores them.
        added, dropped = set(), {port for port in dropped if not _is_offered(port, after)}
    # A slot that comes or goes shows that its whole space may have been laid out afresh.
    relaid = {port.space for port in added} & {_INPUTS, _OUTPUTS, _UNIFORMS}
    relaid |= {port.space for port in dropped} & ({_INPUTS, _OUTPUTS} if in_log else {_OUTPUTS})
    if in_log and _slot_numbers(before) != _slot_numbers(after):
        relaid |= {_INPUTS, _OUTPUTS}
    ports = added | dropped | {port for port in old + new if port.space in relaid}
    # The derivative of a constant is zero, and a pass may reveal a constant or hide one.
    if new[_DERIVATIVES] != old[_DERIVATIVES]:
        ports.add(_DERIVATIVES)
    clauses = [
        f"only the {side} uses {_listed([port for port in own if port in alone])}"
        for side, own, alone in (("first", old, dropped), ("second", new, added))
        if alone
    ]
    fallback = "their slots are numbered differently" if relaid else "one takes more derivatives"
    return Mismatch(frozenset(ports), f"the interfaces differ: {'; '.join(clauses) or fallback}")


def _is_offered(port: Port, program: Program) -> bool:
    is_declared = port in program.declared_ports and port.space not in _LINKED_SPACES
    return is_declared or (port.space in _PERMANENT_SPACES and not port.name)


def _spaces(accesses: Counter[Port]) -> Counter[str]:
    return Counter(port.space for port in accesses.elements())


def _slot_numbers(program: Program) -> set[tuple[bool, str | None, str]]:
    """Which driver slot goes with each location. The linker moves a varying without renumbering it."""
    return {
        (node.dest is None, node.named("base"), semantics.split()[0])
        for routine in program.routines.values()
        for row, node in routine.scope.nodes.items()
        if isinstance(node, n.Intrinsic)
        and row in program.live_rows
        and (semantics := node.named("io_semantics"))
    }


def _listed(ports: list[Port]) -> str:
    return ", ".join(map(str, ports[:3])) + (f" and {len(ports) - 3} more" if len(ports) > 3 else "")
