"""Reading the files that people bring."""

import sys
from typing import NamedTuple

import webencodings

from nirls.errors import UserError

STANDARD_INPUT = "-"


class TextFile(NamedTuple):
    path: str
    text: str
    encoding: str
    byte_order_mark: bytes

    def encoded(self, text: str) -> bytes:
        """Other text, saved as this file was. Stray bytes come back as they were."""
        return self.byte_order_mark + text.encode(self.encoding, "surrogateescape")


def read_file(path: str) -> TextFile:
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read()
        else:
            with open(path, "rb") as file:
                data = file.read()
        text, encoding = webencodings.decode(data, webencodings.UTF8, "surrogateescape")
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    mark = "\ufeff".encode(encoding.name)
    return TextFile(path, text, encoding.name, mark if data.startswith(mark) else b"")
