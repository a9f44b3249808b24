"""A description and a formula for each ALU opcode.

In a formula the sources are `a`, `b`, `c` and `d`, and `N` is the size in bits. `x:y` joins the
bits of two values, the more significant first.
"""

import re
from collections.abc import Callable

from nirls_ir.opinfo.renamed import RENAMED_OPCODES

Described = tuple[str, str]
"""A description and a formula."""

_FLOAT: dict[str, Described] = {
    "fadd": ("Adds two floats.", "a + b"),
    "fsub": ("Subtracts one float from another.", "a - b"),
    "fmul": ("Multiplies two floats.", "a * b"),
    "fmul_rtz": ("Multiplies two floats and rounds toward zero.", "round_toward_zero(a * b)"),
    "fmulz": (
        "Multiplies, but a zero factor gives +0 even against infinity or NaN.",
        "a == 0 || b == 0 ? +0.0 : a * b",
    ),
    "ffma": ("Multiplies and adds, with one rounding.", "a * b + c"),
    "ffmaz": (
        "Like `ffma`, but a zero factor makes the product +0.",
        "(a == 0 || b == 0 ? +0.0 : a * b) + c",
    ),
    "fdiv": ("Divides two floats.", "a / b"),
    "fmod": ("Float remainder with the sign of the divisor.", "a - b * floor(a / b)"),
    "frem": ("Float remainder with the sign of the dividend.", "a - b * trunc(a / b)"),
    "flrp": ("Blends from `a` to `b` as `c` goes from 0 to 1.", "a * (1 - c) + b * c"),
    "fneg": ("Flips a float's sign, that of zero too.", "-a"),
    "fabs": ("Clears a float's sign.", "|a|"),
    "fsign": (
        "A float's sign as -1 or 1. Zero stays as it is; NaN gives 0.",
        "a > 0 ? 1.0 : a < 0 ? -1.0 : isnan(a) ? 0.0 : a",
    ),
    "fcopysign_pco": ("The magnitude of `a` with the sign of `b`.", "copysign(a, b)"),
    "fsat": ("Clamps to the range 0 to 1. NaN gives 0.", "min(max(a, 0.0), 1.0)"),
    "fsat_signed": ("Clamps to the range -1 to 1.", "min(max(a, -1.0), 1.0)"),
    "fclamp_pos": ("Replaces a negative number or NaN with 0.", "max(a, 0.0)"),
    "fmin": ("The smaller float. A number wins over NaN, and -0 is below +0.", "min(a, b)"),
    "fmax": ("The larger float. A number wins over NaN, and +0 is above -0.", "max(a, b)"),
    "fmin_agx": ("The smaller float, handed on bit for bit.", "a < b || isnan(b) ? a : b"),
    "fmax_agx": ("The larger float, handed on bit for bit.", "a > b || isnan(b) ? a : b"),
    "fcanonicalize": ("Passes a float through the arithmetic unit, which may flush a denormal.", "a * 1.0"),
    "fmov": ("Copies a float; modifiers treat it as one.", "a"),
    "ffloor": ("Rounds down to a whole number.", "floor(a)"),
    "fceil": ("Rounds up to a whole number.", "ceil(a)"),
    "ftrunc": ("Rounds toward zero to a whole number.", "trunc(a)"),
    "fround_even": ("Rounds to the nearest whole number; a tie goes to the even one.", "round_even(a)"),
    "ffract": ("The distance above the next lower whole number.", "a - floor(a)"),
    "fquantize2f16": (
        "Keeps only the precision of a normal 16-bit float.",
        "|a| < 2^-14 ? copysign(0.0, a) : float32(float16(a))",
    ),
    "frcp": ("Reciprocal.", "1 / a"),
    "fsqrt": ("Square root.", "sqrt(a)"),
    "frsq": ("Reciprocal of the square root.", "1 / sqrt(a)"),
    "fexp2": ("Two to a power.", "2^a"),
    "flog2": ("Logarithm to base two.", "log2(a)"),
    "fpow": ("Raises a float to a power.", "a^b"),
    "fsin": ("Sine of an angle in radians.", "sin(a)"),
    "fcos": ("Cosine of an angle in radians.", "cos(a)"),
    "fsin_normalized_2_pi": ("Sine of an angle in whole turns.", "sin(2 * pi * a)"),
    "fcos_normalized_2_pi": ("Cosine of an angle in whole turns.", "cos(2 * pi * a)"),
    "fsin_mdg": ("Sine of an angle in half turns.", "sin(pi * a)"),
    "fcos_mdg": ("Cosine of an angle in half turns.", "cos(pi * a)"),
    "fsin_agx": ("Sine of an angle in quarter turns.", "sin(pi / 2 * a)"),
    "ldexp": ("Scales a float by a power of two. A denormal result becomes zero.", "a * 2^b"),
    "ldexp16_pan": ("`ldexp` with a 16-bit exponent.", "a * 2^b"),
    "frexp_sig": ("The significand of a float, between 0.5 and 1 in magnitude.", "a / 2^frexp_exp(a)"),
    "frexp_exp": ("The exponent that goes with `frexp_sig`.", "a == 0 ? 0 : floor(log2(|a|)) + 1"),
    "fisfinite": ("Whether a float is neither infinite nor NaN.", "isfinite(a)"),
    "fisnormal": ("Whether a float is finite, and neither zero nor denormal.", "isnormal(a)"),
    "fdph": (
        "Dot product of `a`, taken to have a `w` of 1, with `b`.",
        "a.x * b.x + a.y * b.y + a.z * b.z + b.w",
    ),
    "fdph_replicated": (
        "`fdph`, with the result in every channel.",
        "a.x * b.x + a.y * b.y + a.z * b.z + b.w",
    ),
    "f16dot2_fadd": ("Adds the dot product of two 16-bit pairs to `c`.", "c + a.x * b.x + a.y * b.y"),
    "fand": ("Logical and of floats that stand for booleans.", "a != 0 && b != 0 ? 1.0 : 0.0"),
    "for": ("Logical or of floats that stand for booleans.", "a != 0 || b != 0 ? 1.0 : 0.0"),
    "fxor": ("Exclusive or of floats that stand for booleans.", "(a != 0) != (b != 0) ? 1.0 : 0.0"),
    "fnot": ("Logical not of a float that stands for a boolean.", "a == 0 ? 1.0 : 0.0"),
    "cube_amd": (
        "Projects a direction on a cube map, before the division by the major axis.",
        "(t, s, 2 * major axis, face)",
    ),
    "cube_face_coord": ("Where a direction meets its face of a cube map.", "(s, t) / (2 * major axis) + 0.5"),
    "cube_face_index": (
        "The face of a cube map that a direction points at.",
        "0 to 5 for +x, -x, +y, -y, +z, -z",
    ),
}

