"""A lowering is one predicate and one rewrite. Its diagnostic, quick fix and pass all come from them."""

from collections.abc import Callable, Collection
from typing import Any

from nirls_ir.model.builder import Builder
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.model.shader import Shader, Signature
from nirls_passes.targets import BackEnd, Target, back_ends_for

Subject = Instr | Signature
Predicate = Callable[[BackEnd, Subject], object]
Rewrite = Callable[[BackEnd, Shader, list[Any]], None]
"""It gets what the predicate picked, in the order of the text."""


class Lowering:
    def __init__(self, applies_to: Predicate, rewrite: Rewrite, target: Target) -> None:
        self.applies_to = applies_to
        self.rewrite = rewrite
        self.target = target  # it lowers what this one refuses

    def __call__(self, shader: Shader, rows: Collection[int] | None = None) -> bool:
        """With `rows`, it takes only those, and what earlier passes changed along with them."""
        back_end = back_ends_for(self.target, shader.opinfo, shader.parsed)[0]
        subjects: list[Subject] = [*shader.signatures.values(), *shader.instrs]
        if rows is not None:
            subjects = [each for each in subjects if each.row in rows or getattr(each, "is_changed", False)]
        if picked := [each for each in subjects if self.applies_to(back_end, each)]:
            self.rewrite(back_end, shader, picked)
        return bool(picked)


def builder_before(instr: Instr | If) -> Builder:
    assert instr.block
    return Builder(instr.block.function).before(instr)


def each_alu(lower: Callable[[Builder, Alu], Def]) -> Rewrite:
    """The rewrite that replaces each instruction by what `lower` builds for it."""

    def rewrite(_back_end: BackEnd, _shader: Shader, alus: list[Alu]) -> None:
        for alu in alus:
            b = builder_before(alu)
            b.replace(alu, lower(b, alu))

    return rewrite
