"""Writes lines of the earlier dump with the later one's names and padding."""

from itertools import count

from nirls_ir.compare.comparison import Comparison
from nirls_ir.compare.listing import Listing
from nirls_ir.model.instrs import Instr
from nirls_ir.model.shader import Function
from nirls_ir.text.normal_form import variable_stem
from nirls_ir.text.renaming import def_width, repadded, with_names


class Renaming:
    def __init__(self, comparison: Comparison) -> None:
        old, new = self._old, _ = comparison.old, comparison.new
        self._new_names = _new_names(comparison)
        self._old_widths, new_widths = _def_widths(old), _def_widths(new)
        # Where an earlier function's items went to several, the last of them counts.
        last = {old.functions[was]: now for now, was in comparison.old_of.items() if now >= 0}
        self._new_widths = {function: new_widths.get(new.functions[now]) for function, now in last.items()}
        self._outdent = old.parsed.lines[0].span().start

    def line(self, item: int) -> str:
        """An item of the earlier dump, free of the indentation that its whole dump has."""
        function, instr = self._old.functions[item], self._old.instrs[item]

        def new_name(name: str) -> str:
            definition = self._old.names[function].get(name, self._old.names[None].get(name))
            return name if definition is None else self._new_names.get((definition, name), name)

        text = with_names(self._old.parsed.lines[self._old.rows[item]], new_name).rstrip()
        text = text[min(len(text) - len(text.lstrip()), self._outdent) :]
        if isinstance(instr, Instr) and instr.op and (width := self._old_widths.get(function)):
            return repadded(text, width, self._new_widths.get(function) or width, instr.dest is not None)
        return text


def _new_names(comparison: Comparison) -> dict[tuple[int, str], str]:
    """For each name of the earlier dump: its partner's, or else one that the later dump does not have."""
    later = {item: name for names in comparison.new.names.values() for name, item in names.items()}
    taken = set(later.values())
    earlier = [(item, name) for names in comparison.old.names.values() for name, item in names.items()]
    unavailable = taken | {name for _, name in earlier}
    numbers = count(len(later))
    new_names = {}
    for item, name in earlier:
        partner = later.get(comparison.new_of[item]) if item in comparison.new_of else None
        if partner == name:
            continue
        if partner and _stem(partner) == _stem(name):
            new_names[item, name] = partner
        elif name in taken and (name[0] != "&" or not partner):
            fresh = (f"{_stem(name)}{number}" for number in numbers)
            new_names[item, name] = next(each for each in fresh if each not in unavailable)
    return new_names


def _stem(name: str) -> str:
    return f"{variable_stem(name)}#" if name[0] == "&" else name.rstrip("0123456789")


def _def_widths(listing: Listing) -> dict[Function | None, int]:
    widths = {}
    for function, names in listing.names.items():
        first = next((item for name, item in names.items() if name[0] == "%" and item >= 0), None)
        if first is not None:
            widths[function] = def_width(listing.parsed.lines.texts[listing.rows[first]])
    return widths
