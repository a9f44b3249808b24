"""What normally rids a shader of an operation in Mesa: a compiler option, or else a pass."""

from functools import lru_cache

from nirls_ir.opinfo.signatures import Opcode
from nirls_passes.targets.names import names

# Each of these has the option `lower_` and its own name.
_HAVE_OWN_OPTION = names(
    "fdiv fpow fsat fsqrt fneg ineg fsign isign iabs umax umin fdph ffloor ffract fceil ftrunc fround_even "
    "fisnormal fquantize2f16 bitfield_insert bitfield_reverse bit_count ifind_msb ufind_msb find_lsb "
    "uadd_carry usub_borrow uadd_sat usub_sat iadd_sat pack_half_2x16 unpack_half_2x16 pack_?norm_* "
    "unpack_?norm_* pack_32_2x16_split pack_64_2x32_split"
)
# Fields of nir_shader_compiler_options, and of nir_lower_tex_options. A `has_` option must be off.
_OPTIONS = {
    "lower_fmod": "fmod frem",
    "lower_ffma{size}": "ffma",
    "lower_flrp{size}": "flrp",
    "lower_scmp": "seq sne slt sge",
    "lower_iadd_sat": "isub_sat",
    "lower_hadd": "?hadd ?rhadd",
    "lower_mul_high": "?mul_high",
    "lower_mul_32x16": "?mul_32x16",
    "lower_mul_2x32_64": "?mul_2x32_64",
    "lower_bitfield_extract": "?bitfield_extract",
    "lower_extract_byte": "extract_?8",
    "lower_extract_word": "extract_?16",
    "lower_insert_byte": "insert_u8",
    "lower_insert_word": "insert_u16",
    "lower_unpack_32_2x16_split": "unpack_32_2x16_split_?",
    "lower_unpack_64_2x32_split": "unpack_64_2x32_split_?",
    "lower_bfloat16_conversions": "bf2f f2bf",
    "lower_base_vertex": "@load_base_vertex",
    "lower_helper_invocation": "@load_helper_invocation",
    "vertex_id_zero_based": "@load_vertex_id",
    "lower_txd": "txd",
    "has_fsub": "fsub",
    "has_isub": "isub",
    "has_ldexp": "ldexp",
    "has_uclz": "uclz",
    "has_iadd3": "iadd3",
    "has_imad32": "imad",
    "has_imul24": "imul24",
    "has_umul24": "umul24",
    "has_umad24": "umad24",
    "has_amul": "amul",
    "has_mul24_relaxed": "?mul24_relaxed",
    "has_umul_16x16": "umul_16x16",
    "has_rotate{size}": "urol uror",
    "has_shfr32": "shfr",
    "has_icsel_eqz{size}": "icsel_eqz",
    "has_f2i_sat": "f2i*_sat",
    "has_f2u_sat": "f2u*_sat",
    "has_f2i32_rtne": "f2i32_rtne",
    "has_pack_32_4x8": "pack_32_4x8_split",
    "has_pack_half_2x16_rtz": "pack_half_2x16_rtz_split",
    "has_bfe": "?bfe",
    "has_bfi": "bfi",
    "has_bfm": "bfm",
    "has_bitfield_select": "bitfield_select",
    "has_bit_test": "bitz bitnz",
    "has_find_msb_rev": "?find_msb_rev",
    "has_fmulz": "fmulz ffmaz",
    "has_fcanonicalize": "fcanonicalize",
    "has_fused_comp_and_csel": "fcsel_g? i32csel_g?",
    "has_fneo_fcmpu": "fneo fequ fltu fgeu",
    "has_ford_funord": "ford funord",
    "has_msad": "msad_4x8",
    "has_dot_2x16": "?dot_2x16_*",
    **{f"has_{kind}dot_4x8": f"{kind}dot_4x8_?add" for kind in ("s", "u", "su")},
    **{f"has_{kind}dot_4x8_sat": f"{kind}dot_4x8_?add_sat" for kind in ("s", "u", "su")},
}
_PASSES = {
    "nir_lower_idiv": "idiv udiv imod umod irem",
    "nir_lower_frexp": "frexp_*",
    "nir_lower_int64": "?2i64 ?2u64",
    "nir_lower_pack": "*pack_32_2x16 *pack_32_4x8 *pack_64_2x32 *pack_64_4x16",
    "nir_opt_algebraic_late": "?2?mp",
    "nir_lower_alu_width": "reductions pack_uvec?_to_uint",
    "nir_lower_io": "@load_deref @store_deref @interp_deref_at_*",
    "nir_lower_var_copies": "@copy_deref",
    "nir_lower_memcpy": "@memcpy_deref",
    "nir_lower_explicit_io": "@deref_atomic* @deref_buffer_array_length @deref_mode_is",
    "nir_lower_atomics_to_ssbo": "@atomic_counter_*",
    "nir_lower_uniforms_to_ubo": "@load_uniform",
    "nir_lower_ssbo": "@load_ssbo @store_ssbo @ssbo_atomic @ssbo_atomic_swap",
    "nir_lower_convert_alu_types": "@convert_alu_types",
    "nir_lower_gs_intrinsics": "@emit_vertex @end_primitive",
    "nir_lower_printf": "@printf",
    "nir_lower_is_helper_invocation": "@is_helper_invocation",
    "nir_lower_frag_coord_to_pixel_coord": "@load_frag_coord",
    "nir_lower_compute_system_values": "@load_global_invocation_* @load_global_size @load_workgroup_size",
    "nir_lower_subgroups": "@ballot_bit* @ballot_find_* @load_subgroup_??_mask @vote_?eq @rotate "
    "@shuffle_xor @shuffle_up @shuffle_down",
}
_NEVER_ON_DOUBLES = names("fexp2 flog2 fpow fsin* fcos*")  # `nir_lower_doubles` has no case for them


def is_opt_in(name: str) -> bool:
    """Whether Mesa keeps it only for a back end that asks for it."""
    return any(option.startswith("has_") and name in names(ops) for option, ops in _OPTIONS.items())


@lru_cache(maxsize=1024)
def remedy_for(name: str, bit_size: int = 32) -> str | None:
    """Such as "the option `lower_fmod`"."""
    if name in _HAVE_OWN_OPTION:
        return f"the option `lower_{name}`"
    for option, removed in _OPTIONS.items():
        if name in names(removed):
            return f"the option `{option.format(size=bit_size)}`" + " turned off" * option.startswith("has_")
    return next((f"`{each}`" for each, removed in _PASSES.items() if name in names(removed)), None)


def remedy_for_size(opcode: Opcode, bit_size: int) -> str | None:
    if bit_size < 32:
        return "`nir_lower_bit_size`"
    if bit_size == 32 or opcode.name in _NEVER_ON_DOUBLES:
        return None
    return "`nir_lower_doubles`" if opcode.input_types[0].base == "float" else "`nir_lower_int64`"
