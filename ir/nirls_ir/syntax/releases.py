"""Which releases can have printed a dump, as far as its header, its spelling and its opcodes tell."""

from collections.abc import Iterable, Iterator

from nirls_ir.opinfo.signatures import releases_with
from nirls_ir.opinfo.versions import Version, VersionRange
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import LineTemplate

ONE_BIT_BOOLEANS = Version(19, 0)
NEW_DIALECT = Version(23, 2)
FLOAT_CONTROLS = Version(26, 0)

_RETIRED_OPCODES = ("b2f", "b2i", "f2b", "i2b", "f2i", "f2u", "i2f", "u2f")
# 25.0 always prints the first, and 26.1 the second.
_BY_HEADER_FIELD = {
    "subgroup_size": VersionRange(before=Version(26, 1)),
    "max_subgroup_size": VersionRange(Version(25, 1)),
}


def evident_releases(lines: Iterable[LineTemplate], is_old_dialect: bool) -> VersionRange:
    """It reads every line and loads every table, so ask only when the answer matters."""
    templates = list(dict.fromkeys(lines))
    releases = VersionRange(before=NEW_DIALECT) if is_old_dialect else VersionRange(NEW_DIALECT)
    if is_old_dialect:
        releases = releases.narrowed(_by_old_spelling(templates))
    for evidence in _by_instructions(templates):
        releases = releases.narrowed(evidence)
    for node in (each.node for each in templates):
        if isinstance(node, n.Field) and node.key in _BY_HEADER_FIELD:
            releases = releases.narrowed(_BY_HEADER_FIELD[node.key])
    return releases


def _by_instructions(templates: list[LineTemplate]) -> Iterator[VersionRange]:
    nodes = [each.node for each in templates if isinstance(each.node, (n.Alu, n.Intrinsic))]
    if any(isinstance(node, n.Alu) and node.controls for node in nodes):
        yield VersionRange(FLOAT_CONTROLS)
    for op, is_alu in dict.fromkeys((node.op, isinstance(node, n.Alu)) for node in nodes):
        yield releases_with("alu" if is_alu else "intrinsics", op)


def _by_old_spelling(templates: list[LineTemplate]) -> VersionRange:
    if any(template.def_info and template.def_info.bit_size == 1 for template in templates):
        return VersionRange(ONE_BIT_BOOLEANS)
    if any(map(_is_spelt_as_before_19, templates)):
        return VersionRange(before=ONE_BIT_BOOLEANS)
    is_fragment = not any(isinstance(template.node, n.Impl) for template in templates)
    has_typed_move = any(getattr(template.node, "op", None) in ("fmov", "imov") for template in templates)
    return VersionRange() if is_fragment or has_typed_move else VersionRange(ONE_BIT_BOOLEANS)


def _is_spelt_as_before_19(template: LineTemplate) -> bool:
    match node := template.node:
        case n.FunctionDecl(arity=None):
            return True
        case n.Intrinsic() if node.variables or ") () (" in template.sample:  # a list of variables
            return True
        case n.Alu() if node.op in _RETIRED_OPCODES:
            return True
    has_no_bit_size = template.sample.partition("ssa_")[0].strip() in ("vec1", "vec2", "vec3", "vec4")
    return has_no_bit_size and template.is_instruction