_INTEGER: dict[str, Described] = {
    "iadd": ("Adds integers, wrapping around.", "a + b"),
    "iadd3": ("Adds three integers, wrapping around.", "a + b + c"),
    "isub": ("Subtracts integers, wrapping around.", "a - b"),
    "imul": ("Multiplies integers and keeps the low half.", "a * b"),
    "amul": (
        "Multiplies for an address, so a back end may assume that it stays inside the variable.",
        "a * b",
    ),
    "imad": ("Multiplies and adds integers, wrapping around.", "a * b + c"),
    "ineg": ("Negates an integer. The most negative one stays as it is.", "-a"),
    "iabs": ("Magnitude of an integer. The most negative one stays as it is.", "|a|"),
    "isign": ("An integer's sign.", "a > 0 ? 1 : a < 0 ? -1 : 0"),
    "irem": ("Signed remainder with the sign of the dividend.", "b == 0 ? 0 : a - b * trunc(a / b)"),
    "imod": ("Signed remainder with the sign of the divisor.", "b == 0 ? 0 : a - b * floor(a / b)"),
    "umod": ("Unsigned remainder.", "b == 0 ? 0 : a % b"),
    "udiv_aligned_4": ("Divides by 4. Undefined unless `a` is a multiple of 4.", "a >> 2"),
    "uadd_carry": ("The carry out of an unsigned addition.", "a + b >= 2^N ? 1 : 0"),
    "usub_borrow": ("The borrow of an unsigned subtraction.", "a < b ? 1 : 0"),
    "uabs_isub": ("The distance between two signed integers, as an unsigned one.", "|a - b|"),
    "uabs_usub": ("The distance between two unsigned integers.", "|a - b|"),
    "uadd64_32": ("Adds a 32-bit integer to a 64-bit one that is held in halves.", "(low, high) of b:a + c"),
    "umad64_32": (
        "Adds a full product to a 64-bit integer that is held in halves.",
        "(low, high) of a * b + d:c",
    ),
    "umul_16x16": ("Multiplies the unsigned low halves of two integers.", "uint16(a) * uint16(b)"),
    "imadsh_mix16": (
        "A cross term of a product built from 16-bit halves. Mesa 22.3 has `a` and `b` the other way.",
        "(low16(a) * high16(b) << 16) + c",
    ),
    "imad24_ir3": ("Multiplies the signed low 24 bits of two integers, and adds.", "int24(a) * int24(b) + c"),
    "umad24": ("Multiplies the unsigned low 24 bits of two integers, and adds.", "uint24(a) * uint24(b) + c"),
    "umad24_relaxed": ("Multiplies and adds. Undefined unless both factors fit in 24 bits.", "a * b + c"),
    "imadshl_agx": ("Adds a shifted integer to a product.", "a * b + (c << d)"),
    "imsubshl_agx": ("Subtracts a shifted integer from a product.", "a * b - (c << d)"),
    "ilea_agx": ("Adds a scaled, signed 32-bit index to a 64-bit address.", "a + (int64(b) << c)"),
    "ulea_agx": ("Adds a scaled, unsigned 32-bit index to a 64-bit address.", "a + (uint64(b) << c)"),
    "lea_nv": ("Adds a scaled index to an address.", "a + (b << c % N)"),
    "bounds_agx": ("Keeps `a` only if the offset `b` is within the bound `c`.", "b <= c ? a : 0"),
    "sad_u8x4": (
        "Adds the distances between corresponding bytes to `c`.",
        "c + sum(|a.byte[i] - b.byte[i]|)",
    ),
    "msad_4x8": (
        "Adds the distances between corresponding bytes to `c`, leaving out the zero bytes of `a`.",
        "c + sum(a.byte[i] ? |a.byte[i] - b.byte[i]| : 0)",
    ),
    "mqsad_4x8": (
        "`msad_4x8` against four windows of `b`, each one byte further on.",
        "result[i] = msad_4x8(a, b.y:b.x >> 8 * i, c[i])",
    ),
    "usadd_4x8": ("Adds corresponding bytes, stopping at 255.", "min(a.byte[i] + b.byte[i], 255)"),
    "ussub_4x8": ("Subtracts corresponding bytes, stopping at 0.", "max(a.byte[i] - b.byte[i], 0)"),
    "umin_4x8": ("The smaller of each pair of corresponding bytes.", "min(a.byte[i], b.byte[i])"),
    "umax_4x8": ("The larger of each pair of corresponding bytes.", "max(a.byte[i], b.byte[i])"),
    "umul_unorm_4x8": ("Multiplies corresponding bytes as fractions of 255.", "a.byte[i] * b.byte[i] / 255"),
}

