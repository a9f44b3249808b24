"""Seeded MLIR with a given number of lines, for the peers."""

import random

OPS = ["addf", "mulf", "subf", "divf", "maximumf", "minimumf"]


def function(name: str, length: int, rng: random.Random) -> list[str]:
    lines = [f"func.func @{name}(%v0: f32) -> f32 {{"]
    for value in range(1, length - 2):
        first, second = (rng.randrange(max(0, value - 12), value) for _ in range(2))
        lines.append(f"  %v{value} = arith.{rng.choice(OPS)} %v{first}, %v{second} : f32")
    return [*lines, f"  return %v{length - 3} : f32", "}"]


def module(length: int, function_length: int) -> str:
    rng = random.Random(0)
    functions = (function(f"f{at}", function_length, rng) for at in range(round(length / function_length)))
    return "".join(f"{line}\n" for lines in functions for line in lines)
