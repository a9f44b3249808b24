"""pygls's JSON-RPC layer over plain JSON: dispatch, cancellation and errors."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs
from lsprotocol.types import LSPErrorCodes
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import JsonRPCProtocol

from nirls.errors import UserError
from nirls.lsp.wire import Json

log = logging.getLogger("nirls")


class Connection(JsonRPCProtocol):
    is_initialized = False
    is_shut_down = False

    def serve(self, method: str, handler: Callable[[Json], Any]) -> None:
        """A request or a notification. What the handler raises fails that message alone."""
        self.fm.add_builtin_feature(method, handler)

    def receive(self, message: Any) -> None:
        match message:
            case {"method": str(method), "id": int() | str() as number}:
                self._request(number, method, message.get("params"))
            case {"method": "$/cancelRequest", "params": {"id": int() | str() as number}}:
                self._handle_cancel_notification(number)
            case {"method": str(method)} if "id" not in message:
                if (self.is_initialized and not self.is_shut_down) or method == "exit":
                    self._handle_notification(method, message.get("params"))
            case {"id": int() | str() as number} if "method" not in message:
                # To a request of ours. A refusal is as good as no answer.
                self._handle_response(number, message.get("result"))
            case ValueError():
                self._refuse(None, JsonRpcParseError(f"the message is not JSON: {message}"))
            case _:
                given = message.get("id") if isinstance(message, dict) else None
                self._refuse(given, JsonRpcInvalidRequest("this is no JSON-RPC request"))

    def notify_encoded(self, method: str, params: str) -> None:
        """A notification whose parameters are JSON already."""
        body = f'{{"jsonrpc":"2.0","method":"{method}","params":{params}}}'.encode()
        assert self.writer
        self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _request(self, number: int | str, method: str, params: object) -> None:
        if self.is_shut_down:
            self._refuse(number, JsonRpcInvalidRequest("the server has been shut down"))
        elif self.is_initialized or method == "initialize":
            self._handle_request(number, method, params)
        else:
            self._refuse(number, JsonRpcServerNotInitialized("send `initialize` first"))

    def _refuse(self, number: object, error: JsonRpcException) -> None:
        known = number if isinstance(number, (int, str)) else None
        self._send_data(
            {"jsonrpc": "2.0", "id": known, "error": {"code": error.code, "message": error.message}}
        )

    def _execute_handler(
        self,
        msg_id: int | str,
        handler: Callable[[Any], Any],
        callback: Callable[[Any], None],
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> None:
        """Starts each handler at once, so that it sees the text as it was when its message came."""
        with _failures_explained():
            result = handler(*args or ())

        async def finish() -> Any:
            with _failures_explained():
                return await result

        if inspect.isawaitable(result):
            super()._execute_handler(msg_id, finish, lambda done: _settle(result, done, callback))  # type: ignore[arg-type]
        else:
            super()._execute_handler(msg_id, lambda: result, callback)  # type: ignore[arg-type, misc]

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        """Only the envelope is an object. What it holds is left to `json`, which is quick."""
        return attrs.asdict(
            data, recurse=False, filter=lambda key, value: value is not None or key.name == "result"
        )


def _settle(work: Awaitable[Any], done: Any, callback: Callable[[Any], None]) -> None:
    if inspect.iscoroutine(work):
        work.close()  # it may have been cancelled before it began
    callback(done)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise JsonRpcException(str(error), LSPErrorCodes.RequestFailed.value) from None
    except JsonRpcException:
        raise
    except Exception:
        log.exception("This is a bug in nirls. Please report it with the text that was open.")
        raise
