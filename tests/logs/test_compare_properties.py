"""Renumbering is never a change, and a change is never hidden."""

import random
import re
from collections import Counter
from itertools import count

import pytest

from logs.builders import dump, shader_of
from nirls_ir.compare.comparison import Fate, compare
from nirls_ir.compare.texts import sides
from shaders import generate

NAME = re.compile(r"(%|\bssa_|\bb|\bblock_)(\d+)\b")
seeds = pytest.mark.parametrize("seed", range(25))


def repetitive_shader(rng):
    """With so few opcodes and constants that most instructions have a double to be mistaken for."""
    values, blocks, lines, visible = count(1), count(1), ["32 %0 = undefined"], [0]

    def fill(visible):
        for _ in range(rng.randrange(2, 8)):
            a, b = rng.choices(visible[-4:], k=2)
            visible.append(next(values))
            code = rng.choice([f"load_const (0x{a % 2:08x})", f"fneg %{a}", f"fadd %{a}, %{b}"])
            lines.append(f"32 %{visible[-1]} = {code}")
        return visible[-1]

    for _ in range(rng.randrange(1, 5)):
        condition, sources = fill(visible), []
        for opening in (f"if %{condition} {{", "} else {"):
            block = next(blocks)
            lines += [opening, f"block b{block}:"]
            sources.append(f"b{block}: %{fill(visible.copy())}")
        visible.append(next(values))
        lines += ["}", f"block b{next(blocks)}:", f"32 %{visible[-1]} = phi {', '.join(sources)}"]
    return dump(body="\n".join(lines)).lstrip()


def renumbered(text, rng):
    numbers = rng.sample(range(5000), 5000)
    text = NAME.sub(lambda name: f"{name[1]}{numbers[int(name[2])]}", text)
    return re.sub(r"(?<= =) ", lambda _: " " * rng.randint(1, 3), text)


def canonical(text):
    """An independent yardstick: the words, with each name numbered by its first appearance."""
    numbers = {}
    return NAME.sub(lambda name: f"{name[1]}{numbers.setdefault(name[0], len(numbers))}", text).split()


def mutated(text, rng, kinds=("opcode", "source", "remove", "insert", "swap")):
    lines = text.split("\n")
    at = rng.choice([at for at, line in enumerate(lines) if re.search("= f(neg|add)|undefined", line)])
    match rng.choice(kinds):
        case "opcode":
            lines[at] = lines[at].replace("= ", "= new_")
        case "source":
            lines[at] = re.sub(r"%\d+$", rng.choice(re.findall(r"%\d+", text)), lines[at])
        case "remove" if "undefined" not in lines[at]:
            del lines[at]
        case "insert":
            lines.insert(at + 1, f"32 %{rng.randrange(1000, 5000)} = fneg %0")
        case "swap" if "=" in lines[at + 1]:
            lines[at : at + 2] = lines[at + 1], lines[at]
    return "\n".join(lines)


@seeds
def test_a_renumbered_copy_has_no_change(seed):
    rng = random.Random(seed)
    for text in (repetitive_shader(rng), generate(seed, old=seed % 2, statements=12)):
        comparison = compare(shader_of(text), shader_of(renumbered(text, rng)))
        assert not comparison.differs
        assert sides(comparison).before == sides(comparison).after


@seeds
def test_one_changed_instruction_shows_as_one(seed):
    rng = random.Random(seed)
    before = repetitive_shader(rng)
    after = mutated(before, rng, ("opcode", "source"))
    changes = compare(shader_of(before), shader_of(renumbered(after, rng))).changes
    assert Counter(each.fate for each in changes if each.fate is not Fate.SAME).total() == (before != after)


@seeds
def test_one_new_instruction_shows_as_one(seed):
    rng = random.Random(seed)
    shorter = repetitive_shader(rng)
    longer = renumbered(mutated(shorter, rng, ("insert",)), rng)
    assert compare(shader_of(shorter), shader_of(longer)).summary() == {"fneg": {Fate.ADDED: 1}}
    assert compare(shader_of(longer), shader_of(shorter)).summary() == {"fneg": {Fate.REMOVED: 1}}


@seeds
def test_a_change_is_never_hidden_and_the_earlier_side_still_means_the_same(seed):
    rng = random.Random(seed)
    before = after = repetitive_shader(rng)
    for _ in range(5):
        after = mutated(after, rng)
        comparison = compare(shader_of(before), shader_of(renumbered(after, rng)))
        assert comparison.differs == (canonical(before) != canonical(after))
        left, right = sides(comparison)
        assert (left != right) == comparison.differs
        assert not compare(shader_of(before), shader_of(left)).differs


@seeds
def test_a_changed_swizzle_or_size_is_seen_in_any_kind_of_instruction(seed):
    rng = random.Random(seed)
    before = generate(seed, old=seed % 2, statements=12)
    spot = rng.choice(list(re.finditer(r"(?<=\d\.)[xyzw]|(?<=\s)(?:16|32)(?=x| +ssa_| +%)", before)))
    other = {"16": "32", "32": "16", "x": "y"}.get(spot[0], "x")
    after = renumbered(before[: spot.start()] + other + before[spot.end() :], rng)
    assert list(compare(shader_of(before), shader_of(after)).summary().values()) == [{Fate.CHANGED: 1}]
