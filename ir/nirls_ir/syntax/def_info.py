"""What the users of a name can know about it, without its place or the rest of its instruction."""

from nirls_ir.diagnostics import size_text
from nirls_ir.memo import Memo
from nirls_ir.syntax import nodes as n

_Key = tuple[str, int, int, tuple[int, ...], tuple[str, ...], str]


class DefInfo:
    """Interned, so that a tuple of def infos is a quick key under which to remember a check."""

    __slots__ = ("bit_size", "kind", "modes", "num_components", "type", "values")

    def __init__(self, key: _Key) -> None:
        # value, constant, phi, deref_var, deref_array…, handle (of `@decl_reg`), register, variable
        self.kind = key[0]
        self.bit_size = key[1]
        self.num_components = key[2]
        # A constant's channels; a register's length; a handle's three sizes.
        self.values = key[3]
        self.modes = key[4]
        self.type = key[5]

    @property
    def size(self) -> str:
        return size_text(self.bit_size, self.num_components)

    @property
    def is_deref(self) -> bool:
        return self.kind.startswith("deref_")


def plain_def_info(value: n.Def) -> DefInfo:
    return _def_infos["value", value.bit_size, value.num_components, (), (), ""]


def def_info_of(node: n.Node) -> DefInfo | None:
    """The def info of what a line defines. None if it defines nothing, or is too broken to tell."""
    dest = getattr(node, "dest", None)
    if not isinstance(dest, n.Def):
        return _def_info_of_declaration(node)
    if type(node) is n.Broken:  # a failing `isinstance` is slow
        return None
    if type(node) is n.Constant:
        return _def_infos["constant", dest.bit_size, dest.num_components, node.values, (), ""]
    if type(node) is n.Deref:
        return _def_infos[f"deref_{node.kind}", dest.bit_size, dest.num_components, (), node.modes, node.type]
    if type(node) is n.Phi:
        return _def_infos["phi", dest.bit_size, dest.num_components, (), (), ""]
    if type(node) is n.Intrinsic and node.op == "decl_reg":
        indices = node.decoded()
        layout = tuple(
            indices.number(name) or 0 for name in ("bit_size", "num_components", "num_array_elems")
        )
        return _def_infos["handle", dest.bit_size, dest.num_components, layout, (), ""]
    return plain_def_info(dest)


def _def_info_of_declaration(node: n.Node) -> DefInfo | None:
    if isinstance(node, n.Variable):
        return _def_infos["variable", 0, 0, (), (node.mode,), node.type]
    if isinstance(node, n.RegisterDecl):
        return _def_infos["register", node.bit_size, node.num_components, (node.length,), (), ""]
    return None


_def_infos: Memo[_Key, DefInfo] = Memo(DefInfo, 50_000)
