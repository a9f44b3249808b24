"""Reads from a Mesa checkout which operations each back end has a case for.

`python -m nirls_passes.targets.checkout CHECKOUT…` writes what it finds into the built-in targets' files.
"""

import re
import sys
import textwrap
from pathlib import Path

from nirls_ir.opinfo.versions import Version
from nirls_passes.targets import BUILT_IN, data_path
from nirls_passes.targets.cases import LISTS
from nirls_passes.targets.loading import read_data
from nirls_passes.targets.source_text import Source, without_comments

_PREFIXES = {"opcodes": "nir_op_", "intrinsics": "nir_intrinsic_", "texture-ops": "nir_texop_"}
_GENERATED = "\n# ---- The rest is written by `python -m nirls_passes.targets.checkout`.\n"

Lists = dict[str, str]


def read_back_ends(checkout: Path) -> dict[str, Lists]:
    """For `Cases.from_lists`, by target. One whose functions are not all found is left out."""
    header = without_comments("".join(_texts(checkout, ["src/compiler/nir/nir.h"])))
    texture_ops = set(re.findall(r"\bnir_texop_(\w+)", header))
    found = {}
    for name in BUILT_IN:
        where = read_data(name)["source"]
        source = Source(_texts(checkout, where["files"]))
        lists = [source.cases(where[kind], prefix) for kind, prefix in _PREFIXES.items()]
        if all(lists):
            lists.append(texture_ops - lists[-1])
            found[name] = {key: " ".join(sorted(each)) for key, each in zip(LISTS, lists, strict=True)}
    return found


def _texts(checkout: Path, patterns: list[str]) -> list[str]:
    paths = {path for pattern in patterns for path in checkout.glob(pattern) if path.is_file()}
    headers_first = sorted(paths, key=lambda path: (path.suffix != ".h", path))
    return [path.read_text(encoding="utf-8", errors="replace") for path in headers_first]


def _update_data(checkout: Path) -> None:
    release = str(Version.parse((checkout / "VERSION").read_text(encoding="utf-8")))
    for name, lists in read_back_ends(checkout).items():
        cases, path = {**read_data(name).get("cases", {}), release: lists}, Path(data_path(name))
        text = path.read_text(encoding="utf-8").partition(_GENERATED)[0] + _GENERATED
        for each in sorted(cases, key=Version.parse):
            text += f'\n[cases."{each}"]\n'
            for key, names in cases[each].items():
                text += f"{key} = '''\n{textwrap.fill(' '.join(names.split()), 110)}\n'''\n"
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        _update_data(Path(argument))
