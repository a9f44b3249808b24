"""Whether a dump in the old dialect is older than every op-info table, as far as its spelling tells."""

from typing import Literal

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import LineTemplate

Age = Literal["before 2019", "unknown", "since 2019"]

_RETIRED_OPCODES = ("b2f", "b2i", "f2b", "i2b", "f2i", "f2u", "i2f", "u2f")


def age_of(lines: list[LineTemplate]) -> Age:
    templates = set(lines)
    if any(template.def_info and template.def_info.bit_size == 1 for template in templates):
        return "since 2019"
    if any(map(_is_spelt_as_before_2019, templates)):
        return "before 2019"
    is_fragment = not any(isinstance(template.node, n.Impl) for template in templates)
    has_typed_move = any(getattr(template.node, "op", None) in ("fmov", "imov") for template in templates)
    return "unknown" if is_fragment or has_typed_move else "since 2019"


def _is_spelt_as_before_2019(template: LineTemplate) -> bool:
    match node := template.node:
        case n.FunctionDecl(arity=None):
            return True
        case n.Intrinsic() if node.variables or ") () (" in template.sample:  # a list of variables
            return True
        case n.Alu() if node.op in _RETIRED_OPCODES:
            return True
    has_no_bit_size = template.sample.partition("ssa_")[0].strip() in ("vec1", "vec2", "vec3", "vec4")
    return has_no_bit_size and template.is_instruction
