"""Names for what lies outside a shader: inputs, outputs and memory."""

from collections.abc import Iterable
from typing import Final, NamedTuple

CHANNEL: Final = ""
"""As a part of a name, it makes the number after it a channel's letter."""
LETTERS: Final = "xyzwefghijklmnop"


class Port(NamedTuple):
    """A part of a shader's interface, such as one variable, or all uniform buffers."""

    space: str
    """A variable mode, or `slot`, `bytes`, `system`, `texture`, `intrinsic`, `value` or `unknown`."""
    name: str
    is_varying: bool = False
    """Whether invocations that run together may read different values."""

    def __str__(self) -> str:
        match self.space:
            case "unknown":
                return self.name
            case "intrinsic":
                return f"`{self.name.split()[0]}`"
            case "slot" | "bytes":
                return f"{self.name} {self.space.removesuffix('s')}s"
        return f"{self.space} `{self.name}`"


class Place(NamedTuple):
    """One number of a port."""

    port: Port
    parts: tuple[str | int | None, ...]
    """None for an index that is known only at run time."""


def spell(parts: Iterable[str | int]) -> str:
    """`("ubo#", 1, 16)` is `ubo1.16`, and `("out", "POS+", 0, CHANNEL, 1)` is `out.POS.y`."""
    words: list[str] = []
    for part in parts:
        last = words[-1] if words and isinstance(part, int) else "."
        if last.endswith("#"):
            words[-1] = f"{last[:-1]}{part}"
        elif last.endswith("+"):
            words[-1] = f"{last}{part}" if part else last[:-1]
        elif last == CHANNEL:
            words[-1] = LETTERS[int(part) % len(LETTERS)]
        else:
            words.append(str(part))
    return ".".join(words)
