"""An ALU instruction against its opcode's signature."""

from collections import Counter
from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error, line_fix
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.opinfo.traits import VIVANTE_PAIRS
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.releases import ONE_BIT_BOOLEANS
from nirls_ir.syntax.spelling import swizzle_text
from nirls_ir.validate.context import CheckContext, wrong_result
from nirls_ir.validate.other_releases import unknown_name

_FLOAT_SIZES = (16, 32, 64)
FAMILY_OF_CONTROL = dict.fromkeys(("no-contract", "no-reassoc", "no-transform"), "exact")


def check_alu(node: n.Alu, context: CheckContext) -> Iterator[Diagnostic]:
    newest = context.opinfo.opcode(node.op)
    if newest is None:
        if not context.is_before(ONE_BIT_BOOLEANS):
            yield unknown_name("opcode", node.op, context.opinfo.opcode_names, context)
        return
    diagnostic = next(_against(newest, node, context), None)
    if diagnostic and all(
        any(_against(other, node, context)) for other in context.opinfo.opcodes(node.op)[1:]
    ):
        yield from _unless_it_was_once_right(diagnostic, newest, node, context)
    if node.controls and newest.float_controls is not None:
        yield from _check_controls(newest.float_controls, node, context)


def _unless_it_was_once_right(
    diagnostic: Diagnostic, opcode: Opcode, node: n.Alu, context: CheckContext
) -> Iterator[Diagnostic]:
    """Before 2019 a boolean had 32 bits, and a swizzle such as `.xyz` was not always printed."""
    if context.is_since(ONE_BIT_BOOLEANS):
        yield diagnostic
        return
    output, *inputs = (
        kind._replace(bit_size=32) if kind.bit_size == 1 else kind
        for kind in (opcode.output_type, *opcode.input_types)
    )
    diagnostics = _against(opcode._replace(output_type=output, input_types=tuple(inputs)), node, context)
    if any(each.code != "component-count" or not context.is_before(ONE_BIT_BOOLEANS) for each in diagnostics):
        yield diagnostic


def _against(opcode: Opcode, node: n.Alu, context: CheckContext) -> Iterator[Diagnostic]:
    if len(node.sources) != len(opcode.input_types):
        message = f"`{node.op}` takes {counted(len(opcode.input_types), 'source')}, not {len(node.sources)}"
        yield error("source-count", message, "opcode")
        return
    result, def_infos = (
        context.dest_info(node.dest),
        [context.def_info(source.name) for source in node.sources],
    )
    yield from _check_bit_sizes(opcode, node, result, def_infos)
    if result:
        yield from _check_channels(opcode, node, result, def_infos)
    if "sat" in node.flags and opcode.output_type.base != "float" and node.op != "mov":
        yield error(
            "float-control", f"`.sat` clamps a float, but `{node.op}` gives {opcode.output_type}", "flag"
        )


def _check_bit_sizes(
    opcode: Opcode, node: n.Alu, result: DefInfo | None, def_infos: list[DefInfo | None]
) -> Iterator[Diagnostic]:
    unsized: list[tuple[str, int, str, DefInfo]] = []  # role, nth, name, def info
    sizes, floats = set(), False
    for nth, (source, kind, def_info) in enumerate(
        zip(node.sources, opcode.input_types, def_infos, strict=True)
    ):
        if def_info is None:
            continue
        if not kind.bit_size:
            unsized.append(("source", nth, source.name, def_info))
            sizes.add(def_info.bit_size)
            floats |= kind.base == "float"
        elif def_info.bit_size != kind.bit_size:
            message = f"source {nth + 1} of `{node.op}` is a {kind}, but {source.name} is {def_info.size}"
            yield error("bit-size", f"{message}; convert it first", "source", nth, (source.name,))
    kind = opcode.output_type
    if result and not kind.bit_size:
        unsized.append(("dest", 0, node.dest.name, result))
        sizes.add(result.bit_size)
        floats |= kind.base == "float"
    elif result and result.bit_size != kind.bit_size:
        yield wrong_result("bit-size", node.dest, result, f"`{node.op}` gives a {kind}")
    if not unsized:
        return
    role, nth, name, def_info = unsized[0]
    if len(sizes) > 1:
        yield _odd_size_out(node.op, unsized)
    elif floats and def_info.bit_size not in _FLOAT_SIZES:
        message = f"`{node.op}` works on floats of 16, 32 or 64 bits, but {name} is {def_info.size}"
        yield error("bit-size", message, role, nth, (name,))
    elif node.op in ("ufind_msb", "ufind_msb_rev") and def_info.bit_size < 32 and name[0] == "%":
        message = f"`{node.op}` works on 32 or 64 bits, but {name} is {def_info.size}"
        yield error("bit-size", message, role, nth, (name,))


