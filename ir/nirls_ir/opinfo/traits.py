"""The traits that Mesa records only in how it names things. Ask a signature or an instruction for them."""

import re
from functools import lru_cache
from typing import NamedTuple

VECTOR_SIZES = (2, 3, 4, 5, 8, 16)
MOVES = frozenset(("mov", "imov", "fmov"))  # Mesa 19 has the last two
VECTORS = frozenset(f"vec{size}" for size in VECTOR_SIZES)
SELECTS = frozenset(("bcsel", "b8csel", "b16csel", "b32csel"))
ORDERINGS = frozenset(("flt", "fge", "fltu", "fgeu", "ilt", "ige", "ult", "uge", "slt", "sge"))
CONDITIONAL_DISCARDS = frozenset(("discard_if", "demote_if", "terminate_if"))
DISCARDS = CONDITIONAL_DISCARDS | {"discard", "demote", "terminate"}
REGISTER_LOADS = frozenset(("load_reg", "load_reg_indirect"))
REGISTER_STORES = frozenset(("store_reg", "store_reg_indirect"))

# Newer Vivante cores give these as a vec2, whose product is the result. etnaviv widens them after NIR
# is validated, and leaves the write mask at `x`.
VIVANTE_PAIRS = ("flog2", "fsin", "fcos", "fdiv")

_VENDOR_OF_WORD = {
    **dict.fromkeys(("amd", "r600"), "amd"),
    **dict.fromkeys(("pan", "mali", "mdg", "arm"), "arm"),
    **dict.fromkeys(("v3d", "vc4", "brcm"), "broadcom"),
    **dict.fromkeys(("agx", "kk"), "apple"),
    "intel": "intel",
    "nv": "nvidia",
    "ir3": "qualcomm",
    "pco": "imagination",
    "etna": "vivante",
    "dxil": "microsoft",
    "zink": "zink",
    "lvp": "lavapipe",
}
_WRITING_WORDS = frozenset(
    {"store", "st", "write", "atomic", "copy", "memcpy", "append", "consume", "counter", "printf", "cmat"}
)
_READING_WORDS = frozenset({"read", "length", "extract"})
_SPACE_OF_WORD = {
    **dict.fromkeys(("ssbo", "global", "image", "buffer"), "global"),
    **dict.fromkeys(("shared", "local"), "shared"),
    **dict.fromkeys(("output", "emit"), "shader_out"),
    "scratch": "scratch",
    "payload": "task_payload",
}
_COMMON = (
    r"(load|store)_(deref|uniform|push_constant|constant|ubo|ssbo|shared|scratch|global(_constant)?"
    r"|reg(_indirect)?|(per_(vertex|primitive|view)_|interpolated_)?(in|out)put)"
    r"|(deref|ssbo|shared|global)_atomic\w*|(bindless_)?image(_deref)?_(load|store|size|atomic\w*)"
    r"|(discard|demote|terminate)(_if)?|dd[xy](_fine|_coarse)?|copy_deref|decl_reg|barrier|load_param"
    r"|load_barycentric_(pixel|centroid|sample|at_offset|at_sample)|interp_deref_at_\w+"
    r"|load_(frag_coord|front_face|(vertex|instance|primitive|sample|invocation|workgroup)_id"
    r"|(local|global)_invocation_(id|index))"
    r"|vote_\w+|ballot|read_(first_)?invocation|shuffle\w*|reduce|(in|ex)clusive_scan"
)
_CROSSES_LANES = (
    r"ballot(_relaxed|_agx)?$|vote|shuffle|reduce|_scan|rotate|swizzle_amd|dpp|lane_permute|^quad_"
    r"|(first|last|read)_invocation"
)
_PER_INVOCATION = r"^ipa_|vector_arg|interp|input|attribute"
_SIZED = r"(\w2[a-z])\d+(?:_rt\w+)?|(fdot)\d+(?:_replicated)?"
_UNIFORM_LOADS = ("load_ubo", "load_uniform", "load_push_constant", "load_scalar_arg")
_INTEGER_TEXTURE_SOURCES = ("offset", "ms_index", "plane", "handle")
_FETCHES = ("txf", "txs", "fragment", "samples_identical")


