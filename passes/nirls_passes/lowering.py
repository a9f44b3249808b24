"""What the driver asks of a rewrite."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from nirls_ir.diagnostics import Edit
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.builder import Builder
from nirls_passes.targets import Target


class Lowering(ABC):
    """Removes what `target` objects to at the `flagged` rows. It lives for one run over one shader."""

    def __init__(self, shader: ParsedShader, opinfo: OpInfo, target: Target, flagged: list[int]) -> None:
        self.shader = shader
        self.opinfo = opinfo
        self.target = target
        # The rows to rewrite. A lowering adds those that must change together with the flagged ones.
        self.rows = set(flagged)

    @abstractmethod
    def rewrite(self, b: Builder) -> None:
        """Emit what takes the place of the row `b.row`, which is inside a function."""

    def declarations(self) -> Iterator[Edit]:
        """The edits outside the functions."""
        return iter(())
