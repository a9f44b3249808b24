"""A small editor over pytest-lsp's client, which talks to a real `nirls serve` on stdio.

The client checks every message against the protocol's types. Tests see plain JSON. In a snippet,
`$0` marks the cursor, and two of them a selection.
"""

import asyncio
import re
import sys
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count
from textwrap import dedent, indent

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient, LanguageClientProtocol

SERVER = [sys.executable, "-m", "nirls", "serve"]
PATIENCE = 120  # seconds; only a hang should reach it
ACTION_LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
SEMANTIC_TOKENS = {
    "requests": {},
    "tokenTypes": [],
    "tokenModifiers": [],
    "formats": ["relative"],
    "serverCancelSupport": True,
}
CAPABILITIES = {
    "workspace": {
        "configuration": True,
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "inlayHint": {"refreshSupport": True},
        "codeLens": {"refreshSupport": True},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {
            "completionItem": {"documentationFormat": ["markdown"]},
            "completionItemKind": {"valueSet": [*range(1, 26)]},
        },
        "signatureHelp": {
            "signatureInformation": {
                "documentationFormat": ["markdown"],
                "parameterInformation": {"labelOffsetSupport": True},
            }
        },
        "codeAction": {
            **ACTION_LITERALS,
            "isPreferredSupport": True,
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
        "publishDiagnostics": {"relatedInformation": True},
        "semanticTokens": SEMANTIC_TOKENS,
        "rename": {"prepareSupport": True},
        "documentSymbol": {
            "hierarchicalDocumentSymbolSupport": True,
            "symbolKind": {"valueSet": [*range(1, 27)]},
        },
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}
FORMATTING = {"tabSize": 4, "insertSpaces": True}
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_converter = default_converter()
_numbers = count(1)


def shader(body, declarations=""):
    """A whole dump around the instructions of one block."""
    return (
        f"shader: MESA_SHADER_FRAGMENT\n{dedent(declarations)}decl_function main () (entrypoint)\n\n"
        f"impl main {{\n    block b0:  // preds:\n{indent(dedent(body).strip(chr(10)), '    ')}\n"
        "               // succs: b1\n    block b1:\n}\n"
    )


def plain(value):
    """JSON for what the client made of a message."""
    if hasattr(value, "_asdict"):
        return {key.rstrip("_"): plain(each) for key, each in value._asdict().items()}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    return plain(_converter.unstructure(value)) if hasattr(value, "__attrs_attrs__") else value


class _Protocol(LanguageClientProtocol):
    """Sends parameters that are plain JSON as they are."""

    def get_message_type(self, method):
        is_ours = (
            method in types.METHOD_TO_TYPES
            and method != types.PROGRESS
            and types.message_direction(method) != "serverToClient"
        )
        return None if is_ours else super().get_message_type(method)


class Editor:
    def __init__(self):
        self.client = LanguageClient(protocol_cls=_Protocol, converter_factory=default_converter)
        self.received = defaultdict(list)  # by method, the parameters of what the server sent
        self.settings = {}  # the answer to `workspace/configuration`
        self.buffers = []
        self._arrival = asyncio.Event()
        for method, answer in {
            "textDocument/publishDiagnostics": lambda: None,
            "window/showMessage": lambda: None,
            "$/progress": lambda: None,
            "window/workDoneProgress/create": lambda: None,
            "client/registerCapability": lambda: None,
            "workspace/inlayHint/refresh": lambda: None,
            "workspace/codeLens/refresh": lambda: None,
            "workspace/configuration": lambda: [self.settings],
            "window/showMessageRequest": lambda: types.MessageActionItem("vc4"),
            "workspace/applyEdit": lambda: types.ApplyWorkspaceEditResult(applied=True),
            "window/showDocument": lambda: types.ShowDocumentResult(success=True),
        }.items():
            self.client.feature(method)(self._recorder(method, answer))

    def _recorder(self, method, answer):
        def record(params):
            self.received[method].append(plain(params))
            self._arrival.set()
            return answer()

        return record

    @classmethod
    @asynccontextmanager
    async def started(cls, capabilities=CAPABILITIES, settings=None, when_asked=None):
        editor = cls()
        editor.settings = when_asked or {}
        await editor.client.start_io(*SERVER)
        try:
            params = {"capabilities": capabilities, "initializationOptions": settings}
            result = await editor.client.initialize_session(
                _converter.structure(params, types.InitializeParams)
            )
            editor.capabilities = plain(result.capabilities)
            yield editor
        finally:
            await editor.client.shutdown_session()
            await editor.client.stop()

    async def request(self, method, params):
        """Raises pygls's JsonRpcException if the server answers with an error."""
        pending = self.client.protocol.send_request_async(method, params)
        return plain(await asyncio.wait_for(pending, PATIENCE))

    def notify(self, method, params):
        self.client.protocol.notify(method, params)

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"nirls": settings}})

    async def wait_for(self, method, accepts=lambda params: True):
        """The latest such message, waiting for one if there is none."""
        async with asyncio.timeout(PATIENCE):
            while not (found := [each for each in self.received[method] if accepts(each)]):
                self._arrival.clear()
                await self._arrival.wait()
        return found[-1]

    def open(self, snippet, path=None):
        buffer = Buffer(self, snippet, path.as_uri() if path else f"untitled:{next(_numbers)}.nir")
        self.buffers.append(buffer)
        return buffer

    async def reset(self):
        """Makes it as good as new, since starting a server takes longer than most tests."""
        while self.buffers:
            self.buffers.pop().close()
        self.configure()
        await self.request("codeAction/resolve", {"title": "all that came before has been handled"})
        self.received.clear()


