"""Small dumps for the tests of the command."""


def shader(*instructions, name="sample"):
    body = "".join(f"    {line}\n" for line in instructions)
    return (
        f"shader: MESA_SHADER_FRAGMENT\nname: {name}\ndecl_function main (0 params)\n\n"
        f"impl main {{\n    block b0:  // preds:\n{body}               // succs: b1\n    block b1:\n}}\n"
    )


FIRST_INSTRUCTION = 7  # its line

VALID = shader("32 %0 = undefined", "32 %1 = fadd %0, %0")
UNDEFINED = shader("32 %0 = undefined", "32 %1 = fadd %0, %9")
MIXED_SIZES = shader("32 %0 = undefined", "16 %1 = undefined", "32 %2 = fadd %0, %1")
NEGATION = shader("32 %0 = undefined", "32 %1 = fneg %0")
VECTOR_SINE = shader("32x2 %0 = undefined", "32x2 %1 = fsin %0", "32x2 %2 = fcos %1")
STALE_CONSTANT = shader(
    "32 %0 = load_const (0x3f800000 = 1.000000)", "32 %1 = fadd %0 (2.000000), %0 (1.000000)"
)


def long_log(dumps):
    """About 9 kB for each dump. Every seventh has an error."""
    chain = ["32 %0 = undefined", *(f"32 %{n} = fadd %{n - 1}, %0" for n in range(1, 300))]
    return "".join(
        f"nir_opt_{n}\n"
        + shader(*chain, *(["32 %300 = fabs %999"] if n % 7 == 0 else []), name=f"s{n // 10}")
        for n in range(dumps)
    )


def codes(findings):
    return [finding["code"] for finding in findings]
