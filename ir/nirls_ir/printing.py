"""Writes instructions as the dump around them is written."""

from collections.abc import Iterator
from functools import cached_property

from nirls_ir.constants import as_signed, float_text, padded_hex
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Token
from nirls_ir.syntax.spelling import Splice, spliced, swizzle_text, with_role
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_PRESERVED = ("sz", "inf", "nan")


def indentation(line: Line) -> str:
    return line.text[: len(line.text) - len(line.text.lstrip())]


def controls_text(controls: tuple[str, ...]) -> str:
    preserved = ",".join(each for each in controls if each in _PRESERVED)
    words = [each for each in controls if each not in _PRESERVED] + [f"preserve:{preserved}"] * bool(
        preserved
    )
    return f"// {', '.join(words)}" if words else ""


class Printer:
    """For one function. A source shows the inline constant that it is given, and its value's debug name."""

    def __init__(self, shader: ParsedShader, function: ParsedFunction) -> None:
        self._shader = shader
        self._function = function
        self._is_old = shader.is_old_dialect
        self._new_widths: dict[str, int] = {}

    # ---- Whole lines

    def new_line(self, node: n.Alu | n.Constant, beside: int, base: str = "uint") -> str:
        """Indented as the row `beside` it. `base` is the type in which a constant is used."""
        assert isinstance(node.dest, n.Def)
        self._new_widths[node.dest.name] = node.dest.num_components
        head = f"{self._indent(beside)}{self._value(node.dest, self._value_width)} = "
        if isinstance(node, n.Constant):
            return head + self._constant(node, base)
        return f"{head}{self._operation(node)} {controls_text(node.controls)}".rstrip()

    def rewritten(self, row: int, node: n.Instruction | n.If) -> str:
        """The row with only those parts changed in which `node` differs, so comments and spacing stay."""
        line = self._shader.lines[row]
        old, tokens = line.node, line.tokens
        assert isinstance(old, type(node))
        splices = list(self._resized_values(line, tokens, _dests(old), _dests(node)))
        first = {token.role: token for token in reversed(tokens)}
        ends = self._source_spans(tokens, old.sources)
        if isinstance(old, n.Alu) and isinstance(node, n.Alu) and old[1:] != node[1:]:
            end = ends[-1][1]
            splices.append((first["opcode"].start, end, self._operation(node)))
            if old.controls != node.controls:
                splices.append((end, first["controls"].end, f" {controls_text(node.controls)}".rstrip()))
        elif isinstance(node, n.Constant):
            last = [token for token in tokens if token.role in ("channel", "readings")][-1]
            end = line.text.index(")", last.end - (last.role == "readings")) + 1
            splices.append((first["load_const"].start, end, self._constant(node, "int")))
        else:
            changes = zip(ends, old.sources, node.sources, strict=True)
            splices += [(*span, self._source(new)) for span, was, new in changes if was != new]
        return spliced(line.text, splices)

    def opened_block(self, row: int) -> tuple[str, list[str]]:
        """A label to put instructions under, and what must follow them: an empty block takes one line."""
        line = self._shader.lines[row]
        node = line.template.node
        if not (isinstance(node, n.Label) and node.edges and node.edges.succs is not None):
            return line.text, []
        start = line.text.rindex("succs")
        comment = f"{indentation(line)}{' ' * self._no_dest_padding}// {line.text[start:].rstrip()}"
        return line.text[:start].rstrip(" ,"), [comment]

    # ---- How the dump is written

    @cached_property
    def prints_inline_constants(self) -> bool:
        """As the new dialect does, unless it was told not to."""
        for line in map(self._shader.lines.__getitem__, self._function.rows):
            if isinstance(node := line.template.node, (n.Alu, n.Intrinsic)):
                for name, source in zip(line.uses, node.sources, strict=False):
                    if (def_info := self._function.def_info(name)) and def_info.kind == "constant":
                        return source.inline is not None
        return not self._is_old

    @cached_property
    def _predates_mesa_22(self) -> bool:
        """Until then sizes had no padding, and a constant's reading was a comment."""
        for line in map(self._shader.lines.__getitem__, self._function.rows):
            node = line.template.node
            if isinstance(node, n.Constant) and any(node.readings):
                return bool(with_role(line.tokens, "old_reading"))
            if isinstance(node, n.Intrinsic) and (node.positional or node.indices):
                return bool(node.positional)
            if line.def_info and line.def_info.bit_size == 1 and line.template.in_body:
                return "  " not in line.text.strip().partition("=")[0]
        return False

    @cached_property
    def _value_width(self) -> int:
        """The columns from the indentation to the end of a defined name; 0 if the text is not aligned."""
        for line in map(self._shader.lines.__getitem__, self._function.rows):
            if isinstance(getattr(line.template.node, "dest", None), n.Def):
                written = line.text[: line.span("value").end].lstrip()
                if "  " in written or "x16 " in written:
                    return len(written)
        return 0

    @property
    def _no_dest_padding(self) -> int:
        return self._value_width + len(" = ") if self._value_width and not self._is_old else 0

    def _indent(self, row: int) -> str:
        line = self._shader.lines[row]
        indent, node = indentation(line), line.template.node
        if isinstance(node, n.Label) or getattr(node, "dest", None):
            return indent
        return indent.removesuffix(" " * self._no_dest_padding)

    # ---- Parts of a line

    def _value(self, value: n.Def, width: int) -> str:
        divergence = f"{value.divergence} " if value.divergence else ""
        if self._is_old:
            padding = 1 if self._predates_mesa_22 else 2
            return f"vec{value.num_components} {value.bit_size:{padding}} {divergence}{value.name}"
        size = (
            f"{divergence}{value.bit_size}x{value.num_components} "
            if value.num_components > 1
            else f"{divergence}{value.bit_size} "
        )
        return size + value.name.rjust(width - len(size))

    def _resized_values(
        self, line: Line, tokens: list[Token], old: list[object], new: list[object]
    ) -> Iterator[Splice]:
        for (_, start, end), was, value in zip(with_role(tokens, "dest"), old, new, strict=False):
            if isinstance(value, n.Def) and value != was:
                end = line.text.index(value.name, start) + len(value.name)
                if self._is_old:  # a comment may stand before the name
                    at = line.text.index(" ", start)
                    size = line.text[at:end].split(maxsplit=1)[0]
                    yield at, line.text.index(size, at) + len(size), f" {value.bit_size}"
                else:
                    yield start, end, self._value(value, end - start if self._value_width else 0)

    def _operation(self, node: n.Alu) -> str:
        mask = getattr(node.dest, "mask", None) or ()
        # Under such a mask, a source without a swizzle would be read at the mask's channels.
        spell_out = mask != tuple(range(len(mask))) and not node.op.startswith("vec")
        sources = ", ".join(self._source(source, len(mask) if spell_out else 0) for source in node.sources)
        return f"{node.op}{'!' * node.exact}{''.join(f'.{flag}' for flag in node.flags)} {sources}"

    def _source(self, source: n.Source, spelt_channels: int = 0) -> str:
        def_info = self._shader.def_info(self._function, source.name)
        num_components = def_info.num_components if def_info else self._new_widths.get(source.name, 0)
        text = source.name + self._debug_suffix(source.name)
        if source.element:
            offset, indirect = source.element
            text += f"[{offset} + {indirect}]" if indirect else f"[{offset}]"
        if source.inline:
            text += f" ({', '.join(source.inline)})"
        if spelt_channels or (source.swizzle and source.swizzle != tuple(range(num_components))):
            text += swizzle_text(source.swizzle or tuple(range(spelt_channels)), num_components)
        return "-" * source.negate + (f"abs({text})" if source.absolute else text)

    def _debug_suffix(self, name: str) -> str:
        row = self._function.definitions.get(name)
        dest = None if row is None else getattr(self._shader.lines[row].template.node, "dest", None)
        return f".{dest.debug_name}" if isinstance(dest, n.Def) and dest.debug_name else ""

    def _source_spans(self, tokens: list[Token], sources: tuple[n.Source, ...]) -> list[tuple[int, int]]:
        """The grammar reads past a debug name, so one at the end of a source is not in its token."""
        spans = []
        for (_, start, end), source in zip(with_role(tokens, "source"), sources, strict=False):
            spans.append((start, max(end, start + len(source.name + self._debug_suffix(source.name)))))
        return spans

    def _constant(self, node: n.Constant, base: str) -> str:
        bit_size, values = node.dest.bit_size, node.values
        columns = [[padded_hex(value, bit_size) for value in values]]
        if bit_size > 8 and (self._is_old or base == "float"):
            columns.append([float_text(value, bit_size) for value in values])
        elif bit_size > 1 and not self._is_old:
            if any(as_signed(value, bit_size) < 0 for value in values):
                columns.append([f"{as_signed(value, bit_size):+d}" for value in values])
            if max(values) >= 10:
                columns.append(list(map(str, values)))
        if columns[1:] and self._is_old and self._predates_mesa_22:
            columns = [[f"{word} /* {reading} */" for word, reading in zip(*columns, strict=True)]]
        return f"load_const ({(') = (' if values[1:] else ' = ').join(map(', '.join, columns))})"


def _dests(node: n.Node) -> list[object]:
    if isinstance(node, n.ParallelCopy):
        return [dest for dest, _ in node.copies if not isinstance(dest, n.Handle)]
    return [getattr(node, "dest", None)]
