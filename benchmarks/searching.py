"""Times `nirls grep` against `nirls lint` on one log. See docs/speed.md for the method."""

import argparse
import tempfile
from pathlib import Path

import nir_inputs
from proving import seconds

RARE = "('fmul', ('fsat', a), '#b')"
COMMON = "('fadd', ('fmul(is_used_once)', a, b), c)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", nargs="?", type=Path, help="default: a generated log of a million lines")
    log = parser.parse_args().log
    with tempfile.TemporaryDirectory() as folder:
        if log is None:
            log = Path(folder) / "passes.log"
            log.write_text(nir_inputs.log(1_000_000))
        lint = min(seconds("lint", log) for _ in range(3))
        print(f"lint: {lint:.2f} s\n\n| pattern | dumps | time | times the lint |\n| --- | --- | --- | --- |")
        for pattern in (RARE, COMMON):
            for dumps, options in (("last", []), ("all", ["--all"])):
                taken = min(seconds("grep", pattern, log, "--count", *options) for _ in range(3))
                print(f"| `{pattern}` | {dumps} | {taken:.2f} s | {taken / lint:.1f} |")


if __name__ == "__main__":
    main()
