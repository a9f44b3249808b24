import pytest

from nirls_ir.run.fold import fold
from nirls_ir.run.report import BadSetting, CannotRun, Ending, run_shader
from nirls_ir.text.document import Document
from run.snippets import ZERO, load, shader, source, store


def values(body, head="", **options):
    return {value.name: value.text for value in run_shader(shader(body, head), **options).values}


def effects(body, head="", stage="FRAGMENT", **options):
    return {effect.name: effect.text for effect in run_shader(shader(body, head, stage), **options).effects}


SWAPPING_LOOP = f"""
{ZERO}
32 %1 = load_const (0x00000001)
32 %2 = load_const (0x00000003)
loop {{
    block b1:
    32 %3 = phi b0: %0, b4: %7
    32 %4 = phi b0: %1, b4: %5
    32 %5 = phi b0: %2, b4: %4
    1 %6 = ige %3, %2
    if %6 {{
        block b2:
        break
    }} else {{
        block b3:
    }}
    block b4:
    32 %7 = iadd %3, %1
}}
block b5:
"""


def test_a_blocks_phis_all_read_before_any_writes():
    found = values(SWAPPING_LOOP)
    assert (found["%3"], found["%4"], found["%5"]) == ("3", "3", "1")


def test_the_step_limit_ends_an_endless_loop():
    report = run_shader(shader(SWAPPING_LOOP.replace("iadd %3, %1", "mov %3")), step_limit=100)
    assert report.ending is Ending.STEP_LIMIT


def test_old_registers_with_masks_modifiers_and_indirect_elements():
    body = """
    decl_reg vec4 32 r0
    decl_reg vec1 32 r1[3]
    block block_0:
    vec2 32 ssa_0 = load_const (0xc0000000, 0x3e800000)
    vec1 32 ssa_1 = load_const (0x00000001)
    r0.yw = fadd -abs(ssa_0), ssa_0.yy
    r0.x = fmul.sat ssa_0.x, ssa_0.x
    r1[1 + ssa_1] = mov r0.y
    vec4 32 ssa_2 = fneg r0
    vec1 32 ssa_3 = fabs r1[2]
    """
    found = values(body)
    assert (found["ssa_2"], found["ssa_3"]) == ("(-1.0, 1.75, undefined, -0.0)", "1.75")


def test_new_registers():
    body = """
    32 %0 = @decl_reg (num_components=2, num_array_elems=0, bit_size=32, divergent=0)
    32x2 %1 = load_const (0x40000000, 0x40400000)
    @store_reg (%1, %0) (base=0, wrmask=y, legacy_fsat=1)
    32x2 %2 = @load_reg (%0) (base=0, legacy_fabs=0, legacy_fneg=1)
    32x2 %3 = fadd %2, %2
    """
    assert values(body)["%3"] == "(undefined, -2.0)"


def test_variables_copies_and_initializers():
    head = "decl_var shader_out INTERP_MODE_NONE none vec2 colour (FRAG_RESULT_DATA0.xy, 0, 0)"
    body = """
    decl_var INTERP_MODE_NONE none vec2[2] table = { { 1.000000, 2.000000 }, { 3.000000, 4.000000 } }
    block b0:
    32 %0 = deref_var &table (function_temp vec2[2])
    32 %1 = deref_array &(*%0)[1] (function_temp vec2)
    32 %2 = deref_array &(*%1)[0] (function_temp float)
    32 %3 = load_const (0x41000000)
    @store_deref (%2, %3) (wrmask=x, access=none)
    32 %4 = deref_var &colour (shader_out vec2)
    @copy_deref (%4, %1) (dst_access=0, src_access=0)
    32 %5 = deref_array &(*%0)[2] (function_temp vec2)
    32x2 %6 = @load_deref (%5) (access=none)
    """
    assert effects(body, head) == {"colour.x": "8.0", "colour.y": "4.0"}
    assert values(body, head)["%6"] == "(undefined, undefined)"


def test_a_copied_struct_keeps_the_members_that_were_never_written():
    body = """
    decl_var INTERP_MODE_NONE none Light mine
    block b0:
    32 %0 = deref_var &light (uniform Light)
    32 %1 = deref_var &mine (function_temp Light)
    @copy_deref (%1, %0) (dst_access=0, src_access=0)
    32 %2 = deref_struct &%1->power (function_temp float)
    32 %3 = @load_deref (%2) (access=none)
    """
    head = "decl_var uniform INTERP_MODE_NONE none Light light (0, 0, 0)"
    assert values(body, head, settings={"light.power": "7"})["%3"] == "7.0"


