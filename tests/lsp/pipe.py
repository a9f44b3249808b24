"""A bare pipe to a real server, for what no well-behaved client would send."""

import json
import re
import subprocess
from contextlib import contextmanager
from threading import Timer

from lsp.editor import CAPABILITIES, PATIENCE, SERVER

DOCUMENT = {"uri": "untitled:a"}


class Pipe:
    def __init__(self, process):
        self.process, self.passed_over = process, []

    def write(self, *bodies):
        self.process.stdin.write(
            b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(each), each) for each in bodies)
        )
        self.process.stdin.flush()

    def send(self, *messages):
        self.write(*(json.dumps({"jsonrpc": "2.0", **each}).encode() for each in messages))

    def until(self, accepts):
        while True:
            header = b"".join(iter(lambda: self.process.stdout.readline().strip(), b""))
            message = json.loads(self.process.stdout.read(int(re.search(rb"Length: (\d+)", header)[1])))
            if accepts(message):
                return message
            self.passed_over.append(message)

    def answer(self, number):
        return self.until(lambda message: message.get("id", "") == number and "method" not in message)

    def ask(self, method, params):
        self.send({"id": 0, "method": method, "params": params})
        return self.answer(0)

    def open(self, text):
        self.send(
            {
                "method": "textDocument/didOpen",
                "params": {
                    "textDocument": {**DOCUMENT, "languageId": "mesa-nir", "version": 1, "text": text}
                },
            }
        )

    def checked(self, version):
        return self.until(lambda message: message.get("params", {}).get("version") == version)["params"][
            "diagnostics"
        ]


def place(line, character):
    return {"line": line, "character": character}


def change(version, start, end, text):
    changes = [{"range": {"start": start, "end": end}, "text": text}]
    params = {"textDocument": {**DOCUMENT, "version": version}, "contentChanges": changes}
    return {"method": "textDocument/didChange", "params": params}


@contextmanager
def started(**params):
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = Timer(3 * PATIENCE, process.kill)  # so that a hang fails a read
        watchdog.start()
        try:
            pipe = Pipe(process)
            assert pipe.ask("textDocument/hover", {})["error"]["code"] == -32002
            capabilities = {"textDocument": {"codeAction": CAPABILITIES["textDocument"]["codeAction"]}}
            assert "result" in pipe.ask("initialize", {"capabilities": capabilities, **params})
            yield pipe
        finally:
            watchdog.cancel()
            process.kill()
