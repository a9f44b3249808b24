"""Rewrites that are right or wrong only because of what other invocations do."""

import pytest

from nirls_ir.run.report import run_shader
from nirls_ir.verify.search import verify
from run.snippets import ZERO, load, shader, store

FRAGMENT = f"{ZERO}; {load('32x2 %1')}; 1 %2 = flt %1.x, %1.y"
COMPUTE = f"""{ZERO}; 32 %1 = @load_local_invocation_index; 32 %2 = load_const (0x00000004)
32 %3 = imul %1, %2; 32 %4 = ixor %3, %2; 32 %5 = load_const (0x00000001)"""
SAMPLE = "32x4 %4 = (float32)tex %1 (coord), 0 (texture), 0 (sampler); 32 %5 = mov %4.x"
SWIZZLE = "32 %4 = mov %1.x; 32 %5 = @masked_swizzle_amd (%4) (swizzle_mask=1055)"
BARRIER = "@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_modes=shared|ssbo)"
SHARE, FETCH = "@store_shared (%1, %3) (wrmask=x)", "32 %9 = @load_shared (%4)"
WRITE, READ = "@store_ssbo (%1, %0, %3) (wrmask=x)", "32 %9 = @load_ssbo (%0, %4)"
ADD = "32 %8 = @ssbo_atomic (%0, %0, {}) (atomic_op=iadd)"
SEND = "@sendmsg_amd (%1) (base={})"


def fragment(lines):
    return shader(f"{FRAGMENT}; {lines}; {store('%9')}".replace(";", "\n"))


def compute(lines):
    body = f"{COMPUTE}; {lines}; {store('%9')}"
    return shader(body.replace(";", "\n"), "workgroup_size: 64, 1, 1", "COMPUTE")


def under(condition, lines):
    return f"if {condition} {{; block b1:; {lines}; }} else {{; block b2:; }}; block b3:"


def interpolated(where):
    return f"""32x2 %8 = @load_barycentric_{where} (interp_mode=1)
    32 %9 = @load_interpolated_input (%8, %0) (base=0, component=0, io location=VARYING_SLOT_VAR0 slots=1)"""


SUNK = under("%2", SAMPLE) + "; 32 %9 = phi b1: %5, b2: %0"
HOISTED = f"{SAMPLE}; 32 %9 = bcsel %2, %5, %0"


@pytest.mark.parametrize(
    ("make", "before", "after"),
    [
        (fragment, HOISTED, SUNK),
        (fragment, HOISTED.replace("(coord),", "(coord), %0 (comparator),"), HOISTED),
        (fragment, HOISTED.replace(SAMPLE, SWIZZLE), SUNK.replace(SAMPLE, SWIZZLE)),
        (fragment, interpolated("pixel"), "32 %9 = mov %1.x"),
        (fragment, "32 %9 = @load_vertex_id", "32 %9 = @load_vertex_id_zero_base"),
        (fragment, *(f"{load('32 %8', 1, 'int32')}; 32 %9 = {op} %8, %8" for op in ("iadd", "iadd.nsw"))),
        (fragment, *(f"@{op}_if (%2); {SAMPLE}; 32 %9 = mov %5" for op in ("demote", "terminate"))),
        (
            fragment,
            f"{SAMPLE}; 32 %9 = mov %5",
            "32x4 %4 = (float32)txl %1 (coord), %0 (lod), 0 (texture), 0 (sampler); 32 %9 = mov %4.x",
        ),
        (fragment, "32x2 %9 = @ddx_fine (%1)", "32x2 %9 = @ddx (%1)"),
        (fragment, "1 %9 = @vote_any (%2)", "1 %9 = @quad_vote_any (%2)"),
        (compute, "32 %9 = @quad_broadcast (%1, %5)", "32 %9 = @read_invocation (%1, %5)"),
        (compute, *(f"32 %9 = @reduce (%1) (reduction_op=iadd, cluster_size={size})" for size in (0, 4))),
        (compute, "32 %9 = @load_subgroup_lt_mask", "32 %9 = @load_subgroup_le_mask"),
        (compute, f"{WRITE}; 32 %9 = @load_ssbo (%5, %3)", f"32 %9 = @load_ssbo (%5, %3); {WRITE}"),
        (compute, f"{WRITE}; {BARRIER}; {READ}", f"{WRITE}; {READ}; {BARRIER}"),
        (compute, f"{WRITE}; {BARRIER}; {READ}", f"{WRITE}; {READ}"),
        (compute, f"{WRITE}; {BARRIER}; {READ}", f"{WRITE}; {BARRIER.replace('|ssbo', '')}; {READ}"),
    ],
)
def test_a_wrong_rewrite_is_caught_and_replays(make, before, after):
    shaders = make(before), make(after)
    example = verify(*shaders).counterexample
    for each, effect in zip(shaders, (example.before, example.after), strict=True):
        assert effect in run_shader(each, seed=example.seed, settings=example.settings).effects