_BITS: dict[str, Described] = {
    "mov": ("Copies a value, through its swizzle.", "a"),
    "imov": ("Copies an integer; modifiers treat it as one.", "a"),
    "iand": ("Bitwise and; on booleans, logical and.", "a & b"),
    "ior": ("Bitwise or; on booleans, logical or.", "a | b"),
    "ixor": ("Bitwise exclusive or; on booleans, whether they differ.", "a ^ b"),
    "inot": ("Flips every bit; on a boolean, logical not.", "~a"),
    "ishl": ("Shifts left. The count wraps at the size.", "a << b % N"),
    "ishr": ("Shifts right, filling with the sign. The count wraps at the size.", "a >> b % N"),
    "ushr": ("Shifts right, filling with zeros. The count wraps at the size.", "a >> b % N"),
    "urol": ("Rotates left.", "a << b % N | a >> -b % N"),
    "uror": ("Rotates right.", "a >> b % N | a << -b % N"),
    "shfr": ("Shifts a pair of words right and keeps the low one.", "uint32(a:b >> c % 32)"),
    "alignbyte_amd": (
        "Shifts a pair of words right by whole bytes and keeps the low one.",
        "uint32(a:b >> 8 * (c % 4))",
    ),
    "extr_agx": ("Takes `d` bits from a pair of words; 0 stands for 32.", "(b:a >> c) & (2^d - 1)"),
    "shlg_ir3": ("Shifts left, then ors.", "(a << b % N) | c"),
    "shrg_ir3": ("Shifts right, then ors.", "(a >> b % N) | c"),
    "shlm_ir3": ("Shifts left, then masks.", "(a << b % N) & c"),
    "shrm_ir3": ("Shifts right, then masks.", "(a >> b % N) & c"),
    "andg_ir3": ("Masks, then ors.", "(a & b) | c"),
    "bit_count": ("Counts the bits that are set.", "popcount(a)"),
    "bitfield_reverse": ("Reverses the order of the bits.", "result.bit[i] = a.bit[N - 1 - i]"),
    "find_lsb": ("Position of the lowest set bit.", "a == 0 ? -1 : trailing_zeros(a)"),
    "ufind_msb": ("Position of the highest set bit.", "a == 0 ? -1 : floor(log2(a))"),
    "ifind_msb": ("Position of the highest bit that differs from the sign.", "ufind_msb(a < 0 ? ~a : a)"),
    "ufind_msb_rev": (
        "Position of the highest set bit, counted from the top.",
        "a == 0 ? -1 : 31 - ufind_msb(a)",
    ),
    "ifind_msb_rev": (
        "Position of the highest bit that differs from the sign, counted from the top.",
        "ufind_msb_rev(a < 0 ? ~a : a)",
    ),
    "uclz": ("Counts the zeros above the highest set bit.", "31 - ufind_msb(a)"),
    "bfm": ("Makes a mask of `a` bits that starts at bit `b`.", "(2^(a % 32) - 1) << b % 32"),
    "bfi": ("Puts the low bits of `b` into `c`, where the mask `a` says.", "(b << find_lsb(a)) & a | c & ~a"),
    "bitfield_select": ("Takes each bit from `b` where `a` is set, else from `c`.", "a & b | ~a & c"),
    "bitfield_insert": (
        "Puts the low `d` bits of `b` into `a` at bit `c`. Undefined if they do not fit.",
        "a.bit[c .. c + d - 1] = b",
    ),
    "interleave": (
        "Alternates the bits of two 16-bit integers, as in a Morton code.",
        "result.bit[2 * i] = a.bit[i], result.bit[2 * i + 1] = b.bit[i]",
    ),
    "byte_perm_amd": (
        "Picks each byte from a pair of words. Selectors from 8 up give a sign, 0 or 255.",
        "result.byte[i] = (a:b).byte[c.byte[i]]",
    ),
    "prmt_nv": (
        "Picks each byte from a pair of words. A selector's top bit asks for that byte's sign.",
        "result.byte[i] = (c:b).byte[a.nibble[i] % 8]",
    ),
    "fcsel": ("Chooses by a float that stands for a boolean.", "a != 0.0 ? b : c"),
    "fcsel_gt": ("Chooses by whether a float is positive.", "a > 0.0 ? b : c"),
    "fcsel_ge": ("Chooses by whether a float is zero or more.", "a >= 0.0 ? b : c"),
    "icsel_eqz": ("Chooses by whether an integer is zero.", "a == 0 ? b : c"),
    "i32csel_gt": ("Chooses by whether an integer is positive.", "a > 0 ? b : c"),
    "i32csel_ge": ("Chooses by whether an integer is zero or more.", "a >= 0 ? b : c"),
    "b32fcsel_mdg": ("Chooses between floats, which may carry modifiers, by a 32-bit boolean.", "a ? b : c"),
}

