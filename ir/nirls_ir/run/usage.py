"""Guesses what kind of number each channel holds, from how it is used.

NIR values have no types. The guess decides only which inputs are plausible and how a value is
shown; it never changes what an instruction computes.
"""

from collections.abc import Iterator, Sequence

from nirls_ir.opinfo.signatures import Opcode, OpInfo
from nirls_ir.run.layouts import layout
from nirls_ir.run.meaning.table import SELECTIONS
from nirls_ir.run.numbers import Kind, kind_of_type
from nirls_ir.syntax import nodes as n

Kinds = dict[tuple[str, int], Kind]
"""By name and channel."""

_INTEGER_TEXTURE_ROLES = ("offset", "ms_index", "plane", "texture_offset", "sampler_offset")
_FETCHES = ("txf", "txs", "fragment", "samples_identical")


def texture_source_kind(op: str, role: str) -> Kind:
    is_integer = role in _INTEGER_TEXTURE_ROLES or role.endswith("_handle") or op.startswith(_FETCHES)
    return "int" if is_integer else "float"


def passes_through(opcode: Opcode, position: int) -> bool:
    """Whether a source goes into the result unchanged."""
    return opcode.name.startswith(("mov", "imov", "vec")) or (position > 0 and opcode.name in SELECTIONS)


def infer_kinds(nodes: Sequence[n.Node], widths: dict[str, int], opinfo: OpInfo) -> Kinds:
    kinds: Kinds = {}
    pointees = {node.dest.name: node.type for node in nodes if isinstance(node, n.Deref)}
    for node in reversed(nodes):
        for source, wanted in _uses(node, pointees, opinfo):
            channels = source.swizzle or range(widths.get(source.name, 0))
            for position, channel in enumerate(channels):
                kind = kinds.get((wanted[0], wanted[1] + position)) if isinstance(wanted, tuple) else wanted
                if kind:
                    kinds[source.name, channel] = kind
    return kinds


def _uses(
    node: n.Node, pointees: dict[str, str], opinfo: OpInfo
) -> Iterator[tuple[n.Source, Kind | tuple[str, int] | None]]:
    """Each source with its kind, or with the channel of another value whose kind it shares."""
    if isinstance(node, n.Alu) and (opcode := opinfo.opcode(node.op)):
        for position, (source, type_) in enumerate(zip(node.sources, opcode.input_types, strict=False)):
            shared = node.dest.name, position if opcode.output_size else 0
            yield source, shared if passes_through(opcode, position) else kind_of_type(type_.base)
    elif isinstance(node, n.Phi):
        yield from ((source, (node.dest.name, 0)) for source in node.sources)
    elif isinstance(node, n.Texture):
        for source, role in zip(node.sources, node.roles, strict=True):
            yield source, texture_source_kind(node.op, role)
    elif isinstance(node, n.If):
        yield node.sources[0], "bool"
    elif isinstance(node, n.Deref):
        yield from ((source, "int") for source in node.sources[1:])
    elif isinstance(node, n.Intrinsic) and node.sources:
        first, *rest = node.sources
        if node.op == "store_deref" and rest:
            pointee = layout(pointees.get(first.name, ""))
            yield rest[0], pointee.kind if pointee else None
        elif node.op.startswith("store_reg") and rest:
            yield first, (rest[0].name, 0)
        elif node.op.startswith("load_reg") and node.dest:
            yield first, (node.dest.name, 0)
        elif node.op.endswith("_if"):
            yield first, "bool"
        elif node.op.startswith("store_"):
            yield first, kind_of_type(node.named("src_type"))
            yield from ((source, "int") for source in rest)
        elif not node.op.startswith(("dd", "interp_", "load_barycentric", "load_interpolated")):
            yield from ((source, "int") for source in node.sources)
