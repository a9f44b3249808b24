"""What a feature is given: the open documents, the client, and ways to register and to work long.

A handler takes `(server, params)` and runs on the event loop. One that may take more than a few
milliseconds runs in a thread, and takes `(job, params)`. `UserError` fails a request with its words.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from lsprotocol import types as lsp
from pygls.exceptions import (
    FeatureRequestError,
    JsonRpcContentModified,
    JsonRpcException,
    JsonRpcRequestCancelled,
)
from pygls.lsp.server import LanguageServer

from nirls import __version__
from nirls.errors import UserError
from nirls.lsp.connection import Connection, invalid_params, log, make_converter
from nirls.lsp.offers import Offer, Selection
from nirls.lsp.preferences import Preferences
from nirls.lsp.progress import Progress
from nirls.lsp.snapshot import Snapshot
from nirls.printable import printable

_MAX_WORKERS = 8


class DocumentParams(Protocol):
    @property
    def text_document(self) -> lsp.TextDocumentIdentifier: ...
    @property
    def work_done_token(self) -> lsp.ProgressToken | None: ...


T = TypeVar("T")
AboutDocument = TypeVar("AboutDocument", bound=DocumentParams)


class Job(NamedTuple):
    """A request about a document, as its thread sees it."""

    server: "Server"
    snapshot: Snapshot  # as it was when the request came
    progress: Progress


class Server(LanguageServer):
    protocol: Connection

    def __init__(self) -> None:
        super().__init__(
            "nirls",
            __version__,
            protocol_cls=Connection,
            converter_factory=make_converter,
            max_workers=_MAX_WORKERS,
        )
        self.preferences = Preferences()
        self.documents: dict[str, Snapshot] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # What features contribute to one another.
        self.action_providers: list[tuple[str, Callable[[Selection], Iterable[Offer]]]] = []
        self.hint_providers: list[Callable[[Job, range], Iterable[lsp.InlayHint]]] = []
        self.diagnostic_providers: list[Callable[[str], list[lsp.Diagnostic]]] = []  # by URI
        # Called with the URI after a document was opened, edited, configured anew or closed.
        self.document_listeners: list[Callable[[Server, str], None]] = []

    # ---- Registering

    def handle(self, method: str, handler: Callable[["Server", T], object], options: object = None) -> None:
        """A request or a notification. What the handler raises fails that message alone."""

        def run(params: T) -> object:
            with _failures_explained():
                return handler(self, params)

        async def run_async(params: T) -> object:
            with _failures_explained():
                return await cast(Awaitable[object], handler(self, params))

        self.feature(method, options)(run_async if inspect.iscoroutinefunction(handler) else run)

    def handle_in_thread(
        self, method: str, title: str, work: Callable[[Job, AboutDocument], object], options: object = None
    ) -> None:
        """A request about a document, with `title` on its progress."""

        async def handler(_server: Server, params: AboutDocument) -> object:
            snapshot = self.snapshot(params.text_document.uri)
            return await self.in_background(
                title, lambda progress: work(Job(self, snapshot, progress), params), params.work_done_token
            )

        self.handle(method, handler, options)

    def declared(self, method: str, kind: type) -> str:
        """A request that LSP does not have, with the kind of its parameters."""
        self.protocol.declare_request(method, kind)
        return method

    def offer(self, kind: str, provider: Callable[[Selection], Iterable[Offer]]) -> None:
        """Code actions of one kind. The provider is asked only if the client wants that kind."""
        self.action_providers.append((kind, provider))

    def handle_command(
        self, name: str, kind: type[T], handler: Callable[["Server", T], Awaitable[object]]
    ) -> None:
        """A command that takes one argument, of this kind."""

        async def run(server: Server, argument: Any = None) -> object:
            with _failures_explained():
                return await handler(server, server.structured(argument, kind))

        self.command(name)(run)

    def structured(self, data: object, kind: type[T]) -> T:
        """For what LSP leaves untyped, such as the `data` of something that is to be resolved."""
        try:
            return self.protocol.converter.structure(data, kind)
        except Exception as error:
            raise invalid_params(error) from None

    # ---- Documents

    def snapshot(self, uri: str) -> Snapshot:
        if uri not in self.documents:
            raise UserError(f"{uri} is not open")
        return self.documents[uri]

    def store(self, uri: str, snapshot: Snapshot | None) -> None:
        if snapshot:
            self.documents[uri] = snapshot
        else:
            self.documents.pop(uri, None)
        for listener in self.document_listeners:
            listener(self, uri)

    def ensure_current(self, snapshot: Snapshot) -> None:
        """Edits that were worked out for one text must not reach another."""
        if self.documents.get(snapshot.uri) is not snapshot:
            raise JsonRpcContentModified("the document has changed; ask again")

    def workspace_edit(self, snapshot: Snapshot, edits: list[lsp.TextEdit]) -> lsp.WorkspaceEdit:
        """With its version where the client can take one, so that it too refuses a changed text."""
        self.ensure_current(snapshot)
        if not self.capability("workspace.workspace_edit.document_changes"):
            return lsp.WorkspaceEdit(changes={snapshot.uri: edits})
        document = lsp.OptionalVersionedTextDocumentIdentifier(snapshot.uri, snapshot.version)
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, edits)])

    # ---- The client

    def capability(self, path: str) -> Any:
        """What the client announced under lsprotocol's names, or None. A misspelt name raises."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = found and getattr(found, name)
        return found

    @property
    def client_draws_results(self) -> bool:
        """Whether it shows a command's result in a way of its own, as the VS Code extension does."""
        announced = self.client_capabilities.experimental
        return isinstance(announced, dict) and announced.get("nirlsDrawsResults") is True

    def accepts(self, path: str, choice: object) -> bool:
        """For a capability that is a list."""
        return choice in (self.capability(path) or ())

    def refresh_inlay_hints(self) -> None:
        if self.capability("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def refresh_code_lenses(self) -> None:
        if self.capability("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def show(self, message: str, kind: lsp.MessageType = lsp.MessageType.Error) -> None:
        # VS Code makes a link of `[words](target)` in a message.
        self.window_show_message(lsp.ShowMessageParams(kind, printable(message).replace("](", "] (")))

    def report_server_error(self, error: Exception, source: object) -> None:
        if source is not FeatureRequestError:  # that one is in its response
            log.warning("A message was not handled: %s", error)

    # ---- Long work

    async def in_background(
        self, title: str, work: Callable[[Progress], T], token: lsp.ProgressToken | None = None
    ) -> T:
        """Runs `work` in a thread, with progress under the client's token or a new one.

        A cancelled request is answered at once. Its thread stops at its next `Progress.report`.
        """
        with Progress(self, title, token) as progress:
            return await asyncio.get_running_loop().run_in_executor(self.thread_pool, work, progress)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """For work that no request waits for."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)  # the loop holds it only weakly
        task.add_done_callback(self._tasks.discard)
        return task


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None
    except asyncio.CancelledError:  # pygls would never answer a command that ends so
        raise JsonRpcRequestCancelled from None
    except JsonRpcException:
        raise
    except Exception:
        log.exception("This is a bug in nirls. Please report it with the text that was open.")
        raise
