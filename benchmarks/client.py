"""The least of an LSP client, so that the time measured is the server's."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def framed(method: str, params: object, number: int | None = None) -> bytes:
    message = {"jsonrpc": "2.0", "method": method, "params": params} | (
        {} if number is None else {"id": number}
    )
    body = json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Client:
    def __init__(self, command: list[str], uri: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.uri = uri
        self.version = 1
        self.requests = 0
        self.diagnostics: Message = {}
        actions = {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        }
        capabilities = {"textDocument": {"codeAction": actions}, "experimental": {"nirlsDrawsResults": True}}
        self.request("initialize", {"processId": None, "rootUri": None, "capabilities": capabilities})
        self.send(framed("initialized", {}))

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def send(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        while True:
            header = (
                b"".join(iter(self.process.stdout.readline, b"\r\n")) if self.process.stdout.peek() else b""
            )
            if not header:
                raise RuntimeError(f"{self.process.args[0]} exited")
            message = json.loads(self.process.stdout.read(int(re.search(rb"Length: (\d+)", header)[1])))
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics = message["params"]
            if wanted(message):
                return message

    def request(self, method: str, params: object, after: bytes = b"") -> Any:
        self.requests += 1
        self.send(after)
        self.send(framed(method, params, self.requests))
        answer = self.wait_for(lambda message: message.get("id") == self.requests and "method" not in message)
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def at(self, line: int, character: int) -> Message:
        return {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": character}}

    def open_and_hover(self, text: str, language: str, line: int, character: int) -> float:
        """Seconds from the first byte of the text to the hover's answer."""
        document = {"uri": self.uri, "languageId": language, "version": 1, "text": text}
        opening = framed("textDocument/didOpen", {"textDocument": document})
        start = time.perf_counter()
        hover = self.request("textDocument/hover", self.at(line, character), after=opening)
        seconds = time.perf_counter() - start
        assert hover, "the hover was empty"
        return seconds

    def wait_for_diagnostics(self) -> list[Message]:
        if self.diagnostics.get("version") != self.version:
            self.wait_for(lambda _: self.diagnostics.get("version") == self.version)
        return self.diagnostics["diagnostics"]

    def change(self, change: Message) -> float:
        """Seconds from the first byte of the change to the diagnostics of its version."""
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        data = framed("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        start = time.perf_counter()
        self.send(data)
        self.wait_for_diagnostics()
        return time.perf_counter() - start

    def error_codes(self) -> set[str | None]:
        return {each.get("code") for each in self.wait_for_diagnostics() if each["severity"] == 1}

    def timed(self, method: str, params: Message) -> float:
        """Seconds for a request about the document."""
        start = time.perf_counter()
        self.request(
            method if method.startswith("workspace/") else f"textDocument/{method}",
            {"textDocument": {"uri": self.uri}} | params,
        )
        return time.perf_counter() - start

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def replacing(line: int, count: int, new: list[str]) -> Message:
    ends = {"start": {"line": line, "character": 0}, "end": {"line": line + count, "character": 0}}
    return {"range": ends, "text": "".join(f"{each}\n" for each in new)}
