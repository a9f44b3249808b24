"""A rule's third item: a C expression over the driver's options, the shader's info and a pass's parameters.

Only `!`, `&&` and `||` are understood. What they join is an atom that is known by its text, without
`options->`: `lower_fpow`, `lower_doubles_options & nir_lower_dsub` or `gpu_arch >= 11`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal, NamedTuple

_ONE_TERM = re.compile(r"[\w>.-]*(\(\))?")


class OptionCondition(NamedTuple):
    kind: Literal["atom", "!", "&&", "||"]
    operands: tuple[OptionCondition, ...] = ()
    text: str = ""

    def holds(self, value_of: Callable[[str], bool | None]) -> bool | None:
        """None if it hangs on an atom for which `value_of` gives None."""
        if self.kind == "atom":
            return self.text == "true" if self.text in ("true", "false") else value_of(self.text)
        values = {operand.holds(value_of) for operand in self.operands}
        if self.kind == "!":
            return None if None in values else False in values
        deciding = self.kind == "||"
        return deciding if deciding in values else None if None in values else not deciding

    def atoms(self) -> Iterator[str]:
        if self.kind == "atom" and self.text not in ("true", "false"):
            yield self.text
        for operand in self.operands:
            yield from operand.atoms()

    def __str__(self) -> str:
        if self.kind == "atom":
            return self.text
        texts = [
            str(operand) if operand.kind == "!" or _is_one_term(str(operand)) else f"({operand})"
            for operand in self.operands
        ]
        return f"!{texts[0]}" if self.kind == "!" else f" {self.kind} ".join(texts)


ALWAYS = OptionCondition("atom", text="true")


@cache
def parse_condition(text: str) -> OptionCondition:
    text = " ".join(text.replace("options->", "").split())
    outline = _outline(text)
    if "?" in outline:
        return OptionCondition("atom", text=text)
    for operator in ("||", "&&"):
        if cuts := [found.start() for found in re.finditer(re.escape(operator), outline)]:
            spans = zip([-2, *cuts], [*cuts, len(text)], strict=True)
            return OptionCondition(
                operator, tuple(parse_condition(text[start + 2 : end]) for start, end in spans)
            )
    if re.fullmatch(r"\(_*\)", outline):
        return parse_condition(text[1:-1])
    if text.startswith("!") and _is_one_term(text.lstrip("! ")):
        return OptionCondition("!", (parse_condition(text[1:]),))
    if outline.endswith((" == 0", " != 0")) and _is_one_term(text[:-5]):
        return parse_condition(("!" if text.endswith("== 0") else "") + text[:-5])
    return OptionCondition("atom", text=text)


def _is_one_term(text: str) -> bool:
    """A name, a call, or anything in brackets."""
    return bool(_ONE_TERM.fullmatch(re.sub(r"\(_*\)", "()", _outline(text))))


def _outline(text: str) -> str:
    """The text with all that is inside brackets blanked out."""
    depth, outline = 0, []
    for character in text:
        depth -= character == ")"
        outline.append("_" if depth > 0 else character)
        depth += character == "("
    return "".join(outline)
