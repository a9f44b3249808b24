"""Checks that hold for the operands of every kind of instruction."""

from collections.abc import Iterator
from functools import lru_cache

from nirls_ir.constants import base_of_reading, inline_text, is_reading_of
from nirls_ir.findings import counted
from nirls_ir.printing import format_constant_like, spliced, with_role
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.validate.site import Fault, Repair, Site

BIT_SIZES = (1, 8, 16, 32, 64)
WIDTHS = (1, 2, 3, 4, 5, 8, 16)


def check_size(name: str, bits: int, width: int) -> Iterator[Fault]:
    if bits not in BIT_SIZES:
        yield Fault("bit-size", f"{name} has {bits} bits; a value has 1, 8, 16, 32 or 64", "dest", 0, (name,))
    if width not in WIDTHS:
        message = f"{name} has {width} components; a value has 1 to 5, 8 or 16"
        yield Fault("component-count", message, "dest", 0, (name,))


def check_operands(node: n.Instruction | n.If, site: Site) -> Iterator[Fault]:
    dest = getattr(node, "dest", None)
    if isinstance(dest, n.Value):
        if dest.bits not in BIT_SIZES or dest.width not in WIDTHS:
            yield from check_size(dest.name, dest.bits, dest.width)
    elif dest is not None:
        yield from _check_element(dest, "dest", 0, site)
    for nth, source in enumerate(node.sources):
        if source.element or source.name[0] == "r":
            yield from _check_element(source, "source", nth, site)
        if isinstance(node, n.Alu):
            continue
        # A swizzle on an unknown value may be its debug name.
        if source.negate or source.absolute or (source.swizzle and site.fact(source.name)):
            message = "only an ALU instruction can swizzle or modify a source; put a `mov` before this line"
            yield Fault("swizzle-range", message, "source", nth)


def _check_element(operand: n.Source | n.Register, role: str, nth: int, site: Site) -> Iterator[Fault]:
    fact, element, name = site.fact(operand.name), operand.element, operand.name
    if fact is None:
        return
    length = fact.values[0] if fact.kind == "register" else 0
    if element is None:
        if length:
            yield Fault(
                "register", f"{name} is an array; pick an element, as in {name}[0]", role, nth, (name,)
            )
    elif not length:
        yield Fault("register", f"{name} is not a register array; remove the subscript", role, nth, (name,))
    elif element.offset >= length:
        message = f"{name} has {counted(length, 'element')}, so there is no element {element.offset}"
        yield Fault("register", message, role, nth, (name,))


def check_constant(node: n.Constant, site: Site) -> Iterator[Fault]:
    name, bits, width = node.dest[:3]
    if len(node.values) != width:
        message = f"{name} has {counted(width, 'component')}, but {len(node.values)} are given"
        yield Fault("component-count", message, "dest", 0, (name,))
    for nth, value in enumerate(node.values):
        if value >> bits:
            yield Fault(
                "bit-size",
                f"{value:#x} does not fit the {counted(bits, 'bit')} of {name}",
                "channel",
                nth,
                (name,),
            )
    for nth, (value, readings) in enumerate(zip(node.values, node.readings, strict=True)):
        for reading in readings:
            if bits in BIT_SIZES and not is_reading_of(reading, value, bits):
                message = f"{value:#x} is not {reading}; the bits are what counts"
                repair = Repair("Update the readings to match the bits", format_constant_like(site.line))
                yield Fault("stale-constant", message, "channel", nth, (name,), "warning", repair)
                return


def check_inline_constants(node: n.Instruction | n.If, site: Site) -> Iterator[Fault]:
    if "(" not in site.line.text:
        return
    printed = [(source, source.inline) for source in node.sources if source.inline]
    stale = [
        (nth, source, truth)
        for nth, (source, inline) in enumerate(printed)
        if (fact := site.fact(source.name)) and (truth := _true_inline(inline, fact)) is not None
    ]
    if not stale:
        return
    text, inlines = site.line.text, with_role(site.line.tokens, "inline")
    splices = []
    for nth, _, truth in stale:
        _, start, end = inlines[nth]
        splices.append((start if truth else len(text[:start].rstrip()), end, truth))
    code = spliced(text, splices)
    nth, source, truth = stale[0]
    message = f"{source.name} is {truth or 'not a constant'}, not ({', '.join(source.inline or ())})"
    if not truth:
        message = f"{source.name} is not a constant, but ({', '.join(source.inline or ())}) stands beside it"
    repair = Repair("Update the inline constant" if truth else "Remove the inline constant", code)
    yield Fault("stale-constant", message, "inline", nth, (source.name,), "warning", repair)


def fits_its_value(source: n.Source, fact: Fact) -> bool:
    """Whether its swizzle and its inline constant are right, whatever instruction it is in."""
    if source.element or (source.swizzle and max(source.swizzle) >= fact.width):
        return False
    return not source.inline or _true_inline(source.inline, fact) is None


@lru_cache(maxsize=4096)
def _true_inline(printed: tuple[str, ...], fact: Fact) -> str | None:
    """What should stand in place of an inline constant. None if it is true as it is."""
    if fact.kind != "constant":
        return ""
    if fact.bits not in BIT_SIZES:
        return None
    pairs = zip(printed, fact.values, strict=False)
    if len(printed) == len(fact.values) and all(
        is_reading_of(text, value, fact.bits) for text, value in pairs
    ):
        return None
    base = base_of_reading(printed[0])
    return f"({', '.join(inline_text(value, fact.bits, base) for value in fact.values)})"
