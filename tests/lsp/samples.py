"""Shaders that several tests use, laid out as Mesa prints them."""

BRANCHES = """\
shader: MESA_SHADER_FRAGMENT
name: fog
decl_var uniform INTERP_MODE_NONE none vec4[2] tint (0, 0, 0)
decl_function main () (entrypoint)
decl_function helper ()

impl main {
    block b0:   // preds:
    32     %0 = load_const (0x00000001)
    32     %1 = deref_var &tint (uniform vec4[2])
    32     %2 = deref_array &(*%1)[1] (uniform vec4)  // &tint[1]
    32x4   %3 = @load_deref (%2) (access=none)
    1      %4 = flt %3.x, %3.y
                // succs: b1 b2
    if %4 {
        block b1:   // preds: b0
        32     %5 = fneg %3.z
                    call helper
                    // succs: b3
    } else {
        block b2:   // preds: b0
        32     %6 = fabs %3.w
                    // succs: b3
    }
    block b3:   // preds: b1 b2
    32     %7 = phi b1: %5, b2: %6
    32    %10 = load_const (0x00000000)
                @store_output (%7, %10 (0x0)) (base=0, wrmask=x, component=0, src_type=float32)
                // succs: b4
    block b4:
}

impl helper {
    block b0:  // preds:
    32    %3 = undefined
               // succs: b1
    block b1:
}
"""

OLD = """\
shader: MESA_SHADER_VERTEX
decl_function main (0 params)

impl main {
\tdecl_reg vec2 32 r0
\tblock block_0:
\t/* preds: */
\tvec1 32 ssa_0 = load_const (0x00000000 /* 0.000000 */)
\tvec2 32 ssa_1 = load_const (0x3f000000 /* 0.500000 */, 0xbdcccccd /* -0.100000 */)
\tvec2 32 ssa_4 = intrinsic load_uniform (ssa_0) (3, 1, 160) /* base=3 */ /* range=1 */
\tr0 = fmul ssa_4, ssa_1.yx
\tr0.x = fadd r0.y, ssa_1.x
\t/* succs: block_1 */
\tblock block_1:
}
"""


def at(text, marked):
    """The text with the cursor where `marked`, a part of it, has its `$0`."""
    assert marked.replace("$0", "") in text
    return text.replace(marked.replace("$0", ""), marked, 1)


def prefixed(text, prefix="MESA: info: ", end="\n"):
    return "".join(f"{prefix}{row}{end}" for row in text.splitlines())


def chain(length):
    """The body of a long shader."""
    return "32 %0 = undefined\n" + "".join(f"32 %{at + 1} = fadd %{at}, %0\n" for at in range(length))
