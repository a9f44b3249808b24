"""Makes targets from TOML: the built-in ones from their files, and users' own from `nirls.toml`."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args

from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.opinfo.table import shipped
from nirls_ir.opinfo.versions import Version
from nirls_passes import opcodes
from nirls_passes.targets import TARGETS, data_path
from nirls_passes.targets.cases import Cases
from nirls_passes.targets.names import GROUPS, OPEN_GROUPS, Names, matches, negated
from nirls_passes.targets.swizzles import SWIZZLE_TABLES
from nirls_passes.targets.target import UNLIMITED, BackEnd, Booleans, Target


def read_data(name: str) -> dict[str, Any]:
    with open(data_path(name), "rb") as file:
        return tomllib.load(file)


def built_in_target(name: str) -> Target:
    data = read_data(name)
    description, changes, cases, _ = (
        data.pop(key, {}) for key in ("description", "since", "cases", "source")
    )
    back_end, releases = _with_settings(BackEnd(), data), []
    for release in sorted({*changes, *cases}, key=Version.parse):
        back_end = _with_settings(back_end, changes.get(release, {}))._replace(since=Version.parse(release))
        if release in cases:
            back_end = back_end._replace(cases=Cases.from_lists(shipped(release), cases[release]))
        releases.append(back_end)
    return Target(name, description, tuple(releases), name)


def target_from_settings(name: str, mapping: Mapping[str, object], branch: OpInfo | None = None) -> Target:
    """It may name the operations of any release, and those of `branch`. Raises ValueError."""
    if name == "none":
        raise ValueError("target `none` is built in, and stands for no back end; pick another name")
    readers = {"extends": _one_of(TARGETS), "description": _text, **_READERS}
    for key, value in mapping.items():
        if key not in readers:
            raise ValueError(f"target `{name}` has an unknown key `{key}`; there are {', '.join(readers)}")
        try:
            _check_names(readers[key](value), branch)
        except ValueError as error:
            raise ValueError(f"`{key}` of target `{name}` {error}") from None
    settings = dict(mapping)
    base = TARGETS[str(settings.pop("extends", "none"))]
    description = str(settings.pop("description", "a target from the settings"))
    releases = tuple(_with_settings(_with_implied_cases(each, settings), settings) for each in base.releases)
    return Target(name, description, releases, base.base)


def _with_implied_cases(back_end: BackEnd, settings: Mapping[str, object]) -> BackEnd:
    """Who changes the booleans, widths or negation of a target has the opcodes to go with the change."""
    implied = ["reductions"] if "scalar" in settings else []
    if settings.get("negation") is False:
        implied += "fsub", "isub"
    if settings.get("booleans", back_end.booleans) != back_end.booleans:
        implied.append("booleans")
        back_end = back_end._replace(sized_selects=False)
    if "vec2-16bit" in settings or "scalar" in settings:
        back_end = back_end._replace(vec4_8bit=Names())
    return back_end._replace(accepts=back_end.accepts.then(implied))


def _with_settings(back_end: BackEnd, settings: Mapping[str, object]) -> BackEnd:
    """`negation`, `lacks` and `accepts` add to what is there. Any other key replaces it."""
    fields = {key.replace("-", "_"): _READERS[key](value) for key, value in settings.items()}
    accepts = back_end.accepts
    if (negation := fields.pop("negation", None)) is not None:
        accepts = accepts.then(op if negation else negated(op) for op in sorted(opcodes.NEGATIONS))
    accepts = accepts.then(map(negated, fields.pop("lacks", Names())))
    accepts = accepts.then(fields.pop("accepts", Names()))
    return back_end._replace(accepts=accepts, **fields)


# ---- Values


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be a string")
    return value


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _one_of(choices: Collection[str]) -> Callable[[object], object]:
    def read(value: object) -> object:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}")
        return value

    return read


def _names(value: object) -> Names:
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise ValueError(f"must be a list of operations or of the groups {_GROUP_NAMES}")
    return Names(value)


def _names_by_number(numbers: Collection[int]) -> Callable[[object], object]:
    def read(value: object) -> object:
        if not isinstance(value, dict) or not value.keys() <= set(map(str, numbers)):
            raise ValueError(f"must be a table with lists under the keys {', '.join(map(str, numbers))}")
        return tuple(sorted((int(number), _names(each)) for number, each in value.items()))

    return read


def _check_names(value: object, branch: OpInfo | None) -> None:
    """A misspelt one would silently match nothing."""
    if not isinstance(value, tuple):
        return
    for names in [value] if isinstance(value, Names) else [each for _, each in value]:
        for entry in names:
            if not _names_something(entry.removeprefix("!"), branch):
                raise ValueError(
                    f"names `{entry}`, which is no opcode, `@intrinsic` or texture operation, "
                    f"and none of the groups {_GROUP_NAMES}"
                )


def _names_something(entry: str, branch: OpInfo | None) -> bool:
    if entry in OPEN_GROUPS or entry in GROUPS or any(matches(op, entry) for op in GROUPS["texture-ops"]):
        return True
    for opinfo in filter(None, (branch, for_dialect(old=False))):
        for table in opinfo.tables + opinfo.fallbacks:
            known = (f"@{name}" for name in table.intrinsic_names) if entry[:1] == "@" else table.opcode_names
            if any(matches(name, entry) for name in known):
                return True
    return False


_GROUP_NAMES = ", ".join([*OPEN_GROUPS, *GROUPS])
_READERS: dict[str, Callable[[object], Any]] = {
    "booleans": _one_of(get_args(Booleans)),
    "sized-selects": _flag,
    "scalar": _names,
    "vec2-16bit": _flag,
    "vec2-except": _names,
    "vec4-8bit": _names,
    "channels": _names_by_number((1, 2, 3, 4, 5, 8, UNLIMITED)),
    "missing-sizes": _names_by_number((8, 16, 32, 64)),
    "swizzles": _one_of(("any", *SWIZZLE_TABLES)),
    "negation": _flag,
    "lacks": _names,
    "accepts": _names,
    "aborts-on-unknown": _flag,
}
