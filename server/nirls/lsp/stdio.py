"""Frames on standard input and output.

pygls's own transport takes a worker thread four times for each message, and answers no malformed one.
"""

import asyncio
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from threading import Thread
from typing import BinaryIO, NoReturn

from nirls.lsp.connection import Connection

_MAX_HEADER_LENGTH = 1024
_MAX_MESSAGE_LENGTH = 1 << 31
_PIPE_SIZE = 1 << 20


def leave(code: int) -> NoReturn:
    """Ends the process at once. It has nothing to save, and a thread may be reading or working."""
    os._exit(code)


async def converse(connection: Connection) -> None:
    """Returns when the input ends."""
    output, loop = _Output(), asyncio.get_running_loop()
    connection.set_writer(output, include_headers=False)
    inbox: asyncio.Queue[object] = asyncio.Queue()

    def read() -> None:
        for message in _messages():
            loop.call_soon_threadsafe(inbox.put_nowait, message)
            del message  # it may hold a whole log
        loop.call_soon_threadsafe(inbox.put_nowait, EOFError)

    Thread(target=read, name="input", daemon=True).start()
    while (message := await inbox.get()) is not EOFError:
        if refusal := connection.receive(message):
            output.write(json.dumps({"id": None, **connection.converter.unstructure(refusal)}).encode())
        if isinstance(message, dict) and "id" in message:
            await asyncio.sleep(0)  # its handler starts, and sees the text as it is before the next edit
        del message


class _Output:
    def __init__(self) -> None:
        self._stream = os.fdopen(os.dup(1), "wb")
        _widen(1)
        sys.stdout = sys.stderr  # a stray `print` must not corrupt a frame

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._stream.flush()
        except OSError:
            leave(1)

    def close(self) -> None:
        self._stream.close()


def _messages() -> Iterator[object]:
    """A body that is not JSON comes as its ValueError."""
    _widen(0)
    with suppress(OSError, MemoryError), open(0, "rb", closefd=False) as stream:
        while (length := _read_length(stream)) is not None:
            yield _read_body(stream, length)


def _read_length(stream: BinaryIO) -> int | None:
    length = None
    while header := stream.readline(_MAX_HEADER_LENGTH):
        # What stands before the name is the body of a frame whose own length was wrong.
        _, name, value = header.lower().rpartition(b"content-length:")
        if name and value.strip().isdigit() and int(value) < _MAX_MESSAGE_LENGTH:
            length = int(value)
        elif length is not None and not header.strip():
            return length
    return None


def _read_body(stream: BinaryIO, length: int) -> object:
    try:
        # One expression, so that the bytes of a large log are freed before its text is copied again.
        return json.loads(stream.read(length).decode("utf-8", "replace"))
    except (ValueError, RecursionError) as error:
        return ValueError(str(error))


def _widen(descriptor: int) -> None:
    """A log passes through a wide pipe in far fewer turns."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