def test_a_call_returns_through_a_pointer():
    head = """
    decl_function twice (2 params)
    impl twice {
        block b0:
        32 %0 = @load_param (param_idx=0)
        32 %1 = deref_cast (int *)%0 (function_temp int)  (ptr_stride=0, align_mul=0, align_offset=0)
        32 %2 = @load_param (param_idx=1)
        32 %3 = iadd %2, %2
        @store_deref (%1, %3) (wrmask=x, access=none)
        block b1:
    }
    """
    body = """
    decl_var INTERP_MODE_NONE none int result
    block b0:
    32 %10 = deref_var &result (function_temp int)
    32 %11 = load_const (0x00000015)
    call twice %10, %11
    32 %12 = @load_deref (%10) (access=none)
    """
    assert values(body, head)["%12"] == "42"


def test_loads_see_earlier_stores_of_any_size_and_atomics():
    body = f"""
    {ZERO}
    32 %1 = load_const (0x11223344)
    @store_ssbo (%1, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
    8 %2 = load_const (0x55)
    32 %3 = load_const (0x00000002)
    @store_ssbo (%2, %0, %3) (wrmask=x, access=none, align_mul=1, align_offset=0)
    16 %4 = @load_ssbo (%0, %3) (access=none, align_mul=2, align_offset=0)
    32 %5 = @ssbo_atomic (%0, %0, %3) (access=none, atomic_op=iadd)
    """
    assert (values(body)["%4"], values(body)["%5"]) == (str(0x1155), "0x11553344")
    assert effects(body) == {"ssbo0.0": "0x11553346"}


def test_inputs_depend_on_the_seed_and_the_slot_but_not_on_names_or_order():
    one = f"{ZERO}\n{load('32x2 %1')}\n{load('32 %2', 1)}"
    other = f"{ZERO}\n{load('32 %8', 1)}\n{load('32x2 %9')}"
    assert (values(one)["%1"], values(one)["%2"]) == (values(other)["%9"], values(other)["%8"])
    assert values(one, seed=1)["%1"] != values(one)["%1"]


def test_a_texture_is_a_function_of_its_coordinates():
    body = f"""
    {ZERO}
    {load("32x2 %1")}
    32x2 %2 = mov %1.yx
    32x4 %3 = (float32)tex %1 (coord), 0 (texture), 0 (sampler)
    32x4 %4 = (float32)tex %1 (coord), 0 (texture), 0 (sampler)
    32x4 %5 = (float32)tex %2 (coord), 0 (texture), 0 (sampler)
    32x4 %6 = (float32)tex %1 (coord), 1 (texture), 1 (sampler)
    """
    found = values(body)
    assert found["%3"] == found["%4"]
    assert len({found["%3"], found["%5"], found["%6"]}) == 3


def test_a_discard_drops_the_outputs():
    body = f"{ZERO}\n{store('%0')}\n1 %1 = load_const (false)\n@terminate_if (%1)"
    assert effects(body) == {"out.DATA0.x": "0.0"}
    assert effects(body, settings={"%1": "true"}) == {"discard": "1"}


def test_each_emitted_vertex_has_its_own_outputs():
    body = f"{ZERO}\n{store('%0')}\n@emit_vertex (stream_id=0)\n{store('%0', slot=1)}"
    assert effects(body, stage="GEOMETRY") == {"stream0.vertices": "1", "stream0.0.out.DATA0.x": "0.0"}


def test_what_is_not_modelled_stays_unknown_and_stops_a_branch():
    body = f"""
    {ZERO}
    32 %1 = fnope %0
    1 %2 = ieq %1, %0
    if %2 {{
        block b1:
    }} else {{
        block b2:
    }}
    block b3:
    """
    report = run_shader(shader(body))
    assert (report.values[-1].text, report.ending) == ("unknown", Ending.UNKNOWN)
    assert list(report.unmodelled.values()) == ["`fnope` is not modelled, so its result is unknown"]


