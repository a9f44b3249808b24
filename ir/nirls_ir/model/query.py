"""Asks one question of every instruction of a dump, at the speed of lint.

NIR repeats itself, so the question is put to stand-ins that know more and more: for all ALU instructions
with one opcode and size, for all lines with one template, and for those whose sources have the same sizes
too. What a stand-in cannot know raises when it is touched, and the last resort is the real instruction.
"""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from typing import Any, Generic, NoReturn, TypeVar

from nirls_ir.memo import Memo
from nirls_ir.model.decoding import decode
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.instrs import Alu, Instr
from nirls_ir.model.reader import decoded_templates
from nirls_ir.model.shader import Signature
from nirls_ir.model.variables import Variable
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_shader import ParsedShader

T = TypeVar("T")

_DEPENDS: Any = ("it depends on other lines",)
_MOST_ANSWERS = 100_000


class InstrQuery(Generic[T]):
    """`ask` may look at the instruction, at the producers of its sources, and at its users.

    It must not look at blocks or variables, nor keep or change anything that it is given. It is asked about
    each `decl_function` too. An ALU instruction with a malformed swizzle may be passed over.
    """

    def __init__(self, ask: Callable[[Instr | Signature], T], opinfo: OpInfo) -> None:
        self._ask = ask
        self._opinfo = opinfo
        self._by_opcode = Memo(self._ask_of_opcode, _MOST_ANSWERS)
        self._by_template: dict[LineTemplate, T | None] = {}
        self._by_sizes: dict[tuple[object, ...], T | None] = {}

    def answers(self, shader: ParsedShader, rows: Collection[int] | None = None) -> list[tuple[int, T]]:
        """Those that are true, with their rows, in order."""
        return sorted(self._answers(shader, rows), key=itemgetter(0))

    def holds_anywhere(self, shader: ParsedShader, rows: Collection[int] | None = None) -> bool:
        return any(self._answers(shader, rows))

    def _answers(self, shader: ParsedShader, rows: Collection[int] | None) -> Iterator[tuple[int, T]]:
        """The cheapest come first."""
        if len(self._by_template) + len(self._by_sizes) > _MOST_ANSWERS:
            self._by_template, self._by_sizes = {}, {}
        templates, by_template, by_sizes = shader.lines.templates, self._by_template, self._by_sizes
        if rows is None:
            rows = range(len(templates))
        else:
            rows = [row for row in rows if 0 <= row < len(templates)]
            templates = list(map(templates.__getitem__, rows))
        distinct = set(templates)
        for template in distinct.difference(by_template):
            by_template[template] = self._answer_for(template)
        if not any(map(by_template.__getitem__, distinct)):
            return
        deferred, doubtful = [], []
        for row, template in compress(
            zip(rows, templates, strict=True), map(by_template.__getitem__, templates)
        ):
            if (answer := by_template[template]) is _DEPENDS:
                deferred.append((row, template))
            elif answer:
                yield row, answer
        for row, template in deferred:
            if function := shader.function_at(row):
                infos = tuple(map(function.def_info, shader.lines.uses(row)))
                if (key := (template, *infos)) not in by_sizes:
                    by_sizes[key] = self._ask_stand_in(template, infos)
                if (answer := by_sizes[key]) is _DEPENDS:
                    doubtful.append(row)
                elif answer:
                    yield row, answer
        excerpt = read_excerpt(shader, self._opinfo, doubtful)
        for row in doubtful:
            if isinstance(instr := excerpt.instr_at(row), Instr) and (answer := self._ask(instr)):
                yield row, answer

    def _answer_for(self, template: LineTemplate) -> T | None:
        node = template.node
        if type(node) is n.Label or type(node) is n.Edges:
            return None
        if type(node) is n.Alu:
            answer: T | None = self._by_opcode[node.dest, node.op, len(node.sources)]
            # With a malformed swizzle it is no ALU instruction.
            if not answer or (answer is not _DEPENDS and _is_alu(self._opinfo, template)):
                return answer
        if type(node) is not n.Phi:
            return self._ask_stand_in(template, ())
        if (key := (node.dest, node.sources)) not in self._by_sizes:  # most phis differ only in their blocks
            self._by_sizes[key] = self._ask_stand_in(template, ())
        return self._by_sizes[key]

    def _ask_of_opcode(self, key: tuple[n.Dest, str, int]) -> Any:
        """The answer for an ALU opcode at a size, whatever its sources and flags."""
        dest, op, num_srcs = key
        info = self._opinfo.opcode_for(op, num_srcs)
        try:
            return (
                self._ask(_PartialAlu(_PartialDef(dest), info))
                if info and isinstance(dest, n.Def)
                else _DEPENDS
            )
        except _NotOnThisLineError:
            return _DEPENDS

    def _ask_stand_in(self, template: LineTemplate, infos: tuple[DefInfo | None, ...]) -> T | None:
        try:
            instr = _stand_in(self._opinfo, template, infos)
            return self._ask(instr) if instr else None
        except _NotOnThisLineError:
            return _DEPENDS  # type: ignore[no-any-return]


def _is_alu(opinfo: OpInfo, template: LineTemplate) -> bool:
    decoded = decoded_templates(opinfo)[template]
    return decoded is not None and decoded.is_alu


@lru_cache(maxsize=2048)
def _stand_in(
    opinfo: OpInfo, template: LineTemplate, infos: tuple[DefInfo | None, ...]
) -> Instr | Signature | None:
    """Kept, since dozens of queries look at the same lines in turn when passes are listed.

    `infos` are of the names that the line uses, if they are known.
    """
    node = template.node
    if isinstance(node, n.FunctionDecl):
        return Signature(node, -1)
    dest = getattr(node, "dest", None)
    if isinstance(node, (n.RegisterDecl, n.ParallelCopy)) or isinstance(dest, n.Register):
        raise _NotOnThisLineError
    if not isinstance(node, n.Instruction):
        return None
    defs = {each.name: _PartialDef(infos[nth] if infos else None) for nth, each in enumerate(node.sources)}
    sources, make, _ = decoded_templates(opinfo)[template] or decode(node, opinfo, defs)
    if any(each.element for each in sources):
        raise _NotOnThisLineError
    srcs = [
        Src(defs[name], swizzle, negate, absolute, None, inline)
        for name, swizzle, negate, absolute, _, inline in sources
    ]
    return make(_NO_SCOPE, dest and _PartialDef(dest), srcs)


class _NotOnThisLineError(Exception):
    pass


class _PartialDef(Def):
    """It has only the attributes that it was given."""

    __slots__ = ()

    def __init__(self, size: n.Def | DefInfo | None = None) -> None:
        self._last_use = None
        if size:
            self.bit_size, self.num_components = size.bit_size, size.num_components

    def __getattr__(self, name: str) -> NoReturn:
        raise _NotOnThisLineError

    @property
    def uses(self) -> NoReturn:
        raise _NotOnThisLineError


class _PartialAlu(Alu):
    def __init__(self, dest: Def, info: Opcode) -> None:
        self.dest, self.op, self.info, self.values, self.reg_write = dest, info.name, info, (), None

    def __getattr__(self, name: str) -> NoReturn:
        raise _NotOnThisLineError


class _NoScope:
    def constant_index(self, index: int, dest: Def) -> Def:
        return _PartialDef()

    def variable(self, node: n.Deref) -> Variable:
        return Variable(node.name, node.modes[0], node.type)

    def callee(self, node: n.Call) -> str:
        return node.callee

    def block_named(self, name: str) -> Any:
        return name


_NO_SCOPE = _NoScope()
