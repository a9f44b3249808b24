"""Checks that hold for the operands of every kind of instruction."""

from collections.abc import Iterator
from functools import lru_cache

from nirls_ir.constants import base_of_format, inline_text, is_format_of
from nirls_ir.diagnostics import Diagnostic, counted, error, line_fix
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.spelling import format_constant_like, spliced, with_role
from nirls_ir.validate.context import CheckContext

BIT_SIZES = (1, 8, 16, 32, 64)
NUM_COMPONENTS = (1, 2, 3, 4, 5, 8, 16)


def check_size(name: str, bit_size: int, num_components: int) -> Iterator[Diagnostic]:
    if bit_size not in BIT_SIZES:
        yield error(
            "bit-size", f"{name} has {bit_size} bits; a value has 1, 8, 16, 32 or 64", "dest", 0, (name,)
        )
    if num_components not in NUM_COMPONENTS:
        message = f"{name} has {num_components} components; a value has 1 to 5, 8 or 16"
        yield error("component-count", message, "dest", 0, (name,))


def check_operands(node: n.Instruction | n.If, context: CheckContext) -> Iterator[Diagnostic]:
    dest = getattr(node, "dest", None)
    if isinstance(dest, n.Def):
        if dest.bit_size not in BIT_SIZES or dest.num_components not in NUM_COMPONENTS:
            yield from check_size(dest.name, dest.bit_size, dest.num_components)
    elif dest is not None:
        yield from _check_element(dest, "dest", 0, context)
    for nth, source in enumerate(node.sources):
        if source.element or source.name[0] == "r":
            yield from _check_element(source, "source", nth, context)
        if isinstance(node, n.Alu):
            continue
        # A swizzle on an unknown value may be its debug name.
        if source.negate or source.absolute or (source.swizzle and context.def_info(source.name)):
            message = "only an ALU instruction can swizzle or modify a source; put a `mov` before this line"
            yield error("swizzle-range", message, "source", nth)


def _check_element(
    operand: n.Source | n.Register, role: str, nth: int, context: CheckContext
) -> Iterator[Diagnostic]:
    def_info, element, name = context.def_info(operand.name), operand.element, operand.name
    if def_info is None:
        return
    length = def_info.values[0] if def_info.kind == "register" else 0
    if element is None:
        if length:
            yield error(
                "register", f"{name} is an array; pick an element, as in {name}[0]", role, nth, (name,)
            )
    elif not length:
        yield error("register", f"{name} is not a register array; remove the subscript", role, nth, (name,))
    elif element.offset >= length:
        message = f"{name} has {counted(length, 'element')}, so there is no element {element.offset}"
        yield error("register", message, role, nth, (name,))


def check_constant(node: n.Constant, context: CheckContext) -> Iterator[Diagnostic]:
    name, bit_size, num_components = node.dest[:3]
    if len(node.values) != num_components:
        message = f"{name} has {counted(num_components, 'component')}, but {len(node.values)} are given"
        yield error("component-count", message, "dest", 0, (name,))
    for nth, value in enumerate(node.values):
        if value >> bit_size:
            yield error(
                "bit-size",
                f"{value:#x} does not fit the {counted(bit_size, 'bit')} of {name}",
                "channel",
                nth,
                (name,),
            )
    for nth, (value, formats) in enumerate(zip(node.values, node.formats, strict=True)):
        for text in formats:
            if bit_size in BIT_SIZES and not is_format_of(text, value, bit_size):
                message = f"{value:#x} is not {text}; the bits are what counts"
                fix = line_fix("Update the numbers to match the bits", format_constant_like(context.line))
                yield error("stale-constant", message, "channel", nth, (name,), "warning", fix)
                return


def check_inline_constants(node: n.Instruction | n.If, context: CheckContext) -> Iterator[Diagnostic]:
    if "(" not in context.line.text:
        return
    printed = [(source, source.inline) for source in node.sources if source.inline]
    stale = [
        (nth, source, truth)
        for nth, (source, inline) in enumerate(printed)
        if (def_info := context.def_info(source.name))
        and (truth := _true_inline(inline, def_info)) is not None
    ]
    if not stale:
        return
    text, inlines = context.line.text, with_role(context.line.tokens, "inline")
    splices = []
    for nth, _, truth in stale:
        _, start, end = inlines[nth]
        splices.append((start if truth else len(text[:start].rstrip()), end, truth))
    code = spliced(text, splices)
    nth, source, truth = stale[0]
    message = f"{source.name} is {truth or 'not a constant'}, not ({', '.join(source.inline or ())})"
    if not truth:
        message = f"{source.name} is not a constant, but ({', '.join(source.inline or ())}) stands beside it"
    fix = line_fix("Update the inline constant" if truth else "Remove the inline constant", code)
    yield error("stale-constant", message, "inline", nth, (source.name,), "warning", fix)


def fits_its_value(source: n.Source, def_info: DefInfo) -> bool:
    """Whether its swizzle and its inline constant are right, whatever instruction it is in."""
    if source.element or (source.swizzle and max(source.swizzle) >= def_info.num_components):
        return False
    return not source.inline or _true_inline(source.inline, def_info) is None


@lru_cache(maxsize=4096)
def _true_inline(printed: tuple[str, ...], def_info: DefInfo) -> str | None:
    """What should stand in place of an inline constant. None if it is true as it is."""
    if def_info.kind != "constant":
        return ""
    if def_info.bit_size not in BIT_SIZES:
        return None
    pairs = zip(printed, def_info.values, strict=False)
    if len(printed) == len(def_info.values) and all(
        is_format_of(text, value, def_info.bit_size) for text, value in pairs
    ):
        return None
    base = base_of_format(printed[0])
    return f"({', '.join(inline_text(value, def_info.bit_size, base) for value in def_info.values)})"
