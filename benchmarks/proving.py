"""Times `nirls prove` against the start-up of `nirls lint`. See docs/speed.md for the method."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nir_inputs

NIRLS = str(Path(sys.executable).parent / "nirls")
RULE = "(('isub', ('ior', a, b), ('iand', a, b)), ('ixor', a, b))"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed command has its bytecode


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    result = subprocess.run([NIRLS, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode not in (0, 1):
        sys.exit(result.stderr)
    return time.perf_counter() - start


def copy_generators(checkout: Path, copy: Path) -> None:
    """Only what an import reads, so that the checkout itself is never edited."""
    for file in [checkout / "VERSION", *checkout.glob("src/**/*.py")]:
        target = copy / file.relative_to(checkout)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a Mesa source tree that you trust: its Python is run")
    checkout = parser.parse_args().checkout
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        small, table, mesa = folder / "small.nir", folder / "table.json", folder / "mesa"
        small.write_text(nir_inputs.shader(200))
        copy_generators(checkout, mesa)
        generator = mesa / "src/compiler/nir/nir_opt_algebraic.py"
        source, start = generator.read_text(), "\noptimizations = [\n"
        assert start in source

        def import_and_prove(number: int) -> float:
            """With a new first rule, which moves every other one."""
            generator.write_text(
                source.replace(start, f"{start}(('ixor', ('ixor', a, {number}), {number}), a),\n")
            )
            return seconds("import-mesa", mesa, "-o", table) + seconds("prove", table)

        start_up = min(seconds("lint", small) for _ in range(7))
        rows = [
            ("one rule", min(seconds("prove", "--rule", RULE) for _ in range(5)), 10),
            ("import and all rules, cold", import_and_prove(1), 2000),
            ("import and all rules, after an edit", min(map(import_and_prove, (2, 3, 4))), 50),
        ]
    print(f"start-up: {start_up * 1000:.0f} ms\n")
    print("| work | time | times the start-up | at most |\n| --- | --- | --- | --- |")
    for work, taken, bar in rows:
        print(f"| {work} | {taken:.2f} s | {taken / start_up:,.1f} | {bar:,} |")


if __name__ == "__main__":
    main()
