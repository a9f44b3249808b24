"""A change that the effects do not show gets no all-clear, and a legal one no accusation."""

import pytest

from nirls_ir.run.report import run_shader
from nirls_ir.verify.logged import verify_logged_pass
from nirls_ir.verify.search import verify
from run.snippets import ZERO, load, shader, store

PASSING = ("proved", "tested")
COPY = f"{ZERO}\n{load('32 %1')}\n{store('%1')}"


def compute(lines, head=""):
    """It stores `%9`, and `%1` is any number. Semicolons part its lines."""
    body = f"{ZERO};32 %1 = @load_ubo (%0, %0) (align_mul=4);{lines};@store_ssbo (%9, %0, %0) (wrmask=x)"
    return shader(body.replace(";", "\n"), head, "COMPUTE")


def assert_unjudged(before, after, word):
    for verdict in (verify(before, after), verify_logged_pass(before, after, "nir_opt_cse", True)):
        assert verdict.status == "unjudged"
        assert word in verdict.summary


@pytest.mark.parametrize(("offset", "is_legal"), [(0, True), (4, False), (8, True)])
def test_a_store_to_shared_bytes_may_go_unless_they_are_read(offset, is_legal):
    read = "32 %9 = @load_shared (%0) (base=4)"
    verdict = verify(compute(f"@store_shared (%1, %0) (base={offset}, wrmask=x);{read}"), compute(read))
    assert verdict.status == ("proved" if is_legal else "wrong")


@pytest.mark.parametrize(("value", "offset"), [("%0", 0), ("%1", 8), ("%0", 4)])
def test_a_store_to_shared_bytes_may_change_unless_they_are_read(value, offset):
    def storing(value, offset):
        return compute(
            f"@store_shared ({value}, %0) (base={offset}, wrmask=x);32 %9 = @load_shared (%0) (base=4)"
        )

    assert verify(storing("%1", 0), storing(value, offset)).status == ("wrong" if offset == 4 else "proved")


@pytest.mark.parametrize(
    ("before", "after", "word"),
    [
        ("32 %9 = iadd %1, %1", "32 %9 = iadd.nsw %1, %1", "strict_wrapping"),
        ("32 %9 = imul %1, %1", "32 %9 = amul %1, %1", "out of range"),
    ],
)
def test_a_logged_pass_that_relies_on_what_no_dump_shows_is_unjudged(before, after, word):
    verdict = verify_logged_pass(compute(before), compute(after), "nir_opt_algebraic", True)
    assert (verdict.status, word in verdict.summary) == ("unjudged", True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("32 %9 = iadd.nuw %1, %1", "32 %9 = iadd.nsw %1, %1"),
        ("32 %2 = imul.nsw %1, %1;32 %9 = iadd %1, %1", "32 %9 = iadd.nsw %1, %1"),
        ("32 %2 = iadd.nsw %1, %1;32 %9 = iadd %1, %1", "32 %9 = iadd.nsw %1, %1"),
    ],
)
def test_a_wrap_flag_may_not_be_swapped_or_moved(before, after):
    assert verify(compute(before), compute(after)).status == "wrong"
    assert verify(compute(before), compute(before)).is_proved


@pytest.mark.parametrize(
    ("read", "is_proved"),
    [
        ("32 %9 = @shared_append_amd (base=0)", False),
        ("64 %8 = @load_shared_base_ptr;32 %9 = @load_global (%8)", False),
        ("32 %9 = @load_local_invocation_index", True),
    ],
)
def test_shared_memory_can_be_read_without_an_offset(read, is_proved):
    before, after = (compute(f"@store_shared ({value}, %0) (wrmask=x);{read}") for value in ("%0", "%1"))
    assert verify(before, after).is_proved == is_proved


def test_a_shader_that_only_stores_to_shared_memory_is_judged_by_those_stores():
    def storing(*values):
        stores = "".join(f"\n@store_shared ({value}, %0) (wrmask=x)" for value in values)
        return shader(f"{ZERO}\n32 %1 = load_const (0x00000001){stores}", "", "COMPUTE")

    assert verify(storing("%0"), storing("%1")).status == "wrong"
    assert verify(storing("%0"), storing()).status == "unjudged"


def test_a_lost_volatile_store_is_unjudged():
    write = "@store_ssbo (%1, %0, %0) (wrmask=x, access=volatile);"
    assert_unjudged(*(compute(f"{write * times}32 %9 = mov %1") for times in (2, 1)), "volatile")


@pytest.mark.parametrize(("name", "status"), [("a", "wrong"), ("b", "proved")])
def test_a_store_to_a_shared_variable_may_go_unless_it_is_read(name, status):
    head = "decl_var shared INTERP_MODE_NONE none uint a\ndecl_var shared INTERP_MODE_NONE none uint b"
    write = "32 %2 = deref_var &a (shared uint);@store_deref (%2, %1) (wrmask=x, access=none)"
    read = f"32 %3 = deref_var &{name} (shared uint);32 %9 = @load_deref (%3) (access=none)"
    assert verify(compute(f"{read};{write}", head), compute(read, head)).status == status


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "early_fragment_tests: true"),
        ("origin_upper_left: true", ""),
        ("", "float_controls_execution_mode: 0x00000010"),
        ("workgroup_size: 8, 1, 1", "workgroup_size: 4, 1, 1"),
    ],
)
def test_a_changed_execution_mode_is_unjudged(old, new):
    assert_unjudged(shader(COPY, old), shader(COPY, new), (old or new).partition(":")[0])


