"""A seeded generator of valid shaders in both dialects. It writes text, and shares no code with nirls.

Values have every size and up to 16 channels. There are source modifiers and masked registers in the old
dialect, inline constants in the new, and in both, ifs and nested loops with boolean phis. Inputs come from
a uniform buffer and results go to a storage buffer, so `verify` sees them.
"""

import random
import struct
from typing import NamedTuple

WIDTHS = (1, 1, 1, 2, 2, 2, 2, 3, 4, 4, 5, 8, 16)
SIZES = {"float": (16, 16, 32, 32, 64), "int": (8, 16, 16, 16, 32, 64), "bool": (1,)}
UNARY = {
    "float": (
        "fneg",
        "fneg",
        "fabs",
        "fsat",
        "fsat",
        "ffloor",
        "fexp2",
        "flog2",
        "frcp",
        "frsq",
        "fsqrt",
        "fsin",
        "fcos",
    ),
    "int": ("ineg", "ineg", "inot", "iabs", "mov"),
    "bool": ("inot", "mov"),
}
BINARY = {
    "float": ("fadd", "fadd", "fmul", "fmin", "fmax", "fdiv"),
    "int": ("iadd", "iadd", "isub", "imul", "iand", "ior", "ixor", "imin", "umax", "uadd_sat", "isub_sat"),
    "bool": ("iand", "ior", "ixor"),
}
COMPARISONS = {
    "float": ("flt", "fge", "feq", "fneu"),
    "int": ("ilt", "uge", "ieq", "ine"),
    "bool": ("ieq", "ine"),
}
FLOAT_LAYOUTS = {16: "<e", 32: "<f", 64: "<d"}


class Value(NamedTuple):
    name: str
    kind: str  # float, int or bool
    bits: int
    width: int
    inline: str = ""

    def __str__(self):
        return self.name + self.inline


def generate(seed, old=False, statements=25):
    """The text of a fragment shader, as Mesa 22 (`old`) or Mesa 25 would print it, less the edge comments."""
    return Generator(random.Random(seed), old).shader(statements)


def letters(channels, width):
    return "." + "".join(("xyzw" if width <= 4 else "abcdefghijklmnop")[at] for at in channels)


