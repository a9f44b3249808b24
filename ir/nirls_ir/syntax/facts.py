"""What the users of a name can know about it, without its place or the rest of its instruction."""

from nirls_ir.memo import Memo
from nirls_ir.syntax import nodes as n

_Key = tuple[str, int, int, tuple[int, ...], tuple[str, ...], str]


class Fact:
    """Interned, so that a tuple of facts is a quick key under which to remember a check."""

    __slots__ = ("bits", "kind", "modes", "type", "values", "width")

    def __init__(self, key: _Key) -> None:
        # value, constant, phi, deref_var, deref_array…, handle (of `@decl_reg`), register, variable
        self.kind = key[0]
        self.bits = key[1]
        self.width = key[2]
        # A constant's channels; a register's length; a handle's bits, width and length.
        self.values = key[3]
        self.modes = key[4]
        self.type = key[5]

    @property
    def size(self) -> str:
        return size_text(self.bits, self.width)

    @property
    def is_deref(self) -> bool:
        return self.kind.startswith("deref_")


def size_text(bits: int, width: int) -> str:
    return f"{bits}x{width}" if width != 1 else f"{bits}-bit scalar"


def plain_fact(value: n.Value) -> Fact:
    return _facts["value", value.bits, value.width, (), (), ""]


def fact_of(node: n.Node) -> Fact | None:
    """The fact of what a line defines. None if it defines nothing, or is too broken to tell."""
    dest = getattr(node, "dest", None)
    if not isinstance(dest, n.Value):
        return _fact_of_declaration(node)
    if isinstance(node, n.Alu):
        return plain_fact(dest)
    if isinstance(node, n.Broken):
        return None
    if isinstance(node, n.Constant):
        return _facts["constant", dest.bits, dest.width, node.values, (), ""]
    if isinstance(node, n.Deref):
        return _facts[f"deref_{node.kind}", dest.bits, dest.width, (), node.modes, node.type]
    if isinstance(node, n.Phi):
        return _facts["phi", dest.bits, dest.width, (), (), ""]
    if isinstance(node, n.Intrinsic) and node.op == "decl_reg":
        layout = tuple(node.number(name) or 0 for name in ("bit_size", "num_components", "num_array_elems"))
        return _facts["handle", dest.bits, dest.width, layout, (), ""]
    return plain_fact(dest)


def _fact_of_declaration(node: n.Node) -> Fact | None:
    if isinstance(node, n.Variable):
        return _facts["variable", 0, 0, (), (node.mode,), node.type]
    if isinstance(node, n.RegisterDecl):
        return _facts["register", node.bits, node.width, (node.length,), (), ""]
    return None


_facts: Memo[_Key, Fact] = Memo(Fact, 50_000)
