"""The sources of the opcode or intrinsic that is being typed, and an intrinsic's indices."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from nirls.lsp.cursor import cursor_at
from nirls.lsp.draft import read_draft
from nirls.lsp.markdown import markup, prose
from nirls.lsp.server import Server
from nirls_ir.semantics.explain import explain

_CLIENT = "text_document.signature_help.signature_information"


def register(server: Server) -> None:
    server.handle(
        lsp.TEXT_DOCUMENT_SIGNATURE_HELP, _signature_help, lsp.SignatureHelpOptions([" ", "(", ","])
    )


def _signature_help(server: Server, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
    cursor = cursor_at(server.snapshot(params.text_document.uri), params.position)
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
    formats = server.capability(f"{_CLIENT}.documentation_format")
    takes_offsets = server.capability(f"{_CLIENT}.parameter_information.label_offset_support")
    parameters = [
        lsp.ParameterInformation(
            (start, end) if takes_offsets else label[start:end], markup([prose(item.text)], formats)
        )
        for item, (start, end) in zip(items, _parameter_spans(label), strict=False)
    ]
    signature = lsp.SignatureInformation(label, markup([prose(explanation.description)], formats), parameters)
    return lsp.SignatureHelp([signature], active_signature=0, active_parameter=draft.nth)


def _parameter_spans(label: str) -> Iterator[tuple[int, int]]:
    start = label.index("(") + 1
    for spelling in label[start : label.index(")")].split(", "):
        yield start, start + len(spelling)
        start += len(spelling) + len(", ")