_FORMATS: dict[str, Described] = {
    "f2i32_rtne": (
        "Converts a float to the nearest integer; a tie goes to the even one.",
        "int32(round_even(a))",
    ),
    "pack_half_2x16_rtz_split": (
        "Packs two floats as 16-bit floats, rounding toward zero.",
        "float16(b):float16(a)",
    ),
    "pack_uint_2x16": (
        "Clamps two unsigned integers to 16 bits and packs them.",
        "min(a.y, 65535):min(a.x, 65535)",
    ),
    "pack_sint_2x16": ("Clamps two signed integers to 16 bits and packs them.", "clamp(a.y):clamp(a.x)"),
    "pack_uvec2_to_uint": ("Packs the low halves of two integers.", "uint16(a.y):uint16(a.x)"),
    "pack_uvec4_to_uint": (
        "Packs the low bytes of four integers.",
        "uint8(a.w):uint8(a.z):uint8(a.y):uint8(a.x)",
    ),
    "pack_double_2x32_dxil": ("Joins two words into a double, in a form that no pass lowers.", "a.y:a.x"),
    "unpack_double_2x32_dxil": (
        "Splits a double into two words, in a form that no pass lowers.",
        "(low32(a), high32(a))",
    ),
    "unpack_half_x_dxil": ("Widens the 16-bit float in the low half of a word.", "float32(low16(a))"),
    "pack_2x32_to_2x16_v3d": ("Packs the low halves of two words.", "low16(b):low16(a)"),
    "pack_4x16_to_4x8_v3d": (
        "Packs the low byte of each half of two words.",
        "b.byte[2]:b.byte[0]:a.byte[2]:a.byte[0]",
    ),
    "pack_32_to_r11g11b10_v3d": (
        "Packs three 16-bit floats as R11G11B10.",
        "float10(low16(b)):float11(high16(a)):float11(low16(a))",
    ),
    "pack_uint_32_to_r10g10b10a2_v3d": (
        "Packs four 16-bit integers as R10G10B10A2.",
        "uint2(high16(b)):uint10(b):uint10(high16(a)):uint10(a)",
    ),
    "pack_2x16_to_unorm_2x8_v3d": (
        "Turns each 16-bit float of a word into an 8-bit unorm.",
        "round(clamp(half, 0, 1) * 255) in each half",
    ),
    "pack_2x16_to_snorm_2x8_v3d": (
        "Turns each 16-bit float of a word into an 8-bit snorm.",
        "round(clamp(half, -1, 1) * 127) in each half",
    ),
    "pack_2x16_to_unorm_2x10_v3d": (
        "Turns each 16-bit float of a word into a 10-bit unorm.",
        "round(clamp(half, 0, 1) * 1023) in each half",
    ),
    "pack_2x16_to_unorm_10_2_v3d": (
        "Turns the 16-bit floats of a word into a 10-bit and a 2-bit unorm.",
        "round(fsat(high16(a)) * 3):round(fsat(low16(a)) * 1023)",
    ),
    "f2unorm_16_v3d": ("Converts a float to a 16-bit unorm.", "round(clamp(a, 0, 1) * 65535)"),
    "f2snorm_16_v3d": ("Converts a float to a 16-bit snorm.", "round(clamp(a, -1, 1) * 32767)"),
    "unorm2f_16_v3d": ("Converts a 16-bit unorm to a float.", "a / 65535"),
    "snorm2f_16_v3d": ("Converts a 16-bit snorm to a float.", "max(a / 32767, -1)"),
    "bf2f": ("Widens a bfloat16 to a 32-bit float.", "a << 16"),
    "f2bf": ("Rounds a 32-bit float to the nearest bfloat16.", "bfloat16(a)"),
    "bfmul": ("Multiplies two bfloat16 numbers.", "a * b"),
    "bffma": ("Multiplies and adds bfloat16 numbers.", "a * b + c"),
    "bfdot2_fadd": (
        "Adds the dot product of two bfloat16 pairs to a 32-bit float.",
        "c + a.x * b.x + a.y * b.y",
    ),
    "bfdot2_bfadd": (
        "Adds the dot product of two bfloat16 pairs to a bfloat16.",
        "c + a.x * b.x + a.y * b.y",
    ),
}

