"""Line templates: what is the same in lines that differ only in the numbers of their values."""

import re

from nirls_ir.constants import as_signed
from nirls_ir.limits import MAX_LINE_LENGTH
from nirls_ir.memo import Memo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import def_info_of
from nirls_ir.syntax.shapes import VALUE_NAME, parse

# A name, or its place among the value names of the line.
Slot = str | int

_STRETCH = 32_000  # characters split at once: the next stretch reuses the memory of the pieces
_BEFORE_DEST = re.compile(r"\s*(?:(?:con|div|vec\d+|\d\w*)\s+)+")
_INSTRUCTIONS = frozenset(n.Instruction.__args__)
_IN_BODY = _INSTRUCTIONS | {n.Label, n.Edges, n.If, n.Brace}
_CONTROL_FLOW = frozenset({n.Label, n.Edges, n.If, n.Brace, n.Jump})
_NOTABLE = _CONTROL_FLOW | {n.Impl, n.FunctionDecl, n.Aside, n.Broken, n.ParallelCopy}
_NESTING = {"loop": 1, "close": -1}
_NAMELESS = frozenset({n.Label, n.Edges, n.Brace, n.Field, n.Blank, n.Impl, n.FunctionDecl, n.Aside})


class LineTemplate:
    """Parsed from a sample line, so `node` is right in everything but the names of values."""

    __slots__ = (
        "_uses_each_name",
        "def_info",
        "defines",
        "defines_first_name",
        "fixed_uses",
        "in_body",
        "integer",
        "is_control_flow",
        "is_instruction",
        "is_shareable",
        "name_count",
        "nesting",
        "node",
        "notable",
        "note",
        "numbered_uses",
        "sample",
        "sample_names",
        "statement",
        "uses",
    )  # fmt: skip

    def __init__(self, sample: str, sample_names: list[str]) -> None:
        self.sample = sample
        self.sample_names = sample_names
        self.name_count = len(sample_names)
        self.statement = statement = parse(sample)
        self.node = node = statement.node
        self.note = statement.note
        kind = type(node)
        is_broken_instruction = type(node) is n.Broken and node.is_instruction
        self.is_instruction = is_broken_instruction or kind in _INSTRUCTIONS
        self.in_body = is_broken_instruction or kind in _IN_BODY
        self.is_control_flow = kind in _CONTROL_FLOW
        # How many pairs of braces it opens, less those that it closes.
        self.nesting = _NESTING.get(node.kind, 0) if type(node) is n.Brace else int(kind is n.If)
        self.def_info = None if kind in _NAMELESS else def_info_of(node)
        self.integer = None if kind in _NAMELESS else _integer(node)

        defines, uses = (None, []) if kind in _NAMELESS else _names(node, sample)
        self.defines_first_name = bool(sample_names) and defines == sample_names[0]
        self.defines = None if self.defines_first_name else defines
        self.uses: tuple[Slot, ...]
        self.fixed_uses: tuple[str, ...] = ()
        self.is_shareable = True
        self._uses_each_name = uses == sample_names[self.defines_first_name :]
        if self._uses_each_name:
            self.uses = self.numbered_uses = tuple(range(self.defines_first_name, self.name_count))
        else:
            slots = {name: at for at, name in enumerate(sample_names)}
            self.uses = tuple([slots.get(name, name) for name in uses])
            self.numbered_uses = tuple([use for use in self.uses if isinstance(use, int)])
            self.fixed_uses = tuple([use for use in self.uses if isinstance(use, str)])
            # A name may be part of other text, as in `decl_var … ssa_1`. It needs its own template.
            self.is_shareable = not slots or _names_only_values(statement, [defines, *uses], sample_names)

        # Whether it matters to the outline of a dump, beyond what it defines and uses.
        self.notable = bool(
            (kind in _NOTABLE and not is_broken_instruction)
            or self.note
            or not self.is_shareable
            or getattr(getattr(node, "dest", None), "debug_name", "")
            or (type(node) is n.Field and node.key == "shader")
            or (type(node) is n.Variable and node.is_constrained)
        )

    def named_uses(self, names: list[str], start: int) -> tuple[str, ...]:
        """Of a line whose names begin at `start`."""
        if self._uses_each_name:
            return tuple(names[start + self.defines_first_name : start + self.name_count])
        return tuple([use if isinstance(use, str) else names[start + use] for use in self.uses])


