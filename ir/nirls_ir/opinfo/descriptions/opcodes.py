"""What each ALU opcode does, in words. The sources are `a`, `b`, `c` and `d`, as in its formula."""

import re
from collections.abc import Callable

from nirls_ir.opinfo.renamed import RENAMED_OPCODES

_FLOAT = {
    "fadd": "Adds two floats.",
    "fsub": "Subtracts one float from another.",
    "fmul": "Multiplies two floats.",
    "fmul_rtz": "Multiplies two floats and rounds toward zero.",
    "fmulz": "Multiplies, but a zero factor gives +0 even against infinity or NaN.",
    "ffma": (
        "Multiplies and adds. From Mesa 26.2 it rounds once; before, a back end may also round the product."
    ),
    "ffma_weak": "Multiplies and adds. A back end may round the product first, or not.",
    "fmad": "Multiplies, rounds the product, and adds.",
    "ffmaz": "Like `ffma`, but a zero factor makes the product +0.",
    "fmadz": "Like `fmad`, but a zero factor makes the product +0.",
    "fdiv": "Divides two floats.",
    "fmod": "Float remainder with the sign of the divisor.",
    "frem": "Float remainder with the sign of the dividend.",
    "flrp": "Blends from `a` to `b` as `c` goes from 0 to 1.",
    "fneg": "Flips a float's sign, that of zero too.",
    "fabs": "Clears a float's sign.",
    "fsign": "A float's sign as -1 or 1. Zero stays as it is; NaN gives 0.",
    "fcopysign_pco": "The magnitude of `a` with the sign of `b`.",
    "fsat": "Clamps to the range 0 to 1. NaN gives 0.",
    "fsat_signed": "Clamps to the range -1 to 1.",
    "fclamp_pos": "Replaces a negative number or NaN with 0.",
    "fmin": "The smaller float. A number wins over NaN, and -0 is below +0.",
    "fmax": "The larger float. A number wins over NaN, and +0 is above -0.",
    "fmin_agx": "The smaller float, handed on bit for bit.",
    "fmax_agx": "The larger float, handed on bit for bit.",
    "fcanonicalize": "Passes a float through the arithmetic unit, which may flush a denormal.",
    "fmov": "Copies a float; modifiers treat it as one.",
    "ffloor": "Rounds down to a whole number.",
    "fceil": "Rounds up to a whole number.",
    "ftrunc": "Rounds toward zero to a whole number.",
    "fround_even": "Rounds to the nearest whole number; a tie goes to the even one.",
    "ffract": "The distance above the next lower whole number.",
    "fquantize2f16": "Keeps only the precision of a normal 16-bit float.",
    "frcp": "Reciprocal.",
    "fsqrt": "Square root.",
    "frsq": "Reciprocal of the square root.",
    "fexp2": "Two to a power.",
    "flog2": "Logarithm to base two.",
    "fpow": "Raises a float to a power.",
    "fsin": "Sine of an angle in radians.",
    "fcos": "Cosine of an angle in radians.",
    "fsin_normalized_2_pi": "Sine of an angle in whole turns.",
    "fcos_normalized_2_pi": "Cosine of an angle in whole turns.",
    "fsin_mdg": "Sine of an angle in half turns.",
    "fcos_mdg": "Cosine of an angle in half turns.",
    "fsin_agx": "Sine of an angle in quarter turns.",
    "ldexp": "Scales a float by a power of two. Mesa folds a result that is not a normal number to zero.",
    "ldexp16_pan": "`ldexp` with a 16-bit exponent.",
    "frexp_sig": "The significand of a float, between 0.5 and 1 in magnitude.",
    "frexp_exp": "The exponent that goes with `frexp_sig`.",
    "fisfinite": "Whether a float is neither infinite nor NaN.",
    "fisnormal": "Whether a float is finite, and neither zero nor denormal.",
    "fdph": "Dot product of `a`, taken to have a `w` of 1, with `b`.",
    "fdph_replicated": "`fdph`, with the result in every channel.",
    "f16dot2_fadd": "Adds the dot product of two 16-bit pairs to `c`.",
    "fand": "Logical and of floats that stand for booleans.",
    "for": "Logical or of floats that stand for booleans.",
    "fxor": "Exclusive or of floats that stand for booleans.",
    "fnot": "Logical not of a float that stands for a boolean.",
    "cube_amd": "Projects a direction on a cube map, before the division by the major axis.",
    "cube_face_coord": "Where a direction meets its face of a cube map.",
    "cube_face_index": "The face of a cube map that a direction points at.",
}

