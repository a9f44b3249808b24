"""Interned lines, and the forms that they share.

A log repeats itself on two levels. Equal texts are one `Line`. Lines that differ only in the numbers
of their values are one `Form`, and a new line of a known form costs one split and no parsing.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple

from nirls_ir.constants import as_signed
from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.memo import Memo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact, fact_of
from nirls_ir.syntax.shapes import REFUSED, Pieces, Shape, cut_into_pieces, expected_in, shape_of

VALUE_NAME = re.compile(r"(%\d+\b|\bssa_\d+\b)", re.ASCII)
# A pattern that starts with a literal is searched for much faster.
_split_at_new_names = re.compile(r"(%\d+)", re.ASCII).split
_split_at_old_names = re.compile(r"(ssa_\d+)", re.ASCII).split
_BEFORE_DEST = re.compile(r"\s*(?:(?:con|div|vec\d+|\d\w*)\s+)+")
_STRUCTURAL = (
    n.Impl,
    n.Label,
    n.Edges,
    n.If,
    n.Brace,
    n.Jump,
    n.FunctionDecl,
    n.Aside,
    n.Broken,
    n.ParallelCopy,
)
_MAX_FORMS = 40_000


class Span(NamedTuple):
    start: int
    end: int


class Token(NamedTuple):
    role: str  # a terminal of the grammar in lower case, or dest, source, phi_source, channel, error
    start: int
    end: int


class Form:
    """All that is the same in lines that differ only in the numbers of their values."""

    __slots__ = (
        "fact",
        "in_body",
        "integer",
        "is_instruction",
        "node",
        "notable",
        "note",
        "pick_uses",
        "slot_of_dest",
    )

    def __init__(self, statement: n.Statement) -> None:
        # Of the first such line: right in everything but the names of values.
        self.node = node = statement.node
        self.note = statement.note
        self.fact = fact_of(node)
        self.integer = _integer(node)
        dest = getattr(node, "dest", None)
        is_broken_instruction = isinstance(node, n.Broken) and node.is_instruction
        self.is_instruction = is_broken_instruction or isinstance(node, n.Instruction)
        self.in_body = self.is_instruction or isinstance(node, (n.Label, n.Edges, n.If, n.Brace))
        # Whether the line matters to the outline of a dump, beyond what it defines and uses.
        self.notable = bool(
            (isinstance(node, _STRUCTURAL) and not is_broken_instruction)
            or (isinstance(node, n.Field) and node.key == "shader")
            or self.note
            or (isinstance(dest, n.Value) and dest.debug_name)
        )
        # Where a line split at its names has them. No `pick_uses` means that only parsing can tell.
        self.slot_of_dest = 0
        self.pick_uses: Callable[[list[str]], tuple[str, ...]] | None = None


class Line:
    """One line of code, free of any log prefix. Columns are those of `text`."""

    __slots__ = ("_parsed_text", "_statement", "defines", "fact", "form", "look_up", "text", "uses")

    form: Form
    fact: Fact | None
    defines: str | None  # a value, a register, or `&variable`
    uses: tuple[str, ...]  # the sources in order, then any other register, subscript or `&variable`
    look_up: Callable[[Mapping[str, Any]], Any]  # the entries of `uses`, as one hashable key

    def __init__(self, text: str) -> None:
        self.text = self._parsed_text = text
        self._statement: n.Statement | None = None
        split = _split_at_new_names(text) if "%" in text else _split_at_old_names(text)
        form = _forms.get("\n".join(split[::2]))
        if form is not None and form.pick_uses is not None:
            self.defines = split[form.slot_of_dest] if form.slot_of_dest else None
            self.uses = uses = form.pick_uses(split)
        else:
            form = self._learn(split)
            uses = self.uses
        self.form = form
        self.fact = form.fact
        self.look_up = itemgetter(*uses) if uses else _nothing

    @property
    def statement(self) -> n.Statement:
        if self._statement is None:
            self._statement = _parse(self._parsed_text)
        return self._statement

    @property
    def node(self) -> n.Node:
        return self.statement.node

    @property
    def tokens(self) -> list[Token]:
        """The line's parts in order. A `dest` or `source` comes just before the tokens inside it."""
        if len(self.text) > MAX_LINE_LENGTH:
            return [Token("error", 0, 80)]
        pieces = cut_into_pieces(self._parsed_text)
        starts = [0, *accumulate(map(len, pieces))]
        tokens = [Token(role, starts[first], starts[last]) for role, first, last in shape_of(pieces).parts]
        if isinstance(self.form.node, n.Broken):
            tokens += [Token("value", *name.span()) for name in VALUE_NAME.finditer(self.text)]
        return tokens

    def span(self, role: str = "", index: int = 0) -> Span:
        """Where the `index`th part of this role is. The whole code if there is none."""
        spans = [Span(start, end) for found, start, end in self.tokens if found == role] if role else []
        if index < len(spans):
            return spans[index]
        end = len(self.text.rstrip())
        return Span(min(end, len(self.text) - len(self.text.lstrip())), end)

    @property
    def expected(self) -> str:
        """Of a broken line: what should stand at its `error` span."""
        if len(self.text) > MAX_LINE_LENGTH:
            return f"a line of at most {MAX_LINE_LENGTH:,} characters"
        return expected_in(cut_into_pieces(self._parsed_text))

    def replaced(self, span: Span, text: str) -> str:
        return self.text[: span.start] + text + self.text[span.end :]

    def past_debug_names(self, debug_names: Mapping[str, str]) -> "Line":
        """This line, read knowing which suffixes are debug names: `%3.x` may be a name or a swizzle."""
        split = VALUE_NAME.split(self.text)
        for at in range(3 if self.defines else 1, len(split), 2):
            name = debug_names.get(split[at])
            if name and re.match(rf"\.{re.escape(name)}(?!\w)", split[at + 1]):
                split[at + 1] = " " * (len(name) + 1) + split[at + 1][len(name) + 1 :]
        line = Line("".join(split))
        line.text = self.text
        return line

    def _learn(self, split: list[str]) -> Form:
        """Parse this line, and note for its form which names are defined and used."""
        key = "\n".join(split[::2])
        tidy_key = " ".join(filter(None, key.split(" ")))
        form = _forms.get(tidy_key)
        if len(_forms) > _MAX_FORMS:
            _forms.clear()
        if form is not None and form.pick_uses is not None:
            _forms[key] = form
            self.defines = split[form.slot_of_dest] if form.slot_of_dest else None
            self.uses = form.pick_uses(split)
            return form
        statement = self.statement
        self.defines, self.uses = _names(statement.node, self.text)
        names = split[1::2]
        if form is not None and not names:
            return form
        form = Form(statement)
        if not names or _has_plain_names(statement.node, self.defines, self.uses, names):
            _forms[key] = _forms[tidy_key] = form
            first = 3 if self.defines else 1
            form.slot_of_dest = 1 if self.defines else 0
            if names:
                form.pick_uses = _picker(first, self.uses, statement.node)
        return form