_SINGLES = _FLOAT | _INTEGER | _BITS | _FORMATS

_KINDS = {"f": "float", "i": "signed integer", "u": "unsigned integer", "b": "boolean"}
_TYPES = {"f": "float", "i": "int", "u": "uint", "b": "bool"}
_RELATIONS = {
    "lt": ("is less than", "<"),
    "ge": ("is at least", ">="),
    "eq": ("equals", "=="),
    "ne": ("differs from", "!="),
}
_ROUNDINGS = {
    None: "",
    "rtne": " It rounds to nearest, ties to even.",
    "rtz": " It rounds toward zero.",
    "ru": " It rounds up.",
    "rd": " It rounds down.",
    "sat": " A value out of range is clamped, and NaN gives 0.",
}

_Family = Callable[..., Described]
_FAMILIES: list[tuple[str, _Family]] = []


def _family(pattern: str) -> Callable[[_Family], _Family]:
    """Describe every name that `pattern` matches. The function receives its groups."""

    def register(describe: _Family) -> _Family:
        _FAMILIES.append((pattern, describe))
        return describe

    return register


def describe_opcode(name: str) -> Described | None:
    name = RENAMED_OPCODES.get(name, name)
    if name in _SINGLES:
        return _SINGLES[name]
    for pattern, describe in _FAMILIES:
        if match := re.fullmatch(pattern, name):
            return describe(*match.groups())
    return None


