"""Which back end a dump is evidently for, from its vendor intrinsics or from its driver's heading."""

import re
from functools import lru_cache
from typing import NamedTuple


class Guess(NamedTuple):
    hardware: str
    target: str | None  # None where nirls has no target for it


_AMD, _INTEL, _ADRENO = Guess("AMD", "aco"), Guess("Intel", "brw"), Guess("Adreno", "ir3")
_NVIDIA, _R600 = Guess("NVIDIA", "nak"), Guess("AMD's R600", None)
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
    r"NIR \((?:SSA|final) form\) for [a-z ]+ shader": _INTEL,
    r"NIR \(final form\) for [A-Z]+ shader": _ADRENO,
    r"NIR \((?:before|after) (?:tess|gs) lowering|dump nir\d+: type=": _ADRENO,
    r"Structured NIR for [a-z ]+ shader": _NVIDIA,
    r"PRE-OPT-NIR": _R600,
    r"^(?:ac|radv|si)_nir_": _AMD,
    r"^(?:brw|anv|intel)_nir_": _INTEL,
    r"^(?:ir3|tu)_nir_": _ADRENO,
    r"^(?:nak|nvk)_nir_": _NVIDIA,
}


def guess_back_end(heading: str, text: str) -> Guess | None:
    """`heading` is the line above the dump, and `text` runs up to the next dump."""
    if guess := _by_heading(heading):
        return guess
    if "\nSHADER KEY" in text[text.rfind("\n}") :]:  # radeonsi prints it below each shader
        return _AMD
    # One search for each dialect, since a pattern that starts with a fixed string is far quicker.
    start = "@" if "@" in text else "intrinsic "
    found = re.search(rf"{start}\w+_({'|'.join(_BY_SUFFIX)})\b", text)
    return _BY_SUFFIX[found[1]] if found else None


@lru_cache(maxsize=512)
def _by_heading(heading: str) -> Guess | None:
    return next((guess for pattern, guess in _BY_HEADING.items() if re.search(pattern, heading)), None)
