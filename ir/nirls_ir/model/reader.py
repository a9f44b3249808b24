"""Builds the IR from parsed text. It never fails: what it cannot read is an `Unknown` instruction."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Any, cast

from nirls_ir.memo import Memo, lazy
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block, CfNode, If, Loop
from nirls_ir.model.defs import Def, Element, Register, RegisterWrite, Src, identity_swizzle
from nirls_ir.model.shader import Function, Shader
from nirls_ir.model.variables import Variable, declared_variable
from nirls_ir.opinfo import signatures
from nirls_ir.opinfo.indices import Indices, decode_index, decode_indices
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.opinfo.signatures import AluType, Opcode
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.templates import LineTemplate
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_DIVERGENT = {"div": True, "con": False, "": None}
_MOST_INDEX_CANDIDATES = 50

_as_set = cache(frozenset[str])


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
    for row in parsed.rows if parsed.lines.may_have("*") else ():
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


@lru_cache(maxsize=20_000)
def _resolved(node: n.Intrinsic, opinfo: OpInfo) -> tuple[signatures.Intrinsic | None, Indices]:
    info = node.signature(opinfo)
    return info, node.decoded(info)


class FunctionReader:
    def __init__(self, function: Function, errors: Mapping[int, str]) -> None:
        self._function = function
        self._errors = errors
        self._parsed = function.parsed
        self._lines = function.parsed.lines
        self._opinfo = function.shader.opinfo
        self._defs: dict[str, Def] = Memo(self._not_yet_defined)
        self._blocks = Memo(self._new_block)
        self._first_alu: dict[LineTemplate, ir.Alu] = {}
        self._infers_num_components = not function.is_complete  # of the defs that are out of sight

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
        for row in rows:
            template = lines.templates[row]
            node = template.node
            if template.is_instruction or isinstance(node, n.RegisterDecl):
                alike = self._first_alu.get(template)
                instr = self._alu_like(alike, row) if alike and row not in self._errors else self._instr(row)
                by_row[row], instr.row = instr, row
                block.insert(instr)
            elif isinstance(node, n.If):
                by_row[row] = If(self._srcs(node.sources, lines.uses(row))[0], block, row)
                braces.append(row)
            elif isinstance(node, n.Brace):
                braces.append(row)
            elif isinstance(node, n.Variable):
                self._function.locals[node.name] = declared_variable(node, row, "function_temp")
            elif isinstance(node, n.Broken) and (names := lines.uses(row)):
                by_row[row] = instr = self._invalid(None, names, row)
                instr.row = row
                block.insert(instr)
        return braces

    # ---- Instructions

    def _instr(self, row: int) -> ir.Instr:
        template = self._lines.templates[row]
        node = template.node
        # Only for a register's subscript or a copy does the template not say where the names go.
        is_variable = isinstance(node, n.Deref) and node.kind == "var" and len(template.fixed_uses) == 1
        has_subscript = template.fixed_uses and template.name_count and not is_variable
        if has_subscript or isinstance(node, n.ParallelCopy):
            node = self._lines[row].node
        names, written = self._lines.uses(row), getattr(node, "dest", None)
        if isinstance(node, n.RegisterDecl):
            return ir.DeclReg(self._declared_register(node), [])
        if not isinstance(written, n.Register):
            instr = self._with_dest(node, self._define(self._lines.defines[row], written), names, row)
            if isinstance(instr, ir.Alu) and self._is_settled_by_its_line(instr, template):
                self._first_alu[template] = instr
            return instr
        register = self._defs[written.name]
        assert isinstance(register, Register)
        dest = Def(register.name, register.bit_size, len(written.mask or ()) or register.num_components)
        instr = self._with_dest(node, dest, names, row)
        instr.write_to(RegisterWrite(register, written.mask, self._element(written.element)))
        return instr

    def _with_dest(self, node: n.Node, dest: Any, names: tuple[str, ...], row: int) -> ir.Instr:
        """The kind of node says whether there is a `dest`."""
        if row in self._errors or not isinstance(node, n.Instruction):
            return self._invalid(dest, names, row)
        if isinstance(node, n.ParallelCopy):
            return ir.ParallelCopy([self._copy(*each) for each in node.copies])
        srcs = self._srcs(node.sources, names)
        match node:
            case n.Alu():
                return self._alu(node, dest, srcs)
            case n.Constant():
                return ir.LoadConst(dest, node.values)
            case n.Intrinsic():
                info, indices = _resolved(node, self._opinfo)
                return ir.Intrinsic(dest, node.op, info, srcs, indices, node.indices, node.positional)
            case n.Deref():
                return self._deref(node, dest, srcs, row)
            case n.Phi():
                return ir.Phi(dest, srcs, tuple(map(self._block_named, node.blocks)))
            case n.Texture():
                decoded = decode_index("dest_type", node.type or "")
                dest_type = decoded if isinstance(decoded, AluType) else None
                return ir.Tex(dest, node.op, srcs, node.roles, dest_type, node.fields)
            case n.Jump():
                return ir.Jump(node.op, srcs, list(map(self._block_named, node.targets)))
            case n.Call():
                return ir.Call(node.op, self._callee(node), srcs, node.indirect)
        return ir.Undef(dest, [])

    def _alu(self, node: n.Alu, dest: Def, srcs: list[Src]) -> ir.Instr:
        info = self._opinfo.opcode_for(node.op, len(srcs))
        if info and isinstance(node.dest, n.Register):  # a mask picks from a result of fixed size
            dest.num_components = info.output_size or dest.num_components or srcs[0].num_components or 1
        flags = node.flags
        if node.op in VIVANTE_PAIRS and dest.num_components == 2 and srcs[0].num_components == 1:
            flags = (*flags, "pair")  # the old dialect prints one channel for both
            for src in srcs:
                src.swizzle = src.channels[:1] * 2 or (0, 0)
        if info and self._spell_out_swizzles(info, dest.num_components, srcs):
            controls = (*node.controls, "exact") if node.exact else node.controls
            return ir.Alu(dest, node.op, info, srcs, _as_set(flags), _as_set(controls))
        is_known = self._opinfo.opcode(node.op)
        reason = f"the sources do not fit `{node.op}`" if is_known else f"no op-info table has `{node.op}`"
        return ir.Unknown(dest, node.op, srcs, reason)

    def _is_settled_by_its_line(self, alu: ir.Alu, template: LineTemplate) -> bool:
        """Whether every line of its template gives the same instruction, but for the values."""
        is_pair = alu.op in VIVANTE_PAIRS and alu.dest.num_components == 2
        has_only_operands = template.name_count == 1 + len(template.numbered_uses) == 1 + len(template.uses)
        return has_only_operands and not (is_pair or self._infers_num_components)

    def _alu_like(self, alike: ir.Alu, row: int) -> ir.Instr:
        """Most lines of a large shader take this short way."""
        lines, defs = self._lines, self._defs
        template, start = lines.templates[row], lines.starts[row]
        dest = self._define(lines.defines[row], template.node.dest)  # type: ignore[union-attr,arg-type]
        assert dest
        srcs = []
        for at, src in enumerate(alike.srcs, start + 1):
            srcs.append(Src(defs[lines.names[at]], src.swizzle, src.negate, src.absolute, None, src.inline))
        return ir.Alu(dest, alike.op, alike.info, srcs, alike.flags, alike.fp_math_ctrl)

    def _spell_out_swizzles(self, info: Opcode, num_components: int, srcs: list[Src]) -> bool:
        """False if one has the wrong length."""
        for src, size in zip(srcs, info.input_sizes, strict=True):
            count = size or num_components
            if src.swizzle is None and 0 < count <= 16:
                src.swizzle = identity_swizzle(count)
                if self._infers_num_components and not src.ssa.num_components:
                    src.ssa.num_components = count
            elif len(src.swizzle or ()) != count:
                return False
        return True

    def _deref(self, node: n.Deref, dest: Def, srcs: list[Src], row: int) -> ir.Deref:
        if node.subscript is not None:
            srcs.append(Src(self._constant_index(node.subscript, dest.bit_size, row)))
        deref = ir.Deref(dest, cast(ir.DerefType, node.kind), srcs, node.modes, node.type)
        deref.precision, deref.in_bounds = node.precision, node.in_bounds
        if node.kind == "var":
            deref.var = self._variable(node)
        elif node.kind == "struct":
            deref.member = node.name
        elif node.indices:
            deref.printed_indices, deref.indices = node.indices, decode_indices(node.indices)
        return deref

    def _callee(self, node: n.Call) -> str:
        return node.callee_among(self._function.shader.parsed.declarations)

    def _variable(self, node: n.Deref) -> Variable:
        declared = self._function.locals.get(node.name) or self._function.shader.variables.get(node.name)
        return declared or Variable(node.name, node.modes[0], node.type)

    def _constant_index(self, index: int, bit_size: int, row: int) -> Def:
        """If the text shows no such constant, it is one that stands in no block."""
        if (at := self._constant_index_rows.get(row)) is not None and (name := self._lines.defines[at]):
            return self._defs[name]
        bit_size = bit_size if 8 <= bit_size <= 64 else 32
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

    def _define(self, name: str | None, node: n.Def | None) -> Def | None:
        if name is None:
            return None
        dest = self._defs.get(name)  # a phi may have used it already
        if dest is None or dest.parent:
            dest = self._defs[name] = Def(name)
        if node:
            dest.bit_size, dest.num_components = node.bit_size, node.num_components
            dest.divergent, dest.debug_name = _DIVERGENT[node.divergence], node.debug_name
        return dest

    def _declared_register(self, node: n.RegisterDecl) -> Register:
        register = self._defs[node.name]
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

    def _srcs(self, sources: Iterable[n.Source], names: Iterable[str]) -> list[Src]:
        defs = self._defs
        return [
            Src(defs[name], swizzle, negate, absolute, element and self._element(element), inline)
            for (_, swizzle, negate, absolute, element, inline), name in zip(sources, names, strict=False)
        ]

    def _element(self, node: n.Element | None) -> Element | None:
        return node and Element(node.offset, Src(self._defs[node.indirect]) if node.indirect else None)

    # ---- Blocks

    def _new_block(self, number: int) -> Block:
        starts = self._parsed.block_starts
        name = self._parsed.cfg.blocks[number].name
        return Block(self._function, number, name, range(starts[number], starts[number + 1]))

    def _block_named(self, name: str) -> Block:
        number = self._parsed.cfg.index_of.get(name)
        return Block(self._function, -1, name, range(0)) if number is None else self._blocks[number]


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
