"""Logs are often kept compressed. A file's suffix says how; each library is imported only if it is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Literal, cast

SUFFIXES = (".gz", ".xz")


@contextmanager
def through_compression(path: str, file: IO[bytes], mode: Literal["rb", "wb"]) -> Iterator[IO[bytes]]:
    """`file` as plain bytes, whatever `path` says that it holds. Damaged data raises OSError."""
    if path.endswith((".gz", ".tgz")):
        import gzip
        import zlib

        with _as_os_error(zlib.error), gzip.GzipFile("", mode, compresslevel=6, fileobj=file) as plain:
            yield cast(IO[bytes], plain)
    elif path.endswith(".xz"):
        import lzma

        with _as_os_error(lzma.LZMAError), lzma.LZMAFile(file, mode) as unpacked:
            yield unpacked
    else:
        yield file


@contextmanager
def _as_os_error(damage: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (damage, EOFError) as error:
        raise OSError(f"its compressed data is damaged ({error})") from None
