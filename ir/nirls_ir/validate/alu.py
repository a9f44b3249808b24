"""An ALU instruction against its opcode's signature."""

from collections import Counter
from collections.abc import Iterator

from nirls_ir.findings import counted
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.printing import swizzle_text
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.facts import Fact
from nirls_ir.validate.releases import age
from nirls_ir.validate.site import Fault, Repair, Site, wrong_result

# etnaviv widens these results to a pair after NIR is validated, and leaves the write mask at `x`.
PAIRED_RESULTS = ("flog2", "fsin", "fcos", "fdiv")
_FLOAT_SIZES = (16, 32, 64)
FAMILY_OF_CONTROL = dict.fromkeys(("no-contract", "no-reassoc", "no-transform"), "exact")


def check_alu(node: n.Alu, site: Site) -> Iterator[Fault]:
    newest = site.opinfo.opcode(node.op)
    if newest is None:
        if age(site) != "before 2019":
            yield site.misspelling("unknown-opcode", "opcode", "opcode", node.op, site.opinfo.opcode_names)
        return
    fault = next(_against(newest, node, site), None)
    if fault and all(any(_against(other, node, site)) for other in site.opinfo.opcodes(node.op)[1:]):
        yield from _unless_it_was_once_right(fault, newest, node, site)
    if node.controls and newest.float_controls is not None:
        yield from _check_controls(newest.float_controls, node, site)


def _unless_it_was_once_right(fault: Fault, opcode: Opcode, node: n.Alu, site: Site) -> Iterator[Fault]:
    """Before 2019 a boolean had 32 bits, and a swizzle such as `.xyz` was not always printed."""
    if age(site) == "since 2019":
        yield fault
        return
    output, *inputs = (
        kind._replace(bits=32) if kind.bits == 1 else kind
        for kind in (opcode.output_type, *opcode.input_types)
    )
    faults = _against(opcode._replace(output_type=output, input_types=tuple(inputs)), node, site)
    if any(each.code != "component-count" or age(site) == "unknown" for each in faults):
        yield fault


def _against(opcode: Opcode, node: n.Alu, site: Site) -> Iterator[Fault]:
    if len(node.sources) != len(opcode.input_types):
        message = f"`{node.op}` takes {counted(len(opcode.input_types), 'source')}, not {len(node.sources)}"
        yield Fault("source-count", message, "opcode")
        return
    result, facts = site.dest_fact(node.dest), [site.fact(source.name) for source in node.sources]
    yield from _check_bit_sizes(opcode, node, result, facts)
    if result:
        yield from _check_channels(opcode, node, result, facts)
    if "sat" in node.flags and opcode.output_type.base != "float" and node.op != "mov":
        yield Fault(
            "float-control", f"`.sat` clamps a float, but `{node.op}` gives {opcode.output_type}", "flag"
        )


def _check_bit_sizes(
    opcode: Opcode, node: n.Alu, result: Fact | None, facts: list[Fact | None]
) -> Iterator[Fault]:
    unsized: list[tuple[str, int, str, Fact]] = []  # role, nth, name, fact
    sizes, floats = set(), False
    for nth, (source, kind, fact) in enumerate(zip(node.sources, opcode.input_types, facts, strict=True)):
        if fact is None:
            continue
        if not kind.bits:
            unsized.append(("source", nth, source.name, fact))
            sizes.add(fact.bits)
            floats |= kind.base == "float"
        elif fact.bits != kind.bits:
            message = f"source {nth + 1} of `{node.op}` is a {kind}, but {source.name} is {fact.size}"
            yield Fault("bit-size", f"{message}; convert it first", "source", nth, (source.name,))
    kind = opcode.output_type
    if result and not kind.bits:
        unsized.append(("dest", 0, node.dest.name, result))
        sizes.add(result.bits)
        floats |= kind.base == "float"
    elif result and result.bits != kind.bits:
        yield wrong_result("bit-size", node.dest, result, f"`{node.op}` gives a {kind}")
    if not unsized:
        return
    role, nth, name, fact = unsized[0]
    if len(sizes) > 1:
        yield _odd_size_out(node.op, unsized)
    elif floats and fact.bits not in _FLOAT_SIZES:
        message = f"`{node.op}` works on floats of 16, 32 or 64 bits, but {name} is {fact.size}"
        yield Fault("bit-size", message, role, nth, (name,))
    elif node.op in ("ufind_msb", "ufind_msb_rev") and fact.bits < 32 and name[0] == "%":
        message = f"`{node.op}` works on 32 or 64 bits, but {name} is {fact.size}"
        yield Fault("bit-size", message, role, nth, (name,))


