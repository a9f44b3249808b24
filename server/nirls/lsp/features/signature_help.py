"""The sources of the opcode or intrinsic that is being typed, and an intrinsic's indices."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.cursor import Cursor, cursor_at
from nirls.lsp.markdown import markup, prose
from nirls.lsp.server import Server
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.opinfo.indices import PRINTED_NAMES
from nirls_ir.semantics.explain import Item, explain
from nirls_ir.syntax.completion_context import CompletionContext, context_at, index_name

_CLIENT = "text_document.signature_help.signature_information"


def register(server: Server) -> None:
    server.handle(
        lsp.TEXT_DOCUMENT_SIGNATURE_HELP, _signature_help, lsp.SignatureHelpOptions([" ", "(", ","])
    )


def _signature_help(server: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    cursor = cursor_at(server.snapshot(params.text_document.uri), params.position)
    context = cursor and context_at(cursor.line.text, cursor.column, cursor.opinfo)
    if not cursor or not context or context.part not in ("source", "index"):
        return None
    explanation = explain(context.op, cursor.opinfo, "intrinsic" if context.is_intrinsic else "opcode")
    if explanation is None:
        return None
    if context.part == "index":
        items = _indices(cursor) or explanation.indices
        active = _active_index(cursor, context, [item.name for item in items])
        label = f"{context.op}({', '.join(item.name for item in items)})"
    else:
        items = tuple(item for item in explanation.operands if item.name != "result")
        label, active = explanation.signature, context.nth
    if active is None:
        return None
    formats = server.capability(f"{_CLIENT}.documentation_format")
    takes_offsets = server.capability(f"{_CLIENT}.parameter_information.label_offset_support")
    parameters = [
        lsp.ParameterInformation(
            (start, end) if takes_offsets else label[start:end], markup([prose(item.text)], formats)
        )
        for item, (start, end) in zip(items, _parameter_spans(label), strict=False)
    ]
    signature = lsp.SignatureInformation(label, markup([prose(explanation.description)], formats), parameters)
    signature.active_parameter = active  # unset, it goes out as null, which VS Code takes for none
    return lsp.SignatureHelp([signature], active_signature=0, active_parameter=active)


def _indices(cursor: Cursor) -> tuple[Item, ...]:
    """Those of the release that printed the line, if it can be read."""
    instr = cursor.instr
    names = instr.info.indices if isinstance(instr, Intrinsic) and instr.info else ()
    explanations = (explain(name, cursor.opinfo, "index") for name in names)
    return tuple(
        Item(name, each.description if each else "") for name, each in zip(names, explanations, strict=True)
    )


def _active_index(cursor: Cursor, context: CompletionContext, names: list[str]) -> int | None:
    """Named indices come in any order, and some may be left out. Only bare numbers go by their place."""
    typed = index_name(context.item)
    if typed in names:
        return names.index(typed)
    given = {index_name(item) for item in cursor.line.text.replace("(", ",").split(",")}
    if not typed and given.isdisjoint(names):
        return context.nth if context.nth < len(names) else None
    fitting = (
        name for name in names if name.startswith(typed) or PRINTED_NAMES.get(name, "").startswith(typed)
    )
    return next((names.index(name) for name in fitting if name not in given), None)


def _parameter_spans(label: str) -> Iterator[tuple[int, int]]:
    start = label.index("(") + 1
    for spelling in label[start : label.index(")")].split(", "):
        yield start, start + len(spelling)
        start += len(spelling) + len(", ")
