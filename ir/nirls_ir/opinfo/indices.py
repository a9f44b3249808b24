"""The constant indices of intrinsics: the C type of each, and its value from what any release prints."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from nirls_ir.opinfo.signatures import AluType

CHANNELS = {letter: at for letters in ("xyzw", "abcdefghijklmnop") for at, letter in enumerate(letters)}
NO_SUCH_CHANNEL = 16
PARTS_OF_EXACT = frozenset({"no-contract", "no-reassoc", "no-transform"})

_INDICES_OF_C_TYPE = {
    "int": "base",
    "unsigned": "arg_num_lsb_zero "
    "align_mul align_offset arg_upper_bound_u32_amd binding bit_size call_idx cluster_size "
    "column component desc_set driver_location enabled_channels flags fmt_idx fp_math_ctrl interp_mode "
    "mutex_id_pco mutex_op_pco neg_hi_amd neg_lo_amd num_array_elems num_components num_matrices "
    "offset_shift offset_shift_nv param_idx range range_base reduction_op repeat_count resource_block_intel "
    "saturate stack_size stream_id swizzle_mask systolic_depth target ucp_id value_id write_mask",
    "uint8_t": "offset0 offset1",
    "uint16_t": "smp_flags_pco",
    "bool": "committed divergent dst_is_reg eot explicit_coord fetch_inactive freep image_array is_swizzled "
    "legacy_fabs legacy_fneg legacy_fsat roundzero scale sign_extend slc_amd src_is_reg st64 synchronous",
    "enum gl_access_qualifier": "access dst_access src_access",
    "enum glsl_base_type": "dest_base_type src_base_type src_base_type2",
    "enum glsl_matrix_layout": "matrix_layout",
    "enum glsl_sampler_dim": "image_dim",
    "enum pipe_format": "format",
    "mesa_scope": "execution_scope memory_scope",
    "nir_alu_type": "dest_type src_type type",
    "nir_atomic_op": "atomic_op",
    "nir_cmat_signed": "cmat_signed_mask",
    "nir_descriptor_type": "desc_type",
    "nir_memory_semantics": "memory_semantics",
    "nir_op": "alu_op",
    "nir_preamble_class": "preamble_class",
    "nir_ray_query_value": "ray_query_value",
    "nir_resource_data_intel": "resource_access_intel",
    "nir_resource_type": "resource_type",
    "nir_rounding_mode": "rounding_mode",
    "nir_variable_mode": "memory_modes",
    "struct glsl_cmat_description": "cmat_desc dst_cmat_desc src_cmat_desc",
    "struct nir_io_semantics": "io_semantics",
    "struct nir_io_xfb": "io_xfb io_xfb2",
}
C_TYPES = {name: c_type for c_type, names in _INDICES_OF_C_TYPE.items() for name in names.split()}

# The indices that a dump spells differently from their definition.
NAME_OF_PRINTED = {
    "wrmask": "write_mask",
    "mem_modes": "memory_modes",
    "mem_semantics": "memory_semantics",
    "class": "preamble_class",
    "resource_intel": "resource_access_intel",
    "cmat_signed": "cmat_signed_mask",
    "io": "io_semantics",
    "xfb": "io_xfb",
    "xfb2": "io_xfb2",
}
PRINTED_NAMES = {name: printed for printed, name in NAME_OF_PRINTED.items()}

# From the lowest bit up, for the releases and the indices that print a bare number.
_ACCESS_BITS = (
    "coherent restrict volatile writeonly readonly non-uniform reorderable non-temporal include-helpers "
    "is-swizzled-amd uses-format-amd fmask-lowered-amd speculatable cp-ge-coherent-amd in-bounds keep-scalar "
    "smem-amd skip-helpers atomic fused-eu-disable-intel sparse istream-pan estream-pan"
)
_BASE_TYPE_BITS = {0x02: "int", 0x04: "uint", 0x06: "bool", 0x80: "float"}
_BASE_TYPE_MASK = 0x86


def channel_letters(num_components: int) -> str:
    return "xyzw" if num_components <= 4 else "abcdefghijklmnop"


class IoSemantics(NamedTuple):
    location: str
    """As printed: `VARYING_SLOT_VAR0`, or `32` in older releases."""
    num_slots: int = 1
    flags: frozenset[str] = frozenset()
    """As printed: `dualsrc`, `fbfetch`, `mediump`, `high_16bits`, `no_varying`…"""
    gs_streams: tuple[int, ...] = ()


class XfbOutput(NamedTuple):
    components: range
    buffer: int
    offset: int


IndexValue = int | bool | str | AluType | frozenset[str] | IoSemantics | tuple[XfbOutput, ...]


class Indices(dict[str, IndexValue]):
    """An instruction's indices by Mesa's names. The typed getters pass over what is absent or unreadable."""

    def number(self, name: str) -> int | None:
        return value if isinstance(value := self.get(name), int) else None

    def text(self, name: str) -> str | None:
        return value if isinstance(value := self.get(name), str) else None

    def flags(self, name: str) -> frozenset[str]:
        return value if isinstance(value := self.get(name), frozenset) else frozenset()

    def alu_type(self, name: str) -> AluType | None:
        return value if isinstance(value := self.get(name), AluType) else None

    @property
    def io_semantics(self) -> IoSemantics | None:
        return value if isinstance(value := self.get("io_semantics"), IoSemantics) else None

    @property
    def xfb(self) -> list[XfbOutput]:
        groups = (self.get(name) for name in ("io_xfb", "io_xfb2"))
        outputs = (each for group in groups if isinstance(group, tuple) for each in group)
        return [each for each in outputs if isinstance(each, XfbOutput)]


@lru_cache(maxsize=4096)
def decode_index(name: str, printed: str) -> IndexValue:
    """The value of an index. That of an enum is its text, as is whatever cannot be read."""
    # Where a dump stands inside a C comment, the ` /*15*/` after a value is left as ` *15*`.
    printed = printed.partition(" *")[0].strip()
    decode = _DECODER_OF_INDEX.get(name) or _DECODER_OF_C_TYPE.get(C_TYPES.get(name, "int"), str)
    try:
        return decode(printed)
    except (KeyError, ValueError):
        return printed


def decode_indices(
    printed: Sequence[tuple[str, str]], positional: Sequence[int] = (), declared: Sequence[str] = ()
) -> Indices:
    """All indices of an instruction. `declared` are its signature's, which name those printed bare."""
    indices = Indices()
    if len(positional) == len(declared):
        indices.update(
            (name, decode_index(name, str(number))) for name, number in zip(declared, positional, strict=True)
        )
    numeric_mask = indices.number("write_mask")
    indices.update((name, decode_index(name, text)) for name, text in printed if name)
    if numeric_mask:  # the letters show only the channels that exist
        indices["write_mask"] = numeric_mask | (indices.number("write_mask") or 0)
    if bare := [text for name, text in printed if not name]:
        if "fp_math_ctrl" in declared:
            indices["fp_math_ctrl"] = decode_index("fp_math_ctrl", ",".join(bare))
        indices.update(zip((name for name in declared if name.endswith("cmat_desc")), bare, strict=False))
    return indices


