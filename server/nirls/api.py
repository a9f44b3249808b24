"""What scripts import. docs/scripting.md describes it, and it stays compatible between releases."""

import os

from nirls import files
from nirls.errors import UserError
from nirls.spelling import no_such
from nirls_ir.history.log import Entry, Log
from nirls_ir.memo import lazy
from nirls_ir.model.builder import Builder
from nirls_ir.model.control_flow import Block, If, Loop
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Alu, Call, Deref, Instr, Intrinsic, Jump, LoadConst, Phi, Tex, Undef
from nirls_ir.model.printer import print_instr
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Function, Shader
from nirls_ir.model.write_back import edits_of, text_of
from nirls_ir.text.document import Document
from nirls_ir.text.refusal import Refusal
from nirls_passes.catalogue import PASSES
from nirls_passes.driver import lower

__all__ = [
    "Alu", "Block", "Builder", "Call", "Def", "Deref", "Dump", "Function", "If", "Instr", "Intrinsic", "Jump",
    "LoadConst", "Loop", "Phi", "Refusal", "Shader", "Src", "Tex", "Undef", "UserError",
    "print_instr", "read_file", "read_text", "run_passes", "text_of",
]  # fmt: skip


class Dump:
    """One shader at one moment of a log. It is parsed when `shader` is first asked for."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self.number = entry.number
        self.pass_name = entry.pass_name
        self.line = entry.dump.row + 1

    @lazy
    def shader(self) -> Shader:
        return read_shader(self._entry.dump.shader)

    def line_of(self, instr: Instr | If) -> int:
        """In the file, counting from 1."""
        return self.line + instr.row


def read_text(text: str) -> list[Dump]:
    return _dumps(Document(text))


def read_file(path: str | os.PathLike[str]) -> list[Dump]:
    """Any file that `nirls lint` reads. Raises UserError."""
    return _dumps(files.read_file(os.fspath(path)).document)


def _dumps(document: Document) -> list[Dump]:
    return list(map(Dump, Log(document).entries))


def run_passes(shader: Shader, *names: str) -> Shader:
    """A new, validated shader; the one given stays as it is. Raises Refusal."""
    for name in names:
        if name not in PASSES:
            raise UserError(no_such("pass", name, PASSES))
    current = shader.parsed.apply(edits) if (edits := edits_of(shader)) else shader.parsed
    return read_shader(lower(current, [PASSES[name] for name in names], shader.opinfo).shader, shader.opinfo)