@lru_cache(maxsize=4096)
def family(name: str) -> str:
    """A conversion or a dot product without its size and rounding: `f2f`, `fdot`. Any other as it is."""
    found = re.fullmatch(_SIZED, name)
    return found[found.lastindex or 0] if found else name


def with_boolean_size(name: str, bit_size: int) -> str:
    """`flt` and 16 give `flt16`, `i2b1` gives `i2b16`, `ball_iequal2` gives `b16all_iequal2`."""
    if name.startswith(("ball_", "bany_")):
        return f"b{bit_size}{name[1:]}"
    return f"{name[:-1] if name.endswith('2b1') else name}{bit_size}"


def without_size(name: str) -> str:
    """`flt16` gives `flt`, and `f2f32` gives `f2f`."""
    return name.rstrip("0123456789")


def texture_source_type(op: str, src_type: str) -> str:
    return "int" if src_type.endswith(_INTEGER_TEXTURE_SOURCES) or op.startswith(_FETCHES) else "float"


def stores_first_source(name: str) -> bool:
    return name.startswith("store_") and name != "store_deref"


def keeps_uniformity(name: str) -> bool:
    """Whether it is a load that diverges only if its operands, or the writes to its register, do."""
    return name.startswith(_UNIFORM_LOADS) or name in REGISTER_LOADS or name == "decl_reg"


def loads_from_memory(name: str) -> bool:
    """Of an intrinsic with sources. A register is not in memory, and barycentrics are computed."""
    return memory_use(name).is_load and name not in REGISTER_LOADS and "barycentric" not in name


def is_packing(name: str) -> bool:
    return name.startswith(("pack_", "unpack_"))


@lru_cache(maxsize=4096)
def crosses_lanes(name: str) -> bool:
    """Whether an intrinsic's result depends on which other invocations take part."""
    return bool(re.search(_CROSSES_LANES, name))


@lru_cache(maxsize=4096)
def is_per_invocation(name: str) -> bool:
    """Whether an intrinsic may give neighbours different results for the same operands."""
    return bool(re.search(_PER_INVOCATION, name))


class SystemValue(NamedTuple):
    is_per_invocation: bool
    is_index: bool  # or a size, or any other small integer
    is_fraction: bool


@lru_cache(maxsize=1024)
def system_value(name: str) -> SystemValue:
    """Of `frag_coord`, say, which a variable and an intrinsic may both read."""
    patterns = (
        r"barycentric|_coord|vertex_id|invocation|sample_mask_in|vector_arg",
        r"_(id|index|size|in|base|vertex|instance|start|origin|workgroups)$|_id_|^pixel_coord$",
        r"barycentric|_coord|sample_pos",
    )
    return SystemValue(*(bool(re.search(pattern, name)) for pattern in patterns))


def is_common(name: str) -> bool:
    return not vendor_of(name) and bool(re.fullmatch(_COMMON, name))


def vendor_of(name: str) -> str | None:
    return _VENDOR_OF_WORD.get(vendor_suffix(name))


def vendor_suffix(name: str) -> str:
    """`r600` or `amd`, say, which tells a vendor's back ends apart. Of a common name, any word."""
    return name.rpartition("_")[2]


class MemoryUse(NamedTuple):
    space: str  # global, shared, shader_out, scratch, task_payload or other
    is_load: bool
    is_store: bool
    is_barrier: bool
    is_image: bool
    is_bindless: bool
    is_by_deref: bool
    is_atomic: bool
    is_by_address: bool  # rather than through a binding


@lru_cache(maxsize=4096)
def memory_use(name: str) -> MemoryUse:
    words = name.split("_")
    space = next(filter(None, map(_SPACE_OF_WORD.get, words)), "other")
    flags = (
        word in words
        for word in ("load", "store", "barrier", "image", "bindless", "deref", "atomic", "global")
    )
    return MemoryUse(space, *flags)


def is_named_as_a_write(name: str) -> bool:
    words = name.split("_")
    return words[0] != "load" and not _WRITING_WORDS.isdisjoint(words) and _READING_WORDS.isdisjoint(words)