def read_lines(texts: Iterable[str]) -> list[Line]:
    return list(map(read_line, texts))


def _integer(node: n.Node) -> int | None:
    """The value of a scalar constant, or a deref's constant index."""
    if isinstance(node, n.Constant) and len(node.values) == 1 and 1 < node.dest.bits <= 64:
        return as_signed(node.values[0], node.dest.bits)
    return node.subscript if isinstance(node, n.Deref) else None


def _nothing(_: Mapping[str, Any]) -> tuple[()]:
    return ()


def _parse(text: str) -> n.Statement:
    if len(text) > MAX_LINE_LENGTH:
        return REFUSED
    pieces = cut_into_pieces(text)
    statement = _build(shape_of(pieces), pieces)
    if not isinstance(statement.node, n.Broken):
        return statement
    if "=" in pieces:
        head = [*pieces[: pieces.index("=") + 1], "undefined"]
        if isinstance(sound := _build(shape_of(head), head).node, n.Undefined):
            return n.Statement(n.Broken(sound.dest, is_instruction=True))
    if text.lstrip().startswith(("@", "intrinsic ", "call ")) and VALUE_NAME.search(text):
        return n.Statement(n.Broken(is_instruction=True))
    return statement


def _build(shape: Shape, pieces: Pieces) -> n.Statement:
    try:
        return shape.build(pieces)
    except ValueError:  # a shape does not show that a number is malformed, or has thousands of digits
        return REFUSED


def _names(node: n.Node, text: str) -> tuple[str | None, tuple[str, ...]]:
    """What a line defines, and what it uses."""
    if isinstance(node, n.Variable):
        return f"&{node.name}" if node.name else None, ()
    if isinstance(node, n.RegisterDecl):
        return node.name, ()
    if isinstance(node, n.Broken):
        return _names_in_broken_line(text)
    sources: tuple[n.Source, ...] = getattr(node, "sources", ())
    uses = [source.name for source in sources]
    dests = (
        [dest for dest, _ in node.copies] if isinstance(node, n.ParallelCopy) else [getattr(node, "dest", 0)]
    )
    registers = [dest for dest in dests if isinstance(dest, n.Register)]
    uses += [register.name for register in registers]
    operands: list[n.Source | n.Register] = [*sources, *registers]
    uses += [each.element.indirect for each in operands if each.element and each.element.indirect]
    if isinstance(node, n.Deref) and node.kind == "var" and node.name:
        uses.append(f"&{node.name}")
    return next((dest.name for dest in dests if isinstance(dest, n.Value)), None), tuple(uses)


def _names_in_broken_line(text: str) -> tuple[str | None, tuple[str, ...]]:
    """A guess, so that one bad line does not make its value undefined for every user."""
    before, *rest = VALUE_NAME.split(text)
    names = tuple(rest[::2])
    if names and (_BEFORE_DEST.fullmatch(before) or "=" in rest[1].partition("(")[0]):
        return names[0], names[1:]
    return None, names


def _has_plain_names(node: n.Node, defines: str | None, uses: tuple[str, ...], names: list[str]) -> bool:
    """Whether the names in the text are the dest and the sources, in order, and mean nothing else."""
    if isinstance(node, n.Deref):
        if any(name in node.name or name in node.type for name in names):
            return False
        # What follows is the chain in the comment.
        own = [name for name in (defines, *uses) if name and name[0] != "&"]
        return names[: len(own)] == own and (node.kind != "var" or len(names) == 1)
    is_instruction = isinstance(node, (n.Instruction, n.If)) and not isinstance(node, n.ParallelCopy)
    return is_instruction and names == [name for name in (defines, *uses) if name]


def _picker(first: int, uses: tuple[str, ...], node: n.Node) -> Callable[[list[str]], tuple[str, ...]]:
    if not getattr(node, "sources", ()):
        return lambda _: uses
    if len(uses) == 1:
        return lambda split: (split[first],)
    return itemgetter(*range(first, first + 2 * len(uses), 2))


_forms: dict[str, Form] = {}
read_line: Callable[[str], Line] = Memo(Line, 100_000).__getitem__
