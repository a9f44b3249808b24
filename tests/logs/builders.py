"""Small dumps and logs, as Mesa would print them."""

from nirls_ir.history.log import Log
from nirls_ir.text.document import Document

INPUTS = """\
32 %0 = load_const (0x00000000)
32 %1 = @load_input (%0) (base=0, range=1, dest_type=float32, io location=VARYING_SLOT_VAR0 slots=1)
32 %2 = @load_input (%0) (base=1, range=1, dest_type=float32, io location=VARYING_SLOT_VAR1 slots=1)
"""


def program(*instructions):
    """They may read the inputs %1 and %2, and the last one's value is the output."""
    result = instructions[-1].split()[1]
    indices = (
        "base=0, range=1, wrmask=x, component=0, src_type=float32, io location=FRAG_RESULT_DATA0 slots=1"
    )
    return (
        INPUTS + "".join(f"{each}\n" for each in instructions) + f"@store_output ({result}, %0) ({indices})"
    )


def dump(
    label="", body="32 %0 = undefined", stage="FRAGMENT", source=None, name=None, main="main", header=""
):
    return "".join(
        [
            f"{label}\nshader: MESA_SHADER_{stage}\n",
            f"source_blake3: {{0x{source:08x}, 0x00000000}}\n" if source else "",
            f"name: {name}\n" if name else "",
            f"{header}decl_function {main} () (entrypoint)\n\nimpl {main} {{\n    block b0:  // preds:\n",
            *(f"    {line}\n" for line in body.splitlines()),
            "    block b99:\n}\n\n",
        ]
    )


def passes(**bodies):
    """A log of one shader."""
    return "".join(dump(label, body, source=1) for label, body in bodies.items())


def log_of(*texts):
    return Log(Document("".join(texts)))


def shader_of(text):
    (only,) = Document(text).dumps
    return only.shader
