"""Merges diagnostics, so that one mistake is reported once however many lines it spoils."""

from nirls_ir.diagnostics import Diagnostic, Place, Related, counted
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.other_releases import ADVICE, OTHER_RELEASE

_MAX_RELATED = 20


def one_for_each_cause(shader: ParsedShader, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    groups: list[list[Diagnostic]] = []
    claims: dict[tuple[ParsedFunction | None, str], list[Diagnostic]] = {}
    for diagnostic in sorted(diagnostics, key=_precedence):
        causes = [(shader.function_at(diagnostic.place.row), name) for name in diagnostic.suspects]
        if diagnostic.code == OTHER_RELEASE:
            causes = [(None, OTHER_RELEASE)]
        group = next((claims[cause] for cause in causes if cause in claims), None)
        if group is None or diagnostic.code == "duplicate-value":
            groups.append(group := [])
            claims.update(dict.fromkeys(causes, group))
        group.append(diagnostic)
    return [_merged(shader, group) for group in groups]


def _precedence(diagnostic: Diagnostic) -> tuple[bool, bool, int]:
    """An error leads a warning, and a second definition leads the uses that it confuses."""
    return diagnostic.severity != "error", diagnostic.code != "duplicate-value", diagnostic.place.row


def _merged(shader: ParsedShader, group: list[Diagnostic]) -> Diagnostic:
    first, *others = group
    if first.code == OTHER_RELEASE:
        also = f" (and {counted(len(others), 'more such line')})" if others else ""
        first = first._replace(message=f"{first.message}{also}. {ADVICE}")
    related = [*(first.related or _definitions(shader, first))]
    related += [Related(other.place, f"also here: {other.message}") for other in others[:_MAX_RELATED]]
    edits = (edit for each in group if each.fix and each.code == first.code for edit in each.fix.edits)
    return first._replace(related=tuple(related), fix=first.fix and first.fix._replace(edits=tuple(edits)))


def _definitions(shader: ParsedShader, diagnostic: Diagnostic) -> list[Related]:
    row = diagnostic.place.row
    function = shader.function_at(row)
    if function is None:
        return []
    related = []
    for name in dict.fromkeys(diagnostic.suspects):
        if (definition := shader.definition(function, name)) not in (None, row):
            def_info = shader.def_info(function, name)
            words = f"{name[1:]} is declared here" if name[0] == "&" else f"{name} is defined here"
            words += f" as {def_info.size}" if def_info and def_info.bit_size else ""
            related.append(Related(Place(definition or 0, "dest"), words))
    return related
