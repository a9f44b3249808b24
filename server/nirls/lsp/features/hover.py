"""What stands under the cursor: op-info for an operation, and all that is known of a name."""

from lsprotocol import types as lsp

from nirls.lsp.constant_formats import format_table
from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.features.inlay_hints import positional_indices
from nirls.lsp.features.value_hover import DEPTH, describe_divergence, describe_value
from nirls.lsp.ir import is_small, whole_function
from nirls.lsp.keywords import KEYWORDS
from nirls.lsp.markdown import code, code_block, explained, markup, prose, quoted
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.symbols import Symbol, symbol_at
from nirls_ir.analysis.divergence import divergence_chain, may_be_source
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Intrinsic, LoadConst, Phi
from nirls_ir.semantics.explain import Kind, explain
from nirls_ir.syntax.completion_context import index_name, operation_at
from nirls_ir.syntax.lines import Span, Token
from nirls_passes.standing import standings

_KIND_OF_ROLE: dict[str, Kind] = {
    "opcode": "opcode",
    "intrinsic": "intrinsic",
    "texture_op": "texture operation",
    "untyped_texture_op": "texture operation",
    "role": "texture source",
    "index": "index",
    "index_comment": "index",
}


def register(server: Server) -> None:
    server.handle(lsp.TEXT_DOCUMENT_HOVER, _hover)


async def _hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    cursor = cursor_at(server.snapshot(params.text_document.uri), params.position)
    if cursor is None:
        return None
    if found := symbol_at(cursor):
        paragraphs, where = await _symbol(server, found[0], cursor), cursor.range(found[1])
    elif token := cursor.token("channel", "constant_formats", *KEYWORDS, *_KIND_OF_ROLE) or operation_at(
        cursor.line.text, cursor.column
    ):
        paragraphs, where = _part(cursor, token), cursor.range(token)
    else:
        return None
    if not any(paragraphs):
        return None
    if formats := server.capability("text_document.hover.content_format"):
        return lsp.Hover(markup(paragraphs, formats), where)
    return lsp.Hover("\n\n".join(filter(None, paragraphs)), where)  # in a hover, a bare string is Markdown


async def _symbol(server: Server, symbol: Symbol, cursor: Cursor) -> list[str]:
    row, function = symbol.row, symbol.function
    if row is None:
        return []
    if (value := symbol.value(DEPTH)) and value.parent:
        return describe_value(cursor, value, value.parent, await _why_divergent(server, cursor, value))
    if function and symbol.kind == "block":
        cfg, block = function.cfg, function.block_number(row)
        edges = {"Predecessors": cfg.pred_names[block], "Successors": cfg.succ_names[block]}
        names = {words: [code(name) for name in each if name] for words, each in edges.items()}
        return [
            code_block([f"block {symbol.name}:"]),
            *(f"{words}: {', '.join(each)}" for words, each in names.items() if each),
        ]
    if symbol.kind == "function":
        row = symbol.shader.declarations.get(symbol.name, row)
    return [code_block([quoted(symbol.shader, row)])]


async def _why_divergent(server: Server, cursor: Cursor, value: Def) -> str:
    """Only a long chain, or one through a phi, has to wait for all of a large function."""
    chain = divergence_chain(value)
    is_in_sight = (
        0 < len(chain) <= DEPTH
        and may_be_source(chain[-1])
        and not any(isinstance(each, Phi) for each in chain)
    )
    if is_in_sight or not value.divergent or is_small(cursor.shader):
        return describe_divergence(cursor, chain)

    def work(_: Progress) -> str:
        with whole_function(cursor.shader, cursor.opinfo, cursor.row) as function:
            whole_chain = divergence_chain(function.defs[value.name]) if function else []
            return describe_divergence(cursor, whole_chain)

    return await server.in_background("Following the divergence", work)


def _part(cursor: Cursor, token: Token) -> list[str]:
    instr = cursor.instr
    if isinstance(instr, LoadConst):
        return [format_table(instr.values, instr.dest.bit_size)]
    if token.role in KEYWORDS:
        return [code_block([token.role], "text"), KEYWORDS[token.role]]
    if token.role not in _KIND_OF_ROLE:
        return []
    kind, name = _KIND_OF_ROLE[token.role], cursor.line.text[token.start : token.end].strip("()")
    if kind == "index":
        positional = positional_indices(cursor.line, instr) if isinstance(instr, Intrinsic) else {}
        name = positional.get(Span(token.start, token.end)) or index_name(name)
    explanation = explain(name, cursor.opinfo, kind)
    if explanation is None:
        return []
    return [*explained(explanation), _standing(cursor, kind, name)]


def _standing(cursor: Cursor, kind: Kind, name: str) -> str:
    """On the dump's target, or on each if it has none."""
    analysis = cursor.snapshot.analysis
    target, _ = analysis.target(cursor.dump)
    targets = [target] if target else analysis.config.targets.values()
    grouped = standings(kind, name, targets, cursor.opinfo, cursor.shader)
    rows = [f"- {', '.join(map(code, names))}: {prose(words)}" for words, names in grouped.items()]
    return "\n".join([f"**{'Target' if target else 'Targets'}**", *rows]) if rows else ""
