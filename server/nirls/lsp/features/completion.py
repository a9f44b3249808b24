"""Opcodes, intrinsics, values, swizzles and index names, each only where it may stand."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Literal

import attrs
from lsprotocol import types as lsp
from lsprotocol.types import CompletionItem as Item
from lsprotocol.types import CompletionItemKind as Kind

from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.keywords import KEYWORDS
from nirls.lsp.markdown import explained, markup, quoted
from nirls.lsp.server import Job, Server
from nirls.printable import printable
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import DeclReg, Instr, LoadConst
from nirls_ir.model.rows import defined_at, defined_size, written_size
from nirls_ir.opinfo.indices import PRINTED_NAMES
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.semantics.explain import explain
from nirls_ir.syntax.completion_context import (
    CompletionContext,
    context_at,
    has_index,
    phi_predecessor,
    swizzled_name,
)
from nirls_ir.syntax.lines import Span
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_passes.targets import back_ends_for
from nirls_passes.targets.swizzles import refusing_encoding

_CLIENT = "text_document.completion"
_MOST_VALUES = 100
_MOST_SWIZZLES = 256


def register(server: Server) -> None:
    options = lsp.CompletionOptions(trigger_characters=["%", "@", ".", "("], resolve_provider=True)
    server.handle_in_thread(lsp.TEXT_DOCUMENT_COMPLETION, "Completing", _complete, options)
    server.handle(lsp.COMPLETION_ITEM_RESOLVE, _resolve)


def _complete(job: Job, params: lsp.CompletionParams) -> lsp.CompletionList | None:
    cursor = cursor_at(job.snapshot, params.position)
    context = cursor and context_at(cursor.line.text, cursor.column, cursor.opinfo)
    if not cursor or not context or not cursor.function:
        return None
    items, is_incomplete = _items(cursor, cursor.function, context)
    typed = cursor.range(Span(cursor.column - len(context.word), cursor.column))
    items = [attrs.evolve(each, text_edit=lsp.TextEdit(typed, each.label)) for each in items]
    if not job.server.accepts(f"{_CLIENT}.completion_item_kind.value_set", Kind.Constant):
        for each in items:
            each.kind = Kind.Value if each.kind == Kind.Constant else each.kind
    return lsp.CompletionList(is_incomplete, items)


def _items(cursor: Cursor, function: ParsedFunction, context: CompletionContext) -> tuple[list[Item], bool]:
    """And whether typing on may bring others."""
    before = cursor.before.removesuffix(context.word)
    if context.part == "name":
        if context.is_intrinsic:
            return _intrinsics(cursor.opinfo, context.has_result), False
        return _opcodes(cursor.opinfo), False
    if context.part == "index":
        return list(_index_names(cursor, context)) if before.rstrip().endswith(("(", ",")) else [], False
    if swizzled := swizzled_name(before):
        return list(_swizzles(cursor, function, context, swizzled)), True
    is_operand = context.part == "source" or before.lstrip().startswith(("if ", "call ", "goto "))
    if not is_operand or context.op in ("load_const", "undefined", "deref_var"):
        return [], False
    return list(_values(cursor, function, context, before)), True


# ---- Names from the op-info tables. Their documentation is sent when one is selected.


@lru_cache(maxsize=4)
def _opcodes(opinfo: OpInfo) -> list[Item]:
    names = sorted({name for table in opinfo.tables for name in table.opcode_names})
    keywords = [Item(word, kind=Kind.Keyword, documentation=text) for word, text in KEYWORDS.items()]
    return [*(_operation(name, "opcode", opinfo) for name in names), *keywords]


@lru_cache(maxsize=4)
def _intrinsics(opinfo: OpInfo, has_result: bool) -> list[Item]:
    names = sorted({name for table in opinfo.tables for name in table.intrinsic_names})
    return [
        _operation(name, "intrinsic", opinfo)
        for name in names
        if (intrinsic := opinfo.intrinsic(name)) and (intrinsic.dest_components is not None) == has_result
    ]


def _operation(name: str, kind: Literal["opcode", "intrinsic"], opinfo: OpInfo) -> Item:
    explanation = explain(name, opinfo, kind)
    assert explanation
    data = [kind, opinfo.tables[0].release]
    return Item(name, kind=Kind.Function, detail=explanation.signature, data=data)


def _resolve(server: Server, item: Item) -> Item:
    match item.data:
        case ["opcode" | "intrinsic" as kind, release]:
            pinned = [each.analysis.config.opinfo for each in server.documents.values()]
            known = filter(None, (*pinned, for_dialect(True), for_dialect(False)))
            opinfo = next((each for each in known if each.tables[0].release == release), None)
            if explanation := explain(item.label, opinfo, kind):
                formats = server.capability(f"{_CLIENT}.completion_item.documentation_format")
                item.documentation = markup(explained(explanation)[1:], formats)
    return item


def _index_names(cursor: Cursor, context: CompletionContext) -> Iterator[Item]:
    explanation = explain(context.op, cursor.opinfo, "intrinsic")
    for at, (name, text) in enumerate(explanation.indices if explanation else ()):
        label = "io location=" if name == "io_semantics" else f"{PRINTED_NAMES.get(name, name)}="
        if not has_index(cursor.line.text, label):
            yield Item(label, kind=Kind.Property, sort_text=f"{at:02}", documentation=text)


# ---- Operands


def _values(
    cursor: Cursor, function: ParsedFunction, context: CompletionContext, before: str
) -> Iterator[Item]:
    """Those that dominate the use, nearest first. A phi uses its source at the end of a predecessor."""
    use = cursor.row
    if context.op == "phi":
        incoming = phi_predecessor(before)
        block = function.block_named(incoming) if incoming else None
        if block is None:
            names = function.cfg.pred_names[function.block_number(use)]
            yield from (Item(f"{name}:", kind=Kind.Reference) for name in names if name)
            return
        use = block.rows[-1]
    in_reach = _dominating_rows(function, use, includes_use=context.op == "phi")
    fitting = (
        row for row in in_reach if (name := defined_at(cursor.shader, row)) and name.startswith(context.word)
    )
    rows = list(islice(fitting, _MOST_VALUES))
    shader = read_excerpt(cursor.shader, cursor.opinfo, rows, depth=0, with_users=False)
    for rank, instr in enumerate(map(shader.instr_at, rows)):
        for value in instr.defs if isinstance(instr, Instr) and not isinstance(instr, DeclReg) else ():
            kind = Kind.Constant if isinstance(instr, LoadConst) else Kind.Variable
            detail = printable(quoted(cursor.shader, rows[rank])[:200])
            yield Item(value.name, kind=kind, detail=detail, sort_text=f"{rank:03}")


def _dominating_rows(function: ParsedFunction, use: int, includes_use: bool) -> Iterator[int]:
    """In a function whose structure is broken, as while an `if` is typed, all the rows above."""
    number = function.block_number(use)
    if not function.has_sound_cfg or not function.cfg.dominance.is_reachable(number):
        yield from reversed(range(function.rows.start, use + includes_use))
        return
    yield from reversed(range(function.block_starts[number], use + includes_use))
    while number:
        number = function.cfg.dominance.parents[number]
        yield from reversed(function.blocks[number].rows)


def _swizzles(
    cursor: Cursor, function: ParsedFunction, context: CompletionContext, name: str
) -> Iterator[Item]:
    """Each that the opcode takes and the target can encode. If they are too many, the next letter."""
    alu, size = _typed_alu(cursor, function, context), defined_size(cursor.shader, function, name)
    if alu is None or size is None or context.nth >= len(alu[0].input_sizes):
        return
    (opcode, bit_size, num_components), (source_bit_size, channel_count) = alu, size
    letters = swizzle_text(tuple(range(min(channel_count, 16))), channel_count)[1:]
    missing = (opcode.input_sizes[context.nth] or num_components) - len(context.word)
    if missing < 0 or context.word.strip(letters):
        return
    count = missing if len(letters) ** missing <= _MOST_SWIZZLES else 1
    target, _ = cursor.snapshot.analysis.target(cursor.dump)
    table = back_ends_for(target, cursor.opinfo, cursor.shader)[0].swizzles if target else "any"
    is_limited = table != "any" and source_bit_size == 16 and count == missing
    for rank, rest in enumerate(product(letters, repeat=count)):
        label = context.word + "".join(rest)
        channels = tuple(map(letters.index, label))
        if not (is_limited and refusing_encoding(table, opcode, bit_size, context.nth, channels)):
            yield Item(label, kind=Kind.Field, sort_text=f"{rank:03}")


def _typed_alu(
    cursor: Cursor, function: ParsedFunction, context: CompletionContext
) -> tuple[Opcode, int, int] | None:
    """The opcode of the instruction that is being typed, and the bit size and channels that it writes."""
    opcode = None if context.is_intrinsic else cursor.opinfo.opcode(context.op)
    size = written_size(cursor.shader, function, cursor.before.partition("=")[0])
    return (opcode, *size) if opcode and size else None
