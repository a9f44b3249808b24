"""What a variable's qualifiers demand of its type and of the shader's stage."""

import re
from collections.abc import Callable, Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.glsl_types import Array, Numeric, Opaque, describe_type
from nirls_ir.syntax import nodes as n


def check_variable(node: n.Variable, stage: Callable[[], str | None]) -> Iterator[Diagnostic]:
    whole = element = describe_type(node.type)
    while isinstance(element, Array):
        element = describe_type(element.element)
    is_array = isinstance(whole, Array)
    is_scalar = isinstance(element, Numeric) and element.num_components == 1
    if "compact" in node.qualifiers and not (is_array and is_scalar):
        yield error("variable", f"only an array of scalars can be compact, and this is {node.type}")
    # Older linkers shorten a uniform array and leave its initialiser.
    length = whole.length if isinstance(whole, Array) and node.mode != "uniform" else None
    if length and (given := _elements(node.initializer)) not in (0, length):
        yield error("variable", f"{node.type} has {length} elements, but its initialiser has {given}")
    if "per_view" in node.qualifiers and not is_array:
        yield error("variable", f"a per_view variable is an array over the views, not {node.type}")
    if "per_vertex" in node.qualifiers and stage() not in (None, "MESA_SHADER_FRAGMENT"):
        yield error("variable", "`per_vertex` belongs in a fragment shader")
    if node.mode == "image" and "bindless" in node.qualifiers:
        yield error("variable", "a bindless image has the mode uniform, not image")
    # A name that is not recognised may be a subpass input, or an image type from a newer Mesa.
    if node.mode == "image" and element and not (isinstance(element, Opaque) and element.kind == "image"):
        yield error("variable", f"a variable of mode image holds images, not {node.type}")


def _elements(initializer: str | None) -> int:
    """How many braced elements stand inside the outer braces. 0 if it has none, or is cut off."""
    depth = elements = 0
    for brace in re.findall("[{}]", initializer or ""):
        depth += 1 if brace == "{" else -1
        elements += (brace, depth) == ("{", 2)
    return 0 if depth or "..." in (initializer or "") else elements