_INTEGER = {
    "iadd": "Adds integers, wrapping around.",
    "iadd3": "Adds three integers, wrapping around.",
    "isub": "Subtracts integers, wrapping around.",
    "imul": "Multiplies integers and keeps the low half.",
    "amul": "Multiplies for an address, so a back end may assume that it stays inside the variable.",
    "imad": "Multiplies and adds integers, wrapping around.",
    "ineg": "Negates an integer. The most negative one stays as it is.",
    "iabs": "Magnitude of an integer. The most negative one stays as it is.",
    "isign": "An integer's sign.",
    "irem": "Signed remainder with the sign of the dividend.",
    "imod": "Signed remainder with the sign of the divisor.",
    "umod": "Unsigned remainder.",
    "udiv_aligned_4": "Divides by 4. Undefined unless `a` is a multiple of 4.",
    "uadd_carry": "The carry out of an unsigned addition.",
    "usub_borrow": "The borrow of an unsigned subtraction.",
    "uabs_isub": "The distance between two signed integers, as an unsigned one.",
    "uabs_usub": "The distance between two unsigned integers.",
    "uadd64_32": "Adds a 32-bit integer to a 64-bit one that is held in halves.",
    "umad64_32": "Adds a full product to a 64-bit integer that is held in halves.",
    "umul_16x16": "Multiplies the unsigned low halves of two integers.",
    "imadsh_mix16": (
        "A cross term of a product built from 16-bit halves. Mesa 22.3 has `a` and `b` the other way."
    ),
    "imad24_ir3": "Multiplies the signed low 24 bits of two integers, and adds.",
    "umad24": "Multiplies the unsigned low 24 bits of two integers, and adds.",
    "umad24_relaxed": "Multiplies and adds. Undefined unless both factors fit in 24 bits.",
    "imadshl_agx": "Adds a shifted integer to a product.",
    "imsubshl_agx": "Subtracts a shifted integer from a product.",
    "ilea_agx": "Adds a scaled, signed 32-bit index to a 64-bit address.",
    "ulea_agx": "Adds a scaled, unsigned 32-bit index to a 64-bit address.",
    "lea_nv": "Adds a scaled index to an address.",
    "bounds_agx": "Keeps `a` only if the offset `b` is within the bound `c`.",
    "sad_u8x4": "Adds the distances between corresponding bytes to `c`.",
    "msad_4x8": "Adds the distances between corresponding bytes to `c`, leaving out the zero bytes of `a`.",
    "mqsad_4x8": "`msad_4x8` against four windows of `b`, each one byte further on.",
    "usadd_4x8": "Adds corresponding bytes, stopping at 255.",
    "ussub_4x8": "Subtracts corresponding bytes, stopping at 0.",
    "umin_4x8": "The smaller of each pair of corresponding bytes.",
    "umax_4x8": "The larger of each pair of corresponding bytes.",
    "umul_unorm_4x8": "Multiplies corresponding bytes as fractions of 255.",
}

