from logs.builders import dump, log_of, passes, program
from nirls_ir.history.origins import brought_in_by, instruction_history
from nirls_ir.history.steps import pass_sides, steps

LOG = passes(
    nir_first=program("32 %3 = mov %1", "32 %4 = fsin %3", "32 %5 = fsub %4, %2"),
    nir_propagate=program("32 %3 = fsin %1", "32 %4 = fsub %3, %2"),
    nir_renumber=program("32 %7 = fsin %1", "32 %8 = fsub %7, %2"),
    nir_lower=program("32 %3 = fsin %1", "32 %4 = fneg %2", "32 %5 = fadd %3, %4"),
    nir_spoil=program("32 %3 = fsin %1", "32 %4 = fneg %2", "16 %5 = fadd %3, %4"),
)


def rows_with(text):
    return lambda shader: [row for row, line in enumerate(shader.lines) if text in line.text]


def test_steps():
    found = [(*step[1:4], bool(step.errors)) for step in steps(log_of(LOG).histories[0])]
    assert found == [
        (7, None, True, False),
        (6, -1, True, False),
        (6, 0, False, False),
        (7, 1, True, False),
        (7, 0, True, True),
    ]


def test_a_step_is_measured_against_the_previous_dump_even_if_that_is_not_wanted():
    found = steps(
        log_of(LOG).histories[0], wanted=lambda entry: entry.pass_name in ("nir_first", "nir_lower")
    )
    assert [step.delta for step in found] == [None, 1]


def test_sides_of_a_pass():
    log = log_of(LOG)
    assert pass_sides(log, log.entry(1)) == ("", log.entry(1).dump.shader.code)
    assert pass_sides(log, log.entry(3)) == (log.entry(3).dump.shader.code,) * 2


def history(text, line):
    """Of that line of the last dump."""
    log = log_of(text)
    last = log.entries[-1]
    events = instruction_history(log, last, rows_with(line)(last.dump.shader)[0])
    return [
        (each.entry.pass_name, each.change.value, each.entry.dump.shader.lines[each.row].text.split("= ")[-1])
        for each in events
    ]


def test_an_instruction_is_followed_back_through_changes():
    assert history(LOG, "fsin") == [
        ("nir_first", "there from the first dump", "fsin %3"),
        ("nir_propagate", "operands changed", "fsin %1"),
    ]
    assert [each[:2] for each in history(LOG, "fadd")] == [
        ("nir_lower", "introduced"),
        ("nir_spoil", "changed"),
    ]
    assert history(LOG, "fneg") == [("nir_lower", "introduced", "fneg %2")]
    log = log_of(LOG)
    assert instruction_history(log, log.entries[0], 3) == []


def test_each_channel_is_followed_to_its_own_vector():
    def scalars(at, source):
        channels = [f"32 %{at}{n} = fsin %{source}.{channel}" for n, channel in enumerate("xy")]
        return [*channels, f"32x2 %{at} = vec2 %{at}0, %{at}1"]

    pair = "32x2 %3 = vec2 %1, %2"
    log = passes(
        nir_first=program(pair, "32x2 %4 = fsin %3", "32 %6 = fdot2 %4, %4"),
        nir_more=program(pair, "32x2 %4 = fsin %3", "32x2 %5 = fsin %4", "32 %6 = fdot2 %5, %5"),
        nir_split=program(pair, *scalars(4, 3), *scalars(5, 4), "32 %6 = fmul %5.x, %5.y"),
    )
    for channel in "xy":
        assert history(log, f"fsin %3.{channel}")[0] == ("nir_first", "there from the first dump", "fsin %3")
        assert history(log, f"fsin %4.{channel}") == [
            ("nir_more", "introduced", "fsin %4"),
            ("nir_split", "scalarised", f"fsin %4.{channel}"),
        ]
    assert history(log, "fmul") == [("nir_split", "introduced", "fmul %5.x, %5.y")]


def test_a_variant_is_followed_to_the_dump_that_it_started_from():
    base = ["32 %3 = mov %1", "32 %4 = frcp %3", "32 %5 = fsub %4, %2"]
    log = passes(
        nir_first=program("32 %5 = fdiv %2, %1"),
        nir_lower=program(*base),
        nir_a=program("32 %4 = frcp %1", "32 %5 = fsub %4, %2"),
        nir_b=program("32 %4 = frsq %1", "32 %5 = fsub %4, %2"),
        nir_c=program("32 %4 = frsq %1", "32 %5 = fadd %4, %2"),
        nir_blend=program(*base, "32 %6 = fsat %5"),
    )
    assert history(log, "frcp") == [("nir_lower", "introduced", "frcp %3")]
    assert history(log, "fsat") == [("nir_blend", "introduced", "fsat %5")]


def test_a_row_of_the_log_finds_its_dump():
    log = log_of(LOG)
    assert log.entry_at(log.entry(4).dump.row + 2).number == 4
    assert log.entry_at(0) is None


def origins(log, text):
    return [each.entry.pass_name for each in brought_in_by(log, log.entries[-1], rows_with(text))]


def test_an_opcode_is_followed_through_changes_of_its_sources():
    assert origins(log_of(LOG), "fsin") == ["nir_first"]
    assert origins(log_of(LOG), "fsub") == []


def test_what_is_gone_by_the_end_is_not_blamed():
    log = passes(
        nir_first=program("32 %3 = fneg %1", "32 %4 = fsub %1, %2"),
        nir_lower=program("32 %3 = fneg %1", "32 %4 = fneg %2", "32 %5 = fadd %1, %4"),
        nir_clean=program("32 %4 = fneg %2", "32 %5 = fadd %1, %4"),
        nir_again=program("32 %4 = fneg %2", "32 %5 = fadd %1, %4", "32 %6 = fneg %5"),
    )
    assert origins(log_of(log), "fneg") == ["nir_lower", "nir_again"]


def test_splitting_an_instruction_does_not_bring_its_opcode_in():
    pair = "32x2 %3 = vec2 %1, %2"
    log = passes(
        nir_first=program(pair, "32x2 %4 = fsin %3", "32 %5 = fdot2 %4, %4"),
        nir_split=program(
            pair, "32 %6 = fsin %3.x", "32 %7 = fsin %3.y", "32x2 %4 = vec2 %6, %7", "32 %5 = fdot2 %4, %4"
        ),
    )
    assert origins(log_of(log), "fsin") == ["nir_first"]


def test_a_log_that_a_crash_cut_off():
    whole = dump("nir_opt_dce", program("32 %3 = fneg %1"), source=1)
    for length in range(whole.index("source_"), whole.rindex("}"), 23):
        last = log_of(whole, whole[:length]).entries[-1]
        assert last.is_cut_off
    assert not log_of(whole).entries[0].is_cut_off