def _unsigned(text: str) -> int:
    """Mesa prints these with `%d`, so the largest is spelt -1."""
    return number % (1 << 32) if (number := int(text)) < 0 else number


def _boolean(text: str) -> bool:
    return text == "true" if text in ("true", "false") else bool(int(text))


def _write_mask(text: str) -> int:
    if text.removeprefix("-").isdecimal():
        return _unsigned(text)
    return sum({1 << CHANNELS.get(letter, NO_SUCH_CHANNEL) for letter in text})


def _alu_type(text: str) -> AluType:
    if text.isdecimal():
        return AluType(_BASE_TYPE_BITS[int(text) & _BASE_TYPE_MASK], int(text) & ~_BASE_TYPE_MASK)
    return AluType.parse(text)


def alu_type_number(alu_type: AluType) -> int:
    """Its value as a `nir_alu_type`, which older releases print."""
    return next(bits for bits, base in _BASE_TYPE_BITS.items() if base == alu_type.base) | alu_type.bit_size


def _flags(text: str) -> frozenset[str]:
    return frozenset(text.replace("|", " ").split()) - {"0", "none", "NONE"}


def _access(text: str) -> frozenset[str]:
    if text.isdecimal():
        return frozenset(flag for bit, flag in enumerate(_ACCESS_BITS.split()) if int(text) >> bit & 1)
    return _flags(text)


def _float_controls(text: str) -> frozenset[str]:
    return _flags(text.replace("preserve:", "").replace(",", " ")) - {"fp-fast-math"}


def _io_semantics(text: str) -> IoSemantics:
    found = re.fullmatch(r"location= *(\S+)(?: +slots=(\d+))?([^(]*)(?:\(([^)]*)\))?(.*)", text)
    if not found:
        raise ValueError(text)
    location, num_slots, flags, streams, later_flags = found.groups("")
    gs_streams = tuple(int(each.partition("=")[2]) for each in streams.split())
    return IoSemantics(
        location, int(num_slots or 1), _flags(flags + later_flags) - {"gs_streams"}, gs_streams
    )


def _xfb(text: str) -> tuple[XfbOutput, ...]:
    outputs = re.findall(r"components?=(\d)(?:\.\.(\d+))? buffer=(\d+) offset=(\d+)", text)
    return tuple(
        XfbOutput(range(int(first), min(int(last or first), NO_SUCH_CHANNEL) + 1), int(buffer), int(offset))
        for first, last, buffer, offset in outputs
    )


_Decoder = Callable[[str], IndexValue]
_DECODER_OF_C_TYPE: dict[str, _Decoder] = {
    "int": int,
    **dict.fromkeys(("unsigned", "uint8_t", "uint16_t"), _unsigned),
    "bool": _boolean,
    "enum gl_access_qualifier": _access,
    "nir_alu_type": _alu_type,
    **dict.fromkeys(
        ("nir_cmat_signed", "nir_memory_semantics", "nir_resource_data_intel", "nir_variable_mode"), _flags
    ),
    "struct nir_io_semantics": _io_semantics,
    "struct nir_io_xfb": _xfb,
}
# Mesa declares these as `unsigned`, but they hold something else.
_DECODER_OF_INDEX: dict[str, _Decoder] = {
    "write_mask": _write_mask,
    "fp_math_ctrl": _float_controls,
    "interp_mode": str,
    "reduction_op": str,
}
