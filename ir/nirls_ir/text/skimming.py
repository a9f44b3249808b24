"""How big a dump is and what it holds, without building its IR."""

import re
from collections import Counter

from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.document import Dump
from nirls_ir.text.parsed_shader import ParsedShader

# Each matches one character, so that counting allocates nothing.
_NEW_DEFINITION = re.compile(r"\n(?=[\t condiv]*+[0-9][0-9x]*+ ++%)")
_OLD_DEFINITION = re.compile(r"_(?<=ssa_)(?=[0-9]++ = )")
# An OpenCL kernel's entry point, by stage. Some drivers turn a kernel into a compute shader.
_KERNELS = {
    "MESA_SHADER_KERNEL": re.compile(r"decl_function (?:__wrapped_|(?!main )(?=\w+ .*\(entrypoint\)))(\w+)"),
    "MESA_SHADER_COMPUTE": re.compile(r"decl_function __wrapped_(\w+)"),
}


def kernel_name(dump: Dump, stage: str | None) -> str | None:
    found = _KERNELS[stage].search(dump.section.text) if stage in _KERNELS else None
    return found[1] if found else None


def count_values(dump: Dump, is_from_pass: bool) -> int:
    """Its number of SSA definitions. What a pass printed is regular enough to count without parsing."""
    section = dump.section
    # A semicolon may join the parts of a parallel copy.
    if is_from_pass and len(section.extents) == 1 and ";" not in section.text:
        text = dump.without_prefixes(section.text)
        return len(_NEW_DEFINITION.findall(text) or _OLD_DEFINITION.findall(text))
    lines = dump.shader.lines
    return sum(map(_values_defined, lines.templates, lines.defines))


def count_instructions(shader: ParsedShader) -> int:
    return sum(template.is_instruction for template in shader.lines.templates)


def count_unlike_lines(one: ParsedShader, other: ParsedShader) -> int:
    """Those of either dump that have no like in the other, the names of values aside."""
    lines = Counter(one.lines.templates)
    lines.subtract(other.lines.templates)
    return sum(map(abs, lines.values()))


def opcodes(shader: ParsedShader) -> list[str]:
    """Of its instructions, in order. Empty for those that have none, such as constants."""
    return [getattr(each.node, "op", "") for each in shader.lines.templates if each.is_instruction]


def _values_defined(template: LineTemplate, name: str | None) -> int:
    if isinstance(node := template.node, n.ParallelCopy):
        return sum(isinstance(dest, n.Def) for dest, _ in node.copies)
    return bool(name and name.startswith(("%", "ssa_")))
