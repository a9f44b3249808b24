"""Intel's Mesa debug archives, which INTEL_DEBUG=mda writes, read as the text that `mda logfull` prints.

An archive is a tar with `x.mda/mesa.txt`, and a file for each pass, such as `x.mda/FS/NIR16/003-nir_opt_dce`.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

_NIR_VERSION = re.compile(r"(?s)((?:.*/)?NIR\d*)/(\d+-[^/]+)")
_UNPACKED = re.compile(r"(?s)(.*\.mda)(?:/[A-Z]+(?:/NIR\d*)?)?")
_INFO = "mesa.txt"
_BLOCK_SIZE = 1 << 16

_Member = tuple[str, IO[bytes]]


def is_tar(start: bytes) -> bool:
    return start.startswith((b"ustar\0", b"ustar  \0"), 257)


def is_unpacked(path: str) -> bool:
    """Whether it is the folder of an archive, or of one of its stages or objects."""
    found = _UNPACKED.fullmatch(os.path.abspath(path).replace(os.sep, "/"))
    return found is not None and os.path.isdir(path) and os.path.isfile(f"{found[1]}/{_INFO}")


def read_tar(file: IO[bytes]) -> Iterator[bytes]:
    import tarfile

    try:
        with tarfile.open(fileobj=file, mode="r|") as tar:
            yield from _as_log(
                (each.name, data) for each in tar if each.isfile() and (data := tar.extractfile(each))
            )
    except tarfile.TarError as error:
        raise OSError(f"the archive is damaged ({error})") from None


def read_folder(path: str) -> Iterator[bytes]:
    def members() -> Iterator[_Member]:
        for each in sorted(filter(os.path.isfile, files_in(path)), key=_in_numeric_order):
            with open(each, "rb") as file:
                yield os.path.abspath(each).replace(os.sep, "/").removeprefix(parent), file

    parent = os.path.abspath(path).replace(os.sep, "/").rpartition(".mda")[0].rpartition("/")[0] + "/"
    return _as_log(members())


def files_in(folder: str) -> list[str]:
    return [os.path.join(inner, name) for inner, _, names in os.walk(folder) for name in names]


def _in_numeric_order(path: str) -> list[str]:
    return [piece.zfill(12) if piece.isdigit() else piece for piece in re.split(r"(\d+)", path)]


def _as_log(members: Iterable[_Member]) -> Iterator[bytes]:
    has_info = has_nir = False
    for name, file in members:
        has_info = has_info or name.endswith(_INFO)
        if found := _NIR_VERSION.fullmatch(name):
            has_nir = True
            titles = f"# {found[1]}/", f"# {found[2]}"
            yield "\n".join([*titles, "#" * max(map(len, titles)), "", ""]).encode(errors="replace")
            yield from iter(partial(file.read, _BLOCK_SIZE), b"")
            yield b"\n"
    if has_info and not has_nir:
        raise OSError("it holds no NIR, which only a debug build of Mesa puts in an mda archive")
    if not has_nir:
        raise OSError("it is not an mda archive with NIR in it; unpack it, and name its logs")
