"""Turns faults into findings, so that one mistake gives one finding however many lines it spoils."""

from nirls_ir.diagnostics import Diagnostic, Edit, Fix, Place, Related
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.validate.context import Fault, RowFault

_MAX_RELATED = 20


def one_finding_for_each_cause(shader: ParsedShader, faults: list[RowFault]) -> list[Diagnostic]:
    groups: list[list[RowFault]] = []
    claims: dict[tuple[ParsedFunction | None, str], list[RowFault]] = {}
    for row, fault in sorted(faults, key=_precedence):
        causes = [(shader.function_at(row), name) for name in fault.suspects]
        group = next((claims[cause] for cause in causes if cause in claims), None)
        if group is None or fault.code == "duplicate-value":
            groups.append(group := [])
            claims.update(dict.fromkeys(causes, group))
        group.append((row, fault))
    return [_finding(shader, group) for group in groups]


def _precedence(entry: RowFault) -> tuple[bool, bool, int]:
    """An error leads a warning, and a second definition leads the uses that it confuses."""
    row, fault = entry
    return fault.severity != "error", fault.code != "duplicate-value", row


def _finding(shader: ParsedShader, group: list[RowFault]) -> Diagnostic:
    (row, fault), *others = group
    related = [*(fault.related or _definitions(shader, row, fault))]
    related += [Related(_place(*other), f"also here: {other[1].message}") for other in others[:_MAX_RELATED]]
    fix = None
    if fault.repair:
        edits = (
            Edit(at, (each.repair.code,)) for at, each in group if each.repair and each.code == fault.code
        )
        fix = Fix(fault.repair.title, tuple(edits), fault.repair.safe)
    return Diagnostic(_place(row, fault), fault.code, fault.message, fault.severity, tuple(related), fix)


def _place(row: int, fault: Fault) -> Place:
    return Place(row, fault.role, fault.nth)


def _definitions(shader: ParsedShader, row: int, fault: Fault) -> list[Related]:
    function = shader.function_at(row)
    if function is None:
        return []
    related = []
    for name in dict.fromkeys(fault.suspects):
        if (definition := shader.definition(function, name)) not in (None, row):
            def_info = shader.def_info(function, name)
            words = f"{name[1:]} is declared here" if name[0] == "&" else f"{name} is defined here"
            words += f" as {def_info.size}" if def_info and def_info.bit_size else ""
            related.append(Related(Place(definition or 0, "dest"), words))
    return related
