"""The fields of the header that Mesa's validator checks."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, error
from nirls_ir.text.parsed_shader import ParsedShader


def check_subgroup_sizes(shader: ParsedShader) -> Iterator[Diagnostic]:
    if "min_subgroup_size" not in shader.header:
        return

    def size(which: str) -> int | None:
        text = shader.header.get(f"{which}_subgroup_size", "")
        return int(text) if text.isdecimal() and len(text) < 12 else None

    def wrong(which: str, problem: str) -> Diagnostic:
        key = f"{which}_subgroup_size"
        row = next(row for row in shader.outer_rows if getattr(shader.lines[row].node, "key", "") == key)
        return error("shader-info", f"{key} {problem}").at(row)

    smallest, largest, api = size("min"), size("max"), size("api")
    if smallest is None or largest is None:
        return
    for which, value in (("max", largest), ("min", smallest)):
        if value.bit_count() != 1 or value > 128:
            yield wrong(which, "must be a power of two, up to 128")
            return
    if smallest > largest:
        yield wrong("min", "is larger than max_subgroup_size")
    if api and (api.bit_count() != 1 or api < largest):
        yield wrong("api", "must be a power of two, and at least max_subgroup_size")