def _odd_size_out(op: str, operands: list[tuple[str, int, str, DefInfo]]) -> Diagnostic:
    votes = Counter(def_info.bit_size for *_, def_info in operands)
    usual = votes.most_common(1)[0][0]
    role, nth, name, def_info = next(operand for operand in operands if operand[3].bit_size != usual)
    witness = next(other for _, _, other, its in operands if its.bit_size == usual)
    # The sources may all be one value, which is then as likely to be wrong as the result.
    tied = {other for _, _, other, its in operands if its.bit_size == usual} == {witness}
    advice = f"make it {usual}-bit" if role == "dest" else "convert one of them"
    message = (
        f"`{op}` works at one bit size, but {name} has {def_info.bit_size} and {witness} has {usual}; "
        + advice
    )
    return error("bit-size", message, role, nth, (name, witness) if tied else (name,))


def _check_channels(
    opcode: Opcode, node: n.Alu, result: DefInfo, def_infos: list[DefInfo | None]
) -> Iterator[Diagnostic]:
    dest, written = node.dest, result.num_components
    if isinstance(dest, n.Register) and dest.mask:
        written = len(dest.mask)
        if max(dest.mask) >= result.num_components:
            message = f"the write mask names a channel that {dest.name}, which is {result.size}, lacks"
            yield error("write-mask", message, "dest", 0, (dest.name,))
    if opcode.output_size and result.num_components != opcode.output_size and isinstance(dest, n.Def):
        reason = f"`{node.op}` gives {counted(opcode.output_size, 'component')}"
        yield wrong_result("component-count", dest, result, reason)
    for nth, (source, size, def_info) in enumerate(
        zip(node.sources, opcode.input_sizes, def_infos, strict=True)
    ):
        if def_info is None:
            continue
        if source.swizzle and max(source.swizzle) >= def_info.num_components:
            channels = swizzle_text(tuple(range(min(def_info.num_components, 16))), def_info.num_components)
            message = f"{source.name} is {def_info.size}, so a swizzle can read only its {channels}"
            yield error("swizzle-range", message, "source", nth, (source.name,))
        given, wanted = len(source.swizzle) if source.swizzle else def_info.num_components, size or written
        is_pair = node.op in VIVANTE_PAIRS and (given, wanted) == (1, 2) and dest.name[0] != "%"
        if given != wanted and not is_pair:
            has = f"its swizzle picks {given}" if source.swizzle else f"it is {def_info.size}"
            why = "" if size else f" for {dest.name}"
            message = f"`{node.op}` needs {counted(wanted, 'component')} of {source.name}{why}, but {has}; "
            message += f"give it a swizzle of {counted(wanted, 'letter')}"
            suspects = (*(() if source.swizzle else (source.name,)), *(() if size else (dest.name,)))
            yield error("component-count", message, "source", nth, suspects)


def _check_controls(allowed: frozenset[str], node: n.Alu, context: CheckContext) -> Iterator[Diagnostic]:
    refused = [control for control in node.controls if FAMILY_OF_CONTROL.get(control, control) not in allowed]
    if refused:
        fix = None
        if len(refused) == len(node.controls):
            fix = line_fix(
                "Remove the float controls",
                context.line.replaced(context.line.span("controls"), "").rstrip(),
                False,
            )
        message = f"`{node.op}` cannot carry the float control {', '.join(refused)}; remove it"
        yield error("float-control", message, "controls", fix=fix)
