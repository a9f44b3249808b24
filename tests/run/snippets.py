"""Whole shaders from a few lines of NIR."""

from nirls_ir.text.document import Document


def source(body, head="", stage="FRAGMENT"):
    first, last = ("block_0", "block_99") if "ssa_" in body else ("b0", "b99")
    opening = "" if f"block {first}:" in body else f"block {first}:\n"
    main = f"decl_function main (0 params)\nimpl main {{\n{opening}{body.strip()}\nblock {last}:\n}}\n"
    return f"shader: MESA_SHADER_{stage}\n{head.strip()}\n{main}"


def shader(body, head="", stage="FRAGMENT"):
    return Document(source(body, head, stage)).dumps[0].shader


def load(value, slot=0, type="float32"):
    """`%0` must be zero."""
    indices = f"base={slot}, component=0, dest_type={type}, io location=VARYING_SLOT_VAR{slot} slots=1"
    return f"{value} = @load_input (%0) ({indices})"


def store(name, mask="x", slot=0):
    indices = f"base={slot}, wrmask={mask}, component=0, io location=FRAG_RESULT_DATA{slot} slots=1"
    return f"@store_output ({name}, %0) ({indices})"


ZERO = "32 %0 = load_const (0x00000000)"