class Buffer:
    def __init__(self, editor, snippet, uri):
        self.editor, self.uri, self.version = editor, uri, 1
        self.text = snippet.replace("$0", "")
        pieces = snippet.split("$0")
        marks = [self.position_of(len("".join(pieces[:at]))) for at in range(1, len(pieces))]
        marks = marks or [self.position_of(0)]
        self.position, self.selection = marks[0], {"start": marks[0], "end": marks[-1]}
        self.id = {"uri": uri}
        item = {**self.id, "languageId": "mesa-nir", "version": 1, "text": self.text}
        editor.notify("textDocument/didOpen", {"textDocument": item})

    @property
    def cursor(self):
        return {"textDocument": self.id, "position": self.position}

    @property
    def whole(self):
        return {"start": self.position_of(0), "end": self.position_of(len(self.text))}

    def close(self):
        self.editor.notify("textDocument/didClose", {"textDocument": self.id})

    # ---- Places, in the agreed encoding

    def position_of(self, offset):
        codec, size = _UNITS[self.editor.capabilities["positionEncoding"]]
        *above, last = re.split(r"\r\n?|\n", self.text[:offset])
        return {"line": len(above), "character": len(last.encode(codec)) // size}

    def offset_of(self, position, starts=None):
        codec, size = _UNITS[self.editor.capabilities["positionEncoding"]]
        starts = starts or self._line_starts()
        start, end = starts[position["line"] : position["line"] + 2]
        row = self.text[start:end].rstrip("\r\n").encode(codec)
        assert position["character"] * size <= len(row), f"{position} is past the end of its line"
        return start + len(row[: position["character"] * size].decode(codec))

    def _line_starts(self):
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text)), len(self.text)]

    def text_in(self, where):
        return self.text[self.offset_of(where["start"]) : self.offset_of(where["end"])]

    # ---- Edits

    def replace(self, old, new):
        """Types over the first occurrence."""
        start = self.text.index(old)
        where = {"start": self.position_of(start), "end": self.position_of(start + len(old))}
        self.apply([{"range": where, "newText": new}])

    def apply(self, edits):
        """Text edits, or a workspace edit."""
        if isinstance(edits, dict) and "changes" in edits:
            edits = edits["changes"][self.uri]
        elif isinstance(edits, dict):
            [change] = edits["documentChanges"]
            assert change["textDocument"] == {"uri": self.uri, "version": self.version}
            edits = change["edits"]
        starts, changes, limit = self._line_starts(), [], len(self.text)
        spans = [[self.offset_of(edit["range"][side], starts) for side in ("start", "end")] for edit in edits]
        for (start, end), edit in sorted(zip(spans, edits, strict=True), key=lambda each: each[0])[::-1]:
            assert end <= limit, "the edits overlap"
            self.text, limit = self.text[:start] + edit["newText"] + self.text[end:], start
            changes.append({"range": edit["range"], "text": edit["newText"]})
        self.version += 1
        document = {**self.id, "version": self.version}
        self.editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    # ---- Questions

    async def ask(self, feature, **params):
        """A `textDocument/…` request at the cursor."""
        params = {**self.cursor, "options": FORMATTING, **params}
        return await self.editor.request(f"textDocument/{feature}", params)

    async def diagnostics(self, accepts=lambda found: True):
        """Of the current version."""
        published = await self.editor.wait_for(
            "textDocument/publishDiagnostics",
            lambda each: (
                (each["uri"], each.get("version")) == (self.uri, self.version)
                and accepts(each["diagnostics"])
            ),
        )
        return published["diagnostics"]

    async def actions(self, *only):
        """At the cursor or the selection, by title."""
        context = {"diagnostics": [], **({"only": only} if only else {})}
        return {
            each["title"]: each
            for each in await self.ask("codeAction", range=self.selection, context=context)
        }

    async def perform(self, action):
        if "edit" not in action:
            action = await self.editor.request("codeAction/resolve", action)
        self.apply(action["edit"])

    async def hints(self):
        return await self.ask("inlayHint", range=self.whole)
