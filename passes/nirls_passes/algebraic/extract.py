"""Takes the algebraic rules of a Mesa checkout, its drivers' included, as sections of a table.

Mesa builds its rules by running Python, so this runs the checkout's code. Call it only when a
person has asked for exactly that.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from nirls_ir.opinfo.extract import ExtractionError, nir_folder, run_probe

_CORE_GENERATOR = "nir_opt_algebraic.py"


class ExtractedRules(NamedTuple):
    sections: dict[str, dict[str, Any]]
    """As `table.rules_of` reads them."""
    problems: list[str]
    """For each driver whose rules are missing, why."""


def extract_rules(checkout: Path) -> ExtractedRules:
    folder = nir_folder(checkout)
    root = folder.parents[2] if folder.parts[-3:] == ("src", "compiler", "nir") else folder
    generators = _generators(folder, root / "src")
    if not generators:
        return ExtractedRules({}, [])
    output = run_probe(Path(__file__).with_name("_probe.py"), checkout, folder, *generators)
    try:
        results = json.loads(output)
    except ValueError:
        raise ExtractionError(
            f"the rule generators in {checkout} wrote to standard output directly"
        ) from None
    passes: dict[str, Any] = {}
    rules: dict[str, Any] = {}
    problems = []
    for generator, result in zip(generators, results, strict=True):
        path = generator.relative_to(root).as_posix()
        if "error" in result and generator.name == _CORE_GENERATOR:
            raise ExtractionError(f"{generator} failed to run: {result['error']}")
        if "error" in result:
            problems.append(f"{path} failed to run, so its rules are left out: {result['error']}")
        for name, rows in result.get("passes", ()):
            if name in passes:
                problems.append(f"{path} defines `{name}` once more, so those rules are left out")
                continue
            passes[name] = {"path": path, "order": len(passes)}
            rules |= {f"{name} {index:04}": row for index, row in enumerate(rows)}
    return ExtractedRules(
        {"checkout": {"root": str(root)}, "algebraic_passes": passes, "rules": rules}, problems
    )


def _generators(nir_folder: Path, sources: Path) -> list[Path]:
    """The scripts that make a pass, the core's first."""
    if not (nir_folder / "nir_algebraic.py").is_file():
        return []
    scripts = dict.fromkeys([*sorted(nir_folder.glob("*.py")), *sorted(sources.rglob("*.py"))])
    return [
        script
        for script in scripts
        if script.name != "nir_algebraic.py"
        and script.parent.name != "tests"
        and script.is_file()
        and b"AlgebraicPass(" in script.read_bytes()
    ]