class Generator:
    def __init__(self, chance, old):
        self.chance, self.old = chance, old
        self.lines, self.declarations = [], []
        self.in_scope, self.registers = [], []
        self.values = self.blocks = self.offset = 0
        self.depth = 1

    def shader(self, statements):
        self.label()
        self.zero = self.constant("int", 32, 1, [0])
        for _ in range(2):
            self.declare_register()
        self.statements(statements)
        for register in self.registers:
            self.store(self.read_register(register))
        self.label()
        parameters = "(0 params)" if self.old else "()"
        head = ["shader: MESA_SHADER_FRAGMENT", f"decl_function main {parameters}", "", "impl main {"]
        return "\n".join([*head, *self.declarations, *self.lines, "}", ""])

    # ---- Text

    def emit(self, code, padding=0):
        self.lines.append(("\t" * self.depth if self.old else "    " * self.depth + " " * padding) + code)

    def define(self, kind, bits, width, code):
        name = f"ssa_{self.values}" if self.old else f"%{self.values}"
        self.values += 1
        size = f"vec{width} {bits:2}" if self.old else f"{bits}x{width}".removesuffix("x1").ljust(5)
        self.emit(f"{size} {name:>{4 * (not self.old)}} = {code}")
        self.in_scope.append(Value(name, kind, bits, width))
        return self.in_scope[-1]

    def intrinsic(self, op, sources, indices):
        return f"{'intrinsic ' if self.old else '@'}{op} ({', '.join(map(str, sources))}) ({indices})"

    def label(self):
        self.block = f"block_{self.blocks}" if self.old else f"b{self.blocks}"
        self.blocks += 1
        self.emit(f"block {self.block}:")

    # ---- Operands

    def any_type(self, *kinds):
        kind = self.chance.choice(kinds or list(SIZES))
        return kind, self.chance.choice(SIZES[kind])

    def constant(self, kind, bits, width, numbers=None):
        pool = (0, 1, -1, 0.5, 2, -0.0) if kind == "float" else (0, 1, 1, -1, 3, 100)
        numbers = numbers or self.chance.choices(pool, k=width)
        if kind == "bool":
            words = shown = ["true" if number & 1 else "false" for number in numbers]
        else:
            as_bits = [
                int.from_bytes(struct.pack(FLOAT_LAYOUTS[bits], each), "little")
                if kind == "float"
                else each % 2**bits
                for each in numbers
            ]
            words = [f"0x{each:0{bits // 4}x}" for each in as_bits]
            shown = [f"{each:f}" for each in numbers] if kind == "float" else list(map(hex, as_bits))
        value = self.define(kind, bits, width, f"load_const ({', '.join(words)})")
        self.in_scope[-1] = value if self.old else value._replace(inline=f" ({', '.join(shown)})")
        return self.in_scope[-1]

    def address(self):
        self.offset += 128
        return self.constant("int", 32, 1, [self.offset])

    def fresh(self, kind, bits, width):
        if self.chance.random() < 0.25:
            return self.constant(kind, bits, width)
        if kind == "bool":
            return self.comparison(width, self.any_type("float", "int"))
        indices = "access=0, align_mul=16, align_offset=0, range_base=0, range=-1"
        return self.define(
            kind, bits, width, self.intrinsic("load_ubo", [self.zero, self.address()], indices)
        )

    def value(self, kind, bits, width=None):
        """Mostly a recent one, so that chains form."""
        fitting = [
            each for each in self.in_scope if each[1:3] == (kind, bits) and width in (None, each.width)
        ]
        if fitting and self.chance.random() < 0.85:
            return self.chance.choice(fitting[-3:])
        return self.fresh(kind, bits, width or self.chance.choice(WIDTHS))

    def source(self, kind, bits, channels, value=None):
        registers = [each for each in self.registers if each[1:3] == (kind, bits) and self.old]
        value = value or (
            registers[0] if registers and self.chance.random() < 0.3 else self.value(kind, bits)
        )
        text = f"{value}{letters(self.chance.choices(range(value.width), k=channels), value.width)}"
        return text if value.width > 1 or channels > 1 or self.old else str(value)

    def modified(self, kind, bits, channels):
        """A source of an opcode that knows its type."""
        text = self.source(kind, bits, channels)
        forms = ("{}",) * 6 + ("-{}", "abs({})", "-abs({})") * (self.old and kind == "float")
        return self.chance.choice(forms).format(text)

    # ---- Instructions

    def arithmetic_code(self, kind, bits, width):
        ops, count = self.chance.choice(((UNARY, 1), (BINARY, 2)))
        op = self.chance.choice(ops[kind])
        if kind == "float":
            op += self.chance.choice(("", "", "", "!", ".sat" * self.old))
        return f"{op} {', '.join(self.modified(kind, bits, width) for _ in range(count))}"

    def arithmetic(self, width):
        kind, bits = self.any_type()
        return self.define(kind, bits, width, self.arithmetic_code(kind, bits, width))

    def negated_sum(self, width):
        kind, bits = self.any_type("float", "int")
        inner = self.chance.choice(WIDTHS)
        negation = self.define(kind, bits, inner, f"{kind[0]}neg {self.modified(kind, bits, inner)}")
        terms = [self.source(kind, bits, width, negation), self.modified(kind, bits, width)]
        return self.define(kind, bits, width, f"{kind[0]}add {', '.join(self.chance.sample(terms, 2))}")

    def comparison(self, width, of=None):
        kind, bits = of or self.any_type()
        sources = ", ".join(self.modified(kind, bits, width) for _ in range(2))
        return self.define("bool", 1, width, f"{self.chance.choice(COMPARISONS[kind])} {sources}")

    def selection(self, width):
        kind, bits = self.any_type()
        sources = [self.source("bool", 1, width), *(self.source(kind, bits, width) for _ in range(2))]
        return self.define(kind, bits, width, f"bcsel {', '.join(sources)}")

    def shift(self, width):
        _, bits = self.any_type("int")
        sources = f"{self.source('int', bits, width)}, {self.source('int', 32, width)}"
        return self.define("int", bits, width, f"{self.chance.choice(('ishl', 'ishr', 'ushr'))} {sources}")

    def conversion(self, width):
        (kind, bits), (to, size) = self.any_type("int", "bool"), self.any_type("float", "int")
        return self.define(to, size, width, f"{kind[0]}2{to[0]}{size} {self.source(kind, bits, width)}")

    def vector(self, width):
        kind, bits = self.any_type()
        scalars = [self.source(kind, bits, 1) for _ in range(2)]
        code = f"{f'vec{width}' if width > 1 else 'mov'} {', '.join(self.chance.choices(scalars, k=width))}"
        return self.define(kind, bits, width, code)

    def reduction(self, width):
        (kind, bits), width = self.any_type(), max(width, 2)
        sources = ", ".join(self.modified(kind, bits, width) for _ in range(2))
        if kind == "float" and self.chance.random() < 0.6:
            return self.define(kind, bits, 1, f"fdot{width}{self.chance.choice(('', '!'))} {sources}")
        op = self.chance.choice(("ball_{}equal", "bany_{}nequal")).format("f" if kind == "float" else "i")
        return self.define("bool", 1, 1, f"{op}{width} {sources}")

    def store(self, value):
        if value.kind == "bool":
            value = self.define("int", 32, value.width, f"b2i32 {value}")
        indices = (
            f"wrmask={letters(range(value.width), value.width)[1:]}, access=0, align_mul=16, align_offset=0"
        )
        self.emit(self.intrinsic("store_ssbo", [value, self.zero, self.address()], indices), padding=13)

    # ---- Registers

    def declare_register(self):
        (kind, bits), width = self.any_type(), self.chance.choice((1, 2, 3, 4))
        if self.old:
            name = f"r{len(self.registers)}"
            self.declarations.append(f"\tdecl_reg vec{width} {bits} {name}")
        else:
            layout = f"num_components={width}, num_array_elems=0, bit_size={bits}, divergent=1"
            name = self.define("handle", 32, 1, f"@decl_reg ({layout})").name
        self.write_register(Value(name, kind, bits, width), range(width))
        self.registers.append(Value(name, kind, bits, width))

    def write_register(self, register, mask):
        name, kind, bits, width, _ = register
        if self.old:
            code = self.arithmetic_code(kind, bits, len(mask))
            self.emit(f"{name}{letters(mask, width) * (len(mask) < width)} = {code}")
        else:
            indices = f"base=0, wrmask={letters(mask, width)[1:]}, legacy_fsat=0"
            self.emit(self.intrinsic("store_reg", [self.value(kind, bits, width), name], indices), padding=13)

    def read_register(self, register):
        load = self.intrinsic("load_reg", [register], "base=0, legacy_fabs=0, legacy_fneg=0")
        return self.define(*register[1:4], f"mov {register}" if self.old else load)

    def register_update(self, width):
        register = self.chance.choice(self.registers)
        self.write_register(
            register, sorted(self.chance.sample(range(register.width), min(width, register.width)))
        )
        return self.read_register(register)

    # ---- Control flow

    def statements(self, count):
        simple = [self.arithmetic] * 5 + [self.negated_sum, self.comparison, self.selection, self.shift]
        simple += [self.conversion, self.vector, self.reduction, self.register_update]
        for _ in range(count):
            if self.depth < 4 and self.chance.random() < 0.12:
                self.chance.choice((self.branch, self.loop))()
            else:
                value = self.chance.choice(simple)(self.chance.choice(WIDTHS))
                if self.chance.random() < 0.6:
                    self.store(value)

    def phi_types(self):
        return [
            (*self.any_type(*kinds), self.chance.choice(WIDTHS[:9])) for kinds in (["bool"], ["bool"], [])
        ]

    def nested(self, opening, body):
        """What `body` returns, and the block in which it ends. Its values go out of scope."""
        self.emit(opening)
        self.depth, outer = self.depth + 1, len(self.in_scope)
        self.label()
        result = body()
        self.depth -= 1
        del self.in_scope[outer:]
        return result, self.block

    def close(self):
        self.emit("}")
        self.label()

    def branch(self):
        types = self.phi_types()

        def arm():
            self.statements(self.chance.randrange(3))
            return [self.value(*each) for each in types]

        arms = [self.nested(f"if {self.value('bool', 1, 1)} {{", arm), self.nested("} else {", arm)]
        self.close()
        incoming = [", ".join(f"{block}: {values[at]}" for values, block in arms) for at in range(len(types))]
        for phi in [
            self.define(*each, f"phi {sources}") for each, sources in zip(types, incoming, strict=True)
        ]:
            self.store(phi)

    def loop(self):
        types = self.phi_types()
        one, limit = (self.constant("int", 32, 1, [number]) for number in (1, self.chance.randint(1, 3)))
        initial, before = [self.zero, *(self.value(*each) for each in types)], self.block

        def body():
            first_row = len(self.lines)
            phis = [self.define(*value[1:4], "phi ") for value in initial]
            done = self.define("bool", 1, 1, f"ige {phis[0]}, {limit}")
            self.nested(f"if {done} {{", lambda: self.emit("break", padding=13))
            self.nested("} else {", lambda: None)
            self.close()
            self.statements(self.chance.randint(1, 4))
            following = [
                self.define("int", 32, 1, f"iadd {phis[0]}, {one}"),
                *(self.value(*each) for each in types),
            ]
            if self.chance.random() < 0.3:
                self.emit("continue", padding=13)
            for row, (start, step) in enumerate(zip(initial, following, strict=True), first_row):
                # With the back edge first, a phi's size hangs on a value further down.
                self.lines[row] += ", ".join(
                    self.chance.sample([f"{before}: {start}", f"{self.block}: {step}"], 2)
                )
            return phis

        phis, _ = self.nested("loop {", body)
        self.close()
        self.in_scope += phis
        for phi in phis[1:]:
            self.store(phi)