_BITS = {
    "mov": "Copies a value, through its swizzle.",
    "imov": "Copies an integer; modifiers treat it as one.",
    "iand": "Bitwise and; on booleans, logical and.",
    "ior": "Bitwise or; on booleans, logical or.",
    "ixor": "Bitwise exclusive or; on booleans, whether they differ.",
    "inot": "Flips every bit; on a boolean, logical not.",
    "ishl": "Shifts left. The count wraps at the size.",
    "ishr": "Shifts right, filling with the sign. The count wraps at the size.",
    "ushr": "Shifts right, filling with zeros. The count wraps at the size.",
    "urol": "Rotates left.",
    "uror": "Rotates right.",
    "shfr": "Shifts a pair of words right and keeps the low one.",
    "alignbyte_amd": "Shifts a pair of words right by whole bytes and keeps the low one.",
    "extr_agx": "Takes `d` bits from a pair of words; 0 stands for 32.",
    "shlg_ir3": "Shifts left, then ors.",
    "shrg_ir3": "Shifts right, then ors.",
    "shlm_ir3": "Shifts left, then masks.",
    "shrm_ir3": "Shifts right, then masks.",
    "andg_ir3": "Masks, then ors.",
    "bit_count": "Counts the bits that are set.",
    "bitfield_reverse": "Reverses the order of the bits.",
    "find_lsb": "Position of the lowest set bit.",
    "ufind_msb": "Position of the highest set bit.",
    "ifind_msb": "Position of the highest bit that differs from the sign.",
    "ufind_msb_rev": "Position of the highest set bit, counted from the top.",
    "ifind_msb_rev": "Position of the highest bit that differs from the sign, counted from the top.",
    "uclz": "Counts the zeros above the highest set bit.",
    "bfm": "Makes a mask of `a` bits that starts at bit `b`.",
    "bfi": "Puts the low bits of `b` into `c`, where the mask `a` says.",
    "bitfield_select": "Takes each bit from `b` where `a` is set, else from `c`.",
    "bitfield_insert": "Puts the low `d` bits of `b` into `a` at bit `c`. Undefined if they do not fit.",
    "bitfield_insert_etna": "`bitfield_insert` with the offset and the count in one vector.",
    "interleave": "Alternates the bits of two 16-bit integers, as in a Morton code.",
    "byte_perm_amd": "Picks each byte from a pair of words. Selectors from 8 up give a sign, 0 or 255.",
    "prmt_nv": "Picks each byte from a pair of words. A selector's top bit asks for that byte's sign.",
    "fcsel": "Chooses by a float that stands for a boolean.",
    "fcsel_gt": "Chooses by whether a float is positive.",
    "fcsel_ge": "Chooses by whether a float is zero or more.",
    "icsel_eqz": "Chooses by whether an integer is zero.",
    "bcsel_pan": "Chooses by a mask of the same size as the values.",
    "i32csel_gt": "Chooses by whether an integer is positive.",
    "i32csel_ge": "Chooses by whether an integer is zero or more.",
    "b32fcsel_mdg": "Chooses between floats, which may carry modifiers, by a 32-bit boolean.",
}

_FORMATS = {
    "f2i32_rtne": "Converts a float to the nearest integer; a tie goes to the even one.",
    "f2u32_rtne": "Converts a float to the nearest unsigned integer; a tie goes to the even one.",
    "pack_half_2x16_rtz_split": "Packs two floats as 16-bit floats, rounding toward zero.",
    "pack_uint_2x16": "Clamps two unsigned integers to 16 bits and packs them.",
    "pack_sint_2x16": "Clamps two signed integers to 16 bits and packs them.",
    "pack_uvec2_to_uint": "Packs the low halves of two integers.",
    "pack_uvec4_to_uint": "Packs the low bytes of four integers.",
    "pack_double_2x32_dxil": "Joins two words into a double, in a form that no pass lowers.",
    "unpack_double_2x32_dxil": "Splits a double into two words, in a form that no pass lowers.",
    "unpack_half_x_dxil": "Widens the 16-bit float in the low half of a word.",
    "pack_2x32_to_2x16_v3d": "Packs the low halves of two words.",
    "pack_4x16_to_4x8_v3d": "Packs the low byte of each half of two words.",
    "pack_32_to_r11g11b10_v3d": "Packs three 16-bit floats as R11G11B10.",
    "pack_uint_32_to_r10g10b10a2_v3d": "Packs four 16-bit integers as R10G10B10A2.",
    "pack_2x16_to_unorm_2x8_v3d": "Turns each 16-bit float of a word into an 8-bit unorm.",
    "pack_2x16_to_snorm_2x8_v3d": "Turns each 16-bit float of a word into an 8-bit snorm.",
    "pack_2x16_to_unorm_2x10_v3d": "Turns each 16-bit float of a word into a 10-bit unorm.",
    "pack_2x16_to_unorm_10_2_v3d": "Turns the 16-bit floats of a word into a 10-bit and a 2-bit unorm.",
    "f2unorm_16_v3d": "Converts a float to a 16-bit unorm.",
    "f2snorm_16_v3d": "Converts a float to a 16-bit snorm.",
    "unorm2f_16_v3d": "Converts a 16-bit unorm to a float.",
    "snorm2f_16_v3d": "Converts a 16-bit snorm to a float.",
    "bf2f": "Widens a bfloat16 to a 32-bit float.",
    "f2bf": "Rounds a 32-bit float to the nearest bfloat16.",
    "bfmul": "Multiplies two bfloat16 numbers.",
    "bffma": "Multiplies and adds bfloat16 numbers.",
    "bfmul_mixed_intel": "Multiplies a bfloat16 by a 32-bit float, giving a bfloat16.",
    "bffma_mixed_intel": "`bffma` with a 32-bit float as the first factor.",
    "bfdot2_fadd": "Adds the dot product of two bfloat16 pairs to a 32-bit float.",
    "bfdot2_bfadd": "Adds the dot product of two bfloat16 pairs to a bfloat16.",
}

