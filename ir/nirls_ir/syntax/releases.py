"""Which releases can have printed a dump, as far as its header, its spelling and its opcodes tell."""

from collections.abc import Sequence

from nirls_ir.memo import Memo
from nirls_ir.opinfo.table import releases_with
from nirls_ir.opinfo.versions import Version, VersionRange
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate

ONE_BIT_BOOLEANS = Version(19, 0)
NEW_DIALECT = Version(23, 2)
FLOAT_CONTROLS = Version(26, 0)

_RETIRED_OPCODES = ("b2f", "b2i", "f2b", "i2b", "f2i", "f2u", "i2f", "u2f")
# 25.0 always prints the first, and 26.1 the second.
_BY_HEADER_FIELD = {
    "subgroup_size": VersionRange(before=Version(26, 1)),
    "max_subgroup_size": VersionRange(Version(25, 1)),
}


def evident_releases(lines: Sequence[LineTemplate], is_old_dialect: bool) -> VersionRange:
    """It reads every line and loads every table, so ask only when the answer matters."""
    releases = VersionRange(before=NEW_DIALECT) if is_old_dialect else VersionRange(NEW_DIALECT)
    if is_old_dialect:
        releases = releases.narrowed(_by_old_spelling(list(dict.fromkeys(lines))))
    # A target's rules ask at each keystroke, so the loop over the lines is C's.
    for evidence in dict.fromkeys(filter(None, map(_evidence.__getitem__, lines))):
        releases = releases.narrowed(evidence)
    return releases


def _by_line(template: LineTemplate) -> VersionRange | None:
    match node := template.node:
        case n.Field():
            return _BY_HEADER_FIELD.get(node.key)
        case n.Intrinsic():
            releases = releases_with("intrinsics", node.op)
        case n.Alu():
            releases = VersionRange(FLOAT_CONTROLS) if node.controls else VersionRange()
            releases = releases.narrowed(releases_with("alu", node.op))
        case _:
            return None
    return None if releases == VersionRange() else releases


_evidence = Memo(_by_line, 100_000)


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
