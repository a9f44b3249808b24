"""Says what could not be checked, so that a damaged dump never gets an all-clear."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, Place
from nirls_ir.text.parsed_shader import ParsedShader

_TORN = "this dump is torn: another thread's output is mixed into it, so it is not checked"
_CUT_OFF = (
    "this dump is cut off here, as after a crash or when it is torn by another thread; "
    "only the lines above are checked"
)
_FRAGMENT = "this is only part of a function, so its control flow and undefined values are not checked"


def torn(shader: ParsedShader) -> Diagnostic | None:
    return None if shader.torn_row is None else Diagnostic(Place(shader.torn_row), "torn", _TORN, "warning")


def missing_parts(shader: ParsedShader) -> Iterator[Diagnostic]:
    """A few instructions without control flow are plainly an excerpt, and get no remark."""
    for function in shader.functions:
        if not function.is_unabridged and (function.name or len(function.control_flow_rows) > 2):
            yield Diagnostic(Place(function.rows.start), "fragment", _FRAGMENT, "info")
    if shader.is_cut_off:
        ends = [function.rows[-1] for function in shader.functions if function.is_cut_off]
        for row in ends or [len(shader.lines) - 1]:
            yield Diagnostic(Place(row), "cut-off", _CUT_OFF, "warning")
