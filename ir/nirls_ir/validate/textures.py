"""Texture instructions. A dump shows only part of their state, so each check allows for the rest."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.glsl_types import Array, Numeric, Opaque, describe_type
from nirls_ir.opinfo.indices import decode_index
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.validate.context import CheckContext, alternatives, wrong_components, wrong_result

_SAMPLING = ("tex", "txb", "txl", "txd", "txf", "txf_ms", "tg4")
_OPS_OF_COUNTS = {
    (1, 4): "tex txb txl txd txf txf_ms txf_ms_fb tg4 txf_ms_mcs_intel fragment_fetch_amd",
    (1, 2, 3, 4): "txs",
    (1,): "texture_samples query_levels samples_identical lod_bias fragment_mask_fetch_amd image_min_lod_agx "
    "has_custom_border_color_agx sparse_residency_intel sparse_residency_txf_intel",
    (2,): "lod",
    (4,): "sampler_descriptor_amd hdr_dim_nv tex_type_nv sample_pos_nv custom_border_color_agx resinfo_intel "
    "sample_weighted_qcom box_filter_qcom block_match_sad_qcom block_match_ssd_qcom",
    (4, 8): "descriptor_amd",
}
_RESULT_COUNTS = {op: counts for counts, ops in _OPS_OF_COUNTS.items() for op in ops.split()}
_BASES_OF_QUERY = {
    **dict.fromkeys(("lod", "lod_bias"), ("float",)),
    **dict.fromkeys(("samples_identical", "has_custom_border_color_agx"), ("bool",)),
    **dict.fromkeys(("txs", "texture_samples", "query_levels"), ("int", "uint")),
    **dict.fromkeys(("fragment_mask_fetch_amd", "txf_ms_mcs_intel"), ("int", "uint")),
    "image_min_lod_agx": ("float", "uint"),
}
_DEREF_ROLES = ("texture_deref", "sampler_deref", "texture_2_deref", "sampler_2_deref")
_WIDTH_OF_ROLE = {
    **dict.fromkeys(("projector", "comparator", "bias", "lod", "min_lod", "ms_index", "plane"), 1),
    **dict.fromkeys(("texture_offset", "sampler_offset", "texture_heap_offset", "sampler_heap_offset"), 1),
    **dict.fromkeys(("max_lod_kk", "lod_bias_min_agx", *_DEREF_ROLES), 1),
    "box_size": 2,
    "ms_mcs_intel": 4,
}
_OPS_OF_ROLE = {
    "bias": {"txb", "tg4", "lod"},
    "lod": _RESULT_COUNTS.keys() - {"tex", "txb", "txd", "lod"},
    **{role: {"txd", "sparse_residency_intel"} for role in ("ddx", "ddy")},
    "block_size": {"block_match_sad_qcom", "block_match_ssd_qcom"},
    "box_size": {"box_filter_qcom"},
}
_MULTISAMPLED = ("2D-MSAA", "Subpass-MSAA")
_AXES = {
    **dict.fromkeys(("1D", "Buffer", "Buf"), 1),
    **dict.fromkeys(("2D", "2DRect", "Rect", "2DMS", "External", "Subpass", *_MULTISAMPLED), 2),
    **dict.fromkeys(("3D", "Cube"), 3),
}


def check_texture(node: n.Texture, context: CheckContext) -> Iterator[Diagnostic]:
    def_infos = [context.def_info(source.name) for source in node.sources]
    by_role = dict(zip(node.roles, def_infos, strict=True))
    deref = by_role.get("texture_deref")
    texture = describe_type(deref.type) if deref and deref.is_deref else None
    opaque = texture if isinstance(texture, Opaque) else None
    for nth, def_info in enumerate(def_infos):
        yield from _check_role(node, nth, def_info)
        counts = _counts_of_role(node, node.roles[nth], opaque, by_role.get("coord"))
        if def_info and counts and def_info.num_components not in counts:
            wanted = (
                counted(counts[0], "component") if len(counts) == 1 else f"{alternatives(counts)} components"
            )
            yield wrong_components(
                f"the {node.roles[nth]} of this `{node.op}`", node.sources[nth], nth, def_info, wanted
            )
    if result := context.dest_info(node.dest):
        yield from _check_result(node, result, opaque)
    yield from _check_fields(node)


def _check_role(node: n.Texture, nth: int, def_info: DefInfo | None) -> Iterator[Diagnostic]:
    role, name = node.roles[nth], node.sources[nth].name
    if role in node.roles[:nth]:
        yield error("texture", f"there is already a {role} source; remove one", "source", nth)
    # Mesa has checked this since 21.1, the first release to print a size in the type.
    is_refused = node.op in _RESULT_COUNTS and node.op not in _OPS_OF_ROLE.get(role, _RESULT_COUNTS)
    if is_refused and _sized_type(node):
        yield error("texture", f"`{node.op}` takes no {role} source", "source", nth)
    if role == "offset" and any(field == "offsets" for field, _ in node.fields):
        yield error("texture", "a gather has either one offset source or four fixed offsets", "source", nth)
    if role in _DEREF_ROLES:
        yield from check_texture_deref(role, nth, name, def_info)


def check_texture_deref(role: str, nth: int, name: str, def_info: DefInfo | None) -> Iterator[Diagnostic]:
    if def_info is None or def_info.kind == "register":
        return
    if not def_info.is_deref:
        yield error("texture", f"the {role} must be a deref, which {name} is not", "source", nth)
    elif isinstance(describe_type(def_info.type), (Numeric, Array)):
        message = f"the {role} must point to a texture or a sampler, but {name} points to {def_info.type}"
        yield error("texture", message, "source", nth, (name,))
    # Since Mesa 22 a texture is a kind of its own, which cannot stand in for a sampler.
    elif role.startswith("sampler") and name[0] == "%" and _kind(def_info.type) in ("texture", "image"):
        message = f"the {role} must point to a sampler, but {name} points to {def_info.type}"
        yield error("texture", message, "source", nth, (name,))


def _check_fields(node: n.Texture) -> Iterator[Diagnostic]:
    dimension = _printed_dimension(node)
    if node.op == "txf" and dimension in _MULTISAMPLED:
        yield error("texture", "a multisampled texture is fetched with `txf_ms`", "texture_op")
    if node.op == "txf_ms" and dimension not in (None, *_MULTISAMPLED):
        yield error("texture", f"a {dimension} texture has no samples; fetch it with `txf`", "texture_op")
    for field, value in node.fields if node.op in _RESULT_COUNTS and node.op != "tg4" else ():
        if field == "offsets" or value == "implicit lod" or (field == "gather_component" and value != "0"):
            yield error("texture", f"only `tg4` has {field or value}", "texture_op")


def _sized_type(node: n.Texture) -> AluType | None:
    alu_type = decode_index("dest_type", node.type or "")
    return alu_type if isinstance(alu_type, AluType) and alu_type.bit_size else None


def _kind(type_name: str) -> str | None:
    described = describe_type(type_name)
    # A struct may be called `texture` or `image`.
    return described.kind if isinstance(described, Opaque) and described.dimension else None


def _printed_dimension(node: n.Texture) -> str | None:
    """Only Mesa 26 prints it."""
    return next((value for field, value in node.fields if not field and value in _AXES), None)


def _is_packed(node: n.Texture, coord: DefInfo | None) -> bool:
    """Whether a back end may have moved operands into the coordinate, or out of it."""
    has_lost_its_level = node.op in ("txb", "txl") and {"bias", "lod"}.isdisjoint(node.roles)
    # etnaviv puts the level of a `txf`, or the comparator of a `txd`, in the last of four components.
    is_vec4 = coord is not None and coord.num_components == 4
    fills_vec4 = is_vec4 and node.op in ("txf", "txd") and {"lod", "comparator"}.isdisjoint(node.roles)
    return has_lost_its_level or fills_vec4 or "backend1" in node.roles


def _counts_of_role(node: n.Texture, role: str, texture: Opaque | None, coord: DefInfo | None) -> list[int]:
    """Empty if the text does not tell."""
    if role in _WIDTH_OF_ROLE:
        return [_WIDTH_OF_ROLE[role]]
    if role in ("ddx", "ddy", "offset") and coord:
        return sorted({max(1, coord.num_components - 1), coord.num_components})
    if role != "coord" or node.op not in (*_SAMPLING, "lod") or _is_packed(node, coord):
        return []
    printed = _printed_dimension(node)
    dimension = printed or (texture.dimension if texture else "")
    if dimension not in _AXES or dimension.startswith("Subpass"):
        return []
    axes = _AXES[dimension]
    # Drivers turn 1D into 2D and cubes into arrays, and leave the variable's type as it was.
    if dimension in ("1D", "Buffer", "Buf", "Cube"):
        return [axes, axes + 1, axes + 2] if axes == 1 else [2, 3, 4] if printed is None else [3, 4]
    return [axes] if texture and not texture.is_array and texture.dimension == dimension else [axes, axes + 1]


def _result_counts(node: n.Texture, texture: Opaque | None) -> tuple[int, ...]:
    """Without the residency code of a sparse access. Empty if the operation is unknown."""
    dimension = _printed_dimension(node)
    if node.op in _SAMPLING and texture and not texture.is_shadow:
        return (4,) if {"comparator", "backend1"}.isdisjoint(node.roles) else (1, 4)
    if node.op == "txs" and dimension:
        axes = 2 if dimension == "Cube" else _AXES[dimension]
        return axes, axes + 1
    if node.op == "descriptor_amd" and dimension:
        return (4,) if dimension == "Buf" else (8,)
    return _RESULT_COUNTS.get(node.op, ())


def _check_result(node: n.Texture, result: DefInfo, texture: Opaque | None) -> Iterator[Diagnostic]:
    counts = [each + (("", "sparse") in node.fields) for each in _result_counts(node, texture)]
    if counts and result.num_components not in counts:
        reason = f"this `{node.op}` gives {alternatives(counts)} component{'s' * (counts != [1])}"
        yield wrong_result("component-count", node.dest, result, reason)
    if (alu_type := _sized_type(node)) is None:
        if _printed_dimension(node) and result.bit_size != 32:
            yield wrong_result("bit-size", node.dest, result, "a result type without a size means 32 bits")
        return
    if result.bit_size != alu_type.bit_size:
        yield wrong_result("bit-size", node.dest, result, f"the result's type is {alu_type}")
    bases = _BASES_OF_QUERY.get(node.op)
    if node.op in _SAMPLING and texture and texture.result:
        bases = ("float",) if texture.result == "float" else ("int", "uint")
    if texture and bases and alu_type.base not in bases:
        yield error("texture", f"this `{node.op}` gives {' or '.join(bases)}, not {alu_type}", "result_type")
