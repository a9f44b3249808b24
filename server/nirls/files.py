"""Reading the files that people bring, and saving them again in the form they came in."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

import webencodings

from nirls import mda
from nirls.compression import through_compression
from nirls.errors import UserError, reason
from nirls_ir.limits import MAX_FILE_SIZE
from nirls_ir.text.document import Document
from nirls_ir.text.splitting import split_sections

STANDARD_INPUT = "-"
_BLOCK_SIZE = 1 << 16  # small enough that decoding and cutting a block stay in the processor's cache
_TOO_LARGE = f"it is larger than the limit of {MAX_FILE_SIZE // 10**6} MB; split it"


class TextFile(NamedTuple):
    path: str
    document: Document
    encoding: str
    byte_order_mark: bytes
    status: os.stat_result  # as it was when it was read
    is_archive: bool  # then the text is put together from its members, and cannot be saved

    @property
    def text(self) -> str:
        """A copy of the whole. `document` has it in sections."""
        return self.document.text

    def encoded(self, text: str) -> bytes:
        """Other text, saved as this file was. Stray bytes come back as they were."""
        return self.byte_order_mark + text.encode(self.encoding, "surrogateescape")


def read_file(path: str, report: Callable[[int], None] = lambda _size: None) -> TextFile:
    """A text, plain or compressed, or an mda archive, packed or not.

    `report` hears how many bytes of text have been read, and may raise to stop the reading.
    """
    is_piped = path == STANDARD_INPUT
    try:
        if not is_piped and mda.is_unpacked(path):
            return _decoded(path, _counted(mda.read_folder(path), report), os.stat(path), is_archive=True)
        with open(0 if is_piped else path, "rb", closefd=not is_piped) as stored:
            status = os.fstat(stored.fileno())
            if status.st_size > MAX_FILE_SIZE:
                raise OSError(_TOO_LARGE)
            with through_compression(path, stored, "rb") as file:
                is_archive = mda.is_tar(file.peek(_BLOCK_SIZE))  # type: ignore[attr-defined]  # all three can
                blocks = _counted(iter(partial(file.read, _BLOCK_SIZE), b""), report)
                return _decoded(path, mda.read_tar(blocks) if is_archive else blocks, status, is_archive)
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot read {path}: {reason(error)}") from None


def _decoded(path: str, blocks: Iterator[bytes], status: os.stat_result, is_archive: bool) -> TextFile:
    first = next(blocks, b"")
    texts, encoding = webencodings.iter_decode(chain([first], blocks), webencodings.UTF8, "surrogateescape")
    document = Document(split_sections(texts))
    mark = "\ufeff".encode(encoding.name)
    return TextFile(
        path, document, encoding.name, mark if first.startswith(mark) else b"", status, is_archive
    )


def _counted(blocks: Iterable[bytes], report: Callable[[int], None]) -> Iterator[bytes]:
    """A pipe or a compressed file does not tell its size in advance, so count."""
    size = 0
    for block in blocks:
        size += len(block)
        if size > MAX_FILE_SIZE:
            raise OSError(_TOO_LARGE)
        report(size)
        yield block


def write_in_place(file: TextFile, text: str) -> None:
    """All or nothing: a failure or Ctrl-C leaves the file as it was. A symbolic link stays one."""
    if file.is_archive:
        raise UserError(f"cannot write {file.path}: it is an archive; `nirls show` takes a dump out of it")
    if file.path == STANDARD_INPUT or not os.path.isfile(file.path):
        raise UserError(f"cannot write {file.path} in place: it is not a regular file")
    if not os.access(file.path, os.W_OK):
        raise UserError(f"cannot write {file.path}: it is read-only")
    try:
        _replace(file.path, file.status, file.encoded(text))
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot write {file.path}: {reason(error)}; it was left as it is") from None


def write_file(path: str, text: str) -> None:
    """A file that is there already is replaced all or nothing."""
    try:
        if os.path.isfile(path):
            _replace(path, os.stat(path), text.encode())
        else:
            with open(path, "wb") as file:
                file.write(text.encode())
    except OSError as error:
        raise UserError(f"cannot write {path}: {reason(error)}") from None


def _replace(path: str, status: os.stat_result, data: bytes) -> None:
    import tempfile

    original = os.path.realpath(path)
    descriptor, temporary = tempfile.mkstemp(prefix=".nirls-", dir=os.path.dirname(original))
    try:
        with open(descriptor, "wb") as stored:
            with through_compression(path, stored, "wb") as file:
                file.write(data)
            stored.flush()
            os.fsync(descriptor)  # some file systems report a full disk only now
        with suppress(PermissionError, AttributeError):  # only root may give a file away, and not on Windows
            os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        now = os.stat(original)
        if (now.st_size, now.st_mtime_ns) != (status.st_size, status.st_mtime_ns):
            raise OSError("another program wrote to it meanwhile")
        os.replace(temporary, original)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
