"""The sources of the opcode or intrinsic that is being typed, and an intrinsic's indices."""

from collections.abc import Iterator

from nirls.lsp.cursor import cursor_at
from nirls.lsp.draft import read_draft
from nirls.lsp.markdown import documentation, prose
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls_ir.opinfo.explain import explain

_CLIENT = "textDocument.signatureHelp.signatureInformation"


def register(server: Server) -> None:
    options = {"triggerCharacters": [" ", "(", ","]}
    server.handle("textDocument/signatureHelp", _signature_help, signatureHelpProvider=options)


def _signature_help(server: Server, params: Json) -> Json | None:
    cursor = cursor_at(server.snapshot(params), params)
    draft = cursor and read_draft(cursor)
    if not cursor or not draft or draft.part not in ("source", "index"):
        return None
    explanation = explain(draft.op, cursor.opinfo, "intrinsic" if draft.is_intrinsic else "opcode")
    if explanation is None:
        return None
    if draft.part == "index":
        items = explanation.indices
        label = f"{draft.op}({', '.join(item.name for item in items)})"
    else:
        items = tuple(item for item in explanation.operands if item.name != "result")
        label = explanation.signature
    is_markdown = server.accepts(f"{_CLIENT}.documentationFormat", "markdown")
    takes_offsets = server.supports(f"{_CLIENT}.parameterInformation.labelOffsetSupport")
    parameters = [
        {
            "label": [start, end] if takes_offsets else label[start:end],
            "documentation": documentation([prose(item.text)], is_markdown),
        }
        for item, (start, end) in zip(items, _parameter_spans(label), strict=False)
    ]
    signature = {
        "label": label,
        "documentation": documentation([prose(explanation.description)], is_markdown),
        "parameters": parameters,
    }
    return {"signatures": [signature], "activeSignature": 0, "activeParameter": draft.nth}


def _parameter_spans(label: str) -> Iterator[tuple[int, int]]:
    start = label.index("(") + 1
    for spelling in label[start : label.index(")")].split(", "):
        yield start, start + len(spelling)
        start += len(spelling) + len(", ")
