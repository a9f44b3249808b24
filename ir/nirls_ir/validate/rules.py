"""What each validity code means. The manual and `nirls explain` are made from this table."""

from textwrap import dedent

from nirls_ir.diagnostics import Rule, Severity


def _rule(code: str, summary: str, why: str, example: str, fix: str, severity: Severity = "error") -> Rule:
    return Rule(code, summary, why, dedent(example).strip("\n") + "\n", fix, severity)


_RULES = [
    _rule(
        "syntax",
        "A line that cannot be read.",
        "No Mesa release prints such a line. The rest of the shader is still checked.",
        """
        32 %0 = undefined
        32 %1 = fadd %0 %0
        32 %2 = fneg %1
        """,
        "The message says what was expected at the marked place.",
    ),
    _rule(
        "unknown-opcode",
        "A misspelt opcode or intrinsic, or one that the pinned release lacks.",
        "Its line is not checked further.",
        """
        32 %0 = undefined
        32 %1 = fsqtr %0
        """,
        "Correct the name, or make a table for your Mesa with `nirls import-mesa`.",
        "warning",
    ),
    _rule(
        "other-release",
        "An instruction that fits no release that nirls knows, but may fit another.",
        "Each release adds opcodes and intrinsics, and changes the operands of rare and vendor "
        "intrinsics. This is said once for a dump, and such lines are not checked further. With `--mesa`, "
        "an unknown name is a warning and a wrong operand is an error.",
        """
        32 %0 = @load_next_years_value
        """,
        "Make a table for your Mesa with `nirls import-mesa`, and name it with `--mesa`.",
        "info",
    ),
    _rule(
        "undefined-value",
        "A use of a value or register that the function does not define.",
        "A pass removed or replaced the definition and left this use. A fragment is exempt.",
        """
        impl main {
            block b0:
            32 %1 = fneg %0
            block b1:
        }
        """,
        "Restore the definition, or use the value that replaced it.",
    ),
    _rule(
        "duplicate-value",
        "Two definitions of one name.",
        "In SSA form each value has exactly one definition.",
        """
        impl main {
            block b0:
            32 %0 = undefined
            32 %0 = load_const (0x00000001)
            block b1:
        }
        """,
        "Give one of them a number that is free.",
    ),
    _rule(
        "dominance",
        "A use that can be reached without passing the definition.",
        "The value would not exist on that path. An `if` condition is a use too, and a phi's source "
        "is used at the end of its predecessor.",
        """
        impl main {
            block b0:
            32 %1 = fneg %0
            32 %0 = undefined
            block b1:
        }
        """,
        "Move the definition up, or merge the paths with a phi.",
    ),
    _rule(
        "source-count",
        "Too many or too few operands.",
        "Each opcode and intrinsic takes a fixed number of sources, and has a result or has none.",
        """
        32 %0 = undefined
        32 %1 = ffma %0, %0
        32 %2 = fneg %1
        """,
        "`nirls explain` shows the signature.",
    ),
    _rule(
        "bit-size",
        "A source or result of the wrong bit size.",
        "A sized type, such as bool1, demands its size. All unsized operands of an instruction share one.",
        """
        32 %0 = undefined
        16 %1 = undefined
        32 %2 = fadd %0, %1
        """,
        "Convert the value, with `f2f32` or `i2i32` for example, or correct its definition.",
    ),
    _rule(
        "component-count",
        "A source or result with the wrong number of components.",
        "The back end would read or write channels that are not there. Mesa's validator overlooks an "
        "ALU result that is too wide or too narrow for its opcode; nirls does not.",
        """
        32x3 %0 = undefined
        32x3 %1 = fdot3 %0, %0
        """,
        "Correct the number of components, or pick channels with a swizzle or a `mov`.",
    ),
    _rule(
        "swizzle-range",
        "A swizzle that reads a channel which its source lacks.",
        "It usually remains after a pass has shrunk a vector.",
        """
        32x2 %0 = undefined
        32   %1 = fneg %0.z
        """,
        "Use a channel that exists. Only ALU instructions can swizzle.",
    ),
    _rule(
        "write-mask",
        "A write mask with a channel that the value lacks.",
        "There is nothing to write to that channel.",
        """
        32x2 %0 = undefined
        32   %1 = undefined
        @store_shared (%0, %1) (base=0, wrmask=xyz, align_mul=4, align_offset=0)
        """,
        "Drop the channel from the mask, or widen the value.",
    ),
    _rule(
        "float-control",
        "A float control or `.sat` on an opcode that cannot carry it.",
        "Since Mesa 26, each opcode lists the controls that mean something for it.",
        """
        32 %0 = undefined
        32 %1 = iadd %0, %0 // preserve:nan
        """,
        "Remove the control.",
    ),
    _rule(
        "intrinsic-index",
        "An index whose value the intrinsic does not allow.",
        "An alignment is a power of two, a UBO range is not empty, and some I/O flags suit one stage only.",
        """
        32 %0 = undefined
        32 %1 = @load_ssbo (%0, %0) (access=none, align_mul=3, align_offset=0)
        """,
        "The message says which values are allowed.",
    ),
    _rule(
        "variable",
        "A variable whose type or stage does not allow its qualifiers or its initialiser.",
        "A compact variable is an array of scalars, a per-view one is an array, and `image` holds images.",
        """
        decl_var shader_out INTERP_MODE_NONE none vec4 clip (VARYING_SLOT_CLIP_DIST0.xyzw, 0, 0) compact
        """,
        "Remove the qualifier, or correct the type.",
    ),
    _rule(
        "shader-info",
        "A value in the header that Mesa does not allow.",
        "Subgroup sizes are powers of two up to 128, and the smallest is no larger than the largest.",
        """
        shader: MESA_SHADER_COMPUTE
        max_subgroup_size: 48
        min_subgroup_size: 32
        impl main {
            block b0:
            block b1:
        }
        """,
        "Correct the value.",
    ),
    _rule(
        "deref",
        "A deref that does not fit its variable, its parent or its use.",
        "Modes and types must agree along a chain, loads and stores move one scalar or vector, and "
        "read-only memory cannot be written. A deref of a variable that is not declared is no error.",
        """
        32   %0 = deref_var &tint (uniform vec4)
        32x4 %1 = undefined
        @store_deref (%0, %1) (wrmask=xyzw, access=none)
        """,
        "Correct the mode or the type, or deref further down.",
    ),
    _rule(
        "texture",
        "A texture instruction with sources or a type that its operation does not take.",
        "Each kind of source appears once, and only on operations that use it.",
        """
        32x2 %0 = undefined
        32   %1 = undefined
        32x4 %2 = (float32)tex %0 (coord), %1 (lod), 0 (texture), 0 (sampler)
        """,
        "Change the operation (`txl` takes a level of detail), or remove the source.",
    ),
    _rule(
        "register",
        "A register used against its declaration.",
        "Loads and stores have the register's size, and a subscript lies within its array.",
        """
        32   %0 = @decl_reg (num_components=4, num_array_elems=0, bit_size=32, divergent=1)
        32x2 %1 = @load_reg (%0) (base=0, legacy_fabs=0, legacy_fneg=0)
        """,
        "Make the use and the declaration agree.",
    ),
    _rule(
        "call",
        "A call or a `load_param` that does not match the function's declaration.",
        "Arguments match parameters in number and in size.",
        """
        decl_function shade (32x4 colour)
        impl main {
            block b0:
            32 %0 = undefined
            call shade colour %0
            block b1:
        }
        """,
        "Make the call and the `decl_function` agree.",
    ),
    _rule(
        "phi",
        "A phi out of place, or whose sources are not its block's predecessors.",
        "Phis open their block and have one source for each predecessor. The predecessors are worked out "
        "from the braces and jumps, not from the `preds` comment.",
        """
        impl main {
            block b0:
            1 %0 = undefined
            if %0 {
                block b1:
            } else {
                block b2:
            }
            block b3:
            1 %1 = phi b1: %0
            block b4:
        }
        """,
        "Add or remove sources, or move the phi up.",
    ),
    _rule(
        "misplaced-jump",
        "A jump where NIR allows none.",
        "A jump ends its block; `break` and `continue` need a loop; `goto` rules out `if` and `loop`.",
        """
        impl main {
            block b0:
            break
            block b1:
        }
        """,
        "Remove the jump, or what follows it.",
    ),
    _rule(
        "block-structure",
        "Braces and blocks that do not form a function.",
        "A block stands before, after and inside every `if` and loop, and every instruction is in one.",
        """
        impl main {
            block b0:
            1 %0 = undefined
            if %0 {
                block b1:
            }
            block b2:
            block b3:
        }
        """,
        "Add the missing label or brace.",
    ),
    _rule(
        "stale-constant",
        "A number, inline or in a `load_const`, that differs from the constant's bits.",
        "The hex bits of the `load_const` are what counts. After an edit by hand, the rest misleads.",
        """
        32 %0 = load_const (0x40000000 = 2.000000)
        32 %1 = fneg %0 (1.000000)
        """,
        "The quick fix and `lint --fix` update it.",
        "warning",
    ),
    _rule(
        "stale-edges",
        "A `preds` or `succs` comment that is no longer true.",
        "The braces and jumps are what counts. After an edit by hand, the comment misleads.",
        """
        impl main {
            block b0:  // preds:, succs: b2
            block b1:
        }
        """,
        "The quick fix and `lint --fix` update it.",
        "warning",
    ),
    _rule(
        "mesa-error",
        "A note from Mesa's own validator, in plain words.",
        "It is an error unless nirls reports the mistake itself, when it is only information.",
        """
        32 %0 = undefined
        error: instr->block == state->block (../src/compiler/nir/nir_validate.c:1100)
        """,
        "Fix the pass named after `NIR validation failed`.",
    ),
    _rule(
        "cut-off",
        "A dump that has lost its end, or a fragment whose last line may have.",
        "The program crashed or exited while Mesa printed, or another thread began a dump. The lines in "
        "sight are checked, but for the phis of a loop that is still open. No pass is accused of it.",
        """
        impl main {
            block b0:
            32 %0 = undefined
        """,
        "Record the log again under `stdbuf -oL`, which keeps the last lines before a crash.",
        "warning",
    ),
    _rule(
        "torn",
        "A dump with another thread's output mixed into it.",
        "Up to Mesa 25.0, threads print without a lock. Its lines belong to no one shader, so it is not "
        "checked, and no pass is accused of it.",
        """
        shader: MESA_SHADER_FRAGMENT
        impl main {
            block b0:
        nir_opt_dce
            32 %0 = undefined
            block b1:
        }
        """,
        "Print one stage, as with `NIR_DEBUG=print_fs`, or have the driver compile on one thread.",
        "warning",
    ),
    _rule(
        "fragment",
        "Control flow in a function that lacks its start, or has `...` for some lines.",
        "Each line is checked against the definitions that are there. Undefined values, dominance, phis and "
        "block structure are not checked.",
        """
        1 %0 = undefined
        if %0 {
            block b1:
        """,
        "Paste the whole function, from `impl` to its closing brace.",
        "info",
    ),
    _rule(
        "unknown-target",
        "A `// nirls: target=…` comment that names no target.",
        "The rules that the comment asks for would silently not run.",
        """
        // nirls: target=vivante
        32 %0 = undefined
        """,
        "Correct the name, or define the target in `nirls.toml`.",
    ),
]
RULES = {rule.code: rule for rule in _RULES}
