"""Turns the definitions in a Mesa checkout into an op-info table.

Mesa defines its opcodes by running Python, so this runs the checkout's code. Call it only when a
person has asked for exactly that.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from nirls_ir.opinfo.table import Table
from nirls_ir.opinfo.versions import Version

_DEFINITIONS = ("nir_opcodes.py", "nir_intrinsics.py")
_TIME_LIMIT_SECONDS = 60


class ExtractionError(Exception):
    """The checkout gave no table. The message says why."""


def extract_table(checkout: Path, more_sections: dict[str, dict[str, Any]] | None = None) -> str:
    """The table of a checkout, or of its `src/compiler/nir` folder, as `Table.from_json` reads it."""
    folder = nir_folder(checkout)
    output = run_probe(Path(__file__).with_name("_probe.py"), checkout, folder)
    try:
        table = Table.from_json(f"what {checkout} defines", output)
    except ValueError as error:
        raise ExtractionError(str(error)) from None
    return format_table(_version_of(folder) or table.version, json.loads(output) | (more_sections or {}))


def run_probe(probe: Path, checkout: Path, *arguments: Path) -> str:
    """What a script prints that runs the checkout's code in a process of its own."""
    # -I keeps the working folder off the import path.
    command = [sys.executable, "-I", str(probe), *map(str, arguments)]
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIME_LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ExtractionError(f"the definitions in {checkout} ran for over {_TIME_LIMIT_SECONDS} s") from None
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2] or f"exit code {result.returncode}"
        raise ExtractionError(f"the definitions in {checkout} failed to run: {reason}")
    return result.stdout


def format_table(version: Version, sections: dict[str, dict[str, Any]]) -> str:
    """One sorted line for each name, so that two tables can be compared with `diff`."""
    formatted = [f'"version":"{version}"']
    for section, rows in sections.items():
        lines = (
            f"{json.dumps(name)}:{json.dumps(rows[name], separators=(',', ':'))}" for name in sorted(rows)
        )
        formatted.append(f'"{section}":{{\n' + ",\n".join(lines) + "\n}")
    return "{" + ",\n".join(formatted) + "}\n"


def _version_of(folder: Path) -> Version | None:
    """None where the NIR folder was copied out of its checkout."""
    try:
        return Version.parse((folder / "../../../VERSION").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None


def nir_folder(checkout: Path) -> Path:
    for folder in (checkout / "src/compiler/nir", checkout):
        if all((folder / name).is_file() for name in _DEFINITIONS):
            return folder.resolve()
    raise ExtractionError(
        f"{checkout} is not a Mesa checkout: no {' and '.join(_DEFINITIONS)} in src/compiler/nir"
    )
