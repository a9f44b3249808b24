"""Texture instructions. A dump shows only part of their state, so each check allows for the rest."""

import re
from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.glsl_types import Array, Numeric, Opaque, describe_type
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.validate.context import CheckContext, alternatives, wrong_result, wrong_width

_SAMPLING = ("tex", "txb", "txl", "txd", "txf", "txf_ms", "tg4")
_WIDTH_OF_QUERY = {"lod": 2, "texture_samples": 1, "query_levels": 1, "samples_identical": 1}
_BASES_OF_QUERY = {
    "lod": ("float",),
    "samples_identical": ("bool",),
    **dict.fromkeys(("txs", "texture_samples", "query_levels"), ("int", "uint")),
}
_SCALAR_ROLES = (
    "projector", "comparator", "bias", "lod", "min_lod", "ms_index", "plane",
    "texture_offset", "sampler_offset", "texture_deref", "sampler_deref",
)  # fmt: skip
_OPS_WITHOUT_ROLE = {
    "bias": ("tex", "txl", "txd", "txf", "txf_ms", "txs"),
    "lod": ("tex", "txb", "txd", "lod"),
    **dict.fromkeys(("ddx", "ddy"), ("tex", "txb", "txl", "txf", "txf_ms", "txs", "tg4", "lod")),
}
_AXES = {
    "1D": 1,
    "Buffer": 1,
    "Buf": 1,
    "2D": 2,
    "2DRect": 2,
    "Rect": 2,
    "2DMS": 2,
    "2D-MSAA": 2,
    "3D": 3,
    "Cube": 3,
}


def check_texture(node: n.Texture, context: CheckContext) -> Iterator[Diagnostic]:
    def_infos = [context.def_info(source.name) for source in node.sources]
    by_role = dict(zip(node.roles, def_infos, strict=True))
    deref = by_role.get("texture_deref")
    texture = describe_type(deref.type) if deref and deref.is_deref else None
    opaque = texture if isinstance(texture, Opaque) else None
    for nth, def_info in enumerate(def_infos):
        yield from _check_role(node, nth, def_info)
        widths = _widths_of_role(node, node.roles[nth], opaque, by_role.get("coord"))
        if def_info and widths and def_info.num_components not in widths:
            wanted = (
                counted(widths[0], "component") if len(widths) == 1 else f"{alternatives(widths)} components"
            )
            yield wrong_width(
                f"the {node.roles[nth]} of this `{node.op}`", node.sources[nth], nth, def_info, wanted
            )
    if result := context.dest_info(node.dest):
        yield from _check_result(node, result, opaque)


def _check_role(node: n.Texture, nth: int, def_info: DefInfo | None) -> Iterator[Diagnostic]:
    role, name = node.roles[nth], node.sources[nth].name
    if role in node.roles[:nth]:
        yield error("texture", f"there is already a {role} source; remove one", "source", nth)
    # Mesa has checked this since 21.1, the first release to print a size in the type.
    if node.op in _OPS_WITHOUT_ROLE.get(role, ()) and (node.type or "")[-1:].isdigit():
        yield error("texture", f"`{node.op}` takes no {role} source", "source", nth)
    if role == "offset" and any(field == "offsets" for field, _ in node.fields):
        yield error("texture", "a gather has either one offset source or four fixed offsets", "source", nth)
    if role in ("texture_deref", "sampler_deref") and def_info and def_info.kind != "register":
        if not def_info.is_deref:
            yield error("texture", f"the {role} must be a deref, which {name} is not", "source", nth)
        elif isinstance(describe_type(def_info.type), (Numeric, Array)):
            message = f"the {role} must point to a texture or a sampler, but {name} points to {def_info.type}"
            yield error("texture", message, "source", nth, (name,))
        # Since Mesa 22 a texture is a kind of its own, which cannot stand in for a sampler.
        elif role == "sampler_deref" and name[0] == "%" and _kind(def_info.type) in ("texture", "image"):
            message = f"the {role} must point to a sampler, but {name} points to {def_info.type}"
            yield error("texture", message, "source", nth, (name,))


def _kind(type_name: str) -> str | None:
    described = describe_type(type_name)
    # A struct may be called `texture` or `image`.
    return described.kind if isinstance(described, Opaque) and described.dimension else None


def _printed_dimension(node: n.Texture) -> str | None:
    """Only Mesa 26 prints it."""
    return next((value for field, value in node.fields if not field and value in _AXES), None)


def _is_packed(node: n.Texture) -> bool:
    """Whether a back end may have moved operands into the coordinate, or out of it."""
    has_lost_its_level = node.op in ("txb", "txl") and {"bias", "lod"}.isdisjoint(node.roles)
    return has_lost_its_level or "backend1" in node.roles


def _widths_of_role(node: n.Texture, role: str, texture: Opaque | None, coord: DefInfo | None) -> list[int]:
    """Empty if the text does not tell."""
    if role in _SCALAR_ROLES:
        return [1]
    if role in ("ddx", "ddy", "offset") and coord:
        return sorted({max(1, coord.num_components - 1), coord.num_components})
    if role != "coord" or node.op not in (*_SAMPLING, "lod") or _is_packed(node):
        return []
    printed = _printed_dimension(node)
    dimension = printed or (texture.dimension if texture else "")
    if dimension not in _AXES:
        return []
    axes = _AXES[dimension]
    # Drivers turn 1D into 2D and cubes into arrays, and leave the variable's type as it was.
    if dimension in ("1D", "Buffer", "Buf", "Cube"):
        return [axes, axes + 1, axes + 2] if axes == 1 else [2, 3, 4] if printed is None else [3, 4]
    return [axes] if texture and not texture.is_array and texture.dimension == dimension else [axes, axes + 1]


def _check_result(node: n.Texture, result: DefInfo, texture: Opaque | None) -> Iterator[Diagnostic]:
    fields = [value for field, value in node.fields if not field]
    widths = [_WIDTH_OF_QUERY[node.op]] if node.op in _WIDTH_OF_QUERY else []
    if node.op in _SAMPLING:
        is_plain = texture and not texture.is_shadow and {"comparator", "backend1"}.isdisjoint(node.roles)
        widths = [4] if is_plain else [1, 4]
    dimension = _printed_dimension(node)
    if node.op == "txs" and dimension:
        axes = 2 if dimension == "Cube" else _AXES[dimension]
        widths = [axes, axes + 1]
    widths = [num_components + ("sparse" in fields) for num_components in widths]
    if widths and result.num_components not in widths:
        reason = f"this `{node.op}` gives {alternatives(widths)} component{'s' * (widths != [1])}"
        yield wrong_result("component-count", node.dest, result, reason)
    if node.op == "txf" and dimension == "2D-MSAA":
        yield error("texture", "a multisampled texture is fetched with `txf_ms`", "texture_op")
    if node.op == "txf_ms" and dimension not in (None, "2D-MSAA"):
        yield error("texture", f"a {dimension} texture has no samples; fetch it with `txf`", "texture_op")
    sized = re.fullmatch(r"([a-z]+)(\d\d?)", node.type or "")
    if sized is None:
        return
    base, bit_size = sized[1], int(sized[2])
    if result.bit_size != bit_size:
        yield wrong_result("bit-size", node.dest, result, f"the result's type is {node.type}")
    bases = _BASES_OF_QUERY.get(node.op)
    if node.op in _SAMPLING and texture and texture.result:
        bases = ("float",) if texture.result == "float" else ("int", "uint")
    if texture and bases and base not in bases:
        yield error("texture", f"this `{node.op}` gives {' or '.join(bases)}, not {node.type}", "result_type")
