"""The sources of the opcode or intrinsic that is being typed, and an intrinsic's indices."""

from nirls.lsp.cursor import cursor_at
from nirls.lsp.draft import read_draft
from nirls.lsp.markdown import markup, prose
from nirls.lsp.server import Server
from nirls.lsp.wire import Json
from nirls_ir.opinfo.explain import Item, explain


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
    signature = {
        "label": label,
        "documentation": markup(prose(explanation.description)),
        "parameters": _parameters(label, items),
    }
    return {"signatures": [signature], "activeSignature": 0, "activeParameter": draft.nth}


def _parameters(label: str, items: tuple[Item, ...]) -> list[Json]:
    start = label.index("(") + 1
    parameters = []
    for item, spelling in zip(items, label[start : label.index(")")].split(", "), strict=False):
        parameters.append(
            {"label": [start, start + len(spelling)], "documentation": markup(prose(item.text))}
        )
        start += len(spelling) + len(", ")
    return parameters
