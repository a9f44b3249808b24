"""From `nirls.toml` and the choices of a front end to the configuration of one file."""

from nirls_passes.targets import TARGETS

from nirls.config import Config
from nirls.errors import UserError
from nirls_ir.opinfo.signatures import pinned, shipped


def config_for(path: str | None, target: str | None = None, mesa: str | None = None) -> Config:
    """`target` and `mesa` come from the command line or the editor. Raises UserError for bad settings."""
    if target and target not in TARGETS:
        raise UserError(f"there is no target `{target}`; there are {', '.join(TARGETS)}")
    try:
        opinfo = pinned(shipped(mesa)) if mesa else None
    except ValueError as error:
        raise UserError(str(error)) from None
    return Config(TARGETS[target] if target else None, "setting" if target else None, opinfo=opinfo)
