"""Which back end a dump is evidently for, from its vendor intrinsics or from its driver's heading."""

import re
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.opinfo.traits import vendor_suffix
from nirls_ir.syntax.spelling import intrinsic_names


class Guess(NamedTuple):
    hardware: str
    target: str | None  # None where nirls has no target for it


_AMD, _INTEL, _ADRENO = Guess("AMD", "aco"), Guess("Intel", "brw"), Guess("Adreno", "ir3")
_NVIDIA, _R600 = Guess("NVIDIA", "nak"), Guess("AMD's R600", None)
_R300, _ELK = Guess("AMD's R300", None), Guess("Intel before Skylake", None)
_BY_SUFFIX = {
    "amd": _AMD,
    "intel": _INTEL,
    "ir3": _ADRENO,
    "nv": _NVIDIA,
    "agx": Guess("Apple", "agx"),
    "pan": Guess("Mali", "bifrost"),
    "etna": Guess("Vivante", "etnaviv"),
    "vc4": Guess("VideoCore IV", "vc4"),
    "dxil": Guess("DirectX", "dxil"),
    "r600": _R600,
    "v3d": Guess("VideoCore VI", None),
    "pco": Guess("PowerVR", None),
}
_BY_HEADING = {
    r"NIR shader before instruction selection": _AMD,
    r"NIR \(final form\) for [A-Z]+ shader": _ADRENO,
    r"NIR \((?:before|after) (?:tess|gs) lowering|dump nir\d+: type=": _ADRENO,
    r"NIR for [a-z ]+ shader": _NVIDIA,
    r"PRE-OPT-NIR": _R600,
    r"^(?:ac|radv|si)_nir_": _AMD,
    r"^(?:brw|anv|intel)_nir_": _INTEL,
    r"^(?:ir3|tu)_nir_": _ADRENO,
    r"^(?:nak|nvk)_nir_": _NVIDIA,
}
_BY_TEXT_BELOW = {"\nSHADER KEY": _AMD, "\nr300: ": _R300, "\n# Radeon Compiler Program": _R300}
# elk has brw's headings, but other statistics. Releases without `src_hash` had one back end for both.
_INTEL_HEADING = re.compile(r"NIR \((?:SSA|final) form\) for [a-z ]+ shader")
_ELK_STATISTICS = re.compile(r"\(src_hash .*\n.*(?:vec4 shader:|constants\. Compacted)")


def guess_back_end(heading: str, text: str) -> Guess | None:
    """`heading` is the line above the dump, and `text` runs up to the next dump.

    `text` is empty if a later dump of the same shader follows.
    """
    if _INTEL_HEADING.search(heading):
        return (_ELK if _ELK_STATISTICS.search(text) else _INTEL) if text else None
    if (guess := _by_heading(heading)) or not text:
        return guess
    below = text[text.rfind("\n}") :]
    if guess := next((each for sign, each in _BY_TEXT_BELOW.items() if sign in below), None):
        return guess
    return next(filter(None, map(_BY_SUFFIX.get, map(vendor_suffix, intrinsic_names(text)))), None)


@lru_cache(maxsize=512)
def _by_heading(heading: str) -> Guess | None:
    return next((guess for pattern, guess in _BY_HEADING.items() if re.search(pattern, heading)), None)
