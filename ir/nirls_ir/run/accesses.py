"""Accesses to memory that other invocations can see, and the barriers between them, in program order."""

import re
from functools import cache
from typing import NamedTuple

from nirls_ir.run.terms import Key, Term

EXECUTION = "execution"
"""Beside the kinds of memory, what a barrier orders if invocations wait at it."""

_KINDS = {
    "shared": re.compile(r"shared"),
    "image": re.compile(r"image"),
    "buffer": re.compile(r"ssbo|global(?!_(invocation|base|size))|buffer"),
    "output": re.compile(r"output|shader_out|tcs_patch"),
}
ALL_KINDS = frozenset(_KINDS)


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


@cache
def memory_kind(name: str) -> str | None:
    """From the name of an intrinsic or of a variable mode."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(name)), None)
