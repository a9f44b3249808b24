"""The families of opcodes that targets and passes speak of."""

TRANSCENDENTALS = frozenset(("fexp2", "flog2", "frcp", "frsq", "fsqrt", "fsin", "fcos"))
SHIFTS = frozenset(("ishl", "ishr", "ushr"))
NEGATIONS = frozenset(("fneg", "ineg"))
MOVES = frozenset(("mov", "imov", "fmov"))  # Mesa 19 has the last two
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

_WIDTHS = (2, 3, 4, 5, 8, 16)
VECTORS = frozenset(f"vec{width}" for width in _WIDTHS)

# A reduction does one opcode, if any, on each channel, and joins the results with another.
ALL_ANY = {
    f"b{size}{name}{width}": (f"{compare}{size}", join)
    for name, compare, join in (
        ("all_fequal", "feq", "iand"),
        ("all_iequal", "ieq", "iand"),
        ("any_fnequal", "fneu", "ior"),
        ("any_inequal", "ine", "ior"),
    )
    for size in ("", 8, 16, 32)
    for width in _WIDTHS
}
ALL_ANY |= {f"fall_equal{width}": ("seq", "fmin") for width in _WIDTHS}
ALL_ANY |= {f"fany_nequal{width}": ("sne", "fmax") for width in _WIDTHS}

HOMOGENEOUS_DOTS = ("fdph", "fdph_replicated")
DOT_PRODUCTS = {
    name: ("fmul", "fadd")
    for width in _WIDTHS
    for name in (
        f"fdot{width}",
        f"fdot{width}_replicated",
        f"fdot_replicated{width}",
        *HOMOGENEOUS_DOTS,
    )
}

REDUCTIONS = ALL_ANY | DOT_PRODUCTS | {f"fsum{width}": ("", "fadd") for width in _WIDTHS}
