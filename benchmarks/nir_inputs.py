"""Seeded NIR for the benchmarks: one shader of any length, and a pass log."""

import random
import re
import struct
from dataclasses import dataclass, field

from nirls_ir.text.document import Document
from nirls_ir.text.formatting import format_shader

ARITY = {
    **dict.fromkeys(["fneg", "fabs", "fsat", "frcp", "frsq", "fexp2", "ffloor", "ffract", "mov"], 1),
    **dict.fromkeys(["fadd", "fmul", "fmin", "fmax", "fsub", "fpow"], 2),
    **dict.fromkeys(["ffma", "flrp"], 3),
}
COMMON_OPS = [*ARITY, *["fmul", "fadd", "ffma", "mov"] * 5]
PASSES = ["nir_opt_dce", "nir_copy_prop", "nir_opt_cse", "nir_opt_algebraic", "nir_lower_vars_to_ssa"]
TYPES = {1: "float", 2: "vec2", 3: "vec3", 4: "vec4"}
VALUE = re.compile(r"%(\d+)")


@dataclass
class Value:
    name: str
    width: int
    inline: str = ""


@dataclass
class Writer:
    """Writes a valid function with the mix of instructions that a game's shaders have."""

    rng: random.Random
    uniforms: dict[str, int]
    lines: list[str] = field(default_factory=list)
    live: list[Value] = field(default_factory=list)
    values: int = 0
    block: int = 0
    depth: int = 1

    def emit(self, text: str) -> None:
        self.lines.append("    " * self.depth + text)

    def define(self, width: int, text: str, bits: int = 32) -> Value:
        value = Value(f"%{self.values}", width)
        self.values += 1
        self.emit(f"{f'{bits}x{width}'.removesuffix('x1'):<5} {value.name} = {text}")
        return value

    def source(self, width: int) -> str:
        value = self.rng.choice(self.live[-12:])
        if value.width == width and (width == 1 or self.rng.random() < 0.8):
            return value.name + value.inline
        letters = "xyzw"[: value.width]
        swizzle = letters[:width] if value.width > width > 1 else self.rng.choice(letters) * width
        return f"{value.name}{value.inline}.{swizzle}"

    def constant(self) -> Value:
        number = self.rng.choice([0.0, 0.5, 1.0, 2.0, -1.0, self.rng.randrange(64) / 8])
        bits = int.from_bytes(struct.pack(">f", number))
        value = self.define(1, f"load_const ({bits:#010x} = {number:f})")
        return Value(value.name, 1, f" ({number:f})")

    def load(self) -> Value:
        name, width = self.rng.choice(list(self.uniforms.items()))
        pointer = self.define(1, f"deref_var &{name} (uniform {TYPES[width]})")
        return self.define(width, f"@load_deref ({pointer.name}) (access=none)")

    def arithmetic(self) -> Value:
        op, width = self.rng.choice(COMMON_OPS), self.rng.choice([1, 1, 1, 1, 3, 4])
        return self.define(width, f"{op} {', '.join(self.source(width) for _ in range(ARITY[op]))}")

    def open_block(self, *preds: int) -> int:
        self.block += 1
        self.emit(f"block b{self.block}:  // preds:{''.join(f' b{pred}' for pred in preds)}")
        return self.block

    def branch(self) -> Value:
        condition, head = self.define(1, f"flt {self.source(1)}, {self.source(1)}", bits=1), self.block
        self.emit(f"// succs: b{head + 1} b{head + 2}")
        incoming = []
        for opener in (f"if {condition.name} {{", "} else {"):
            self.emit(opener)
            self.depth += 1
            block = self.open_block(head)
            incoming.append(f"b{block}: {self.define(1, f'fneg {self.source(1)}').name}")
            self.emit(f"// succs: b{head + 3}")
            self.depth -= 1
        self.emit("}")
        self.open_block(head + 1, head + 2)
        return self.define(1, f"phi {', '.join(incoming)}")

    def function(self, length: int) -> list[str]:
        self.emit("block b0:  // preds:")
        self.live.append(self.load())
        steps = [self.arithmetic, self.load, self.constant, self.branch]
        while len(self.lines) < length:
            self.live.append(self.rng.choices(steps, [80, 11, 8, 1])[0]())
        result = self.define(4, f"mov {self.source(4)}")
        pointer = self.define(1, "deref_var &colour (shader_out vec4)")
        self.emit(f"@store_deref ({pointer.name}, {result.name}) (wrmask=xyzw, access=none)")
        self.emit(f"// succs: b{self.block + 1}")
        self.emit(f"block b{self.block + 1}:")
        return ["impl main {", *self.lines, "}", ""]


def shader(length: int, seed: int = 0) -> str:
    rng = random.Random(seed)
    uniforms = {f"u_material{rng.randrange(300)}": rng.choice([1, 3, 4, 4]) for _ in range(20)}
    header = [
        "shader: MESA_SHADER_FRAGMENT",
        f"source_blake3: {{{', '.join(f'{rng.getrandbits(32):#010x}' for _ in range(8))}}}",
        f"name: GLSL{seed}",
        "outputs_written: 4",
        *(
            f"decl_var uniform INTERP_MODE_NONE none {TYPES[width]} {name} ({at}, 0, 0)"
            for at, (name, width) in enumerate(uniforms.items())
        ),
        "decl_var shader_out INTERP_MODE_NONE none vec4 colour (FRAG_RESULT_DATA0.xyzw, 0, 0)",
        "decl_function main () (entrypoint)",
        "",
    ]
    return aligned("\n".join(header + Writer(rng, uniforms).function(length - len(header) - 8)) + "\n")


def aligned(text: str) -> str:
    """As Mesa would print it, which depends on the highest number in each function."""
    rows = text.split("\n")
    for dump in Document(text).dumps:
        for edit in format_shader(dump.shader):
            (rows[dump.row + edit.row],) = edit.lines
    return "\n".join(rows)


def renumbered(text: str, offset: int) -> str:
    return VALUE.sub(lambda found: f"%{int(found[1]) + offset}", text)


def log(length: int) -> str:
    """Each shader is dumped 64 times, under 32 numberings, so about a third of the lines are distinct."""
    dumps: list[str] = []
    lines = 0
    while lines < length:
        text = shader(random.Random(lines).randrange(100, 450), seed=len(dumps))
        dumps += [f"{PASSES[at % len(PASSES)]}\n{renumbered(text, at // 2 * 7)}" for at in range(64)]
        lines += 64 * (text.count("\n") + 1)
    return aligned("".join(dumps))


def with_distinct_lines(text: str, times: int) -> str:
    """A real log, with its dumps renumbered in turn until it has `times` as many distinct lines."""
    dumps = re.split(r"(?m)^(?=shader: )", text)
    wanted = times * len(set(text.split("\n")))
    for numberings in range(2, 64):
        text = "".join(renumbered(dump, at % numberings * 1000) for at, dump in enumerate(dumps))
        if len(set(text.split("\n"))) >= wanted:
            break
    return aligned(text)
