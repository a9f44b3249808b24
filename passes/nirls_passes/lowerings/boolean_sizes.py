"""Which lines a boolean ties together, and the size that each boolean takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_passes.operation import operation_of

FULL_SIZE = 32


def is_boolean(def_info: DefInfo | None) -> bool:
    return def_info is not None and def_info.bit_size == 1


def sized_comparison(op: str, bit_size: int) -> str:
    """`flt` and 16 give `flt16`, `i2b1` gives `i2b16`, `ball_iequal2` gives `b16all_iequal2`."""
    if op.startswith(("ball_", "bany_")):
        return f"b{bit_size}{op[1:]}"
    return f"{op[:-1] if op.endswith('2b1') else op}{bit_size}"


def connected_rows(shader: ParsedShader, start: Iterable[int]) -> set[int]:
    """The smallest set of rows, with those given, in which booleans can change size and stay valid."""
    rows = set(start)
    pending, followed = list(rows), set()
    by_signature = _rows_by_signature(shader)
    while pending:
        row = pending.pop()
        reached: list[int] = []
        if (callee := _signature_at(shader, row)) in by_signature:
            reached += by_signature.pop(callee)
        function = shader.function_at(row)
        for name in _names(shader.lines[row]) if function else ():
            if (
                function
                and (function, name) not in followed
                and _holds_boolean(shader.def_info(function, name))
            ):
                followed.add((function, name))
                reached += _rows_naming(shader, function, name)
        fresh = set(reached) - rows
        rows |= fresh
        pending += fresh
    return rows


def _names(line: Line) -> list[str]:
    node = line.node if isinstance(line.template.node, n.ParallelCopy) else None
    copied = [dest.name for dest, _ in getattr(node, "copies", ()) if isinstance(dest, n.Def)]
    return [*line.uses, *copied, *([line.defines] if line.defines else ())]


def _holds_boolean(def_info: DefInfo | None) -> bool:
    return is_boolean(def_info) or (
        def_info is not None and def_info.kind == "handle" and def_info.values[0] == 1
    )


def _rows_naming(shader: ParsedShader, function: ParsedFunction, name: str) -> Iterator[int]:
    if (row := shader.definition(function, name)) is not None:
        yield row
    # The oldest releases declare registers outside the functions too.
    for each in [function] if name in function.definitions else shader.functions:
        yield from each.users.get(name, ())


def _signature_at(shader: ParsedShader, row: int) -> str | None:
    """The function whose boolean parameter this row declares, passes or loads."""
    line = shader.lines[row]
    node = line.template.node
    if isinstance(node, n.FunctionDecl):
        return node.name if any(each.bit_size == 1 for each in node.parameters or ()) else None
    if isinstance(node, n.Call) and (function := shader.function_at(row)):
        return node.callee if any(is_boolean(shader.def_info(function, name)) for name in line.uses) else None
    if isinstance(node, n.Intrinsic) and node.op == "load_param" and is_boolean(line.def_info):
        return function.name if (function := shader.function_at(row)) else None
    return None


def _rows_by_signature(shader: ParsedShader) -> dict[str | None, list[int]]:
    rows: dict[str | None, list[int]] = defaultdict(list)
    for row, template in enumerate(shader.lines.templates):
        may_concern_one = isinstance(template.node, (n.FunctionDecl, n.Call, n.Intrinsic))
        if may_concern_one and (name := _signature_at(shader, row)) is not None:
            rows[name].append(row)
    return rows


class SourceSizes:
    """Booleans as wide as what they come from. Each follows one source, so a size is the end of a chain."""

    def __init__(self, shader: ParsedShader, function: ParsedFunction, opinfo: OpInfo) -> None:
        self._shader = shader
        self._function = function
        self._opinfo = opinfo
        self._sizes: dict[str, int] = {}

    def __getitem__(self, name: str) -> int:
        """Raises KeyError with the name of a value that the size hangs on and the text does not define."""
        chain: dict[str, None] = {}
        leader: str | int = name
        while isinstance(leader, str):
            if leader in chain:  # phis that lead each other can agree on any size
                leader = FULL_SIZE
            else:
                chain[leader] = None
                leader = self._sizes.get(leader) or self._leader(leader)
        self._sizes.update(dict.fromkeys(chain, leader))
        return leader

    def _leader(self, name: str) -> str | int:
        """The boolean whose size this one takes, or else its size."""
        row = self._shader.definition(self._function, name)
        if row is None:
            raise KeyError(name)
        line = self._shader.lines[row]
        if isinstance(line.template.node, n.Phi) and line.uses:
            return line.uses[0]
        operation = operation_of(line.template.node, self._opinfo)
        if operation is None:
            return FULL_SIZE
        op = operation.op
        source = line.uses[1 if op.endswith("csel") else 0]
        def_info = self._shader.def_info(self._function, source)
        if def_info is None or def_info.bit_size == 1:
            return source
        has_that_size = op in ("b2b1", "b2i1") or self._opinfo.opcode(sized_comparison(op, def_info.bit_size))
        return def_info.bit_size if has_that_size and def_info.bit_size < FULL_SIZE else FULL_SIZE
