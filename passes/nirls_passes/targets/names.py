"""Lists of operations, as targets spell them: `fadd`, `@load_ubo`, `txl`, `f2*`, `shifts`, `!mov`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from nirls_ir.opinfo import traits
from nirls_ir.opinfo.descriptions.textures import OPERATIONS
from nirls_passes import opcodes

GROUPS = {
    "transcendentals": opcodes.TRANSCENDENTALS,
    "all-any": frozenset(opcodes.ALL_ANY),
    "dot-products": frozenset(opcodes.DOT_PRODUCTS),
    "reductions": frozenset(opcodes.REDUCTIONS),
    "shifts": opcodes.SHIFTS,
    "packs": frozenset(opcodes.SPLITTABLE_PACKS),
    "moves": traits.MOVES | traits.VECTORS,
    "booleans": opcodes.BOOLEANS,
    "texture-ops": frozenset(OPERATIONS),
}
_OUTSIDE_ALL = GROUPS["moves"] | GROUPS["packs"] | GROUPS["texture-ops"]
# Named by what they leave out, so that they hold a branch's opcodes too.
OPEN_GROUPS = {"all": _OUTSIDE_ALL, "per-channel": _OUTSIDE_ALL | GROUPS["reductions"]}


class Names(tuple[str, ...]):
    """As in `.gitignore`, the last entry that matches wins, and `!` takes a name out again."""

    __slots__ = ()

    def __contains__(self, name: object) -> bool:
        return bool(self.verdict(name))

    @lru_cache(maxsize=20_000)  # noqa: B019 (there are few, and they are small)
    def verdict(self, name: str) -> bool | None:
        """None if no entry speaks of it."""
        matching = (each for each in reversed(self) if matches(name, each.removeprefix("!")))
        return next((not each.startswith("!") for each in matching), None)

    def then(self, entries: Iterable[str]) -> "Names":
        return Names((*self, *entries))


def names(text: str) -> Names:
    return Names(text.split())


def negated(entry: str) -> str:
    return entry[1:] if entry.startswith("!") else f"!{entry}"


def matches(name: str, entry: str) -> bool:
    if entry in OPEN_GROUPS:
        return not name.startswith("@") and name not in OPEN_GROUPS[entry]
    if entry in GROUPS:
        return name in GROUPS[entry]
    return fnmatchcase(name, entry) if "*" in entry or "?" in entry else name == entry