def _boolean_note(bit_size: str | None) -> str:
    return f" The result has {bit_size} bits, all ones for true." if bit_size else ""


def _channels(count: str, template: str, separator: str) -> str:
    letters = "xyzw" if int(count) <= 4 else "abcdefghijklmnop"
    terms = [template.format(letter) for letter in letters[: int(count)]]
    return separator.join(terms if len(terms) <= 4 else [terms[0], "...", terms[-1]])


@_family(r"([fiub])2([fiub])(\d+|mp)(?:_(rtne|rtz|ru|rd|sat))?")
def _conversion(source: str, result: str, size: str, mode: str | None) -> Described:
    bit_size = "16" if size == "mp" else size
    text = f"Converts {'an' if source == 'u' else 'a'} {_KINDS[source]} to a {bit_size}-bit {_KINDS[result]}."
    formula = f"{_TYPES[result]}{bit_size}(a)"
    if result == "b":
        formula = "a != 0"
    elif source == "b":
        formula = "a ? 1.0 : 0.0" if result == "f" else "a ? 1 : 0"
    elif source == "f" and result != "f":
        formula = f"{_TYPES[result]}{bit_size}(trunc(a))"
        text += "" if mode else " Undefined if it does not fit."
    elif result != "f":
        text += f" It drops high bits, or fills them with {'the sign' if source == 'i' else 'zeros'}."
    if size == "mp":
        text += " Medium precision: a pass may remove it together with a conversion back to 32 bits."
    return text + _ROUNDINGS[mode], formula


@_family(r"([fiu])(lt|ge|eq|ne)([uo])?(8|16|32)?")
def _comparison(kind: str, relation: str, order: str | None, bit_size: str | None) -> Described:
    words, symbol = _RELATIONS[relation]
    noun = "integer" if kind == "i" and relation in ("eq", "ne") else _KINDS[kind]
    text, formula = f"Whether one {noun} {words} another.", f"a {symbol} b"
    if kind == "f":
        true_for_nan = order == "u" or (relation == "ne" and order is None)
        text += f" {'True' if true_for_nan else 'False'} if either is NaN."
        if true_for_nan != (relation == "ne"):
            formula += " || isnan(a) || isnan(b)" if true_for_nan else " && !isnan(a) && !isnan(b)"
    return text + _boolean_note(bit_size), formula


@_family(r"f(un)?ord(8|16|32)?")
def _orderedness(unordered: str | None, bit_size: str | None) -> Described:
    if unordered:
        return "Whether either float is NaN." + _boolean_note(bit_size), "isnan(a) || isnan(b)"
    return "Whether neither float is NaN." + _boolean_note(bit_size), "!isnan(a) && !isnan(b)"


@_family(r"fisfinite(32)")
def _sized_finiteness(bit_size: str) -> Described:
    text, formula = _SINGLES["fisfinite"]
    return text + _boolean_note(bit_size), formula


@_family(r"bit(n?)z(8|16|32)?")
def _bit_test(nonzero: str, bit_size: str | None) -> Described:
    text = f"Whether bit `b` of `a` is {'set' if nonzero else 'clear'}."
    return text + _boolean_note(bit_size), f"a.bit[b % N] == {1 if nonzero else 0}"


@_family(r"s(lt|ge|eq|ne)")
def _float_comparison(relation: str) -> Described:
    words, symbol = _RELATIONS[relation]
    return f"Whether one float {words} another, as a float.", f"a {symbol} b ? 1.0 : 0.0"


@_family(r"([bf])(8|16|32)?(all|any)_([fi]?)n?equal(\d+)")
def _vector_comparison(
    result: str, bit_size: str | None, quantifier: str, kind: str, count: str
) -> Described:
    vectors = f"two vectors of {count} {'integers' if kind == 'i' else 'floats'}"
    if quantifier == "all":
        text, formula = (
            f"Whether {vectors} are equal in every channel",
            _channels(count, "a.{0} == b.{0}", " && "),
        )
    else:
        text, formula = f"Whether {vectors} differ in any channel", _channels(count, "a.{0} != b.{0}", " || ")
    if result == "f":
        return f"{text}, as a float.", f"{formula} ? 1.0 : 0.0"
    return f"{text}.{_boolean_note(bit_size)}", formula


