"""Gives every 1-bit value a size that hardware has. True is all ones, so sizes convert by sign extension."""

import re
from collections.abc import Iterator

from nirls_ir.constants import inline_text
from nirls_ir.diagnostics import Edit
from nirls_ir.memo import Memo
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, read_line
from nirls_ir.syntax.spelling import spliced, with_role
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes import opcodes
from nirls_passes.builder import Builder
from nirls_passes.lowering import Lowering
from nirls_passes.lowerings.boolean_sizes import (
    FULL_SIZE,
    SourceSizes,
    connected_rows,
    is_boolean,
    sized_comparison,
)
from nirls_passes.operation import Operation
from nirls_passes.targets import Target

_TRUE = (1 << FULL_SIZE) - 1
_SIZES = (8, 16, 32, 64)

# What does to booleans of all ones what each opcode does to single bits.
_SAME_AT_ANY_SIZE = (
    "inot",
    "iand",
    "ior",
    "ixor",
    "imin",
    "imax",
    "umin",
    "umax",
    *opcodes.MOVES,
    *opcodes.VECTORS,
)
_LOGIC = {op: op for op in _SAME_AT_ANY_SIZE}
_LOGIC |= {"iadd": "ixor", "isub": "ixor", "imul": "iand", "ineg": "mov", "iabs": "mov"}
_CONVERSIONS = {
    f"{source}2{result}{bit_size}": (
        f"{'b' if source == 'u' else source}2{'i' if result == 'u' else result}{bit_size}"
    )
    for source, result in ("bb", "bf", "bi", "if", "ii", "uf", "uu")
    for bit_size in _SIZES
}
_TO_ONE_BIT = ("b2b1", "b2i1", "i2i1", "u2u1")

# These only test a boolean. Every other intrinsic may store it or hand it on, and gets the full size.
_TESTS = ("discard_if", "demote_if", "terminate_if")
_BOOL1, _BOOL32 = 7, 38  # as `nir_alu_type` numbers them


class Booleans(Lowering):
    def __init__(self, shader: ParsedShader, opinfo: OpInfo, target: Target, flagged: list[int]) -> None:
        super().__init__(shader, opinfo, target, flagged)
        self.rows = connected_rows(shader, flagged)
        self._follows_sources = target.booleans == "source-size"
        self._sizes: Memo[ParsedFunction, SourceSizes] = Memo(
            lambda each: SourceSizes(shader, each, opinfo), 1
        )

    def declarations(self) -> Iterator[Edit]:
        for row in self.rows.intersection(self.shader.outer_rows):
            yield Edit(row, (_widened_declaration(self.shader.lines[row]),))

    def rewrite(self, b: Builder) -> None:
        line = self.shader.lines[b.row]
        node = line.node
        if isinstance(node, n.RegisterDecl):
            b.replace_code(_widened_declaration(line))
        elif isinstance(node, n.Alu):
            self._alu(b, b.operation())
        elif isinstance(node, n.Phi):
            self._phi(b, node)
        elif isinstance(node, n.Constant):
            values = tuple(_TRUE * value for value in node.values)
            b.replace(node._replace(dest=node.dest._replace(bit_size=FULL_SIZE), values=values))
        elif isinstance(node, (n.Instruction, n.If)):
            self._opaque(b, node)

    # ---- Sizes and conversions

    def _size(self, b: Builder, name: str) -> int:
        """That a boolean has after the pass."""
        def_info = b.def_info(name)
        if def_info and def_info.bit_size > 1:
            return def_info.bit_size
        try:
            return self._sizes[b.function][name] if self._follows_sources else FULL_SIZE
        except KeyError as missing:
            raise b.refusal(
                f"the size of {name} hangs on {missing.args[0]}, which this text does not define"
            ) from None

    def _dest(self, b: Builder, dest: n.Dest) -> n.Dest:
        is_one_bit = isinstance(dest, n.Def) and dest.bit_size == 1
        return (
            dest._replace(bit_size=self._size(b, dest.name))
            if isinstance(dest, n.Def) and is_one_bit
            else dest
        )

    def _at_size(self, b: Builder, source: n.Source, bit_size: int, num_components: int) -> n.Source:
        """A conversion takes over the swizzle."""
        source = _refreshed(b, source)
        return (
            source
            if self._size(b, source.name) == bit_size
            else b.alu(f"i2i{bit_size}", bit_size, num_components, source)
        )

    # ---- Each kind of instruction

    def _alu(self, b: Builder, operation: Operation) -> None:
        node, op = operation.node, operation.op
        dest = self._dest(b, node.dest)
        bit_size = (
            dest.bit_size
            if isinstance(dest, n.Def)
            else FULL_SIZE
            if operation.bit_size == 1
            else operation.bit_size
        )
        sources = [
            _refreshed(b, each, kind.base)
            for each, kind in zip(node.sources, operation.opcode.input_types, strict=True)
        ]
        meeting, common = range(0), bit_size  # the sources that must have one size, and that size
        if op.endswith("csel") and operation.opcode.input_types[0].base == "bool":
            op = f"b{self._size(b, sources[0].name)}csel" if op == "bcsel" else op
            meeting = range(1, 3 if operation.bit_size == 1 else 1)
        elif op in _TO_ONE_BIT and (op[0] == "b" or is_boolean(b.def_info(sources[0].name))):
            op = "mov" if self._size(b, sources[0].name) == bit_size else f"i2i{bit_size}"
        elif op == "b2b32":
            op = "i2i32" if self._follows_sources else "mov"
        elif op in _CONVERSIONS:
            op = _CONVERSIONS[op]
        elif op in _LOGIC:
            op, meeting = _LOGIC[op], range(len(sources))
        elif operation.opcode.output_type.base == "bool":
            op = sized_comparison(op, bit_size) if operation.bit_size == 1 else op
            unsized = sum(not kind.bit_size for kind in operation.opcode.input_types)
            if any(is_boolean(b.def_info(source.name)) for source in sources):
                meeting, common = range(unsized), self._size(b, sources[0].name)
        else:
            raise b.refusal(f"`{op}` on 1-bit values has no counterpart on wider booleans")
        for nth in meeting:
            sources[nth] = self._at_size(b, sources[nth], common, len(operation.channels(nth)))
        flags = node.flags if op == node.op else tuple(flag for flag in node.flags if flag == "sat")
        b.finish(op, *sources, like=node._replace(flags=flags), dest=dest)

    def _phi(self, b: Builder, node: n.Phi) -> None:
        bit_size, def_info = self._size(b, node.dest.name), b.def_info(node.dest.name)
        sources = [_refreshed(b, source) for source in node.sources]
        for nth, (label, source) in enumerate(zip(node.blocks, sources, strict=True)):
            if def_info and self._size(b, source.name) != bit_size:
                sources[nth] = b.alu_at_end_of(
                    label, f"i2i{bit_size}", bit_size, def_info.num_components, source
                )
        b.replace(node._replace(dest=self._dest(b, node.dest), sources=tuple(sources)))

    def _opaque(self, b: Builder, node: n.Instruction | n.If) -> None:
        """The pass cannot see inside it, so what goes in and comes out has the full size."""
        only_tests = isinstance(node, (n.If, n.Jump)) or getattr(node, "op", "") in _TESTS
        if isinstance(node, n.Intrinsic) and (reduction := node.named("reduction_op")) in ("iadd", "imul"):
            raise b.refusal(f"`{reduction}` across invocations does not keep a wider boolean all ones")
        changes: dict[str, object] = {}
        if node.sources:
            changes["sources"] = tuple(
                self._at_size(b, source, FULL_SIZE, def_info.num_components)
                if (def_info := b.def_info(source.name)) and def_info.bit_size == 1 and not only_tests
                else _refreshed(b, source)
                for source in node.sources
            )
        if dest := getattr(node, "dest", None):
            changes["dest"] = self._dest(b, dest)
        if isinstance(node, n.ParallelCopy):
            changes["copies"] = tuple(
                (to if isinstance(to, n.Handle) else self._dest(b, to), origin) for to, origin in node.copies
            )
        code = b.code_of(node._replace(**changes))  # type: ignore[arg-type]
        b.replace_code(_with_wide_types(read_line(code), b.opinfo))