@pytest.mark.parametrize(
    ("make", "before", "after"),
    [
        (fragment, SUNK, HOISTED),
        (fragment, "32x2 %7 = vec2 %0, %0;" + interpolated("at_offset (%7)"), interpolated("pixel")),
        (fragment, "32 %7 = @load_sample_id;" + interpolated("at_sample (%7)"), interpolated("sample")),
        (compute, "32 %9 = iadd %1, %2", "32 %9 = iadd.nuw %1, %2"),
        (fragment, "32x2 %9 = @ddx (%1)", "32x2 %9 = @ddx_coarse (%1)"),
        (
            fragment,
            "1 %9 = @load_helper_invocation; @store_ssbo (%1, %0, %0) (wrmask=x)",
            "1 %9 = @load_helper_invocation; 1 %8 = inot %9;"
            + under("%8", "@store_ssbo (%1, %0, %0) (wrmask=x)"),
        ),
        (compute, f"{SHARE}; {BARRIER}; {BARRIER}; {FETCH}", f"{SHARE}; {BARRIER}; {FETCH}"),
        (compute, f"{SHARE}; {BARRIER}; {FETCH}", f"{SHARE}; {BARRIER.replace('|ssbo', '')}; {FETCH}"),
        (compute, *(f"{FETCH}; {BARRIER}; {SHARE}; {WRITE}; {last}" for last in (BARRIER, "@nop"))),
        (
            compute,
            "32 %7 = @load_subgroup_id; 32 %8 = load_const (0x00000008); 1 %9 = ult %7, %8",
            "1 %9 = load_const (true)",
        ),
        (
            compute,
            "32 %7 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=4); 32 %9 = umin %7, %2",
            "32 %9 = @load_scalar_arg_amd (base=0, arg_upper_bound_u32_amd=4)",
        ),
        (
            compute,
            "32 %8 = @load_ubo (%0, %3) (align_mul=16, align_offset=0); 32 %9 = iand %1, %5",
            "32 %9 = mov %0",
        ),
    ],
)
def test_a_legal_rewrite_is_confirmed(make, before, after):
    assert verify(make(before), make(after)).status in ("proved", "tested")


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (f"{READ}; {BARRIER}; {WRITE}", f"{READ}; {WRITE}; {BARRIER}", "no barrier orders"),
        (
            f"{SHARE}; {BARRIER}; {FETCH}",
            f"{SHARE}; {BARRIER.replace('execution_scope=WORKGROUP', 'execution_scope=NONE')}; {FETCH}",
            "no barrier orders",
        ),
        (f"{WRITE}; 32 %9 = @load_global (%4)", f"32 %9 = @load_global (%4); {WRITE}", "changed places"),
        (
            *("; ".join(map(SEND.format, order)) + "; 32 %9 = mov %1" for order in ("121", "112")),
            "changed places",
        ),
        (
            ADD.format("%1") + "; 32 %9 = mov %8",
            "32 %9 = @load_ssbo (%0, %0); 32 %8 = iadd %9, %1; @store_ssbo (%8, %0, %0) (wrmask=x)",
            "an atomic is gone",
        ),
        (
            ADD.format("%1") + "; 32 %9 = mov %1",
            "32 %9 = mov %1; 32 %6 = @reduce (%1) (reduction_op=iadd); 1 %7 = @elect;"
            + under("%7", ADD.format("%6")),
            "ssbo",
        ),
    ],
)
def test_what_takes_more_invocations_than_are_run_gets_no_verdict(before, after, reason):
    verdict = verify(compute(before), compute(after))
    assert verdict.status == "unjudged"
    assert reason in verdict.summary


def test_a_pointer_as_the_index_of_a_buffer_gets_no_verdict():
    pointer = "32 %6 = deref_cast (uint *)%3 (shared uint); 32 %9 = mov %1"
    before, after = (f"{pointer}; @store_ssbo (%1, {index}, %3) (wrmask=x)" for index in ("%0", "%6"))
    assert verify(compute(before), compute(after)).status == "unjudged"


def test_too_many_reordered_accesses_get_no_verdict_rather_than_take_long():
    loads = [
        f"32 %{at} = load_const ({4 * at:#010x}); 32 %1{at} = @load_ssbo (%0, %{at})"
        for at in range(1000, 2600)
    ]
    before, after = ("; ".join([*each, WRITE, "32 %9 = mov %1"]) for each in (loads, loads[::-1]))
    assert "too many" in verify(compute(before), compute(after)).summary


def test_a_long_loop_of_calls_is_given_up():
    def looping(test):
        body = f"{SEND.format(1)}; 32 %7 = iadd %6, %5; 1 %8 = {test} %7, %10"
        return compute(
            "32 %11 = load_const (0x00100000); 32 %10 = ior %1, %11; loop {; block b1:;"
            f"32 %6 = phi b0: %0, b4: %7; {body}; if %8 {{; block b2:; break; }} else {{; block b3:; }};"
            "block b4:; }; block b5:; 32 %9 = mov %1"
        )

    assert verify(looping("ieq"), looping("uge")).status == "unjudged"
