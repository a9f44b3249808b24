"""Whether a line may stand where it does: definitions before uses, and phis against predecessors."""

from collections.abc import Iterator

from nirls_ir.findings import Place, Related
from nirls_ir.model.function import Function
from nirls_ir.syntax import nodes as n
from nirls_ir.validate.site import Fault, Repair, nearest

_MAX_NAMES_TO_SEARCH = 2_000


def check_placement(function: Function, row: int) -> Fault | None:
    if not function.is_complete:
        return None
    node = function.lines[row].form.node
    if isinstance(node, n.Broken):
        return None
    if isinstance(node, n.Phi):
        return next(_check_phi(function, row, node), None)
    if isinstance(node, n.Intrinsic) and node.op == "decl_reg" and function.block_number(row):
        return Fault("register", "`decl_reg` belongs in the function's first block", "intrinsic")
    for nth, name in enumerate(function.lines[row].uses):
        if name[0] != "&" and (fault := _check_use(function, row, nth, row)):
            return fault
    return None


def _check_use(function: Function, row: int, nth: int, used_at: int, block: str = "") -> Fault | None:
    """`used_at` is where the value is read: for a phi, the end of the predecessor `block`."""
    name = function.lines[row].uses[nth]
    definition = function.definitions.get(name)
    if definition is None:
        return _undefined(function, row, nth)
    if name[0] == "r" or not (function.has_sound_flow or not block):
        return None
    if function.dominates(definition, used_at) if function.has_sound_flow else definition < used_at:
        return None
    if block:
        if not function.flow.dominance.is_reachable(function.block_number(used_at)) or definition == used_at:
            return None
        message = f"{name} is not defined on every path to the end of {block}"
    elif definition >= row:
        message = f"{name} is used before it is defined; move its definition above this line"
    else:
        message = (
            f"{name} is not defined on every path to this line; merge it with a phi, or define it earlier"
        )
    return Fault("dominance", message, "source", nth, (name,))


def _undefined(function: Function, row: int, nth: int) -> Fault:
    line = function.lines[row]
    name = line.uses[nth]
    role = "source" if nth < len(getattr(line.form.node, "sources", ())) else "dest"
    message = f"{name} is not {'declared' if name[0] == 'r' else 'defined'} in this function"
    above = function.lines[max(function.rows.start, row - _MAX_NAMES_TO_SEARCH) : row]
    guess = None
    if function.has_few_undefined_names:
        guess = nearest(
            name, [other.defines for other in above if other.defines and other.defines[0] == name[0]]
        )
    if guess is None:
        return Fault("undefined-value", message, role, nth * (role == "source"), (name,))
    start, end = line.span(role, nth * (role == "source"))
    code = line.text[:start] + line.text[start:end].replace(name, guess, 1) + line.text[end:]
    repair = Repair(f"Change to {guess}", code, safe=False)
    return Fault(
        "undefined-value",
        f"{message}; did you mean {guess}?",
        role,
        nth * (role == "source"),
        (name,),
        repair=repair,
    )


def _check_phi(function: Function, row: int, phi: n.Phi) -> Iterator[Fault]:
    flow, starts, number = function.flow, function.block_starts, function.block_number(row)
    if function.has_sound_flow:
        for above in range(row - 1, starts[number], -1):
            node = function.lines[above].form.node
            if isinstance(node, n.Phi):
                break
            if function.lines[above].form.is_instruction:
                related = Related(Place(above), "this instruction comes first")
                yield Fault(
                    "phi", "a phi belongs at the top of its block; move it up", "phi", related=(related,)
                )
        yield from _check_phi_blocks(phi, function, number)
    for nth, block in enumerate(phi.blocks):
        end = starts[flow.index_of[block] + 1] - 1 if block in flow.index_of else row
        if fault := _check_use(function, row, nth, end, block):
            yield fault


def _check_phi_blocks(phi: n.Phi, function: Function, number: int) -> Iterator[Fault]:
    vertex = function.flow.vertices[number]
    preds = dict.fromkeys(map(str, function.flow.names(vertex.preds)))
    if len(preds) == len(phi.blocks) and preds.keys() == set(phi.blocks):
        return
    # When the control flow is what changed, every phi of the block is wrong in the same way.
    cause = (f"{vertex.name}: {' '.join(sorted(phi.blocks))}",)
    listed = f"its predecessors are {', '.join(list(preds)[:20])}" if preds else "it has no predecessors"
    seen: set[str] = set()
    for nth, block in enumerate(phi.blocks):
        if block not in preds:
            yield Fault("phi", f"{block} does not lead to {vertex.name}: {listed}", "block", nth, cause)
        if block in seen:
            yield Fault("phi", f"this phi has two sources for {block}, and {listed}", "block", nth, cause)
        seen.add(block)
    missing = ", ".join([pred for pred in preds if pred not in seen][:20])
    yield Fault(
        "phi", f"this phi needs a source for {missing}, which also leads to {vertex.name}", "phi", 0, cause
    )