@_family(r"b(8|16|32)?csel")
def _selection(bit_size: str | None) -> Described:
    return (
        f"Chooses between two values, channel by channel, by a boolean of size {bit_size or 1}.",
        "a ? b : c",
    )


@_family(r"vec(\d+)")
def _vector(count: str) -> Described:
    sources = ", ".join("abcdefghijklmnop"[: int(count)])
    return f"Builds a vector from one channel of each of {count} sources.", f"({sources})"


@_family(r"(b?)fdot(\d+)(_replicated)?")
def _dot_product(bfloat: str, count: str, replicated: str | None) -> Described:
    text = f"Dot product of two vectors of {count} {'bfloat16 numbers' if bfloat else 'floats'}"
    return text + (", in every channel." if replicated else "."), _channels(count, "a.{0} * b.{0}", " + ")


@_family(r"fsum(\d)")
def _sum(count: str) -> Described:
    return f"Adds up the {count} channels of a vector.", _channels(count, "a.{0}", " + ")


@_family(r"(s|u|su)dot_(\d)x(\d+)_[iu]add(_sat)?")
def _packed_dot_product(signs: str, count: str, bit_size: str, saturate: str | None) -> Described:
    parts = {"s": "signed", "u": "unsigned", "su": "signed (`a`) and unsigned (`b`)"}[signs]
    text = f"Adds to `c` the dot product of words that each hold {count} {parts} {bit_size}-bit integers."
    formula = "c + sum(a.part[i] * b.part[i])"
    return (f"{text} The sum is clamped.", f"clamp({formula})") if saturate else (text, formula)


@_family(r"(e4m3fn|e5m2)(?:_(e5m2))?_dot4_fadd")
def _float8_dot_product(first: str, second: str | None) -> Described:
    formats = f"{first} (`a`) and {second} (`b`)" if second else first
    text = f"Adds to `c` the dot product of words that each hold four 8-bit {formats} floats."
    return text, "c + sum(a.byte[i] * b.byte[i])"


@_family(r"(e4m3fn|e5m2)2f")
def _from_float8(layout: str) -> Described:
    return f"Widens an 8-bit {layout} float to 32 bits.", "float32(a)"


@_family(r"f2(e4m3fn|e5m2)(_sat|_satfn)?")
def _to_float8(layout: str, mode: str | None) -> Described:
    note = {None: "", "_sat": " Large values are clamped.", "_satfn": " Large finite values are clamped."}[
        mode
    ]
    return f"Rounds a 32-bit float to an 8-bit {layout} float.{note}", f"{layout}(a)"


@_family(r"fdd([xy])(?:_(fine|coarse|must_abs_mali))?")
def _derivative(axis: str, variant: str | None) -> Described:
    note = {
        None: "",
        "fine": " Each row or column of a quad has its own.",
        "coarse": " The whole quad shares one.",
        "must_abs_mali": " Only its magnitude is right.",
    }[variant]
    return f"How much a value changes from one pixel to the next along {axis}.{note}", f"da/d{axis}"


@_family(r"fnoise(\d)_(\d)")
def _noise(results: str, sources: str) -> Described:
    return f"GLSL's noise, from {sources} channels to {results}. Mesa folds it to zero.", "0.0"


@_family(r"([iu])(min|max)")
def _extreme(kind: str, which: str) -> Described:
    return f"The {'smaller' if which == 'min' else 'larger'} of two {_KINDS[kind]}s.", f"{which}(a, b)"


@_family(r"([fiu])(min|max|med)3")
def _one_of_three(kind: str, which: str) -> Described:
    word, function = {"min": ("smallest", "min"), "max": ("largest", "max"), "med": ("middle", "median")}[
        which
    ]
    return f"The {word} of three {_KINDS[kind]}s.", f"{function}(a, b, c)"


@_family(r"([iu])div")
def _division(kind: str) -> Described:
    return f"Divides {_KINDS[kind]}s, rounding toward zero.", "b == 0 ? 0 : trunc(a / b)"


@_family(r"([iu])(add|sub)_sat")
def _saturating(kind: str, operation: str) -> Described:
    verb, symbol = ("Adds", "+") if operation == "add" else ("Subtracts", "-")
    return f"{verb} {_KINDS[kind]}s, stopping at the ends of their range.", f"clamp(a {symbol} b)"


