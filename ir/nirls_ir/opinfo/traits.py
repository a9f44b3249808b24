"""The traits that Mesa records only in how it names things. Ask a signature or an instruction for them."""

import re
from functools import lru_cache
from typing import NamedTuple

VECTOR_SIZES = (2, 3, 4, 5, 8, 16)
MOVES = frozenset(("mov", "imov", "fmov"))  # Mesa 19 has the last two
VECTORS = frozenset(f"vec{size}" for size in VECTOR_SIZES)
SELECTS = frozenset(("bcsel", "b8csel", "b16csel", "b32csel"))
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


def is_common(name: str) -> bool:
    return not vendor_of(name) and bool(re.fullmatch(_COMMON, name))


def vendor_of(name: str) -> str | None:
    return _VENDOR_OF_WORD.get(name.rpartition("_")[2])


class MemoryUse(NamedTuple):
    space: str  # global, shared, shader_out, scratch, task_payload or other
    is_load: bool
    is_store: bool
    is_barrier: bool
    is_image: bool


@lru_cache(maxsize=4096)
def memory_use(name: str) -> MemoryUse:
    words = name.split("_")
    space = next(filter(None, map(_SPACE_OF_WORD.get, words)), "other")
    return MemoryUse(space, "load" in words, "store" in words, "barrier" in words, "image" in words)


def is_named_as_a_write(name: str) -> bool:
    words = name.split("_")
    return words[0] != "load" and not _WRITING_WORDS.isdisjoint(words) and _READING_WORDS.isdisjoint(words)
