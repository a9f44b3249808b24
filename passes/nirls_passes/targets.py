"""What each back end accepts, as data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

from nirls_ir.opinfo.signatures import OpInfo, for_dialect
from nirls_passes import opcodes

Booleans = Literal["1-bit", "32-bit", "source-size"]
Swizzles = Literal["any", "bifrost"]

EVERY_OPCODE = "all"


class Target(NamedTuple):
    """The defaults accept everything."""

    name: str
    description: str = ""
    booleans: Booleans = "1-bit"
    # Opcodes that run on one channel at a time. `EVERY_OPCODE` leaves out moves and packs.
    scalar: frozenset[str] = frozenset()
    vec2_16bit: bool = False  # whether those may give two 16-bit channels all the same
    vec2_except: frozenset[str] = frozenset()
    swizzles: Swizzles = "any"
    missing_negations: frozenset[str] = frozenset()

    @property
    def accepts_everything(self) -> bool:
        return self == Target(self.name, self.description)

    def is_scalar(self, op: str) -> bool:
        if op in opcodes.MOVES or op in opcodes.SPLITTABLE_PACKS:
            return op in self.scalar
        return op in self.scalar or EVERY_OPCODE in self.scalar

    def allows_16bit_pair(self, op: str) -> bool:
        return not self.is_scalar(op) or (self.vec2_16bit and op not in self.vec2_except)


_ALL = frozenset([EVERY_OPCODE])
_EXTRACTS = ("extract_u8", "extract_i8", "extract_u16", "extract_i16", "insert_u8", "insert_u16")

TARGETS = {
    target.name: target
    for target in (
        Target(
            "etnaviv",
            "Vivante: 32-bit booleans; scalar transcendentals, fdiv, imul and all/any comparisons",
            booleans="32-bit",
            scalar=opcodes.TRANSCENDENTALS | {"fdiv", "imul", *opcodes.ALL_ANY},
        ),
        Target(
            "bifrost",
            "Mali Bifrost, as in Mesa 22.3 to 25.0: booleans as wide as their sources; "
            "scalar, or vec2 at 16 bits with few swizzles",
            booleans="source-size",
            scalar=_ALL,
            vec2_16bit=True,
            vec2_except=opcodes.TRANSCENDENTALS | opcodes.SHIFTS | {"f2i16", "f2u16", *_EXTRACTS},
            swizzles="bifrost",
        ),
        Target(
            "vc4",
            "VideoCore IV: 32-bit booleans; scalar; no negation",
            booleans="32-bit",
            scalar=_ALL,
            missing_negations=opcodes.NEGATIONS,
        ),
        Target("dxil", "DirectX IL: scalar; no negation", scalar=_ALL, missing_negations=opcodes.NEGATIONS),
        Target("none", "no back end: validity only"),
    )
}

# ---- Targets of the user's own

GROUPS = {
    EVERY_OPCODE: _ALL,
    "transcendentals": opcodes.TRANSCENDENTALS,
    "all-any": frozenset(opcodes.ALL_ANY),
    "dot-products": frozenset(opcodes.DOT_PRODUCTS),
    "shifts": opcodes.SHIFTS,
    "packs": opcodes.SPLITTABLE_PACKS,
}


def target_from_settings(name: str, mapping: Mapping[str, object], branch: OpInfo | None = None) -> Target:
    """Each key replaces what the target named by `extends` says. Raises ValueError.

    It may name the opcodes of any release, and those of `branch`.
    """
    if name in TARGETS:
        raise ValueError(f'target `{name}` is built in; pick another name and set extends = "{name}"')
    fields: dict[str, Any] = {"extends": "none", "description": "a target from the settings"}
    settings = _settings(branch)
    for key, value in mapping.items():
        if key not in settings:
            raise ValueError(f"target `{name}` has an unknown key `{key}`; there are {', '.join(settings)}")
        field, read = settings[key]
        try:
            fields[field] = read(value)
        except ValueError as error:
            raise ValueError(f"`{key}` of target `{name}` {error}") from None
    return TARGETS[fields.pop("extends")]._replace(name=name, **fields)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be a string")
    return value


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _one_of(*choices: str) -> Callable[[object], object]:
    def read(value: object) -> object:
        if value not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}")
        return value

    return read


def _opcodes(branch: OpInfo | None, value: object) -> frozenset[str]:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise ValueError(f"must be a list of opcodes or of the groups {', '.join(GROUPS)}")
    for each in value:
        if not (each in GROUPS or (branch and branch.opcode(each)) or for_dialect(old=False).opcode(each)):
            raise ValueError(f"names `{each}`, which is no opcode and none of the groups {', '.join(GROUPS)}")
    return frozenset(op for each in value for op in GROUPS.get(each, [each]))


def _settings(branch: OpInfo | None) -> dict[str, tuple[str, Callable[[object], object]]]:
    """For each key, the field that it sets and how to read its value."""
    return {
        "extends": ("extends", _one_of(*TARGETS)),
        "description": ("description", _text),
        "booleans": ("booleans", _one_of(*get_args(Booleans))),
        "scalar": ("scalar", partial(_opcodes, branch)),
        "vec2-16bit": ("vec2_16bit", _flag),
        "vec2-except": ("vec2_except", partial(_opcodes, branch)),
        "swizzles": ("swizzles", _one_of(*get_args(Swizzles))),
        "negation": ("missing_negations", lambda value: frozenset() if _flag(value) else opcodes.NEGATIONS),
    }
