"""Times `nirls verify` and `nirls blame --behaviour` against `nirls lint` on the same file."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import nir_inputs
from features import cost
from peers import NIRLS, SHADER_LINES

BAR = 15


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shader", type=Path, help=f"default: a generated one of {SHADER_LINES:,} lines")
    parser.add_argument("--log", type=Path, help="a real pass log, since a generated one has no real passes")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shader, lowered = options.shader or Path(folder, "shader.nir"), Path(folder, "lowered.nir")
        if not options.shader:
            shader.write_text(nir_inputs.shader(SHADER_LINES))
        lowered.write_bytes(
            subprocess.run([NIRLS, "lower", "--target", "vc4", shader], capture_output=True).stdout
        )
        rows = [("`verify` against its lowering for vc4", shader, ["verify", shader, lowered])]
        if options.log:
            rows.append(("`blame --behaviour`", options.log, ["blame", "--behaviour", options.log]))
        print("| work | time | lint | ratio | bar | largest process |\n| --- | --- | --- | --- | --- | --- |")
        ratios = []
        for name, path, words in rows:
            turns = [(cost(NIRLS, *words), cost(NIRLS, "lint", path)) for _ in range(options.runs)]
            (taken, megabytes), (lint, _) = map(min, zip(*turns, strict=True))
            ratios.append(taken / lint)
            print(
                f"| {name} | {taken:.2f} s | {lint:.2f} s | {ratios[-1]:.1f} | {BAR} | {megabytes:.0f} MB |"
            )
    return max(ratios) > BAR


if __name__ == "__main__":
    raise SystemExit(main())