def _refreshed(b: Builder, source: n.Source, base: str = "uint") -> n.Source:
    """A use of a boolean once it is wider. On one bit, a modifier changed nothing; now it would."""
    def_info = b.def_info(source.name)
    if def_info is None or def_info.bit_size != 1:
        return source
    inline = tuple(inline_text(_TRUE * value, FULL_SIZE, base) for value in def_info.values)
    is_shown = source.inline and def_info.kind == "constant"
    return source._replace(negate=False, absolute=False, inline=inline if is_shown else None)


def _widened_declaration(line: Line) -> str:
    """Of an old register or of a function's parameters."""
    role = "size" if isinstance(line.node, n.FunctionDecl) else "number"
    sizes = with_role(line.tokens, role)[: None if role == "size" else 1]
    ones = [start for _, start, end in sizes if line.text[start:end].partition("x")[0] == "1"]
    return spliced(line.text, [(start, start + 1, str(FULL_SIZE)) for start in ones])


def _with_wide_types(line: Line, opinfo: OpInfo) -> str:
    """With the indices and the result type that name a boolean's size brought up to date."""
    node, splices = line.node, []
    for role, start, end in line.tokens:
        if role in ("index", "index_comment", "result_type"):
            text = re.sub(rf"\bbool1( /\*){_BOOL1}(?=\*/)", rf"bool1\g<1>{_BOOL32}", line.text[start:end])
            text = re.sub(r"\b(bool|bit_size=)1\b", rf"\g<1>{FULL_SIZE}", text)
            splices.append((start, end, text))
    if isinstance(node, n.Intrinsic) and node.positional:
        signatures = (
            each for each in opinfo.intrinsics(node.op) if len(each.indices) == len(node.positional)
        )
        names = next((each.indices for each in reversed(list(signatures))), ())
        for at, name in enumerate(names):
            if name.endswith("type") and node.positional[at] == _BOOL1:
                start, end, text = splices[at]
                splices[at] = start, end, text.replace(str(_BOOL1), str(_BOOL32))
    return spliced(line.text, splices)
