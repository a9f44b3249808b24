"""A table as `nirls import-mesa` would write it, with rules that are made up for the tests."""

import json
from pathlib import Path

from nirls_ir.opinfo import signatures

SOURCE = "src/rules.py"


def write_table(folder, release="26.1", **passes):
    """Each rule's line in the checkout is its index plus 1, and 100 more for each pass before its own."""
    table = json.loads((Path(signatures.__file__).parent / "tables" / f"{release}.json").read_text())
    table["version"] = release
    table["checkout"] = {"root": str(folder / "mesa")}
    table["algebraic_passes"] = {name: {"order": at, "path": SOURCE} for at, name in enumerate(passes)}
    table["rules"] = {
        f"{name} {index:04}": [100 * at + index + 1, text]
        for at, (name, rules) in enumerate(passes.items())
        for index, text in enumerate(rules)
    }
    source = folder / "mesa" / SOURCE
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text("\n".join(rule for rules in passes.values() for rule in rules))
    path = folder / "table.json"
    path.write_text(json.dumps(table))
    return path
