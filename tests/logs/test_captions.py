import pytest

from logs.builders import dump, log_of

FIRST = dump("nir_opt_dce", source=1)


@pytest.mark.parametrize(
    ("above", "name"),
    [
        ("GENX(pan_lower_x)", "GENX(pan_lower_x)"),
        ("panvk_per_arch(nir_lower_y) (finished)", "panvk_per_arch(nir_lower_y)"),
        ("r600::r600_append_TF_emission", "r600::r600_append_TF_emission"),
        ("split_bitfields", "split_bitfields"),
        ("outer_pass\nskipping nir_opt_cse\nskipping GENX(a_b)", "outer_pass"),
        ("NIR validation failed after GENX(a_b) in ../a.c:12\n2 errors:", "GENX(a_b)"),
    ],
)
def test_a_pass_names_its_dump(above, name):
    entry = log_of(FIRST, dump(above, source=1)).entries[1]
    assert entry.pass_name == entry.title == name


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("nir_idle\nNIR (final form) for fragment shader:", "NIR (final form) for fragment shader"),
        ("NIR shader:\n---8<---", "NIR shader"),
        ("NIR right before from_nir:\n", "NIR right before from_nir"),
        ("PRE-OPT-NIR------.-------", "PRE-OPT-NIR"),
        (
            "=== Printing nir for 'fill' before specialization",
            "Printing nir for 'fill' before specialization",
        ),
        ("GS Copy Shader:", "GS Copy Shader"),
        ("consumer after pco_link_nir:", "consumer after pco_link_nir"),
        ("Before:", "Before"),
        ("Shader from the failed test\n", "Shader from the failed test"),
        ("nir_idle\n-----------", None),
        ("____________", None),
        ("done", None),
        ("ASM_DONE", None),
        ("  opt.inline_uniforms = 0", None),
    ],
)
def test_a_heading_names_its_dump_but_is_no_pass(above, title):
    entry = log_of(FIRST, dump(above, source=1)).entries[1]
    assert (entry.pass_name, entry.title) == (None, title)


def test_a_programs_own_word_is_no_pass():
    log = log_of(dump("test_passed", source=1), dump("test_passed", source=2), "test_passed\n")
    assert [entry.title for entry in log.entries] == [None, None]
    assert not log.passes_at_end()
    assert not list(log.passes_run())
    assert log_of(FIRST, "nir_opt_if\ntest_passed\n").passes_at_end() == ["nir_opt_if"]


@pytest.mark.parametrize(
    ("stage", "prefix"), [("KERNEL", ""), ("KERNEL", "__wrapped_"), ("COMPUTE", "__wrapped_")]
)
def test_kernels_of_one_program_are_shaders_of_their_own(stage, prefix):
    log = log_of(*(dump(stage=stage, source=7, main=prefix + name) for name in ("add", "fill", "add")))
    assert [(each.name, len(each.entries)) for each in log.histories] == [("add", 2), ("fill", 1)]
