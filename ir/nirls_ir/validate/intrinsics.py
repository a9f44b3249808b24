"""An intrinsic against its signature, and then against what its indices say."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, counted, error
from nirls_ir.opinfo.indices import Indices
from nirls_ir.opinfo.signatures import Intrinsic as Signature
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.releases import NEW_DIALECT, ONE_BIT_BOOLEANS
from nirls_ir.validate import derefs, io, memory, registers, vendors
from nirls_ir.validate.context import (
    CheckContext,
    IntrinsicCheck,
    alternatives,
    index_place,
    wrong_components,
    wrong_result,
)
from nirls_ir.validate.other_releases import from_other_release, unknown_name

# Each module lists the intrinsics that its checks concern; `=name` stands for all that print that index.
_CHECKS: dict[str, list[IntrinsicCheck]] = {}
for _module in (memory, io, registers, vendors, derefs):
    for _check, _names in _module.CHECKS.items():
        for _name in _names.split():
            _CHECKS.setdefault(_name, []).append(_check)


def check_intrinsic(node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    newest = context.opinfo.intrinsic(node.op)
    if (newest is None or node.variables) and context.is_before(ONE_BIT_BOOLEANS):
        return
    if newest is None:
        yield unknown_name("intrinsic", node.op, context.opinfo.intrinsic_names, context)
        return
    indices = _named_indices(node, context)
    if any(_against(newest, node, indices, context)):
        signatures = context.opinfo.intrinsics(node.op)
        if all(any(_against(each, node, indices, context)) for each in signatures):
            if not context.is_before(ONE_BIT_BOOLEANS):
                yield _mismatch(node.signature(context.opinfo) or newest, node, indices, context)
            return
    for key in (node.op, *(f"={name}" for name in indices)):
        for check in _CHECKS.get(key, ()):
            yield from check(node, indices, context)


def _named_indices(node: n.Intrinsic, context: CheckContext) -> Indices:
    """A release between two tables may order its bare numbers otherwise, so those alone are not trusted."""
    indices = node.decoded(node.signature(context.opinfo) if node.positional else None)
    return Indices((name, indices[name]) for name, _ in node.indices if name)


def _mismatch(signature: Signature, node: n.Intrinsic, indices: Indices, context: CheckContext) -> Diagnostic:
    diagnostic = next(_against(signature, node, indices, context))
    literals = node.variables or node.positional or [text for name, text in node.indices if not name]
    if literals and signature.src_components and not node.sources and context.is_since(NEW_DIALECT):
        message = f"a source is a value such as %3, not `{literals[0]}`; define a constant with `load_const`"
        return diagnostic._replace(message=message)
    if context.opinfo.pinned or diagnostic.code == "write-mask":
        return diagnostic
    # An index that no table gives this intrinsic shows a release whose signature may differ too.
    known = {index for each in context.opinfo.intrinsics(node.op) for index in each.indices}
    has_new_index = diagnostic.code == "source-count" and not node.positional and indices.keys() - known
    return diagnostic if signature.is_common and not has_new_index else from_other_release(diagnostic)


def _against(
    signature: Signature, node: n.Intrinsic, indices: Indices, context: CheckContext
) -> Iterator[Diagnostic]:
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
    result = context.dest_info(dest)
    # Every operand that the signature gives no number of components has the instruction's own.
    own = (dest.name, result.num_components) if dest and result and signature.dest_components == 0 else None
    for nth, (source, wanted) in enumerate(zip(node.sources, signature.src_components, strict=True)):
        def_info, what = context.def_info(source.name), f"source {nth + 1} of {op}"
        if def_info is None or wanted < 0:
            continue
        if wanted and def_info.num_components != wanted:
            yield wrong_components(what, source, nth, def_info, counted(wanted, "component"))
        elif not wanted:
            own = own or (source.name, def_info.num_components)
            if def_info.num_components != own[1]:
                own_count = f"{counted(own[1], 'component')}, as {own[0]} has"
                yield wrong_components(what, source, nth, def_info, own_count)._replace(
                    suspects=(source.name, own[0])
                )
    yield from _check_result(signature, node, context)
    if own and own[1] <= 16 and (indices.number("write_mask") or 0) >> own[1]:
        message = f"the write mask names a channel that {own[0]}, with {counted(own[1], 'component')}, lacks"
        yield error("write-mask", message, *index_place(node, "write_mask"), (own[0],))


def _check_result(signature: Signature, node: n.Intrinsic, context: CheckContext) -> Iterator[Diagnostic]:
    dest, result, gives = node.dest, context.dest_info(node.dest), f"`{node.op}` gives"
    if not dest or not result:
        return
    if signature.dest_components and result.num_components != signature.dest_components:
        reason = f"{gives} {counted(signature.dest_components, 'component')}"
        yield wrong_result("component-count", dest, result, reason)
    if signature.bit_sizes:
        if result.bit_size not in signature.bit_sizes:
            yield wrong_result("bit-size", dest, result, f"{gives} {alternatives(signature.bit_sizes)} bits")
    elif signature.bit_size_src is not None:
        name = node.sources[signature.bit_size_src].name
        if (model := context.def_info(name)) and model.bit_size != result.bit_size:
            yield wrong_result("bit-size", dest, result, f"{gives} the {model.bit_size} bits of {name}", name)
