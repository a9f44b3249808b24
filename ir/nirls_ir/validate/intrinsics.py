"""An intrinsic against its signature, and against what its indices say."""

from collections.abc import Iterator

from nirls_ir.findings import counted
from nirls_ir.opinfo.signatures import Intrinsic as Signature
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.memory import check_memory_access
from nirls_ir.validate.releases import age
from nirls_ir.validate.site import Fault, Site, alternatives, index_place, wrong_result, wrong_width


def check_intrinsic(node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    newest = site.opinfo.intrinsic(node.op)
    if (newest is None or node.variables) and age(site) == "before 2019":
        return
    if newest is None:
        known = site.opinfo.intrinsic_names
        yield site.misspelling("unknown-opcode", "intrinsic", "intrinsic", node.op, known)
        return
    if any(_against(newest, node, site)):
        # The release whose indices are the ones printed is the likeliest to have printed them.
        signatures = sorted(site.opinfo.intrinsics(node.op), key=lambda each: _index_distance(each, node))
        faults = [next(_against(signature, node, site), None) for signature in signatures]
        if faults[0] and all(faults) and age(site) != "before 2019":
            yield _softened_if_newer(faults[0], node, signatures)
        if all(faults):
            return
    yield from check_memory_access(node, site)


def _index_distance(signature: Signature, node: n.Intrinsic) -> tuple[int, int]:
    printed = {name for name, _ in node.indices}
    return abs(len(signature.src_components) - len(node.sources)), len(printed ^ set(signature.indices))


def _softened_if_newer(fault: Fault, node: n.Intrinsic, signatures: list[Signature]) -> Fault:
    """An index that no table gives this intrinsic shows a release whose signature may differ too."""
    known = {"", *(index for signature in signatures for index in signature.indices)}
    if fault.code != "source-count" or node.positional or all(name in known for name, _ in node.indices):
        return fault
    return fault._replace(message=f"{fault.message}, unless a newer Mesa changed it", severity="warning")


def _against(signature: Signature, node: n.Intrinsic, site: Site) -> Iterator[Fault]:
    op, dest = f"`{node.op}`", node.dest
    if len(node.sources) != len(signature.src_components):
        message = f"{op} takes {counted(len(signature.src_components), 'source')}, not {len(node.sources)}"
        yield Fault("source-count", message, "intrinsic")
        return
    if (dest is None) != (signature.dest_components is None):
        message = (
            f"{op} has no result; remove it" if dest else f"{op} has a result; give it a size and a name"
        )
        yield Fault("source-count", message, "dest" if dest else "intrinsic")
        return
    result, facts = site.dest_fact(dest), [site.fact(source.name) for source in node.sources]
    # Every operand that the signature gives no width has the instruction's own.
    own = (dest.name, result.width) if dest and result and signature.dest_components == 0 else None
    for nth, (source, width, fact) in enumerate(
        zip(node.sources, signature.src_components, facts, strict=True)
    ):
        if fact is None or width < 0:
            continue
        what = f"source {nth + 1} of {op}"
        if width and fact.width != width:
            yield wrong_width(what, source, nth, fact, counted(width, "component"))
        elif not width:
            own = own or (source.name, fact.width)
            if fact.width != own[1]:
                fault = wrong_width(
                    what, source, nth, fact, f"{counted(own[1], 'component')}, as {own[0]} has"
                )
                yield fault._replace(suspects=(source.name, own[0]))
    if dest and result:
        if signature.dest_components and result.width != signature.dest_components:
            reason = f"{op} gives {counted(signature.dest_components, 'component')}"
            yield wrong_result("component-count", dest, result, reason)
        if signature.bit_sizes:
            if result.bits not in signature.bit_sizes:
                yield wrong_result(
                    "bit-size", dest, result, f"{op} gives {alternatives(signature.bit_sizes)} bits"
                )
        elif (
            (at := signature.bit_size_src) is not None and (model := facts[at]) and model.bits != result.bits
        ):
            name = node.sources[at].name
            yield wrong_result("bit-size", dest, result, f"{op} gives the {model.bits} bits of {name}", name)
    if own:
        yield from _check_write_mask(node, site, *own)


def _check_write_mask(node: n.Intrinsic, site: Site, name: str, width: int) -> Iterator[Fault]:
    letters = node.named("write_mask")
    letters = letters and letters.partition(" ")[0]  # inside a C comment, ` /*15*/` is left as ` *15*`
    mask = sum({1 << n.CHANNELS.get(letter, n.NO_SUCH_CHANNEL) for letter in letters or ""})
    if letters and letters.isdecimal():
        mask = node.number("write_mask") or 0
    # The letters show only the channels that exist; the bare number shows all.
    for signature in site.opinfo.intrinsics(node.op) if node.positional and letters is not None else ():
        if len(node.positional) == len(signature.indices):
            numbers = dict(zip(signature.indices, node.positional, strict=True))
            mask |= max(0, numbers.get("write_mask", numbers.get("wrmask", 0)))
            break
    if width <= 16 and mask >> width:
        message = f"the write mask names a channel that {name}, with {counted(width, 'component')}, lacks"
        yield Fault("write-mask", message, *index_place(node, "write_mask"), (name,))
