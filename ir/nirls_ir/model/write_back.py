"""Turns what passes did to the IR into edits of the text that it was read from.

An untouched line gets no edit. A changed one keeps its spacing and its comments. A new one follows the
style of the dump, and goes above the next instruction that was there before.
"""

from collections.abc import Iterator

from nirls_ir.diagnostics import Edit
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Block, If
from nirls_ir.model.defs import Def
from nirls_ir.model.printer import Printer
from nirls_ir.model.shader import Function, Shader
from nirls_ir.opinfo.indices import alu_type_number
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import Line, Lines
from nirls_ir.syntax.spelling import (
    Splice,
    deref_chain_span,
    old_size_span,
    spliced,
    with_index_number,
    with_role,
)
from nirls_ir.text.refusal import Refusal


def edits_of(shader: Shader) -> list[Edit]:
    """In the order of the rows."""
    edits = list(_signature_edits(shader))
    for function in shader.built.values():
        edits += _FunctionWriter(function).edits()
    return sorted(edits)


def text_of(shader: Shader) -> str:
    """The dump as it now is, with the log prefixes and line ends that it had."""
    return "".join(shader.parsed.apply(edits_of(shader)).rows)


def _signature_edits(shader: Shader) -> Iterator[Edit]:
    for name, signature in shader.signatures.items():
        declared = shader.parsed.declaration(name)
        if declared and declared.parameters and list(declared.parameters) != signature.params:
            line = shader.parsed.lines[signature.row]
            sizes = zip(with_role(line.tokens, "size"), declared.parameters, signature.params, strict=True)
            splices = [(at, at + len(str(old.bit_size)), str(new.bit_size)) for (_, at, _), old, new in sizes]
            yield Edit(signature.row, (spliced(line.text, splices),))


class _FunctionWriter:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._lines = function.parsed.lines
        self._printer = Printer(function)
        self._style = function.style
        self._codes: dict[int, list[str]] = {row: [] for row in function.removed_rows}

    def edits(self) -> list[Edit]:
        for block in self._function.blocks:
            self._write_block(block)
        texts = self._lines.texts
        return [Edit(row, tuple(codes)) for row, codes in self._codes.items() if codes != [texts[row]]]

    def _write_block(self, block: Block) -> None:
        new: list[ir.Instr] = []
        for instr in block.instrs:
            if instr.is_new:
                new.append(instr)
                continue
            if instr.is_changed and isinstance(instr, ir.Deref):
                _mark_children(instr)
            if new or instr.is_changed:
                code = self._rewritten(instr) if instr.is_changed else self._lines.texts[instr.row]
                self._codes[instr.row] = [*self._new_lines(new, instr.row), code]
                new = []
        if new:
            self._append(block, new)
        if (branch := block.following_if) and branch.is_changed:
            line = self._lines[branch.row]
            self._codes[branch.row] = [spliced(line.text, self._source_splices(line, branch))]

    def _new_lines(self, instrs: list[ir.Instr], beside: int) -> list[str]:
        indentation = self._style.indentation(beside) if instrs else ""
        return [indentation + self._printer.instr(instr) for instr in instrs]

    def _append(self, block: Block, instrs: list[ir.Instr]) -> None:
        templates = self._lines.templates
        row = next((row for row in reversed(block.rows) if _can_precede_instr(templates[row].node)), None)
        if row is None:
            raise Refusal("an instruction must go into a block that has no label", block.rows.start - 1)
        text, node, new = self._lines.texts[row], templates[row].node, self._new_lines(instrs, row)
        if isinstance(node, n.Label) and node.edges and node.edges.succs is not None:
            # An empty block takes one line. Its successors now go below the instructions.
            start = text.rindex("succs")
            succs = f"{self._style.indentation(row)}{self._style.no_dest_padding}// {text[start:].rstrip()}"
            self._codes[row] = [text[:start].rstrip(" ,"), *new, succs]
        else:
            self._codes.setdefault(row, [text]).extend(new)

    # ---- Changed lines

    def _rewritten(self, instr: ir.Instr) -> str:
        row = instr.row
        text, node = self._lines.texts[row], self._lines.templates[row].node
        if isinstance(instr, ir.DeclReg) or (instr.reg_write and instr.reg_write.element):
            return self._style.indentation(row) + self._printer.instr(instr)
        if isinstance(instr, (ir.Alu, ir.LoadConst, ir.Undef)):
            head = text[: text.index("=") + 1]
            if isinstance(was := getattr(node, "dest", None), n.Def) and not _is_printed_as(instr.dest, was):
                head = spliced(head, self._size_splices(self._lines[row], instr))
            return f"{head} {self._printer.operation(instr)}{_trailing_comments(self._lines, row)}"
        line = self._lines[row]
        splices = [*self._size_splices(line, instr), *self._source_splices(line, instr)]
        if isinstance(instr, ir.Deref):
            splices += self._chain_splices(line, instr)
        elif isinstance(instr, ir.Tex):
            splices += [(*token[1:], str(instr.dest_type)) for token in with_role(line.tokens, "result_type")]
        elif isinstance(instr, ir.Intrinsic) and isinstance(node, n.Intrinsic):
            splices += _index_splices(line, node, instr)
        return spliced(line.text, splices)

    def _size_splices(self, line: Line, instr: ir.Instr) -> list[Splice]:
        splices = []
        for (_, start, end), ssa in zip(with_role(line.tokens, "dest"), instr.defs, strict=False):
            end = line.text.find(ssa.name, start, end) + len(ssa.name)
            if end <= start:
                continue
            if self._style.is_old_dialect:  # a comment may stand between the size and the name
                if ssa.divergent is False and (mark := line.text.find(" div ", start, end)) >= 0:
                    splices.append((mark, mark + len(" div "), " con "))
                size, new_size = old_size_span(line.text, start), f"vec{ssa.num_components} {ssa.bit_size}"
                if size and line.text[slice(*size)].split() != new_size.split():
                    splices.append((*size, new_size))
            else:
                width = end - start if self._style.def_width else 0
                splices.append((start, end, self._printer.definition(ssa, width)))
        return splices

    def _source_splices(self, line: Line, user: ir.Instr | If) -> list[Splice]:
        texts = list(map(self._printer.src, user.srcs))
        if isinstance(user, ir.Deref) and user.index:
            texts[1] = self._printer.index(user)
        places = [token for token in line.tokens if token.role in ("source", "integer")]
        splices = []
        for nth, ((role, start, end), text) in enumerate(zip(places, texts, strict=False)):
            # The grammar reads past a debug name, so one at the end of a source is not in its token.
            if role == "source" and (debug_name := self._function.parsed.debug_names.get(line.uses[nth])):
                end = max(end, start + len(f"{line.uses[nth]}.{debug_name}"))
            splices.append((start, end, text))
        return splices

    def _chain_splices(self, line: Line, deref: ir.Deref) -> list[Splice]:
        span = deref_chain_span(line.text)
        return [(*span, self._printer.deref_chain(deref))] if span else []


