"""An intrinsic against its signature, and against what its indices say."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.opinfo.signatures import Intrinsic as Signature
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.releases import ONE_BIT_BOOLEANS
from nirls_ir.validate.context import CheckContext, alternatives, index_place, wrong_result, wrong_width
from nirls_ir.validate.memory import check_memory_access


def check_intrinsic(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    newest = context.opinfo.intrinsic(node.op)
    if (newest is None or node.variables) and context.is_before(ONE_BIT_BOOLEANS):
        return
    if newest is None:
        known = context.opinfo.intrinsic_names
        yield context.misspelling("unknown-opcode", "intrinsic", "intrinsic", node.op, known)
        return
    if any(_against(newest, node, context)):
        # The release whose indices are the ones printed is the likeliest to have printed them.
        signatures = sorted(context.opinfo.intrinsics(node.op), key=lambda each: _index_distance(each, node))
        diagnostics = [next(_against(signature, node, context), None) for signature in signatures]
        if diagnostics[0] and all(diagnostics) and not context.is_before(ONE_BIT_BOOLEANS):
            yield _softened_if_newer(diagnostics[0], node, signatures)
        if all(diagnostics):
            return
    yield from check_memory_access(node, context)


def _index_distance(signature: Signature, node: n.Intrinsic) -> tuple[int, int]:
    printed = {name for name, _ in node.indices}
    return abs(len(signature.src_components) - len(node.sources)), len(printed ^ set(signature.indices))


def _softened_if_newer(diagnostic: Diagnostic, node: n.Intrinsic, signatures: list[Signature]) -> Diagnostic:
    """An index that no table gives this intrinsic shows a release whose signature may differ too."""
    known = {"", *(index for signature in signatures for index in signature.indices)}
    if diagnostic.code != "source-count" or node.positional or all(name in known for name, _ in node.indices):
        return diagnostic
    return diagnostic._replace(
        message=f"{diagnostic.message}, unless a newer Mesa changed it", severity="warning"
    )


def _against(signature: Signature, node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    op, dest = f"`{node.op}`", node.dest
    if len(node.sources) != len(signature.src_components):
        message = f"{op} takes {counted(len(signature.src_components), 'source')}, not {len(node.sources)}"
        yield error("source-count", message, "intrinsic")
        return
    if (dest is None) != (signature.dest_components is None):
        message = (
            f"{op} has no result; remove it" if dest else f"{op} has a result; give it a size and a name"
        )
        yield error("source-count", message, "dest" if dest else "intrinsic")
        return
    result, def_infos = context.dest_info(dest), [context.def_info(source.name) for source in node.sources]
    # Every operand that the signature gives no width has the instruction's own.
    own = (dest.name, result.num_components) if dest and result and signature.dest_components == 0 else None
    for nth, (source, num_components, def_info) in enumerate(
        zip(node.sources, signature.src_components, def_infos, strict=True)
    ):
        if def_info is None or num_components < 0:
            continue
        what = f"source {nth + 1} of {op}"
        if num_components and def_info.num_components != num_components:
            yield wrong_width(what, source, nth, def_info, counted(num_components, "component"))
        elif not num_components:
            own = own or (source.name, def_info.num_components)
            if def_info.num_components != own[1]:
                diagnostic = wrong_width(
                    what, source, nth, def_info, f"{counted(own[1], 'component')}, as {own[0]} has"
                )
                yield diagnostic._replace(suspects=(source.name, own[0]))
    if dest and result:
        if signature.dest_components and result.num_components != signature.dest_components:
            reason = f"{op} gives {counted(signature.dest_components, 'component')}"
            yield wrong_result("component-count", dest, result, reason)
        if signature.bit_sizes:
            if result.bit_size not in signature.bit_sizes:
                yield wrong_result(
                    "bit-size", dest, result, f"{op} gives {alternatives(signature.bit_sizes)} bits"
                )
        elif (
            (at := signature.bit_size_src) is not None
            and (model := def_infos[at])
            and model.bit_size != result.bit_size
        ):
            name = node.sources[at].name
            yield wrong_result(
                "bit-size", dest, result, f"{op} gives the {model.bit_size} bits of {name}", name
            )
    if own:
        yield from _check_write_mask(node, context, *own)


def _check_write_mask(
    node: n.Intrinsic, context: CheckContext, name: str, num_components: int
) -> Iterator[Diagnostic]:
    letters = node.named("write_mask")
    letters = letters and letters.partition(" ")[0]  # inside a C comment, ` /*15*/` is left as ` *15*`
    mask = sum({1 << n.CHANNELS.get(letter, n.NO_SUCH_CHANNEL) for letter in letters or ""})
    if letters and letters.isdecimal():
        mask = node.number("write_mask") or 0
    # The letters show only the channels that exist; the bare number shows all.
    for signature in context.opinfo.intrinsics(node.op) if node.positional and letters is not None else ():
        if len(node.positional) == len(signature.indices):
            numbers = dict(zip(signature.indices, node.positional, strict=True))
            mask |= max(0, numbers.get("write_mask", numbers.get("wrmask", 0)))
            break
    if num_components <= 16 and mask >> num_components:
        message = (
            f"the write mask names a channel that {name}, with {counted(num_components, 'component')}, lacks"
        )
        yield error("write-mask", message, *index_place(node, "write_mask"), (name,))
