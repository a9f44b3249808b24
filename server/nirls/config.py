"""The settings that hold for one file, wherever they came from."""

from collections import ChainMap
from collections.abc import Mapping
from typing import NamedTuple

from nirls_ir.diagnostics import Severity
from nirls_ir.opinfo.lookup import OpInfo
from nirls_passes.targets import TARGETS, Target


class Config(NamedTuple):
    target: Target | None = None  # a `// nirls: target=…` comment wins over it
    target_origin: str | None = None  # "setting" (the command line or the editor) or "nirls.toml"
    user_targets: tuple[Target, ...] = ()
    opinfo: OpInfo | None = None  # None accepts any release with the dump's syntax
    severities: tuple[tuple[str, Severity], ...] = ()
    select: frozenset[str] | None = None  # None is every rule
    ignore: frozenset[str] = frozenset()

    @property
    def targets(self) -> Mapping[str, Target]:
        """A built-in one is read only when it is looked up. The user's own replaces one of its name."""
        return ChainMap({target.name: target for target in self.user_targets}, TARGETS)  # type: ignore[arg-type]

    def reports(self, code: str) -> bool:
        return code not in self.ignore and (self.select is None or code in self.select)
