"""Renames a value, register, block, variable or function within its dump."""

import re

from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.progress import Progress
from nirls.lsp.server import Job, Server
from nirls.lsp.symbols import Symbol, name_at
from nirls_ir.syntax.lines import Span, read_line
from nirls_ir.text.renaming import renamed_values

_NUMBER = re.compile("0|[1-9][0-9]{0,8}")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w@#]*", re.ASCII)


def register(server: Server) -> None:
    server.handle(lsp.TEXT_DOCUMENT_PREPARE_RENAME, _prepare)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_RENAME, "Renaming", _rename)


def _prepare(server: Server, params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder | None:
    cursor = cursor_at(server.snapshot(params.text_document.uri), params.position)
    found = cursor and _renamable(cursor)
    return lsp.PrepareRenamePlaceholder(cursor.range(found[1]), found[0].name) if cursor and found else None


def _rename(job: Job, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    cursor = cursor_at(job.snapshot, params.position)
    found = cursor and _renamable(cursor)
    if not cursor or not found:
        raise UserError("there is nothing to rename here")
    symbol = found[0]
    name = _spelt(symbol, params.new_name.strip())
    if name != symbol.name and _is_taken(symbol, name):
        raise UserError(f"there is already a {symbol.kind} `{name}`")
    return job.server.workspace_edit(job.snapshot, _edits(cursor, symbol, name, job.progress))


def _renamable(cursor: Cursor) -> tuple[Symbol, Span] | None:
    found = name_at(cursor)
    if found and (reason := cursor.shader.why_read_only):
        raise UserError(f"Cannot rename: {reason}")
    return found


def _spelt(symbol: Symbol, wish: str) -> str:
    """The new name as the dump's dialect spells it. A bare number will do for a numbered thing."""
    if symbol.kind in ("variable", "function"):
        if not _IDENTIFIER.fullmatch(wish) or not _reads_back(symbol, wish):
            raise UserError(f"`{wish}` cannot be the name of a {symbol.kind}")
        return wish
    stem = symbol.name.rstrip("0123456789")
    if not _NUMBER.fullmatch(number := wish.removeprefix(stem)):
        raise UserError(
            f"in this dump the name of a {symbol.kind} is `{stem}` and a number, such as `{stem}7`"
        )
    return stem + number


def _reads_back(symbol: Symbol, name: str) -> bool:
    """Some words, such as `compact`, mean something else where a variable's name stands."""
    mention = symbol.definition
    if symbol.kind != "variable" or mention is None:
        return True
    return read_line(symbol.shader.lines[mention.row].replaced(mention.span, name)).defines == f"&{name}"


def _is_taken(symbol: Symbol, name: str) -> bool:
    """Even by a use that has no definition, which the renamed thing would capture."""
    functions = [each for each in symbol.shader.functions if each.rows.start in symbol.rows]
    scopes = functions if symbol.kind == "variable" else []
    others = (symbol._replace(function=each, name=name) for each in (symbol.function, *scopes))
    return any(next(other.spellings(), None) for other in others)


def _edits(cursor: Cursor, symbol: Symbol, name: str, progress: Progress) -> list[lsp.TextEdit]:
    replacements: dict[int, list[tuple[Span, str]]] = {}
    for mention in symbol.spellings():
        progress.report(mention.row, len(symbol.shader.lines))
        if symbol.kind == "value":
            replacements[mention.row] = renamed_values(symbol.shader.lines[mention.row], {symbol.name: name})
        else:
            replacements.setdefault(mention.row, []).append((mention.span, name))
    return [
        lsp.TextEdit(cursor.snapshot.code_range(cursor.dump, row, span), text)
        for row, in_row in replacements.items()
        for span, text in in_row
    ]