def test_gathered_info_may_change():
    assert verify(shader(COPY, "inputs_read: 32-33\nnum_ubos: 1"), shader(COPY, "inputs_read: 32")).is_proved


@pytest.mark.parametrize(
    ("old", "new", "word"), [("SMOOTH", "FLAT", "qualifiers"), ("VAR0", "VAR1", "location")]
)
def test_a_changed_declaration_is_unjudged(old, new, word):
    head = "decl_var shader_in INTERP_MODE_SMOOTH none float v (VARYING_SLOT_VAR0.x, 0, 0)"
    body = f"{ZERO}\n32 %1 = deref_var &v (shader_in float)\n32 %2 = @load_deref (%1)\n{store('%2')}"
    assert_unjudged(shader(body, head), shader(body, head.replace(old, new)), word)


@pytest.mark.parametrize(
    ("read", "word"),
    [
        ("32 %N = @load_ssbo (%0, %0) (access=volatile, align_mul=4)", "volatile"),
        ("32x2 %N = @shader_clock (memory_scope=SUBGROUP)", "clock"),
    ],
)
def test_merged_reads_of_what_changes_by_itself_are_unjudged(read, word):
    first, second = read.replace("N =", "2 ="), read.replace("N =", "3 =")
    before = compute(f"{first};{second};32 %9 = isub %2.x, %3.x")
    assert_unjudged(before, compute(f"{first};32 %9 = isub %2.x, %2.x"), word)
    assert verify(before, before).is_proved


def test_an_index_that_is_newly_out_of_bounds_is_unjudged():
    def loading(index):
        return compute(
            "32 %2 = load_const (0x00000001);32 %3 = iand %1, %2;32 %8 = umod %1, %2;"
            "32 %4 = deref_var &a (uniform uint[2]);"
            f"32 %5 = deref_array &(*%4)[{index}] (uniform uint);32 %6 = @load_deref (%5);32 %9 = mov %1",
            "decl_var uniform INTERP_MODE_NONE none uint[2] a (0, 0, 0)",
        )

    assert "out of bounds" in verify(loading("%3"), loading("%1")).summary
    assert verify(loading("%1"), loading("%3")).status in PASSING
    assert verify(loading("%3"), loading("%8")).status in PASSING


@pytest.mark.parametrize(
    ("work", "exact", "relaxed"),
    [("32 %9 = OP %3, %3", "imul", "amul"), ("16 %4 = OP %3;32 %9 = i2i32 %4", "i2i16", "i2imp")],
)
def test_a_relaxed_opcode_needs_operands_in_range(work, exact, relaxed):
    def status(operand, *opcodes):
        return verify(*(compute(f"{operand};{work.replace('OP', each)}") for each in opcodes)).status

    assert status("32 %3 = mov %1", exact, relaxed) == "unjudged"
    assert status("32 %3 = mov %1", relaxed, exact) in PASSING
    assert status("32 %2 = load_const (0x000000ff);32 %3 = iand %1, %2", exact, relaxed) in PASSING


@pytest.mark.parametrize(("flags", "is_legal"), [("", True), (" // exact", False)])
def test_two_reciprocals_cancel_unless_they_are_exact(flags, is_legal):
    before = compute(f"32 %2 = frcp %1{flags};32 %9 = frcp %2{flags}")
    assert verify(before, compute("32 %9 = mov %1")).status == ("tested" if is_legal else "wrong")


@pytest.mark.parametrize("flushes", [False, True])
def test_a_multiplication_by_one_may_go_unless_it_flushes(flushes):
    head = "min_subgroup_size: 1\n" + "float_controls_execution_mode: 0x00000010" * flushes
    before = compute("32 %2 = load_const (0x3f800000);32 %9 = fmul %1, %2", head)
    assert verify(before, compute("32 %9 = mov %1", head)).status in (("wrong",) if flushes else PASSING)


@pytest.mark.parametrize("access", ["none", "restrict"])
def test_accesses_to_buffers_that_may_overlap_keep_their_order(access):
    places = "32 %2 = load_const (0x00000001);32 %3 = load_const (0x00000014)"
    write = f"@store_ssbo (%1, %2, %3) (wrmask=x, access={access}, align_mul=4)"
    read = f"32 %9 = @load_ssbo (%0, %0) (access={access}, align_mul=4)"
    shaders = compute(f"{places};{write};{read}"), compute(f"{places};{read};{write}")
    verdict = verify(*shaders)
    assert verdict.status == ("proved" if access == "restrict" else "wrong")
    if example := verdict.counterexample:
        for each, effect in zip(shaders, (example.before, example.after), strict=True):
            assert effect in run_shader(each, seed=example.seed, settings=example.settings).effects


def test_like_instructions_whose_result_is_constant_are_evaluated_together():
    def searching(op):
        narrow = "16 %2 = u2u16 %1;16 %3 = inot %2;16 %4 = ineg %2"
        return compute(f"{narrow};32 %5 = ufind_msb_rev %3;32 %6 = ufind_msb_rev %4;32 %9 = {op} %5, %6")

    assert verify(searching("iand"), searching("ior")).status in ("proved", "tested")