_SINGLES = _FLOAT | _INTEGER | _BITS | _FORMATS

_KINDS = {"f": "float", "i": "signed integer", "u": "unsigned integer", "b": "boolean"}
_RELATIONS = {"lt": "is less than", "ge": "is at least", "eq": "equals", "ne": "differs from"}
_ROUNDINGS = {
    None: "",
    "rtne": " It rounds to nearest, ties to even.",
    "rtz": " It rounds toward zero.",
    "ru": " It rounds up.",
    "rd": " It rounds down.",
    "sat": " A value out of range is clamped, and NaN gives 0.",
}

_Family = Callable[..., str]
_FAMILIES: list[tuple[str, _Family]] = []


def _family(pattern: str) -> Callable[[_Family], _Family]:
    """Describe every name that `pattern` matches. The function receives its groups."""

    def register(describe: _Family) -> _Family:
        _FAMILIES.append((pattern, describe))
        return describe

    return register


def describe_opcode(name: str) -> str | None:
    name = RENAMED_OPCODES.get(name, name)
    if name in _SINGLES:
        return _SINGLES[name]
    for pattern, describe in _FAMILIES:
        if match := re.fullmatch(pattern, name):
            return describe(*match.groups())
    return None


def _a(kind: str) -> str:
    return f"{'an' if kind == 'u' else 'a'} {_KINDS[kind]}"


def _boolean_note(suffix: str | None) -> str:
    if suffix == "_pan":
        return " The result has the size of the sources, all ones for true."
    return f" The result has {suffix} bits, all ones for true." if suffix else ""


@_family(r"([fiub])2([fiub])(\d+|mp)(?:_(rtne|rtz|ru|rd|sat))?")
def _conversion(source: str, result: str, size: str, mode: str | None) -> str:
    text = f"Converts {_a(source)} to a {'16' if size == 'mp' else size}-bit {_KINDS[result]}."
    if source == "f" and result in "iu":
        text += " It rounds toward zero." + ("" if mode else " Undefined if it does not fit.")
    elif source in "iu" and result in "iu":
        text += f" It drops high bits, or fills them with {'the sign' if source == 'i' else 'zeros'}."
    if size == "mp":
        text += " Medium precision: a pass may remove it together with a conversion back to 32 bits."
    return text + _ROUNDINGS[mode]


@_family(r"([fiu])(lt|ge|eq|ne)([uo])?(8|16|32|_pan)?")
def _comparison(kind: str, relation: str, order: str | None, suffix: str | None) -> str:
    noun = "integer" if kind == "i" and relation in ("eq", "ne") else _KINDS[kind]
    text = f"Whether one {noun} {_RELATIONS[relation]} another."
    if kind == "f":
        text += f" {order == 'u' or (relation == 'ne' and order is None)} if either is NaN."
    return text + _boolean_note(suffix)


