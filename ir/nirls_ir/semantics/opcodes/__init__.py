"""The formula of each ALU opcode.

A formula gets each source as an expression of the signature's type, or as a list of them if the
source has several channels. It gives one expression, or a list for a result of several channels.
`semantics.definition` converts that to the result's type.
"""

from collections.abc import Callable, Sequence

from nirls_ir.semantics.expr import Expr

Formula = Callable[..., Expr | Sequence[Expr]]

VECTOR_SIZES = (2, 3, 4, 5, 8, 16)
BOOLEAN_SUFFIXES = ("", "8", "16", "32")


def identity(a: Expr) -> Expr:
    return a
