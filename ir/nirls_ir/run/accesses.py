"""Accesses to memory that other invocations can see, and the barriers between them, in program order."""

from typing import NamedTuple

from nirls_ir.run.places import Port
from nirls_ir.run.terms import Key, Term

EXECUTION = "execution"
"""Beside the kinds of memory, what a barrier orders if invocations wait at it."""

KIND_OF_MODE = {
    "shared": "shared",
    "image": "image",
    "ssbo": "buffer",
    "global": "buffer",
    "shader_out": "output",
}
"""A barrier orders kinds of memory. These are by variable mode."""
ALL_KINDS = frozenset(KIND_OF_MODE.values())


class Access(NamedTuple):
    """Two shaders make the same access if the opcode and the operands are the same."""

    op: str
    operands: Key
    kind: str
    alias_set: Key | None
    """nirls sees aliasing only within one set. None if the access is `restrict`."""
    is_write: bool
    guard: Term
    barriers: tuple[int, int]
    """How many have ordered this kind of memory so far, and how many execution."""


def memory_kind(port: Port) -> str | None:
    return KIND_OF_MODE.get(port.name if port.space == "bytes" else port.space)
