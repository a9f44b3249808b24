"""Checks that follow a source back through other instructions, which a def info cannot stand for."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.memory import check_atomic_format
from nirls_ir.validate.textures import check_texture_deref

_MAX_DEPTH = 64
_IMAGE_ATOMICS = ("image_deref_atomic", "image_deref_atomic_swap")


def follows_chain(node: n.Node) -> bool:
    if type(node) is n.Texture:
        return any(role.endswith("_deref_intrinsic") for role in node.roles)
    return type(node) is n.Intrinsic and node.op in _IMAGE_ATOMICS and ("format", "none") in node.indices


def check_chains(shader: ParsedShader, function: ParsedFunction, row: int) -> Iterator[Diagnostic]:
    if not follows_chain(node := shader.lines.templates[row].node):
        return
    uses = shader.lines.uses(row)
    if isinstance(node, n.Texture):
        yield from _check_wrapped_derefs(node.roles, uses, function)
    elif isinstance(node, n.Intrinsic) and node.sources:
        variable = _variable_behind(uses[0], shader, function)
        if variable and variable.image_format:
            yield from check_atomic_format(
                node, node.decoded(), variable.image_format, shader.lines[row].def_info
            )


def _variable_behind(name: str, shader: ParsedShader, function: ParsedFunction) -> n.Variable | None:
    for _ in range(_MAX_DEPTH):
        deref = function.producer(name)
        if not isinstance(deref, n.Deref) or deref.kind == "cast":
            break
        if deref.kind == "var":
            row = shader.definition(function, f"&{deref.name}")
            variable = None if row is None else shader.lines[row].node
            return variable if isinstance(variable, n.Variable) else None
        name = deref.sources[0].name
    return None


def _check_wrapped_derefs(
    roles: tuple[str, ...], uses: tuple[str, ...], function: ParsedFunction
) -> Iterator[Diagnostic]:
    for nth, (source, role) in enumerate(zip(uses, roles, strict=False)):
        if not role.endswith("_deref_intrinsic") or (row := function.definitions.get(source)) is None:
            continue
        wrapper = function.lines.templates[row].node
        if isinstance(wrapper, n.Intrinsic) and wrapper.sources:
            name = function.lines.uses(row)[0]
            yield from check_texture_deref(role, nth, name, function.def_info(name))
        elif not isinstance(wrapper, n.Broken):
            message = f"the {role} must be an intrinsic that takes a deref, which {source} is not"
            yield error("texture", message, "source", nth)
