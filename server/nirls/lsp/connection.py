"""Where nirls departs from pygls's protocol: its own documents and requests, and an answer to every fault."""

import logging
from enum import Enum, EnumType
from typing import Any

import attrs
from cattrs import Converter, transform_error
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

log = logging.getLogger("nirls")


class Connection(LanguageServerProtocol):
    is_initialized = False
    is_shut_down = False

    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.converter = converter
        self._request_types: dict[str, type] = {}

    # ---- The `nirls/…` requests

    def declare_request(self, method: str, params: type) -> None:
        fields: dict[str, Any] = {"id": int | str, "method": str, "jsonrpc": str, "params": params}
        self._request_types[method] = attrs.make_class(
            "Request", {name: attrs.field(type=kind) for name, kind in fields.items()}
        )

    def get_message_type(self, method: str) -> type[Any] | None:
        return self._request_types.get(method) or super().get_message_type(method)

    # ---- pygls keeps no copy of a document: it would split all of a log at each edit, and at form feeds too.

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE](params)

    # ---- pygls would only log a message that is malformed or untimely, and leave the client waiting.

    def receive(self, message: Any) -> lsp.ResponseErrorMessage | None:
        """Handles a message, or gives the error that answers it."""
        try:
            self._dispatch(message)
        except JsonRpcException as error:
            match message:
                case {"method": _, "id": int() | str() as number}:
                    return lsp.ResponseErrorMessage(id=number, error=error.to_response_error())
                case {"id": int() | str()} | {"method": str()}:  # a response or a notification
                    log.warning("A message was dropped: %s", error)
                case _:
                    return lsp.ResponseErrorMessage(error=error.to_response_error())
        return None

    def _dispatch(self, message: Any) -> None:
        match message:
            case {"method": str(method)} if isinstance(message.get("id", 0), (int, str)):
                self._check_turn(method)
                self.handle_message(self._structured({"params": None, **message}))
            case {"id": int() | str()} if "method" not in message:
                self.handle_message(self._structured(message))
            case ValueError():
                raise JsonRpcParseError(f"the message is not JSON: {message}")
            case _:
                raise JsonRpcInvalidRequest("this is no JSON-RPC request")

    def _check_turn(self, method: str) -> None:
        if method == lsp.EXIT:
            return
        if self.is_shut_down:
            raise JsonRpcInvalidRequest("the server has been shut down")
        if self.is_initialized and method == lsp.INITIALIZE:
            raise JsonRpcInvalidRequest("the server is initialized already")
        if not self.is_initialized and method != lsp.INITIALIZE:
            raise JsonRpcServerNotInitialized("send `initialize` first")

    def _structured(self, message: dict[str, Any]) -> Any:
        try:
            return self.structure_message({"jsonrpc": self.VERSION, **message})
        except JsonRpcException as error:
            raise invalid_params(error.__cause__ or error) from None


class RepeatedDiagnostic(lsp.Diagnostic):
    """One that may be published again at each keystroke. It is converted once, so it must not change."""

    converted: object = None


def invalid_params(error: BaseException) -> JsonRpcInvalidParams:
    return JsonRpcInvalidParams("; ".join(transform_error(error)))


def _strings(value: object, _: object) -> list[str]:
    """cattrs would take a lone string for the list of its characters."""
    if not isinstance(value, list):
        raise TypeError
    return list(map(str, value))


def make_converter() -> Converter:
    converter = get_converter()
    # A later version of LSP may add to any enumeration.
    for kind in vars(lsp).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    # Some clients mark a change of the whole text with `"range": null`.
    ranged, whole = lsp.TextDocumentContentChangePartial, lsp.TextDocumentContentChangeWholeDocument
    converter.register_structure_hook(
        ranged | whole,
        lambda change, _: converter.structure(change, ranged if change.get("range") else whole),
    )
    converter.register_structure_hook_func(lambda kind: kind == list[str], _strings)
    # There may be a million numbers in it, and none needs converting.
    converter.register_unstructure_hook(lsp.SemanticTokens, lambda tokens: {"data": tokens.data})
    convert = converter.get_unstructure_hook(lsp.Diagnostic)

    def convert_once(diagnostic: lsp.Diagnostic) -> object:
        if not isinstance(diagnostic, RepeatedDiagnostic):
            return convert(diagnostic)
        if diagnostic.converted is None:
            diagnostic.converted = convert(diagnostic)
        return diagnostic.converted

    converter.register_unstructure_hook(lsp.Diagnostic, convert_once)
    return converter


def _member_or_value(value: object, kind: type[Enum]) -> object:
    return next((member for member in kind if member.value == value), value)