@_family(r"([iu])(r?)hadd")
def _average(kind: str, round_up: str) -> Described:
    text = f"The average of two {_KINDS[kind]}s, without overflow, rounded {'up' if round_up else 'down'}."
    return text, "(a + b + 1) >> 1" if round_up else "(a + b) >> 1"


@_family(r"([iu])mul(_high|_2x32_64|_32x16|24|24_relaxed)")
def _partial_product(kind: str, variant: str) -> Described:
    numbers, cast = f"{_KINDS[kind]}s", _TYPES[kind]
    return {
        "_high": (f"The high half of the full product of two {numbers}.", "a * b >> N"),
        "_2x32_64": (f"The full 64-bit product of two 32-bit {numbers}.", f"{cast}64(a) * {cast}64(b)"),
        "_32x16": (f"Multiplies {numbers}, using only the low half of `b`.", f"a * {cast}16(b)"),
        "24": (f"Multiplies the low 24 bits of two {numbers}.", f"{cast}24(a) * {cast}24(b)"),
        "24_relaxed": (f"Multiplies {numbers}. Undefined unless both fit in 24 bits.", "a * b"),
    }[variant]


@_family(r"([iu])(bfe|bitfield_extract)")
def _bit_field(kind: str, variant: str) -> Described:
    text = f"Takes `c` bits of `a`, from bit `b` up, as {'an' if kind == 'u' else 'a'} {_KINDS[kind]}."
    note = "Both counts wrap at 32." if variant == "bfe" else "Undefined if they lie outside `a`."
    return f"{text} {note}", "a.bit[b .. b + c - 1]"


@_family(r"extract_([iu])(8|16)")
def _extraction(kind: str, bit_size: str) -> Described:
    text = (
        f"Takes the {bit_size}-bit part number `b` of `a` as {'an' if kind == 'u' else 'a'} {_KINDS[kind]}."
    )
    return text, f"{_TYPES[kind]}{bit_size}(a >> {bit_size} * b)"


@_family(r"insert_u(8|16)")
def _insertion(bit_size: str) -> Described:
    return (
        f"Moves the low {bit_size} bits of `a` to part number `b`; the rest is zero.",
        f"uint{bit_size}(a) << {bit_size} * b",
    )


@_family(r"pack_(32|64|half|[su]norm)_(\d)x(\d+)(_split)?")
def _pack(kind: str, count: str, bit_size: str, split: str | None) -> Described:
    names = "abcd"[: int(count)] if split else [f"a.{letter}" for letter in "xyzw"[: int(count)]]
    if kind.isdigit():
        text, part = f"Joins {count} values of {bit_size} bits into one of {kind}", "{}"
    elif kind == "half":
        text, part = "Packs two floats into a word as 16-bit floats", "float16({})"
    else:
        scale = (1 << int(bit_size) - (kind == "snorm")) - 1
        lowest = -1 if kind == "snorm" else 0
        text = f"Clamps {count} floats to the range {lowest} to 1 and packs them as {bit_size}-bit fractions"
        part = f"round({{}} * {scale})"
    return f"{text}, the first lowest.", ":".join(map(part.format, reversed(names)))


@_family(r"unpack_(32|64|half|[su]norm)_(\d)x(\d+)(?:_split_([xy]))?(_flush_to_zero)?")
def _unpack(kind: str, count: str, bit_size: str, half: str | None, flush: str | None) -> Described:
    part = {None: "a.part[i]", "x": f"low{bit_size}(a)", "y": f"high{bit_size}(a)"}[half]
    if half:
        text = f"Takes the {'low' if half == 'x' else 'high'} {bit_size} bits of a value"
    else:
        text = f"Splits a value into {count} parts of {bit_size} bits, the lowest first"
    if kind == "half":
        text, part = f"{text}, widening 16-bit floats to 32 bits", f"float32({part})"
    elif kind == "unorm":
        text, part = f"{text}, as fractions from 0 to 1", f"{part} / {(1 << int(bit_size)) - 1}"
    elif kind == "snorm":
        text, part = f"{text}, as fractions from -1 to 1", f"max({part} / {(1 << int(bit_size) - 1) - 1}, -1)"
    return text + (". Denormals become zero." if flush else "."), part if half else f"result[i] = {part}"