class Spelling:
    """One way to name values, with the templates seen in it."""

    def __init__(self, prefix: str) -> None:
        self._sample_names: Memo[int, list[str]] = Memo(
            lambda count: [f"{prefix}{at}" for at in range(count)], 64
        )
        self._blank = f"{prefix}0"
        # A pattern that starts with a literal is searched for much faster than one for both spellings.
        self._split = re.compile(f"({prefix}[0-9]++)").split
        self._templates: Memo[str, LineTemplate] = Memo(self._template, 40_000)

    def read(self, code: str, start: int = 0) -> tuple[list[LineTemplate], list[str]]:
        """The template of each line, and the names in all of them. No Python runs for a known template."""
        templates: list[LineTemplate] = []
        names: list[str] = []
        while start <= len(code):
            end = code.find("\n", start + _STRETCH)
            end = len(code) if end < 0 else end
            split = self._split(_without_overlong_line(code[start:end]))
            templates += map(self._templates.__getitem__, self._blank.join(split[::2]).split("\n"))
            names += split[1::2]
            start = end + 1
        return templates, names

    def _template(self, blanked: str) -> LineTemplate:
        if "  " in blanked and (tidy := " ".join(blanked.split())):
            return self._templates[tidy]
        if self._blank not in blanked:
            return LineTemplate(blanked, [])
        first, *rest = blanked.split(self._blank)
        names = self._sample_names[len(rest)]
        return LineTemplate(first + "".join(map(str.__add__, names, rest)), names)


_NEW, _OLD = Spelling("%"), Spelling("ssa_")


def spelling_of(code: str) -> Spelling:
    """Either reads any text rightly; the one that fits is the one that finds repeats."""
    end = code[-1500:]
    return _OLD if "ssa_" in end or ("%" not in end and "ssa_" in code) else _NEW


def _without_overlong_line(stretch: str) -> str:
    """Only a stretch's last line can be past the limit. It stays so, but keeps few of its names."""
    last = stretch.rfind("\n") + 1
    return (
        stretch if len(stretch) - last <= MAX_LINE_LENGTH else stretch[: last + 200] + "?" * MAX_LINE_LENGTH
    )


def _integer(node: n.Node) -> int | None:
    """The value of a scalar constant, or a deref's constant index."""
    if type(node) is n.Constant and len(node.values) == 1 and 1 < node.dest.bit_size <= 64:
        return as_signed(node.values[0], node.dest.bit_size)
    return node.subscript if type(node) is n.Deref else None


def _names(node: n.Node, text: str) -> tuple[str | None, list[str]]:
    """What a line defines, and what it uses."""
    if isinstance(node, (n.Alu, n.Phi)) and isinstance(node.dest, n.Def) and "[" not in text:
        return node.dest.name, [source.name for source in node.sources]
    if isinstance(node, n.Variable):
        return f"&{node.name}" if node.name else None, []
    if isinstance(node, n.RegisterDecl):
        return node.name, []
    if isinstance(node, n.Broken):
        return _names_in_broken_line(text)
    sources: tuple[n.Source, ...] = getattr(node, "sources", ())
    uses = [source.name for source in sources]
    dests = (
        [dest for dest, _ in node.copies] if isinstance(node, n.ParallelCopy) else [getattr(node, "dest", 0)]
    )
    defines = None
    for dest in dests:
        if isinstance(dest, n.Register):
            uses.append(dest.name)
        elif isinstance(dest, n.Def):
            defines = defines or dest.name
    if "+" in text:
        elements = [getattr(operand, "element", None) for operand in (*sources, *dests)]
        uses += [element.indirect for element in elements if element and element.indirect]
    if isinstance(node, n.Deref) and node.kind == "var" and node.name:
        uses.append(f"&{node.name}")
    return defines, uses


def _names_in_broken_line(text: str) -> tuple[str | None, list[str]]:
    """A guess, so that one bad line does not make its value undefined for every user."""
    before, *rest = VALUE_NAME.split(text)
    names = rest[::2]
    if names and (_BEFORE_DEST.fullmatch(before) or "=" in rest[1].partition("(")[0]):
        return names[0], names[1:]
    return None, names


def _names_only_values(statement: n.Statement, operands: list[str | None], names: list[str]) -> bool:
    node = statement.node
    if isinstance(node, n.Deref) and not statement.note and operands[0] == names[0]:
        # Its comment repeats the names of the whole chain.
        return not any(name in node.name or name in node.type for name in names)
    return operands[0] in (None, names[0]) and set(operands).issuperset(names)
