"""What a variable's mode and qualifiers demand of its type and of the shader's stage."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.glsl_types import Array, Numeric, Opaque, describe_type
from nirls_ir.syntax import nodes as n

# Where inputs and outputs are arrays over the vertices.
_ARRAYED_STAGES = {"shader_in": ("GEOMETRY", "TESS_CTRL", "TESS_EVAL"), "shader_out": ("TESS_CTRL", "MESH")}


def check_variable(node: n.Variable, stage: str | None, is_pinned: bool) -> Iterator[Diagnostic]:
    whole = element = describe_type(node.type)
    while isinstance(element, Array):
        element = describe_type(element.element)
    is_array = isinstance(whole, Array)
    is_scalar = isinstance(element, Numeric) and element.num_components == 1
    if "compact" in node.qualifiers and not (is_array and is_scalar):
        yield error("variable", f"only an array of scalars can be compact, and this is {node.type}")
    if is_pinned and stage:  # what each stage allows changes between releases
        yield from _check_stage(node, stage.removeprefix("MESA_SHADER_"))
    # Older linkers shorten a uniform array and leave its initialiser.
    length = whole.length if isinstance(whole, Array) and node.mode != "uniform" else None
    if length and (given := node.initializer_length) not in (0, length):
        yield error("variable", f"{node.type} has {length} elements, but its initialiser has {given}")
    if "per_view" in node.qualifiers and not is_array:
        yield error("variable", f"a per_view variable is an array over the views, not {node.type}")
    if "per_vertex" in node.qualifiers and stage not in (None, "MESA_SHADER_FRAGMENT"):
        yield error("variable", "`per_vertex` belongs in a fragment shader")
    if node.mode == "image" and "bindless" in node.qualifiers:
        yield error("variable", "a bindless image has the mode uniform, not image")
    # A name that is not recognised may be a subpass input, or an image type from a newer Mesa.
    if node.mode == "image" and element and not (isinstance(element, Opaque) and element.kind == "image"):
        yield error("variable", f"a variable of mode image holds images, not {node.type}")


def _check_stage(node: n.Variable, stage: str) -> Iterator[Diagnostic]:
    if stage not in n.STAGES_OF_MODE.get(node.mode, (stage,)):
        yield error("variable", f"a {stage.lower().replace('_', ' ')} shader has no {node.mode} variables")
    if "compact" in node.qualifiers and "per_view" not in node.qualifiers:
        is_arrayed = "per_vertex" in node.qualifiers or stage in _ARRAYED_STAGES.get(node.mode, ())
        depth = 1 + (is_arrayed and "patch" not in node.qualifiers)
        if node.type.count("[") != depth:
            yield error(
                "variable", f"a compact variable has {counted(depth, 'dimension')} here, unlike {node.type}"
            )
