"""The traits that Mesa records only in how it names things. Ask a signature for them, not this module."""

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


def vendor_of(name: str) -> str | None:
    return _VENDOR_OF_WORD.get(name.rpartition("_")[2])


def is_named_as_a_write(name: str) -> bool:
    words = name.split("_")
    return words[0] != "load" and not _WRITING_WORDS.isdisjoint(words) and _READING_WORDS.isdisjoint(words)