@_family(r"f(un)?ord(8|16|32|_pan)?")
def _orderedness(unordered: str | None, suffix: str | None) -> str:
    return f"Whether {'either' if unordered else 'neither'} float is NaN." + _boolean_note(suffix)


@_family(r"fisfinite(32)")
def _sized_finiteness(bit_size: str) -> str:
    return _SINGLES["fisfinite"] + _boolean_note(bit_size)


@_family(r"bit(n?)z(8|16|32)?")
def _bit_test(nonzero: str, bit_size: str | None) -> str:
    return f"Whether bit `b` of `a` is {'set' if nonzero else 'clear'}." + _boolean_note(bit_size)


@_family(r"s(lt|ge|eq|ne)")
def _float_comparison(relation: str) -> str:
    return f"Whether one float {_RELATIONS[relation]} another, as a float."


@_family(r"([bf])(8|16|32)?(all|any)_([fi]?)n?equal(\d+)")
def _vector_comparison(result: str, bit_size: str | None, quantifier: str, kind: str, count: str) -> str:
    relation = "are equal in every" if quantifier == "all" else "differ in any"
    text = f"Whether two vectors of {count} {'integers' if kind == 'i' else 'floats'} {relation} channel"
    return f"{text}, as a float." if result == "f" else f"{text}.{_boolean_note(bit_size)}"


@_family(r"b(8|16|32)?csel")
def _selection(bit_size: str | None) -> str:
    return f"Chooses between two values, channel by channel, by a boolean of size {bit_size or 1}."


@_family(r"vec(\d+)")
def _vector(count: str) -> str:
    return f"Builds a vector from one channel of each of {count} sources."


@_family(r"(b?)fdot(\d+)(_replicated)?")
def _dot_product(bfloat: str, count: str, replicated: str | None) -> str:
    text = f"Dot product of two vectors of {count} {'bfloat16 numbers' if bfloat else 'floats'}"
    return text + (", in every channel." if replicated else ".")


@_family(r"fsum(\d)")
def _sum(count: str) -> str:
    return f"Adds up the {count} channels of a vector."


@_family(r"(s|u|su)dot_(\d)x(\d+)_[iu]add(_sat)?")
def _packed_dot_product(signs: str, count: str, bit_size: str, saturate: str | None) -> str:
    parts = {"s": "signed", "u": "unsigned", "su": "signed (`a`) and unsigned (`b`)"}[signs]
    text = f"Adds to `c` the dot product of words that each hold {count} {parts} {bit_size}-bit integers."
    return f"{text} The sum is clamped." if saturate else text


@_family(r"(e4m3fn|e5m2)(?:_(e5m2))?_dot4_fadd")
def _float8_dot_product(first: str, second: str | None) -> str:
    formats = f"{first} (`a`) and {second} (`b`)" if second else first
    return f"Adds to `c` the dot product of words that each hold four 8-bit {formats} floats."


@_family(r"(e4m3fn|e5m2)2f")
def _from_float8(layout: str) -> str:
    return f"Widens an 8-bit {layout} float to 32 bits."


@_family(r"f2(e4m3fn|e5m2)(_sat|_satfn)?")
def _to_float8(layout: str, mode: str | None) -> str:
    notes = {None: "", "_sat": " Large values are clamped.", "_satfn": " Large finite values are clamped."}
    return f"Rounds a 32-bit float to an 8-bit {layout} float.{notes[mode]}"


@_family(r"fdd([xy])(?:_(fine|coarse|must_abs_mali))?")
def _derivative(axis: str, variant: str | None) -> str:
    note = {
        None: "",
        "fine": " Each row or column of a quad has its own.",
        "coarse": " The whole quad shares one.",
        "must_abs_mali": " Only its magnitude is right.",
    }[variant]
    return f"How much a value changes from one pixel to the next along {axis}.{note}"


@_family(r"fnoise(\d)_(\d)")
def _noise(results: str, sources: str) -> str:
    return f"GLSL's noise, from {sources} channels to {results}. Mesa folds it to zero."


