"""How a function's text is written, so that new lines can match it."""

from collections.abc import Iterator

from nirls_ir.memo import lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


class Style:
    def __init__(self, shader: ParsedShader, function: ParsedFunction) -> None:
        self._shader = shader
        self._function = function
        self.is_old_dialect = shader.is_old_dialect

    @lazy
    def prints_float_controls(self) -> bool:
        """As `// exact, preserve:nan`, and not as `!`."""
        return any(getattr(node, "controls", ()) for node in self._nodes)

    @lazy
    def prints_inline_constants(self) -> bool:
        """As the new dialect does, unless it was told not to."""
        for line in () if self.is_old_dialect else self._lines():
            if isinstance(node := line.template.node, (n.Alu, n.Intrinsic)):
                for name, source in zip(line.uses, node.sources, strict=False):
                    if (info := self._function.def_info(name)) and info.kind == "constant":
                        return source.inline is not None
        return not self.is_old_dialect

    @lazy
    def marks_divergence(self) -> bool:
        dests = (getattr(node, "dest", None) for node in self._nodes)
        return any(isinstance(dest, n.Def) and dest.divergence for dest in dests)

    @lazy
    def has_mesa_19_opcodes(self) -> bool:
        return any(getattr(node, "op", "") in ("fmov", "imov", "fne", "fne32") for node in self._nodes)

    @lazy
    def predates_mesa_22(self) -> bool:
        """Until then sizes had no padding, and a constant's float value was a comment."""
        for line in self._lines() if self.is_old_dialect else ():
            node = line.template.node
            if isinstance(node, n.Constant) and any(node.formats):
                return "/*" in line.text.partition("load_const")[2].partition(")")[0]
            if isinstance(node, n.Intrinsic) and (node.positional or node.indices):
                return bool(node.positional)
            if line.def_info and line.def_info.bit_size == 1 and line.template.in_body:
                return "  " not in line.text.strip().partition("=")[0]
        return False

    @lazy
    def def_width(self) -> int:
        """The columns from the indentation to the end of a defined name; 0 if the text is not aligned."""
        for line in () if self.is_old_dialect else self._lines():
            if isinstance(getattr(line.template.node, "dest", None), n.Def) and (name := line.defines):
                written = line.text[: line.text.index(name) + len(name)].lstrip()
                if "  " in written or "x16 " in written:
                    return len(written)
        return 0

    @property
    def no_dest_padding(self) -> str:
        """What aligns an instruction without a result with the others."""
        return " " * (self.def_width + len(" = ")) if self.def_width else ""

    def indentation(self, row: int) -> str:
        """Of an instruction with a result that stands next to this row."""
        text, node = self._function.lines.texts[row], self._function.lines.templates[row].node
        indentation = text[: len(text) - len(text.lstrip())]
        if isinstance(node, n.Label) or getattr(node, "dest", None):
            return indentation
        return indentation.removesuffix(self.no_dest_padding)

    @lazy
    def _nodes(self) -> list[n.Node]:
        return [template.node for template in set(self._shader.lines.templates)]

    def _lines(self) -> Iterator[Line]:
        return map(self._function.lines.__getitem__, self._function.rows)
