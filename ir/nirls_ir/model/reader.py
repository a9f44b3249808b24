"""Builds the IR from parsed text. It never fails: what it cannot read is an `Unknown` instruction."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from nirls_ir.memo import Memo, lazy
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block, CfNode, If, Loop
from nirls_ir.model.decoding import Decoded, decode
from nirls_ir.model.defs import Def, Element, Register, RegisterWrite, Src
from nirls_ir.model.shader import Function, Shader
from nirls_ir.model.variables import Variable, declared_variable
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_DIVERGENT = {"div": True, "con": False, "": None}
_MOST_INDEX_CANDIDATES = 50


def read_shader(
    parsed: ParsedShader, opinfo: OpInfo | None = None, errors: Mapping[int, str] | None = None
) -> Shader:
    """A fresh IR, for the caller to change. The instructions at the rows of `errors` become `Invalid`."""
    return Shader(parsed, opinfo or for_dialect(parsed.is_old_dialect), partial(_read_body, errors or {}))


def _read_body(errors: Mapping[int, str], function: Function) -> None:
    reader = FunctionReader(function, errors)
    reader.read_all()
    vars(reader).clear()  # it is a cycle, which would keep the IR alive after `Shader.release`


@lru_cache(maxsize=2)
def constant_index_rows(parsed: ParsedFunction) -> dict[int, int]:
    """For each deref that prints its index as a number, the nearest `load_const` of it that is in reach.

    One of the deref's own bit size comes first, since Mesa requires that of an index.
    """
    templates = parsed.lines.templates
    constants: dict[tuple[int, int], list[int]] = {}  # by value and bit size; 0 stands for any size
    found = {}
    for row in parsed.rows if parsed.lines.may_index_arrays else ():
        integer, node = templates[row].integer, templates[row].node
        if integer is None or not isinstance(node, (n.Constant, n.Deref)):
            continue
        keys = (integer, getattr(node.dest, "bit_size", 0)), (integer, 0)
        if isinstance(node, n.Constant):
            for key in keys:
                constants.setdefault(key, []).append(row)
        elif integer_rows := constants.get(keys[1]):
            nearest = (each for key in keys for each in constants.get(key, [])[:-_MOST_INDEX_CANDIDATES:-1])
            in_reach = (each for each in nearest if not parsed.has_sound_cfg or parsed.dominates(each, row))
            found[row] = next(in_reach, integer_rows[0])
    return found


@lru_cache(maxsize=8)
def decoded_templates(opinfo: OpInfo) -> Mapping[LineTemplate, Decoded | None]:
    """None for a template that leaves open what its instruction is, or where a line's names go."""

    def decoded(template: LineTemplate) -> Decoded | None:
        node = template.node
        if not isinstance(node, n.Instruction) or isinstance(node, n.ParallelCopy):
            return None
        first = int(node.dest is not None)
        in_order = tuple(range(first, first + len(node.sources)))
        if template.defines_first_name != first or template.numbered_uses != in_order:
            return None
        if template.uses[: len(in_order)] != in_order:
            return None
        try:
            return decode(node, opinfo, {})
        except KeyError:
            return None

    return Memo(decoded, 40_000)


