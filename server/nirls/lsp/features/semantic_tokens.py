"""Colours: the parts of each line, and what only a value's definition can tell about it."""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from nirls.lsp.caching import while_parsed
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.memo import Memo
from nirls_ir.model.excerpt import unused_names
from nirls_ir.model.rows import defined_at
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.highlighting import layout_keys, value_style
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_ROLES_BY_TYPE = {
    "variable": "value register",
    "enumMember": "",  # a constant value
    "typeParameter": "",  # a boolean value
    "function": "opcode texture_op untyped_texture_op function",
    "macro": "intrinsic",
    "keyword": "load_const undefined phi call jump goto divergence "
    "deref_var deref_array deref_struct deref_cast",
    "type": "size old_components result_type type",
    "label": "block",
    "property": "variable member",
    "number": "hex boolean",
}
TYPES = list(_ROLES_BY_TYPE)
MODIFIERS = ["declaration", "readonly", "boolean", "divergent", "unused"]

_TYPE_OF_ROLE = {role: at for at, roles in enumerate(_ROLES_BY_TYPE.values()) for role in roles.split()}
_VARIABLE, _CONSTANT, _BOOLEAN = map(TYPES.index, ("variable", "enumMember", "typeParameter"))
_DECLARATION, _IS_CONSTANT, _IS_BOOLEAN, _DIVERGENT, _UNUSED = (1 << at for at in range(len(MODIFIERS)))


class _Layout(NamedTuple):
    """What is the same in lines that differ only in the digits of their values."""

    parts: list[tuple[Span, int]]
    numbers: list[int]
    values: list[tuple[int, int, int]]  # where in `numbers` the type of each goes, and where its name is


_MOST_LAYOUTS = 10_000
_ROWS_BETWEEN_REPORTS = 2000
_layouts: dict[Hashable, _Layout] = {}
_unused_names = while_parsed(unused_names)


def register(server: Server) -> None:
    legend = lsp.SemanticTokensLegend(TYPES, MODIFIERS)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, "Colouring", _full, legend)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, "Colouring", _in_range)


def _full(job: Job, _params: lsp.SemanticTokensParams) -> lsp.SemanticTokens | None:
    if not job.snapshot.is_large:
        return _tokens(job, range(job.snapshot.document.row_count))
    # After an empty answer VS Code would stop asking for the ranges on its screen.
    if job.server.capability("text_document.semantic_tokens.server_cancel_support"):
        raise JsonRpcException(
            "a document this long is coloured by range", lsp.LSPErrorCodes.ServerCancelled.value
        )
    return None


def _in_range(job: Job, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
    return _tokens(job, job.snapshot.rows(params.range))


def _tokens(job: Job, rows: range) -> lsp.SemanticTokens:
    data: list[int] = []
    last_row = 0
    for dump, own in job.snapshot.dumps_in(rows):
        first_row, shader = dump.row, dump.shader
        for function, stretch in _stretches(shader, own):
            job.progress.report(first_row + stretch.start - rows.start, len(rows))
            for row, numbers in _encoded_rows(job.snapshot, shader, function, stretch):
                numbers[0], last_row = first_row + row - last_row, first_row + row
                data += numbers
    return lsp.SemanticTokens(data)


def _stretches(shader: ParsedShader, rows: range) -> Iterator[tuple[ParsedFunction | None, range]]:
    """Each lies in one function, or is one row outside them."""
    start = rows.start
    while start < rows.stop:
        function = shader.function_at(start)
        stop = min(function.rows.stop, rows.stop, start + _ROWS_BETWEEN_REPORTS) if function else start + 1
        yield function, range(start, stop)
        start = stop


def _encoded_rows(
    snapshot: Snapshot, shader: ParsedShader, function: ParsedFunction | None, rows: range
) -> Iterator[tuple[int, list[int]]]:
    """Each row that has tokens, with LSP's five numbers for each."""
    lines, is_plain = shader.lines, snapshot.has_plain_columns(shader, rows)
    unused = _unused_names(function) if function else set()
    styles = Memo[str, tuple[int, int]](lambda name: _style(value_style(function, name), name in unused))
    for row, key in enumerate(layout_keys(lines, rows), rows.start):
        parts, numbers, values = _layouts.get(key) or _new_layout(key, lines[row])
        if not parts:
            continue
        if is_plain:
            numbers = numbers.copy()
        else:
            numbers = _encoded([(snapshot.code_columns(shader, row, span), kind) for span, kind in parts])
        text = lines.texts[row]
        for at, start, end in values:
            numbers[at], numbers[at + 1] = styles[text[start:end]]
        if values and defined_at(shader, row):
            numbers[values[0][0] + 1] |= _DECLARATION
        yield row, numbers


def _encoded(parts: list[tuple[Span, int]]) -> list[int]:
    numbers: list[int] = []
    last = 0
    for (start, end), kind in parts:
        numbers += (0, start - last, end - start, kind, 0)
        last = start
    return numbers


def _new_layout(key: Hashable, line: Line) -> _Layout:
    tokens = [token for token in line.tokens if token.role in _TYPE_OF_ROLE]
    parts = [(Span(start, end), _TYPE_OF_ROLE[role]) for role, start, end in tokens]
    values = [(5 * at + 3, start, end) for at, (role, start, end) in enumerate(tokens) if role == "value"]
    if len(_layouts) >= _MOST_LAYOUTS:
        _layouts.clear()
    layout = _layouts[key] = _Layout(parts, _encoded(parts), values)
    return layout


@cache
def _style(traits: tuple[bool, bool, bool], is_unused: bool) -> tuple[int, int]:
    """A value's type and modifiers."""
    is_constant, is_boolean, is_divergent = traits
    kind = _CONSTANT if is_constant else _BOOLEAN if is_boolean else _VARIABLE
    modifiers = _IS_CONSTANT * is_constant | _IS_BOOLEAN * is_boolean | _DIVERGENT * is_divergent
    return kind, modifiers | _UNUSED * is_unused
