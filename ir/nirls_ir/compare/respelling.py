"""Writes lines of the earlier dump with the later one's names and padding."""

import re
from itertools import count

from nirls_ir.compare.comparison import Comparison
from nirls_ir.compare.essence import variable_stem
from nirls_ir.compare.listing import GLOBAL, Listing, Scope
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.lines import VALUE_NAME, Line

_DIGITS = "0123456789"


class Respelling:
    def __init__(self, comparison: Comparison) -> None:
        self._old, self._new = comparison.old, comparison.new
        self._spellings = _spellings(comparison)
        self._old_widths, self._new_widths = _dest_widths(self._old), _dest_widths(self._new)
        self._new_scopes = {
            self._old.scopes[old]: self._new.scopes[new] for new, old in comparison.old_of.items() if new >= 0
        }
        self._outdent = self._old.shader.lines[0].span().start

    def line(self, old: int) -> str:
        """An item of the earlier dump, free of the indentation that its whole dump has."""
        line, scope = self._old.line(old), self._old.scopes[old]
        text = self._renamed(line, scope).rstrip()
        indent = len(text) - len(text.lstrip())
        text = text[min(indent, self._outdent) :]
        was, now = self._old_widths.get(scope), self._new_widths.get(self._new_scopes.get(scope, scope))
        if was and isinstance(line.template.node, n.Instruction):
            return _padded(text, was, now or was, bool(line.defines))
        return text

    def _renamed(self, line: Line, scope: Scope) -> str:
        def spell(name: str) -> str:
            item = self._old.names[scope].get(name, self._old.names[GLOBAL].get(name))
            return name if item is None else self._spellings.get((item, name), name)

        text = line.text
        if isinstance(line.template.node, (n.Label, n.Phi, n.Jump, n.RegisterDecl)) or "%" not in text:
            for role, start, end in reversed(line.tokens):
                if role in ("block", "register"):
                    text = text[:start] + spell(text[start:end]) + text[end:]
        for name in (line.defines, *line.uses):
            if name and name[0] == "&" and (spelling := spell(name)[1:]) != name[1:]:
                whole_word = re.compile(rf"(?<=[\s&]){re.escape(name[1:])}(?!\S)")
                text = whole_word.sub(spelling.replace("\\", r"\\"), text)
        return VALUE_NAME.sub(lambda found: spell(found[0]), text)


def _spellings(comparison: Comparison) -> dict[tuple[int, str], str]:
    """For each name of the earlier dump: its partner's, or else one that the later dump does not have."""
    new_names = {item: name for names in comparison.new.names.values() for name, item in names.items()}
    taken = set(new_names.values())
    old_names = [(item, name) for names in comparison.old.names.values() for name, item in names.items()]
    unavailable = taken | {name for _, name in old_names}
    numbers = count(len(new_names))
    spellings = {}
    for item, name in old_names:
        partner = new_names.get(comparison.new_of[item]) if item in comparison.new_of else None
        if partner and _stem(partner) == _stem(name):
            spellings[item, name] = partner
        elif name in taken and (name[0] != "&" or not partner):
            fresh = (f"{_stem(name)}{number}" for number in numbers)
            spellings[item, name] = next(each for each in fresh if each not in unavailable)
    return spellings


def _stem(name: str) -> str:
    return f"{variable_stem(name)}#" if name[0] == "&" else name.rstrip(_DIGITS)


def _dest_widths(listing: Listing) -> dict[Scope, int]:
    """Mesa pads each `32x4 %7` in a function to one width. The old dialect has no such padding."""
    widths = {}
    for scope, names in listing.names.items():
        first = next((item for name, item in names.items() if name[0] == "%" and item >= 0), None)
        if first is not None:
            widths[scope] = len(listing.line(first).text.partition(" = ")[0].lstrip())
    return widths


def _padded(text: str, old_width: int, new_width: int, has_dest: bool) -> str:
    code = text.lstrip()
    indent = text[: len(text) - len(code)]
    if has_dest:
        size, mark, rest = code.partition("%")
        size = size.rstrip()
        gap = new_width - len(size) - len(mark + rest.partition(" = ")[0])
        return f"{indent}{size}{' ' * max(1, gap)}{mark}{rest}"
    # An instruction with no result stands under the opcodes of the others.
    return " " * (len(indent) - old_width + new_width) + code if len(indent) > old_width else text