@_family(r"([iu])(min|max)")
def _extreme(kind: str, which: str) -> str:
    return f"The {'smaller' if which == 'min' else 'larger'} of two {_KINDS[kind]}s."


@_family(r"([fiu])(min|max|med)3")
def _one_of_three(kind: str, which: str) -> str:
    word = {"min": "smallest", "max": "largest", "med": "middle"}[which]
    return f"The {word} of three {_KINDS[kind]}s."


@_family(r"([iu])div")
def _division(kind: str) -> str:
    return f"Divides {_KINDS[kind]}s, rounding toward zero."


@_family(r"([iu])(add|sub)_sat")
def _saturating(kind: str, operation: str) -> str:
    verb = "Adds" if operation == "add" else "Subtracts"
    return f"{verb} {_KINDS[kind]}s, stopping at the ends of their range."


@_family(r"([iu])(r?)hadd")
def _average(kind: str, round_up: str) -> str:
    return f"The average of two {_KINDS[kind]}s, without overflow, rounded {'up' if round_up else 'down'}."


@_family(r"([iu])mul(_high|_2x32_64|_32x16|24|24_relaxed)")
def _partial_product(kind: str, variant: str) -> str:
    numbers = f"{_KINDS[kind]}s"
    return {
        "_high": f"The high half of the full product of two {numbers}.",
        "_2x32_64": f"The full 64-bit product of two 32-bit {numbers}.",
        "_32x16": f"Multiplies {numbers}, using only the low half of `b`.",
        "24": f"Multiplies the low 24 bits of two {numbers}.",
        "24_relaxed": f"Multiplies {numbers}. Undefined unless both fit in 24 bits.",
    }[variant]


@_family(r"(lshift|rshift|arshift|lrot|rrot)_(and|or|xor)_pan")
def _shift_and_logic(shift: str, logic: str) -> str:
    opcode = {"lshift": "ishl", "rshift": "ushr", "arshift": "ishr", "lrot": "urol", "rrot": "uror"}[shift]
    return f"`{opcode}` by an 8-bit count, then `i{logic}` with `c`."


@_family(r"([iu])(bfe|bitfield_extract)")
def _bit_field(kind: str, variant: str) -> str:
    note = "Both counts wrap at 32." if variant == "bfe" else "Undefined if they lie outside `a`."
    return f"Takes `c` bits of `a`, from bit `b` up, as {_a(kind)}. {note}"


@_family(r"extract_([iu])(8|16)")
def _extraction(kind: str, bit_size: str) -> str:
    return f"Takes the {bit_size}-bit part number `b` of `a` as {_a(kind)}."


@_family(r"insert_u(8|16)")
def _insertion(bit_size: str) -> str:
    return f"Moves the low {bit_size} bits of `a` to part number `b`; the rest is zero."


@_family(r"pack_(32|64|half|[su]norm)_(\d)x(\d+)(?:_split)?")
def _pack(kind: str, count: str, bit_size: str) -> str:
    if kind.isdigit():
        text = f"Joins {count} values of {bit_size} bits into one of {kind}"
    elif kind == "half":
        text = "Packs two floats into a word as 16-bit floats"
    else:
        lowest = -1 if kind == "snorm" else 0
        text = f"Clamps {count} floats to the range {lowest} to 1 and packs them as {bit_size}-bit fractions"
    return f"{text}, the first lowest."


@_family(r"unpack_(32|64|half|[su]norm)_(\d)x(\d+)(?:_split_([xy]))?(_flush_to_zero)?")
def _unpack(kind: str, count: str, bit_size: str, half: str | None, flush: str | None) -> str:
    if half:
        text = f"Takes the {'low' if half == 'x' else 'high'} {bit_size} bits of a value"
    else:
        text = f"Splits a value into {count} parts of {bit_size} bits, the lowest first"
    remarks = {
        "half": ", widening 16-bit floats to 32 bits",
        "unorm": ", as fractions from 0 to 1",
        "snorm": ", as fractions from -1 to 1",
    }
    return text + remarks.get(kind, "") + (". Denormals become zero." if flush else ".")