def _is_printed_as(ssa: Def, printed: n.Def) -> bool:
    has_size = (ssa.bit_size, ssa.num_components) == (printed.bit_size, printed.num_components)
    return has_size and bool(ssa.divergent) == (printed.divergence == "div")


def _mark_children(deref: ir.Deref) -> None:
    """Their comments spell out the whole chain."""
    for use in deref.dest.uses:
        if isinstance(use.parent, ir.Deref):
            use.parent.is_changed = True


def _can_precede_instr(node: n.Node) -> bool:
    return isinstance(node, (n.Instruction, n.Label)) or (isinstance(node, n.Edges) and node.succs is None)


def _trailing_comments(lines: Lines, row: int) -> str:
    statement, code = lines.templates[row].statement, lines.texts[row]
    if isinstance(statement.node, n.Deref):
        return ""
    if statement.comment or statement.note:
        code = code[: min(token.start for token in lines[row].tokens if token.role in ("comment", "note"))]
    while (code := code.rstrip()).endswith("*/") and "/*" in code:
        code = code[: code.rindex("/*")]
    return lines.texts[row][len(code) :]


def _index_splices(line: Line, old: n.Intrinsic, new: ir.Intrinsic) -> Iterator[Splice]:
    if (old.indices, old.positional) == (new.printed_indices, new.positional):
        return
    tokens = [token for token in line.tokens if token.role in ("index", "index_comment")]
    for (_, start, end), number in zip(tokens, new.positional, strict=False):
        yield start, end, str(number)
    for _, start, end in tokens[len(new.positional) :]:
        text = line.text[start:end]
        for (name, before), (_, after) in zip(old.indices, new.printed_indices, strict=True):
            if before != after and f"{name}={before}" in text:
                text = text.replace(f"{name}={before}", f"{name}={after}")
                if isinstance(value := new.indices[name], AluType):
                    text = with_index_number(text, alu_type_number(value))
        yield start, end, text