class FunctionReader:
    def __init__(self, function: Function, errors: Mapping[int, str]) -> None:
        self._function = function
        self._errors = errors
        self._parsed = function.parsed
        self._lines = function.parsed.lines
        self._opinfo = function.shader.opinfo
        self._defs: dict[str, Def] = Memo(self._not_yet_defined)
        self._blocks = Memo(self._new_block)
        self._decoded = decoded_templates(self._opinfo)
        self._row = -1  # of the instruction that is being made

    def read_all(self) -> None:
        function, templates = self._function, self._lines.templates
        function.blocks = blocks = list(map(self._blocks.__getitem__, range(len(self._parsed.blocks))))
        lists: list[tuple[If | Loop | None, list[CfNode]]] = [(None, function.body)]
        self._read(range(function.rows.start, blocks[0].rows.start), blocks[0])
        for block, edges in zip(blocks, self._parsed.blocks, strict=True):
            block.predecessors = [blocks[each] for each in edges.preds]
            block.successors = [blocks[each] for each in edges.succs]
            if block is not blocks[-1]:
                block.parent = lists[-1][0]
                lists[-1][1].append(block)
            for row in self._read(block.rows, block):
                _follow_brace(lists, function.by_row.get(row) or templates[row].node, row)
        function.defs = dict(self._defs)

    def read_rows(self, rows: Iterable[int]) -> None:
        """Only these instructions, in blocks without edges."""
        for row in sorted(rows):
            self._read([row], self._blocks[self._parsed.block_number(row)])
        self._function.blocks = [self._blocks[number] for number in sorted(self._blocks)]
        self._function.defs = dict(self._defs)

    def _read(self, rows: Iterable[int], block: Block) -> list[int]:
        """Adds the rows' instructions to the block, and gives the rows that open or close a construct."""
        lines, by_row, braces = self._lines, self._function.by_row, []
        templates, names, starts = lines.templates, lines.names, lines.starts
        decoded_of, errors, is_complete = self._decoded, self._errors, self._function.is_complete
        for row in rows:
            self._row, template = row, templates[row]
            node: Any = template.node
            if (decoded := decoded_of[template]) and row not in errors:
                at, dest = starts[row], None
                if template.defines_first_name:
                    dest = self._define(names[at], node.dest)
                    at += 1
                instr = decoded.make(self, dest, self._srcs(decoded.sources, names, at))
            elif template.is_instruction or (isinstance(node, n.Broken) and lines.uses(row)):
                instr = self._instr_of_line(row)
            elif isinstance(node, n.RegisterDecl):
                instr = ir.DeclReg(self._register(node.name), [])
            else:
                if isinstance(node, n.If):
                    by_row[row] = If(self._srcs(node.sources, lines.uses(row))[0], block, row)
                if isinstance(node, (n.If, n.Brace)):
                    braces.append(row)
                elif isinstance(node, n.Variable):
                    self._function.locals[node.name] = declared_variable(node, row, "function_temp")
                continue
            by_row[row], instr.row = instr, row
            block.insert(instr)
            if not is_complete and isinstance(instr, ir.Alu):
                _infer_num_components(instr, node)
        return braces

    # ---- Instructions

    def _instr_of_line(self, row: int) -> ir.Instr:
        """For a line with an error or a register, and any other that its template does not settle."""
        template, names = self._lines.templates[row], self._lines.uses(row)
        node = template.node if isinstance(template.node, n.Broken) else self._lines[row].node
        name, written = self._lines.defines[row], getattr(node, "dest", None)
        dest = None
        if isinstance(written, n.Register):
            register = self._register(written.name)
            dest = Def(register.name, register.bit_size, len(written.mask or ()) or register.num_components)
        elif name and template.is_instruction:
            dest = self._define(name, written)
        if row in self._errors or not isinstance(node, n.Instruction):
            instr = self._invalid(dest, names, row)
        elif isinstance(node, n.ParallelCopy):
            instr = ir.ParallelCopy([self._copy(*each) for each in node.copies])
        else:
            sources, make, _ = decode(node, self._opinfo, self._defs)
            instr = make(self, dest, self._srcs(sources, names))
        if isinstance(written, n.Register):
            instr.write_to(RegisterWrite(register, written.mask, self._element(written.element)))
        return instr

    def callee(self, node: n.Call) -> str:
        return node.callee_among(self._function.shader.parsed.declarations)

    def variable(self, node: n.Deref) -> Variable:
        declared = self._function.locals.get(node.name) or self._function.shader.variables.get(node.name)
        return declared or Variable(node.name, node.modes[0], node.type)

    def constant_index(self, index: int, dest: Def) -> Def:
        """If the text shows no such constant, it is one that stands in no block."""
        if (at := self._constant_index_rows.get(self._row)) is not None and (name := self._lines.defines[at]):
            return self._defs[name]
        bit_size = dest.bit_size if 8 <= dest.bit_size <= 64 else 32
        return ir.LoadConst(Def("", bit_size, 1), (index % (1 << bit_size),)).dest

    @lazy
    def _constant_index_rows(self) -> dict[int, int]:
        return constant_index_rows(self._parsed)

    def _copy(self, to: n.Dest | n.Handle, origin: n.Source | n.Handle) -> ir.Copy:
        source = origin.source if isinstance(origin, n.Handle) else origin
        (src,) = self._srcs([source], [source.name])
        if isinstance(to, n.Handle):
            return ir.Copy(Src(self._defs[to.source.name]), src, origin is not source)
        dest = self._define(to.name, to) if isinstance(to, n.Def) else None
        return ir.Copy(dest or self._defs[to.name], src, origin is not source)

    def _invalid(self, dest: Def | None, names: Iterable[str], row: int) -> ir.Instr:
        self._function.has_invalid = True
        srcs = [Src(self._defs[name]) for name in names if name[0] != "&"]
        return ir.Invalid(dest, "", srcs, self._errors.get(row, "this line cannot be read"))

    # ---- Operands

    def _define(self, name: str, node: n.Def | None) -> Def:
        dest = self._defs.get(name)  # a phi may have used it already
        if dest is None or dest.parent:
            dest = self._defs[name] = Def(name)
        if node:
            dest.bit_size, dest.num_components = node.bit_size, node.num_components
            dest.divergent, dest.debug_name = _DIVERGENT[node.divergence], node.debug_name
        return dest

    def _register(self, name: str) -> Register:
        register = self._defs[name]
        assert isinstance(register, Register)
        return register

    def _not_yet_defined(self, name: str) -> Def:
        """Its sizes are filled in if the text has them."""
        value = Register(name) if name[0] == "r" else Def(name)
        if info := self._function.shader.parsed.def_info(self._parsed, name):
            value.bit_size, value.num_components = info.bit_size, info.num_components
            if isinstance(value, Register):
                value.num_array_elems = info.values[0]
        return value

    def _srcs(self, sources: Iterable[n.Source], names: Sequence[str], at: int = 0) -> list[Src]:
        """Their names begin at `at`."""
        defs, srcs = self._defs, []
        for _, swizzle, negate, absolute, element, inline in sources:
            srcs.append(
                Src(defs[names[at]], swizzle, negate, absolute, element and self._element(element), inline)
            )
            at += 1
        return srcs

    def _element(self, node: n.Element | None) -> Element | None:
        return node and Element(node.offset, Src(self._defs[node.indirect]) if node.indirect else None)

    # ---- Blocks

    def _new_block(self, number: int) -> Block:
        starts = self._parsed.block_starts
        name = self._parsed.cfg.block_names[number]
        return Block(self._function, number, name, range(starts[number], starts[number + 1]))

    def block_named(self, name: str) -> Block:
        number = self._parsed.cfg.index_of.get(name)
        return Block(self._function, -1, name, range(0)) if number is None else self._blocks[number]


def _infer_num_components(alu: ir.Alu, node: n.Alu) -> None:
    """A def that is out of sight is as wide as an instruction that reads all of it."""
    for src, source in zip(alu.srcs, node.sources, strict=True):
        if source.swizzle is None and "pair" not in alu.flags:
            src.ssa.num_components = src.ssa.num_components or src.num_components


def _follow_brace(lists: list[tuple[If | Loop | None, list[CfNode]]], line: object, row: int) -> None:
    """`lists` holds the open constructs, each with the list that is being filled. A stray one is ignored."""
    construct, nodes = lists[-1]
    kind = line.kind if isinstance(line, n.Brace) else None
    if isinstance(line, If):
        nodes.append(line)
        lists.append((line, line.then_list))
    elif kind == "loop":
        nodes.append(loop := Loop(construct, row))
        lists.append((loop, loop.body))
    elif kind == "else" and isinstance(construct, If):
        lists[-1] = construct, construct.else_list
    elif kind == "continue" and isinstance(construct, Loop):
        lists[-1] = construct, construct.continue_list
    elif kind == "close" and construct:
        lists.pop()
