"""Inputs that would show an algorithm that is not linear, or memory that is held twice."""

from collections.abc import Iterable
from pathlib import Path

HUGE_LOG_BYTES = 500_000_000


def shader(body: Iterable[str], result: str, last_block: int) -> str:
    return "\n".join([
        "shader: MESA_SHADER_FRAGMENT",
        "decl_function main () (entrypoint)",
        "impl main {",
        "block b0:",
        "32 %0 = load_const (0x00000000)",
        "32 %1 = @load_uniform (%0) (base=0, range=4, dest_type=float32)",
        "1 %2 = flt %0, %1",
        "32 %3 = fadd %1, %1",
        *body,
        f"@store_shared ({result}, %0) (base=0, wrmask=x, align_mul=4, align_offset=0)",
        f"block b{last_block + 1}:",
        "}\n",
    ])  # fmt: skip


def chain(length: int) -> str:
    body = (f"32 %{at} = {'fneg' if at % 2 else 'fabs'} %{at - 1}" for at in range(4, length + 4))
    return shader(body, f"%{length + 3}", 0)


def many_uses(uses: int) -> str:
    body = (f"32 %{at} = bcsel %2, %{at - 1}, %1" for at in range(4, uses + 4))
    return shader(body, f"%{uses + 3}", 0)


def many_blocks(blocks: int) -> str:
    def branch(at: int) -> str:
        block, value = 3 * at, 2 * at + 3
        return (
            f"if %2 {{\nblock b{block + 1}:\n32 %{value + 1} = fneg %{value}\n"
            f"}} else {{\nblock b{block + 2}:\n}}\n"
            f"block b{block + 3}:\n32 %{value + 2} = phi b{block + 1}: %{value + 1}, b{block + 2}: %{value}"
        )

    return shader(map(branch, range(blocks // 3)), f"%{blocks // 3 * 2 + 3}", blocks // 3 * 3)


def nested(depth: int) -> str:
    opening = (f"if %2 {{\nblock b{at + 1}:\n32 %{at + 4} = fneg %{at + 3}" for at in range(depth))
    closing = (
        f"}} else {{\nblock b{depth + 2 * at + 1}:\n}}\nblock b{depth + 2 * at + 2}:" for at in range(depth)
    )
    return shader([*opening, *closing], "%3", 3 * depth)


def many_functions(functions: int) -> str:
    """As in an OpenCL library: each has a variable, and calls the one before."""

    def function(at: int) -> str:
        return (
            f"decl_function f{at} (32)\n\nimpl f{at} {{\nblock b0:\n32 %0 = @load_param (param_idx=0)\n"
            f"32 %1 = deref_var &g{at} (shared uint)\n"
            + f"call f{at - 1} %0\n" * bool(at)
            + "block b1:\n}\n\n"
        )

    variables = "".join(f"decl_var shared INTERP_MODE_NONE none uint g{at}\n" for at in range(functions))
    header, main = chain(1).split("\n", 1)
    return f"{header}\n{variables}{''.join(map(function, range(functions)))}{main}"


def in_application_log(lines: int) -> str:
    half = "".join(
        f"[{at:9}] frame {at} took 16 ms; the GPU is {at % 100}% busy\n" for at in range(lines // 2)
    )
    return f"{half}Unknown instruction: 32 %1 = fadd %0, %0\n{half}"


def after_blank_lines(lines: int) -> str:
    text = chain(1)
    return "\n" * lines + text[text.index("decl_function") :]


def write_huge_log(path: Path) -> None:
    """To cancel a request on: the first reading must stop and be freed before the second fills memory."""
    dump = f"nir_opt_dce\n{chain(1000)}\n"
    with path.open("w") as log:
        log.writelines(dump for _ in range(HUGE_LOG_BYTES // len(dump)))


SHAPES = {
    "a chain of 100,000 values": (chain, 100_000),
    "a value with 100,000 uses": (many_uses, 100_000),
    "30,000 blocks": (many_blocks, 30_000),
    "ifs nested 1,000 deep": (nested, 1_000),
    "12,000 functions": (many_functions, 12_000),
    "one stray instruction in a 12 MB log": (in_application_log, 200_000),
    "5 MB of blank lines before a dump": (after_blank_lines, 5_000_000),
}
