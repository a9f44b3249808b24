"""Which parts of two shaders' interfaces mean the same in both.

A pass that lowers or links I/O reads the same data under another name. Nothing in the text ties the
two names together, so whatever goes through such a port must not be compared.
"""

from collections import Counter

from nirls_ir.run.program import Program
from nirls_ir.run.world import Port

# A new port in one of these shows that the whole space was laid out afresh.
_NUMBERED_SPACES = ("in slot", "out slot", "uniform slot")
# These are there whether or not the shader declares them.
_PERMANENT_SPACES = ("ssbo bytes", "global bytes", "ubo bytes")
# The linker rewrites reads of these, knowing what another stage or the driver puts there.
_LINKED_SPACES = ("system", "shader_in")


def unshared_ports(before: Program, after: Program) -> frozenset[Port]:
    old, new = before.unit.accesses, after.unit.accesses
    added = {port for port in new.keys() - old.keys() if not _is_offered(port, before)}
    dropped = old.keys() - new.keys()
    if not added and not _spaces(new) - _spaces(old):
        # Nothing can have taken their place, so the second shader really ignores them.
        dropped = {port for port in dropped if not _is_offered(port, after)}
    else:
        added = new.keys() - old.keys()
    relaid = {port.space for port in added if port.space in _NUMBERED_SPACES}
    unshared = added | dropped | {port for port in old + new if port.space in relaid}
    # The derivative of what a pass has found to be constant is zero.
    if before.unit.derivative_channels != after.unit.derivative_channels:
        unshared.add(Port("derivatives"))
    return frozenset(unshared)


def _is_offered(port: Port, program: Program) -> bool:
    is_declared = port in program.declared_ports and port.space not in _LINKED_SPACES
    return is_declared or (port.space in _PERMANENT_SPACES and not port.name)


def _spaces(accesses: Counter[Port]) -> Counter[str]:
    return Counter(port.space for port in accesses.elements())


def describe_unshared(before: Program, after: Program, ports: frozenset[Port]) -> str:
    sides = (
        ("first", before.unit.accesses, after.unit.accesses),
        ("second", after.unit.accesses, before.unit.accesses),
    )
    clauses = []
    for side, own, other in sides:
        if alone := [str(port) for port in own if port in ports and port not in other]:
            more = f" and {len(alone) - 3} more" if len(alone) > 3 else ""
            clauses.append(f"only the {side} uses {', '.join(alone[:3])}{more}")
    return f"the interfaces differ: {'; '.join(clauses) or 'they take different numbers of derivatives'}"
