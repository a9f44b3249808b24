"""Colours: the parts of each line, and what only a value's definition can tell about it."""

from collections.abc import Awaitable, Iterator
from typing import NamedTuple

from lsprotocol.types import LSPErrorCodes
from pygls.exceptions import JsonRpcException

from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot
from nirls.lsp.wire import Json
from nirls_ir.memo import Memo
from nirls_ir.model.function import Function
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Span
from nirls_ir.text.document import Dump
from nirls_ir.tidy.dead_code import unused_values

_ROLES_BY_TYPE = {
    "variable": "value register",
    "enumMember": "",  # a constant value
    "typeParameter": "",  # a boolean value
    "function": "opcode texture_op untyped_texture_op function",
    "macro": "intrinsic",
    "keyword": "load_const undefined phi call jump goto divergence "
    "deref_var deref_array deref_struct deref_cast",
    "type": "size old_width result_type type",
    "label": "block",
    "property": "variable member",
    "number": "hex boolean",
}
TYPES = list(_ROLES_BY_TYPE)
MODIFIERS = ["declaration", "readonly", "boolean", "divergent", "unused"]

_TYPE_OF_ROLE = {role: at for at, roles in enumerate(_ROLES_BY_TYPE.values()) for role in roles.split()}
_VARIABLE, _CONSTANT, _BOOLEAN = map(TYPES.index, ("variable", "enumMember", "typeParameter"))
_DECLARATION, _IS_CONSTANT, _IS_BOOLEAN, _DIVERGENT, _UNUSED = (1 << at for at in range(len(MODIFIERS)))


class _Part(NamedTuple):
    span: Span
    type: int
    value: str | None


def register(server: Server) -> None:
    options = {"legend": {"tokenTypes": TYPES, "tokenModifiers": MODIFIERS}, "full": True, "range": True}
    server.handle("textDocument/semanticTokens/full", _full, semanticTokensProvider=options)
    server.handle("textDocument/semanticTokens/range", _in_range)


def _full(server: Server, params: Json) -> Awaitable[Json]:
    snapshot = server.snapshot(params)
    if snapshot.is_large:
        # After an empty answer an editor would stop asking for the ranges on its screen.
        raise JsonRpcException(
            "a document this long is coloured by range", LSPErrorCodes.ServerCancelled.value
        )
    return _tokens(server, snapshot, range(snapshot.document.row_count), params)


def _in_range(server: Server, params: Json) -> Awaitable[Json]:
    snapshot = server.snapshot(params)
    return _tokens(server, snapshot, snapshot.rows(params), params)


def _tokens(server: Server, snapshot: Snapshot, rows: range, params: Json) -> Awaitable[Json]:
    def work(progress: Progress) -> Json:
        data: list[int] = []
        last_row = 0
        for dump, own in snapshot.dumps_in(rows):
            first_row = dump.row
            for row, tokens in _rows_of_tokens(snapshot, dump, own):
                progress.report(first_row + row - rows.start, len(rows))
                last_start = 0
                for (start, end), kind, modifiers in tokens:
                    data += (first_row + row - last_row, start - last_start, end - start, kind, modifiers)
                    last_row, last_start = first_row + row, start
        return {"data": data}

    return server.in_background("Colouring", work, params)


def _rows_of_tokens(
    snapshot: Snapshot, dump: Dump, rows: range
) -> Iterator[tuple[int, list[tuple[Span, int, int]]]]:
    shader = dump.shader
    function, styles = None, _Styles(None)
    for row in rows:
        if function is None or row not in function.rows:
            function = shader.function_at(row)
            styles = _Styles(function)
        line = shader.lines[row]
        tokens: list[tuple[Span, int, int]] = []
        for span, kind, value in _parts[line]:
            kind, modifiers = styles[value] if value else (kind, 0)
            is_declaration = (
                value and value == line.defines and not any(each[2] & _DECLARATION for each in tokens)
            )
            tokens.append((span, kind, modifiers | _DECLARATION if is_declaration else modifiers))
        if not snapshot.has_plain_columns(shader, row):
            tokens = [(snapshot.code_columns(shader, row, span), kind, bits) for span, kind, bits in tokens]
        yield row, tokens


class _Styles(dict[str, tuple[int, int]]):
    """The type and modifiers of each value of a function."""

    def __init__(self, function: Function | None) -> None:
        self._function = function
        self._unused = unused_values(function) if function else set()

    def __missing__(self, name: str) -> tuple[int, int]:
        row = self._function.definitions.get(name) if self._function else None
        node = self._function.lines[row].form.node if self._function and row is not None else None
        dest = getattr(node, "dest", None)
        is_constant = isinstance(node, n.Constant)
        is_boolean = isinstance(dest, n.Value) and dest.bits == 1
        style = self[name] = (
            _CONSTANT if is_constant else _BOOLEAN if is_boolean else _VARIABLE,
            _IS_CONSTANT * is_constant
            | _IS_BOOLEAN * is_boolean
            | _DIVERGENT * (isinstance(dest, n.Value) and dest.divergence == "div")
            | _UNUSED * (name in self._unused),
        )
        return style


def _find_parts(line: Line) -> list[_Part]:
    return [
        _Part(Span(start, end), _TYPE_OF_ROLE[role], line.text[start:end] if role == "value" else None)
        for role, start, end in line.tokens
        if role in _TYPE_OF_ROLE
    ]


_parts: Memo[Line, list[_Part]] = Memo(_find_parts, 30_000)