@pytest.mark.parametrize("line", ["32 %1 = fadd %0.y, %0", "16 %1 = fadd %0, %0", "32 %1 = fnope %0"])
def test_an_invalid_instruction_is_unknown(line):
    assert values(f"{ZERO}\n{line}")["%1"] == "unknown"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"%9": "1"}, "no such value"),
        ({"%1": "1,2,3"}, "has 2 channels"),
        ({"in.VAR0.x": "one"}, "not a number"),
    ],
)
def test_a_bad_setting_is_refused(settings, message):
    with pytest.raises(BadSetting, match=message):
        values(f"{ZERO}\n{load('32x2 %1')}", settings=settings)


def test_a_function_that_is_cut_short_cannot_be_run():
    with pytest.raises(CannotRun, match="cut short"):
        run_shader(Document(source(SWAPPING_LOOP).partition("block b4:")[0]).dumps[0].shader)


def test_only_a_value_that_depends_on_constants_alone_folds():
    dump = shader(f"{ZERO}\n32 %1 = fexp2 %0\n32 %2 = fadd %1, %1\n{load('32 %3')}\n32 %4 = fmul %2, %3")
    assert fold(dump, dump.functions[0], "%2").text == "2.0"
    assert [fold(dump, dump.functions[0], name) for name in ("%3", "%4", "%77")] == [None] * 3


def test_an_intrinsic_that_is_not_modelled_is_a_function_of_its_operands_and_of_earlier_calls():
    found = values(f"""
        {ZERO}
        32 %1 = load_const (0x00000004)
        32x4 %2 = @load_const_ir3 (%0) (base=0)
        32x4 %3 = @load_const_ir3 (%1) (base=0)
        32x4 %4 = @load_ssbo_ir3 (%0, %0, %0)
        @store_ssbo_ir3 (%0, %0, %0, %0) (wrmask=x)
        32x4 %5 = @load_ssbo_ir3 (%0, %0, %0)
        32x4 %6 = @load_const_ir3 (%0) (base=0)
    """)
    assert found["%2"] == found["%6"] != found["%3"]
    assert found["%4"] != found["%5"]


def test_the_invocations_of_two_quads_run_together():
    body = """
    32 %0 = @load_subgroup_invocation
    32 %1 = @inclusive_scan (%0) (reduction_op=iadd)
    32 %2 = @quad_swap_diagonal (%0)
    32 %3 = u2f32 %0
    32 %4 = @ddy_fine (%3)
    1 %5 = ilt %0, %2
    32 %6 = @ballot (%5)
    """
    found = values(body, settings={"invocation": "2"})
    assert [found[name] for name in ("%1", "%2", "%4", "%6")] == ["3", "1", "2.0", "51"]


def test_in_a_fragment_what_is_out_of_sight_is_an_input():
    fragment = (
        Document("32 %2 = fadd %0, %1\n1 %3 = flt %2, %0\nif %3 {\n32 %4 = fneg %2\n} else {\n}\n")
        .dumps[0]
        .shader
    )
    assert run_shader(fragment, settings={"%0": "1", "%1": "-3"}).values[-1].text == "2.0"


def test_the_workgroup_size_is_the_headers():
    assert values("32x3 %1 = @load_workgroup_size", "workgroup_size: 8, 4, 1") == {"%1": "(8, 4, 1)"}


def test_an_unused_input_is_shown_in_its_declared_type():
    assert values(f"{ZERO}\n{load('32 %1')}", settings={"in.VAR0.x": "1.5"})["%1"] == "1.5"


def test_a_call_of_an_overloaded_name_cannot_be_run():
    helper = "decl_function f (0 params)\nimpl f {\nblock b0:\nblock b1:\n}\n"
    assert run_shader(shader("call f", helper)).ending is Ending.FINISHED
    with pytest.raises(CannotRun, match="which function `f` is"):
        run_shader(shader("call f", helper * 2))


def test_like_terms_that_share_a_call_keep_their_own_undefined_lanes():
    body = f"""{ZERO}
    {load("32x2 %1")}
    32 %2 = undefined
    32 %3 = load_const (0x3f800000)
    32x3 %4 = vec3 %1.x, %2, %3
    32x3 %5 = fmul %4, %1.yyy"""
    report = run_shader(shader(body), settings={"in.VAR0": "2,3"})
    assert report.values[-1].text == "(6.0, undefined, 3.0)"
