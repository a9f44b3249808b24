import pytest

from logs.builders import dump, shader_of
from nirls_ir.analysis.liveness import Liveness, Pressure
from nirls_ir.model.control_flow import If
from nirls_ir.model.instrs import Phi
from nirls_ir.model.reader import read_shader
from shaders import generate


def totals(body):
    liveness = Liveness(read_shader(shader_of(dump(body=body))).entrypoint)
    return [each.total for each in liveness.pressure.values()]


def test_values_take_whole_registers_until_their_last_use():
    body = """
        32 %0 = load_const (0x00000000)
        32x4 %1 = @load_frag_coord
        16x3 %2 = f2f16 %1.xyz
        64x2 %3 = f2f64 %1.xy
        1x2 %4 = flt %3, %3
        16x2 %5 = bcsel %4, %2.xy, %2.yz
        @store_output (%5, %0)"""
    assert totals(body) == [0, 4, 6, 6, 4, 1, 0]


def test_uniform_and_divergent_are_counted_apart():
    body = "con 32x3 %0 = @load_workgroup_id\ndiv 32 %1 = @load_sample_id\ndiv 32 %2 = iadd %0.x, %1"
    liveness = Liveness(read_shader(shader_of(dump(body=body))).entrypoint)
    instr, pressure = liveness.peak
    assert (instr.op, pressure) == ("load_sample_id", Pressure(uniform=3, divergent=1))
    assert {each.name: size for each, size in liveness.live_after(instr).items()} == {
        "%0": (3, 0),
        "%1": (0, 1),
    }


def test_a_register_lives_channel_by_channel_from_its_writes():
    new = """
        32 %0 = @decl_reg (num_components=2, num_array_elems=0, bit_size=32, divergent=1)
        32x2 %1 = undefined
        @store_reg (%1, %0) (base=0, wrmask=x, legacy_fsat=0)
        @store_reg (%1, %0) (base=0, wrmask=y, legacy_fsat=0)
        32x2 %2 = @load_reg (%0) (base=0, legacy_fabs=0, legacy_fneg=0)"""
    old = """
        decl_reg vec2 32 r0
        vec1 32 ssa_1 = undefined
        r0.x = mov ssa_1
        r0.y = mov ssa_1
        vec2 32 ssa_2 = mov r0"""
    assert totals(new) == totals(old) == [0, 0, 1, 2, 0]


def reaches_a_use(value, instr):
    """The definition of liveness, as a search."""

    def is_used_in(block, instrs):
        uses = [src for each in instrs if not isinstance(each, Phi) for src in each.srcs]
        uses += [use for use in value.uses if isinstance(use.parent, If) and use.parent.block is block]
        phis = [phi for successor in block.successors for phi in successor.phis]
        uses += [src for phi in phis for src, pred in zip(phi.srcs, phi.preds, strict=True) if pred is block]
        return any(src.ssa is value for src in uses)

    below = instr.block.instrs[instr.block.instrs.index(instr) + 1 :]
    pending, seen = [(instr.block, below)], set()
    while pending:
        block, instrs = pending.pop()
        if value.parent not in instrs:
            if is_used_in(block, instrs):
                return True
            pending += [(each, each.instrs) for each in block.successors if each not in seen]
            seen.update(block.successors)
    return False


@pytest.mark.parametrize("seed", range(10))
def test_live_means_that_a_path_leads_to_a_use(seed):
    function = read_shader(shader_of(generate(seed, statements=10))).entrypoint
    liveness = Liveness(function)
    free = ("load_const", "undefined", "deref_", "decl_reg")
    values = [each.dest for each in function.instrs if each.dest and not each.op.startswith(free)]
    for instr in function.instrs[::3]:
        live = liveness.live_after(instr)
        assert [each for each in live if each in values] == [
            each for each in values if reaches_a_use(each, instr)
        ]
        assert sum(each.total for each in live.values()) == liveness.pressure[instr].total


def test_live_values_that_nothing_defines_are_listed_by_name():
    names = [f"%{number}" for number in range(10, 26)]
    body = f"32 %0 = undefined\n32x16 %1 = vec16 {', '.join(names)}"
    function = read_shader(shader_of(dump(body=body))).entrypoint
    assert [each.name for each in Liveness(function).live_after(function.instrs[0])] == names
