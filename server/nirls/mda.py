"""Intel's Mesa debug archives, which INTEL_DEBUG=mda writes, read as the text that `mda logfull` prints.

An archive is a tar with `x.mda/mesa.txt`, and a file for each pass, such as `x.mda/FS/NIR16/003-nir_opt_dce`.
"""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from posixpath import dirname

_NIR_VERSION = re.compile(r"(?s)((?:.*/)?NIR\d*)/(\d+-[^/]+)")
_UNPACKED = re.compile(r"(?s)(.*\.mda)(?:/[A-Z]+(?:/NIR\d*)?)?")
_INFO = "mesa.txt"

_Member = tuple[str, Callable[[], bytes]]  # its path, and how to read it


def is_tar(start: bytes) -> bool:
    return start.startswith((b"ustar\0", b"ustar  \0"), 257)


def is_unpacked(path: str) -> bool:
    """Whether it is the folder of an archive, or of one of its stages or objects."""
    found = _UNPACKED.fullmatch(os.path.abspath(path).replace(os.sep, "/"))
    return found is not None and os.path.isdir(path) and os.path.isfile(f"{found[1]}/{_INFO}")


def read_tar(blocks: Iterable[bytes]) -> Iterator[bytes]:
    import tarfile

    stored = io.BytesIO()
    stored.writelines(blocks)
    stored.seek(0)

    def read(member: tarfile.TarInfo) -> bytes:
        stored.seek(member.offset_data)
        return stored.read(member.size)

    members: list[_Member] = []
    # A compiler that crashes leaves its archive unfinished, and the passes so far are the ones that matter.
    with suppress(tarfile.TarError), tarfile.open(fileobj=stored, mode="r:") as tar:
        members.extend((each.name, partial(read, each)) for each in tar if each.isfile())
    if not members:
        raise OSError("the archive is empty or damaged")
    # Mesa may write an object twice, each time in order. `tar c` writes each file once, in any order.
    if len(dict(members)) == len(members):
        first = {dirname(name): at for at, (name, _) in reversed(list(enumerate(members)))}
        members.sort(key=lambda each: (first[dirname(each[0])], _in_numeric_order(each[0])))
    return _as_log(members)


def read_folder(path: str) -> Iterator[bytes]:
    from pathlib import Path

    folder = Path(os.path.abspath(path))
    parent = folder.as_posix().rpartition(".mda")[0].rpartition("/")[0] + "/"
    files = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda each: _in_numeric_order(str(each)))
    return _as_log((each.as_posix().removeprefix(parent), each.read_bytes) for each in files)


def _in_numeric_order(path: str) -> list[str]:
    return [piece.zfill(12) if piece.isdigit() else piece for piece in re.split(r"(\d+)", path)]


def _as_log(members: Iterable[_Member]) -> Iterator[bytes]:
    has_info = has_nir = False
    for name, read in members:
        has_info = has_info or name.endswith(_INFO)
        if found := _NIR_VERSION.fullmatch(name):
            has_nir = True
            titles = f"# {found[1]}/", f"# {found[2]}"
            yield "\n".join([*titles, "#" * max(map(len, titles)), "", ""]).encode(errors="replace")
            yield read() + b"\n"
    if has_info and not has_nir:
        raise OSError("it holds no NIR, which only a debug build of Mesa puts in an mda archive")
    if not has_nir:
        raise OSError("it is not an mda archive with NIR in it; unpack it, and name its logs")
