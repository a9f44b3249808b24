"""A pass of a log is blamed only for its own work."""

import lzma

import pytest

from nirls_ir.history.blame import judge_passes, pass_judge
from nirls_ir.history.log import Log
from nirls_ir.text.document import Document
from nirls_ir.verify.logged import verify_logged_pass
from run.snippets import ZERO, load, shader, source, store


def body(work, slot=1):
    return f"{ZERO}\n{load('32 %1')}\n{load('32 %2', slot)}\n{work}\n{store('%9')}"


ADD, MULTIPLY = "32 %9 = fadd %1, %2", "32 %9 = fmul %1, %2"
CLAMPED = "32 %8 = fadd %1, %2\n32 %9 = fsat %8"


def dump(pass_name, text, stage="FRAGMENT", name="one"):
    return f"{pass_name}\n{source(text, f'name: {name}', stage)}"


def statuses(*dumps):
    log = Log(Document("".join(dumps)))
    judged = list(judge_passes(log, log.histories[0]))
    assert [pass_judge(log)(entry) for entry, _ in judged] == [verdict for _, verdict in judged]
    return [verdict.status for _, verdict in judged]


@pytest.mark.parametrize(
    ("pass_name", "status"),
    [
        ("nir_opt_cse", "wrong"),
        ("acme_nir_opt_algebraic", "wrong"),
        ("nir_lower_viewport_transform", "unjudged"),
        ("acme_lower_outputs", "unjudged"),
        (None, "unjudged"),
    ],
)
def test_a_pass_that_may_be_meant_to_change_behaviour_is_only_suspected(pass_name, status):
    verdict = verify_logged_pass(shader(body(ADD)), shader(body(MULTIPLY)), pass_name, is_adjacent=True)
    assert (verdict.status, verdict.is_suspect) == (status, status == "unjudged")


def test_such_a_pass_is_judged_where_it_changes_nothing():
    after = shader(body("32 %9 = fadd %2, %1"))
    assert verify_logged_pass(shader(body(ADD)), after, "nir_lower_blend", is_adjacent=True).is_proved


def test_the_linker_may_move_an_input():
    assert statuses(dump("nir_opt_dce", body(ADD)), dump("nir_opt_cse", body(ADD, slot=2))) == ["unjudged"]


def test_the_linker_may_remove_an_output_and_leave_its_stores():
    def writing(mode):
        return f"{body(ADD)}\n32 %5 = deref_var &unread ({mode} float)\n@store_deref (%5, %1) (wrmask=x)"

    dumps = (
        dump("nir_opt_dce", writing("shader_out"), "VERTEX"),
        dump("nir_opt_cse", writing("function_temp"), "VERTEX"),
    )
    assert statuses(*dumps) == ["unjudged"]


@pytest.mark.parametrize(("stage", "status"), [("VERTEX", "unjudged"), ("FRAGMENT", "wrong")])
def test_the_linker_may_move_code_only_after_the_compiler_turns_to_another_stage(stage, status):
    other = dump("nir_opt_dce", ZERO, stage, "other")
    assert statuses(dump("nir_opt_dce", body(ADD)), other, dump("nir_opt_cse", body(MULTIPLY))) == [status]


def test_what_the_linker_adds_to_the_header_holds_before_it_too():
    text = f"{ZERO}\n32 %1 = @load_invocation_id\n@store_ssbo (%1, %0, %0) (wrmask=x)"
    dumps = (shader(text, f"tcs_vertices_out: {count}", "TESS_CTRL") for count in (0, 3))
    assert verify_logged_pass(*dumps, "nir_opt_dce", is_adjacent=True).is_proved


def test_blame_lists_a_pass_that_is_meant_to_change_a_value(nirls, write):
    healthy = dump("nir_opt_dce", body(ADD)) + dump("nir_opt_cse", body("32 %9 = fadd %2, %1"))
    result = nirls("blame", "--behaviour", write("a.log", healthy + dump("nir_lower_blend", body(MULTIPLY))))
    assert result.returncode == 0
    assert "unjudged, and a value changed" in result.stderr


def test_a_drivers_next_variant_goes_on_from_an_earlier_dump():
    first = dump("nir_opt_dce", body(ADD)), dump("nir_lower_clamp_color_outputs", body(CLAMPED))
    assert statuses(*first, dump("nir_opt_cse", body(ADD))) == ["unjudged", "proved"]
    assert statuses(*first, dump("nir_opt_cse", body(MULTIPLY))) == ["unjudged", "wrong"]


def test_a_poll_that_raises_cancels():
    def cancel():
        raise InterruptedError

    log = Log(Document(dump("nir_opt_dce", body(ADD)) + dump("nir_opt_cse", body(MULTIPLY))))
    with pytest.raises(InterruptedError):
        pass_judge(log, poll=cancel)(log.entries[1])


def test_blame_names_each_unjudged_pass_and_suspects_come_first(nirls, write):
    unknown = body("32 %9 = @load_const_ir3 (%0) (base=1)")
    dumps = [("nir_opt_dce", unknown), ("nir_opt_cse", body(ADD)), ("nir_lower_blend", body(MULTIPLY))]
    write("app.log", "".join(dump(*each) for each in dumps))
    result = nirls("blame", "--behaviour", "app.log")
    listed = [line.split(": ")[1:3] for line in result.stderr.splitlines()[2:]]
    assert listed == [
        ["unjudged, and a value changed", "nir_lower_blend (dump 3)"],
        ["unjudged", "nir_opt_cse (dump 2)"],
        ["not judged, for lack of an earlier dump of the shader", "nir_opt_dce"],
    ]
    assert result.returncode == 3


@pytest.mark.parametrize("name", ["26.1-vc4-unity-23", "22.3-etnaviv-unity-151-Slices"])
def test_no_pass_of_a_healthy_log_is_accused(shared, name):
    log = Log(Document(lzma.decompress((shared / f"mesa/logs/{name}.log.xz").read_bytes()).decode()))
    judged = [each for history in log.histories for each in judge_passes(log, history)]
    assert [entry.number for entry, verdict in judged if verdict.status == "wrong"] == []


def test_a_pass_that_only_stops_using_a_varying_is_not_taken_for_the_linker():
    assert statuses(dump("nir_opt_dce", body(ADD)), dump("nir_opt_cse", body("32 %9 = mov %1"))) == ["wrong"]


@pytest.mark.parametrize(
    ("bits", "status"), [(0x3EAAAAAB, "tested"), (0x3EAAAA80, "tested"), (0x3EB00000, "wrong")]
)
def test_a_lowered_initializer_may_differ_in_the_digits_that_were_not_printed(bits, status):
    def loading(initializer, write):
        return f"""decl_var  INTERP_MODE_NONE none float third{initializer}
block b0:
{ZERO}
32 %1 = deref_var &third (function_temp float)
{write}
32 %9 = @load_deref (%1)
{store("%9")}"""

    lowered = loading("", f"32 %2 = load_const ({bits:#010x})\n@store_deref (%1, %2) (wrmask=x)")
    dumps = (
        dump("nir_opt_dce", loading(" = { 0.333333 }", "")),
        dump("nir_lower_variable_initializers", lowered),
    )
    assert statuses(*dumps) == [status]
