"""A variable and what it is lowered to are one place."""

import pytest

from nirls_ir.verify.search import verify
from run.snippets import ZERO, load, shader, store

COLOUR = "decl_var shader_out INTERP_MODE_NONE none vec2 colour (FRAG_RESULT_DATA0.xy, 0, 0)"
TINT = "decl_var shader_in INTERP_MODE_NONE none vec2 tint (VARYING_SLOT_VAR1.zw, 0, 0)"
COPY = """
32 %1 = deref_var &tint (shader_in vec2)
32 %2 = deref_var &colour (shader_out vec2)
@copy_deref (%2, %1) (dst_access=0, src_access=0)
"""


@pytest.mark.parametrize(
    ("component", "mask", "status"), [(2, "xy", "proved"), (1, "xy", "wrong"), (2, "y", "wrong")]
)
def test_inputs_and_outputs_lie_in_their_slots(component, mask, status):
    lowered = f"{ZERO}\n{load('32x2 %1', 1)}".replace("component=0", f"component={component}")
    head = f"{COLOUR}\n{TINT}"
    assert verify(shader(COPY, head), shader(f"{lowered}\n{store('%1', mask)}", head)).status == status


def reading_uniform(body, location=0, head=""):
    declared = f"decl_var uniform INTERP_MODE_NONE none vec2[4] table (0, {location}, 0)"
    return shader(f"{ZERO}\n{load('32 %1', 0, 'int32')}\n{body}\n{store('%9', 'xy')}", f"{declared}\n{head}")


FROM_VARIABLE = """
32 %2 = deref_var &table (uniform vec2[4])
32 %3 = deref_array &(*%2)[%1] (uniform vec2)
32x2 %9 = @load_deref (%3) (access=none)
"""
FROM_SLOT = "32x2 %9 = @load_uniform (%2) (base=6, range=8, dest_type=float32)"


@pytest.mark.parametrize(
    ("offset", "is_right"),
    [("iadd %1, %1", True), ("mov %1", True), ("imul %1, %1", False)],
    ids=["in words", "in vec4s", "wrong"],
)
def test_a_uniform_lies_at_the_location_that_the_later_dump_gives_it(offset, is_right):
    verdict = verify(reading_uniform(FROM_VARIABLE), reading_uniform(f"32 %2 = {offset}\n{FROM_SLOT}", 6))
    assert verdict.status in (("proved", "tested") if is_right else ("wrong",))


@pytest.mark.parametrize(("address", "status"), [(24, "proved"), (28, "wrong")])
def test_loose_uniforms_lie_in_the_first_buffer(address, status):
    buffer = "decl_var ubo INTERP_MODE_NONE none vec4[4] uniform_0 (0, 0, 0)"
    from_buffer = f"32 %2 = load_const (0x{address:08x})\n32x2 %9 = @load_ubo (%0, %2) (access=none)"
    before, after = reading_uniform(f"32 %2 = mov %0\n{FROM_SLOT}"), reading_uniform(from_buffer, head=buffer)
    assert verify(before, after).status == status


@pytest.mark.parametrize(("last_step", "is_right"), [("iadd %5, %3", True), ("mov %5", False)])
def test_a_derived_id_is_the_sum_of_its_parts(last_step, is_right):
    def storing(body, head=""):
        body += "\n@store_ssbo (%9, %0, %0) (wrmask=xyz)"
        return shader(f"{ZERO}\n{body}", f"workgroup_size: 4, 2, 1\n{head}", "COMPUTE")

    before = storing(
        "32 %1 = deref_var &id (system uvec3)\n32x3 %9 = @load_deref (%1) (access=none)",
        "decl_var system INTERP_MODE_NONE none uvec3 id (SYSTEM_VALUE_GLOBAL_INVOCATION_ID)",
    )
    after = storing(f"""
        32x3 %2 = @load_workgroup_id
        32x3 %3 = @load_local_invocation_id
        32x3 %4 = load_const (0x00000004, 0x00000002, 0x00000001)
        32x3 %5 = imul %2, %4
        32x3 %9 = {last_step}
    """)
    assert verify(before, after).status == ("proved" if is_right else "wrong")


@pytest.mark.parametrize(("address", "status"), [(4, "proved"), (0, "wrong")])
def test_shared_variables_lie_in_the_order_of_their_declarations(address, status):
    head = "shared_size: 8\n" + "".join(
        f"decl_var shared INTERP_MODE_NONE none int {name}\n" for name in "ab"
    )
    before = f"{ZERO}\n32 %1 = deref_var &b (shared int)\n@store_deref (%1, %0) (wrmask=x, access=none)"
    after = f"{ZERO}\n32 %1 = load_const (0x{address:08x})\n@store_shared (%0, %1) (base=0, wrmask=x)"
    before += "\n32 %2 = @load_deref (%1)"
    after += "\n32 %2 = @load_shared (%1) (base=0)"
    assert verify(shader(before, head, "COMPUTE"), shader(after, head, "COMPUTE")).status == status


def test_a_block_whose_layout_is_not_printed_gives_no_verdict():
    head = "decl_var ubo INTERP_MODE_NONE none float gain (0, 0, 0)"
    before = f"{ZERO}\n32 %1 = deref_var &gain (ubo float)\n32 %9 = @load_deref (%1) (access=none)"
    after = f"{ZERO}\n32 %9 = @load_ubo (%0, %0) (access=none)"
    verdict = verify(*(shader(f"{body}\n{store('%9')}", head) for body in (before, after)))
    assert (verdict.status, "`gain`" in verdict.summary) == ("unjudged", True)


def test_floats_that_print_alike_may_differ():
    def comparing(declared, first, second):
        return shader(f"{declared}\nblock b0:\n{ZERO}\n{first}\n{second}\n1 %9 = feq %1, %2\n{store('%9')}")

    declared = "\n".join(f"decl_var INTERP_MODE_NONE none float {name} = {{ 0.000000 }}" for name in "ab")
    loads = [
        f"32 %1{at} = deref_var &{name} (function_temp float)\n32 %{at} = @load_deref (%1{at}) (access=none)"
        for at, name in enumerate("ab", 1)
    ]
    after = comparing("", "32 %1 = load_const (0x30000000)", "32 %2 = load_const (0x31000000)")
    assert verify(comparing(declared, *loads), after).status != "wrong"


@pytest.mark.parametrize(
    ("first", "location", "is_right"), [("dvec4", 2, True), ("dvec2", 1, True), ("dvec2", 2, False)]
)
def test_a_dual_slot_attribute_moves_later_ones_when_inputs_become_variables_again(first, location, is_right):
    output = "@store_output (%2, %0) (base=0, wrmask=x, component=0, io location=VARYING_SLOT_POS slots=1)"
    lowered = f"{ZERO}\n{load('32 %2', 1).replace('VARYING_SLOT_VAR', 'VERT_ATTRIB_GENERIC')}\n{output}"
    head = f"""
        decl_var shader_in INTERP_MODE_NONE none {first} wide (VERT_ATTRIB_GENERIC0, 0, 0)
        decl_var shader_in INTERP_MODE_NONE none float depth (VERT_ATTRIB_GENERIC{location}.x, {location}, 0)
    """
    body = f"{ZERO}\n32 %1 = deref_var &depth (shader_in float)\n32 %2 = @load_deref (%1)\n{output}"
    verdict = verify(shader(lowered, stage="VERTEX"), shader(body, head, "VERTEX"))
    assert verdict.status == ("proved" if is_right else "wrong")
