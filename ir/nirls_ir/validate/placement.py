"""Whether a line may stand where it does: definitions before uses, and phis against predecessors."""

from collections.abc import Iterator

from nirls_ir.diagnostics import Diagnostic, Place, Related, error, line_fix
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader

_DIGITS = "0123456789"


def check_placement(shader: ParsedShader, function: ParsedFunction, row: int) -> Diagnostic | None:
    node, uses = function.lines.templates[row].node, function.lines.uses(row)
    if not function.is_unabridged or type(node) is n.Broken:
        return None
    if type(node) is n.Phi:
        return next(_check_phi(function, row, node, uses), None) if function.has_known_preds(row) else None
    if isinstance(node, n.Intrinsic) and node.op == "decl_reg" and function.block_number(row):
        return error("register", "`decl_reg` belongs in the function's first block", "intrinsic")
    for nth, name in enumerate(uses):
        if name[0] == "&" or (name[0] == "r" and (function.has_broken_register or name in shader.globals)):
            continue
        if (definition := function.definitions.get(name)) is None:
            return _undefined(function, row, nth)
        if name[0] == "r" or (
            function.dominates(definition, row) if function.has_known_dominance else definition < row
        ):
            continue
        message = f"{name} is not defined on every path to this line; define it earlier, or add a phi"
        if definition >= row:
            message = f"{name} is used before it is defined; move its definition above this line"
        # A line that was moved may be too late for its users and out of reach of its sources.
        places = (f"place of {each}" for each in (name, function.lines.defines[row]) if each)
        return error("dominance", message, "source", nth, (name, *places))
    return None


def _undefined(function: ParsedFunction, row: int, nth: int) -> Diagnostic:
    line = function.lines[row]
    name = line.uses[nth]
    role, nth = ("source", nth) if nth < len(getattr(line.template.node, "sources", ())) else ("dest", 0)
    message = f"{name} is not {'declared' if name[0] == 'r' else 'defined'} in this function"
    above = [each for each in _one_slip_from(name) if function.definitions.get(each, row) < row]
    if not above:
        return error("undefined-value", message, role, nth, (name,))
    guess, span = max(above, key=function.definitions.__getitem__), line.span(role, nth)
    code = line.replaced(span, line.text[span.start : span.end].replace(name, guess, 1))
    fix = line_fix(f"Change to {guess}", code, safe=False)
    return error("undefined-value", f"{message}; did you mean {guess}?", role, nth, (name,), fix=fix)


def _one_slip_from(name: str) -> Iterator[str]:
    """The names with one digit more, fewer or different, or with two exchanged."""
    for at in range(len(name.rstrip(_DIGITS)), min(len(name), 16) + 1):
        head, tail = name[:at], name[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for digit in _DIGITS:
            yield head + digit + tail
            yield head + digit + tail[1:]


def _check_phi(function: ParsedFunction, row: int, phi: n.Phi, uses: tuple[str, ...]) -> Iterator[Diagnostic]:
    cfg, templates, number = function.cfg, function.lines.templates, function.block_number(row)
    if function.has_known_dominance:
        for above in range(row - 1, function.block_starts[number], -1):
            if isinstance(templates[above].node, n.Phi):
                break
            if templates[above].is_instruction:
                related = Related(Place(above), "this instruction comes first")
                message = "a phi belongs at the top of its block; move it up"
                yield error("phi", message, "phi", related=(related,))
        if phi.blocks != cfg.pred_names[number]:
            yield from _check_phi_blocks(phi, function, number)
    for nth, (block, name) in enumerate(zip(phi.blocks, uses, strict=False)):
        if (definition := function.definitions.get(name)) is None:
            yield _undefined(function, row, nth)
        elif (
            name[0] != "r"
            and function.has_known_dominance
            and not cfg.dominance.dominates(function.block_number(definition), cfg.index_of[block])
        ):
            message = f"{name} is not defined on every path to the end of {block}"
            yield error("dominance", message, "source", nth, (name,))


def _check_phi_blocks(phi: n.Phi, function: ParsedFunction, number: int) -> Iterator[Diagnostic]:
    name = function.cfg.block_names[number]
    preds = dict.fromkeys(map(str, function.cfg.pred_names[number]))
    if len(preds) == len(phi.blocks) and preds.keys() == set(phi.blocks):
        return
    # When the control flow is what changed, every phi of the block is wrong in the same way.
    cause = (f"{name}: {' '.join(sorted(phi.blocks))}",)
    listed = f"its predecessors are {', '.join(list(preds)[:20])}" if preds else "it has no predecessors"
    seen: set[str] = set()
    for nth, pred in enumerate(phi.blocks):
        if pred not in preds:
            yield error("phi", f"{pred} does not lead to {name}: {listed}", "block", nth, cause)
        if pred in seen:
            yield error("phi", f"this phi has two sources for {pred}, and {listed}", "block", nth, cause)
        seen.add(pred)
    missing = ", ".join([pred for pred in preds if pred not in seen][:20])
    yield error("phi", f"this phi needs a source for {missing}, which also leads to {name}", "phi", 0, cause)
