"""Everything known about a name, as data that each front end lays out in its own way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from nirls_ir.opinfo.descriptions import textures
from nirls_ir.opinfo.descriptions.indices import INDICES
from nirls_ir.opinfo.descriptions.intrinsics import IntrinsicText, describe_intrinsic
from nirls_ir.opinfo.descriptions.opcodes import describe_opcode
from nirls_ir.opinfo.indices import NAME_OF_PRINTED
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.semantics.formula import formula

Kind = Literal["opcode", "intrinsic", "texture operation", "texture source", "index"]


class Item(NamedTuple):
    """One entry of a list: a source, a result, a property or an index."""

    name: str
    text: str


class Explanation(NamedTuple):
    """Texts are plain sentences with names in backticks. What is not known is empty."""

    name: str
    kind: Kind
    description: str
    formula: str = ""
    signature: str = ""
    """One line, such as `flt(a: float, b: float) -> bool1`."""
    operands: tuple[Item, ...] = ()
    """The type, size and width of each source, then of the result."""
    properties: tuple[Item, ...] = ()
    """An opcode's algebraic properties, or an intrinsic's flags."""
    indices: tuple[Item, ...] = ()


_PROPERTIES = {
    "commutative": "The sources may be swapped.",
    "2src_commutative": "The first two sources may be swapped.",
    "associative": "A chain of it may be regrouped.",
    "inexact_associative": "A chain of it may be regrouped, unless it is exact.",
    "selection": "It hands on one of its sources, chosen by the first.",
    "can_eliminate": "It may be removed if its result is unused.",
    "can_reorder": "It may be moved, or merged with an equal one.",
    "subgroup": "It depends on other invocations of the subgroup.",
    "quadgroup": "It depends on other invocations of the 2x2 quad.",
}


def explain(name: str, opinfo: OpInfo | None = None, kind: Kind | None = None) -> Explanation | None:
    """Explain a name, with the newest signature in `opinfo` (by default, in any shipped table).

    Some names are of several kinds: `ddx` is an intrinsic and a texture source. Without `kind`,
    the first in the order of `Kind` is taken.
    """
    opinfo = opinfo or for_dialect(False)
    explainers = [_EXPLAINERS[kind]] if kind else _EXPLAINERS.values()
    return next(filter(None, (explainer(name, opinfo) for explainer in explainers)), None)


def explainable_names(opinfo: OpInfo | None = None) -> frozenset[str]:
    """Every name that `explain` knows, for suggesting the nearest one."""
    opinfo = opinfo or for_dialect(False)
    return opinfo.opcode_names.union(
        opinfo.intrinsic_names, textures.OPERATIONS, textures.SOURCES, INDICES, NAME_OF_PRINTED
    )


def _opcode(name: str, opinfo: OpInfo) -> Explanation | None:
    opcode = opinfo.opcode(name)
    if opcode is None:
        return None
    sources = list(zip("abcdefghijklmnop", opcode.input_types, opcode.input_sizes, strict=False))
    parameters = ", ".join(
        f"{letter}: {_alu_spelling(type_, num_components)}" for letter, type_, num_components in sources
    )
    operands = [*sources, ("result", opcode.output_type, opcode.output_size)]
    return Explanation(
        name,
        "opcode",
        describe_opcode(name) or "",
        formula(opcode),
        f"{name}({parameters}) -> {_alu_spelling(opcode.output_type, opcode.output_size)}",
        tuple(Item(label, _alu_operand(type_, num_components)) for label, type_, num_components in operands),
        _properties(opcode.properties),
    )


def _alu_spelling(type_: AluType, num_components: int) -> str:
    return f"{type_}[{num_components}]" if num_components else str(type_)


def _alu_operand(type_: AluType, num_components: int) -> str:
    size = (
        f"{type_.bit_size}-bit {type_.base}" if type_.bit_size else f"{type_.base} of the instruction's size"
    )
    return f"{size}, {_channels(num_components) if num_components else 'per channel'}"


def _intrinsic(name: str, opinfo: OpInfo) -> Explanation | None:
    intrinsic = opinfo.intrinsic(name)
    if intrinsic is None:
        return None
    text = describe_intrinsic(name) or IntrinsicText("")
    labels = text.sources.split()
    labels += [f"src{position}" for position in range(len(labels), len(intrinsic.src_components))]
    sources = list(zip(labels, intrinsic.src_components, strict=False))
    operands = [Item(label, _channels(num_components)) for label, num_components in sources]
    signature = f"{name}({', '.join(_intrinsic_spelling(*source) for source in sources)})"
    if intrinsic.dest_components is not None:
        result = _channels(intrinsic.dest_components)
        if intrinsic.bit_size_src is not None:
            result += f", of the size of `{labels[intrinsic.bit_size_src]}`"
        elif intrinsic.bit_sizes:
            result += f", of size {' or '.join(map(str, intrinsic.bit_sizes))}"
        operands.append(Item("result", result))
        signature += f" -> {_intrinsic_spelling('result', intrinsic.dest_components)}"
    return Explanation(
        name,
        "intrinsic",
        text.description,
        text.formula,
        signature,
        tuple(operands),
        _properties(intrinsic.flags),
        tuple(Item(index, _index_text(index)) for index in intrinsic.indices),
    )


def _intrinsic_spelling(label: str, num_components: int) -> str:
    return label if num_components < 0 else f"{label}[{num_components or 'n'}]"


def _channels(num_components: int) -> str:
    special = {-1: "any number of channels", 0: "as many channels as the instruction", 1: "1 channel"}
    return special.get(num_components, f"{num_components} channels")


def _properties(names: tuple[str, ...]) -> tuple[Item, ...]:
    return tuple(Item(name, _PROPERTIES.get(name, "")) for name in names)


def _index_text(name: str) -> str:
    return INDICES.get(NAME_OF_PRINTED.get(name, name), "")


def _texture_operation(name: str, _opinfo: OpInfo) -> Explanation | None:
    described = textures.OPERATIONS.get(name)
    return Explanation(name, "texture operation", *described) if described else None


def _texture_source(name: str, _opinfo: OpInfo) -> Explanation | None:
    return Explanation(name, "texture source", textures.SOURCES[name]) if name in textures.SOURCES else None


def _index(name: str, _opinfo: OpInfo) -> Explanation | None:
    return Explanation(name, "index", text) if (text := _index_text(name)) else None


_EXPLAINERS: dict[Kind, Callable[[str, OpInfo], Explanation | None]] = {
    "opcode": _opcode,
    "intrinsic": _intrinsic,
    "texture operation": _texture_operation,
    "texture source": _texture_source,
    "index": _index,
}