def _odd_size_out(op: str, operands: list[tuple[str, int, str, Fact]]) -> Fault:
    votes = Counter(fact.bits for *_, fact in operands)
    usual = votes.most_common(1)[0][0]
    role, nth, name, fact = next(operand for operand in operands if operand[3].bits != usual)
    witness = next(other for _, _, other, its in operands if its.bits == usual)
    # The sources may all be one value, which is then as likely to be wrong as the result.
    tied = {other for _, _, other, its in operands if its.bits == usual} == {witness}
    advice = f"make it {usual}-bit" if role == "dest" else "convert one of them"
    message = f"`{op}` works at one bit size, but {name} has {fact.bits} and {witness} has {usual}; {advice}"
    return Fault("bit-size", message, role, nth, (name, witness) if tied else (name,))


def _check_channels(opcode: Opcode, node: n.Alu, result: Fact, facts: list[Fact | None]) -> Iterator[Fault]:
    dest, written = node.dest, result.width
    if isinstance(dest, n.Register) and dest.mask:
        written = len(dest.mask)
        if max(dest.mask) >= result.width:
            message = f"the write mask names a channel that {dest.name}, which is {result.size}, lacks"
            yield Fault("write-mask", message, "dest", 0, (dest.name,))
    if opcode.output_size and result.width != opcode.output_size and isinstance(dest, n.Value):
        reason = f"`{node.op}` gives {counted(opcode.output_size, 'component')}"
        yield wrong_result("component-count", dest, result, reason)
    for nth, (source, size, fact) in enumerate(zip(node.sources, opcode.input_sizes, facts, strict=True)):
        if fact is None:
            continue
        if source.swizzle and max(source.swizzle) >= fact.width:
            channels = swizzle_text(tuple(range(min(fact.width, 16))), fact.width)
            message = f"{source.name} is {fact.size}, so a swizzle can read only its {channels}"
            yield Fault("swizzle-range", message, "source", nth, (source.name,))
        given, wanted = len(source.swizzle) if source.swizzle else fact.width, size or written
        is_pair = node.op in PAIRED_RESULTS and (given, wanted) == (1, 2) and dest.name[0] != "%"
        if given != wanted and not is_pair:
            has = f"its swizzle picks {given}" if source.swizzle else f"it is {fact.size}"
            why = "" if size else f" for {dest.name}"
            message = f"`{node.op}` needs {counted(wanted, 'component')} of {source.name}{why}, but {has}; "
            message += f"give it a swizzle of {counted(wanted, 'letter')}"
            suspects = (*(() if source.swizzle else (source.name,)), *(() if size else (dest.name,)))
            yield Fault("component-count", message, "source", nth, suspects)


def _check_controls(allowed: frozenset[str], node: n.Alu, site: Site) -> Iterator[Fault]:
    refused = [control for control in node.controls if FAMILY_OF_CONTROL.get(control, control) not in allowed]
    if refused:
        repair = None
        if len(refused) == len(node.controls):
            repair = Repair(
                "Remove the float controls",
                site.line.replaced(site.line.span("controls"), "").rstrip(),
                False,
            )
        message = f"`{node.op}` cannot carry the float control {', '.join(refused)}; remove it"
        yield Fault("float-control", message, "controls", repair=repair)
