"""A shader and its functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import chain
from typing import TypeVar

from nirls_ir.memo import lazy
from nirls_ir.model.control_flow import Block, CfNode, If
from nirls_ir.model.defs import Def
from nirls_ir.model.instrs import Instr
from nirls_ir.model.style import Style
from nirls_ir.model.variables import Variable, declared_variable
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.versions import Version
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

Parameter = n.Parameter
_Kind = TypeVar("_Kind", bound=Instr)


def workgroup_size(header: Mapping[str, str]) -> list[int]:
    """Its three dimensions. Empty if the header has none, or if it is chosen at dispatch."""
    printed = header.get("workgroup_size") or header.get("workgroup-size") or header.get("local-size") or ""
    sizes = [each.strip() for each in printed.split(",")]
    is_fixed = len(sizes) == 3 and all(each.isdecimal() and len(each) < 10 and int(each) for each in sizes)
    return list(map(int, sizes)) if is_fixed else []


class Signature:
    """A `decl_function`."""

    def __init__(self, node: n.FunctionDecl, row: int) -> None:
        self.name = node.name
        self.row = row
        self.params = list(node.parameters or ())  # printed since Mesa 25
        self.attributes = node.attributes  # entrypoint, inline…


class Function:
    """An `impl`, or the instructions of a fragment."""

    def __init__(self, shader: Shader, parsed: ParsedFunction) -> None:
        self.shader = shader
        self.parsed = parsed
        self.name = parsed.name  # "" for a fragment
        self.rows = parsed.rows
        self.is_complete = parsed.is_complete  # if not, defs and uses may be out of sight
        self.body: list[CfNode] = []
        self.blocks: list[Block] = []  # in the order of the text; the last is the end block
        self.locals: dict[str, Variable] = {}
        self.defs: dict[str, Def] = {}  # values and registers by name, as they were read
        self.by_row: dict[int, Instr | If] = {}  # as they were read
        self.removed_rows: set[int] = set()
        self.has_invalid = False  # whether some instruction is `Invalid`

    @property
    def has_sound_cfg(self) -> bool:
        """Whether predecessors and dominance can be trusted."""
        return self.parsed.has_sound_cfg

    @lazy
    def style(self) -> Style:
        return Style(self.shader.parsed, self.parsed)

    @property
    def instrs(self) -> list[Instr]:
        """In the order of the text. A copy, so a pass may change the function while it walks it."""
        return list(chain.from_iterable([block.instrs for block in self.blocks]))

    def instrs_of(self, kind: type[_Kind]) -> list[_Kind]:
        return [instr for instr in self.instrs if isinstance(instr, kind)]

    @lazy
    def ssa_alloc(self) -> int:
        """The index of the next new def. It is past those that are only used, too."""
        names = " ".join([name for name in self.defs if name[0] != "r" and len(name) < 24])
        return 1 + max(map(int, names.replace("ssa_", "").replace("%", "").split()), default=-1)

    def __repr__(self) -> str:
        return f"<function {self.name}>"


class Shader:
    """Made by `reader.read_shader`. A function is built when it is first asked for."""

    def __init__(self, parsed: ParsedShader, opinfo: OpInfo, read_body: Callable[[Function], None]) -> None:
        self.parsed = parsed  # the text that it was read from, which no pass changes
        self.opinfo = opinfo
        self.built: dict[ParsedFunction, Function] = {}
        self._read_body = read_body

    @property
    def header(self) -> dict[str, str]:
        """`name`, `workgroup_size`, `inputs_read` and so on, as printed."""
        return self.parsed.header

    @property
    def stage(self) -> str | None:
        """`MESA_SHADER_FRAGMENT`, say."""
        return self.parsed.stage

    @property
    def semantics_version(self) -> Version | None:
        """A few opcodes have changed between releases. None stands for the newest."""
        return self.opinfo.tables[0].version if self.opinfo.pinned or self.parsed.is_old_dialect else None

    @lazy
    def variables(self) -> dict[str, Variable]:
        """Those declared outside the functions, by name."""
        nodes = ((self.parsed.lines[row].node, row) for row in self.parsed.globals.values())
        return {
            node.name: declared_variable(node, row, "shader_temp")
            for node, row in nodes
            if isinstance(node, n.Variable)
        }

    @lazy
    def signatures(self) -> dict[str, Signature]:
        rows = self.parsed.declarations
        return {name: Signature(node, rows[name]) for name in rows if (node := self.parsed.declaration(name))}

    @property
    def functions(self) -> list[Function]:
        return list(map(self._function, self.parsed.functions))

    @property
    def entrypoint(self) -> Function | None:
        """Older releases mark none, so then it is `main`, or else the last function."""
        marked = {name for name, signature in self.signatures.items() if "entrypoint" in signature.attributes}
        candidates = [each for each in self.parsed.functions if each.name in (marked or {"main"})]
        return self._function(candidates[-1]) if (candidates := candidates or self.parsed.functions) else None

    @property
    def instrs(self) -> list[Instr]:
        return list(chain.from_iterable([function.instrs for function in self.functions]))

    def function_named(self, name: str) -> Function | None:
        parsed = self.parsed.function_named(name)
        return self._function(parsed) if parsed else None

    def function_at(self, row: int) -> Function | None:
        parsed = self.parsed.function_at(row)
        return self._function(parsed) if parsed else None

    def instr_at(self, row: int) -> Instr | If | None:
        function = self.function_at(row)
        return function.by_row.get(row) if function else None

    def release(self) -> None:
        """Free the IR at once, for a caller that holds no part of it any more.

        It is full of cycles, and the collector takes longer to find them than the reader to make them.
        """
        for function in self.built.values():
            for ssa in function.defs.values():
                ssa.release()
            for instr in function.by_row.values():
                instr.release()
            for block in function.blocks:
                vars(block).clear()
        self.built = {}

    def _function(self, parsed: ParsedFunction) -> Function:
        function = self.built.get(parsed)
        if function is None:
            function = Function(self, parsed)
            self._read_body(function)
            self.built[parsed] = function
        return function
