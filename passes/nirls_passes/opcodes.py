"""The families of opcodes that targets and passes speak of."""

from nirls_ir.opinfo.traits import VECTOR_SIZES

TRANSCENDENTALS = frozenset(("fexp2", "flog2", "frcp", "frsq", "fsqrt", "fsin", "fcos"))
SHIFTS = frozenset(("ishl", "ishr", "ushr"))
NEGATIONS = frozenset(("fneg", "ineg"))
# Each with an opcode that its pieces need.
SPLITTABLE_PACKS = {
    "pack_half_2x16": "pack_half_2x16_split",
    "unpack_half_2x16": "unpack_half_2x16_split_x",
    "pack_uvec2_to_uint": "extract_u16",
    "pack_uvec4_to_uint": "extract_u8",
}
SIZED_SELECTS = {f"b{bit_size}csel": bit_size for bit_size in (8, 16, 32)}
_COMPARISONS = ("feq", "fneu", "flt", "fge", "ieq", "ine", "ilt", "ige", "ult", "uge")
BOOLEANS = frozenset(
    [f"{op}{bit_size}" for op in _COMPARISONS for bit_size in ("", 8, 16, 32)]
    + [f"{kind}2b{bit_size}" for kind in "bfi" for bit_size in (1, 8, 16, 32)]
    + ["bcsel", *SIZED_SELECTS]
)

# A reduction does one opcode, if any, on each channel, and joins the results with another.
ALL_ANY = {
    f"b{size}{name}{count}": (f"{compare}{size}", join)
    for name, compare, join in (
        ("all_fequal", "feq", "iand"),
        ("all_iequal", "ieq", "iand"),
        ("any_fnequal", "fneu", "ior"),
        ("any_inequal", "ine", "ior"),
    )
    for size in ("", 8, 16, 32)
    for count in VECTOR_SIZES
}
ALL_ANY |= {f"fall_equal{count}": ("seq", "fmin") for count in VECTOR_SIZES}
ALL_ANY |= {f"fany_nequal{count}": ("sne", "fmax") for count in VECTOR_SIZES}

HOMOGENEOUS_DOTS = ("fdph", "fdph_replicated")
DOT_PRODUCTS = {
    name: ("fmul", "fadd")
    for count in VECTOR_SIZES
    for name in (
        f"fdot{count}",
        f"fdot{count}_replicated",
        f"fdot_replicated{count}",
        *HOMOGENEOUS_DOTS,
    )
}

REDUCTIONS = ALL_ANY | DOT_PRODUCTS | {f"fsum{count}": ("", "fadd") for count in VECTOR_SIZES}
