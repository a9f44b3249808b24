"""What each back end accepts. A built-in target is one file in `data/`, which is read when first used."""

import os
from collections.abc import Iterator, Mapping
from functools import cache

from nirls_passes.targets.target import BackEnd, Target, back_ends_for

__all__ = ["BUILT_IN", "TARGETS", "BackEnd", "Target", "back_ends_for", "data_path"]

BUILT_IN = ("aco", "brw", "ir3", "nak", "agx", "etnaviv", "bifrost", "vc4", "dxil")
_NONE = Target("none", "no back end: validity only")


def data_path(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), "data", f"{name}.toml")


class _Targets(Mapping[str, Target]):
    def __getitem__(self, name: str) -> Target:
        if name not in self:
            raise KeyError(name)
        return _NONE if name == _NONE.name else _built_in(name)

    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or name == _NONE.name

    def __iter__(self) -> Iterator[str]:
        return iter((*BUILT_IN, _NONE.name))

    def __len__(self) -> int:
        return len(BUILT_IN) + 1


@cache
def _built_in(name: str) -> Target:
    from nirls_passes.targets.loading import built_in_target  # TOML is slow to import

    return built_in_target(name)


TARGETS = _Targets()
