"""Asks one question of every instruction of a dump, at the speed of lint.

NIR repeats itself, so the question is first put to a stand-in for all lines with one template, then to
one that also knows the sizes of its sources. Whatever a stand-in cannot know raises when it is touched,
and only then is the question put to the real instruction.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import compress
from typing import Any, Generic, NoReturn, TypeVar

from nirls_ir.memo import Memo
from nirls_ir.model.defs import Def
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import Instr
from nirls_ir.model.reader import FunctionReader, read_shader
from nirls_ir.model.shader import Function
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

T = TypeVar("T")

_DEPENDS: Any = ("it depends on other lines",)
_MOST_ANSWERS = 100_000


class InstrQuery(Generic[T]):
    """`ask` may look at the instruction, at the producers of its sources, and at its users.

    It must not look at blocks or variables, nor keep anything that it is given.
    """

    def __init__(self, ask: Callable[[Instr], T], opinfo: OpInfo) -> None:
        self._ask = ask
        self._opinfo = opinfo
        self._by_template: dict[LineTemplate, T | None] = {}
        self._by_sizes: dict[tuple[LineTemplate | DefInfo | None, ...], T | None] = {}

    def answers(self, shader: ParsedShader, rows: Collection[int] | None = None) -> Iterator[tuple[int, T]]:
        """Those that are true, with their rows, in order."""
        if len(self._by_template) + len(self._by_sizes) > _MOST_ANSWERS:
            self._by_template, self._by_sizes = {}, {}
        for function in shader.functions:
            own = function.rows if rows is None else sorted(row for row in rows if row in function.rows)
            if own:
                yield from self._answers_in(shader, function, list(own))

    def _answers_in(
        self, shader: ParsedShader, function: ParsedFunction, rows: list[int]
    ) -> Iterator[tuple[int, T]]:
        lines, by_template, by_sizes = shader.lines, self._by_template, self._by_sizes
        stand_ins = _StandIns(Function(read_shader(shader, self._opinfo), function))
        templates = list(map(lines.templates.__getitem__, rows))
        for template in set(templates).difference(by_template):
            by_template[template] = self._ask_stand_in(stand_ins, template, ())
        answers = list(map(by_template.__getitem__, templates))
        found = dict(compress(zip(rows, answers, strict=True), answers))
        for row in [row for row, answer in found.items() if answer is _DEPENDS]:
            template, infos = lines.templates[row], tuple(map(function.def_info, lines.uses(row)))
            if (key := (template, *infos)) not in by_sizes:
                by_sizes[key] = self._ask_stand_in(stand_ins, template, infos)
            found[row] = by_sizes[key]
        if doubtful := [row for row, answer in found.items() if answer is _DEPENDS]:
            excerpt = read_excerpt(shader, self._opinfo, doubtful)
            for row in doubtful:
                instr = excerpt.instr_at(row)
                found[row] = self._ask(instr) if isinstance(instr, Instr) else None
        return ((row, answer) for row, answer in found.items() if answer)

    def _ask_stand_in(
        self, stand_ins: "_StandIns", template: LineTemplate, infos: tuple[DefInfo | None, ...]
    ) -> T | None:
        try:
            instr = stand_ins.make(template, infos)
            return self._ask(instr) if instr else None
        except _NotOnThisLineError:
            return _DEPENDS  # type: ignore[no-any-return]


class _NotOnThisLineError(Exception):
    pass


class _PartialDef(Def):
    """It has only the attributes that it was given."""

    __slots__ = ()

    def __init__(self, size: n.Def | DefInfo | None = None) -> None:
        self._uses = {}
        if size:
            self.bit_size, self.num_components = size.bit_size, size.num_components

    def __getattr__(self, name: str) -> NoReturn:
        raise _NotOnThisLineError

    @property
    def uses(self) -> NoReturn:
        raise _NotOnThisLineError


class _StandIns(FunctionReader):
    def __init__(self, function: Function) -> None:
        super().__init__(function, {})
        self._infers_widths = False

    def make(self, template: LineTemplate, infos: tuple[DefInfo | None, ...]) -> Instr | None:
        """`infos` are of the names that the line uses, if they are known."""
        node = template.node
        dest = getattr(node, "dest", None)
        if isinstance(node, (n.RegisterDecl, n.ParallelCopy)) or isinstance(dest, n.Register):
            raise _NotOnThisLineError
        if not isinstance(node, n.Instruction):
            return None
        names = tuple([source.name for source in node.sources])
        self._defs = Memo(lambda _: _PartialDef())
        self._defs.update(zip(names, map(_PartialDef, infos), strict=False))
        return self._with_dest(node, dest and _PartialDef(dest), names, -1)

    def _constant_index(self, index: int, bit_size: int, row: int) -> Def:
        return _PartialDef()
