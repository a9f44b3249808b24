"""What shader-db would count in a dump, and how two builds compare in it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nirls_ir.analysis.liveness import peak_pressure
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import Loop
from nirls_ir.model.reader import read_shader
from nirls_ir.opinfo.traits import loads_from_memory
from nirls_ir.text.parsed_shader import ParsedShader

METRICS = ("instructions", "alu", "loads", "textures", "loops", "registers")


class Statistics(NamedTuple):
    metrics: dict[str, int]
    opcodes: Counter[str]


class Total(NamedTuple):
    """One metric, summed over the shaders that both builds have."""

    a: int
    b: int
    affected_a: int  # over those in which it changed
    affected_b: int
    helped: int
    hurt: int


def statistics(parsed: ParsedShader) -> Statistics:
    shader = read_shader(parsed)
    instrs = [each for each in shader.instrs if not isinstance(each, ir.DeclReg)]
    parents = {block.parent for function in shader.functions for block in function.blocks}
    counts = (
        len(instrs),
        sum(type(each) in (ir.Alu, ir.Unknown) for each in instrs),
        sum(map(_is_load, instrs)),
        sum(isinstance(each, ir.Tex) for each in instrs),
        sum(isinstance(each, Loop) for each in parents),
        peak_pressure(shader),
    )
    return Statistics(dict(zip(METRICS, counts, strict=True)), Counter(each.op for each in instrs if each.op))


def totals(pairs: Sequence[tuple[Statistics, Statistics]]) -> dict[str, Total]:
    def total(metric: str) -> Total:
        counts = [(a.metrics[metric], b.metrics[metric]) for a, b in pairs]
        affected = [(a, b) for a, b in counts if a != b]
        sums = (sum(each[side] for each in some) for some in (counts, affected) for side in (0, 1))
        helped = sum(b < a for a, b in affected)
        return Total._make([*sums, helped, len(affected) - helped])

    return {metric: total(metric) for metric in METRICS}


def opcode_changes(pairs: Sequence[tuple[Statistics, Statistics]]) -> dict[str, tuple[int, int]]:
    """How many each build has, of the opcodes in which they differ. The largest difference comes first."""
    in_a, in_b = Counter[str](), Counter[str]()
    for a, b in pairs:
        in_a.update(a.opcodes)
        in_b.update(b.opcodes)
    changed = sorted((in_a - in_b) + (in_b - in_a), key=lambda op: (-abs(in_a[op] - in_b[op]), op))
    return {op: (in_a[op], in_b[op]) for op in changed}


def _is_load(instr: ir.Instr) -> bool:
    """A system value has no address."""
    return isinstance(instr, ir.Intrinsic) and bool(instr.srcs) and loads_from_memory(instr.op)
