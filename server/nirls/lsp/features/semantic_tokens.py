"""Colours: the parts of each line, and what only a value's definition can tell about it."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from nirls.lsp.caching import while_parsed
from nirls.lsp.server import Job, Server
from nirls.lsp.snapshot import Snapshot
from nirls_ir.model.excerpt import unused_names
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.highlighting import ValueStyle, layout_key, value_style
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
_layouts: dict[object, _Layout] = {}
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
        first_row = dump.row
        for row, numbers in _encoded_rows(job.snapshot, dump.shader, own):
            job.progress.report(first_row + row - rows.start, len(rows))
            numbers[0], last_row = first_row + row - last_row, first_row + row
            data += numbers
    return lsp.SemanticTokens(data)


def _encoded_rows(snapshot: Snapshot, shader: ParsedShader, rows: range) -> Iterator[tuple[int, list[int]]]:
    """Each row that has tokens, with LSP's five numbers for each."""
    function, styles = None, _Styles(None)
    for row in rows:
        if function is None or row not in function.rows:
            function = shader.function_at(row)
            styles = _Styles(function)
        line = shader.lines[row]
        layout = _layout_of(line)
        if snapshot.has_plain_columns(shader, row):
            numbers = layout.numbers.copy()
        else:
            numbers = _encoded(
                [(snapshot.code_columns(shader, row, span), kind) for span, kind in layout.parts]
            )
        for at, start, end in layout.values:
            numbers[at : at + 2] = styles[line.text[start:end]]
        if line.defines and layout.values:
            numbers[layout.values[0][0] + 1] |= _DECLARATION
        if numbers:
            yield row, numbers


def _encoded(parts: list[tuple[Span, int]]) -> list[int]:
    numbers: list[int] = []
    last = 0
    for (start, end), kind in parts:
        numbers += (0, start - last, end - start, kind, 0)
        last = start
    return numbers


def _layout_of(line: Line) -> _Layout:
    key = layout_key(line)
    if (layout := _layouts.get(key)) is None:
        tokens = [token for token in line.tokens if token.role in _TYPE_OF_ROLE]
        parts = [(Span(start, end), _TYPE_OF_ROLE[role]) for role, start, end in tokens]
        values = [(5 * at + 3, start, end) for at, (role, start, end) in enumerate(tokens) if role == "value"]
        if len(_layouts) >= _MOST_LAYOUTS:
            _layouts.clear()
        layout = _layouts[key] = _Layout(parts, _encoded(parts), values)
    return layout


class _Styles(dict[str, tuple[int, int]]):
    """The type and modifiers of each value of a function."""

    def __init__(self, function: ParsedFunction | None) -> None:
        self._function = function
        self._unused = _unused_names(function) if function else set()

    def __missing__(self, name: str) -> tuple[int, int]:
        is_constant, is_boolean, is_divergent = (
            value_style(self._function, name) if self._function else ValueStyle()
        )
        style = self[name] = (
            _CONSTANT if is_constant else _BOOLEAN if is_boolean else _VARIABLE,
            _IS_CONSTANT * is_constant
            | _IS_BOOLEAN * is_boolean
            | _DIVERGENT * is_divergent
            | _UNUSED * (name in self._unused),
        )
        return style
